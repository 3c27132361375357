-- What keeps other roles from the tables, whatever they are granted, and outlasts a restore.

-- Row security does not cover TRUNCATE.
CREATE OR REPLACE FUNCTION idmint.guard_truncate() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF pg_catalog.row_security_active(TG_RELID) THEN
        RAISE 'only its owner may empty the table %', TG_RELID::regclass USING ERRCODE = 'insufficient_privilege';
    END IF;
    RETURN NULL;
END $$;

-- Roles that can copy the whole database anyway may read the tables.
CREATE OR REPLACE FUNCTION idmint.may_copy() RETURNS boolean LANGUAGE sql STABLE
RETURN pg_has_role('pg_read_all_data', 'USAGE') OR (SELECT rolreplication FROM pg_roles WHERE rolname = current_user);

-- Others get an error, or their dumps would lack the pools without a word. IMMUTABLE so that the planner raises it:
-- an error that came only when a row matched would tell the key, bit by bit.
CREATE OR REPLACE FUNCTION idmint.require_copier() RETURNS boolean LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    IF idmint.may_copy() THEN
        RETURN true;
    END IF;
    RAISE 'role "%" may not read the tables of idmint, which hold keys', current_user
        USING ERRCODE = 'insufficient_privilege', HINT = 'Make a role for backups a member of pg_read_all_data.';
END $$;

-- Each table and sequence on which another role has a privilege.
CREATE OR REPLACE FUNCTION idmint.wide_rights(OUT object text, OUT role text) RETURNS SETOF record
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    SELECT DISTINCT oid::regclass::text, CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END
    FROM pg_class, aclexplode(relacl)
    WHERE relnamespace IN (to_regnamespace('idmint'), to_regnamespace('idmint_internal')) AND grantee <> relowner
$$;

-- Takes back what ALTER DEFAULT PRIVILEGES gave on a table or a sequence.
CREATE OR REPLACE FUNCTION idmint.make_private(relation regclass, privileges text DEFAULT 'ALL') RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE (SELECT coalesce(format('REVOKE %s ON %s FROM ', privileges, relation) || string_agg(DISTINCT
                             CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END, ', ') || ' CASCADE', '')
             FROM pg_class, aclexplode(relacl) WHERE oid = relation AND grantee <> relowner);
END $$;

-- Comes before the owner's functions write. Row security keeps nobody from moving a sequence, or from adding a trigger or
-- an overload, which would run as the owner. So this takes back those privileges after a restore or a GRANT ON ALL, which
-- three objects are enough to show. It also gives back what a restore without privileges has left out.
CREATE OR REPLACE FUNCTION idmint.mend_privileges() RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    spaces oid[];
    stray text;
BEGIN
    IF NOT EXISTS (SELECT FROM pg_class, aclexplode(relacl)
                   WHERE oid IN ('idmint.pool'::regclass, 'idmint.era'::regclass) AND grantee <> relowner
                     AND (privilege_type = 'TRIGGER' OR relkind = 'S' AND privilege_type <> 'SELECT')
                   UNION ALL SELECT FROM pg_namespace LEFT JOIN aclexplode(nspacl) ON true
                   WHERE nspname = 'idmint' AND (nspacl IS NULL OR privilege_type = 'CREATE' AND grantee <> nspowner))
       OR current_setting('transaction_read_only')::boolean THEN
        RETURN;
    END IF;
    spaces := ARRAY(SELECT oid FROM pg_namespace WHERE nspname IN ('idmint', 'idmint_internal') AND pg_has_role(nspowner, 'USAGE'));
    SELECT format('%I on %s', tgname, tgrelid::regclass) INTO stray
    FROM pg_trigger JOIN pg_class AS class ON class.oid = tgrelid JOIN pg_proc AS called ON called.oid = tgfoid
    WHERE relnamespace = ANY (spaces) AND NOT tgisinternal AND (tgqual IS NOT NULL OR NOT pg_has_role(proowner, relowner, 'USAGE'));
    IF FOUND THEN
        RAISE 'the trigger % could give its author the keys; have the table''s owner drop it', stray
            USING ERRCODE = 'insufficient_privilege';
    END IF;
    -- One session is enough, and the others do not wait for it.
    IF pg_try_advisory_xact_lock(hashtextextended('idmint', 0)) THEN
        PERFORM idmint.make_private(oid, CASE relkind WHEN 'S' THEN 'USAGE, UPDATE' ELSE 'TRIGGER' END)
        FROM pg_class WHERE relnamespace = ANY (spaces) AND relkind IN ('r', 'S') AND relacl IS NOT NULL;
        EXECUTE (SELECT coalesce('GRANT USAGE ON SCHEMA ' || string_agg(nspname, ', ') || ' TO PUBLIC', '')
                 FROM pg_namespace WHERE oid = ANY (spaces) AND nspacl IS NULL);
        EXECUTE (SELECT coalesce(string_agg(format('REVOKE CREATE ON SCHEMA %s FROM %s CASCADE', nspname,
                                 CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END), ';'), '')
                 FROM pg_namespace, aclexplode(nspacl) WHERE oid = ANY (spaces) AND grantee <> nspowner);
    END IF;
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
    FOR object IN SELECT oid::regclass FROM pg_class WHERE relnamespace = space AND relkind = 'r' AND NOT relrowsecurity
    LOOP
        EXECUTE format($sql$ALTER TABLE %1$s ENABLE ROW LEVEL SECURITY;
            CREATE POLICY backups ON %1$s FOR SELECT USING (idmint.require_copier() AND idmint.may_copy());
            CREATE TRIGGER guard BEFORE TRUNCATE ON %1$s EXECUTE FUNCTION idmint.guard_truncate()$sql$, object);
    END LOOP;
    PERFORM idmint.make_private(oid::regclass, 'ALL'::text) FROM pg_class WHERE relnamespace = space AND relacl IS NOT NULL;
    EXECUTE format('REVOKE ALL ON SCHEMA %s FROM PUBLIC%s; GRANT USAGE ON SCHEMA %1$s TO PUBLIC; '
                   'GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA %1$s TO PUBLIC', space,
                   (SELECT string_agg(DISTINCT ', ' || grantee::regrole, '') FROM pg_namespace, aclexplode(nspacl)
                    WHERE oid = space AND grantee NOT IN (0, nspowner)));
END $$;
