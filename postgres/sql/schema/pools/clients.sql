-- The operations of src/store/store.h that only clients use. A client whose role is no manager gets no key.

CREATE OR REPLACE FUNCTION idmint.record_of(caller name, pool idmint.pool) RETURNS idmint.pool_record LANGUAGE sql STABLE
RETURN ROW(pool.name, pool.identity, pool.lineage, CASE WHEN idmint.is_manager(caller) THEN pool.key END,
           pool.permutation_version, pool.warn_below, pool.grow_to, pool.retired, idmint.revision(pool), pool.mins, pool.maxes,
           coalesce(pool.format, ''), pool.setbacks, coalesce(extract(epoch FROM pool.setback_time), 0),
           CASE WHEN pool.setbacks > 0 THEN abs(pool.setback_cause) ELSE 0 END, pool.scoped,
           idmint.has_scopes(pool))::idmint.pool_record;

-- As pool_counts, without the number of scopes.
CREATE OR REPLACE FUNCTION idmint.counts_of(pool idmint.pool) RETURNS bigint[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT ARRAY[excluded, (SELECT count(*) FROM idmint.outside WHERE pool_id = pool.id) - cardinality(idmint.unplaced(pool)),
                         returned, released, remaining] FROM idmint.counts(pool));
END $$;

CREATE OR REPLACE FUNCTION idmint.load(caller idmint.caller, pool_name text, with_counts boolean,
                                       OUT record idmint.pool_record, OUT counts bigint[])
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET debug_print_plan = off AS $$
DECLARE
    pool idmint.pool := idmint.open(caller, pool_name, NULL, 'read');
BEGIN
    record := idmint.record_of(caller, pool);
    IF with_counts THEN
        counts := idmint.counts_of(pool) || coalesce(idmint.count_scopes(pool), 0);
    END IF;
END $$;

CREATE OR REPLACE FUNCTION idmint.load_scope(caller idmint.caller, pool_name text, pool_identity bytea, scope bytea, period date,
                                             with_contents boolean, OUT counts bigint[], OUT contents idmint.contents)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET debug_print_plan = off AS $$
DECLARE
    one constant idmint.pool := idmint.enter(idmint.open(caller, pool_name, pool_identity, 'read'), scope, period, false);
BEGIN
    counts := idmint.counts_of(one) || 0::bigint;
    IF with_contents THEN
        PERFORM idmint.require_manager(caller);
        contents := idmint.contents_of(one);
    END IF;
END $$;

-- A drawer's status must tell that some scope is low, so it gets one of those without its name.
CREATE OR REPLACE FUNCTION idmint.list_scopes(caller idmint.caller, pool_name text, pool_identity bytea, after bytea,
                                              after_period date, earliest date, below bigint, most bigint)
RETURNS TABLE (scope bytea, day bigint, remaining bigint)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET debug_print_plan = off AS $$
DECLARE
    pool constant idmint.pool := idmint.open(caller, pool_name, pool_identity, 'read');
    is_withheld constant boolean := NOT idmint.may_list(caller, pool);
BEGIN
    PERFORM idmint.require_lister(caller, pool) WHERE after IS NOT NULL OR (below <= pool.warn_below) IS NOT TRUE;
    RETURN QUERY
    SELECT CASE WHEN is_withheld THEN '(withheld)' ELSE name END, idmint.date_number(period)::bigint, pool.size - gone
    FROM idmint.scopes_of(pool, below, coalesce(earliest, '-infinity'), CASE WHEN is_withheld THEN 1 ELSE most END,
                          coalesce(after, ''), after_period);
END $$;

CREATE OR REPLACE FUNCTION idmint.drawers(caller idmint.caller, pool_name text) RETURNS SETOF text
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
    SELECT idmint.require_manager(caller);
    SELECT unnest(idmint.holders(drawers))::text COLLATE "C" FROM idmint.open(caller, pool_name, NULL, 'read') ORDER BY 1
$$;

