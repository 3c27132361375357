-- Excluded indices. Exclusions from one pool take turns, by a lock that no draw waits for.

CREATE OR REPLACE FUNCTION idmint.exclusion_lock(pool_name text) RETURNS bigint LANGUAGE sql IMMUTABLE
RETURN hashtextextended(pool_name COLLATE "C", 4);

-- A scope's row is its lock.
CREATE OR REPLACE FUNCTION idmint.lock_exclusions(pool_name text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_advisory_xact_lock(idmint.exclusion_lock(pool_name))
    FROM idmint.pool WHERE name = pool_name AND NOT idmint.has_scopes(pool);
END $$;

-- The first index of a bucket. Buckets widen as indices grow, so that a pool of any size has a few thousand at most.
CREATE OR REPLACE FUNCTION idmint.bucket(index bigint) RETURNS bigint LANGUAGE sql IMMUTABLE
RETURN index & ((-1)::bigint << greatest(8, 55 - position(B'1' IN (index | 1)::bit(64))));

-- The indices of those of the numbers that are in a range of the pool.
CREATE OR REPLACE FUNCTION idmint.indices_of(pool idmint.pool, numbers bigint[]) RETURNS int8multirange
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN idmint.set_of(ARRAY(
        SELECT start + unnest(idmint_internal.unpermute(pool.key, min, max, ARRAY(
            SELECT number FROM unnest(numbers) AS number WHERE number BETWEEN min AND max), idmint.has_scopes(pool)))
        FROM unnest(pool.mins, pool.maxes, pool.starts) AS ranges (min, max, start)));
END $$;

-- The outside values that a range has come to cover, and that are not among the excluded indices yet.
CREATE OR REPLACE FUNCTION idmint.unplaced(pool idmint.pool) RETURNS bigint[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(SELECT unnest(ARRAY(SELECT value FROM idmint.outside WHERE pool_id = pool.id AND value BETWEEN min AND max))
                 FROM unnest(pool.mins, pool.maxes) AS ranges (min, max));
END $$;

-- The same, if they are the server's to place. In a database with no edition, clients place those of scopes.
CREATE OR REPLACE FUNCTION idmint.covered(pool idmint.pool) RETURNS bigint[] LANGUAGE sql STABLE
RETURN CASE WHEN pool.id > 0 OR to_regnamespace('idmint_internal') IS NOT NULL THEN idmint.unplaced(pool) ELSE '{}' END;

CREATE OR REPLACE FUNCTION idmint.excluded_among(pool idmint.pool, asked int8multirange) RETURNS int8multirange
LANGUAGE plpgsql STABLE AS $$
DECLARE
    covered constant bigint[] := idmint.covered(pool);
    listed int8multirange := (
        SELECT coalesce(range_agg(indices), '{}') FROM idmint.excluded
        WHERE pool_id = pool.id AND low >= idmint.bucket(lower(asked)) AND low < upper(asked)
          AND int8range(low, high) && asked);
BEGIN
    IF covered <> '{}' THEN
        listed := listed + idmint.indices_of(pool, covered);
    END IF;
    RETURN listed * asked;
END $$;

-- As the size of that, for a few long runs that have all of any new range.
CREATE OR REPLACE FUNCTION idmint.count_excluded(pool idmint.pool, asked int8multirange) RETURNS bigint
LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF idmint.covered(pool) <> '{}' THEN
        RETURN idmint.size_of(idmint.excluded_among(pool, asked));
    END IF;
    RETURN (SELECT coalesce(sum(CASE WHEN int8range(low, high) <@ asked THEN count ELSE idmint.size_of(indices * asked) END), 0)
            FROM idmint.excluded WHERE pool_id = pool.id AND int8range(low, high) && asked)
           + CASE WHEN pool.id < 0 THEN cardinality(idmint.unplaced(pool)) ELSE 0 END;
END $$;

-- The caller has the exclusion lock.
CREATE OR REPLACE FUNCTION idmint.add_excluded(pool idmint.pool, added int8multirange) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO idmint.excluded AS kept
    SELECT pool.id, idmint.bucket(index), max(index) + 1, count(*), range_agg(int8range(index, index + 1))
    FROM idmint.members(added) AS index GROUP BY 2
    ON CONFLICT (pool_id, low) DO UPDATE SET high = greatest(kept.high, excluded.high),
        indices = kept.indices + excluded.indices, count = idmint.size_of(kept.indices + excluded.indices);
END $$;

-- Turns the covered values into excluded indices, which a client may have worked out. The caller has the lock.
CREATE OR REPLACE FUNCTION idmint.absorb(pool idmint.pool, indices int8multirange DEFAULT NULL) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    covered constant bigint[] := idmint.covered(pool);
BEGIN
    IF covered <> '{}' THEN
        DELETE FROM idmint.outside WHERE pool_id = pool.id AND value = ANY (covered);
        IF indices IS NULL THEN
            indices := idmint.indices_of(pool, covered);
        END IF;
    END IF;
    PERFORM idmint.add_excluded(pool, indices) WHERE indices IS NOT NULL;
END $$;

-- Up to `wanted` of the next indices of the current run that are not excluded.
CREATE OR REPLACE FUNCTION idmint.next_fresh(pool idmint.pool, wanted bigint) RETURNS int8multirange
LANGUAGE plpgsql AS $$
DECLARE
    cursor constant bigint := idmint.cursor(pool);
    span bigint := least(wanted, pool.run_end - cursor);
    fresh int8multirange;
BEGIN
    IF idmint.covered(pool) <> '{}' AND current_setting('transaction_isolation') LIKE 'read%' THEN
        PERFORM idmint.absorb(pool) WHERE pg_try_advisory_xact_lock(idmint.exclusion_lock(pool.name));
    END IF;
    LOOP
        fresh := int8multirange(int8range(cursor, cursor + span));
        fresh := fresh - idmint.excluded_among(pool, fresh);
        EXIT WHEN span = pool.run_end - cursor OR idmint.size_of(fresh) >= wanted;
        span := least(span * 4.0, pool.run_end - cursor);
    END LOOP;
    RETURN idmint.lowest(fresh, wanted);
END $$;

-- The caller has the exclusion lock. `issued` counts the indices that are in use, and stay as they are.
CREATE OR REPLACE FUNCTION idmint.exclude(pool idmint.pool, asked int8multirange, numbers bigint[], dry_run boolean,
                                          OUT added bigint, OUT known bigint, OUT outside bigint, OUT issued bigint)
LANGUAGE plpgsql AS $$
DECLARE
    old constant int8multirange := idmint.excluded_among(pool, asked);
    back constant int8multirange := idmint.returned_among(pool, asked);
    new constant int8multirange := (asked * idmint.ahead(pool) + back) - old;
    new_numbers constant bigint[] := ARRAY(
        SELECT number FROM unnest(numbers) AS number
        WHERE (SELECT true FROM idmint.outside WHERE pool_id = pool.id AND value = number) IS NULL);
BEGIN
    added := idmint.size_of(new);
    outside := cardinality(new_numbers);
    known := idmint.size_of(old) + cardinality(numbers) - outside;
    issued := idmint.size_of(asked - old) - added;
    PERFORM idmint.note_change(pool, outside + issued > 0) WHERE NOT dry_run;
    IF dry_run OR added + outside = 0 THEN
        RETURN;
    END IF;
    PERFORM idmint.add_excluded(pool, new), idmint.remove_returned(pool, back);
    INSERT INTO idmint.outside SELECT pool.id, unnest(new_numbers);
    -- An empty page, which outranks all that were made without knowing of this.
    INSERT INTO idmint.page (name, exclusions, turn, first)
    SELECT pool.name, coalesce(max(exclusions), 0) + 1, 0, 0 FROM idmint.page WHERE name = pool.name HAVING pool.id > 0;
END $$;
