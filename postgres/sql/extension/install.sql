\echo Use "CREATE EXTENSION idmint" to load this file. \quit

-- The store, in the schema idmint, is not part of the extension: pg_dump keeps it as it does any table, and
-- DROP EXTENSION cannot lose it. The first call that needs it makes it, since a restore brings its own.
\ir extension/check_plain.sql

-- For all that users do not call by name.
CREATE SCHEMA idmint_internal;
GRANT USAGE ON SCHEMA idmint_internal TO PUBLIC;
CREATE FUNCTION idmint_internal.language_handler() RETURNS language_handler
    LANGUAGE c AS 'MODULE_PATHNAME', 'sql_language_handler';
CREATE LANGUAGE idmint_plpgsql HANDLER idmint_internal.language_handler;
\ir extension/type.sql
\ir extension/take_over.sql
\ir extension/update.sql
REVOKE ALL ON FUNCTION idmint_state_reset() FROM PUBLIC;
