-- From values to indices, and releasing and locating a value.

-- The ascending indices of those of the distinct numbers that are in a range of the pool.
CREATE OR REPLACE FUNCTION idmint_internal.indices(pool_name text, numbers bigint[]) RETURNS bigint[]
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    pool idmint.pool := idmint.enter(pool_name, NULL, 'read');
BEGIN
    PERFORM idmint_internal.require_permutation(pool_name, pool.permutation_version);
    RETURN ARRAY(
        SELECT start + index
        FROM unnest(pool.mins, pool.maxes, pool.starts) AS ranges (min, max, start),
             unnest(idmint_internal.unpermute(pool.key, min, max, ARRAY(
                 SELECT number FROM unnest(numbers) AS number WHERE number BETWEEN min AND max))) AS index
        ORDER BY 1);
END $$;

CREATE OR REPLACE FUNCTION idmint_internal.release(name text, value bigint) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    indices constant bigint[] := idmint_internal.indices(name, ARRAY[value]);
    format text COLLATE "C";
BEGIN
    IF indices = '{}' THEN
        format := idmint_internal.pool_format(name);
        PERFORM idmint_internal.refuse('22023', format(
            '%s is in no range of pool ''%s''', coalesce(idmint_internal.name_value(format, value), 'NULL'), name),
            is_secret => strpos(format, '?') > 0);
    ELSIF idmint.release(name, NULL, indices) IS NOT NULL THEN
        format := idmint_internal.pool_format(name);
        PERFORM idmint_internal.refuse('55000', format(
            'pool ''%s'' cannot take back %s: %s', name, idmint_internal.name_value(format, value),
            CASE WHEN idmint.locate(name, NULL, indices[1]) IN ('unused', 'released')
                 THEN 'it has been returned already' ELSE 'the pool has not reached it yet' END),
            is_secret => strpos(format, '?') > 0);
    END IF;
END $$;

CREATE OR REPLACE FUNCTION idmint_release(name text, value bigint) RETURNS void
LANGUAGE @managing@ SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM idmint_internal.release(name, (idmint_internal.values_of(name, ARRAY[value]))[1]);
END $$;

-- The value of one code, or of one number in text.
CREATE OR REPLACE FUNCTION idmint_internal.value_of_text(pool_name text, code text) RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    format constant text := idmint_internal.pool_format(pool_name);
BEGIN
    RETURN CASE WHEN format IS NULL THEN code::bigint ELSE idmint_internal.code_value(code, format, true) END;
END $$;

-- Under the name idmint_release, this would make the server take an untyped parameter for text, and drivers
-- that ask it for the type would then refuse to send a number.
CREATE OR REPLACE FUNCTION idmint_release_code(name text, code text) RETURNS void
LANGUAGE @managing@ SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM idmint_internal.release(name, idmint_internal.value_of_text(name, code));
END $$;

-- In the words of the command.
CREATE OR REPLACE FUNCTION idmint_internal.locate(pool_name text, value bigint) RETURNS text
LANGUAGE plpgsql STRICT SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    index constant bigint := (idmint_internal.indices(pool_name, ARRAY[value]))[1];
BEGIN
    IF index IS NULL THEN
        RETURN 'outside';
    END IF;
    RETURN replace(replace(idmint.locate(pool_name, NULL, index), 'unused', 'returned'), 'issued', 'used');
END $$;

CREATE OR REPLACE FUNCTION idmint_locate(name text, value bigint) RETURNS text
LANGUAGE @managing@ SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN idmint_internal.locate(name, (idmint_internal.values_of(name, ARRAY[value]))[1]);
END $$;

CREATE OR REPLACE FUNCTION idmint_locate(name text, code text) RETURNS text
LANGUAGE @managing@ SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN idmint_internal.locate(name, idmint_internal.value_of_text(name, code));
END $$;
