\echo Use "CREATE EXTENSION idmint" to load this file. \quit

-- A new extension is the objects that never change, and then the update.
\ir extension/sql/start.sql
\ir extension/sql/type.sql
\ir extension/sql/state.sql
\ir extension/sql/support.sql
\ir extension/sql/update.sql
\ir extension/sql/switch_end.sql
