-- Indices that came back: returned by a client that never handed them out, or released.
--
-- Whoever takes from a row deletes it. A rollback leaves the row with an xmax, and such a row is never taken again. So
-- that this gap is small, a client's block comes back in many pieces. A scope's draws roll back whole, so its rows stay.

CREATE OR REPLACE FUNCTION idmint.is_free(pool_id bigint, xmax xid) RETURNS boolean LANGUAGE sql IMMUTABLE
RETURN xmax = 0 OR pool_id < 0;

CREATE OR REPLACE FUNCTION idmint.add_returned(pool idmint.pool, indices int8multirange, as_of bigint) RETURNS bigint
LANGUAGE plpgsql AS $$
DECLARE
    total constant bigint := idmint.size_of(indices);
    piece constant bigint := CASE as_of WHEN -1 THEN 1 ELSE (total - 1) / 64 + 1 END;
    added bigint;
BEGIN
    IF total / piece > 100000000 THEN
        RAISE 'the PostgreSQL store takes at most 100000000 released values at once, not %', total
            USING ERRCODE = 'program_limit_exceeded';
    END IF;
    INSERT INTO idmint.returned (pool_id, first, count, setbacks)
    SELECT pool.id, first, least(piece, stop - first), as_of
    FROM (SELECT generate_series(lower(run), upper(run) - 1, piece) AS first, upper(run) AS stop
          FROM unnest(indices) AS run) AS pieces ON CONFLICT DO NOTHING;
    GET DIAGNOSTICS added = ROW_COUNT;
    RETURN added;
END $$;

-- The rows that hold some of the indices.
CREATE OR REPLACE FUNCTION idmint.pieces(pool bigint, asked int8multirange)
RETURNS TABLE (place tid, run int8range, setbacks bigint, is_taken boolean) LANGUAGE sql STABLE AS $$
    SELECT ctid, int8range(first, first + count), setbacks, NOT idmint.is_free(pool_id, xmax) FROM idmint.returned
    WHERE pool_id = pool AND first < upper(asked) AND int8range(first, first + count) && asked
      AND first >= (SELECT coalesce(max(first), 0) FROM idmint.returned WHERE pool_id = pool AND first <= lower(asked))
$$;

-- A piece that is being taken from counts, since the rest of it comes back.
CREATE OR REPLACE FUNCTION idmint.returned_among(pool idmint.pool, asked int8multirange) RETURNS int8multirange
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN asked * (SELECT coalesce(range_agg(run), '{}') FROM idmint.pieces(pool.id, asked)
                    WHERE NOT is_taken OR upper(run) - lower(run) > 1);
END $$;

-- It passes over rows that other transactions hold. A row that a rollback left goes whole.
CREATE OR REPLACE FUNCTION idmint.remove_returned(pool idmint.pool, indices int8multirange) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    cut record;
BEGIN
    FOR cut IN
        WITH pieces AS MATERIALIZED (SELECT * FROM idmint.pieces(pool.id, indices)), removed AS (
            DELETE FROM idmint.returned WHERE ctid = ANY (ARRAY(
                SELECT ctid FROM idmint.returned WHERE ctid = ANY (ARRAY(SELECT place FROM pieces)) FOR UPDATE SKIP LOCKED))
            RETURNING ctid AS place)
        SELECT setbacks, range_agg(run) - indices AS rest FROM pieces
        WHERE NOT is_taken AND place = ANY (ARRAY(SELECT place FROM removed)) GROUP BY setbacks
    LOOP
        PERFORM idmint.add_returned(pool, cut.rest, cut.setbacks);
    END LOOP;
END $$;

-- The setting rules out a plan that reads all the rows to sort them.
CREATE OR REPLACE FUNCTION idmint.has_few_returned(pool idmint.pool) RETURNS boolean LANGUAGE plpgsql
SET enable_sort = off AS $$
BEGIN
    RETURN NOT EXISTS (SELECT FROM idmint.returned WHERE pool_id = pool.id ORDER BY setbacks, rank OFFSET 200);
END $$;

