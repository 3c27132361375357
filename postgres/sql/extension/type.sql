CREATE TYPE idmint;

CREATE FUNCTION idmint_internal.id_in(cstring) RETURNS idmint
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'sql_in';
CREATE FUNCTION idmint_internal.id_out(idmint) RETURNS cstring
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'sql_out';
CREATE FUNCTION idmint_internal.id_receive(internal) RETURNS idmint
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'sql_receive';
CREATE FUNCTION idmint_internal.id_send(idmint) RETURNS bytea
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'sql_to_text';

-- Among the string types, so that COALESCE, CASE and IN can mix it with text.
CREATE TYPE idmint (
    INPUT = idmint_internal.id_in, OUTPUT = idmint_internal.id_out,
    RECEIVE = idmint_internal.id_receive, SEND = idmint_internal.id_send,
    INTERNALLENGTH = 16, ALIGNMENT = char, CATEGORY = 'S'
);
COMMENT ON TYPE idmint IS 'an ID of up to 24 characters, in 16 bytes';

-- Only the casts from text are implicit. A comparison with a driver's text parameter, or an array
-- of them, then has one meaning: it reads the text as an ID, and can use the index. Were the casts
-- to text implicit too, the server would prefer to compare as text.
CREATE FUNCTION idmint_internal.id_from_text(text) RETURNS idmint
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'sql_from_text';
CREATE FUNCTION idmint_internal.id_to_text(idmint) RETURNS text
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'sql_to_text';
CREATE CAST (text AS idmint) WITH FUNCTION idmint_internal.id_from_text AS IMPLICIT;
CREATE CAST (varchar AS idmint) WITH FUNCTION idmint_internal.id_from_text AS IMPLICIT;
CREATE CAST (bpchar AS idmint) WITH INOUT AS IMPLICIT;
CREATE CAST (idmint AS text) WITH FUNCTION idmint_internal.id_to_text AS ASSIGNMENT;
CREATE CAST (idmint AS varchar) WITH FUNCTION idmint_internal.id_to_text AS ASSIGNMENT;
CREATE CAST (idmint AS bpchar) WITH FUNCTION idmint_internal.id_to_text AS ASSIGNMENT;

CREATE FUNCTION idmint_internal.id_equal(idmint, idmint) RETURNS boolean
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF AS 'MODULE_PATHNAME', 'sql_equal';
CREATE FUNCTION idmint_internal.id_unequal(idmint, idmint) RETURNS boolean
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF AS 'MODULE_PATHNAME', 'sql_unequal';
CREATE FUNCTION idmint_internal.id_less(idmint, idmint) RETURNS boolean
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF AS 'MODULE_PATHNAME', 'sql_less';
CREATE FUNCTION idmint_internal.id_less_or_equal(idmint, idmint) RETURNS boolean
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF AS 'MODULE_PATHNAME', 'sql_less_or_equal';
CREATE FUNCTION idmint_internal.id_greater(idmint, idmint) RETURNS boolean
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF AS 'MODULE_PATHNAME', 'sql_greater';
CREATE FUNCTION idmint_internal.id_greater_or_equal(idmint, idmint) RETURNS boolean
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF AS 'MODULE_PATHNAME', 'sql_greater_or_equal';

CREATE OPERATOR = (LEFTARG = idmint, RIGHTARG = idmint, FUNCTION = idmint_internal.id_equal,
    COMMUTATOR = =, NEGATOR = <>, RESTRICT = eqsel, JOIN = eqjoinsel, HASHES, MERGES);
CREATE OPERATOR <> (LEFTARG = idmint, RIGHTARG = idmint, FUNCTION = idmint_internal.id_unequal,
    COMMUTATOR = <>, NEGATOR = =, RESTRICT = neqsel, JOIN = neqjoinsel);
CREATE OPERATOR < (LEFTARG = idmint, RIGHTARG = idmint, FUNCTION = idmint_internal.id_less,
    COMMUTATOR = >, NEGATOR = >=, RESTRICT = scalarltsel, JOIN = scalarltjoinsel);
CREATE OPERATOR <= (LEFTARG = idmint, RIGHTARG = idmint, FUNCTION = idmint_internal.id_less_or_equal,
    COMMUTATOR = >=, NEGATOR = >, RESTRICT = scalarlesel, JOIN = scalarlejoinsel);
