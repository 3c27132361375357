-- Raises an error. The server would log the statement with it, so if that holds a key, or `is_secret` says
-- that it holds a code, this turns such logging off until the abort. Superusers may do so, and roles that were
-- granted SET on the parameter. A parallel query cannot set it, so it is never tried without cause.
CREATE OR REPLACE FUNCTION idmint_internal.refuse(state text, message text, is_secret boolean DEFAULT false,
                                                  hint text DEFAULT NULL)
RETURNS void LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF (is_secret OR current_query() COLLATE "C" ~* 'idmint_(hide|reveal|[a-z_]*create).*''[0-9a-f]{32}''')
       AND has_parameter_privilege('log_min_error_statement', 'SET') THEN
        PERFORM set_config('log_min_error_statement', 'panic', true);
    END IF;
    IF hint IS NULL THEN
        RAISE '%', message USING ERRCODE = state;
    END IF;
    RAISE '%', message USING ERRCODE = state, HINT = hint;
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

-- A UUID has only 122 random bits.
CREATE OR REPLACE FUNCTION idmint_internal.random_key() RETURNS bytea LANGUAGE sql
RETURN substr(sha256(uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid())), 1, 16);

CREATE OR REPLACE FUNCTION idmint_internal.refuse_value(format text, value bigint) RETURNS void
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM idmint_internal.refuse('22003', format('%s does not fit the format ''%s'', which holds 0 to %s', value,
                                                   format, (idmint_internal.describe_format(format)).capacity - 1));
END $$;
