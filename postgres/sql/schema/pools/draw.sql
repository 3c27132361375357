-- A draw in SQL. Now and then one makes a page of the next values, and the others only move the counter along it.

CREATE OR REPLACE FUNCTION idmint.values_at(pool idmint.pool, indices bigint[]) RETURNS bigint[]
LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF pool.permutation_version <> 1 THEN
        RAISE 'pool ''%'' uses permutation %, and this release knows only 1; upgrade idmint',
            pool.name, pool.permutation_version USING ERRCODE = 'IDM01';
    ELSIF pool.starts = '{0}' AND indices <> '{}' THEN
        RETURN idmint_internal.permute_all(pool.key, pool.mins[1], pool.maxes[1], indices, idmint.has_scopes(pool));
    END IF;
    RETURN ARRAY(
        SELECT value FROM (
            SELECT unnest(array_agg(turn)) AS turn, unnest(idmint_internal.permute_all(
                pool.key, pool.mins[place], pool.maxes[place], array_agg(index - pool.starts[place]), idmint.has_scopes(pool))) AS value
            FROM (SELECT index, turn, width_bucket(index, pool.starts) AS place
                  FROM unnest(indices) WITH ORDINALITY AS each (index, turn)) AS placed
            GROUP BY place) AS by_range ORDER BY turn);
END $$;

-- Records that this transaction draws between two positions, and now and then clears away what is outdated.
CREATE OR REPLACE FUNCTION idmint.raise_ceiling(pool idmint.pool, low bigint, high bigint) RETURNS void
LANGUAGE plpgsql SET enable_seqscan = off SET jit = off AS $$
BEGIN
    -- Once in a transaction, since it walks over all that this has deleted. Serializable ones would conflict by reading.
    IF current_setting('transaction_isolation') <> 'serializable' OR high % 64 = 0 THEN
        IF (SELECT writer FROM idmint.ceiling WHERE pool_id = pool.id ORDER BY last DESC LIMIT 1) <> pg_current_xact_id() THEN
            BEGIN
                DELETE FROM idmint.ceiling WHERE ctid = ANY (ARRAY(
                    SELECT ctid FROM idmint.ceiling WHERE pool_id = pool.id AND last <= high FOR UPDATE SKIP LOCKED));
                DELETE FROM idmint.page WHERE ctid = ANY (ARRAY(
                    SELECT ctid FROM idmint.page WHERE name = pool.name AND (exclusions, turn) < (
                        SELECT exclusions, turn FROM idmint.page WHERE name = pool.name
                        ORDER BY exclusions DESC, turn DESC LIMIT 1) FOR UPDATE SKIP LOCKED));
            EXCEPTION WHEN serialization_failure THEN -- another has done so since this transaction's snapshot
            END;
        END IF;
    END IF;
    INSERT INTO idmint.ceiling VALUES (pool.id, high, pg_current_xact_id(), low) ON CONFLICT DO NOTHING;
END $$;

-- Fresh values come first, then those that came back, and then growth.
-- A page with no stops has one value, which is taken already. A printed plan would show the key.
CREATE OR REPLACE FUNCTION idmint.next_page(caller name, pool_name text, of_codes boolean)
RETURNS idmint.page LANGUAGE plpgsql SET enable_seqscan = off SET enable_sort = on SET jit = off SET debug_print_plan = off
SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    is_shared constant boolean := current_setting('transaction_isolation') <> 'serializable';
    versions constant xid[] := ARRAY(SELECT xmin FROM idmint.pool WHERE name = pool_name);
    pool idmint.pool := idmint.open(caller, pool_name, NULL, 'draw');
    page idmint.page;
    fresh int8multirange;
    indices bigint[] := '{}';
    known bigint;
    wanted integer := 1;
