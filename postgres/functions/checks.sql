-- A pool of codes has 1000 added to its version; see the store's codes.sql.
CREATE OR REPLACE FUNCTION idmint_internal.require_permutation(pool_name text, version bigint)
RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF version NOT IN (1, 1001) THEN
        RAISE 'pool ''%'' uses permutation %, and this release knows only 1; upgrade idmint',
            pool_name, version USING ERRCODE = 'IDM01';
    END IF;
END $$;

CREATE OR REPLACE FUNCTION idmint_internal.require_kind(pool_name text, version bigint, of_codes boolean)
RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM idmint_internal.require_permutation(pool_name, version);
    IF of_codes AND version = 1 THEN
        RAISE 'pool ''%'' has no code format: it issues numbers', pool_name
            USING ERRCODE = 'invalid_parameter_value', HINT = 'Use idmint_draw.';
    ELSIF NOT of_codes AND version <> 1 THEN
        RAISE 'pool ''%'' issues codes', pool_name
            USING ERRCODE = 'invalid_parameter_value', HINT = 'Use idmint_draw_code.';
    END IF;
END $$;

CREATE OR REPLACE FUNCTION idmint_internal.refuse_role(pool_name text, caller name) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RAISE 'role "%" may not draw from pool ''%''', caller, pool_name
        USING ERRCODE = 'insufficient_privilege',
              HINT = format('A manager can run: SELECT idmint_grant(%L, %L);', pool_name, caller);
END $$;
