-- Takes from the extension what the script will replace in place. The rest is dropped with the extension.
IF current_setting('idmint_script.replace_extension', true) IS DISTINCT FROM 'on' THEN
    RAISE 'this database has the idmint extension, which has all that the plain SQL edition has'
        USING ERRCODE = 'duplicate_object', HINT = 'To switch, use idmint sql postgres --replace-extension.';
ELSIF to_regproc('idmint_internal.refresh_caches') IS NULL THEN
    RAISE 'the extension is from an earlier release; run ALTER EXTENSION idmint UPDATE first'
        USING ERRCODE = 'object_not_in_prerequisite_state';
END IF;
home := homes[1];
PERFORM idmint_internal.refresh_caches(), idmint_internal.install_store(),
        set_config('idmint_script.replace_extension', '', false);
FOR object IN
    SELECT 'FUNCTION ' || oid::regprocedure AS name FROM pg_proc
    WHERE to_regtype(home || '.idmint') <> ALL (proargtypes) AND proname !~ '^idmint_(state|version)' AND oid IN (
\ir replace/members.sql
    ) UNION ALL SELECT format('VIEW %s.idmint_pools', home)
LOOP
    EXECUTE format('ALTER EXTENSION idmint DROP %1$s; ALTER %1$s OWNER TO %2$s', object.name,
                   (SELECT nspowner::regrole FROM pg_namespace WHERE nspname = 'idmint'));
END LOOP;
ALTER SCHEMA idmint_internal RENAME TO idmint_replaced;
