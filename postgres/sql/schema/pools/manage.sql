-- Making, changing and dropping pools.

-- `origin` is as pool_origin in src/store/store.h. The arguments from `runs` on are a dump's: `runs` has the current run and
-- then the waiting ones, and `counts` its steps, reused indices, setbacks and the time and cause of the latest.
-- `scopes` is as for idmint.add_scopes.
CREATE OR REPLACE FUNCTION idmint.create_pool(
    caller idmint.caller, pool_name text, pool_identity bytea, lineage bigint, pool_key bytea, permutation bigint,
    code_format text, warn_below numeric, grow_to bigint, mins bigint[], maxes bigint[], origin bigint,
    runs bigint[] DEFAULT NULL, counts bigint[] DEFAULT '{0,0,0,0,0}', excluded bigint[] DEFAULT '{}',
    outside bigint[] DEFAULT '{}', returned bigint[] DEFAULT '{}', deferred bigint[] DEFAULT '{}',
    released bigint[] DEFAULT '{}', retired boolean DEFAULT false, scoped boolean DEFAULT false,
    moves bigint[] DEFAULT '{}', scopes text DEFAULT '')
RETURNS void LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET work_mem = '64MB' SET jit = off AS $$
DECLARE
    pool idmint.pool := ROW(pool_name, idmint.random_number(), pool_identity, lineage, pool_key, permutation, code_format,
                            warn_below, grow_to, retired, false, '{}', 0, '{}', '{}', '{}', 0, 0, 0, 0, 0, '{}', 0, 0, NULL, 0,
                            scoped, moves);
    old idmint.pool;
    kept_scope idmint.scope;
    keeps_exclusions boolean;
    objection text;
BEGIN
    PERFORM idmint.require_manager(caller);
    IF (pool_name COLLATE "C" ~ '^[A-Za-z0-9_][A-Za-z0-9_.-]{0,62}$') IS NOT TRUE THEN
        RAISE '% cannot name a pool', quote_nullable(left(pool_name, 80)) USING ERRCODE = 'invalid_parameter_value',
            HINT = 'Use 1 to 63 ASCII letters, digits, "_", "-" or ".", and start with neither of the last two.';
    END IF;
    FOR place IN 1..cardinality(mins) LOOP
        pool := idmint.add_range(pool, mins[place], maxes[place]);
    END LOOP;
    -- Not the gate yet, which would wait for the draws from a pool that exists.
    PERFORM pg_advisory_xact_lock(hashtextextended(pool_name, 3));
    old := (idmint.find(pool_name)).pool;
    IF NOT old.dropped THEN
        RAISE 'a pool named ''%'' exists already', pool_name USING ERRCODE = 'duplicate_object';
    ELSIF old.dropped THEN
        objection := CASE
            WHEN old.format IS DISTINCT FROM code_format THEN 'and had ' || coalesce('the format ' || old.format, 'no format')
            WHEN old.scoped <> scoped THEN CASE WHEN scoped THEN 'and was not scoped' ELSE 'and was scoped' END
            WHEN (old.mins[1], old.maxes[1]) <> (mins[1], maxes[1]) OR origin = 2 AND (old.mins, old.maxes)
                 <> (mins[:cardinality(old.mins)], maxes[:cardinality(old.mins)])
                THEN format('and had the range %s..%s', old.mins[1], old.maxes[1])
            WHEN origin > 0 AND old.key <> pool_key THEN 'and had another key'
            WHEN old.retired AND origin < 2 THEN 'after it had been retired to move elsewhere' END;
        IF objection IS NOT NULL THEN
            RAISE 'pool ''%'' was dropped, %; create it as it was, or forget it to let its values be issued again',
                pool_name, objection USING ERRCODE = 'object_not_in_prerequisite_state',
                HINT = format('To forget it: SELECT idmint_pool_drop(%L, forget => true);', pool_name);
        END IF;
        old := idmint.open(caller, pool_name, NULL, 'any');
        IF origin < 2 THEN
            old.dropped := false;
            old.warn_below := warn_below;
            old.grow_to := grow_to;
            PERFORM idmint.save(old, true);
            RETURN;
        END IF;
    ELSIF idmint.counter(pool_name) IS NOT NULL AND NOT EXISTS (SELECT FROM pg_class WHERE oid = idmint.counter(pool_name)) THEN
        RAISE 'pool ''%'' was made after this transaction''s snapshot', pool_name USING ERRCODE = 'serialization_failure';
    END IF;

    PERFORM idmint.make_sequences(pool_name);
    pool.taken := idmint.peek(idmint.counter(pool_name));
    pool.run_start := pool.taken;
    IF runs IS NOT NULL THEN
        pool.run_first := runs[1];
        pool.run_end := runs[1] + runs[2];
        pool.waiting := idmint.from_runs(runs[3:]);
        pool.setbacks := counts[3];
        pool.setback_time := to_timestamp(nullif(counts[4], 0));
        pool.setback_cause := counts[5];
    END IF;
    INSERT INTO idmint.visit VALUES (pool.id, counts[1], counts[2], counts[2], '{}');
    INSERT INTO idmint.last_change VALUES (pool.id);
    PERFORM idmint.add_lists(pool, ROW(runs, excluded, outside, returned, deferred, released));
    PERFORM idmint.add_scopes(pool, scopes) WHERE scopes <> '';
    IF old.dropped THEN
        -- A dump that comes back from where the pool had moved to has the exclusions, or has released them there.
        keeps_exclusions := NOT old.retired OR counts[1] <= (SELECT steps FROM idmint.visit WHERE pool_id = old.id);
        pool := idmint.heed(pool, old, keeps_exclusions);
        FOR kept_scope IN SELECT * FROM idmint.scope WHERE pool_id = old.id AND size > 0 LOOP
            PERFORM idmint.put_back(pool, kept_scope,
                                    idmint.heed(idmint.enter(pool, kept_scope), idmint.as_pool(old, kept_scope), keeps_exclusions));
        END LOOP;
    END IF;
    PERFORM idmint.discard(old), idmint.save(pool, true);
    UPDATE idmint.pool AS kept SET home = 0 WHERE name = pool_name AND origin = 2; -- a restore is a setback
