-- idmint's plain SQL edition for PostgreSQL 15 and later: IDs and pools with no C code.
--
-- It needs pgcrypto and no superuser. The functions go into the first schema of search_path, and the
-- pools into the schema idmint. It is one statement, so it installs whole or not at all. Running it
-- again is harmless, and upgrades what an earlier release installed.
DO $edition$
DECLARE
    home name := pg_catalog.current_schema();
    callers_path constant text := pg_catalog.current_setting('search_path');
    callers_checks constant text := pg_catalog.current_setting('check_function_bodies');
    script constant text := $script$
\ir plain/ids.sql
\ir plain/between.sql
\ir functions/zoneless.sql
\ir plain/permutation.sql
\ir plain/codes.sql
\ir functions/all.sql
SELECT idmint_internal.install_store(upgrading => true);
SELECT idmint.require_version(1);
\ir plain/draw.sql
\ir plain/hiders.sql
\ir plain/uninstall.sql
$script$;
    crypto text;
    space regnamespace;
    settled text[];
    old_functions oid[];
    old_versions text[];
    added record;
BEGIN
    IF home IS NULL OR home IN ('idmint', 'idmint_internal') THEN
        RAISE 'it needs a schema for its functions, first in search_path and not named idmint'
            USING ERRCODE = 'invalid_schema_name';
    END IF;
    PERFORM pg_catalog.set_config('search_path', pg_catalog.quote_ident(home) || ', pg_temp', true),
            pg_catalog.set_config('check_function_bodies', 'off', true),
            pg_catalog.pg_advisory_xact_lock(pg_catalog.hashtextextended('idmint', 0));
    IF EXISTS (SELECT FROM pg_extension WHERE extname = 'idmint') THEN
        RAISE 'this database has the idmint extension, which has all that the plain SQL edition has'
            USING ERRCODE = 'duplicate_object';
    ELSIF (SELECT edition FROM (
\ir schema/code_versions.sql
           ) AS versions) > @code_version@ THEN
        RAISE 'this database has a later release of the plain SQL edition' USING ERRCODE = 'IDM01';
    END IF;
    IF NOT EXISTS (SELECT FROM pg_extension WHERE extname = 'pgcrypto') THEN
        CREATE EXTENSION pgcrypto;
    END IF;
    crypto := (SELECT extnamespace::regnamespace FROM pg_extension WHERE extname = 'pgcrypto');
    space := (SELECT oid FROM pg_namespace WHERE nspname = 'idmint_internal');
    settled := ARRAY(SELECT name FROM (
\ir schema/objects.sql
    ) AS objects);
    SELECT coalesce(array_agg(oid), '{}'), coalesce(array_agg(oid || ' ' || xmin), '{}')
    INTO old_functions, old_versions FROM pg_proc WHERE starts_with(proname, 'idmint_');
    IF space IS NULL THEN
        CREATE SCHEMA idmint_internal;
    END IF;

    -- Also into any other schema that has the edition, so that no old function is left behind. A copy of
    -- idmint_draw does not count if its owner could not have installed the edition.
    FOREACH home IN ARRAY ARRAY(
        SELECT home
        UNION SELECT nspname
        FROM pg_depend JOIN pg_proc AS caller ON caller.oid = objid
                       JOIN pg_namespace AS other ON other.oid = pronamespace
        WHERE classid = 'pg_proc'::regclass AND proname = 'idmint_draw'
          AND refobjid = to_regproc('idmint_internal.draw_for')
          AND pg_has_role(proowner, (SELECT nspowner FROM pg_namespace WHERE oid = space), 'USAGE'))
    LOOP
        -- The names go into function bodies, which such a pair would end.
        IF home || ' ' || crypto ~ '[$][[:alnum:]_]*[$]' THEN
            RAISE 'the name of its schema, %, or of pgcrypto''s, %, has a pair of dollar signs', home, crypto
                USING ERRCODE = 'invalid_schema_name';
        END IF;
        PERFORM set_config('search_path', quote_ident(home) || ', pg_temp', true);
        EXECUTE replace(replace(replace(script, '@managing@', 'plpgsql'), '@extschema@', quote_ident(home)),
                        '@pgcrypto@', crypto);
        -- The functions that the script has just made or replaced, and not users' own with such names.
        FOR added IN
            SELECT new.oid::regprocedure AS name, draw.proowner::regrole AS owner
            FROM pg_proc AS draw JOIN pg_proc AS new USING (pronamespace)
            WHERE draw.oid = to_regprocedure(format('%I.idmint_draw(text)', home))
              AND starts_with(new.proname, 'idmint_') AND new.oid || ' ' || new.xmin <> ALL (old_versions)
        LOOP
            -- See members.sql.
            EXECUTE format('COMMENT ON FUNCTION %s IS %L', added.name,
                           'part of the plain SQL edition of idmint');
            -- Whoever upgrades the edition, its owner must be able to do so next time.
            IF added.name::oid <> ALL (old_functions) THEN
                EXECUTE format('ALTER FUNCTION %s OWNER TO %s', added.name, added.owner);
            END IF;
        END LOOP;
    END LOOP;

    -- A draw has the rights of the store's owner and no more, whoever installed the edition.
    PERFORM idmint.hand_over_new('idmint_internal', nspowner::regrole, settled)
    FROM pg_namespace WHERE nspname = 'idmint';
    GRANT USAGE ON SCHEMA idmint_internal TO PUBLIC;
    GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA idmint_internal TO PUBLIC;
    PERFORM set_config('search_path', callers_path, true),
            set_config('check_function_bodies', callers_checks, true);
EXCEPTION WHEN OTHERS THEN
    -- As it is, the error would quote the whole script.
    RAISE 'cannot install idmint: %', SQLERRM USING ERRCODE = SQLSTATE;
END
$edition$;
