-- Reading and changing a pool's row.

-- An advisory lock that lasts until the transaction ends. Every use of a pool shares its gate.
CREATE OR REPLACE FUNCTION idmint.gate(pool_name text) RETURNS bigint LANGUAGE sql IMMUTABLE
RETURN hashtextextended(pool_name COLLATE "C", 1);

-- The pool's latest recorded plan, and where it lives now. Of two pools with one name, the later to arrive counts.
-- A dump of both brings them at once, and then it is the one that was drawn from last. With scopes, that is the one that
-- last noticed a setback, or else the fuller.
CREATE OR REPLACE FUNCTION idmint.find(pool_name text, OUT pool idmint.pool, OUT home bigint)
LANGUAGE plpgsql STABLE AS $$
DECLARE
    later idmint.pool;
BEGIN
    SELECT kept.* INTO pool FROM idmint.pool AS kept WHERE name = pool_name
    ORDER BY min(age(xmin)) OVER (PARTITION BY id),
             CASE WHEN count(*) OVER (PARTITION BY age(xmin)) > 1
                  THEN coalesce((SELECT max(last) FROM idmint.ceiling WHERE pool_id = kept.id),
                                (SELECT extract(epoch FROM max(setback_time)) * 1e20 FROM idmint.step
                                 WHERE id = kept.id AND moves <> '{}'),
                                (SELECT sum(gone) FROM idmint.scope WHERE pool_id = kept.id)) END DESC NULLS LAST,
             revision DESC LIMIT 1;
    SELECT * INTO later FROM idmint.step WHERE (id, revision) = (pool.id, pool.revision)
    ORDER BY setbacks DESC, run_start DESC, size DESC LIMIT 1;
    IF FOUND THEN
        pool := later;
    END IF;
    -- A standby cannot read the era, and issues nothing.
    home := CASE WHEN pool.id IS NULL OR pg_is_in_recovery() THEN pool.home ELSE idmint.home(pool_name) END;
END $$;

-- The pool as it is now, without a word of it being written. A NULL `taken` is read from the counter.
CREATE OR REPLACE FUNCTION idmint.foresee(pool idmint.pool, home bigint, taken bigint) RETURNS idmint.pool
LANGUAGE plpgsql AS $$
BEGIN
    taken := coalesce(taken, idmint.peek(idmint.counter(pool.name)));
    pool := idmint.plan_at(pool, CASE home WHEN pool.home THEN taken ELSE idmint.true_position(pool, taken) END, false);
    IF home <> pool.home THEN
        pool.setback_cause := CASE pool.home WHEN 0 THEN -3 ELSE -1 END; -- negative until it is noticed
    END IF;
    RETURN pool;
END $$;

CREATE OR REPLACE FUNCTION idmint.note_change(pool idmint.pool, is_addition boolean) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    UPDATE idmint.last_change SET writer = pg_current_xact_id(), additions = additions + is_addition::integer,
                                  last_to_add = CASE WHEN is_addition THEN pg_current_xact_id() END
    WHERE pool_id = pool.id AND CASE WHEN is_addition THEN last_to_add ELSE writer END IS DISTINCT FROM pg_current_xact_id();
END $$;

