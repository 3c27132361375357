CREATE OR REPLACE FUNCTION idmint_code(code text, format text) RETURNS text
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'sql_code';
CREATE OR REPLACE FUNCTION idmint_code_date(code text, format text) RETURNS date
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'sql_code_date';
CREATE OR REPLACE FUNCTION idmint_hide(number bigint, format text, key_hex text) RETURNS text
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'sql_hide';
-- A mistyped code would stop a parallel query's workers, which log the statement, and so the key.
CREATE OR REPLACE FUNCTION idmint_reveal(code text, format text, key_hex text) RETURNS bigint
LANGUAGE c IMMUTABLE STRICT PARALLEL UNSAFE AS 'MODULE_PATHNAME', 'sql_reveal';
CREATE OR REPLACE FUNCTION idmint_hide(number bigint, name text) RETURNS text
LANGUAGE c STABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'sql_hide';
CREATE OR REPLACE FUNCTION idmint_reveal(code text, name text) RETURNS bigint
LANGUAGE c STABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'sql_reveal';

-- What pools of codes ask of an edition.
CREATE OR REPLACE FUNCTION idmint_internal.describe_format(
    format text, OUT capacity bigint, OUT variants double precision, OUT digits integer)
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'sql_describe_format';
CREATE OR REPLACE FUNCTION idmint_internal.code_period(format text, on_date date) RETURNS date
LANGUAGE c STABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'sql_code_period';
CREATE OR REPLACE FUNCTION idmint_internal.write_code(format text, value bigint, on_date date DEFAULT NULL)
RETURNS text LANGUAGE c VOLATILE PARALLEL SAFE AS 'MODULE_PATHNAME', 'sql_write_code';
CREATE OR REPLACE FUNCTION idmint_internal.code_value(code text, format text, must_fit boolean) RETURNS bigint
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'sql_code_value';
CREATE OR REPLACE FUNCTION idmint_internal.recover_code(code text, format text, may_pad boolean, must_fit boolean)
RETURNS bigint LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'sql_recover_code';
CREATE OR REPLACE FUNCTION idmint_internal.recover_period(code text, format text) RETURNS date
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'sql_recover_period';
