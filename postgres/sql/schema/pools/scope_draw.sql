-- A draw in SQL from a scope.

-- The page of a pool with scopes has no values. It spares draws the opening of the pool, and the search for its columns.
CREATE OR REPLACE FUNCTION idmint.page_for_scopes(pool idmint.pool, page idmint.page) RETURNS idmint.page
LANGUAGE plpgsql AS $$
BEGIN
    SELECT pool.size, pool.size + idmint.room(pool), pool.id, pool.setbacks, pool.scoped, pool.key, pool.mins, pool.maxes, pool.starts
    INTO page.first, page.left_over, page.pool_id, page.setbacks, page.scoped, page.key, page.mins, page.maxes, page.starts;
    page.newcomer := idmint.as_row(idmint.as_pool(pool, NULL));
    IF current_setting('transaction_isolation') <> 'serializable' THEN
        BEGIN
            DELETE FROM idmint.page WHERE ctid = ANY (ARRAY(SELECT ctid FROM idmint.page WHERE name = pool.name FOR UPDATE SKIP LOCKED));
        EXCEPTION WHEN serialization_failure THEN -- another has done so since this transaction's snapshot
        END;
        INSERT INTO idmint.page SELECT (page).*;
    END IF;
    RETURN page;
END $$;

-- The pool with one more range, if it has room and no other draw has seen to that. All that do so add the same range.
-- The counter tells those who cannot see the new step, or they could put another range in its place.
CREATE OR REPLACE FUNCTION idmint.grow_past(pool_name text, known bigint) RETURNS idmint.pool LANGUAGE plpgsql AS $$
DECLARE
    pool idmint.pool;
BEGIN
    PERFORM FROM idmint.pool WHERE name = pool_name FOR SHARE;
    pool := idmint.open(current_user, pool_name, NULL, 'draw');
    IF pool.size = known AND idmint.room(pool) > 0 THEN
        PERFORM idmint.move(idmint.counter(pool_name), 0, pool.run_start + known, pool.run_start + known + 1);
        pool := idmint.grow(pool);
        INSERT INTO idmint.step SELECT (pool).*;
    END IF;
    RETURN pool;
END $$;

-- For a draw that is more than a step of the scope's cursor. The order, and the growth, are those of other pools.
CREATE OR REPLACE FUNCTION idmint.draw_slowly(caller name, page idmint.page, scope bytea, period date, OUT value bigint,
                                              OUT left_over bigint)
LANGUAGE plpgsql SET enable_sort = on SET jit = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    pool idmint.pool := idmint.open(caller, page.name, NULL, 'draw');
    one idmint.pool := idmint.enter(pool, scope, period, true);
    fresh record;
    index bigint;
    grows_early boolean;
BEGIN
    LOOP
        grows_early := one.setbacks > 0 AND idmint.room(pool) > 0 AND idmint.size_of(idmint.ahead(one)) < one.size / 2;
        IF NOT grows_early THEN
            fresh := idmint.take_fresh(caller, one, 1);
            one := fresh.pool;
            index := lower(coalesce(fresh.taken[1], (idmint.take_returned(one, 1, 0))[1], (idmint.take_ranked(one, 1))[1]));
            EXIT WHEN index IS NOT NULL;
        END IF;
        PERFORM idmint.leave(pool, scope, period, one);
        pool := idmint.grow_past(pool.name, one.size);
        IF pool.size = one.size AND NOT grows_early THEN
            RAISE '% is exhausted: none of its % values is left', idmint.label(pool.name, scope, period), pool.size
                USING ERRCODE = 'sequence_generator_limit_exceeded', HINT = 'Extend the pool with idmint_pool_extend.';
        END IF;
        one := idmint.enter(pool, scope, period, true);
    END LOOP;
    value := (idmint.values_at(one, ARRAY[index]))[1];
    left_over := pool.size + idmint.room(pool) - (idmint.leave(pool, scope, period, one)).gone;
    PERFORM idmint.next_page(caller, pool.name, pool.format IS NOT NULL) WHERE one.size > page.first;
END $$;

-- The extension's scope.c has a twin of the UPDATE.
CREATE OR REPLACE FUNCTION idmint.draw_in_scope(caller name, page idmint.page, scope_text text, on_date date) RETURNS bigint
LANGUAGE plpgsql AS $$
DECLARE
    scope constant bytea := convert_to(scope_text, 'UTF8');
    its_period date;
    digest bytea;
    setting text;
    place tid;
    index bigint;
    left_over bigint;
    value bigint;
BEGIN
    IF (CASE WHEN page.scoped THEN length(scope) BETWEEN 1 AND 200 ELSE scope IS NULL END) IS NOT TRUE THEN
        PERFORM idmint.require_scope(page.name, page.scoped, scope);
    END IF;
    IF page.format IS NOT NULL THEN
        its_period := idmint_internal.code_period(page.format, on_date);
    END IF;
    digest := idmint.scope_digest(page.key, scope, its_period);

    -- A transaction notes where it left the row, since the index leads through all the versions that it has written.
    setting := 'idmint_session.row_' || get_byte(digest, 31) % 64;
    IF current_setting(setting, true) <> '' THEN
        UPDATE idmint.scope AS kept SET cursor = cursor + 1, gone = gone + 1
        WHERE ctid = current_setting(setting)::tid AND cursor < coalesce(stop, mark)
          AND ((pool_id, name, period, size, setbacks)
               = (page.pool_id, coalesce(scope, ''), coalesce(its_period, '-infinity'), page.first, page.setbacks)) IS TRUE
        RETURNING ctid, cursor - 1, page.left_over - gone INTO place, index, left_over;
    END IF;
    IF place IS NULL THEN
        INSERT INTO idmint.scope AS kept
        VALUES (page.pool_id, (page.newcomer).cursor + 1, (page.newcomer).stop, (page.newcomer).run_end, page.first, 1,
                (page.newcomer).mark, NULL, page.setbacks, coalesce(its_period, '-infinity'), coalesce(scope, ''), (page.newcomer).waiting)
        ON CONFLICT (pool_id, name, period) DO UPDATE SET cursor = kept.cursor + 1, gone = kept.gone + 1
        WHERE kept.cursor < coalesce(kept.stop, kept.mark) AND kept.size = excluded.size AND kept.setbacks = excluded.setbacks
        RETURNING ctid, cursor - 1, page.left_over - gone INTO place, index, left_over;
    END IF;
    IF set_config(setting, place::text, true) <> '' THEN
        value := idmint_internal.permute(
            substr(digest, 1, 16), page.mins[width_bucket(index, page.starts)], page.maxes[width_bucket(index, page.starts)],
            index - page.starts[width_bucket(index, page.starts)], true);
    ELSE
        SELECT * INTO value, left_over FROM idmint.draw_slowly(caller, page, scope, its_period);
    END IF;

    -- Now and then a new page, to learn of a new index or a renamed role.
    IF index % 1024 = get_byte(digest, 30) * 4 + get_byte(digest, 31) / 64 THEN
        PERFORM idmint.next_page(caller, page.name, page.format IS NOT NULL);
    END IF;
    IF left_over = page.warn_below - 1 THEN
        IF coalesce(its_period, 'infinity') >= idmint.earliest_live(page.format) THEN
            RAISE WARNING '% is low: % values are left', idmint.label(page.name, scope, its_period), left_over
                USING HINT = 'Extend the pool with idmint_pool_extend.';
        END IF;
    END IF;
    RETURN value;
END $$;