-- For a transaction with one snapshot. A row that it sees has a committed xmax only if it has missed a change.
CREATE OR REPLACE FUNCTION idmint.require_snapshot(pool_name text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    oldest constant bigint := pg_snapshot_xmin(pg_current_snapshot())::text;
BEGIN
    IF EXISTS (SELECT FROM idmint.last_change, LATERAL (SELECT (last_change.xmax::text::bigint - oldest) & 4294967295 AS later) AS age
               WHERE pool_id = ANY (ARRAY(SELECT id FROM idmint.pool WHERE name = pool_name))
                 AND CASE WHEN NOT last_change.xmax = 0 AND later < 2147483648
                          THEN pg_xact_status((oldest + later)::text::xid8) = 'committed' END) THEN
        RAISE 'pool ''%'' was changed after this transaction''s snapshot', pool_name USING ERRCODE = 'serialization_failure';
    END IF;
END $$;

-- For work that could overlook what draws in scopes have added since a transaction's snapshot.
CREATE OR REPLACE FUNCTION idmint.require_read_committed(pool_name text) RETURNS void LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF current_setting('transaction_isolation') NOT LIKE 'read%' THEN
        RAISE 'this change to pool ''%'' needs a READ COMMITTED transaction', pool_name USING ERRCODE = 'feature_not_supported';
    END IF;
END $$;

-- Gives the pool as it is now, to a manager or to whom the purpose allows. A NULL identity matches any. A function that
-- holds a pool for one who is no manager must turn debug_print_plan off, since a plan would show the key.
--
--   read     writes nothing; also for drawers and pg_monitor
--   draw     notices a setback, and records the plan that it gives; also for drawers
--   grow     the same, and grows a pool whose positions are used up
--   change   for idmint.save, with a plan whose current run stays as it is, so draws from that go on
--   halt     for any other change: it waits for every transaction that has used the pool, and holds up further ones
--   end      the same, and a retired pool will do
--   any      the same, and so will a dropped one
CREATE OR REPLACE FUNCTION idmint.open(caller name, pool_name text, pool_identity bytea, purpose text)
RETURNS idmint.pool LANGUAGE plpgsql AS $$
DECLARE
    is_change constant boolean := purpose IN ('change', 'halt', 'end', 'any');
    is_locked boolean := is_change;
    kept record;
    pool idmint.pool;
BEGIN
    IF is_change THEN
        PERFORM idmint.require_manager(caller);
        PERFORM CASE purpose WHEN 'change' THEN pg_advisory_xact_lock_shared(idmint.gate(pool_name))
                             ELSE pg_advisory_xact_lock(idmint.gate(pool_name)) END;
        PERFORM FROM idmint.pool WHERE name = pool_name FOR NO KEY UPDATE;
    ELSE
        PERFORM pg_advisory_xact_lock_shared(idmint.gate(pool_name)), CASE WHEN purpose <> 'read' THEN idmint.mend_privileges() END;
        IF purpose <> 'read' AND current_setting('transaction_isolation') NOT LIKE 'read%' THEN
            PERFORM idmint.require_snapshot(pool_name);
        END IF;
    END IF;
    LOOP
        kept := idmint.find(pool_name);
        pool := kept.pool;
        IF pool.id IS NULL OR pool.dropped AND purpose <> 'any' THEN
            RAISE 'there is no pool named %', quote_nullable(left(pool_name, 80))
                || CASE WHEN pool.dropped THEN ': it was dropped' ELSE '' END USING ERRCODE = 'undefined_object';
        ELSIF NOT (idmint.may(caller, pool.drawers) OR purpose = 'read' AND pg_has_role(caller, 'pg_monitor', 'USAGE') IS TRUE) THEN
            RAISE 'role "%" may not draw from pool ''%''', caller, pool_name USING ERRCODE = 'insufficient_privilege',
                HINT = format('A manager can run: SELECT idmint_grant(%L, %L);', pool_name, caller);
        ELSIF pool.identity <> pool_identity THEN
            RAISE 'pool ''%'' was dropped, and another has its name now', pool_name USING ERRCODE = 'undefined_object';
        ELSIF purpose = 'read' THEN
            RETURN idmint.foresee(pool, kept.home, NULL);
        ELSIF pool.retired AND purpose NOT IN ('end', 'any') THEN
            RAISE 'pool ''%'' is retired: it was dumped to move to another store', pool_name
                USING ERRCODE = 'object_not_in_prerequisite_state';
        ELSIF is_change AND idmint.has_scopes(pool) AND idmint.room(pool) > 0 AND idmint.counter(pool_name) IS NULL THEN
            PERFORM idmint.require_read_committed(pool_name);
        END IF;
        IF pool.home = kept.home OR is_locked THEN
            IF pool.home <> kept.home THEN
                PERFORM idmint.move('idmint.era', 0, 0, idmint.random_number());
                PERFORM idmint.make_sequences(pool_name) WHERE NOT idmint.has_scopes(pool); -- others would wait for that
                CONTINUE WHEN idmint.home(pool_name) <> kept.home;
                IF current_setting('max_prepared_transactions') <> '0' THEN
                    PERFORM idmint.await_prepared(pool, kept.home);
                    CONTINUE WHEN ((idmint.find(pool_name)).pool).home <> pool.home;
                END IF;
                pool := idmint.notice(pool, kept.home);
            END IF;
            pool := idmint.plan_at(pool, idmint.catch_up(pool), purpose = 'grow');
            EXIT WHEN is_change OR (pool.setbacks, pool.run_start, pool.run_first, pool.size)
                = ((kept.pool).setbacks, (kept.pool).run_start, (kept.pool).run_first, (kept.pool).size);
            IF is_locked THEN
                INSERT INTO idmint.step SELECT (pool).*;
                EXIT;
            END IF;
        END IF;
        -- A further plan must follow from the row's latest version. Draws share this lock.
        PERFORM FROM idmint.pool WHERE name = pool_name FOR SHARE;
        is_locked := true;
    END LOOP;
    PERFORM idmint.commit_synchronously();
    RETURN pool;
END $$;

-- What clients compare: it rises with each change to the settings, the ranges or the outside values.
CREATE OR REPLACE FUNCTION idmint.revision(pool idmint.pool) RETURNS bigint LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN pool.revision + cardinality(pool.mins) + pool.setbacks
           + (SELECT coalesce(max(additions), 0) FROM idmint.last_change WHERE pool_id = pool.id);
END $$;

CREATE OR REPLACE FUNCTION idmint.save(pool idmint.pool, halted boolean) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    -- By a random amount: after a restore, a revision that a client remembers must not stand for other ranges.
    pool.revision := idmint.revision(pool) + 1 + idmint.random_number() % 16777216;
    DELETE FROM idmint.step WHERE id = pool.id;
    PERFORM idmint.note_change(pool, false) WHERE halted;
    IF (SELECT count(*) FROM idmint.pool AS kept WHERE name = pool.name) <> 1 THEN
        DELETE FROM idmint.pool AS kept WHERE name = pool.name;
        INSERT INTO idmint.pool SELECT (pool).*;
    ELSE
        UPDATE idmint.pool AS kept
        SET (warn_below, grow_to, drawers, revision, mins, maxes, starts, size, taken, run_start, run_first, run_end,
             waiting, setbacks, setback_time, setback_cause, retired, dropped, moves)
          = (pool.warn_below, pool.grow_to, pool.drawers, pool.revision, pool.mins, pool.maxes, pool.starts, pool.size,
             pool.taken, pool.run_start, pool.run_first, pool.run_end, pool.waiting, pool.setbacks, pool.setback_time,
             pool.setback_cause, pool.retired, pool.dropped, pool.moves)
        WHERE name = pool.name;
    END IF;
    PERFORM idmint.move('idmint.era', 0, 0, idmint.random_number()), idmint.commit_synchronously();
    pool.home := idmint.home(pool.name);
    UPDATE idmint.pool AS kept SET home = pool.home WHERE name = pool.name;
    -- A second change in one transaction leaves the xmin as it was, so the pages made in between would pass for sound.
    UPDATE idmint.page SET versions = NULL
    WHERE name = pool.name AND versions = ARRAY(SELECT xmin FROM idmint.pool AS kept WHERE name = pool.name);
END $$;