CREATE OPERATOR > (LEFTARG = idmint, RIGHTARG = idmint, FUNCTION = idmint_internal.id_greater,
    COMMUTATOR = <, NEGATOR = <=, RESTRICT = scalargtsel, JOIN = scalargtjoinsel);
CREATE OPERATOR >= (LEFTARG = idmint, RIGHTARG = idmint,
    FUNCTION = idmint_internal.id_greater_or_equal,
    COMMUTATOR = <=, NEGATOR = <, RESTRICT = scalargesel, JOIN = scalargejoinsel);

CREATE FUNCTION idmint_internal.id_compare(idmint, idmint) RETURNS integer
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF AS 'MODULE_PATHNAME', 'sql_compare';
CREATE FUNCTION idmint_internal.id_sort_support(internal) RETURNS void
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'sql_sort_support';
CREATE OPERATOR CLASS idmint_ops DEFAULT FOR TYPE idmint USING btree AS
    OPERATOR 1 <, OPERATOR 2 <=, OPERATOR 3 =, OPERATOR 4 >=, OPERATOR 5 >,
    FUNCTION 1 idmint_internal.id_compare(idmint, idmint),
    FUNCTION 2 idmint_internal.id_sort_support(internal),
    FUNCTION 4 btequalimage(oid);

CREATE FUNCTION idmint_internal.id_hash(idmint) RETURNS integer
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF AS 'MODULE_PATHNAME', 'sql_hash';
CREATE FUNCTION idmint_internal.id_hash_extended(idmint, bigint) RETURNS bigint
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF AS 'MODULE_PATHNAME', 'sql_hash_extended';
CREATE OPERATOR CLASS idmint_ops DEFAULT FOR TYPE idmint USING hash AS
    OPERATOR 1 =,
    FUNCTION 1 idmint_internal.id_hash(idmint),
    FUNCTION 2 idmint_internal.id_hash_extended(idmint, bigint);

CREATE OPERATOR CLASS idmint_minmax_ops DEFAULT FOR TYPE idmint USING brin AS
    OPERATOR 1 <, OPERATOR 2 <=, OPERATOR 3 =, OPERATOR 4 >=, OPERATOR 5 >,
    FUNCTION 1 brin_minmax_opcinfo(internal),
    FUNCTION 2 brin_minmax_add_value(internal, internal, internal, internal),
    FUNCTION 3 brin_minmax_consistent(internal, internal, internal),
    FUNCTION 4 brin_minmax_union(internal, internal, internal);

CREATE FUNCTION idmint_internal.id_distance(internal, internal) RETURNS double precision
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'sql_distance';
CREATE OPERATOR CLASS idmint_minmax_multi_ops FOR TYPE idmint USING brin AS
    OPERATOR 1 <, OPERATOR 2 <=, OPERATOR 3 =, OPERATOR 4 >=, OPERATOR 5 >,
    FUNCTION 1 brin_minmax_multi_opcinfo(internal),
    FUNCTION 2 brin_minmax_multi_add_value(internal, internal, internal, internal),
    FUNCTION 3 brin_minmax_multi_consistent(internal, internal, internal, integer),
    FUNCTION 4 brin_minmax_multi_union(internal, internal, internal),
    FUNCTION 5 brin_minmax_multi_options(internal),
    FUNCTION 11 idmint_internal.id_distance(internal, internal);

CREATE FUNCTION idmint_internal.id_smaller(idmint, idmint) RETURNS idmint
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'sql_smaller';
CREATE FUNCTION idmint_internal.id_larger(idmint, idmint) RETURNS idmint
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'sql_larger';
CREATE AGGREGATE min(idmint) (
    SFUNC = idmint_internal.id_smaller, STYPE = idmint, COMBINEFUNC = idmint_internal.id_smaller,
    SORTOP = <, PARALLEL = SAFE
);
CREATE AGGREGATE max(idmint) (
    SFUNC = idmint_internal.id_larger, STYPE = idmint, COMBINEFUNC = idmint_internal.id_larger,
    SORTOP = >, PARALLEL = SAFE
);
