-- Which index each position stands for, by the rule of src/store/fresh.c. These functions only compute, so every
-- session comes to the same plan, whatever it can see of the others' work and whichever of them roll back.

CREATE OR REPLACE FUNCTION idmint.has_scopes(pool idmint.pool) RETURNS boolean LANGUAGE sql IMMUTABLE
RETURN pool.scoped OR (strpos(pool.format, '{') > 0) IS TRUE;

CREATE OR REPLACE FUNCTION idmint.highest(pool idmint.pool) RETURNS bigint LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN (SELECT max(bound) FROM unnest(pool.maxes) AS bound);
END $$;

-- How many values growth can still add.
CREATE OR REPLACE FUNCTION idmint.room(pool idmint.pool) RETURNS bigint LANGUAGE sql IMMUTABLE
RETURN CASE WHEN pool.grow_to IS NULL OR cardinality(pool.mins) = 256 THEN 0
            ELSE greatest(0, least(pool.grow_to::numeric - idmint.highest(pool), 9223372036854775807 - pool.size)) END;

-- The next index of the current run, or its end.
CREATE OR REPLACE FUNCTION idmint.cursor(pool idmint.pool) RETURNS bigint LANGUAGE sql IMMUTABLE
RETURN pool.run_first + least(pool.taken - pool.run_start, pool.run_end - pool.run_first);

-- The indices that the pool has not reached, with the excluded ones among them.
CREATE OR REPLACE FUNCTION idmint.ahead(pool idmint.pool) RETURNS int8multirange LANGUAGE sql IMMUTABLE
RETURN int8multirange(VARIADIC pool.waiting || int8range(idmint.cursor(pool), pool.run_end));

-- Adds the indices up to `size`.
CREATE OR REPLACE FUNCTION idmint.add_indices(pool idmint.pool, size bigint) RETURNS idmint.pool
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    place integer;
BEGIN
    IF size <= pool.size THEN
        RETURN pool;
    ELSIF pool.setbacks = 0 AND pool.waiting = '{}' AND pool.run_end = pool.size THEN
        pool.run_end := size;
    ELSE
        -- What was lost may include this very range, and draws from its bottom.
        place := array_position(ARRAY(SELECT upper(unnest(pool.waiting))), pool.size);
        pool.waiting[coalesce(place, cardinality(pool.waiting) + 1)] := int8range(coalesce(lower(pool.waiting[place]), pool.size), size);
    END IF;
    pool.size := size;
    RETURN pool;
END $$;

CREATE OR REPLACE FUNCTION idmint.add_range(pool idmint.pool, min bigint, max bigint) RETURNS idmint.pool
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    clash constant text := (SELECT low || '..' || high FROM unnest(pool.mins, pool.maxes) AS old (low, high)
                            WHERE low <= max AND high >= min LIMIT 1);
    first constant bigint := pool.size;
BEGIN
    IF (min <= max) IS NOT TRUE THEN
        RAISE 'the range %..% holds no values', min, max USING ERRCODE = 'invalid_parameter_value';
    ELSIF clash IS NOT NULL THEN
        RAISE 'the range %..% overlaps % of pool ''%'', which would repeat values', min, max, clash, pool.name
            USING ERRCODE = 'object_not_in_prerequisite_state';
    ELSIF cardinality(pool.mins) = 256 THEN
        RAISE 'pool ''%'' has 256 ranges, the most there can be', pool.name USING ERRCODE = 'program_limit_exceeded';
    ELSIF max::numeric - min + 1 + first > 9223372036854775807 THEN
        RAISE 'with %..%, pool ''%'' would hold more than 2^63 - 1 values', min, max, pool.name
            USING ERRCODE = 'program_limit_exceeded';
    END IF;
    pool.mins := pool.mins || min;
    pool.maxes := pool.maxes || max;
    pool.starts := pool.starts || first;
    pool := idmint.add_indices(pool, first + (max - min + 1));
    IF idmint.has_scopes(pool) THEN
        pool.run_end := pool.size;
        pool.waiting := '{}';
    END IF;
    RETURN pool;
END $$;

CREATE OR REPLACE FUNCTION idmint.grow(pool idmint.pool) RETURNS idmint.pool LANGUAGE sql IMMUTABLE
RETURN idmint.add_range(pool, idmint.highest(pool) + 1, idmint.highest(pool) + least(pool.size, idmint.room(pool)));

-- Makes the upper part of the largest waiting run the current one: from its middle, or from between 2/5 and 3/5 as
-- `chance` decides. With 64 waiting it takes the oldest, which bounds the plan.
CREATE OR REPLACE FUNCTION idmint.move_on(pool idmint.pool, chance bigint) RETURNS idmint.pool
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    is_full constant boolean := cardinality(pool.waiting) >= 64;
    place constant integer := (SELECT at FROM unnest(pool.waiting) WITH ORDINALITY AS each (run, at)
                               ORDER BY CASE WHEN NOT is_full THEN upper(run) - lower(run) END DESC, at LIMIT 1);
    run constant int8range := pool.waiting[place];
    whole constant bigint := upper(run) - lower(run);
    fewest constant bigint := ceil(whole * 0.4);
