-- Noticing that the database is older than what a pool has issued.

CREATE OR REPLACE FUNCTION idmint.random_number() RETURNS bigint LANGUAGE sql
RETURN uuid_hash_extended(gen_random_uuid(), 0) & 9223372036854775807 | 1;

-- Both are IMMUTABLE so that the planner asks, once in a session.
CREATE OR REPLACE FUNCTION idmint.this_server() RETURNS bigint LANGUAGE plpgsql IMMUTABLE
AS $$ BEGIN RETURN (pg_control_system()).system_identifier; END $$;

CREATE OR REPLACE FUNCTION idmint.this_database() RETURNS bigint LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    server bigint := 0;
BEGIN
    IF has_function_privilege('pg_control_system()', 'EXECUTE') THEN
        server := idmint.this_server();
    END IF;
    RETURN (SELECT hashint8extended(oid::bigint, server) FROM pg_database WHERE datname = current_database());
END $$;

-- Another number after a crash, a promotion or any physical restore, and in a copy of the database.
CREATE OR REPLACE FUNCTION idmint.signs() RETURNS bigint LANGUAGE sql
RETURN idmint.this_database() # idmint.peek('idmint.era');

-- Where a pool lives. Its row comes from another transaction, and so has another xmin, after a logical restore or
-- logical replication. A pool whose `home` is not this has been set back.
CREATE OR REPLACE FUNCTION idmint.home(pool_name text) RETURNS bigint LANGUAGE plpgsql STABLE AS $$
DECLARE
    signs bigint := idmint.peek('idmint.era');
BEGIN
    -- Not idmint.signs, on which old and new sessions disagree once this right has been revoked or granted.
    IF has_function_privilege('pg_control_system()', 'EXECUTE') THEN
        signs := signs # idmint.this_server();
    END IF;
    RETURN hashtextextended((SELECT concat_ws(' ', (SELECT oid FROM pg_database WHERE datname = current_database()),
                                              idmint.counter(pool_name)::oid, sum(xmin::text::bigint))
                             FROM idmint.pool WHERE name = pool_name), signs) & 9223372036854775807;
END $$;

-- The position to go on from, where the counter says `taken`: that, unless rows prove it to be behind.
CREATE OR REPLACE FUNCTION idmint.true_position(pool idmint.pool, taken bigint) RETURNS bigint
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN greatest(taken, pool.taken, (SELECT CASE WHEN taken <= first THEN last END FROM idmint.ceiling
                                        WHERE pool_id = pool.id ORDER BY last DESC LIMIT 1));
END $$;

-- Moves the counter there if it was reset, restored by itself or never replicated, and gives where it stands.
CREATE OR REPLACE FUNCTION idmint.catch_up(pool idmint.pool) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    counter constant regclass := idmint.counter(pool.name);
    taken constant bigint := idmint.peek(counter);
    target bigint := greatest(taken, pool.taken);
BEGIN
    -- Serializable draws would conflict by reading each other's ceilings.
    IF current_setting('transaction_isolation') <> 'serializable' OR pool.home <> idmint.home(pool.name) THEN
        target := idmint.true_position(pool, taken);
    END IF;
    IF target > taken THEN
        PERFORM idmint.move(counter, taken, taken, target);
        RETURN idmint.catch_up(pool);
    END IF;
    RETURN taken;
END $$;

-- A prepared transaction outlasts a crash, and may be all that knows where the pool went after the one before. So whoever
-- notices a setback holds a lock that names the new home, and waits for the prepared transactions that hold another.
CREATE OR REPLACE FUNCTION idmint.await_prepared(pool idmint.pool, home bigint) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    origin constant integer := hashtext(pool.name || pool.home) & 2147483647;
    goal constant integer := home & 2147483647;
BEGIN
    BEGIN
        PERFORM pg_advisory_xact_lock(origin, objid::integer) FROM pg_locks
        WHERE (locktype, classid, objsubid) = ('advisory', origin::oid, 2) AND objid <> goal::oid AND pid IS NULL;
        RAISE SQLSTATE 'IDM02'; -- gives up those locks
    EXCEPTION WHEN SQLSTATE 'IDM02' THEN
    END;
    PERFORM pg_advisory_xact_lock_shared(origin, goal);
    IF current_setting('transaction_isolation') NOT LIKE 'read%'
       AND EXISTS (SELECT FROM pg_snapshot_xip(pg_current_snapshot()) AS missed WHERE pg_xact_status(missed) = 'committed') THEN
        RAISE 'pool ''%'' may have been set back after this transaction''s snapshot', pool.name USING ERRCODE = 'serialization_failure';
    END IF;
END $$;

-- The plan after a setback that is not on record. The first session to come writes the position into the anchor, marked
-- with the new home. From that, all work out the same plan, and none need wait for the first to commit.
-- A pool with scopes may lack its sequences.
CREATE OR REPLACE FUNCTION idmint.notice(pool idmint.pool, home bigint) RETURNS idmint.pool LANGUAGE plpgsql AS $$
DECLARE
    anchor constant regclass := to_regclass(idmint.sequence_name('anchor', pool.name));
    noted bigint;
    taken bigint;
BEGIN
    LOOP
        noted := idmint.peek(anchor);
        taken := idmint.catch_up(pool);
        EXIT WHEN noted # home BETWEEN pool.taken AND taken;
        IF anchor IS NULL OR idmint.move(anchor, noted, noted, taken # home) IS NOT NULL THEN
            RAISE WARNING 'pool ''%'' may have been set back, and goes on elsewhere in its order', pool.name
                USING DETAIL = 'The database was restored, copied or promoted, or it has recovered from a crash.',
                      HINT = 'Nothing needs to be done.';
        END IF;
        EXIT WHEN anchor IS NULL;
    END LOOP;
    pool := idmint.set_back(idmint.plan_at(pool, CASE WHEN anchor IS NOT NULL THEN noted # home END, false), home,
                            CASE pool.home WHEN 0 THEN 3 ELSE 1 END);
    pool.home := home;
    RETURN pool;
END $$;
