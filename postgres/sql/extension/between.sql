CREATE OR REPLACE FUNCTION idmint_internal.span_bound(side integer, "from" timestamptz, "to" timestamptz,
                                                      layout text)
RETURNS text LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'sql_span_bound';
-- The cost has it run after the comparisons.
CREATE OR REPLACE FUNCTION idmint_internal.span_holds(id text, "from" timestamptz, "to" timestamptz,
                                                      layout text)
RETURNS boolean LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10 AS 'MODULE_PATHNAME', 'sql_span_holds';

CREATE OR REPLACE FUNCTION idmint_between(id idmint, "from" timestamptz, "to" timestamptz,
                                          layout text DEFAULT idmint_internal.unnamed_layout())
RETURNS boolean LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN id >= idmint_internal.span_bound(0, "from", "to", layout)::idmint
   AND id <= idmint_internal.span_bound(1, "from", "to", layout)::idmint
   AND (id >= idmint_internal.span_bound(2, "from", "to", layout)::idmint
        OR id <= idmint_internal.span_bound(3, "from", "to", layout)::idmint)
   AND idmint_internal.span_holds(id::text, "from", "to", layout)::integer <> 0;