BEGIN
    pool.run_end := upper(run);
    pool.run_first := lower(run) + CASE WHEN is_full THEN 0
                                        WHEN chance IS NULL OR 2 * fewest >= whole THEN whole / 2
                                        ELSE fewest + chance % (whole - 2 * fewest + 1) END;
    pool.waiting[place] := int8range(lower(run), pool.run_first);
    pool.waiting := array_remove(pool.waiting, 'empty');
    RETURN pool;
END $$;

-- The plan once the counter stands at `taken`. A pool grows when a position lies past its end, or at its end if it
-- `must_grow`. After a setback it grows once half is gone, to keep clear of what may have been issued. With no edition
-- that is left to the clients, since only they can find the outside values in a new range.
-- The counter of a pool with scopes says only how large it must be; see idmint.grow_past.
CREATE OR REPLACE FUNCTION idmint.plan_at(pool idmint.pool, taken bigint, must_grow boolean) RETURNS idmint.pool
LANGUAGE plpgsql STABLE AS $$
DECLARE
    past bigint;
BEGIN
    IF pool.id > 0 AND idmint.has_scopes(pool) THEN
        WHILE pool.size < taken - pool.run_start AND idmint.room(pool) > 0 LOOP
            pool := idmint.grow(pool);
        END LOOP;
        RETURN pool;
    END IF;
    pool.taken := greatest(pool.taken, taken);
    LOOP
        past := pool.taken - pool.run_start - (pool.run_end - pool.run_first);
        IF idmint.room(pool) > 0 AND (pool.waiting = '{}' AND (past > 0 OR past = 0 AND must_grow)
                                      OR pool.setbacks > 0 AND idmint.size_of(idmint.ahead(pool)) < pool.size / 2
                                         AND to_regnamespace('idmint_internal') IS NOT NULL) THEN
            pool := idmint.grow(pool);
        ELSIF past >= 0 AND pool.waiting <> '{}' THEN
            pool.run_start := pool.taken - past;
            pool := idmint.move_on(pool, NULL);
        ELSE
            RETURN pool;
        END IF;
    END LOOP;
END $$;

-- As fresh_set_back.
CREATE OR REPLACE FUNCTION idmint.leave_run(pool idmint.pool, chance bigint) RETURNS idmint.pool
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    left_behind int8range[] := ARRAY[int8range(idmint.cursor(pool), pool.run_end)];
BEGIN
    -- The lost draws may have used up a short run, and then the next one's bottom is in doubt.
    IF pool.run_end - idmint.cursor(pool) < (SELECT max(upper(run) - lower(run)) * 0.4 FROM unnest(pool.waiting) AS run) THEN
        pool := idmint.move_on(pool, NULL);
        left_behind := left_behind || int8range(pool.run_first, pool.run_end);
    END IF;
    pool.waiting := array_remove(pool.waiting || left_behind, 'empty');
    pool.run_start := pool.taken;
    pool.run_first := pool.run_end;
    RETURN CASE WHEN pool.waiting = '{}' THEN pool ELSE idmint.move_on(pool, chance) END;
END $$;

CREATE OR REPLACE FUNCTION idmint.set_back(pool idmint.pool, chance bigint, cause integer) RETURNS idmint.pool
LANGUAGE plpgsql STABLE AS $$
BEGIN
    pool.setbacks := pool.setbacks + 1;
    pool.setback_time := statement_timestamp();
    pool.setback_cause := cause;
    IF idmint.has_scopes(pool) THEN
        pool.moves := pool.moves || ARRAY[pool.size, chance];
        RETURN pool;
    END IF;
    RETURN idmint.leave_run(idmint.plan_at(pool, pool.taken, false), chance);
END $$;

-- Takes indices out of the plan.
CREATE OR REPLACE FUNCTION idmint.without(pool idmint.pool, reached int8multirange) RETURNS idmint.pool
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    pieces int8range[];
BEGIN
    pool.waiting := ARRAY(SELECT unnest(multirange(run) - reached) FROM unnest(pool.waiting) AS run);
    IF int8range(idmint.cursor(pool), pool.run_end) && reached THEN
        pieces := ARRAY(SELECT unnest(multirange(int8range(idmint.cursor(pool), pool.run_end)) - reached));
        pool.run_start := pool.taken;
        pool.run_first := coalesce(lower(pieces[1]), pool.run_end);
        pool.run_end := coalesce(upper(pieces[1]), pool.run_end);
        pool.waiting := pool.waiting || pieces[2:];
    END IF;
    RETURN pool;
END $$;
