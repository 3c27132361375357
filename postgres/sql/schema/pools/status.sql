-- How full and how healthy pools are.

CREATE OR REPLACE FUNCTION idmint.count_fresh(pool idmint.pool) RETURNS bigint LANGUAGE sql STABLE
RETURN idmint.size_of(idmint.ahead(pool)) - idmint.count_excluded(pool, idmint.ahead(pool));

CREATE OR REPLACE FUNCTION idmint.count_back(pool idmint.pool) RETURNS TABLE (returned bigint, released bigint) LANGUAGE sql STABLE AS $$
    SELECT coalesce(sum(count) FILTER (WHERE setbacks >= 0), 0)::bigint, count(*) FILTER (WHERE setbacks < 0)
    FROM idmint.returned WHERE pool_id = pool.id AND idmint.is_free(pool_id, xmin, xmax, rank, (SELECT idmint.swept(pool.name)))
$$;

CREATE OR REPLACE FUNCTION idmint.counts(pool idmint.pool, OUT excluded bigint, OUT returned bigint, OUT released bigint,
                                         OUT remaining bigint)
LANGUAGE plpgsql STABLE AS $$
BEGIN
    excluded := idmint.count_excluded(pool, int8multirange(int8range(0, pool.size)));
    SELECT * INTO returned, released FROM idmint.count_back(pool);
    remaining := idmint.count_fresh(pool) + returned + released;
END $$;

-- The pools that the caller may draw from, or all for a member of pg_monitor.
CREATE OR REPLACE FUNCTION idmint.names(caller idmint.caller) RETURNS SETOF text
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    sees_all constant boolean := pg_has_role(caller, 'pg_monitor', 'USAGE') OR idmint.is_manager(caller);
BEGIN
    RETURN QUERY SELECT DISTINCT name COLLATE "C" FROM idmint.pool WHERE NOT dropped AND (sees_all OR idmint.may(caller, drawers))
                 ORDER BY 1;
END $$;

-- One of those pools, or NULLs. It keeps no lock, since the server has room for only a few thousand.
CREATE OR REPLACE FUNCTION idmint.glance(caller name, pool_name text) RETURNS idmint.pool LANGUAGE plpgsql AS $$
DECLARE
    kept constant record := idmint.find(pool_name);
    pool idmint.pool := kept.pool;
    taken bigint;
BEGIN
    IF (NOT pool.dropped AND (idmint.may(caller, pool.drawers) OR pg_has_role(caller, 'pg_monitor', 'USAGE'))) IS NOT TRUE THEN
        RETURN NULL;
    END IF;
    BEGIN
        EXECUTE 'SELECT last_value FROM ' || idmint.sequence_name('pool', pool_name) INTO taken;
        RAISE SQLSTATE 'IDM02'; -- gives up the lock
    EXCEPTION WHEN SQLSTATE 'IDM02' OR undefined_table THEN
    END;
    pool := idmint.foresee(pool, kept.home, coalesce(taken, 0));
    IF pool.setback_cause < 0 THEN -- as the next draw will leave it
        pool.setbacks := pool.setbacks + 1;
        pool.setback_time := statement_timestamp();
        pool.setback_cause := -pool.setback_cause;
    END IF;
    RETURN pool;
END $$;

CREATE OR REPLACE FUNCTION idmint.scope_count(caller idmint.caller, pool_name text) RETURNS bigint
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET jit = off SET debug_print_plan = off
RETURN idmint.count_scopes(idmint.glance(caller, pool_name));

CREATE OR REPLACE FUNCTION idmint.remaining(caller idmint.caller, pool_name text, scope text, on_date date) RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET jit = off SET debug_print_plan = off AS $$
DECLARE
    pool constant idmint.pool := idmint.glance(caller, pool_name);
BEGIN
    IF pool.id IS NULL THEN
        RAISE 'there is no pool named % that this role may use', quote_nullable(left(pool_name, 80)) USING ERRCODE = 'undefined_object';
    END IF;
    RETURN (idmint.counts(idmint.enter(pool, convert_to(scope, 'UTF8'),
                                       coalesce(idmint_internal.code_period(pool.format, on_date), on_date), false))).remaining;
END $$;

-- What is left with the room to grow, if that may be less than is wanted. The draws of a scope roll back, so they need no
-- such check. Any other obstacle is left for the draw to name.
CREATE OR REPLACE FUNCTION idmint.left_if_few(caller idmint.caller, pool_name text, wanted bigint) RETURNS numeric
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET jit = off SET debug_print_plan = off AS $$
DECLARE
    pool constant idmint.pool := idmint.glance(caller, pool_name);
BEGIN
    IF NOT (pool.retired OR idmint.has_scopes(pool)) AND wanted - idmint.room(pool) > idmint.count_fresh(pool) THEN
        RETURN (idmint.counts(pool)).remaining::numeric + idmint.room(pool);
    END IF;
    RETURN NULL;
END $$;

