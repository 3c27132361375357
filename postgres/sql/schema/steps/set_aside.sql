-- Of a store from release 0.1.0 or 0.2.0, this keeps the claims, and the pools' tables with old_ before their names.
DECLARE
    command text;
BEGIN
    IF current_setting('transaction_isolation') NOT LIKE 'read%' THEN
        RAISE 'upgrading needs a READ COMMITTED transaction, since an older snapshot would miss rows'
            USING ERRCODE = 'feature_not_supported', HINT = 'Start with BEGIN ISOLATION LEVEL READ COMMITTED.';
    END IF;
    -- Every use of a pool begins by reading this table, and keeps its lock until it commits.
    LOCK TABLE idmint.pool;
    managers := ARRAY(SELECT DISTINCT pg_get_userbyid(grantee) FROM pg_class, aclexplode(relacl)
                      WHERE oid = 'idmint.pool'::regclass AND privilege_type = 'REFERENCES'
                        AND grantee NOT IN (0, relowner)
                        AND has_function_privilege(grantee, 'idmint.enter'::regproc, 'EXECUTE'));
    EXECUTE (SELECT 'DROP FUNCTION ' || string_agg(oid::regprocedure::text, ', ') FROM pg_proc
             WHERE pronamespace = 'idmint'::text::regnamespace AND prorettype <> 'trigger'::regtype);
    ALTER TABLE idmint.pool ADD drawers name[];
    UPDATE idmint.pool SET drawers = ARRAY(
        SELECT DISTINCT CASE grantee WHEN 0 THEN 'public' ELSE pg_get_userbyid(grantee) END
        FROM pg_class, aclexplode(relacl) WHERE oid = permit AND privilege_type = 'USAGE' AND grantee <> relowner);
    IF installed = 1 THEN
        CREATE TABLE idmint.code_format (pool_id integer, format text);
        CREATE TABLE idmint.seen (pool_name text, value bigint, drawn boolean);
    END IF;
    -- Constraints and indexes too, or the new ones would get other names than in a new store.
    FOR command IN
        SELECT format('ALTER TABLE %s RENAME CONSTRAINT %I TO %I', conrelid::regclass, conname, 'old_' || conname)
        FROM pg_constraint WHERE connamespace = 'idmint'::text::regnamespace AND conname !~ '^(claim|caller)_'
    LOOP
        EXECUTE command;
    END LOOP;
    FOR command IN
        SELECT format('ALTER TABLE %s RENAME TO %I', oid::regclass, 'old_' || relname) FROM pg_class
        WHERE relnamespace = 'idmint'::text::regnamespace AND relkind IN ('r', 'i', 'S')
          AND relname ~ '^(pool|excluded|freed|returned|released|code_format|give_back|uncounted|seen|round_table)'
    LOOP
        EXECUTE command;
    END LOOP;
END;
