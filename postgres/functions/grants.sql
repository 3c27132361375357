-- The right to draw from one pool. `role` is a role's name as it is, or 'public'.

CREATE OR REPLACE FUNCTION idmint_internal.role_named(role text) RETURNS oid
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    named constant oid := CASE role WHEN 'public' THEN 0::oid
                          ELSE (SELECT oid FROM pg_roles WHERE rolname = role) END;
BEGIN
    IF named IS NULL THEN
        RAISE 'there is no role named %', quote_nullable(role) USING ERRCODE = 'undefined_object';
    END IF;
    RETURN named;
END $$;

CREATE OR REPLACE FUNCTION idmint_internal.set_drawer(pool_name text, role text, allowed boolean)
RETURNS void LANGUAGE @managing@ SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM idmint_internal.require_manager(pool_name);
    PERFORM idmint.set_drawer(pool_name, idmint_internal.role_named(role), allowed);
END $$;

CREATE OR REPLACE FUNCTION idmint_grant(name text, role text) RETURNS void LANGUAGE sql
RETURN idmint_internal.set_drawer(name, role, true);

CREATE OR REPLACE FUNCTION idmint_revoke(name text, role text) RETURNS void LANGUAGE sql
RETURN idmint_internal.set_drawer(name, role, false);
