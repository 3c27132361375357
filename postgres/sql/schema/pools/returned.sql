-- Indices that came back: returned by a client that never handed them out, or released.
--
-- Whoever takes from a row deletes it, and after a rollback that row must never be taken again. Two things show it:
--
--   * Its xmax. A row is locked by the transaction that adds it, so xmax equals xmin until another has tried to take it.
--   * Its rank, once VACUUM has frozen the row and so cleared xmax. Draws take rows in the order of rank, and move the
--     pool's sweep along. That alone would lose the rows of a release that commits after the sweep has passed them.
--
-- So that the gap is small, a client's block comes back in many pieces. A scope's draws roll back whole, so its rows stay.

CREATE OR REPLACE FUNCTION idmint.swept(pool_name text) RETURNS bigint LANGUAGE plpgsql STABLE
AS $$ BEGIN RETURN idmint.peek(to_regclass(idmint.sequence_name('sweep', pool_name))); END $$;

-- Give `swept` as a subquery, which is run only for a frozen row, and only once.
CREATE OR REPLACE FUNCTION idmint.is_free(pool_id bigint, xmin xid, xmax xid, rank bigint, swept bigint) RETURNS boolean
LANGUAGE sql IMMUTABLE RETURN pool_id < 0 OR xmax = xmin OR xmax = 0 AND rank > swept;

-- A distance from the sweep, with room before it for the pieces. It is exponential, so that any row is as likely as another
-- to come next, however long it has waited. Not by random(), which a session can seed.
CREATE OR REPLACE FUNCTION idmint.random_rank() RETURNS bigint LANGUAGE sql
RETURN 1048576 - (67108864 * ln(idmint.random_number()::float8 / 9223372036854775807))::bigint;

CREATE OR REPLACE FUNCTION idmint.add_returned(pool idmint.pool, indices int8multirange, as_of bigint) RETURNS bigint
LANGUAGE plpgsql SET enable_seqscan = off SET jit = off AS $$
DECLARE
    total constant bigint := idmint.size_of(indices);
    piece constant bigint := CASE as_of WHEN -1 THEN 1 ELSE (total - 1) / 64 + 1 END;
    swept constant bigint := idmint.swept(pool.name);
    places tid[];
BEGIN
    IF total / piece > 100000000 THEN
        RAISE 'the PostgreSQL store takes at most 100000000 released values at once, not %', total
            USING ERRCODE = 'program_limit_exceeded';
    END IF;
    WITH added AS (
        INSERT INTO idmint.returned
        SELECT pool.id, first, least(piece, stop - first), as_of,
               swept + CASE as_of WHEN -1 THEN idmint.random_rank() ELSE 1 + (row_number() OVER () - 1) * least(piece, 1024) END
        FROM (SELECT generate_series(lower(run), upper(run) - 1, piece) AS first, upper(run) AS stop
              FROM unnest(indices) AS run) AS pieces ON CONFLICT DO NOTHING RETURNING ctid)
    SELECT ARRAY(TABLE added) INTO places;
    PERFORM FROM idmint.returned WHERE ctid = ANY (places) FOR UPDATE;
    RETURN cardinality(places);
END $$;

-- The rows that hold some of the indices.
CREATE OR REPLACE FUNCTION idmint.pieces(pool idmint.pool, asked int8multirange)
RETURNS TABLE (place tid, run int8range, setbacks bigint, is_taken boolean) LANGUAGE sql STABLE AS $$
    SELECT ctid, int8range(first, first + count), setbacks, NOT idmint.is_free(pool_id, xmin, xmax, rank, (SELECT idmint.swept(pool.name)))
    FROM idmint.returned WHERE pool_id = pool.id AND first < upper(asked) AND int8range(first, first + count) && asked
      AND first >= (SELECT coalesce(max(first), 0) FROM idmint.returned WHERE pool_id = pool.id AND first <= lower(asked))
$$;

