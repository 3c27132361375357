-- Making, extending, configuring and dropping pools.

CREATE OR REPLACE FUNCTION idmint_internal.check_settings(highest bigint, warn_below numeric,
                                                          grow_to bigint)
RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF warn_below < 0 THEN
        RAISE 'warn_below is %, and cannot be negative', warn_below
            USING ERRCODE = 'invalid_parameter_value';
    ELSIF grow_to < highest THEN
        RAISE 'grow_to is %, which is below the pool''s highest value, %', grow_to, highest
            USING ERRCODE = 'invalid_parameter_value';
    END IF;
END $$;

-- A tenth of the values and the room to grow, as in the library.
CREATE OR REPLACE FUNCTION idmint_internal.default_alarm(min bigint, max bigint, grow_to bigint) RETURNS numeric
LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN greatest(2, div(least(greatest(max, grow_to)::numeric - min + 1, 9223372036854775807) + 9, 10));
END $$;

CREATE OR REPLACE FUNCTION idmint_pool_create(name text, min bigint, max bigint,
                                              key_hex text DEFAULT NULL, warn_below bigint DEFAULT NULL,
                                              grow_to bigint DEFAULT NULL)
RETURNS void LANGUAGE @managing@ SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    key constant bytea := idmint_internal.read_key(key_hex);
BEGIN
    PERFORM idmint_internal.check_settings(max, warn_below, grow_to);
    IF to_regclass('idmint.pool') IS NULL THEN
        PERFORM idmint_internal.install_store();
    END IF;
    PERFORM idmint_internal.require_manager(name);
    PERFORM idmint.create_pool(name, uuid_send(gen_random_uuid()),
                               coalesce(key, idmint_internal.random_key()), 1,
                               coalesce(warn_below, idmint_internal.default_alarm(min, max, grow_to)),
                               grow_to, ARRAY[min], ARRAY[max]);
END $$;

-- For if_not_exists. The settings and later ranges of the pool are not compared, since later migrations may
-- have changed them.
CREATE OR REPLACE FUNCTION idmint_internal.require_same_pool(name text, format text, min bigint, max bigint,
                                                             key bytea)
RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    pool record := idmint.enter(name, NULL, 'read');
    its_format constant text := idmint_internal.pool_format(name);
BEGIN
    IF its_format IS DISTINCT FROM format THEN
        RAISE 'a pool named ''%'' exists already, and issues %', name,
            coalesce('codes of the format ''' || its_format || '''', 'numbers') USING ERRCODE = 'duplicate_object';
    ELSIF (pool.mins[1], pool.maxes[1]) IS DISTINCT FROM (min, max) THEN
        RAISE 'a pool named ''%'' exists already, and was made with the range %..%, not %..%',
            name, pool.mins[1], pool.maxes[1], min, max USING ERRCODE = 'duplicate_object';
    ELSIF pool.key <> key THEN
        RAISE 'a pool named ''%'' exists already, with another key', name USING ERRCODE = 'duplicate_object';
    END IF;
    RAISE NOTICE 'pool ''%'' exists already, skipping', name;
END $$;

-- The long form; exclude.sql says why `name` is a varchar.
CREATE OR REPLACE FUNCTION idmint_pool_create(name varchar, min bigint, max bigint,
                                              key_hex text DEFAULT NULL, warn_below bigint DEFAULT NULL,
                                              grow_to bigint DEFAULT NULL,
                                              if_not_exists boolean DEFAULT false)
RETURNS void LANGUAGE @managing@ SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM @extschema@.idmint_pool_create(name::text, min, max, key_hex, warn_below, grow_to);
EXCEPTION WHEN duplicate_object THEN
    IF if_not_exists IS NOT TRUE THEN
        RAISE;
    END IF;
    PERFORM idmint_internal.require_same_pool(name, NULL, min, max, decode(key_hex, 'hex'));
END $$;

-- Appends a range. The outside values that it covers become excluded indices.
CREATE OR REPLACE FUNCTION idmint_internal.extend(pool_name text, min bigint, max bigint) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    pool record := idmint.enter(pool_name, NULL, 'change');
    covered constant bigint[] := idmint.outside(pool_name, NULL, min, max);
BEGIN
    PERFORM idmint_internal.require_permutation(pool_name, pool.permutation_version);
    PERFORM idmint.check_range(pool, min, max);
    PERFORM idmint.extend(pool_name, NULL, pool.revision, min, max, ARRAY(
        SELECT pool.size + index
        FROM unnest(idmint_internal.unpermute(pool.key, min, max, covered)) AS index ORDER BY 1));
END $$;

CREATE OR REPLACE FUNCTION idmint_pool_extend(name text, min bigint, max bigint) RETURNS void
LANGUAGE @managing@ SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM idmint_internal.require_manager(name);
    PERFORM idmint.enter(name, NULL, 'change');
    PERFORM idmint_internal.require_fit(idmint_internal.pool_format(name), min, max);
    PERFORM idmint_internal.extend(name, min, max);
END $$;

CREATE OR REPLACE FUNCTION idmint_pool_extend(name text, max bigint) RETURNS void
LANGUAGE @managing@ SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    highest bigint;
BEGIN
    PERFORM idmint_internal.require_manager(name);
    highest := idmint.highest(idmint.enter(name, NULL, 'change'));
    IF (max > highest) IS NOT TRUE THEN
        RAISE 'pool ''%'' reaches % already, so % adds nothing to it', name, highest, max
            USING ERRCODE = 'invalid_parameter_value';
    END IF;
    PERFORM idmint_internal.require_fit(idmint_internal.pool_format(name), max);
    PERFORM idmint_internal.extend(name, highest + 1, max);
END $$;

-- NULL turns a setting off.
CREATE OR REPLACE FUNCTION idmint_pool_warn_below(name text, warn_below bigint) RETURNS void
LANGUAGE @managing@ SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM idmint_internal.require_manager(name), idmint_internal.check_settings(NULL, warn_below, NULL);
    PERFORM idmint.configure(name, NULL, coalesce(warn_below, 0),
                             (idmint.enter(name, NULL, 'change')).grow_to);
END $$;

CREATE OR REPLACE FUNCTION idmint_pool_grow_to(name text, grow_to bigint) RETURNS void
LANGUAGE @managing@ SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    pool record;
BEGIN
    PERFORM idmint_internal.require_manager(name);
    pool := idmint.enter(name, NULL, 'change');
    -- A pool may have been extended past its limit, and setting that again changes nothing.
    PERFORM idmint_internal.check_settings(idmint.highest(pool), NULL, nullif(grow_to, pool.grow_to));
    PERFORM idmint_internal.require_fit(idmint_internal.pool_format(name), grow_to);
    PERFORM idmint.configure(name, NULL, pool.warn_below, grow_to);
END $$;

CREATE OR REPLACE FUNCTION idmint_pool_drop(name text) RETURNS void
LANGUAGE @managing@ SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM idmint_internal.require_manager(name);
    PERFORM idmint.drop_pool(name);
END $$;
