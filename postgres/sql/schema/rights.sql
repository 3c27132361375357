-- Who may draw and manage. Rights are rows and not privileges, because a restore can drop privileges or add
-- default ones. Every role can call every function: those with the owner's rights check their caller, and the
-- others can read no row.
--
-- A row holds an entry, which is usually the name that the role had then. A domain ties each entry to its role by a
-- privilege, so that the server itself follows a rename, and a later role of the same name gets nothing.

CREATE OR REPLACE FUNCTION idmint.tie_name(entry name) RETURNS name LANGUAGE sql STABLE PARALLEL SAFE
RETURN 'role:' || CASE WHEN octet_length(entry) <= 58 THEN entry::text
                       ELSE left(encode(sha256(convert_to(entry, 'UTF8')), 'hex'), 32) END;

-- The names that the entries' roles have now. Where a restore has left out the tie, an entry is taken for the name.
CREATE OR REPLACE FUNCTION idmint.holders(entries name[]) RETURNS name[] LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE AS $$
DECLARE
    names name[] := '{}';
    entry name;
    tie oid;
BEGIN
    FOREACH entry IN ARRAY entries LOOP
        tie := to_regtype('idmint.' || quote_ident(idmint.tie_name(entry)));
        IF has_type_privilege('public', tie, 'USAGE') IS NOT FALSE THEN
            names := names || entry;
        ELSE
            names := names || ARRAY(SELECT pg_get_userbyid(grantee) FROM pg_type, aclexplode(typacl)
                                    WHERE oid = tie AND is_grantable AND grantor = typowner);
        END IF;
    END LOOP;
    RETURN names;
END $$;

CREATE OR REPLACE FUNCTION idmint.is_among(caller name, roles name[]) RETURNS boolean
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE AS $$
BEGIN
    IF ARRAY[caller, 'public'] && roles THEN
        RETURN true;
    END IF;
    RETURN EXISTS (SELECT FROM pg_roles WHERE rolname = ANY (roles) AND pg_has_role(caller, oid, 'USAGE'));
END $$;

CREATE OR REPLACE FUNCTION idmint.is_manager(role name) RETURNS boolean
LANGUAGE plpgsql STABLE PARALLEL SAFE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN (pg_has_role($1, current_user, 'USAGE')
            OR idmint.is_among($1, idmint.holders(ARRAY(SELECT manager.role FROM idmint.manager)))) IS TRUE;
END $$;

-- For functions with the owner's rights.
CREATE OR REPLACE FUNCTION idmint.may(caller name, roles name[]) RETURNS boolean LANGUAGE sql STABLE PARALLEL SAFE
RETURN (caller = current_user OR idmint.is_among(caller, idmint.holders(roles)) OR idmint.is_manager(caller)) IS TRUE;

CREATE OR REPLACE FUNCTION idmint.require_manager(caller name) RETURNS void LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF NOT idmint.is_manager(caller) THEN
        RAISE 'role "%" may not manage pools', caller USING ERRCODE = 'insufficient_privilege',
            HINT = format('The owner of the schema idmint can run: SELECT idmint.set_manager(%L, true);',
                          quote_ident(caller));
    END IF;
    PERFORM idmint.mend_privileges();
END $$;

-- The entries with or without the role, which may be 'public'. One that does not exist can still be taken out.
CREATE OR REPLACE FUNCTION idmint.with_role(entries name[], role text, allowed boolean) RETURNS name[]
LANGUAGE plpgsql AS $$
DECLARE
    entry name := role;
    tie text;
BEGIN
    IF (role = 'public' OR EXISTS (SELECT FROM pg_roles WHERE rolname = role)
        OR NOT allowed AND role = ANY (entries)) IS NOT TRUE THEN
        RAISE 'there is no role named %', quote_nullable(role) USING ERRCODE = 'undefined_object';
    END IF;
    WHILE allowed AND role <> 'public' LOOP
        tie := format('idmint.%I', idmint.tie_name(entry));
        IF to_regtype(tie) IS NULL THEN
            BEGIN
                EXECUTE format('CREATE DOMAIN %s AS boolean; ALTER DOMAIN %1$s OWNER TO %s', tie,
                               (SELECT nspowner::regrole FROM pg_namespace WHERE nspname = 'idmint'));
                EXECUTE format('REVOKE ALL ON DOMAIN %s FROM PUBLIC; GRANT USAGE ON DOMAIN %1$s TO %I WITH GRANT OPTION', tie, role);
                EXIT;
            EXCEPTION WHEN unique_violation OR duplicate_object THEN -- another session has made it
            END;
        END IF;
        EXIT WHEN idmint.holders(ARRAY[entry]) = ARRAY[role::name];
        entry := left(encode(sha256(convert_to(entry, 'UTF8')), 'hex'), 32);
    END LOOP;
    RETURN ARRAY(SELECT kept FROM unnest(entries) AS kept WHERE idmint.holders(ARRAY[kept]) NOT IN ('{}', ARRAY[role::name]))
           || CASE WHEN allowed THEN ARRAY[entry] END;
END $$;

-- Drops the ties that no row needs, since each keeps its role from being dropped.
CREATE OR REPLACE FUNCTION idmint.untie() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE (SELECT coalesce('DROP DOMAIN IF EXISTS ' || string_agg(oid::regtype::text, ', '), '') FROM pg_type
             WHERE typnamespace = 'idmint'::text::regnamespace AND starts_with(typname, 'role:') AND typname NOT IN (
                 SELECT idmint.tie_name(entry) FROM (SELECT unnest(drawers) FROM idmint.pool UNION SELECT role FROM idmint.manager
                                                     UNION SELECT unnest(users) FROM idmint.hider) AS used (entry)));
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
    PERFORM idmint.mend_privileges();
    DELETE FROM idmint.manager WHERE idmint.holders(ARRAY[role]) <@ ARRAY[pg_get_userbyid($1)];
    INSERT INTO idmint.manager SELECT unnest(idmint.with_role('{}', pg_get_userbyid($1), true)) WHERE allowed;
    PERFORM idmint.untie();
END $$;

-- Lets a restore of data alone replace a row that a migration has made. The arguments are the key's columns.
CREATE OR REPLACE FUNCTION idmint.replace_row() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    EXECUTE format('DELETE FROM %s WHERE %s', TG_RELID::regclass,
                   (SELECT string_agg(format('%I = ($1).%1$I', part), ' AND ') FROM unnest(TG_ARGV) AS part)) USING NEW;
    RETURN NEW;
END $$;
CREATE OR REPLACE TRIGGER restored BEFORE INSERT ON idmint.manager
FOR EACH ROW EXECUTE FUNCTION idmint.replace_row('role');
