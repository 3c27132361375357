\echo Use "ALTER EXTENSION idmint UPDATE" to load this file. \quit

-- Brings every earlier version up to this one, so each statement must be fit to run twice.

-- This fails if the session has loaded a library that is older than the script.
SELECT idmint_version();

\ir extension/sql/type_update.sql
\ir extension/sql/ids.sql
\ir extension/sql/codes.sql
\ir extension/sql/between.sql
\ir functions/zoneless.sql
CREATE OR REPLACE FUNCTION idmint_internal.drawn_value(pool integer, key bytea, min bigint, max bigint,
                                                       index bigint)
RETURNS bigint LANGUAGE sql RETURN idmint_internal.permute(key, min, max, index);

\ir functions/all.sql

SELECT idmint_upgrade();
