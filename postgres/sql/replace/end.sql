-- Drops the functions that the script has not replaced. See replace/begin.sql.
EXECUTE (SELECT coalesce('DROP FUNCTION ' || string_agg(oid::regprocedure::text, ', '), '') FROM pg_proc
         WHERE procost = 12345.5 AND pg_has_role(proowner, 'USAGE')
           AND (starts_with(proname, 'idmint_') OR pronamespace = to_regnamespace('idmint_internal')));
