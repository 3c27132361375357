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