-- Whether to read all of a pool's rows for the sake of so many values: always if they are few, and else at random.
CREATE OR REPLACE FUNCTION idmint.is_worth_reading(pool idmint.pool, wanted bigint) RETURNS boolean LANGUAGE sql
RETURN idmint.random_number() / 2 % (pg_relation_size('idmint.returned') / 8192 + 1) / 2 < wanted OR idmint.has_few_returned(pool);

-- Takes up to `wanted` of those that came back from `oldest` to `newest` setbacks: the lowest, or else ones that
-- cannot be guessed, by starting at a random rank. It never waits. The settings rule out a plan that was made while
-- the table was small.
CREATE OR REPLACE FUNCTION idmint.take_returned(pool idmint.pool, wanted bigint, oldest bigint, newest bigint,
                                                lowest_first boolean)
RETURNS int8range[] LANGUAGE plpgsql SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
DECLARE
    taken int8range[] := '{}';
    start integer := uuid_hash(gen_random_uuid());
    places tid[];
    piece record;
    kept int8multirange;
BEGIN
    -- Freezing would clear what rollbacks have left, so those rows go soon. With many rows, only a share of the calls looks.
    IF wanted > 0 AND current_setting('transaction_isolation') LIKE 'read%'
       AND (lowest_first OR idmint.is_worth_reading(pool, wanted)) THEN
        DELETE FROM idmint.returned WHERE ctid = ANY (ARRAY(
            SELECT ctid FROM idmint.returned WHERE pool_id = pool.id AND setbacks BETWEEN oldest AND newest AND NOT idmint.is_free(pool_id, xmax)
            FOR UPDATE SKIP LOCKED));
    END IF;
    WHILE wanted > 0 AND oldest <= newest LOOP
        IF lowest_first THEN
            SELECT array_agg(ctid) INTO places FROM (
                SELECT ctid FROM idmint.returned WHERE idmint.is_free(pool_id, xmax) AND ctid = ANY (ARRAY(
                    SELECT ctid FROM (SELECT ctid, sum(count) OVER (ORDER BY setbacks DESC, first) - count AS before FROM idmint.returned
                                      WHERE pool_id = pool.id AND setbacks BETWEEN oldest AND newest AND idmint.is_free(pool_id, xmax)) AS counted
                    WHERE before < wanted)) FOR UPDATE SKIP LOCKED) AS locked;
        ELSE
            SELECT array_agg(ctid) INTO places FROM (
                SELECT ctid FROM idmint.returned WHERE pool_id = pool.id AND setbacks = newest AND rank >= start AND idmint.is_free(pool_id, xmax)
                ORDER BY rank LIMIT wanted FOR UPDATE SKIP LOCKED) AS locked;
        END IF;
        IF places IS NULL AND NOT lowest_first AND start > -2147483648 THEN
            start := -2147483648;
        ELSIF places IS NULL THEN
            EXIT WHEN lowest_first;
            newest := (SELECT max(setbacks) FROM idmint.returned WHERE pool_id = pool.id AND setbacks < newest);
            start := uuid_hash(gen_random_uuid());
        END IF;
        FOR piece IN
            WITH removed AS (DELETE FROM idmint.returned WHERE ctid = ANY (places) RETURNING *)
            SELECT setbacks, range_agg(int8range(first, first + count)) AS indices FROM removed
            GROUP BY setbacks ORDER BY setbacks DESC
        LOOP
            -- An exclusion passes over a piece that is being taken from.
            piece.indices := piece.indices - idmint.excluded_among(pool, piece.indices);
            kept := idmint.lowest(piece.indices, wanted);
            PERFORM idmint.add_returned(pool, piece.indices - kept, piece.setbacks) WHERE piece.indices <> kept;
            wanted := wanted - idmint.size_of(kept);
            taken := taken || CASE WHEN lowest_first THEN ARRAY(SELECT unnest(kept)) ELSE ARRAY(
                SELECT int8range(index, index + 1) FROM idmint.members(kept) AS index ORDER BY gen_random_uuid()) END;
        END LOOP;
    END LOOP;
    RETURN taken;
END $$;

-- Moves the counter past up to `wanted` fresh indices, and gives them, with the pool as it is then. With none wanted
-- it only passes the excluded indices at the pool's very end, which can then be released.
CREATE OR REPLACE FUNCTION idmint.take_fresh(caller name, INOUT pool idmint.pool, wanted bigint, OUT taken int8range[])
LANGUAGE plpgsql AS $$
DECLARE
    fresh int8multirange;
    stop bigint;
    stood bigint;
