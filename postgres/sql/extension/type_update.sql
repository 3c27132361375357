-- What the type has gained since version 1.0.

CREATE OR REPLACE FUNCTION idmint_internal.id_modifier_in(cstring[]) RETURNS integer
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'sql_modifier_in';
CREATE OR REPLACE FUNCTION idmint_internal.id_of_length(idmint, integer) RETURNS idmint
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'sql_require_length';
ALTER TYPE idmint SET (TYPMOD_IN = idmint_internal.id_modifier_in);

CREATE OR REPLACE FUNCTION idmint_internal.inspect_comparison(internal) RETURNS internal
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'sql_inspect_comparison';
ALTER FUNCTION idmint_internal.id_less SUPPORT idmint_internal.inspect_comparison;
ALTER FUNCTION idmint_internal.id_less_or_equal SUPPORT idmint_internal.inspect_comparison;
ALTER FUNCTION idmint_internal.id_greater SUPPORT idmint_internal.inspect_comparison;
ALTER FUNCTION idmint_internal.id_greater_or_equal SUPPORT idmint_internal.inspect_comparison;

-- IS DISTINCT FROM, NULLIF, CASE and JOIN USING cannot name an operator's schema, and a restore runs
-- with an empty search_path. So the operators go where every path finds them.
--
-- Dumps of version 1.0 name them with the extension's schema, so that keeps an alias of each. The
-- planner puts the real operator in its place. The family lets aliases compare rows.
DO $$
DECLARE
    home constant text := pg_catalog.quote_ident(current_schema());
    each record;
BEGIN
    IF to_regoperator('pg_catalog.=(idmint, idmint)') IS NOT NULL THEN
        RETURN;
    END IF;
    CREATE CAST (idmint AS idmint) WITH FUNCTION idmint_internal.id_of_length AS IMPLICIT;
    CREATE OPERATOR FAMILY idmint_internal.aliases USING btree;
    ALTER OPERATOR FAMILY idmint_internal.aliases USING btree
        ADD FUNCTION 1 (idmint, idmint) idmint_internal.id_compare;
    FOR each IN
        SELECT * FROM (VALUES ('<', 'less', 1), ('<=', 'less_or_equal', 2), ('=', 'equal', 3),
                              ('>=', 'greater_or_equal', 4), ('>', 'greater', 5), ('<>', 'unequal', NULL))
                      AS operators (symbol, name, strategy)
    LOOP
        EXECUTE pg_catalog.format($sql$
            ALTER OPERATOR %1$s.%2$s (idmint, idmint) SET SCHEMA pg_catalog;
            CREATE FUNCTION idmint_internal.alias_%3$s(idmint, idmint) RETURNS boolean
                LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF
                RETURN $1 OPERATOR(pg_catalog.%2$s) $2;
            CREATE OPERATOR %1$s.%2$s (LEFTARG = idmint, RIGHTARG = idmint,
                                       FUNCTION = idmint_internal.alias_%3$s)$sql$,
            home, each.symbol, each.name);
        IF each.strategy IS NOT NULL THEN
            EXECUTE pg_catalog.format('ALTER OPERATOR FAMILY idmint_internal.aliases USING btree '
                                      'ADD OPERATOR %s %s.%s (idmint, idmint)', each.strategy, home, each.symbol);
        END IF;
    END LOOP;
END $$;

-- For every search_path, as the operators are. Dumps of earlier versions name the two in type.sql.
CREATE OR REPLACE AGGREGATE pg_catalog.min(idmint) (
    SFUNC = idmint_internal.id_smaller, STYPE = idmint, COMBINEFUNC = idmint_internal.id_smaller,
    SORTOP = <, PARALLEL = SAFE
);
CREATE OR REPLACE AGGREGATE pg_catalog.max(idmint) (
    SFUNC = idmint_internal.id_larger, STYPE = idmint, COMBINEFUNC = idmint_internal.id_larger,
    SORTOP = >, PARALLEL = SAFE
);
