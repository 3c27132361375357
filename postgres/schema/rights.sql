-- Who may draw, manage pools and read keys.

-- REFERENCES on the table marks a manager. SELECT would not do: pg_read_all_data has that.
CREATE OR REPLACE FUNCTION idmint.may_draw(caller name, permit regclass) RETURNS boolean
LANGUAGE sql STABLE
RETURN caller IS NOT NULL AND (has_sequence_privilege(caller, permit, 'USAGE')
                               OR has_table_privilege(caller, 'idmint.pool'::regclass, 'REFERENCES'));

CREATE OR REPLACE FUNCTION idmint.require_drawer(caller name, pool_name text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM idmint.pool WHERE name = pool_name AND idmint.may_draw(caller, permit)) THEN
        RAISE 'role "%" may not draw from pool ''%''', caller, pool_name
            USING ERRCODE = 'insufficient_privilege';
    END IF;
END $$;

-- Takes back what PUBLIC and ALTER DEFAULT PRIVILEGES were given on a new object.
CREATE OR REPLACE FUNCTION idmint.make_private(object text, owner oid, privileges aclitem[]) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('REVOKE ALL ON %s FROM %s', object, array_to_string(ARRAY['PUBLIC'] || ARRAY(
        SELECT grantee::regrole::text FROM aclexplode(privileges) WHERE grantee NOT IN (0, owner)),
        ', '));
END $$;

-- Gives a schema and what is in it to one role alone. The objects that `settled` names keep their
-- grants, if that role owns them already.
CREATE OR REPLACE FUNCTION idmint.hand_over_new(space regnamespace, keeper regrole, settled text[])
RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    object record;
BEGIN
    FOR object IN
        SELECT * FROM (
\ir schema/objects.sql
        ) AS objects
        WHERE owner <> keeper OR name NOT IN (SELECT unnest(settled)) ORDER BY turn
    LOOP
        IF object.name NOT LIKE 'TYPE %' THEN
            PERFORM idmint.make_private(object.name, object.owner, object.privileges);
        END IF;
        -- A table's own sequence follows it.
        IF object.name NOT LIKE '%pool_id_seq%' THEN
            EXECUTE format('ALTER %s OWNER TO %s', object.name, keeper);
        END IF;
    END LOOP;
END $$;

-- What every role may call, beyond what it could in release 0.1.0. Each checks its caller, or is harmless.
CREATE OR REPLACE FUNCTION idmint.grant_to_public() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    GRANT EXECUTE ON FUNCTION idmint.code_version, idmint.names, idmint.level, idmint.note_drawn,
        idmint.begin_call, idmint.commit_synchronously, idmint.list_for, idmint.load_for, idmint.draw_for,
        idmint.claims_for, idmint.swap_claim_for
    TO PUBLIC;
END $$;

-- As hand_over_new, for every object. Other roles keep only what shows no key.
CREATE OR REPLACE FUNCTION idmint.hand_over(space regnamespace, keeper regrole) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    -- The plain script of release 0.1.0 checks no version, but it ends with this call.
    IF space::text = 'idmint_internal' AND to_regproc('idmint_internal.code_version') IS NOT NULL THEN
        RAISE 'this database has a later release of the plain SQL edition' USING ERRCODE = 'IDM01';
    END IF;
    PERFORM idmint.hand_over_new(space, keeper, '{}');
    EXECUTE format('GRANT USAGE ON SCHEMA %s TO PUBLIC', space);
    GRANT EXECUTE ON FUNCTION idmint.version, idmint.require_version, idmint.status TO PUBLIC;
    PERFORM idmint.grant_to_public();
END $$;

-- Not SECURITY DEFINER: only the schema's owner decides who manages pools.
CREATE OR REPLACE FUNCTION idmint.set_manager(manager regrole, allowed boolean) RETURNS void
LANGUAGE plpgsql STRICT SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    keeper constant oid := (SELECT nspowner FROM pg_namespace WHERE nspname = 'idmint');
    command constant text := CASE WHEN allowed THEN 'GRANT %s TO %s' ELSE 'REVOKE %s FROM %s' END;
BEGIN
    IF NOT pg_has_role(keeper, 'USAGE') OR manager = keeper THEN
        RAISE 'only % can make and unmake managers, and it always is one', keeper::regrole
            USING ERRCODE = 'insufficient_privilege';
    END IF;
    EXECUTE format(command, 'SELECT, REFERENCES ON ALL TABLES IN SCHEMA idmint', manager);
    -- The plain edition's idmint_pool_rekey may have to make a round table, with its caller's rights.
    EXECUTE format(command, 'INSERT ON idmint.round_table', manager);
    EXECUTE format(command, 'EXECUTE ON ALL FUNCTIONS IN SCHEMA idmint', manager);
END $$;

CREATE OR REPLACE FUNCTION idmint.set_permit(permit regclass, role regrole, allowed boolean) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format(CASE WHEN allowed THEN 'GRANT USAGE ON SEQUENCE %s TO %s'
                        ELSE 'REVOKE USAGE ON SEQUENCE %s FROM %s' END,
                   permit, CASE role WHEN 0 THEN 'PUBLIC' ELSE role::text END);
END $$;

CREATE OR REPLACE FUNCTION idmint.set_drawer(pool_name text, drawer regrole, allowed boolean) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM idmint.set_permit((idmint.enter(pool_name, NULL, 'read')).permit, drawer, allowed);
END $$;

CREATE OR REPLACE FUNCTION idmint.drawers(pool_name text) RETURNS SETOF oid LANGUAGE sql STABLE AS $$
\ir schema/drawers.sql
$$;
