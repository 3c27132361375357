-- Removes the edition from every schema, and keeps the pools. It has the caller's rights.
CREATE OR REPLACE FUNCTION idmint_uninstall() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    space constant regnamespace := 'idmint_internal'::text;
    edition record;
    dependants text;
BEGIN
    SELECT array_agg(oid::regprocedure) AS functions, string_agg(DISTINCT proname, '|') AS names,
           string_agg(DISTINCT pronamespace::regnamespace || '.idmint_pools', ', ') AS views
    INTO edition FROM pg_proc WHERE oid IN (
\ir replace/members.sql
    );
    IF edition.functions IS NULL THEN
        RAISE 'the functions of idmint have lost their comments, by which they are found'
            USING ERRCODE = 'object_not_in_prerequisite_state', HINT = 'Run the plain script again first.';
    END IF;

    -- The server does not track what a body in quotes uses.
    SELECT string_agg(format('function %s names a function or the view of idmint', oid::regprocedure), chr(10))
    INTO dependants FROM pg_proc
    WHERE prosrc ~* ('[[:<:]](' || edition.names || '|idmint_pools)[[:>:]]') AND oid <> ALL (edition.functions)
      AND pronamespace NOT IN (SELECT oid FROM pg_namespace WHERE nspname IN ('idmint', 'idmint_internal'));
    IF dependants IS NULL THEN
        BEGIN
            EXECUTE 'DROP VIEW IF EXISTS ' || edition.views;
            EXECUTE 'DROP FUNCTION ' || array_to_string(edition.functions, ', ');
\ir plain/drop_internal.sql
            RETURN;
        EXCEPTION WHEN dependent_objects_still_exist THEN
            -- The server's own hint would be to cascade, which can drop tables.
            GET STACKED DIAGNOSTICS dependants = PG_EXCEPTION_DETAIL;
        END;
    END IF;
    RAISE 'cannot remove idmint, because other objects depend on it'
        USING ERRCODE = 'dependent_objects_still_exist', DETAIL = dependants,
              HINT = 'Change or drop those first. CREATE EXTENSION idmint would take over and keep them.';
END $$;
