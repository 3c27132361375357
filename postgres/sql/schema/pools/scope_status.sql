-- Listing scopes, and finding the low ones.

-- Periods before this are over, and raise no alarm. As code_earliest_live_period in src/code/date.h.
CREATE OR REPLACE FUNCTION idmint.earliest_live(format text) RETURNS date LANGUAGE plpgsql STABLE AS $$
DECLARE
    yesterday constant timestamp := timezone('UTC', now()) - interval '1 day';
BEGIN
    RETURN CASE WHEN (strpos(format, '{yy') > 0) IS NOT TRUE THEN '-infinity' ELSE idmint_internal.code_period(
        format, date_trunc(CASE strpos(format, '{mm}') WHEN 0 THEN 'year' ELSE 'day' END, yesterday)::date) END;
END $$;

-- Scopes are named after tenants, so a drawer sees only those that it names itself.
CREATE OR REPLACE FUNCTION idmint.may_list(caller name, pool idmint.pool) RETURNS boolean LANGUAGE sql STABLE
RETURN NOT pool.scoped OR pg_has_role(caller, 'pg_monitor', 'USAGE') IS TRUE OR idmint.is_manager(caller);

CREATE OR REPLACE FUNCTION idmint.require_lister(caller name, pool idmint.pool) RETURNS void LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF NOT idmint.has_scopes(pool) THEN
        RAISE 'pool ''%'' has no scopes', pool.name USING ERRCODE = 'invalid_parameter_value';
    ELSIF NOT idmint.may_list(caller, pool) THEN
        RAISE 'role "%" may not list the scopes of pool ''%''', caller, pool.name USING ERRCODE = 'insufficient_privilege',
            HINT = 'Managers and members of pg_monitor may.';
    END IF;
END $$;

-- It reads an index entry for each, so it is no part of a pool's level.
CREATE OR REPLACE FUNCTION idmint.count_scopes(pool idmint.pool) RETURNS bigint LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN CASE WHEN idmint.has_scopes(pool) THEN (SELECT count(*) FROM idmint.scope WHERE pool_id = pool.id AND mark >= 0) END;
END $$;

-- The scopes that are not dropped and have fewer than `below` values left, which the index of marks finds. With NULL, all.
CREATE OR REPLACE FUNCTION idmint.scopes_of(pool idmint.pool, below numeric, earliest date, most bigint,
                                            after bytea DEFAULT '', after_period date DEFAULT NULL)
RETURNS SETOF idmint.scope LANGUAGE plpgsql STABLE SET enable_seqscan = off AS $$
DECLARE
    threshold constant bigint := greatest(least(pool.size - below, pool.size), -1);
    start constant date := coalesce(after_period, '-infinity');
BEGIN
    IF below IS NULL THEN
        RETURN QUERY SELECT * FROM idmint.scope WHERE pool_id = pool.id AND (name, period) > (after, start) AND mark + 0 >= 0
                                                  AND period >= earliest ORDER BY name, period LIMIT most;
    ELSE
        RETURN QUERY WITH near AS MATERIALIZED (SELECT * FROM idmint.scope WHERE pool_id = pool.id AND mark >= 0 AND mark > threshold)
                     SELECT * FROM near WHERE gone > threshold AND (name, period) > (after, start) AND period >= earliest
                     ORDER BY name, period LIMIT most;
    END IF;
END $$;

CREATE OR REPLACE FUNCTION idmint.low_scopes(pool idmint.pool, most bigint) RETURNS SETOF idmint.scope LANGUAGE sql STABLE AS $$
    SELECT * FROM idmint.scopes_of(pool, pool.warn_below - idmint.room(pool), idmint.earliest_live(pool.format), most)
$$;

CREATE OR REPLACE FUNCTION idmint.scope_levels(caller idmint.caller, pool_name text, low_only boolean)
RETURNS TABLE (scope text, on_date date, used bigint, excluded bigint, remaining bigint, low boolean)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET jit = off SET debug_print_plan = off AS $$
DECLARE
    pool constant idmint.pool := idmint.open(caller, pool_name, NULL, 'read');
    below constant numeric := pool.warn_below - idmint.room(pool);
    earliest constant date := idmint.earliest_live(pool.format);
BEGIN
    PERFORM idmint.require_lister(caller, pool);
    RETURN QUERY
    SELECT idmint.scope_text(name), nullif(period, '-infinity'), gone - listed, listed, pool.size - gone,
           pool.size - gone < below AND period >= earliest
    FROM idmint.scopes_of(pool, CASE WHEN low_only THEN below END, CASE WHEN low_only THEN earliest ELSE '-infinity' END, NULL),
         LATERAL (SELECT coalesce(sum(count), 0)::bigint AS listed FROM idmint.excluded WHERE pool_id = id) AS counted;
END $$;
