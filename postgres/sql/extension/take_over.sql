-- Makes the plain edition's functions and view the extension's, for update.sql to replace in place.
CREATE FUNCTION idmint_internal.run_outside_extension(commands text) RETURNS void
    LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'sql_run_outside_extension';
DO $$
DECLARE
    home constant pg_catalog.regnamespace := pg_catalog.quote_ident(pg_catalog.current_schema()::pg_catalog.text);
    callers_path constant text := pg_catalog.current_setting('search_path');
    view regclass;
    object record;
BEGIN
    IF pg_catalog.to_regnamespace('idmint_replaced') IS NULL THEN
        RETURN;
    END IF;
    PERFORM pg_catalog.set_config('search_path', 'pg_catalog, pg_temp', true);
    view := to_regclass(home || '.idmint_pools');
    -- Joining records an object's grants as the extension's own, which pg_dump leaves out. So each joins with the
    -- usual grant, and gets its own back outside the extension.
    FOR object IN
        WITH member (kind, name, privileges, owner) AS (
            SELECT 'FUNCTION', oid::regprocedure::text, coalesce(proacl, acldefault('f', proowner)), proowner
            FROM pg_proc WHERE pronamespace = home AND oid IN (
\ir replace/members.sql
            ) UNION ALL SELECT 'VIEW', view::text, coalesce(relacl, acldefault('r', relowner)), relowner
            FROM pg_class WHERE oid = view)
        SELECT kind || ' ' || name AS name, target, usual, string_agg(DISTINCT nullif(role, ''), ', ') AS roles,
               string_agg(format('GRANT %s ON %s TO %s %s;', privilege_type, target, role,
                                 CASE WHEN is_grantable THEN 'WITH GRANT OPTION' END), '')
               FILTER (WHERE grantee <> owner OR privilege_type = usual AND NOT privileges @> makeaclitem(0, owner, usual, false))
               AS grants
        FROM member LEFT JOIN aclexplode(privileges) ON true, concat(nullif(kind, 'VIEW'), ' ', name) AS target,
             concat(CASE kind WHEN 'VIEW' THEN 'SELECT' ELSE 'EXECUTE' END) AS usual,
             concat(CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END) AS role
        GROUP BY 1, 2, 3
    LOOP
        PERFORM idmint_internal.run_outside_extension(format(
            'ALTER %1$s OWNER TO CURRENT_USER; COMMENT ON %1$s IS NULL; REVOKE ALL ON %2$s FROM %3$s CASCADE; '
            'GRANT ALL ON %2$s TO CURRENT_USER; GRANT %4$s ON %2$s TO PUBLIC; ALTER EXTENSION idmint ADD %1$s; '
            'REVOKE ALL ON %2$s FROM PUBLIC; %5$s',
            object.name, object.target, coalesce(object.roles, 'PUBLIC'), object.usual, object.grants));
    END LOOP;
    IF EXISTS (SELECT FROM pg_rewrite WHERE ev_class = view AND rulename <> '_RETURN')
       OR EXISTS (SELECT FROM pg_trigger WHERE tgrelid = view) THEN
        RAISE 'the view % has a rule or a trigger, which the extension cannot take over', view
            USING ERRCODE = 'object_not_in_prerequisite_state';
    END IF;
    PERFORM set_config('search_path', callers_path, true);
END $$;
DROP FUNCTION idmint_internal.run_outside_extension(text);
