\echo Use "ALTER EXTENSION idmint UPDATE" to load this file. \quit

-- Brings every earlier version up to this one, so each statement must be fit to run twice.

-- This fails if the session has loaded a library that is older than the script.
SELECT idmint_version();

\ir extension/sql/type_update.sql
\ir extension/sql/between.sql
\ir functions/all.sql

SELECT idmint_upgrade();
