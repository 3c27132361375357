-- How full a pool is.

-- The list may hold more than this version of the pool's row knows of, for a range added since.
CREATE OR REPLACE FUNCTION idmint.fresh(pool idmint.pool, cursor bigint) RETURNS bigint
LANGUAGE sql STABLE
RETURN pool.size - cursor
       - CASE WHEN cursor > pool.last_excluded THEN 0
              ELSE idmint.listed_from(pool.id, false, cursor)
                   - idmint.listed_from(pool.id, false, pool.size) END;

CREATE OR REPLACE FUNCTION idmint.remaining(pool idmint.pool) RETURNS bigint LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN idmint.fresh(pool, idmint.cursor(pool)) + idmint.count_returned(pool.id)
           + idmint.count_released(pool.id);
END $$;

CREATE OR REPLACE FUNCTION idmint.highest(pool idmint.pool) RETURNS bigint
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN (SELECT max(bound) FROM unnest(pool.maxes) AS bound);
END $$;

-- How many values growth can still add.
CREATE OR REPLACE FUNCTION idmint.room(pool idmint.pool) RETURNS bigint LANGUAGE sql IMMUTABLE
RETURN CASE WHEN pool.grow_to IS NULL OR cardinality(pool.mins) = 256 THEN 0
            ELSE greatest(0, least(pool.grow_to::numeric - idmint.highest(pool),
                                   9223372036854775807 - pool.size)) END;

CREATE OR REPLACE FUNCTION idmint.count_excluded(pool integer) RETURNS bigint
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN idmint.listed_from(pool, false) - (SELECT count(*) FROM idmint.freed WHERE pool_id = pool);
END $$;

-- `unused` counts the returned indices.
CREATE OR REPLACE FUNCTION idmint.counts(pool idmint.pool, OUT cursor bigint, OUT excluded bigint,
                                         OUT outside bigint, OUT unused bigint, OUT released bigint,
                                         OUT remaining bigint)
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    cursor := idmint.cursor(pool);
    excluded := idmint.count_excluded(pool.id);
    outside := idmint.listed_from(pool.id, true);
    unused := idmint.count_returned(pool.id);
    released := idmint.count_released(pool.id);
    remaining := idmint.fresh(pool, cursor) + unused + released;
END $$;

CREATE OR REPLACE FUNCTION idmint.may_see(caller name, permit regclass) RETURNS boolean
LANGUAGE sql STABLE
RETURN idmint.may_draw(caller, permit) OR pg_has_role(caller, 'pg_monitor', 'USAGE');

-- The pools that the caller may draw from, or all for a member of pg_monitor.
CREATE OR REPLACE FUNCTION idmint.names(caller idmint.caller) RETURNS text[]
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    sees_all constant boolean := idmint.may_see(caller, NULL);
BEGIN
    RETURN ARRAY(SELECT name FROM idmint.pool WHERE sees_all OR idmint.may_draw(caller, permit)
                 ORDER BY name);
END $$;

-- One of those pools, or NULLs. It keeps no lock, since the server has room for only a few thousand.
-- A view calls it for each pool, so it spares queries.
CREATE OR REPLACE FUNCTION idmint.level(
    caller idmint.caller, pool_name text, OUT ranges text, OUT size bigint, OUT used bigint,
    OUT excluded bigint, OUT returned bigint, OUT remaining bigint, OUT percent_full numeric,
    OUT warn_below numeric, OUT grow_to bigint, OUT low boolean, OUT retired boolean, OUT format text)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    shown idmint.pool;
    found_row record;
    cursor bigint;
    done boolean;
BEGIN
    BEGIN
        done := pg_advisory_xact_lock_shared(idmint.gate(pool_name)) IS NULL;
        SELECT pool, (SELECT true FROM idmint.returned WHERE pool_id = id
                      ORDER BY released, first LIMIT 1) AS has_returned
        INTO found_row FROM idmint.pool WHERE name = pool_name;
        shown := found_row.pool;
        IF FOUND AND idmint.may_see(caller, shown.permit) THEN
            returned := CASE WHEN found_row.has_returned
                             THEN idmint.count_returned(shown.id) + idmint.count_released(shown.id) ELSE 0 END;
            excluded := CASE WHEN shown.last_excluded >= 0 THEN idmint.count_excluded(shown.id) ELSE 0 END;
            cursor := idmint.peek_cursor(shown);
            remaining := idmint.fresh(shown, cursor) + returned;
            IF shown.permutation_version > 1000 THEN
                SELECT kept.format INTO format FROM idmint.code_format AS kept WHERE pool_id = shown.id;
            END IF;
        END IF;
        RAISE SQLSTATE 'IDM02'; -- gives up the locks; the counts stay
    EXCEPTION WHEN SQLSTATE 'IDM02' THEN
    END;
    IF remaining IS NULL THEN
        RETURN;
    END IF;
    FOR place IN 1..cardinality(shown.mins) LOOP
        ranges := concat_ws(', ', ranges, shown.mins[place] || '..' || shown.maxes[place]);
    END LOOP;
    size := shown.size;
    used := size - remaining - excluded;
    percent_full := trunc(100 - 100.0 * remaining / size, 1);
    warn_below := shown.warn_below;
    grow_to := shown.grow_to;
    low := remaining < warn_below AND remaining::numeric + idmint.room(shown) < warn_below;
    retired := shown.retired;
END $$;

-- All of those pools, or only the one named.
CREATE OR REPLACE FUNCTION idmint.status(caller idmint.caller, only_name text)
RETURNS TABLE (name text, ranges text, size bigint, used bigint, excluded bigint, returned bigint,
               remaining bigint, percent_full numeric, warn_below numeric, grow_to bigint,
               low boolean, retired boolean)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN QUERY
    SELECT each, one.ranges, one.size, one.used, one.excluded, one.returned, one.remaining, one.percent_full,
           one.warn_below, one.grow_to, one.low, one.retired
    FROM unnest(CASE WHEN only_name IS NULL THEN idmint.names(caller) ELSE ARRAY[only_name] END) AS each,
         idmint.level(caller, each) AS one
    WHERE one.size IS NOT NULL;
END $$;