BEGIN
    IF of_codes <> (pool.format IS NOT NULL) THEN
        RAISE 'pool ''%'' %', pool_name, CASE WHEN of_codes THEN 'has no code format: it issues numbers' ELSE 'issues codes' END
            USING ERRCODE = 'invalid_parameter_value',
                  HINT = CASE WHEN of_codes THEN 'Use idmint_draw.' ELSE 'Use idmint_draw_code.' END;
    END IF;
    -- Before the exclusions are read.
    IF is_shared THEN
        -- Pages lengthen while they are used up, so that little work is lost where exclusions keep outdating them.
        SELECT exclusions, turn, CASE WHEN first + stops[cardinality(stops)] <= pool.taken THEN 8 * cardinality(stops) END
        INTO page.exclusions, page.turn, wanted FROM idmint.page WHERE name = pool_name
        ORDER BY exclusions DESC, turn DESC LIMIT 1;
        wanted := least(coalesce(wanted, 8), 512, pool.size / 32 + 1);
    END IF;
    page.counter := idmint.counter(pool_name);
    WHILE NOT idmint.has_scopes(pool) LOOP
        fresh := idmint.next_fresh(pool, wanted); -- as an argument, it would have idmint.members planned each time
        indices := ARRAY(SELECT * FROM idmint.members(fresh));
        page.stops := nullif(ARRAY(SELECT unnest(indices) - (SELECT idmint.cursor(pool) - 1)), '{}');
        EXIT WHEN indices <> '{}';
        IF idmint.cursor(pool) < pool.run_end THEN
            known := pool.run_start + (pool.run_end - pool.run_first);
            PERFORM idmint.move(page.counter, pool.taken, known - 1, known);
            pool := idmint.open(caller, pool_name, NULL, 'draw');
            CONTINUE;
        END IF;
        indices := array_remove(ARRAY[lower((idmint.take_ranked(pool, 1))[1])], NULL);
        EXIT WHEN indices[1] < pool.size; -- else it is of a range that was added meanwhile
        known := pool.size;
        pool := idmint.open(caller, pool_name, NULL, CASE indices WHEN '{}' THEN 'grow' ELSE 'draw' END);
        EXIT WHEN indices <> '{}';
        IF pool.size = known AND idmint.cursor(pool) = pool.run_end THEN
            RAISE 'pool ''%'' is exhausted: none of its % values is left', pool_name, pool.size
                USING ERRCODE = 'sequence_generator_limit_exceeded', HINT = 'Extend it with idmint_pool_extend.';
        END IF;
    END LOOP;

    page.name := pool_name;
    page.exclusions := coalesce(page.exclusions, 0);
    page.turn := coalesce(page.turn, 0) + 1;
    page.first := pool.taken;
    page.numbers := idmint.values_at(pool, indices);
    page.signs := idmint.signs();
    page.versions := versions;
    page.format := pool.format;
    page.drawers := idmint.holders(pool.drawers);
    page.warn_below := least(pool.warn_below, 9223372036854775807);
    page := idmint.with_looks(page, idmint.has_scopes(pool));
    IF idmint.has_scopes(pool) THEN
        RETURN idmint.page_for_scopes(pool, page);
    END IF;
    page.left_over := CASE WHEN pool.warn_below > 0 THEN idmint.count_fresh(pool) + idmint.room(pool) END;
    page.left_over := CASE WHEN page.left_over - cardinality(indices) < pool.warn_below AND idmint.is_worth_reading(pool, cardinality(indices))
        THEN page.left_over + (page.stops IS NULL)::integer + (SELECT returned + released FROM idmint.count_back(pool)) END;
    -- Others see the page only once its ceiling, and the plan that it follows, are committed.
    IF page.stops IS NOT NULL THEN
        PERFORM idmint.raise_ceiling(pool, page.first, page.first + page.stops[cardinality(page.stops)]);
        INSERT INTO idmint.page SELECT (page).* WHERE is_shared;
    END IF;
    RETURN page;
END $$;

-- Once in a transaction for each pool.
CREATE OR REPLACE FUNCTION idmint.warn_low(pool_name text, left_over bigint) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    warned constant text := coalesce(current_setting('idmint_session.warned', true), '');
BEGIN
    IF strpos(warned, '"' || pool_name || '"') > 0 THEN
        RETURN false;
    END IF;
    RAISE WARNING 'pool ''%'' is low: % values are left', pool_name, left_over
        USING HINT = 'Extend it with idmint_pool_extend.';
    RETURN set_config('idmint_session.warned', warned || '"' || pool_name || '"', true) IS NOT NULL;