END $$;

-- Deletes all of a pool but its sequences.
CREATE OR REPLACE FUNCTION idmint.discard(pool idmint.pool) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM idmint.pool AS kept WHERE name = pool.name;
    DELETE FROM idmint.page WHERE name = pool.name;
    DELETE FROM idmint.step WHERE id = pool.id;
    DELETE FROM idmint.ceiling WHERE pool_id = pool.id;
    PERFORM idmint.discard_lists(pool.id || ARRAY(SELECT id FROM idmint.scope WHERE pool_id = pool.id AND id < 0));
    DELETE FROM idmint.scope WHERE pool_id = pool.id;
    DELETE FROM idmint.last_change WHERE pool_id = pool.id;
    DELETE FROM idmint.visit WHERE pool_id = pool.id;
END $$;

CREATE OR REPLACE FUNCTION idmint.drop_pool(caller idmint.caller, pool_name text, forget boolean) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    pool idmint.pool := idmint.open(caller, pool_name, NULL, CASE WHEN forget THEN 'any' ELSE 'end' END);
    was_granted constant boolean := pool.drawers <> '{}';
    is_idle constant boolean := pool.retired OR pool.dropped; -- calling off a move takes a drop
    user_of_it constant text := (
        SELECT coalesce('trigger ' || quote_ident(trigger) || ' on ', format('default of column %I of ', attribute)) || relation
        FROM idmint.columns(pool_name) WHERE NOT is_idle LIMIT 1);
BEGIN
    IF user_of_it IS NOT NULL THEN
        RAISE 'the % draws from pool ''%''; drop that first', user_of_it, pool_name
            USING ERRCODE = 'dependent_objects_still_exist';
    ELSIF forget THEN
        PERFORM idmint.discard(pool);
        EXECUTE 'DROP SEQUENCE IF EXISTS ' || array_to_string(idmint.sequence_names(pool_name), ', ');
    ELSE
        pool.dropped := true;
        pool.drawers := '{}';
        PERFORM idmint.save(pool, true);
    END IF;
    PERFORM idmint.untie() WHERE was_granted;
END $$;

