-- The table idmint.returned, of indices that came back. Those that a handle returned are kept in runs,
-- and go out again lowest first. For those that a user released, see released.sql.

-- The returned or the released indices within `span`.
CREATE OR REPLACE FUNCTION idmint.returned_within(pool integer, is_released boolean, span int8range)
RETURNS int8multirange LANGUAGE plpgsql STABLE AS $$
DECLARE
    low constant bigint := coalesce((SELECT max(first) FROM idmint.returned
                                     WHERE pool_id = pool AND released = is_released
                                       AND first <= lower(span)), lower(span));
BEGIN
    RETURN (SELECT coalesce(range_agg(int8range(first, first + count) * span), '{}')
            FROM idmint.returned
            WHERE pool_id = pool AND released = is_released AND first >= low AND first < upper(span));
END $$;

-- Those of the indices that are returned or released.
CREATE OR REPLACE FUNCTION idmint.returned_among(pool integer, indices int8multirange)
RETURNS int8multirange
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN indices * (idmint.returned_within(pool, false, range_merge(indices))
                      + idmint.returned_within(pool, true, range_merge(indices)));
END $$;

-- How many are returned, not counting the released ones. A plan that was made while the table was small
-- would read those too.
CREATE OR REPLACE FUNCTION idmint.count_returned(pool integer) RETURNS bigint
LANGUAGE plpgsql STABLE SET enable_seqscan = off SET jit = off AS $$
BEGIN
    RETURN (SELECT coalesce(sum(count), 0) FROM idmint.returned WHERE pool_id = pool AND NOT released);
END $$;

CREATE OR REPLACE FUNCTION idmint.add_returned(pool integer, is_released boolean, indices int8multirange)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF is_released THEN
        PERFORM idmint.add_released(pool, indices);
    ELSE
        INSERT INTO idmint.returned
        SELECT pool, false, lower(run), upper(run) - lower(run) FROM unnest(indices) AS run;
    END IF;
END $$;

-- Removes both kinds. The caller has the pool to itself.
CREATE OR REPLACE FUNCTION idmint.remove_returned(pool integer, indices int8multirange) RETURNS void
LANGUAGE sql AS $$
    WITH cut AS (
        DELETE FROM idmint.returned WHERE pool_id = pool AND int8range(first, first + count) && indices
        RETURNING released, int8range(first, first + count) AS run
    )
    SELECT CASE WHEN released THEN idmint.change_released_count(pool, -count(*))
                ELSE idmint.add_returned(pool, false, range_agg(run) - indices) END
    FROM cut GROUP BY released
$$;

-- Takes up to `wanted` indices from the front of one returned run, or gives NULL. If other
-- transactions hold all the runs, it waits for them only if `waiting`. The settings rule out a plan that
-- was made while the table was small, and would read all of it for each run.
CREATE OR REPLACE FUNCTION idmint.take_returned_run(pool integer, wanted bigint, waiting boolean)
RETURNS idmint.returned LANGUAGE plpgsql SET enable_seqscan = off SET enable_bitmapscan = off AS $$
DECLARE
    start constant bigint := coalesce(idmint.bookmark(pool, 'returned'), '0');
    run idmint.returned;
BEGIN
    SELECT * INTO run FROM idmint.returned WHERE pool_id = pool AND NOT released AND first >= start
    ORDER BY first LIMIT 1 FOR UPDATE SKIP LOCKED;
    IF NOT FOUND AND waiting THEN
        SELECT * INTO run FROM idmint.returned WHERE pool_id = pool AND NOT released
        ORDER BY first LIMIT 1 FOR UPDATE;
    END IF;

    IF NOT FOUND THEN
        RETURN NULL;
    ELSIF run.count <= wanted THEN
        DELETE FROM idmint.returned WHERE (pool_id, released, first) = (pool, false, run.first);
    ELSE
        UPDATE idmint.returned SET first = first + wanted, count = count - wanted
        WHERE (pool_id, released, first) = (pool, false, run.first);
        run.count := wanted;
    END IF;
    PERFORM idmint.set_bookmark(pool, 'returned', (run.first + run.count)::text);
    RETURN run;
