-- Defaults, indexes, partition keys and views hold functions by their OIDs, so a script replaces those in `homes`
-- in place. This gives each a cost that replacing it undoes, by which replace/end.sql finds the others.
DECLARE
    is_old constant boolean := (SELECT edition BETWEEN 1 AND 2 FROM (
\ir schema/code_versions.sql
    ) AS versions);
    -- Their arguments or results were others before release 0.3.0.
    changed constant text := '^idmint_(exclude|adopt|check|(code_)?pool_create|pool_drop)$';
    functions constant oid[] := ARRAY(
        SELECT oid FROM pg_proc WHERE pronamespace = ANY (homes) AND (is_old AND proname ~ changed OR oid IN (
\ir replace/members.sql
        )));
    object record;
BEGIN
    -- Statements on these tables wait, and are then planned again. Tables come before pools, as in an insert.
    FOR object IN
        SELECT DISTINCT class.oid::regclass AS name
        FROM pg_depend JOIN pg_proc ON (pg_proc.tableoid, pg_proc.oid) = (refclassid, refobjid)
        JOIN pg_class AS class ON class.oid = CASE classid
            WHEN 'pg_attrdef'::regclass THEN (SELECT adrelid FROM pg_attrdef WHERE oid = objid)
            WHEN 'pg_constraint'::regclass THEN (SELECT conrelid FROM pg_constraint WHERE oid = objid)
            WHEN 'pg_policy'::regclass THEN (SELECT polrelid FROM pg_policy WHERE oid = objid)
            WHEN 'pg_class'::regclass THEN coalesce((SELECT indrelid FROM pg_index WHERE indexrelid = objid), objid) END
        WHERE (is_old OR is_switch) AND pronamespace = ANY (homes) AND starts_with(proname, 'idmint_')
          AND relkind IN ('r', 'p') AND relpersistence <> 't' AND NOT relispartition
          AND has_table_privilege(class.oid, 'UPDATE') AND has_schema_privilege(relnamespace, 'USAGE') ORDER BY 1
    LOOP
        EXECUTE format('LOCK TABLE %s', object.name);
    END LOOP;
    -- An open session may have immutable ones in its cached index expressions, so these keep their names and OIDs.
    FOR object IN
        SELECT oid, is_old AND (proname ~ changed OR oid <> ALL (functions) AND provolatile <> 'i' AND probin IS NULL)
               AS must_make_way
        FROM pg_proc WHERE oid = ANY (functions) OR pronamespace = to_regnamespace('idmint_internal')
                                                    AND proname !~ '^(id_|alias_|host_seed$)'
    LOOP
        EXECUTE format('ALTER FUNCTION %s COST 12345.5', object.oid::regprocedure);
        IF object.must_make_way THEN
            EXECUTE format('ALTER FUNCTION %s RENAME TO idmint_replaced_%s', object.oid::regprocedure, object.oid);
        END IF;
    END LOOP;
END;
