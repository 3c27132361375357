-- Each pool has a gate: an advisory lock that is held until the transaction ends. Draws share it, so
-- they never wait for each other. What takes indices out of use holds it alone.
CREATE OR REPLACE FUNCTION idmint.gate(pool_name text) RETURNS bigint LANGUAGE sql IMMUTABLE
RETURN hashtextextended(pool_name COLLATE "C", 1);

-- Passes the gate and gives the pool as it is then. A NULL identity matches any. The purposes:
--
--   read    shares the gate
--   draw    also refuses a retired pool, and a snapshot that misses an exclusion
--   change  also waits for other changes, of any pool; draws go on
--   halt    gives exclusive use: it waits for every transaction that has drawn, and holds up further draws
--   end     gives exclusive use to drop or retire the pool, so a retired one will do
--
-- These words are fixed, for a store and an edition of different releases pass them to each other.
CREATE OR REPLACE FUNCTION idmint.enter(pool_name text, pool_identity bytea, purpose text)
RETURNS idmint.pool
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    old_snapshot constant boolean := current_setting('transaction_isolation') NOT LIKE 'read%';
    pool idmint.pool;
BEGIN
    IF purpose = 'halt' AND old_snapshot THEN
        RAISE 'excluding values needs a READ COMMITTED transaction, since an older snapshot would miss some'
            USING ERRCODE = 'feature_not_supported',
                  HINT = 'Start with BEGIN ISOLATION LEVEL READ COMMITTED.';
    ELSIF purpose IN ('halt', 'end') THEN
        PERFORM pg_advisory_xact_lock(idmint.gate(pool_name));
    ELSE
        PERFORM pg_advisory_xact_lock_shared(idmint.gate(pool_name));
    END IF;

    IF purpose = 'change' THEN
        -- A draw may grow a pool, and a transaction may draw from pools in any order. With a lock for
        -- each pool, two that grow them would deadlock.
        PERFORM pg_advisory_xact_lock(hashtextextended('idmint', 3)),
                idmint.set_bookmark(0, 'changed', 'yes');
        -- A new row version, so that a later change under an older snapshot fails.
        UPDATE idmint.pool SET revision = revision WHERE name = pool_name RETURNING * INTO pool;
    ELSIF purpose = 'draw' AND old_snapshot THEN
        SELECT * INTO pool FROM idmint.pool WHERE name = pool_name FOR KEY SHARE;
    ELSE
        SELECT * INTO pool FROM idmint.pool WHERE name = pool_name;
    END IF;

    IF NOT FOUND THEN
        RAISE 'there is no pool named %', quote_nullable(left(pool_name, 80))
            USING ERRCODE = 'undefined_object';
    ELSIF pool.identity <> pool_identity THEN
        RAISE 'pool ''%'' was dropped, and another has its name now', pool_name
            USING ERRCODE = 'undefined_object';
    ELSIF pool.retired AND purpose NOT IN ('read', 'end') THEN
        RAISE 'pool ''%'' is retired: it was dumped to move to another store', pool_name
            USING ERRCODE = 'object_not_in_prerequisite_state';
    END IF;
    IF purpose <> 'read' THEN
        PERFORM idmint.commit_synchronously();
    END IF;
    RETURN pool;
END $$;

