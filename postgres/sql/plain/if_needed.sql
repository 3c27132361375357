-- Gives this database idmint's functions. It installs or upgrades the plain SQL edition, unless the
-- database has the extension, or a plain edition that is as recent.
--
-- The language packages read here the idmint_status of each SQLSTATE that is idmint's own. They leave other
-- failures to the driver, so that a loop that retries a transaction still knows them.
-- #22003=3 #22007=1 #22008=1 #22009=1 #2200H=4 #22021=1 #22023=1 #42704=5 #42804=1 #42883=5 #55000=7 #IDM01=9
DO $if_needed$
DECLARE
    is_on_path constant boolean := pg_catalog.to_regprocedure('idmint_draw(text)') IS NOT NULL;
    extension_home constant regnamespace :=
        (SELECT extnamespace FROM pg_catalog.pg_extension WHERE extname = 'idmint');
    is_old constant boolean := (SELECT edition FROM (
\ir schema/code_versions.sql
        ) AS versions) < @code_version@;
BEGIN
    IF extension_home IS NOT NULL AND NOT is_on_path THEN
        RAISE 'the idmint extension is in the schema %, which is not in search_path', extension_home
            USING ERRCODE = 'undefined_function';
    ELSIF extension_home IS NOT NULL AND is_old THEN
        RAISE 'the idmint extension is from an earlier release; have a superuser run ALTER EXTENSION idmint UPDATE'
            USING ERRCODE = 'object_not_in_prerequisite_state';
    ELSIF is_old OR NOT is_on_path THEN
        -- In a block of its own, so that an error does not quote the whole script.
        BEGIN
            EXECUTE $plain$
\ir plain/edition.sql
$plain$;
        EXCEPTION WHEN OTHERS THEN
            RAISE '%', SQLERRM USING ERRCODE = SQLSTATE;
        END;
    END IF;
END
$if_needed$;
