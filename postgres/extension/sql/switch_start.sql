-- Takes over from the plain SQL edition, if the database has it.
--
-- Defaults, indexes, partition keys and views hold functions by their OIDs. So the functions that users
-- call, and the view, are emptied and join the extension, and the rest of the script replaces them in place.
-- Their owner need not be a superuser, so none of what that role wrote may run or remain.
DO $switch$
DECLARE
    target constant regnamespace := (SELECT oid FROM pg_catalog.pg_namespace
                                     WHERE nspname = pg_catalog.current_schema());
    callers_path constant text := pg_catalog.current_setting('search_path');
    functions regprocedure[];
    homes regnamespace[];
    view regclass;
    object record;
    dependants text;
BEGIN
    IF pg_catalog.to_regnamespace('idmint_internal') IS NULL THEN
        RETURN;
    END IF;
    PERFORM pg_catalog.set_config('search_path', 'pg_catalog, pg_temp', true);
    PERFORM pg_advisory_xact_lock(hashtextextended('idmint', 0));
    SELECT array_agg(name), array_agg(DISTINCT home) INTO functions, homes FROM (
\ir plain/members.sql
    ) AS members;
    IF (SELECT edition FROM (
\ir schema/code_versions.sql
        ) AS versions) > @code_version@ THEN
        RAISE 'this database has a later release of the plain SQL edition' USING ERRCODE = 'IDM01';
    ELSIF functions IS NULL THEN
        RAISE 'this database has a plain SQL edition of idmint that must be upgraded first'
            USING ERRCODE = 'duplicate_object', HINT = 'Run the script from "idmint sql postgres".';
    ELSIF target <> ALL (homes) THEN
        RAISE 'the plain SQL edition of idmint is in the schema %, so the extension must go there', homes[1]
            USING ERRCODE = 'duplicate_object', HINT = format('Use CREATE EXTENSION idmint SCHEMA %s.', homes[1]);
    END IF;

    -- Statements on these tables wait, and are then planned again. Tables come before pools, as in an insert.
    FOR object IN
        SELECT DISTINCT class.oid::regclass AS name
        FROM pg_depend
        JOIN pg_class AS class ON class.oid = CASE classid
            WHEN 'pg_attrdef'::regclass THEN (SELECT adrelid FROM pg_attrdef WHERE oid = objid)
            WHEN 'pg_constraint'::regclass THEN (SELECT conrelid FROM pg_constraint WHERE oid = objid)
            WHEN 'pg_policy'::regclass THEN (SELECT polrelid FROM pg_policy WHERE oid = objid)
            WHEN 'pg_class'::regclass
                THEN coalesce((SELECT indrelid FROM pg_index WHERE indexrelid = objid), objid) END
        WHERE refclassid = 'pg_proc'::regclass AND refobjid = ANY (functions)
          AND relkind IN ('r', 'p') AND relpersistence <> 't' AND NOT relispartition
        ORDER BY 1
    LOOP
        EXECUTE format('LOCK TABLE %s', object.name);
    END LOOP;
    LOCK TABLE idmint.pool;

    -- The extension starts from the clock, and would go over those times again.
    FOR object IN
        SELECT unit, to_timestamp(pg_sequence_last_value(to_regclass('idmint_internal.mark_' || unit)) / 1e9)
                         AS mark,
               CASE WHEN unit IN ('day', 'hour', 'minute') THEN '1 ' || unit ELSE '1 s' END::interval AS slack
        FROM unnest('{day,hour,minute,s,ms,us,100ns}'::text[]) AS unit
    LOOP
        IF object.mark > clock_timestamp() + object.slack THEN
            RAISE 'the plain SQL edition has made IDs up to %, which is ahead of the clock', object.mark
                USING ERRCODE = 'object_not_in_prerequisite_state',
                      HINT = format('Wait, or leave repeats to chance with setval(''idmint_internal.mark_%s'', 0).',
                                    object.unit);
        END IF;
    END LOOP;

    -- Reading the table could call its owner's functions.
    IF pg_relation_size('idmint_internal.host_code') > 0
       AND coalesce(current_setting('idmint.host_code', true), '') = '' THEN
        RAISE WARNING 'the extension does not take the host code that idmint_set_host_code was given'
            USING HINT = 'Put it in the setting idmint.host_code.';
    END IF;

    view := to_regclass(target || '.idmint_pools');
    FOR object IN
        SELECT 'FUNCTION ' || oid::regprocedure AS name, proowner::regrole AS owner, 'EXECUTE' AS privilege,
               has_function_privilege('public', oid, 'EXECUTE') AS is_open
        FROM pg_proc WHERE oid = ANY (functions) AND pronamespace = target
        UNION ALL SELECT 'VIEW ' || view, relowner, 'SELECT', has_table_privilege('public', oid, 'SELECT')
        FROM pg_class WHERE oid = view
    LOOP
        EXECUTE format('ALTER %s OWNER TO CURRENT_USER', object.name);
        EXECUTE format('ALTER EXTENSION idmint ADD %s', object.name);
        IF NOT object.is_open THEN
            EXECUTE format('GRANT %s ON %s TO %s', object.privilege,
                           regexp_replace(object.name, '^VIEW', 'TABLE'), object.owner);
        END IF;
    END LOOP;

    IF view IS NOT NULL THEN
        EXECUTE format('CREATE OR REPLACE VIEW %s AS SELECT %s', view, (
            SELECT string_agg(format('NULL::%s AS %I', format_type(atttypid, atttypmod), attname), ', '
                              ORDER BY attnum)
            FROM pg_attribute WHERE attrelid = view AND attnum > 0));
        IF EXISTS (SELECT FROM pg_rewrite WHERE ev_class = view AND rulename <> '_RETURN')
           OR EXISTS (SELECT FROM pg_trigger WHERE tgrelid = view) THEN
            RAISE 'the view % has a rule or a trigger, which the extension cannot take over', view
                USING ERRCODE = 'object_not_in_prerequisite_state';
        END IF;
    END IF;
    -- Defaults become NULL, since reading even a literal can call a function.
    FOR object IN
        SELECT oid, pronamespace::regnamespace AS home, proname, (
            SELECT string_agg(concat_ws(' ', CASE mode WHEN 'o' THEN 'OUT' WHEN 'v' THEN 'VARIADIC' END,
                                        quote_ident(nullif(name, '')), kind::regtype,
                                        CASE WHEN place - pronargs BETWEEN 1 - pronargdefaults AND 0
                                             THEN 'DEFAULT NULL' END), ', ' ORDER BY place)
            FROM unnest(coalesce(proallargtypes, proargtypes::oid[]), proargmodes, proargnames)
                 WITH ORDINALITY AS argument (kind, mode, name, place)
            WHERE mode IS DISTINCT FROM 't') AS arguments
        FROM pg_proc WHERE oid = ANY (functions) AND pronamespace = target
    LOOP
        EXECUTE format('CREATE OR REPLACE FUNCTION %s.%I(%s) RETURNS %s LANGUAGE plpgsql AS %L',
                       object.home, object.proname, object.arguments, pg_get_function_result(object.oid),
                       'BEGIN RAISE ''not replaced''; END');
        EXECUTE format('COMMENT ON FUNCTION %s IS NULL', object.oid::regprocedure);
    END LOOP;

    BEGIN
        FOR object IN SELECT home FROM unnest(homes) AS home WHERE home <> target LOOP
            EXECUTE format('DROP VIEW IF EXISTS %s.idmint_pools', object.home);
            EXECUTE (SELECT 'DROP FUNCTION ' || string_agg(oid::regprocedure::text, ', ')
                     FROM pg_proc WHERE oid = ANY (functions) AND pronamespace = object.home);
            RAISE WARNING 'the functions of idmint are now only in the schema %, and not in %', target, object.home;
        END LOOP;