BEGIN
    taken := '{}';
    WHILE idmint.cursor(pool) < pool.run_end LOOP
        EXIT WHEN wanted = 0 AND idmint.count_fresh(pool) > 0;
        fresh := idmint.next_fresh(pool, greatest(wanted, 1));
        EXIT WHEN wanted = 0 AND NOT isempty(fresh);
        stop := pool.run_start + (coalesce(upper(fresh), pool.run_end) - pool.run_first);
        IF idmint.has_scopes(pool) THEN
            taken := taken || ARRAY(SELECT unnest(fresh));
            wanted := wanted - idmint.size_of(fresh);
            pool := idmint.plan_at(pool, stop, false);
            CONTINUE;
        END IF;
        stood := idmint.move(idmint.counter(pool.name), pool.taken, stop - 1, stop);
        IF stood IS NOT NULL THEN
            fresh := fresh * int8multirange(int8range(pool.run_first + (stood - pool.run_start), NULL));
            taken := taken || ARRAY(SELECT unnest(fresh));
            wanted := wanted - idmint.size_of(fresh);
            PERFORM idmint.raise_ceiling(pool, stop - 1, stop);
        END IF;
        pool := idmint.open(caller, pool.name, pool.identity, 'draw');
    END LOOP;
END $$;

-- Gives NULL, or else the lowest index that cannot be released, and then changes nothing.
CREATE OR REPLACE FUNCTION idmint.release(caller name, whole idmint.pool, scope bytea, period date, asked int8multirange)
RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    pool idmint.pool := idmint.enter(whole, scope, period, true);
    refused int8multirange;
BEGIN
    -- Shared, since the table's key keeps releases apart. A client that gives indices back has it alone.
    PERFORM pg_advisory_xact_lock_shared(hashtextextended(pool.name, 5)) WHERE NOT idmint.has_scopes(pool);
    IF asked && idmint.ahead(pool) THEN
        pool := (idmint.take_fresh(caller, pool, 0)).pool;
    END IF;
    refused := asked - (int8multirange(int8range(0, pool.size)) - idmint.ahead(pool)) + idmint.returned_among(pool, asked);
    IF NOT isempty(refused) THEN
        RETURN lower(refused);
    ELSIF NOT isempty(idmint.excluded_among(pool, asked)) THEN
        PERFORM idmint.lock_exclusions(pool.name);
        PERFORM idmint.absorb(pool);
        UPDATE idmint.excluded SET indices = indices - asked, count = idmint.size_of(indices - asked)
        WHERE pool_id = pool.id AND low >= idmint.bucket(lower(asked)) AND low < upper(asked) AND indices && asked;
    END IF;
    DELETE FROM idmint.returned WHERE ctid = ANY (ARRAY(SELECT place FROM idmint.pieces(pool.id, asked) WHERE is_taken));
    IF idmint.add_returned(pool, asked, -1) < idmint.size_of(asked) THEN
        RAISE 'pool ''%'' cannot take a value back: it has been returned already', pool.name
            USING ERRCODE = 'object_not_in_prerequisite_state';
    END IF;
    PERFORM idmint.leave(whole, scope, period, pool);
    RETURN NULL;
END $$;

-- As index_state in src/store/store.h.
CREATE OR REPLACE FUNCTION idmint.state_of(pool idmint.pool, index bigint) RETURNS bigint LANGUAGE plpgsql STABLE AS $$
DECLARE
    asked constant int8multirange := int8multirange(int8range(index, index + 1));
BEGIN
    RETURN CASE WHEN NOT isempty(idmint.excluded_among(pool, asked)) THEN CASE WHEN asked && idmint.ahead(pool) THEN 1 ELSE 5 END
                WHEN asked && idmint.ahead(pool) THEN 0
                ELSE coalesce((SELECT CASE setbacks WHEN -1 THEN 4 ELSE 3 END FROM idmint.pieces(pool.id, asked)
                               WHERE NOT is_taken), 2) END;
END $$;