-- The counts of a scoped pool are those of a new scope, and those of another with a date are today's.
CREATE OR REPLACE FUNCTION idmint.level(
    caller idmint.caller, pool_name text, OUT ranges text, OUT size bigint, OUT used bigint, OUT excluded bigint,
    OUT returned bigint, OUT remaining bigint, OUT percent_full numeric, OUT warn_below numeric, OUT grow_to bigint,
    OUT low boolean, OUT retired boolean, OUT format text, OUT guess_chance double precision, OUT setbacks bigint,
    OUT setback_time timestamptz, OUT setback_cause text, OUT scoped boolean, OUT low_scopes text[])
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET jit = off SET debug_print_plan = off AS $$
DECLARE
    pool constant idmint.pool := idmint.glance(caller, pool_name);
    one idmint.pool := pool;
BEGIN
    IF idmint.has_scopes(pool) THEN
        low_scopes := ARRAY(SELECT concat_ws(' ', idmint.scope_text(name), to_char(period::timestamp, 'YYYY-MM-DD'))
                            FROM idmint.low_scopes(pool, 100));
        one := CASE WHEN pool.scoped THEN pool ELSE idmint.enter(pool, NULL, idmint_internal.code_period(pool.format, NULL), false) END;
    END IF;
    SELECT (SELECT string_agg(min || '..' || max, ', ') FROM unnest(pool.mins, pool.maxes) AS each (min, max)), pool.size,
           pool.size - counts.remaining - counts.excluded, counts.excluded, counts.returned + released, counts.remaining,
           trunc(100 - 100.0 * counts.remaining / pool.size, 1), pool.warn_below, pool.grow_to,
           counts.remaining::numeric + idmint.room(pool) < pool.warn_below OR (low_scopes <> '{}') IS TRUE, pool.retired, pool.format,
           (pool.size - counts.remaining)::float8 / pool.size / (idmint_internal.describe_format(pool.format)).variants,
           pool.setbacks, pool.setback_time, ('{moved,witnessed,restored,declared}'::text[])[pool.setback_cause],
           pool.scoped, CASE WHEN idmint.may_list(caller, pool) THEN low_scopes END
    INTO ranges, size, used, excluded, returned, remaining, percent_full, warn_below, grow_to, low, retired, format,
         guess_chance, setbacks, setback_time, setback_cause, scoped, low_scopes
    FROM idmint.counts(one) AS counts WHERE pool.id IS NOT NULL;
END $$;

-- It reads no user's table.
CREATE OR REPLACE FUNCTION idmint.problems(caller idmint.caller)
RETURNS TABLE (problem text, pool text, table_name regclass, column_name name, detail text)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET jit = off SET debug_print_plan = off AS $$
DECLARE
    has_extension constant boolean := EXISTS (SELECT FROM pg_extension WHERE extname = 'idmint');
BEGIN
    PERFORM idmint.require_manager(caller) WHERE pg_has_role(caller, 'pg_monitor', 'USAGE') IS NOT TRUE;
    RETURN QUERY
    SELECT kind, name, NULL::regclass, NULL::name, words
    FROM idmint.names(current_user) AS name, idmint.level(current_user, name), LATERAL (VALUES
        ('low', CASE WHEN low AND NOT retired AND (low_scopes <> '{}') IS NOT TRUE
                     THEN format('%s values are left; extend the pool', remaining) END),
        ('setback', CASE WHEN setback_time > now() - interval '7 days' THEN
            format('the pool was set back (%s) at %s, and goes on elsewhere', setback_cause, setback_time) END)
    ) AS found (kind, words) WHERE words IS NOT NULL
    UNION ALL
    SELECT 'low', its.name, NULL, NULL, format('%s has %s values left; extend the pool',
                                               idmint.label(its.name, low.name, low.period), its.size - low.gone)
    FROM (SELECT DISTINCT name FROM idmint.pool AS kept WHERE idmint.has_scopes(kept)) AS named,
         idmint.glance(current_user, named.name) AS its, idmint.low_scopes(its, 100) AS low WHERE NOT its.retired
    UNION ALL
    SELECT kind, drawing.pool, relation, attribute, words
    FROM idmint.columns(NULL) AS drawing, idmint.glance(current_user, drawing.pool) AS its, LATERAL (VALUES
        ('no pool', CASE WHEN its.id IS NULL THEN 'the column draws from a pool that does not exist' END),
        ('narrow', CASE WHEN is_bare AND its.id IS NOT NULL THEN idmint.narrowness(its, relation, attribute) END),
        ('no index', CASE WHEN index IS NULL THEN 'no index starts with the column, so draws do not look at it' END),
        ('unseen', CASE WHEN index IS NULL OR is_native AND has_extension THEN NULL
                        WHEN look IS NULL THEN 'the default has another volatile part, so draws do not look at the column'
                        WHEN NOT idmint.sees_all(relation, attribute, owner) THEN
                            format('%s cannot read all of the column, or does not own its table, so draws see at most '
                                   'what the inserting role may read', current_user) END)
    ) AS found (kind, words) WHERE words IS NOT NULL
    UNION ALL
    SELECT 'rights', NULL, NULL, NULL, format('%s has privileges on %s; revoke them', role, object) FROM idmint.wide_rights();
END $$;
