-- Pools of codes. An edition supplies:
--
--   idmint_internal.describe_format(format text, OUT capacity bigint, OUT variants float8, OUT digits integer)
--   idmint_internal.write_code(format text, value bigint) RETURNS text
--   idmint_internal.code_value(code text, format text, must_fit boolean) RETURNS bigint, or NULL for a misfit
--   idmint_internal.recover_code(code text, format text, may_pad boolean, must_fit boolean) RETURNS bigint
--   idmint_draw_code(name text) RETURNS text
--
-- `variants` counts the codes of one value. `digits` is the length of codes that have no letter, or NULL.
-- recover_code also restores leading zeros, if `may_pad`, and gives -1 for text that may have been a code but
-- no longer says which. With `must_fit`, an error takes the place of NULL and -1.
--
-- Users' SQL never meets the values beneath the codes. The server may read '0123' as an integer, so an
-- integer that is given for such a pool is a code that has lost its leading zeros.

-- NULL for a pool of numbers, or for no pool. It does not pass the gate, which its caller may need alone.
CREATE OR REPLACE FUNCTION idmint_internal.pool_format(pool_name text) RETURNS text
LANGUAGE @managing@ SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM idmint_internal.require_manager(pool_name);
    IF NOT idmint_internal.is_store_upgraded(idmint.version()) THEN
        RETURN NULL;
    END IF;
    RETURN (SELECT format FROM idmint.pool JOIN idmint.code_format ON pool_id = id WHERE name = pool_name);
END $$;

-- Any of the arguments may be NULL.
CREATE OR REPLACE FUNCTION idmint_internal.require_fit(format text, VARIADIC bounds bigint[]) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM idmint_internal.refuse_value(format, bound)
    FROM unnest(bounds) AS bound, idmint_internal.describe_format(format)
    WHERE format IS NOT NULL AND (bound < 0 OR bound >= capacity);
END $$;

CREATE OR REPLACE FUNCTION idmint_code_pool_create(
    name text, format text, key_hex text DEFAULT NULL, min bigint DEFAULT NULL, max bigint DEFAULT NULL,
    warn_below bigint DEFAULT NULL, grow_to bigint DEFAULT NULL, if_not_exists boolean DEFAULT false)
RETURNS void LANGUAGE @managing@ SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    key constant bytea := idmint_internal.read_key(key_hex);
BEGIN
    IF format IS NULL THEN
        RAISE 'a pool of codes needs a format' USING ERRCODE = 'invalid_parameter_value';
    END IF;
    min := coalesce(min, 0);
    max := coalesce(max, (idmint_internal.describe_format(format)).capacity - 1);
    PERFORM idmint_internal.require_fit(format, min, max, grow_to),
            idmint_internal.check_settings(max, warn_below, grow_to);
    IF to_regclass('idmint.pool') IS NULL THEN
        PERFORM idmint_internal.install_store();
    END IF;
    PERFORM idmint_internal.require_upgraded_store(name);
    PERFORM idmint.create_code_pool(format, name, uuid_send(gen_random_uuid()),
                                    coalesce(key, idmint_internal.random_key()), 1,
                                    coalesce(warn_below, idmint_internal.default_alarm(min, max, grow_to)),
                                    grow_to, ARRAY[min], ARRAY[max]);
EXCEPTION WHEN duplicate_object THEN
    IF if_not_exists IS NOT TRUE THEN
        RAISE;
    END IF;
    PERFORM idmint_internal.require_same_pool(name, format, min, max, key);
END $$;

-- The draw has passed the gate, so the pool is still the same one.
CREATE OR REPLACE FUNCTION idmint_internal.draw_code(pool_name text, caller name) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
    value constant bigint := idmint_internal.draw_value(pool_name, caller, true);
    its_format text;
BEGIN
    SELECT format INTO its_format FROM idmint.pool JOIN idmint.code_format ON pool_id = id
    WHERE name = pool_name;
    RETURN idmint_internal.write_code(its_format, value);
END $$;

-- For a message: the number, or its code with a ? wherever chance decides.
CREATE OR REPLACE FUNCTION idmint_internal.name_value(format text, value bigint) RETURNS text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    pattern constant text COLLATE "C" := split_part(format COLLATE "C", ',', 1);
    code constant text := coalesce(idmint_internal.write_code(format, value), value::text);