-- It writes even if the pool is retired already: that commit may have given up waiting for its standby, and the dump
-- starts the pool's successor.
CREATE OR REPLACE FUNCTION idmint.retire(caller idmint.caller, pool_name text, if_active boolean) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    pool idmint.pool;
BEGIN
    PERFORM idmint.require_manager(caller);
    IF if_active OR ((idmint.find(pool_name)).pool).retired THEN
        pool := idmint.open(caller, pool_name, NULL, 'end');
        pool.retired := true;
        PERFORM idmint.save(pool, true);
    END IF;
END $$;

-- A witness is two arrays. `seen` has its steps, setbacks, reused indices and last resort, as in src/store/progress.h,
-- and `reached` its runs.
CREATE OR REPLACE FUNCTION idmint.is_behind(pool idmint.pool, visit idmint.visit, seen bigint[], reached bigint[])
RETURNS boolean LANGUAGE sql IMMUTABLE
RETURN seen[1] > visit.steps OR seen[3] > visit.reused
       OR NOT idmint.has_scopes(pool) AND int8multirange(VARIADIC idmint.from_runs(reached)) && idmint.ahead(pool);

-- A witness knows no scope's indices. It takes every range for used, and so brings back those that a setback loses.
CREATE OR REPLACE FUNCTION idmint.reached(pool idmint.pool) RETURNS bigint[] LANGUAGE sql IMMUTABLE
RETURN CASE WHEN idmint.has_scopes(pool) THEN ARRAY[0, pool.size]
            ELSE idmint.to_runs(int8multirange(int8range(0, pool.size)) - idmint.ahead(pool)) END;

-- Counts a step, and gives the first of the two arrays as it is then.
CREATE OR REPLACE FUNCTION idmint.take_step(pool idmint.pool, visit idmint.visit) RETURNS bigint[] LANGUAGE plpgsql AS $$
BEGIN
    UPDATE idmint.visit AS kept
    SET (steps, reused, last_resort, tickets, released, counted)
      = (visit.steps + 1, visit.reused, visit.last_resort, visit.tickets, visit.released, visit.counted)
    WHERE pool_id = pool.id;
    RETURN ARRAY[visit.steps + 1, pool.setbacks, visit.reused, visit.last_resort];
END $$;

-- From `fewest` to `most` indices, or none. For a client with no key the runs count through the ranges in ascending order
-- of value, so they tell nothing of the pool's order.
CREATE OR REPLACE FUNCTION idmint.reserve(
    caller idmint.caller, pool_name text, pool_identity bytea, is_keyless boolean, fewest bigint, most bigint,
    old_ticket bigint, seen bigint[], seen_reached bigint[], scope bytea DEFAULT NULL, period date DEFAULT NULL,
    OUT behind boolean, OUT runs bigint[], OUT remaining bigint, OUT revision bigint, OUT ticket bigint,
    OUT progress bigint[], OUT reached bigint[], OUT recent bigint[], OUT has_unplaced boolean)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET debug_print_plan = off
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    pool idmint.pool := idmint.open(caller, pool_name, pool_identity, 'read');
    whole idmint.pool := pool;
    visit idmint.visit;
    returned int8range[];
    fresh record;
    last int8range[];
    taken int8range[];
    total bigint;
    -- Tickets are kept in a series that an exclusion ends, with no lock, if their blocks may hold what it was given.
    series constant bigint := (SELECT coalesce(max(additions), 0) << 32 FROM idmint.last_change WHERE pool_id = pool.id);