-- A piece that is being taken from counts, since the rest of it comes back.
CREATE OR REPLACE FUNCTION idmint.returned_among(pool idmint.pool, asked int8multirange) RETURNS int8multirange
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN asked * (SELECT coalesce(range_agg(run), '{}') FROM idmint.pieces(pool, asked)
                    WHERE NOT is_taken OR upper(run) - lower(run) > 1);
END $$;

-- It passes over rows that other transactions hold. A row that a rollback left goes whole.
CREATE OR REPLACE FUNCTION idmint.remove_returned(pool idmint.pool, indices int8multirange) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    cut record;
BEGIN
    FOR cut IN
        WITH pieces AS MATERIALIZED (SELECT * FROM idmint.pieces(pool, indices)), removed AS (
            DELETE FROM idmint.returned WHERE ctid = ANY (ARRAY(
                SELECT ctid FROM idmint.returned WHERE ctid = ANY (ARRAY(SELECT place FROM pieces)) FOR UPDATE SKIP LOCKED))
            RETURNING ctid AS place)
        SELECT setbacks, range_agg(run) - indices AS rest FROM pieces
        WHERE NOT is_taken AND place = ANY (ARRAY(SELECT place FROM removed)) GROUP BY setbacks
    LOOP
        PERFORM idmint.add_returned(pool, cut.rest, cut.setbacks);
    END LOOP;
END $$;

-- The setting rules out a plan that reads all the rows to sort them. The rows that have been taken have the lowest ranks.
CREATE OR REPLACE FUNCTION idmint.has_few_returned(pool idmint.pool) RETURNS boolean LANGUAGE plpgsql
SET enable_sort = off AS $$
BEGIN
    RETURN NOT EXISTS (SELECT FROM (SELECT FROM idmint.returned WHERE pool_id = pool.id ORDER BY rank DESC OFFSET 200) AS rest);
END $$;

-- Whether to read all of a pool's rows for the sake of so many values: always if they are few, and else at random.
CREATE OR REPLACE FUNCTION idmint.is_worth_reading(pool idmint.pool, wanted bigint) RETURNS boolean LANGUAGE sql
RETURN idmint.random_number() / 2 % (pg_relation_size('idmint.returned') / 8192 + 1) / 2 < wanted OR idmint.has_few_returned(pool);

-- Deletes rows that the caller has locked, and gives up to `wanted` of their indices. The rest comes back.
CREATE OR REPLACE FUNCTION idmint.take_rows(pool idmint.pool, places tid[], wanted bigint) RETURNS int8range[]
LANGUAGE plpgsql AS $$
DECLARE
    taken int8range[] := '{}';
    piece record;
    kept int8multirange;
BEGIN
    FOR piece IN
        WITH removed AS (DELETE FROM idmint.returned WHERE ctid = ANY (places) RETURNING *)
        SELECT setbacks, range_agg(int8range(first, first + count)) AS indices FROM removed GROUP BY setbacks ORDER BY setbacks DESC
    LOOP
        -- An exclusion passes over a piece that is being taken from.
        piece.indices := piece.indices - idmint.excluded_among(pool, piece.indices);
        kept := idmint.lowest(piece.indices, wanted);
        PERFORM idmint.add_returned(pool, piece.indices - kept, piece.setbacks) WHERE piece.indices <> kept;
        wanted := wanted - idmint.size_of(kept);
        taken := taken || ARRAY(SELECT unnest(kept));
    END LOOP;
    RETURN taken;
END $$;

-- Takes the lowest `wanted` of those that clients gave back after `oldest` setbacks or more. It leaves the sweep alone, so
-- it is only for clients, which issue nothing before their commit, and for scopes. Like the next function it never waits,
-- and its settings rule out a plan that was made while the table was small.
CREATE OR REPLACE FUNCTION idmint.take_returned(pool idmint.pool, wanted bigint, oldest bigint) RETURNS int8range[]
LANGUAGE plpgsql SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
DECLARE
    taken int8range[] := '{}';
    places tid[];
