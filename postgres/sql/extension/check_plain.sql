-- Checks that the extension can take over from the plain SQL edition, if the database has it, and moves that
-- edition's inner schema aside. Its owner need not be a superuser, so nothing that role wrote may run or remain.
DO $$
DECLARE
    home constant pg_catalog.regnamespace := pg_catalog.quote_ident(pg_catalog.current_schema()::pg_catalog.text);
    callers_path constant text := pg_catalog.current_setting('search_path');
    edition bigint;
    homes regnamespace[];
    mark record;
BEGIN
    PERFORM pg_catalog.set_config('search_path', 'pg_catalog, pg_temp', true);
    PERFORM pg_advisory_xact_lock(hashtextextended('idmint', 0));
    SELECT versions.edition INTO edition FROM (
\ir schema/code_versions.sql
    ) AS versions;
    SELECT array_agg(DISTINCT pronamespace) INTO homes FROM pg_proc WHERE oid IN (
\ir replace/members.sql
    );
    IF home::text = 'idmint' THEN
        RAISE 'the extension cannot go in the schema idmint, which is kept for the pools'
            USING ERRCODE = 'reserved_name', HINT = 'Use CREATE EXTENSION idmint SCHEMA public.';
    ELSIF edition > @code_version@ THEN
        RAISE 'this database has a later release of the plain SQL edition' USING ERRCODE = 'IDM01';
    ELSIF edition > 0 AND (edition < @code_version@ OR homes IS NULL) THEN
        RAISE 'this database has a plain SQL edition of idmint that must be upgraded first'
            USING ERRCODE = 'duplicate_object', HINT = 'Run the script from "idmint sql postgres".';
    ELSIF edition > 0 AND home <> ALL (homes) THEN
        RAISE 'the plain SQL edition of idmint is in the schema %, so the extension must go there', homes[1]
            USING ERRCODE = 'duplicate_object', HINT = format('Use CREATE EXTENSION idmint SCHEMA %s.', homes[1]);
    ELSIF edition > 0 THEN
        -- The extension starts from the clock, and would go over those times again.
        FOR mark IN
            SELECT oid::regclass AS name, to_timestamp(pg_sequence_last_value(oid) / 1e9) AS time,
                   ('1 ' || coalesce(substring(relname FROM 'day|hour|minute'), 's'))::interval AS slack
            FROM pg_class WHERE relnamespace = to_regnamespace('idmint_internal') AND relkind = 'S'
        LOOP
            IF mark.time > clock_timestamp() + mark.slack THEN
                RAISE 'the plain SQL edition has made IDs up to %, which is ahead of the clock', mark.time
                    USING ERRCODE = 'object_not_in_prerequisite_state',
                          HINT = format('Wait, or leave repeats to chance with setval(%L, 0).', mark.name);
            END IF;
        END LOOP;
        -- Reading the table could call its owner's functions.
        IF pg_relation_size('idmint_internal.host_code') > 0
           AND coalesce(current_setting('idmint.host_code', true), '') = '' THEN
            RAISE WARNING 'the extension does not take the host code that idmint_set_host_code was given'
                USING HINT = 'Put it in the setting idmint.host_code.';
        END IF;
        ALTER SCHEMA idmint_internal RENAME TO idmint_replaced;
    END IF;
    PERFORM set_config('search_path', callers_path, true);
END $$;