END $$;

-- The same, from as many runs as that needs.
CREATE OR REPLACE FUNCTION idmint.take_returned_runs(pool integer, wanted bigint, waiting boolean)
RETURNS int8multirange LANGUAGE plpgsql SET enable_seqscan = off SET jit = off
SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    run idmint.returned;
    runs int8range[];
BEGIN
    -- First the runs that fit whole, in one statement.
    WITH counted AS (
        SELECT ctid, sum(count) OVER (ORDER BY first) AS so_far
        FROM (SELECT ctid, * FROM idmint.returned WHERE pool_id = pool AND NOT released
              ORDER BY first LIMIT greatest(wanted, 0)) AS front
    ), removed AS (
        DELETE FROM idmint.returned WHERE ctid = ANY (ARRAY(
            SELECT ctid FROM idmint.returned
            WHERE ctid = ANY (ARRAY(SELECT ctid FROM counted WHERE so_far <= wanted))
            FOR UPDATE SKIP LOCKED))
        RETURNING first, count
    )
    SELECT array_agg(int8range(first, first + count)), wanted - coalesce(sum(count), 0)
    INTO runs, wanted FROM removed;

    WHILE wanted > 0 LOOP
        run := idmint.take_returned_run(pool, wanted, waiting);
        EXIT WHEN run IS NULL;
        runs := array_append(runs, int8range(run.first, run.first + run.count));
        wanted := wanted - run.count;
    END LOOP;
    RETURN (SELECT coalesce(range_agg(each_run), '{}') FROM unnest(runs) AS each_run);
END $$;

-- Whether a draw should wait for transactions that hold all the indices that came back. It must not if
-- they could be waiting for its own, and need not if the pool can grow.
CREATE OR REPLACE FUNCTION idmint.may_wait(pool idmint.pool) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    RETURN idmint.bookmarks() = '{}' AND idmint.room(pool) = 0;
END $$;

-- For a draw in SQL: a returned index, or else a released one, or NULL.
CREATE OR REPLACE FUNCTION idmint.take_one_returned(pool idmint.pool) RETURNS bigint
LANGUAGE plpgsql AS $$
DECLARE
    index constant bigint := coalesce((idmint.take_returned_run(pool.id, 1, false)).first,
                                      (idmint.take_released(pool.id, 1, false))[1]);
BEGIN
    IF index IS NOT NULL THEN
        RETURN index;
    ELSIF idmint.may_wait(pool) THEN
        RETURN (idmint.take_returned(pool.id, 1, true)).first;
    ELSIF idmint.bookmark(pool.id, 'returned') <> '0' THEN
        -- Others may have given some back, or rolled back, behind the bookmark.
        PERFORM idmint.set_bookmark(pool.id, 'returned', '0');
        RETURN (idmint.take_returned_run(pool.id, 1, false)).first;
    END IF;
    RETURN NULL;
END $$;

-- Some returned indices, or else a released one, or NULL. Only `at_any_cost` lets it take a released
-- one, or wait for other transactions. The editions of release 0.1.0 draw with this.
CREATE OR REPLACE FUNCTION idmint.take_returned(pool integer, wanted bigint, at_any_cost boolean)
RETURNS idmint.returned LANGUAGE plpgsql AS $$
DECLARE
    run idmint.returned := idmint.take_returned_run(pool, wanted, false);
    index bigint;
BEGIN
    IF run.first IS NOT NULL OR NOT at_any_cost THEN
        RETURN run;
    END IF;
    index := (idmint.take_released(pool, 1))[1];
    IF index IS NULL THEN
        RETURN idmint.take_returned_run(pool, wanted, true);
    END IF;
    run.pool_id := pool;
    run.released := true;
    run.first := index;
    run.count := 1;
    RETURN run;
END $$;