BEGIN
    IF NOT is_keyless THEN
        PERFORM idmint.require_manager(caller);
    ELSIF to_regnamespace('idmint_internal') IS NULL THEN
        RAISE 'role "%" may not read keys, so the server must draw for it; install the extension or the plain SQL edition',
            caller USING ERRCODE = 'insufficient_privilege', HINT = 'See idmint sql postgres --help.';
    ELSIF fewest > 1000000 THEN
        RAISE 'a role that may only draw gets at most 1000000 values at once, not %', fewest
            USING ERRCODE = 'program_limit_exceeded';
    ELSIF period IS NOT NULL AND idmint_internal.code_period(pool.format, period) <> period THEN
        RAISE '% names no period of pool ''%''', period, pool_name USING ERRCODE = 'invalid_parameter_value';
    ELSE
        most := fewest;
    END IF;
    behind := pool.setback_cause < 0 AND NOT pool.retired;
    IF NOT behind THEN
        -- The scope first, so that clients of other scopes do not wait for its holder.
        PERFORM idmint.enter(idmint.open(caller, pool_name, pool_identity, 'draw'), scope, period, true) WHERE idmint.has_scopes(pool);
        SELECT * INTO visit FROM idmint.visit WHERE pool_id = pool.id FOR UPDATE;
        whole := idmint.open(caller, pool_name, pool_identity, 'draw');
        behind := idmint.is_behind(whole, visit, seen, seen_reached);
    END IF;
    pool := idmint.enter(whole, scope, period, NOT behind);
    has_unplaced := pool.id < 0 AND idmint.unplaced(pool) <> idmint.covered(pool);
    -- Counting released indices means reading them, so a count of many serves for a few seconds.
    IF (pool.id > 0 AND visit.released > 1000 + 2.0 * fewest AND visit.counted > now() - interval '5 s') IS NOT TRUE THEN
        SELECT released, now() INTO visit.released, visit.counted FROM idmint.count_back(pool);
    END IF;
    remaining := idmint.count_fresh(pool) + visit.released
                 + (SELECT coalesce(sum(count), 0) FROM idmint.returned WHERE pool_id = pool.id AND setbacks >= 0
                      AND idmint.is_free(pool_id, xmin, xmax, rank, (SELECT idmint.swept(pool.name))));
    revision := idmint.revision(whole);
    IF behind OR has_unplaced OR remaining < fewest THEN
        RETURN;
    END IF;

    returned := idmint.take_returned(pool, most, pool.setbacks);
    fresh := idmint.take_fresh(caller, pool, most - idmint.size_of(int8multirange(VARIADIC returned)));
    remaining := remaining + ((fresh.pool).size - pool.size); -- it may have grown
    pool := fresh.pool;
    total := idmint.size_of(int8multirange(VARIADIC returned || fresh.taken));
    last := idmint.take_returned(pool, most - total, 0);
    total := total + idmint.size_of(int8multirange(VARIADIC last));
    last := last || idmint.take_ranked(pool, fewest - total);
    visit.released := visit.released - greatest(fewest - total, 0);
    taken := returned || fresh.taken || last;
    total := idmint.size_of(int8multirange(VARIADIC taken));
    IF total < fewest THEN
        -- Draws in SQL got there first. The counter cannot go back, so what it gave is returned.
        PERFORM idmint.add_returned(pool, int8multirange(VARIADIC returned || fresh.taken), pool.setbacks),
                idmint.add_returned(pool, int8multirange(VARIADIC last), -1);
        remaining := total;
        RETURN;
    END IF;

    remaining := greatest(remaining - total, 0);
    PERFORM idmint.leave(whole, scope, period, pool);
    whole := CASE WHEN idmint.has_scopes(whole) THEN whole ELSE pool END;
    revision := idmint.revision(whole);
    ticket := CASE WHEN total > fewest THEN idmint.random_number() % 4294967296 ELSE 0 END;
    -- With all places taken, the oldest holder loses its ticket, which costs a gap at worst.
    visit.tickets := (array_remove(array_remove((ticket + series) || visit.tickets, old_ticket + series), series))[:256];
    IF NOT idmint.has_scopes(whole) THEN
        visit.reused := visit.reused + idmint.size_of(int8multirange(VARIADIC returned || last));
        visit.last_resort := CASE WHEN last = '{}' THEN visit.last_resort ELSE visit.reused END;
        recent := CASE WHEN cardinality(last) <= 1024 AND NOT is_keyless THEN idmint.to_runs(returned || last) END;
    END IF;
    progress := idmint.take_step(whole, visit);
    reached := idmint.reached(whole);
    IF is_keyless THEN
        taken := ARRAY(
            SELECT int8range(start + (value - min), start + (value - min) + 1)
            FROM unnest(idmint.values_at(pool, ARRAY(SELECT generate_series(lower(run), upper(run) - 1) FROM unnest(taken) AS run)))
                     WITH ORDINALITY AS each (value, turn), unnest(pool.mins, pool.maxes, pool.starts) AS ranges (min, max, start)
            WHERE value BETWEEN min AND max ORDER BY turn);
    END IF;
    runs := idmint.to_runs(taken);
