\echo Use "CREATE EXTENSION idmint" to load this file. \quit

-- A new extension is version 1.0's objects in C, and then the update.
\ir extension/sql/start.sql
\ir extension/sql/type.sql
\ir extension/sql/ids.sql
\ir extension/sql/support.sql
\ir extension/sql/update.sql
\ir extension/sql/switch_end.sql
