-- A draw in SQL. These run as the store's owner, beneath an edition's idmint_draw, which pins
-- search_path and turns off debug_print_plan: a printed plan would show the key.
--
-- Settings named idmint_session.* are notes that last for a transaction. The extension keeps only those
-- that its run_as.c lists.

-- Whether the store is later than release 0.1.0's. IMMUTABLE so that the planner asks once, and not each
-- draw. Passing it idmint.version() makes the plan depend on the store, so that it is made again after
-- an upgrade. What it guards needs a statement of its own, which an old store could not even plan.
CREATE OR REPLACE FUNCTION idmint_internal.is_store_upgraded(store_version integer) RETURNS boolean
LANGUAGE sql IMMUTABLE RETURN to_regproc('idmint.log_cursor') IS NOT NULL;

-- Warns, once in a transaction, if the pool is low. Gives how many more values can be drawn before it
-- is, or NULL once it has warned.
CREATE OR REPLACE FUNCTION idmint_internal.warn_if_low(pool_name text) RETURNS numeric
LANGUAGE plpgsql AS $$
DECLARE
    pool idmint.pool := idmint.enter(pool_name, NULL, 'read');
    left_over constant numeric := idmint.remaining(pool)::numeric + idmint.room(pool);
    warned constant integer[] := nullif(current_setting('idmint_session.warned', true), '');
BEGIN
    IF left_over >= pool.warn_below THEN
        RETURN left_over - pool.warn_below;
    ELSIF (pool.id = ANY (warned)) IS NOT TRUE THEN
        PERFORM set_config('idmint_session.warned', (warned || pool.id)::text, true);
        RAISE WARNING 'pool ''%'' is low: % values are left', pool_name, left_over
            USING HINT = 'Extend it with idmint_pool_extend.';
    END IF;
    RETURN NULL;
END $$;

-- The same after the draw of a returned value. Counting those gets slower with each one that the
-- transaction has taken, so it counts again only once it has used up the margin that it last saw.
CREATE OR REPLACE FUNCTION idmint_internal.warn_if_low_by_now(pool_name text, pool_id integer, state text)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    noted constant text[] := idmint.bookmark(pool_id, 'margin');
    margin numeric := CASE WHEN noted[1] = state THEN noted[2]::numeric - 1 ELSE -1 END;
    done text;
BEGIN
    IF margin < 0 THEN
        margin := coalesce(idmint_internal.warn_if_low(pool_name), 'Infinity');
    END IF;
    done := idmint.set_bookmark(pool_id, 'margin', ARRAY[state, margin::text]::text);
END $$;

-- For a draw that found nothing in a pool of `seen_size`. On return it is worth trying again.
CREATE OR REPLACE FUNCTION idmint_internal.grow(pool_name text, seen_size bigint) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    pool idmint.pool := idmint.enter(pool_name, NULL, 'read');
    may_wait boolean := true;
BEGIN
    IF idmint_internal.is_store_upgraded(idmint.version()) THEN
        may_wait := idmint.may_wait(pool);
    END IF;
    -- Only the first to get here takes the lock and keeps it. The others give it up again with the
    -- block, so that they do not go on to wait for each other's commits.
    BEGIN
        pool := idmint.enter(pool_name, NULL, 'change');
        IF pool.size > seen_size OR (may_wait AND idmint.remaining(pool) > 0) THEN
            RAISE SQLSTATE 'IDM02';
        END IF;
    EXCEPTION WHEN SQLSTATE 'IDM02' THEN
        RETURN;
    END;
    IF idmint.room(pool) = 0 THEN
        RAISE 'pool ''%'' is exhausted: none of its % values is left', pool_name, pool.size
            USING ERRCODE = 'sequence_generator_limit_exceeded',
                  HINT = 'Extend it with idmint_pool_extend.';
    END IF;
    PERFORM idmint_internal.extend(pool_name, idmint.highest(pool) + 1,
                                   idmint.highest(pool) + least(pool.size, idmint.room(pool)));
END $$;

