DO $$
BEGIN
    IF current_schema() = 'idmint' THEN
        RAISE 'the extension cannot go in the schema idmint, which is kept for the pools'
            USING ERRCODE = 'reserved_name', HINT = 'Use CREATE EXTENSION idmint SCHEMA public.';
    END IF;
END $$;

\ir extension/sql/switch_start.sql

CREATE FUNCTION idmint_version() RETURNS text
    LANGUAGE c STABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'sql_version';

-- For all that users do not call by name.
CREATE SCHEMA idmint_internal;
GRANT USAGE ON SCHEMA idmint_internal TO PUBLIC;