BEGIN
    WHILE wanted > idmint.size_of(int8multirange(VARIADIC taken)) LOOP
        SELECT array_agg(ctid) INTO places FROM (
            SELECT ctid FROM idmint.returned WHERE idmint.is_free(pool_id, xmin, xmax, rank, (SELECT idmint.swept(pool.name))) AND ctid = ANY (ARRAY(
                SELECT ctid FROM (SELECT ctid, sum(count) OVER (ORDER BY setbacks DESC, first) - count AS before FROM idmint.returned
                                  WHERE pool_id = pool.id AND setbacks >= 0 AND setbacks >= oldest
                                    AND idmint.is_free(pool_id, xmin, xmax, rank, (SELECT idmint.swept(pool.name)))) AS counted
                WHERE before < wanted - idmint.size_of(int8multirange(VARIADIC taken)))) FOR UPDATE SKIP LOCKED) AS locked;
        EXIT WHEN places IS NULL;
        taken := taken || idmint.take_rows(pool, places, wanted - idmint.size_of(int8multirange(VARIADIC taken)));
    END LOOP;
    RETURN taken;
END $$;

-- Takes up to `wanted` of any kind by rank, in an order that cannot be guessed. A scope has no sweep, and starts at random.
CREATE OR REPLACE FUNCTION idmint.take_ranked(pool idmint.pool, wanted bigint) RETURNS int8range[]
LANGUAGE plpgsql SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
DECLARE
    start bigint := idmint.swept(pool.name);
    taken int8range[] := '{}';
    places tid[];
    last bigint;
BEGIN
    IF pool.id < 0 THEN
        start := start + idmint.random_rank();
    ELSIF wanted > 0 AND idmint.is_worth_reading(pool, wanted) THEN
        -- Behind the sweep lies what rollbacks have left, and what was committed late.
        IF current_setting('transaction_isolation') LIKE 'read%' THEN
            DELETE FROM idmint.returned WHERE ctid = ANY (ARRAY(
                SELECT ctid FROM idmint.returned WHERE pool_id = pool.id AND rank <= start AND NOT xmax = xmin FOR UPDATE SKIP LOCKED));
        END IF;
        start := -1;
    END IF;
    WHILE cardinality(taken) < wanted LOOP
        SELECT array_agg(ctid), max(rank) INTO places, last FROM (
            SELECT ctid, rank FROM idmint.returned
            WHERE pool_id = pool.id AND rank > start AND idmint.is_free(pool_id, xmin, xmax, rank, (SELECT idmint.swept(pool.name)))
            ORDER BY rank LIMIT wanted - cardinality(taken) FOR UPDATE SKIP LOCKED) AS locked;
        EXIT WHEN places IS NULL AND start < 0;
        IF places IS NULL THEN
            start := -1;
            CONTINUE;
        ELSIF pool.id > 0 THEN
            -- Frozen rows of the same rank would pass for taken, so they go too, and come back with another.
            places := places || ARRAY(SELECT ctid FROM idmint.returned WHERE pool_id = pool.id AND rank = last AND xmax = 0
                                        AND rank > (SELECT idmint.swept(pool.name)) FOR UPDATE SKIP LOCKED);
            PERFORM idmint.move(to_regclass(idmint.sequence_name('sweep', pool.name)), 0, last, last);
        END IF;
        taken := taken || ARRAY(
            SELECT int8range(index, index + 1) FROM idmint.take_rows(pool, places, wanted - cardinality(taken)) AS runs,
                   idmint.members(int8multirange(VARIADIC runs)) AS index ORDER BY gen_random_uuid());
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
    DELETE FROM idmint.returned WHERE ctid = ANY (ARRAY(SELECT place FROM idmint.pieces(pool, asked) WHERE is_taken));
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
                ELSE coalesce((SELECT CASE setbacks WHEN -1 THEN 4 ELSE 3 END FROM idmint.pieces(pool, asked)
                               WHERE NOT is_taken), 2) END;
END $$;
