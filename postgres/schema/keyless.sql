-- What a client may do whose role is no manager, and so must not see a key. Every role can call these.

CREATE OR REPLACE FUNCTION idmint.list_for(caller idmint.caller) RETURNS SETOF text
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
    SELECT idmint.require_any_pool(caller) WHERE NOT pg_has_role(caller, 'pg_monitor', 'USAGE');
    SELECT unnest(idmint.names(caller))
$$;

CREATE OR REPLACE FUNCTION idmint.load_for(caller idmint.caller, pool_name text)
RETURNS TABLE (name text, identity bytea, key bytea, permutation_version bigint, warn_below numeric,
               grow_to bigint, retired boolean, revision bigint, mins bigint[], maxes bigint[],
               cursor bigint, excluded bigint, outside bigint, unused bigint, released bigint,
               remaining bigint, format text)
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
    SELECT idmint.require_drawer(caller, pool_name) FROM idmint.enter(pool_name, NULL, 'read')
    WHERE idmint.may_see(caller, permit) IS NOT TRUE;
    SELECT name, identity, NULL::bytea, permutation_version, warn_below, grow_to, retired, revision, mins,
           maxes, counts.*, (SELECT format FROM idmint.code_format WHERE pool_id = id)
    FROM idmint.pool, idmint.counts(pool) WHERE name = pool_name
$$;

-- As idmint.reserve, but the edition draws the values. The runs count through the ranges in ascending
-- order of value, so they tell nothing of the pool's order.
CREATE OR REPLACE FUNCTION idmint.draw_for(caller idmint.caller, pool_name text, pool_identity bytea,
                                           wanted bigint,
                                           OUT runs bigint[], OUT remaining bigint, OUT revision bigint)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET debug_print_plan = off AS $$
DECLARE
    pool idmint.pool := idmint.enter(pool_name, pool_identity, 'draw');
    drawn bigint[];
BEGIN
    PERFORM idmint.require_drawer(caller, pool_name);
    IF to_regnamespace('idmint_internal') IS NULL THEN
        RAISE 'role "%" may not read keys, so the server must draw for it; install the extension or the '
              'plain SQL edition', caller
            USING ERRCODE = 'insufficient_privilege', HINT = 'See idmint sql postgres --help.';
    ELSIF pool.permutation_version > 1000 AND to_regproc('idmint_internal.draw_value') IS NULL THEN
        RAISE 'the server must draw for role "%", and its SQL functions are too old for a pool of codes; '
              'run the script from "idmint sql postgres", or ALTER EXTENSION idmint UPDATE', caller
            USING ERRCODE = 'object_not_in_prerequisite_state';
    ELSIF wanted > 1000000 THEN
        RAISE 'a role that may only draw gets at most 1000000 values at once, not %', wanted
            USING ERRCODE = 'program_limit_exceeded';
    ELSIF idmint.remaining(pool)::numeric + idmint.room(pool) >= wanted THEN
        IF pool.permutation_version < 1000 THEN
            drawn := ARRAY(SELECT idmint_internal.draw(pool_name, caller) FROM generate_series(1, wanted));
        ELSE
            drawn := ARRAY(SELECT idmint_internal.draw_value(pool_name, caller, true)
                           FROM generate_series(1, wanted));
        END IF;
        pool := idmint.enter(pool_name, pool_identity, 'draw'); -- it may have grown
        runs := ARRAY(SELECT unnest(run) FROM (
            SELECT ARRAY[start + (value - min), 1] AS run
            FROM unnest(drawn) WITH ORDINALITY AS each (value, turn),
                 unnest(pool.mins, pool.maxes, pool.starts) AS ranges (min, max, start)
            WHERE value BETWEEN min AND max ORDER BY turn) AS in_turn);
    END IF;
    remaining := idmint.remaining(pool);
    revision := pool.revision;
END $$;

