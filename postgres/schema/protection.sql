-- What keeps other roles from the tables, whatever they are granted, and outlasts a restore.

-- Row security does not cover TRUNCATE.
CREATE OR REPLACE FUNCTION idmint.guard_truncate() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF pg_catalog.row_security_active(TG_RELID) THEN
        RAISE 'only its owner may empty the table %', TG_RELID::regclass USING ERRCODE = 'insufficient_privilege';
    END IF;
    RETURN NULL;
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

-- Each table and sequence on which another role has a privilege.
CREATE OR REPLACE FUNCTION idmint.wide_rights(OUT object text, OUT role text) RETURNS SETOF record
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    SELECT DISTINCT oid::regclass::text, CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END
    FROM pg_class, aclexplode(relacl)
    WHERE relnamespace IN (to_regnamespace('idmint'), to_regnamespace('idmint_internal')) AND grantee <> relowner
$$;

-- Takes back what ALTER DEFAULT PRIVILEGES gave on a table or a sequence.
CREATE OR REPLACE FUNCTION idmint.make_private(relation regclass) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE (SELECT coalesce('REVOKE ALL ON ' || relation || ' FROM ' || string_agg(DISTINCT
                             CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END, ', ') || ' CASCADE', '')
             FROM pg_class, aclexplode(relacl) WHERE oid = relation AND grantee <> relowner);
END $$;

-- Gives a schema and what is in it to one role. Others can only call its functions.
CREATE OR REPLACE FUNCTION idmint.hand_over(space regnamespace, keeper regrole) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    object text;
BEGIN
    -- A table's own sequence follows it, so tables come first.
    FOR object IN
        SELECT name FROM (
            SELECT 1, 'SCHEMA ' || space, nspowner FROM pg_namespace WHERE oid = space
            UNION ALL SELECT 2 + (relkind = 'S')::integer,
                             CASE relkind WHEN 'c' THEN 'TYPE ' ELSE 'TABLE ' END || oid::regclass, relowner
            FROM pg_class WHERE relnamespace = space AND relkind IN ('r', 'S', 'c', 'v')
            UNION ALL SELECT 2, 'DOMAIN ' || oid::regtype, typowner FROM pg_type WHERE typnamespace = space AND typtype = 'd'
            UNION ALL SELECT 2, 'FUNCTION ' || oid::regprocedure, proowner FROM pg_proc WHERE pronamespace = space
        ) AS objects (turn, name, owner) WHERE owner <> keeper ORDER BY turn
    LOOP
        EXECUTE format('ALTER %s OWNER TO %s', object, keeper);
    END LOOP;
    -- The policy is for roles that can copy the whole database anyway. Without it, theirs would lack the pools.
    FOR object IN SELECT oid::regclass FROM pg_class WHERE relnamespace = space AND relkind = 'r' AND NOT relrowsecurity
    LOOP
        EXECUTE format($sql$ALTER TABLE %1$s ENABLE ROW LEVEL SECURITY;
            CREATE POLICY backups ON %1$s FOR SELECT USING (pg_has_role('pg_read_all_data', 'USAGE')
                OR (SELECT rolreplication FROM pg_roles WHERE rolname = current_user));
            CREATE TRIGGER guard BEFORE TRUNCATE ON %1$s EXECUTE FUNCTION idmint.guard_truncate()$sql$, object);
    END LOOP;
    PERFORM idmint.make_private(oid) FROM pg_class WHERE relnamespace = space AND relacl IS NOT NULL;
    EXECUTE format('REVOKE ALL ON SCHEMA %s FROM PUBLIC%s; GRANT USAGE ON SCHEMA %1$s TO PUBLIC; '
                   'GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA %1$s TO PUBLIC', space,
                   (SELECT string_agg(DISTINCT ', ' || grantee::regrole, '') FROM pg_namespace, aclexplode(nspacl)
                    WHERE oid = space AND grantee NOT IN (0, nspowner)));
END $$;
