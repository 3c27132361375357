-- Who may draw and manage. Rights are rows and not privileges, because a restore can drop privileges or add
-- default ones. Every role can call every function: those with the owner's rights check their caller, and the
-- others see no row.

CREATE OR REPLACE FUNCTION idmint.is_among(caller name, roles name[]) RETURNS boolean
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE AS $$
BEGIN
    RETURN 'public' = ANY (roles)
        OR EXISTS (SELECT FROM pg_roles WHERE rolname = ANY (roles) AND pg_has_role(caller, oid, 'USAGE'));
END $$;

CREATE OR REPLACE FUNCTION idmint.is_manager(role name) RETURNS boolean
LANGUAGE plpgsql STABLE PARALLEL SAFE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN (pg_has_role($1, current_user, 'USAGE')
            OR idmint.is_among($1, ARRAY(SELECT manager.role FROM idmint.manager))) IS TRUE;
END $$;

-- For functions with the owner's rights. The usual callers cost no query.
CREATE OR REPLACE FUNCTION idmint.may(caller name, roles name[]) RETURNS boolean LANGUAGE sql STABLE PARALLEL SAFE
RETURN (caller = current_user OR caller = ANY (roles) OR idmint.is_among(caller, roles)
        OR idmint.is_manager(caller)) IS TRUE;

CREATE OR REPLACE FUNCTION idmint.require_manager(caller name) RETURNS void LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF NOT idmint.is_manager(caller) THEN
        RAISE 'role "%" may not manage pools', caller USING ERRCODE = 'insufficient_privilege',
            HINT = format('The owner of the schema idmint can run: SELECT idmint.set_manager(%L, true);',
                          quote_ident(caller));
    END IF;
END $$;

-- The list with or without the role, which may be 'public'. One that was dropped can still be taken out.
CREATE OR REPLACE FUNCTION idmint.with_role(roles name[], role text, allowed boolean) RETURNS name[]
LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF (role = 'public' OR EXISTS (SELECT FROM pg_roles WHERE rolname = role)
        OR NOT allowed AND role = ANY (roles)) IS NOT TRUE THEN
        RAISE 'there is no role named %', quote_nullable(role) USING ERRCODE = 'undefined_object';
    END IF;
    RETURN array_remove(roles, role::name) || CASE WHEN allowed THEN ARRAY[role::name] END;
END $$;

CREATE OR REPLACE FUNCTION idmint.set_manager(manager regrole, allowed boolean) RETURNS void
LANGUAGE plpgsql STRICT SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    keeper constant regrole := (SELECT nspowner FROM pg_namespace WHERE nspname = 'idmint');
BEGIN
    IF NOT pg_has_role(keeper, 'USAGE') OR $1 = keeper THEN
        RAISE 'only % can make and unmake managers, and it always is one', keeper
            USING ERRCODE = 'insufficient_privilege';
    END IF;
    DELETE FROM idmint.manager WHERE role = pg_get_userbyid($1) OR role NOT IN (SELECT rolname FROM pg_roles);
    INSERT INTO idmint.manager SELECT rolname FROM pg_roles WHERE oid = $1 AND allowed;
END $$;
