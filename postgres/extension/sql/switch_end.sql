-- Drops the functions of the plain edition that the extension has no counterpart for. See switch_start.sql.
DO $$
DECLARE
    callers_path constant text := pg_catalog.current_setting('search_path');
    name regprocedure;
    dependants text;
BEGIN
    PERFORM pg_catalog.set_config('search_path', 'pg_catalog, pg_temp', true);
    FOR name IN
        SELECT objid FROM pg_depend JOIN pg_proc ON pg_proc.oid = objid
        WHERE (classid, refclassid, deptype) = ('pg_proc'::regclass, 'pg_extension'::regclass, 'e')
          AND refobjid = (SELECT oid FROM pg_extension WHERE extname = 'idmint')
          AND prosrc = 'BEGIN RAISE ''not replaced''; END'
    LOOP
        EXECUTE format('ALTER EXTENSION idmint DROP FUNCTION %s', name);
        EXECUTE format('DROP FUNCTION %s', name);
    END LOOP;
    PERFORM set_config('search_path', callers_path, true);
EXCEPTION WHEN dependent_objects_still_exist THEN
    GET STACKED DIAGNOSTICS dependants = PG_EXCEPTION_DETAIL;
    RAISE 'other objects depend on parts of the plain SQL edition that the extension does not keep'
        USING ERRCODE = 'dependent_objects_still_exist', DETAIL = dependants,
              HINT = 'Change or drop those first.';
END $$;