-- Any of the bounds may be NULL.
CREATE OR REPLACE FUNCTION idmint.require_fit(format text, VARIADIC bounds bigint[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF format IS NOT NULL THEN
        PERFORM idmint_internal.refuse_value(format, bound)
        FROM unnest(bounds) AS bound, idmint_internal.describe_format(format) WHERE bound < 0 OR bound >= capacity;
    END IF;
END $$;

CREATE OR REPLACE FUNCTION idmint.require_settings(format text, highest bigint, warn_below numeric, grow_to bigint)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF warn_below < 0 THEN
        RAISE 'warn_below is %, and cannot be negative', warn_below USING ERRCODE = 'invalid_parameter_value';
    ELSIF grow_to < highest THEN
        RAISE 'grow_to is %, which is below the pool''s highest value, %', grow_to, highest
            USING ERRCODE = 'invalid_parameter_value';
    END IF;
    PERFORM idmint.require_fit(format, grow_to);
END $$;

-- For the editions. With `if_not_exists`, the settings and later ranges of the pool are not compared, since later
-- migrations may have changed them.
CREATE OR REPLACE FUNCTION idmint.create_in_sql(caller idmint.caller, pool_name text, format text, min bigint, max bigint,
                                                key bytea, warn_below bigint, grow_to bigint, if_not_exists boolean,
                                                scoped boolean)
RETURNS void LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    old idmint.pool;
BEGIN
    PERFORM idmint.require_manager(caller), idmint.require_fit(format, min, max),
            idmint.require_settings(format, max, warn_below, grow_to);
    -- By default the alarm is at a tenth of the values and the room to grow, as in the library.
    PERFORM idmint.create_pool(
        current_user, pool_name, uuid_send(gen_random_uuid()), idmint.random_number(),
        coalesce(key, idmint_internal.random_key()), 1, format,
        coalesce(warn_below, greatest(2, div(least(greatest(max, grow_to)::numeric - min + 1, 9223372036854775807) + 9, 10))),
        grow_to, ARRAY[min], ARRAY[max], (key IS NOT NULL)::integer, scoped => scoped);
EXCEPTION WHEN duplicate_object THEN
    old := (idmint.find(pool_name)).pool;
    IF if_not_exists IS NOT TRUE THEN
        RAISE;
    ELSIF (old.format, old.mins[1], old.maxes[1], old.key, old.scoped)
          IS DISTINCT FROM (format, min, max, coalesce(key, old.key), scoped) THEN
        RAISE 'a pool named ''%'' exists already, %', pool_name, CASE
            WHEN old.format IS DISTINCT FROM format
                THEN 'and issues ' || coalesce('codes of the format ''' || old.format || '''', 'numbers')
            WHEN old.scoped <> scoped THEN CASE WHEN scoped THEN 'and is not scoped' ELSE 'and is scoped' END
            WHEN (old.mins[1], old.maxes[1]) <> (min, max)
                THEN format('and was made with the range %s..%s, not %s..%s', old.mins[1], old.maxes[1], min, max)
            ELSE 'with another key' END USING ERRCODE = 'duplicate_object';
    END IF;
    RAISE NOTICE 'pool ''%'' exists already, skipping', pool_name;
END $$;

-- A NULL `min` is just above the highest value. A client gives the revision that it saw, and gets false if that has moved
-- on; unless it lacks the key, it also gives the indices of the outside values in the range.
CREATE OR REPLACE FUNCTION idmint.extend(caller idmint.caller, pool_name text, pool_identity bytea, seen_revision bigint,
                                         min bigint, max bigint, excluded bigint[])
RETURNS boolean LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET work_mem = '64MB' SET jit = off
SET debug_print_plan = off AS $$
DECLARE
    pool idmint.pool := idmint.open(caller, pool_name, pool_identity, 'read');
BEGIN
    -- Growth is a drawer's right too.
    IF (excluded IS NULL AND idmint.may(caller, pool.drawers) AND max <= pool.grow_to AND seen_revision IS NOT NULL
        AND (idmint.revision(pool) <> seen_revision OR min::numeric = idmint.highest(pool) + 1.0)) IS NOT TRUE THEN
        PERFORM idmint.require_manager(caller);
    END IF;
    IF seen_revision IS NOT NULL AND idmint.revision(pool) <> seen_revision THEN
        RETURN false;
    END IF;
    PERFORM pg_advisory_xact_lock(idmint.exclusion_lock(pool_name));
    pool := idmint.open(current_user, pool_name, pool_identity, 'change');
    IF idmint.revision(pool) <> seen_revision THEN
        PERFORM idmint.save(pool, false); -- it may have noticed a setback
        RETURN false;
    ELSIF min IS NULL AND (max > idmint.highest(pool)) IS NOT TRUE THEN
        RAISE 'pool ''%'' reaches % already, so % adds nothing to it', pool_name, idmint.highest(pool), max
            USING ERRCODE = 'invalid_parameter_value';
    END IF;
    PERFORM idmint.require_fit(pool.format, min, max) WHERE seen_revision IS NULL;
    PERFORM idmint.absorb(pool);
    pool := idmint.add_range(pool, coalesce(min, idmint.highest(pool) + 1), max);
    PERFORM idmint.save(pool, false);
    PERFORM idmint.absorb(pool, CASE WHEN excluded IS NOT NULL THEN idmint.set_of(excluded) END);
    RETURN true;
END $$;

-- A NULL `warn_below` stays as it is, and so does `grow_to` without `sets_growth`.
CREATE OR REPLACE FUNCTION idmint.configure(caller idmint.caller, pool_name text, pool_identity bytea, warn_below numeric,
                                            sets_growth boolean, grow_to bigint)
RETURNS void LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    pool idmint.pool := idmint.open(caller, pool_name, pool_identity, 'change');
BEGIN
    -- A client has checked. A pool may have been extended past its limit, and setting that again changes nothing.
    PERFORM idmint.require_settings(pool.format, idmint.highest(pool), warn_below, nullif(grow_to, pool.grow_to))
    WHERE pool_identity IS NULL;
    pool.warn_below := coalesce(warn_below, pool.warn_below);
    pool.grow_to := CASE WHEN sets_growth THEN grow_to ELSE pool.grow_to END;
    PERFORM idmint.save(pool, false);
END $$;

CREATE OR REPLACE FUNCTION idmint.set_drawer(caller idmint.caller, pool_name text, role text, allowed boolean)
RETURNS void LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    pool idmint.pool := idmint.open(caller, pool_name, NULL, 'change');
BEGIN
    pool.drawers := idmint.with_role(pool.drawers, role, allowed);
    PERFORM idmint.save(pool, false), idmint.untie();
END $$;

-- The values that a pool or a scope could not issue.
CREATE OR REPLACE FUNCTION idmint.values_in_use(pool idmint.pool) RETURNS bigint[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    whole constant int8multirange := int8multirange(int8range(0, pool.size));
    used constant int8multirange := whole - idmint.ahead(pool) - idmint.returned_among(pool, whole)
                                    + idmint.excluded_among(pool, whole);
BEGIN
    IF idmint.size_of(used) > 30000000 THEN
        RAISE 'pool ''%'' has % values in use, and a new key can be given with at most 30000000',
            pool.name, idmint.size_of(used) USING ERRCODE = 'program_limit_exceeded';
    END IF;
    RETURN ARRAY(SELECT unnest(idmint.values_at(pool, ARRAY(SELECT idmint.members(used))))
                 UNION SELECT value FROM idmint.outside WHERE pool_id = pool.id);
END $$;

-- Makes the pool again with a random key, and excludes those values. Its identity changes too, so that a client with the
-- old key is refused.
CREATE OR REPLACE FUNCTION idmint.rekey(caller idmint.caller, pool_name text) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET work_mem = '64MB' SET jit = off AS $$
DECLARE
    old idmint.pool := idmint.open(caller, pool_name, NULL, 'halt');
    pool idmint.pool;
    kept idmint.scope;
    one idmint.pool;
BEGIN
    PERFORM idmint.require_read_committed(pool_name) WHERE idmint.has_scopes(old);
    DELETE FROM idmint.pool AS replaced WHERE name = pool_name;
    PERFORM idmint.create_pool(current_user, pool_name, uuid_send(gen_random_uuid()), idmint.random_number(),
                               idmint_internal.random_key(), 1, old.format, old.warn_below, old.grow_to, old.mins, old.maxes, 0,
                               scoped => old.scoped);
    pool := idmint.open(caller, pool_name, NULL, 'halt');
    pool.drawers := old.drawers;
    PERFORM idmint.exclude_numbers(pool, idmint.values_in_use(old), false);
    FOR kept IN SELECT * FROM idmint.scope WHERE pool_id = old.id AND size > 0 LOOP
        one := idmint.enter(pool, kept);
        PERFORM idmint.exclude_numbers(one, idmint.values_in_use(idmint.as_pool(old, kept)), false);
        PERFORM idmint.put_back(pool, kept, one);
    END LOOP;
    PERFORM idmint.discard(old), idmint.save(pool, true);
END $$;
