-- Drops the plain edition's inner schema, `space`. Nothing cascades, so this fails if anything outside depends
-- on it, or if it holds a table or a view that the edition did not make.
EXECUTE (SELECT 'DROP FUNCTION ' || string_agg(oid::regprocedure::text, ', ') FROM pg_proc WHERE pronamespace = space);
EXECUTE (SELECT string_agg(format('DROP %s %s;', CASE relkind WHEN 'c' THEN 'TYPE' ELSE 'SEQUENCE' END, oid::regclass), '')
         FROM pg_class WHERE relnamespace = space AND (relkind = 'c' OR starts_with(relname, 'mark_')));
EXECUTE format('DROP TABLE %s.host_code; DROP SCHEMA %1$s', space);