END $$;

-- Passes the pool's gate, and gives its newest page if that is sound, or else a new one.
CREATE OR REPLACE FUNCTION idmint.sound_page(caller name, pool_name text, of_codes boolean) RETURNS idmint.page
LANGUAGE plpgsql AS $$
DECLARE
    page idmint.page;
BEGIN
    PERFORM pg_advisory_xact_lock_shared(idmint.gate(pool_name)), idmint.commit_synchronously();
    IF current_setting('transaction_isolation') <> 'serializable' THEN
        IF current_setting('transaction_isolation') = 'repeatable read' THEN
            PERFORM idmint.require_snapshot(pool_name);
        END IF;
        SELECT * INTO page FROM idmint.page WHERE name = pool_name ORDER BY exclusions DESC, turn DESC, first DESC LIMIT 1;
    END IF;
    IF page.versions = ARRAY(SELECT xmin FROM idmint.pool WHERE name = pool_name) AND page.last_default IS NOT DISTINCT FROM
       greatest((SELECT oid FROM pg_attrdef ORDER BY oid DESC LIMIT 1),
                CASE WHEN page.key IS NOT NULL THEN (SELECT oid FROM pg_trigger ORDER BY oid DESC LIMIT 1) END) THEN
        IF page.signs = idmint.signs() AND (page.format IS NOT NULL) = of_codes
           AND (caller = current_user OR idmint.is_among(caller, page.drawers) OR idmint.is_manager(caller)) THEN
            RETURN page;
        END IF;
    END IF;
    RETURN idmint.next_page(caller, pool_name, of_codes);
END $$;

-- Gives a number or a code. If there are columns that only the caller can look at, their looks follow on a second line.
-- The settings rule out plans that were made while a table was small, and printing one that shows a key.
CREATE OR REPLACE FUNCTION idmint.draw(caller idmint.caller, pool_name text, of_codes boolean, scope text DEFAULT NULL,
                                       on_date date DEFAULT NULL)
RETURNS text LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET enable_seqscan = off
SET enable_sort = off SET debug_print_plan = off AS $$
DECLARE
    page idmint.page := idmint.sound_page(caller, pool_name, of_codes);
    place integer;
    value bigint;
    code text;
BEGIN
    WHILE page.key IS NOT NULL OR scope IS NOT NULL OR on_date IS NOT NULL LOOP
        value := idmint.draw_in_scope(caller, page, scope, on_date);
        IF of_codes THEN
            code := idmint_internal.write_code(page.format, value, on_date);
        END IF;
        IF page.look IS NULL OR NOT idmint.finds(pool_name, page.look, value, code, scope) THEN
            RETURN coalesce(code, value::text) || coalesce(chr(10) || page.callers_looks, '');
        END IF;
    END LOOP;
    LOOP
        place := CASE WHEN page.stops IS NULL THEN 1 ELSE 1 + width_bucket((idmint.move(
            page.counter, page.first, page.first + page.stops[cardinality(page.stops)] - 1, NULL, page.stops) - page.first)::integer,
            page.stops) END;
        IF place IS NOT NULL THEN
            value := page.numbers[place];
            IF of_codes THEN
                code := idmint_internal.write_code(page.format, value);
            END IF;
            EXIT WHEN page.look IS NULL OR NOT idmint.finds(pool_name, page.look, value, code, NULL);
        END IF;
        IF place IS NULL OR page.stops IS NULL THEN
            page := idmint.next_page(caller, pool_name, of_codes);
        END IF;
    END LOOP;
    IF page.left_over - place < page.warn_below THEN
        PERFORM idmint.warn_low(pool_name, page.left_over - place);
    END IF;
    RETURN coalesce(code, value::text) || coalesce(chr(10) || page.callers_looks, '');
END $$;