END $$;

-- Takes out what the witness has seen, and after a setback goes on elsewhere. `mode` is as recovery_mode, and `recent` has
-- the runs that the witness saw reused last. `skipped` counts all that goes, and the returned and released among it.
CREATE OR REPLACE FUNCTION idmint.recover(
    caller idmint.caller, pool_name text, pool_identity bytea, mode bigint, seen bigint[], seen_reached bigint[],
    recent bigint[], OUT behind boolean, OUT cause bigint, OUT new_setbacks bigint, OUT skipped bigint[],
    OUT progress bigint[], OUT reached bigint[])
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET debug_print_plan = off AS $$
DECLARE
    passed int8multirange;
    pool idmint.pool;
    noticed bigint;
    visit idmint.visit;
    purpose text := 'read';
    needed text;
    reused int8multirange := '{}';
    unknown bigint;
BEGIN
    PERFORM idmint.require_manager(caller) WHERE mode = 2;
    -- It halts the pool only if the current run must change, which it knows only once it has looked. Before it takes a
    -- stronger lock it gives up the others, or two that recover at once would deadlock.
    LOOP
        BEGIN
            PERFORM FROM idmint.visit WHERE pool_id = pool.id AND purpose = 'change' FOR UPDATE;
            pool := idmint.open(CASE purpose WHEN 'read' THEN caller ELSE current_user END, pool_name, pool_identity, purpose);
            passed := CASE WHEN idmint.has_scopes(pool) THEN '{}' ELSE int8multirange(VARIADIC idmint.from_runs(seen_reached)) END;
            noticed := coalesce(noticed, greatest(-pool.setback_cause, 0));
            SELECT * INTO visit FROM idmint.visit WHERE pool_id = pool.id;
            behind := idmint.is_behind(pool, visit, seen, seen_reached);
            cause := CASE WHEN mode = 2 THEN 4 WHEN behind AND noticed = 0 AND seen[2] >= pool.setbacks THEN 2 ELSE 0 END;
            behind := behind OR cause + noticed > 0;
            EXIT WHEN mode = 0 OR NOT behind OR purpose = 'halt';
            PERFORM idmint.require_manager(caller) WHERE NOT idmint.may(caller, pool.drawers);
            -- Nothing proves what a witness says. Each setback slows every scope, and a count near its limit stops the pool.
            IF (1e18 < ANY (seen) OR idmint.has_scopes(pool)
                AND greatest(pool.setbacks + (cause > 0)::integer, seen[2]) > greatest(pool.setbacks, 256)) AND NOT idmint.is_manager(caller) THEN
                RAISE 'role "%" may not report so many setbacks or draws of pool ''%''; have a manager draw from it once, '
                      'with this client''s state directory', caller, pool_name USING ERRCODE = 'insufficient_privilege';
            END IF;
            needed := CASE WHEN cause > 0 OR pool.setback_cause >= 0 AND int8range(idmint.cursor(pool), pool.run_end) && passed
                           THEN 'halt' ELSE 'change' END;
            EXIT WHEN needed = purpose;
            purpose := needed;
            RAISE SQLSTATE 'IDM02';
        EXCEPTION WHEN SQLSTATE 'IDM02' THEN
        END;
    END LOOP;
    new_setbacks := greatest(pool.setbacks, seen[2]) + 1;

    -- Where the witness knows how many were reused but not which, all that can be among them go.
    IF seen[3] > visit.reused THEN
        unknown := seen[3] - visit.reused - (SELECT coalesce(sum(upper(run) - lower(run)), 0) FROM unnest(idmint.from_runs(recent)) AS run);
        reused := (SELECT coalesce(range_agg(int8range(lower(run) + greatest(0, -unknown - before)::bigint, upper(run))), '{}')
                   FROM (SELECT run, sum(upper(run) - lower(run)) OVER (ORDER BY at) - (upper(run) - lower(run)) AS before
                         FROM unnest(idmint.from_runs(recent)) WITH ORDINALITY AS each (run, at)) AS counted
                   WHERE before + (upper(run) - lower(run)) > -unknown)
                + (SELECT coalesce(range_agg(run), '{}') FROM idmint.pieces(pool, int8multirange(int8range(0, pool.size)))
                   WHERE unknown > 0 AND (setbacks >= pool.setbacks - (noticed > 0 AND mode > 0)::integer OR seen[4] > visit.reused));
    END IF;
    SELECT ARRAY[idmint.count_fresh(pool) - idmint.count_fresh(idmint.without(pool, passed)) + returned + released, returned, released]
    INTO skipped FROM (SELECT coalesce(idmint.size_of(range_agg(run) FILTER (WHERE setbacks >= 0) * reused), 0) AS returned,
                              count(*) FILTER (WHERE setbacks < 0) AS released
                       FROM idmint.pieces(pool, reused) WHERE NOT is_taken) AS counts;
    IF purpose <> 'read' THEN
        PERFORM idmint.remove_returned(pool, reused);
        pool := idmint.plan_at(idmint.without(pool, passed), pool.taken, false);
        pool.setbacks := greatest(pool.setbacks, seen[2] + (noticed > 0)::integer);
        WHILE idmint.has_scopes(pool) AND cardinality(pool.moves) < 2 * pool.setbacks LOOP -- only the witness knows of these
            pool.moves := pool.moves || ARRAY[pool.size, 9223372036854775807];
        END LOOP;
        IF cause > 0 THEN
            pool := idmint.set_back(pool, idmint.random_number(), cause::integer);
        END IF;
        PERFORM idmint.save(pool, purpose = 'halt');
        SELECT pool_id, greatest(steps, seen[1]), greatest(kept.reused, seen[3]), greatest(last_resort, seen[4]), tickets
        INTO visit FROM idmint.visit AS kept WHERE pool_id = pool.id;
        progress := idmint.take_step(pool, visit);
        reached := idmint.reached(pool);
        new_setbacks := pool.setbacks;
    END IF;
    cause := CASE cause WHEN 0 THEN noticed ELSE cause END;
