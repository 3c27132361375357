-- What the two editions share, after the functions that one has in SQL and the other in C.
--
-- A restore creates the extension before the store, so no signature, view or RETURN body names anything in the
-- schema idmint. In the extension, the functions that use it have a language of their own; see language.c. A superuser
-- may run this in a schema where others have put overloads, so calls there have arguments of exactly the right types.
\ir functions/between.sql
\ir functions/zoneless.sql
\ir functions/hiders.sql
\ir functions/pool_functions.sql
\ir functions/adopt.sql
