-- idmint's plain SQL edition for PostgreSQL 15 and later: IDs and pools with no C code.
--
-- It needs pgcrypto and no superuser. The functions go into the first schema of search_path, and the
-- pools into the schema idmint. It is one statement, so it installs whole or not at all. Running it
-- again is harmless, and upgrades what an earlier release installed.
DO $edition$
DECLARE
    script constant text := $script$
\ir functions/upgrade.sql
SELECT idmint_internal.install_store();
\ir functions/secrets.sql
\ir plain/ids.sql
\ir plain/between.sql
\ir plain/codes.sql
\ir plain/hiders.sql
\ir plain/pool_functions.sql
\ir plain/uninstall.sql
\ir functions/editions.sql
$script$;
    callers_path constant text := pg_catalog.current_setting('search_path');
    callers_checks constant text := pg_catalog.current_setting('check_function_bodies');
    home pg_catalog.regnamespace := pg_catalog.quote_ident(pg_catalog.current_schema());
    homes regnamespace[];
    is_switch boolean;
    crypto regnamespace;
    before text[];
    object record;
    detail text;
    hint text;
BEGIN
    PERFORM pg_catalog.set_config('search_path', 'pg_catalog, pg_temp', true),
            pg_catalog.set_config('check_function_bodies', 'off', true),
            pg_catalog.pg_advisory_xact_lock(pg_catalog.hashtextextended('idmint', 0));
    homes := ARRAY(SELECT extnamespace FROM pg_extension WHERE extname = 'idmint');
    is_switch := cardinality(homes) > 0;
    IF is_switch THEN
\ir plain/leave_extension.sql
    ELSIF home IS NULL OR home::text IN ('idmint', 'idmint_internal') THEN
        RAISE 'it needs a schema for its functions, first in search_path and not named idmint'
            USING ERRCODE = 'invalid_schema_name';
    ELSE
        -- Also any other schema that has the edition, unless that copy's owner could not have installed it.
        homes := ARRAY(
            SELECT home UNION SELECT pronamespace FROM pg_depend JOIN pg_proc ON (pg_proc.tableoid, oid) = (classid, objid)
            WHERE proname = 'idmint_new' AND refobjid = to_regproc('idmint_internal.new_id')
              AND pg_has_role(proowner, (SELECT nspowner FROM pg_namespace WHERE nspname = 'idmint_internal'), 'USAGE'));
    END IF;
    BEGIN
        IF NOT EXISTS (SELECT FROM pg_extension WHERE extname = 'pgcrypto') THEN
            EXECUTE format('CREATE EXTENSION pgcrypto SCHEMA %s', home);
        END IF;
    EXCEPTION WHEN OTHERS THEN
        RAISE '%; it needs the extension pgcrypto, so have an administrator create or allow that (on Azure, add '
              'PGCRYPTO to the server parameter azure.extensions)', SQLERRM USING ERRCODE = SQLSTATE;
    END;
    crypto := (SELECT extnamespace FROM pg_extension WHERE extname = 'pgcrypto');
    -- The names go into function bodies, which such a pair would end.
    IF homes::text || ' ' || crypto ~ '[$][[:alnum:]_]*[$]' THEN
        RAISE 'the name of its schema, %, or of pgcrypto''s, %, has a pair of dollar signs', home, crypto
            USING ERRCODE = 'invalid_schema_name';
    END IF;
    IF to_regnamespace('idmint_internal') IS NULL THEN
        CREATE SCHEMA idmint_internal;
    END IF;

    before := ARRAY(SELECT oid || ' ' || ctid FROM pg_proc WHERE starts_with(proname, 'idmint_'));
\ir replace/begin.sql
    FOREACH home IN ARRAY homes LOOP
        PERFORM set_config('search_path', home || ', pg_temp', true);
        EXECUTE replace(replace(replace(script, '@managing@', 'plpgsql'), '@extschema@', home::text),
                        '@pgcrypto@', crypto::text);
        PERFORM pg_catalog.set_config('search_path', 'pg_catalog, pg_temp', true);
    END LOOP;
    IF is_switch THEN
        DROP EXTENSION idmint;
    END IF;
\ir replace/end.sql
    IF to_regtype('idmint_internal.rounds') IS NOT NULL THEN
        DROP TYPE idmint_internal.rounds; -- of release 0.2.0
    END IF;

    -- What the script has made, and not users' own with such names. Its owner must be able to upgrade it next time.
    FOR object IN
        SELECT made.oid::regprocedure AS name, first.proowner::regrole AS owner
        FROM pg_proc AS first JOIN pg_proc AS made USING (pronamespace)
        WHERE pronamespace = ANY (homes) AND first.oid = to_regprocedure(pronamespace::regnamespace || '.idmint_new(text)')
          AND starts_with(made.proname, 'idmint_') AND made.oid || ' ' || made.ctid <> ALL (before)
    LOOP
        EXECUTE format('COMMENT ON FUNCTION %1$s IS %2$L; ALTER FUNCTION %1$s OWNER TO %3$s',
                       object.name, 'part of the plain SQL edition of idmint', object.owner);
    END LOOP;
    -- A draw has the rights of the store's owner and no more, whoever installed the edition.
    PERFORM idmint.hand_over(oid::regnamespace, (SELECT nspowner::regrole FROM pg_namespace WHERE nspname = 'idmint'))
    FROM pg_namespace WHERE nspname IN ('idmint', 'idmint_internal');
    PERFORM set_config('search_path', callers_path, true), set_config('check_function_bodies', callers_checks, true);
EXCEPTION WHEN OTHERS THEN
    -- As it is, the error would quote the whole script. The server's hint to cascade could drop tables.
    GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL, hint = PG_EXCEPTION_HINT;
    RAISE 'cannot install idmint: %', concat_ws(chr(10), SQLERRM, nullif(detail, ''),
        CASE WHEN SQLSTATE = '2BP01' THEN 'Change or drop those first.' ELSE nullif(hint, '') END) USING ERRCODE = SQLSTATE;
END
$edition$;
