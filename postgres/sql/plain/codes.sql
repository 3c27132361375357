-- The code functions. Each hands the work on with its format read, which the planner does just once.

\ir plain/code_format.sql
\ir plain/code_date.sql
\ir plain/code_check.sql
\ir plain/code_text.sql
\ir plain/code_mangled.sql
\ir plain/code_read.sql

-- The key under which a format hides numbers.
CREATE OR REPLACE FUNCTION idmint_internal.hiding_key(format idmint_internal.code_format, key_hex text)
RETURNS bytea LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    IF strpos(format.description, '{') > 0 THEN
        PERFORM idmint_internal.refuse('22023', format(
            'the format ''%s'' cannot hide a number: its date would give it many codes', format.description));
    ELSIF format.random_count > 0 THEN
        PERFORM idmint_internal.refuse('22023', format(
            'the format ''%s'' cannot hide a number: the ? at position %s would give it many codes; use * or #',
            format.description, strpos(format.description, '?')));
    END IF;
    -- From the description, since that is the part which hide_for checks.
    RETURN substr(sha256(idmint_internal.read_key(key_hex)
                         || upper(translate(split_part(format.description, ',', 1), '-#*_.:/ ', ''))::bytea), 1, 16);
END $$;

CREATE OR REPLACE FUNCTION idmint_internal.hide(format idmint_internal.code_format, key_hex text, number bigint)
RETURNS text LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    key constant bytea := idmint_internal.hiding_key(format, key_hex);
BEGIN
    IF number NOT BETWEEN 0 AND format.capacity - 1 THEN
        PERFORM idmint_internal.refuse_value(format.description, number);
    END IF;
    RETURN idmint_internal.code_for(format, idmint_internal.permute(key, 0, format.capacity - 1, number), '', NULL);
END $$;

CREATE OR REPLACE FUNCTION idmint_internal.reveal(format idmint_internal.code_format, key_hex text, code text)
RETURNS bigint LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    key constant bytea := idmint_internal.hiding_key(format, key_hex);
    value constant bigint := (idmint_internal.read_code(format, code, true)).value;
BEGIN
    RETURN (idmint_internal.unpermute(key, 0, format.capacity - 1, ARRAY[value], false))[1];
END $$;

CREATE OR REPLACE FUNCTION idmint_code(code text, format text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (idmint_internal.read_code(idmint_internal.read_code_format(format), code, true)).code;

CREATE OR REPLACE FUNCTION idmint_code_date(code text, format text) RETURNS date
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN idmint_internal.shown_period(idmint_internal.read_code_format(format),
                                    (idmint_internal.read_code(idmint_internal.read_code_format(format), code, true)).code);

CREATE OR REPLACE FUNCTION idmint_hide(number bigint, format text, key_hex text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN idmint_internal.hide(idmint_internal.read_code_format(format), key_hex, number);

-- In a parallel query, a mistyped code would put the key into the log. See functions/secrets.sql.
CREATE OR REPLACE FUNCTION idmint_reveal(code text, format text, key_hex text) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL UNSAFE
RETURN idmint_internal.reveal(idmint_internal.read_code_format(format), key_hex, code);

-- What pools of codes ask of an edition.

CREATE OR REPLACE FUNCTION idmint_internal.describe_format(
    format text, OUT capacity bigint, OUT variants double precision, OUT digits integer)
LANGUAGE plpgsql IMMUTABLE STRICT SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    parts constant idmint_internal.code_format := idmint_internal.read_code_format(format);
BEGIN
    capacity := parts.capacity;
    variants := length(parts.alphabet)::double precision ^ parts.random_count;
    digits := CASE WHEN replace(replace(parts.places, '?', '*'), '*', parts.alphabet) !~ '[A-Za-z]'
                   THEN length(parts.places) END;
END $$;

CREATE OR REPLACE FUNCTION idmint_internal.write_code(format text, value bigint, on_date date DEFAULT NULL)
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    parts constant idmint_internal.code_format := idmint_internal.read_code_format(format);
    period text;
BEGIN
    IF format IS NULL OR value IS NULL THEN
        RETURN NULL;
    ELSIF on_date IS NOT NULL OR strpos(parts.description, '{') > 0 THEN
        period := to_char(idmint_internal.code_period(format, on_date)::timestamp, 'YYYYMMDD');
    END IF;
    IF value NOT BETWEEN 0 AND parts.capacity - 1 THEN
        PERFORM idmint_internal.refuse_value(format, value);
    END IF;
    RETURN idmint_internal.code_for(parts, value, CASE WHEN parts.random_count > 0 THEN
        idmint_internal.random_characters(parts.alphabet, parts.random_count) END, period);
END $$;

CREATE OR REPLACE FUNCTION idmint_internal.code_value(code text, format text, must_fit boolean) RETURNS bigint
LANGUAGE sql IMMUTABLE
RETURN (idmint_internal.read_code(idmint_internal.read_code_format(format), code, must_fit)).value;

CREATE OR REPLACE FUNCTION idmint_internal.recover_code(code text, format text, may_pad boolean, must_fit boolean)
RETURNS bigint LANGUAGE sql IMMUTABLE
RETURN idmint_internal.recover(idmint_internal.read_code_format(format), code, may_pad, must_fit);

CREATE OR REPLACE FUNCTION idmint_internal.recover_period(code text, format text) RETURNS date LANGUAGE sql IMMUTABLE
RETURN idmint_internal.recovered_period(idmint_internal.read_code_format(format), code);