END $$;

CREATE OR REPLACE FUNCTION idmint.give_back(caller idmint.caller, pool_name text, pool_identity bytea, runs bigint[],
                                            ticket bigint, scope bytea DEFAULT NULL, period date DEFAULT NULL)
RETURNS void LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET debug_print_plan = off AS $$
DECLARE
    whole idmint.pool := idmint.open_at(caller, pool_name, pool_identity, 'read', '{}');
    pool idmint.pool;
    indices int8multirange := int8multirange(VARIADIC idmint.from_runs(runs));
    has_ticket boolean;
    series bigint;
BEGIN
    IF NOT idmint.has_scopes(whole) THEN
        PERFORM pg_advisory_xact_lock(hashtextextended(pool_name, 5)); -- see idmint.release
        PERFORM FROM idmint.visit WHERE pool_id = whole.id FOR UPDATE;
    END IF;
    whole := idmint.open(caller, pool_name, pool_identity, 'draw');
    -- An exclusion that has yet to commit may end the series too.
    IF ticket <> 0 AND NOT idmint.has_scopes(whole) AND pg_try_advisory_xact_lock_shared(idmint.exclusion_lock(pool_name)) THEN
        SELECT coalesce(max(additions), 0) << 32 INTO series FROM idmint.last_change WHERE pool_id = whole.id;
        UPDATE idmint.visit SET tickets = array_remove(tickets, ticket + series)
        WHERE pool_id = whole.id AND ticket + series = ANY (tickets) RETURNING true INTO has_ticket;
    END IF;
    pool := idmint.enter(whole, scope, period, true);
    indices := indices * int8multirange(int8range(0, pool.size)) - idmint.ahead(pool);
    PERFORM idmint.add_returned(pool, indices - idmint.excluded_among(pool, indices)
                                      - (SELECT coalesce(range_agg(run), '{}') FROM idmint.pieces(pool, indices)), pool.setbacks)
    WHERE has_ticket OR ticket = 0;
    PERFORM idmint.leave(whole, scope, period, pool);
