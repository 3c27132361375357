-- Sequences hold what no rollback may undo. A pool's counter says how many positions have been taken, its anchor
-- where the latest setback was noticed, and its sweep how far draws have come among the indices that came back.

CREATE OR REPLACE FUNCTION idmint.sequence_name(kind text, pool_name text) RETURNS text LANGUAGE sql IMMUTABLE
RETURN 'idmint."' || kind || ':' || CASE WHEN length(pool_name) <= 56 THEN pool_name
    ELSE left(pool_name, 23) || '+' || left(encode(sha256(pool_name::bytea), 'hex'), 32) END || '"';

CREATE OR REPLACE FUNCTION idmint.sequence_names(pool_name text) RETURNS text[] LANGUAGE sql IMMUTABLE
RETURN ARRAY[idmint.sequence_name('pool', pool_name), idmint.sequence_name('anchor', pool_name), idmint.sequence_name('sweep', pool_name)];

CREATE OR REPLACE FUNCTION idmint.counter(pool_name text) RETURNS regclass LANGUAGE sql STABLE
RETURN to_regclass(idmint.sequence_name('pool', pool_name));

-- Also for a pool whose row came without them, by a restore of data alone or by logical replication.
CREATE OR REPLACE FUNCTION idmint.make_sequences(pool_name text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    name text;
BEGIN
    FOREACH name IN ARRAY idmint.sequence_names(pool_name) LOOP
        CONTINUE WHEN to_regclass(name) IS NOT NULL;
        BEGIN
            EXECUTE format('CREATE SEQUENCE %s MINVALUE 0', name);
            EXECUTE format('ALTER SEQUENCE %s OWNER TO %s', name,
                           (SELECT relowner::regrole FROM pg_class WHERE oid = 'idmint.pool'::regclass));
            PERFORM idmint.make_private(name::regclass);
        EXCEPTION WHEN duplicate_table OR unique_violation THEN
            LOCK TABLE idmint.visit IN ACCESS SHARE MODE; -- a new lock makes the session read the catalog again
        END;
    END LOOP;
END $$;

CREATE OR REPLACE FUNCTION idmint.peek(sequence regclass) RETURNS bigint LANGUAGE sql
RETURN coalesce(pg_sequence_last_value(sequence), 0);

CREATE OR REPLACE FUNCTION idmint.commit_synchronously() RETURNS text LANGUAGE sql
RETURN CASE WHEN current_setting('synchronous_commit') IN ('off', 'local')
            THEN set_config('synchronous_commit', 'on', true) END;

CREATE OR REPLACE FUNCTION idmint.unlock_sequences() RETURNS void LANGUAGE sql AS $$
    SELECT pg_advisory_unlock(1768189289, objid::integer) FROM pg_locks
    WHERE (locktype, classid, objsubid, pid) = ('advisory', 1768189289, 2, pg_backend_pid())
$$;

-- If the sequence stands from `low` to `high`, moves it to `target` and gives where it stood. Otherwise it gives NULL.
-- With `stops`, it moves to the next of those ascending distances from `low` instead.
--
-- Unlike nextval, setval leaves lastval() alone, goes any distance, and is logged each time, so the commit waits
-- until it is durable. The lock is held for these few statements only. The editions' draws take the same one.
CREATE OR REPLACE FUNCTION idmint.move(sequence regclass, low bigint, high bigint, target bigint, stops integer[] DEFAULT NULL)
RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    stood bigint;
BEGIN
    stood := CASE WHEN pg_advisory_lock(1768189289, sequence::oid::integer) IS NOT NULL THEN idmint.peek(sequence) END;
    stood := CASE WHEN stood BETWEEN low AND high
                  THEN stood + 0 * setval(sequence, coalesce(target, low + stops[width_bucket((stood - low)::integer, stops) + 1])) END;
    RETURN CASE WHEN pg_advisory_unlock(1768189289, sequence::oid::integer) THEN stood END;
EXCEPTION WHEN OTHERS OR query_canceled THEN
    PERFORM idmint.unlock_sequences();
    RAISE;
END $$;
