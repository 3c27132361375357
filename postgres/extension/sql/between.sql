CREATE OR REPLACE FUNCTION idmint_internal.span_least("from" timestamptz, "to" timestamptz, layout text)
RETURNS text LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'sql_span_least';
CREATE OR REPLACE FUNCTION idmint_internal.span_greatest("from" timestamptz, "to" timestamptz, layout text)
RETURNS text LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'sql_span_greatest';
-- The cost has it run after the comparisons.
CREATE OR REPLACE FUNCTION idmint_internal.span_holds(id text, "from" timestamptz, "to" timestamptz,
                                                      layout text)
RETURNS boolean LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 3 AS 'MODULE_PATHNAME', 'sql_span_holds';

\ir functions/between.sql

CREATE OR REPLACE FUNCTION idmint_between(id idmint, "from" timestamptz, "to" timestamptz,
                                          layout text DEFAULT '16')
RETURNS boolean LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN id >= idmint_internal.span_least("from", "to", layout)::idmint
   AND id <= idmint_internal.span_greatest("from", "to", layout)::idmint
   AND idmint_internal.span_holds(id::text, "from", "to", layout)::integer <> 0;
