-- A pool's cursor: the number of indices that it has passed. Each range has a sequence for its part.

-- A sequence that others may be using is only ever moved by nextval: setval races with it, and ALTER
-- SEQUENCE rolls back. So a cursor that starts part of the way along is a new sequence.
CREATE OR REPLACE FUNCTION idmint.new_sequence(prefix text, taken bigint) RETURNS regclass
LANGUAGE plpgsql AS $$
DECLARE
    name constant text := format('idmint.%s_%s', prefix, replace(gen_random_uuid()::text, '-', ''));
BEGIN
    -- With wal_level = minimal, the commit would else log a copy of the page, which claims to cover
    -- values that no record does. This makes it sync the file instead.
    PERFORM set_config('wal_skip_threshold', '0', true);
    EXECUTE format('CREATE SEQUENCE %s START %s CACHE 1', name, greatest(taken, 1));
    PERFORM idmint.make_private(oid)
    FROM pg_class WHERE oid = name::regclass;
    IF taken > 0 THEN
        PERFORM setval(name, taken);
    END IF;
    RETURN name::regclass;
END $$;

-- The cursor is in the last range that has been started. Earlier ones are over, whatever their
-- sequences say: pg_dump reads those at different moments.
CREATE OR REPLACE FUNCTION idmint.cursor(pool idmint.pool) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    taken bigint;
BEGIN
    FOR place IN REVERSE cardinality(pool.cursors)..1 LOOP
        taken := pg_sequence_last_value(pool.cursors[place]);
        IF taken IS NOT NULL THEN
            RETURN pool.starts[place] + least(taken, pool.maxes[place] - pool.mins[place] + 1);
        END IF;
    END LOOP;
    RETURN 0;
END $$;

-- The same for those who look at many pools. It is slower, but its locks go when a block is rolled
-- back, whereas pg_sequence_last_value keeps one until the transaction ends.
CREATE OR REPLACE FUNCTION idmint.peek_cursor(pool idmint.pool) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    taken bigint;
    started boolean;
BEGIN
    FOR place IN REVERSE cardinality(pool.cursors)..1 LOOP
        EXECUTE 'SELECT last_value, is_called FROM ' || pool.cursors[place]::text INTO taken, started;
        IF started THEN
            RETURN pool.starts[place] + least(taken, pool.maxes[place] - pool.mins[place] + 1);
        END IF;
    END LOOP;
    RETURN 0;
END $$;

-- For a manager, who may not read the sequences. It takes a name, since a row could name any relation.
CREATE OR REPLACE FUNCTION idmint.peek_cursor_of(pool_name text) RETURNS bigint
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
    SELECT idmint.peek_cursor(pool) FROM idmint.pool WHERE name = pool_name
$$;

CREATE OR REPLACE FUNCTION idmint.check_index(pool idmint.pool, index bigint) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    IF index < 0 OR index >= pool.size THEN
        RAISE 'pool ''%'' has no position %', pool.name, index USING ERRCODE = 'invalid_parameter_value';
    END IF;
END $$;

-- Moves the cursor forward by any distance, with a new sequence. The caller has the pool to itself, so
-- no draw can use the old sequence after this commits, or the new one before.
CREATE OR REPLACE FUNCTION idmint.replace_cursor(pool idmint.pool, target bigint) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    pool_id constant integer := pool.id;
    place constant integer := width_bucket(target - 1, pool.starts);
BEGIN
    UPDATE idmint.pool
    SET cursors[place] = idmint.new_sequence('cursor', target - starts[place]),
        generation = generation + 1
    WHERE id = pool_id;
    EXECUTE format('DROP SEQUENCE %s', pool.cursors[place]);
END $$;

-- Calls nextval so often on one range. With others drawing, the indices need not be neighbours, and
-- may be fewer.
CREATE OR REPLACE FUNCTION idmint.take_by_nextval(pool idmint.pool, place integer, calls integer)
RETURNS int8multirange
LANGUAGE plpgsql AS $$
DECLARE
    sequence constant regclass := pool.cursors[place];
    start constant bigint := pool.starts[place];
    size constant bigint := pool.maxes[place] - pool.mins[place] + 1;
BEGIN
    RETURN (
        SELECT CASE WHEN taken[calls] - taken[1] = calls - 1 AND taken[calls] <= size
                    THEN int8multirange(int8range(start + taken[1] - 1, start + taken[calls]))
                    ELSE (SELECT coalesce(range_agg(int8range(start + number - 1, start + number)), '{}')
                          FROM unnest(taken) AS number WHERE number <= size) END
        FROM (SELECT array_agg(nextval(sequence)) AS taken
              FROM (SELECT generate_series(1, calls)) AS each_call) AS drawn);
END $$;

-- As nextval on a range that has been started, but first passes the excluded indices that come next.
-- That is one step if no other open transaction has used the pool, and else a call for each.
CREATE OR REPLACE FUNCTION idmint.take_past_excluded(pool idmint.pool, place integer) RETURNS bigint
LANGUAGE plpgsql AS $$
DECLARE
    sequence constant regclass := pool.cursors[place];
    size constant bigint := pool.maxes[place] - pool.mins[place] + 1;
    taken constant bigint := least(pg_sequence_last_value(sequence), size);
    target constant bigint :=
        least(taken + (idmint.distance(pool.id, pool.starts[place] + taken, 1) - 1), size);
BEGIN
    BEGIN
        IF pg_try_advisory_xact_lock(idmint.gate(pool.name)) THEN
            -- Others may have drawn, and committed, since it was read.
            PERFORM setval(sequence, target) WHERE pg_sequence_last_value(sequence) < target;
            RAISE SQLSTATE 'IDM02'; -- gives up the lock; sequences do not roll back
        END IF;
    EXCEPTION WHEN SQLSTATE 'IDM02' THEN
    END;
    RETURN (SELECT number
            FROM (SELECT nextval(sequence) AS number
                  FROM (SELECT generate_series(taken, target)) AS each_call) AS drawn
            WHERE number > target LIMIT 1);
END $$;
