-- All that a dump holds of a pool and its scopes.

CREATE OR REPLACE FUNCTION idmint.contents_of(pool idmint.pool) RETURNS idmint.contents LANGUAGE plpgsql STABLE AS $$
DECLARE
    whole constant int8multirange := int8multirange(int8range(0, pool.size));
    gone constant int8multirange := idmint.excluded_among(pool, whole);
BEGIN
    RETURN (SELECT ROW(ARRAY[idmint.cursor(pool), pool.run_end - idmint.cursor(pool)] || idmint.to_runs(pool.waiting),
                       ARRAY(SELECT idmint.members(gone)),
                       ARRAY(SELECT value FROM idmint.outside WHERE pool_id = pool.id
                             EXCEPT SELECT unnest(idmint.covered(pool)) ORDER BY 1),
                       idmint.to_runs(range_agg(run) FILTER (WHERE setbacks >= pool.setbacks) - gone),
                       idmint.to_runs(range_agg(run) FILTER (WHERE setbacks BETWEEN 0 AND pool.setbacks - 1) - gone),
                       idmint.to_runs(range_agg(run) FILTER (WHERE setbacks < 0) - gone))::idmint.contents
            FROM idmint.pieces(pool, whole) WHERE NOT is_taken);
END $$;

CREATE OR REPLACE FUNCTION idmint.add_lists(pool idmint.pool, lists idmint.contents) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO idmint.outside SELECT pool.id, unnest(lists.outside);
    PERFORM idmint.add_excluded(pool, idmint.set_of(lists.excluded)),
            idmint.add_returned(pool, int8multirange(VARIADIC idmint.from_runs(lists.returned)), pool.setbacks),
            idmint.add_returned(pool, int8multirange(VARIADIC idmint.from_runs(lists.deferred)), greatest(pool.setbacks - 1, 0)),
            idmint.add_returned(pool, int8multirange(VARIADIC idmint.from_runs(lists.released)), -1);
END $$;

-- A row for the pool, with its steps and reused indices in `counts`, and then one for each scope. STABLE, so that they
-- come from one snapshot. A pool's plan may be later than that, which can only leave a gap.
CREATE OR REPLACE FUNCTION idmint.image(caller idmint.caller, pool_name text)
RETURNS TABLE (record idmint.pool_record, counts bigint[], moves bigint[], part idmint.scope_image)
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET work_mem = '64MB' SET jit = off AS $$
DECLARE
    pool constant idmint.pool := idmint.open_at(caller, pool_name, NULL, 'read', '{}');
BEGIN
    RETURN QUERY SELECT idmint.record_of(caller, pool), ARRAY[steps, reused], pool.moves,
                        ROW(NULL, NULL, NULL, NULL, NULL, idmint.contents_of(pool))::idmint.scope_image
                 FROM idmint.visit WHERE pool_id = pool.id;
    RETURN QUERY
    SELECT NULL::idmint.pool_record, NULL::bigint[], NULL::bigint[], CASE WHEN id IS NULL
        THEN ROW(name, idmint.date_number(period), mark < 0, setbacks, size,
                 ROW(ARRAY[cursor, coalesce(run_end, size) - cursor] || CASE WHEN waiting IS NOT NULL THEN idmint.to_runs(waiting) END,
                     '{}', '{}', '{}', '{}', '{}'))::idmint.scope_image
        ELSE ROW(name, idmint.date_number(period), mark < 0, pool.setbacks, pool.size,
                 idmint.contents_of(idmint.as_pool(pool, kept)))::idmint.scope_image END
    FROM idmint.scope AS kept WHERE pool_id = pool.id AND size > 0 ORDER BY name, period;
END $$;

-- `lines` has an idmint.scope_image on each line.
CREATE OR REPLACE FUNCTION idmint.add_scopes(pool idmint.pool, lines text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    listed record;
    one idmint.pool;
BEGIN
    FOR listed IN
        WITH given AS (
            SELECT (image).*, coalesce(idmint.to_date((image).period), '-infinity') AS day, ((image).contents).runs,
                   ((image).contents).excluded || ((image).contents).outside || ((image).contents).returned
                   || ((image).contents).deferred || ((image).contents).released <> '{}' AS has_lists
            FROM (SELECT line::idmint.scope_image AS image FROM string_to_table(lines, chr(10)) AS line WHERE line <> '' OFFSET 0) AS each
        ), added AS (
            INSERT INTO idmint.scope AS kept
            SELECT pool.id, runs[1], runs[1], nullif(runs[1] + runs[2], size), size, gone,
                   CASE WHEN dropped THEN -1 ELSE idmint.mark(gone, size) END,
                   CASE WHEN has_lists THEN -idmint.random_number() END, setbacks, day, name,
                   CASE WHEN cardinality(runs) > 2 THEN idmint.from_runs(runs[3:]) END
            FROM given, LATERAL (SELECT size - sum(runs[at])::bigint AS gone FROM generate_series(2, cardinality(runs), 2) AS at) AS counted
            RETURNING kept, name, period, id)
        SELECT kept, contents FROM given JOIN added ON (added.name, added.period) = (given.name, day) WHERE has_lists AND id < 0
    LOOP
        one := idmint.as_pool(pool, listed.kept);
        one.setbacks := (listed.kept).setbacks;
        PERFORM idmint.add_lists(one, listed.contents);
        PERFORM idmint.put_back(pool, listed.kept, idmint.as_pool(pool, listed.kept));
    END LOOP;
END $$;

-- Writes a scope under the name of `kept`, and dropped if that is.
CREATE OR REPLACE FUNCTION idmint.put_back(pool idmint.pool, kept idmint.scope, one idmint.pool) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM idmint.leave(pool, kept.name, kept.period, one);
    PERFORM idmint.hide_scope(pool.id, kept.name, kept.period) WHERE kept.mark < 0;
END $$;

-- A dropped pool, or one of its scopes, is a witness for the dump that takes its place.
CREATE OR REPLACE FUNCTION idmint.heed(pool idmint.pool, old idmint.pool, keeps_exclusions boolean) RETURNS idmint.pool
LANGUAGE plpgsql AS $$
DECLARE
    whole constant int8multirange := int8multirange(int8range(0, old.size));
BEGIN
    PERFORM idmint.exclude(pool, idmint.excluded_among(old, whole), ARRAY(
        SELECT value FROM idmint.outside WHERE pool_id = old.id AND (pool.size = old.size OR old.id < 0)), false)
    WHERE keeps_exclusions;
    PERFORM idmint.remove_returned(pool, whole - idmint.ahead(old) - idmint.returned_among(old, whole));
    RETURN idmint.without(pool, whole - idmint.ahead(old));
END $$;
