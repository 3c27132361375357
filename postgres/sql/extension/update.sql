\echo Use "ALTER EXTENSION idmint UPDATE" to load this file. \quit

-- Replaces the functions of any earlier version, or of the plain SQL edition.
DO $$
DECLARE
    callers_path constant text := pg_catalog.current_setting('search_path');
    is_switch constant boolean := pg_catalog.to_regnamespace('idmint_replaced') IS NOT NULL;
    homes regnamespace[];
BEGIN
    PERFORM pg_catalog.set_config('search_path', 'pg_catalog, pg_temp', true);
    homes := ARRAY(SELECT DISTINCT pronamespace FROM pg_proc WHERE oid IN (
\ir replace/members.sql
    ));
\ir replace/begin.sql
    PERFORM set_config('search_path', callers_path, true);
END $$;

\ir functions/upgrade.sql
CREATE OR REPLACE FUNCTION idmint_version() RETURNS text
    LANGUAGE c STABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'sql_version';
-- This fails if the session has loaded a library that is older than the script.
SELECT idmint_version();
CREATE OR REPLACE FUNCTION idmint_internal.language_handler() RETURNS language_handler
    LANGUAGE c AS 'MODULE_PATHNAME', 'sql_language_handler';
CREATE OR REPLACE FUNCTION idmint_internal.refresh_caches() RETURNS void
    LANGUAGE c AS 'MODULE_PATHNAME', 'sql_refresh_caches';

\ir functions/secrets.sql
\ir extension/type_update.sql
\ir extension/ids.sql
\ir extension/codes.sql
\ir extension/between.sql
\ir extension/pool_functions.sql
\ir functions/editions.sql

DO $$
DECLARE
    callers_path constant text := pg_catalog.current_setting('search_path');
    space constant pg_catalog.regnamespace := pg_catalog.to_regnamespace('idmint_replaced');
    name text;
BEGIN
    PERFORM pg_catalog.set_config('search_path', 'pg_catalog, pg_temp', true);
    FOR name IN SELECT pronamespace::regnamespace FROM pg_proc WHERE procost = 12345.5 AND proname = 'idmint_new' LOOP
        EXECUTE format('DROP VIEW IF EXISTS %s.idmint_pools', name);
        RAISE WARNING 'the functions of idmint are now only in the extension''s schema, and not in %', name;
    END LOOP;
\ir replace/end.sql
    IF space IS NOT NULL THEN
\ir plain/drop_internal.sql
    END IF;
    -- Default privileges may give PUBLIC no new function. GRANT on one that has it would record users' own grants.
    FOR name IN
        SELECT oid::regprocedure FROM pg_proc
        WHERE pronamespace = to_regnamespace('idmint_internal') AND NOT has_function_privilege('public', oid, 'EXECUTE')
    LOOP
        EXECUTE format('GRANT EXECUTE ON FUNCTION %s TO PUBLIC', name);
    END LOOP;
    PERFORM idmint_internal.refresh_caches();
    PERFORM idmint_internal.install_store() WHERE to_regclass('idmint.pool') IS NOT NULL;
    PERFORM set_config('search_path', callers_path, true);
EXCEPTION WHEN dependent_objects_still_exist THEN
    GET STACKED DIAGNOSTICS name = PG_EXCEPTION_DETAIL;
    RAISE 'other objects depend on functions of idmint that the extension does not keep'
        USING ERRCODE = 'dependent_objects_still_exist', DETAIL = name, HINT = 'Change or drop those first.';
END $$;
