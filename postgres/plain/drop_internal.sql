-- Drops the plain edition's schema idmint_internal. Nothing cascades, so this fails if anything outside
-- depends on it, or if it holds a table or a view that the edition did not make.
EXECUTE (SELECT 'DROP FUNCTION ' || string_agg(oid::regprocedure::text, ', ')
         FROM pg_proc WHERE pronamespace = 'idmint_internal'::regnamespace);
EXECUTE (SELECT 'DROP TYPE ' || string_agg(oid::regclass::text, ', ')
         FROM pg_class WHERE relnamespace = 'idmint_internal'::regnamespace AND relkind = 'c');
EXECUTE (SELECT 'DROP SEQUENCE ' || string_agg(oid::regclass::text, ', ')
         FROM pg_class WHERE relnamespace = 'idmint_internal'::regnamespace AND starts_with(relname, 'mark_'));
DROP TABLE idmint_internal.host_code;
DROP SCHEMA idmint_internal;
