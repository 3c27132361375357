CREATE OR REPLACE FUNCTION idmint_internal.require_store(pool_name text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF to_regclass('idmint.pool') IS NULL THEN
        RAISE 'there is no pool named %', quote_nullable(left(pool_name, 80))
            USING ERRCODE = 'undefined_object';
    END IF;
    PERFORM idmint.require_version(1);
END $$;

-- The store's own privileges are what stops others. This only gives them a better message.
CREATE OR REPLACE FUNCTION idmint_internal.require_manager(pool_name text) RETURNS void
LANGUAGE @managing@ SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM idmint_internal.require_store(pool_name);
    IF NOT has_table_privilege('idmint.pool', 'REFERENCES') THEN
        RAISE 'role "%" may not manage pools', current_user USING ERRCODE = 'insufficient_privilege',
            HINT = format('The owner of the schema idmint can run: SELECT idmint.set_manager(%L, true);',
                          quote_ident(current_user));
    END IF;
END $$;

-- For what the store of release 0.1.0 cannot do.
CREATE OR REPLACE FUNCTION idmint_internal.require_upgraded_store(pool_name text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM idmint_internal.require_manager(pool_name);
    IF to_regclass('idmint.seen') IS NULL THEN
        RAISE 'this needs a later version of the schema idmint'
            USING ERRCODE = 'object_not_in_prerequisite_state', HINT = 'Run SELECT idmint_upgrade();';
    END IF;
END $$;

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

-- NULL for NULL.
CREATE OR REPLACE FUNCTION idmint_internal.read_key(key_hex text) RETURNS bytea
LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF key_hex COLLATE "C" !~ '^[0-9A-Fa-f]{32}$' THEN
        PERFORM idmint_internal.refuse('22023', 'a key is 32 hexadecimal digits', is_secret => true);
    END IF;
    RETURN decode(key_hex, 'hex');
END $$;

CREATE OR REPLACE FUNCTION idmint_internal.refuse_role(pool_name text, caller name) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RAISE 'role "%" may not draw from pool ''%''', caller, pool_name
        USING ERRCODE = 'insufficient_privilege',
              HINT = format('A manager can run: SELECT idmint_grant(%L, %L);', pool_name, caller);
END $$;