\ir plain/drop_internal.sql
    EXCEPTION WHEN dependent_objects_still_exist THEN
        GET STACKED DIAGNOSTICS dependants = PG_EXCEPTION_DETAIL;
        RAISE 'other objects depend on parts of the plain SQL edition that the extension does not keep'
            USING ERRCODE = 'dependent_objects_still_exist', DETAIL = dependants,
                  HINT = 'Change or drop those first.';
    END;

    -- Joining has recorded users' grants as the extension's own, which pg_dump would leave out. No
    -- command undoes that.
    DELETE FROM pg_init_privs WHERE classoid = 'pg_proc'::regclass AND objoid = ANY (functions)
                                    OR classoid = 'pg_class'::regclass AND objoid = view AND objsubid > 0;
    UPDATE pg_init_privs SET initprivs = acldefault('r', relowner) || makeaclitem(0, relowner, 'SELECT', false)
    FROM pg_class WHERE oid = view AND (classoid, objoid) = ('pg_class'::regclass, oid);
    DELETE FROM pg_shdepend
    WHERE deptype = 'i' AND dbid = (SELECT oid FROM pg_database WHERE datname = current_database())
      AND (classid = 'pg_proc'::regclass AND objid = ANY (functions)
           OR classid = 'pg_class'::regclass AND objid = view);

    -- Sessions cache the expressions of indexes and partition keys with the old bodies inlined. Touching
    -- a relation's row makes them read it again.
    UPDATE pg_class SET relname = relname
    WHERE oid IN (SELECT indexrelid FROM pg_index WHERE indexprs IS NOT NULL OR indpred IS NOT NULL
                  UNION ALL SELECT relid FROM pg_partitioned_table, pg_partition_tree(partrelid)
                            WHERE partexprs IS NOT NULL);
    PERFORM set_config('search_path', callers_path, true);
END $switch$;
