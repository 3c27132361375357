-- Functions that take a `caller` are the entry points, for the editions and for clients. The others are their helpers.
\ir schema/pools/sets.sql
\ir schema/pools/sequences.sql
\ir schema/pools/plan.sql
\ir schema/pools/setback.sql
\ir schema/pools/open.sql
\ir schema/pools/scopes.sql
\ir schema/pools/excluded.sql
\ir schema/pools/returned.sql
\ir schema/pools/columns.sql
\ir schema/pools/draw.sql
\ir schema/pools/scope_draw.sql
\ir schema/pools/images.sql
\ir schema/pools/manage.sql
\ir schema/pools/values.sql
\ir schema/pools/scope_status.sql
\ir schema/pools/status.sql
\ir schema/pools/clients.sql