BEGIN
    IF (strpos(pattern, '?') > 0) IS NOT TRUE THEN
        RETURN code;
    END IF;
    RETURN (SELECT string_agg(CASE WHEN substr(pattern, at, 1) IN ('?', '') THEN '?' ELSE substr(code, at, 1) END,
                              '' ORDER BY at)
            FROM generate_series(1, length(code)) AS at);
END $$;

CREATE OR REPLACE FUNCTION idmint_internal.guess_chance(format text, size bigint, remaining bigint)
RETURNS double precision LANGUAGE sql IMMUTABLE
RETURN (size - remaining)::double precision / size::double precision
       / (idmint_internal.describe_format(format)).variants;

-- The values of the distinct codes. Where codes have no letter, those with too few digits get leading zeros
-- if they were kept as integers, or if misfits are skipped: it is no harm to exclude one code too many.
CREATE OR REPLACE FUNCTION idmint_internal.code_values(format text, codes text[], are_integers boolean,
                                                       skip_misfits boolean,
                                                       OUT numbers bigint[], OUT misfits bigint)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET work_mem = '64MB'
-- So that the plain edition's planner sees the format, and reads it once.
SET plan_cache_mode = force_custom_plan SET jit = off AS $$
DECLARE
    may_pad constant boolean := are_integers OR skip_misfits IS TRUE;
    refused text COLLATE "C";
    lost bigint;
    hint text;
BEGIN
    IF are_integers AND (idmint_internal.describe_format(format)).digits IS NULL THEN
        RAISE 'codes of the format ''%'' have letters, so they cannot be integers', format
            USING ERRCODE = 'datatype_mismatch', HINT = 'Give the codes as text.';
    END IF;
    -- OFFSET keeps each code from being read twice.
    SELECT array_agg(value) FILTER (WHERE value >= 0), count(*) FILTER (WHERE value IS NULL),
           count(*) FILTER (WHERE value < 0),
           coalesce(min(code) FILTER (WHERE value < 0),
                    min(code) FILTER (WHERE value IS NULL AND skip_misfits IS NOT TRUE))
    INTO numbers, misfits, lost, refused
    FROM (SELECT code, idmint_internal.recover_code(code, format, may_pad, false) AS value
          FROM (SELECT DISTINCT unnest(codes) COLLATE "C" AS code) AS given
          WHERE code IS NOT NULL OFFSET 0) AS each;
    IF refused IS NOT NULL THEN
        PERFORM idmint_internal.recover_code(refused, format, may_pad, true);
    ELSIF misfits > 0 AND numbers IS NULL THEN
        RAISE WARNING 'none of the % codes fits the format ''%''', misfits, format
            USING HINT = 'Is this the right column, and the right pool?';
    END IF;
EXCEPTION WHEN invalid_text_representation THEN
    hint := format('It is number %s of the %s given. ',
                   array_position(ARRAY(SELECT unnest(codes) COLLATE "C"), refused), cardinality(codes))
            || CASE WHEN lost > 0 THEN format('Entries to mend: %s.', lost)
                    ELSE format('Entries that do not fit: %s. To exclude or adopt the others, add '
                                'skip_misfits => true, which also restores leading zeros.', misfits) END;
    PERFORM idmint_internal.refuse(SQLSTATE, SQLERRM, strpos(format COLLATE "C", '?') > 0, hint);
END $$;

-- The values that users' integers stand for.
CREATE OR REPLACE FUNCTION idmint_internal.values_of(pool_name text, numbers bigint[]) RETURNS bigint[]
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    format constant text := idmint_internal.pool_format(pool_name);
BEGIN
    IF format IS NULL OR cardinality(numbers) = 0 THEN
        RETURN numbers;
    END IF;
    RETURN (idmint_internal.code_values(format, numbers::text[], true, false)).numbers;
END $$;

-- The same for text.
CREATE OR REPLACE FUNCTION idmint_internal.values_of_text(pool_name text, codes text[], skip_misfits boolean,
                                                          OUT numbers bigint[], OUT misfits bigint)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    format constant text := idmint_internal.pool_format(pool_name);
BEGIN
    IF format IS NULL THEN
        SELECT codes::bigint[], 0 INTO numbers, misfits;
    ELSE
        SELECT * INTO numbers, misfits FROM idmint_internal.code_values(format, codes, false, skip_misfits);
    END IF;
END $$;
