CREATE OR REPLACE FUNCTION idmint_internal.permute(key bytea, min bigint, max bigint, index bigint, in_scope boolean)
    RETURNS bigint
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'sql_permute';
CREATE OR REPLACE FUNCTION idmint_internal.permute_all(key bytea, min bigint, max bigint, indices bigint[], in_scope boolean)
    RETURNS bigint[]
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'sql_permute_all';
CREATE OR REPLACE FUNCTION idmint_internal.unpermute(key bytea, min bigint, max bigint, numbers bigint[], in_scope boolean)
    RETURNS bigint[]
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'sql_unpermute';

CREATE OR REPLACE FUNCTION idmint_draw(name text) RETURNS bigint
    LANGUAGE c VOLATILE PARALLEL UNSAFE AS 'MODULE_PATHNAME', 'sql_draw';
CREATE OR REPLACE FUNCTION idmint_draw_code(name text) RETURNS text
LANGUAGE c VOLATILE PARALLEL UNSAFE AS 'MODULE_PATHNAME', 'sql_draw_code';
CREATE OR REPLACE FUNCTION idmint_draw(name text, scope text) RETURNS bigint
LANGUAGE c VOLATILE PARALLEL UNSAFE AS 'MODULE_PATHNAME', 'sql_draw';
CREATE OR REPLACE FUNCTION idmint_draw_code(name text, scope text, on_date date DEFAULT NULL) RETURNS text
LANGUAGE c VOLATILE PARALLEL UNSAFE AS 'MODULE_PATHNAME', 'sql_draw_code';
CREATE OR REPLACE FUNCTION idmint_draw_code(name text, on_date date) RETURNS text
LANGUAGE c VOLATILE PARALLEL UNSAFE AS 'MODULE_PATHNAME', 'sql_draw_code';