-- Fresh values come first, for they need no row lock; then returned ones, released ones and growth.
-- One function, and assignments in place of PERFORM, because each call and query costs a draw dearly.
-- The plain edition takes a short cut for the common case: see plain/draw.sql.
CREATE OR REPLACE FUNCTION idmint_internal.draw_value(pool_name text, caller name, of_codes boolean)
RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    pool idmint.pool;
    place integer;
    taken bigint;
    index bigint;
    chunk bigint[];
    passed bigint;
    was_returned boolean := false;
    done boolean;
BEGIN
    done := pg_advisory_xact_lock_shared(idmint.gate(pool_name)) IS NULL;
    SELECT * INTO pool FROM idmint.pool WHERE name = pool_name;
    IF NOT FOUND OR pool.retired OR pool.permutation_version <> 1 + 1000 * of_codes::integer
       OR idmint.version() <> 1 OR current_setting('transaction_isolation') <> 'read committed' THEN
        PERFORM idmint.require_version(3);
        pool := idmint.enter(pool_name, NULL, 'draw');
        PERFORM idmint_internal.require_kind(pool_name, pool.permutation_version, of_codes);
    END IF;
    IF NOT idmint.may_draw(caller, pool.permit) THEN
        PERFORM idmint_internal.refuse_role(pool_name, caller);
    END IF;
    IF idmint_internal.is_store_upgraded(idmint.version()) THEN
        IF NOT idmint.is_cursor_logged(pool.permit) THEN
            PERFORM idmint.log_cursor(pool);
        END IF;
    END IF;

    place := cardinality(pool.cursors);
    WHILE place > 1 AND pg_sequence_last_value(pool.cursors[place]) IS NULL LOOP
        place := place - 1;
    END LOOP;
    taken := nextval(pool.cursors[place]) - 1;
    LOOP
        IF taken <= pool.maxes[place] - pool.mins[place] THEN
            index := pool.starts[place] + taken;
            EXIT WHEN index > pool.last_excluded;
            IF (index <= chunk[cardinality(chunk)]) IS NOT TRUE THEN
                SELECT items INTO chunk FROM idmint.excluded
                WHERE pool_id = pool.id AND NOT outside AND last >= index ORDER BY last LIMIT 1;
            END IF;
            EXIT WHEN index <> ALL (chunk);
            passed := coalesce(passed, 0) + 1;
            IF passed % 32 = 0 AND idmint_internal.is_store_upgraded(idmint.version()) THEN
                taken := idmint.take_past_excluded(pool, place) - 1;
                CONTINUE;
            END IF;
        ELSIF place < cardinality(pool.cursors) THEN
            place := place + 1;
        ELSE
            IF idmint_internal.is_store_upgraded(idmint.version()) THEN
                index := idmint.take_one_returned(pool);
            ELSE
                index := (idmint.take_returned(pool.id, 1, true)).first;
            END IF;
            IF index IS NULL THEN
                PERFORM idmint_internal.grow(pool_name, pool.size);
            END IF;
            -- The run may be of a range that was added meanwhile.
            pool := idmint.enter(pool_name, NULL, 'draw');
            IF index IS NOT NULL THEN
                place := width_bucket(index, pool.starts);
                was_returned := true;
                EXIT;
            END IF;
        END IF;
        taken := nextval(pool.cursors[place]) - 1;
    END LOOP;

    IF current_setting('idmint_session.logged', true) IS DISTINCT FROM 'yes' THEN
        done := idmint.make_durable() IS NULL;
    END IF;
    -- The fresh values alone nearly always show that the pool is not low.
    IF pool.warn_below > 0 AND (was_returned OR idmint.fresh(pool, index + 1) < pool.warn_below) THEN
        IF was_returned AND idmint_internal.is_store_upgraded(idmint.version()) THEN
            PERFORM idmint_internal.warn_if_low_by_now(pool_name, pool.id,
                                                       pool.revision || ' ' || pool.generation);
        ELSE
            PERFORM idmint_internal.warn_if_low(pool_name);
        END IF;
    END IF;
    RETURN idmint_internal.drawn_value(pool.id, pool.key, pool.mins[place], pool.maxes[place],
                                       index - pool.starts[place]);
END $$;

CREATE OR REPLACE FUNCTION idmint_internal.draw(pool_name text, caller name) RETURNS bigint LANGUAGE sql
RETURN idmint_internal.draw_value(pool_name, caller, false);