END $$;

CREATE OR REPLACE FUNCTION idmint.open_at(caller name, pool_name text, pool_identity bytea, purpose text, indices bigint[])
RETURNS idmint.pool LANGUAGE plpgsql AS $$
DECLARE
    pool idmint.pool;
BEGIN
    PERFORM idmint.require_manager(caller);
    pool := idmint.open(caller, pool_name, pool_identity, purpose);
    IF pool.size <= ANY (indices) THEN
        RAISE 'pool ''%'' has no position %', pool_name, indices[cardinality(indices)] USING ERRCODE = 'invalid_parameter_value';
    END IF;
    RETURN pool;
END $$;

CREATE OR REPLACE FUNCTION idmint.release_indices(caller idmint.caller, pool_name text, pool_identity bytea, indices bigint[],
                                                  scope bytea DEFAULT NULL, period date DEFAULT NULL)
RETURNS bigint LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET work_mem = '64MB'
RETURN idmint.release(caller, idmint.open_at(caller, pool_name, pool_identity, 'draw', '{}'), scope, period, idmint.set_of(indices));

CREATE OR REPLACE FUNCTION idmint.locate_index(caller idmint.caller, pool_name text, pool_identity bytea, index bigint,
                                               scope bytea DEFAULT NULL, period date DEFAULT NULL)
RETURNS bigint LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
RETURN idmint.state_of(idmint.enter(idmint.open_at(caller, pool_name, pool_identity, 'read', ARRAY[index]), scope, period, false),
                       index);

-- Gives no row, and changes nothing, if the revision has moved on. `placed` are outside values that `indices` stand for.
CREATE OR REPLACE FUNCTION idmint.exclude_indices(caller idmint.caller, pool_name text, pool_identity bytea,
                                                  seen_revision bigint, indices bigint[], numbers bigint[],
                                                  placed bigint[] DEFAULT '{}', scope bytea DEFAULT NULL, period date DEFAULT NULL)
RETURNS TABLE (added bigint, known bigint, outside bigint, issued bigint)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET work_mem = '64MB' SET enable_seqscan = off AS $$
DECLARE
    pool idmint.pool;
    one idmint.pool;
BEGIN
    PERFORM idmint.require_manager(caller), idmint.lock_exclusions(pool_name);
    -- Other clients wait, so that the counts are exact.
    pool := idmint.open(caller, pool_name, pool_identity, 'read');
    PERFORM FROM idmint.visit WHERE pool_id = pool.id AND NOT idmint.has_scopes(pool) FOR UPDATE;
    IF idmint.revision(idmint.open(caller, pool_name, pool_identity, 'draw')) = seen_revision THEN
        pool := idmint.open_at(caller, pool_name, pool_identity, 'draw', indices);
        one := idmint.enter(pool, scope, period, true);
        DELETE FROM idmint.outside WHERE pool_id = one.id AND value = ANY (placed);
        RETURN QUERY SELECT * FROM idmint.exclude(one, idmint.set_of(indices), numbers, false);
        PERFORM idmint.leave(pool, scope, period, one);
    END IF;
END $$;

CREATE OR REPLACE FUNCTION idmint.outside_values(caller idmint.caller, pool_name text, pool_identity bytea, min bigint, max bigint,
                                                 scope bytea DEFAULT NULL, period date DEFAULT NULL)
RETURNS bigint[] LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
RETURN (SELECT ARRAY(SELECT value FROM idmint.outside WHERE pool_id = pool.id AND value BETWEEN min AND max ORDER BY 1)
        FROM idmint.open_at(caller, pool_name, pool_identity, 'read', '{}') AS whole, LATERAL (
            SELECT CASE WHEN scope IS NULL AND period IS NULL THEN whole.id ELSE (idmint.enter(whole, scope, period, false)).id END AS id
        OFFSET 0) AS pool);
