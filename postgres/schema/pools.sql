-- Making, changing and dropping pools.

-- It rises by a random amount: after a restore from a backup, a revision that a client remembers must
-- not come to stand for other ranges.
CREATE OR REPLACE FUNCTION idmint.next_revision(revision bigint) RETURNS bigint LANGUAGE sql
RETURN revision + 1 + (uuid_hash(gen_random_uuid()) & 16777215);

CREATE OR REPLACE FUNCTION idmint.check_range(pool idmint.pool, min bigint, max bigint) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    clash constant text := (SELECT low || '..' || high FROM unnest(pool.mins, pool.maxes) AS old (low, high)
                            WHERE low <= max AND high >= min LIMIT 1);
BEGIN
    IF (min <= max) IS NOT TRUE THEN
        RAISE 'the range %..% holds no values', min, max USING ERRCODE = 'invalid_parameter_value';
    ELSIF clash IS NOT NULL THEN
        RAISE 'the range %..% overlaps % of pool ''%'', which would repeat values',
            min, max, clash, pool.name USING ERRCODE = 'object_not_in_prerequisite_state';
    ELSIF cardinality(pool.mins) = 256 THEN
        RAISE 'pool ''%'' has 256 ranges, the most there can be', pool.name
            USING ERRCODE = 'program_limit_exceeded';
    ELSIF max::numeric - min + 1 + pool.size > 9223372036854775807 THEN
        RAISE 'with %..%, pool ''%'' would hold more than 2^63 - 1 values', min, max, pool.name
            USING ERRCODE = 'program_limit_exceeded';
    END IF;
END $$;

CREATE OR REPLACE FUNCTION idmint.append_range(pool idmint.pool, min bigint, max bigint)
RETURNS idmint.pool
LANGUAGE plpgsql AS $$
DECLARE
    pool_id constant integer := pool.id;
BEGIN
    PERFORM idmint.check_range(pool, min, max);
    UPDATE idmint.pool
    SET mins = mins || min, maxes = maxes || max, starts = starts || size,
        cursors = cursors || idmint.new_sequence('cursor', 0), size = size + (max - min + 1),
        revision = idmint.next_revision(revision)
    WHERE id = pool_id RETURNING * INTO pool;
    RETURN pool;
END $$;

-- Makes a new pool, or restores one. `unused` has the runs of returned indices.
CREATE OR REPLACE FUNCTION idmint.create_pool(
    pool_name text, pool_identity bytea, pool_key bytea, permutation bigint, warn_below numeric,
    grow_to bigint, mins bigint[], maxes bigint[], cursor bigint DEFAULT 0,
    excluded bigint[] DEFAULT '{}', outside bigint[] DEFAULT '{}', unused bigint[] DEFAULT '{}',
    released bigint[] DEFAULT '{}', retired boolean DEFAULT false)
RETURNS void LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
SET work_mem = '64MB' AS $$
DECLARE
    pool idmint.pool;
BEGIN
    IF (pool_name COLLATE "C" ~ '^[A-Za-z0-9_][A-Za-z0-9_.-]{0,62}$') IS NOT TRUE THEN
        RAISE '% cannot name a pool', quote_nullable(left(pool_name, 80))
            USING ERRCODE = 'invalid_parameter_value',
                  HINT = 'Use 1 to 63 ASCII letters, digits, "_", "-" or ".", and start with neither of the last two.';
    END IF;
    PERFORM idmint.commit_synchronously();
    INSERT INTO idmint.pool (name, identity, key, permutation_version, warn_below, grow_to, retired, permit)
    VALUES (pool_name, pool_identity, pool_key, permutation, warn_below, grow_to, retired,
            idmint.new_sequence('permit', 0))
    ON CONFLICT (name) DO NOTHING RETURNING * INTO pool;
    IF NOT FOUND THEN
        RAISE 'a pool named ''%'' exists already', pool_name USING ERRCODE = 'duplicate_object';
    END IF;

    INSERT INTO idmint.give_back_turn VALUES (pool.id);
    FOR place IN 1..cardinality(mins) LOOP
        pool := idmint.append_range(pool, mins[place], maxes[place]);
    END LOOP;
    IF cursor > 0 THEN
        PERFORM idmint.replace_cursor(pool, cursor);
    END IF;
    PERFORM idmint.add_to_list(pool.id, false, excluded), idmint.add_to_list(pool.id, true, outside),
            idmint.add_returned(pool.id, false, idmint.from_runs(unused)),
            idmint.add_returned(pool.id, true, idmint.from_runs(released));
END $$;

-- Gives false, and changes nothing, if the revision has moved on.
CREATE OR REPLACE FUNCTION idmint.extend(pool_name text, pool_identity bytea, seen_revision bigint,
                                         min bigint, max bigint, excluded bigint[])
RETURNS boolean LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
SET work_mem = '64MB' AS $$
DECLARE
    pool constant idmint.pool := idmint.enter(pool_name, pool_identity, 'change');
BEGIN
    IF pool.revision <> seen_revision THEN
        RETURN false;
    END IF;
    PERFORM idmint.append_range(pool, min, max);
    PERFORM idmint.rewrite_list(pool.id, true, min, max, false, '{}'),
            idmint.add_to_list(pool.id, false, excluded);
    RETURN true;
END $$;

CREATE OR REPLACE FUNCTION idmint.configure(pool_name text, pool_identity bytea, new_warn_below numeric,
                                            new_grow_to bigint)
RETURNS void LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM idmint.enter(pool_name, pool_identity, 'change');
    UPDATE idmint.pool
    SET warn_below = new_warn_below, grow_to = new_grow_to, revision = idmint.next_revision(revision)
    WHERE name = pool_name;
END $$;

CREATE OR REPLACE FUNCTION idmint.retire(pool_name text) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    -- A client of release 0.1.0 retires a pool before it finds out that it cannot dump it.
    IF (idmint.enter(pool_name, NULL, 'end')).permutation_version > 1000
       AND current_setting('idmint_session.knows_codes', true) IS DISTINCT FROM 'yes' THEN
        RAISE 'pool ''%'' issues codes, which this client does not know; upgrade idmint', pool_name
            USING ERRCODE = 'IDM01';
    END IF;
    UPDATE idmint.pool
    SET retired = true, revision = idmint.next_revision(revision), generation = generation + 1
    WHERE name = pool_name AND NOT retired;
    PERFORM idmint.make_durable();
END $$;

CREATE OR REPLACE FUNCTION idmint.drop_pool(pool_name text) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    pool_row constant idmint.pool := idmint.enter(pool_name, NULL, 'end');
BEGIN
    DELETE FROM idmint.pool WHERE id = pool_row.id;
    DELETE FROM idmint.excluded WHERE pool_id = pool_row.id;
    DELETE FROM idmint.freed WHERE pool_id = pool_row.id;
    DELETE FROM idmint.returned WHERE pool_id = pool_row.id;
    DELETE FROM idmint.released_count WHERE pool_id = pool_row.id;
    DELETE FROM idmint.give_back_turn WHERE pool_id = pool_row.id;
    DELETE FROM idmint.code_format WHERE pool_id = pool_row.id;
    DELETE FROM idmint.uncounted WHERE pool_id = pool_row.id;
    DELETE FROM idmint.round_table WHERE key = pool_row.key AND pool_id = pool_row.id;
    DELETE FROM idmint.seen WHERE seen.pool_name = pool_row.name;
    EXECUTE 'DROP SEQUENCE ' || array_to_string(pool_row.cursors || pool_row.permit, ', ');
END $$;

-- All that a dump holds beside the pool's row. STABLE, so that the lists come from the snapshot that
-- the row came from. The cursor may be later than that, which can only leave a gap.
--
-- The dump of a retired pool starts its successor. The retirement may be an earlier transaction's, whose
-- wait for the standby was cancelled, so this one waits even though it changes nothing.
CREATE OR REPLACE FUNCTION idmint.image(pool idmint.pool, OUT cursor bigint, OUT excluded bigint[],
                                        OUT outside bigint[], OUT unused bigint[], OUT released bigint[])
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET work_mem = '64MB' AS $$
    SELECT idmint.make_durable() WHERE pool.retired;
    SELECT idmint.cursor(pool),
           ARRAY(SELECT * FROM idmint.excluded_within(pool.id, 0, pool.size) ORDER BY 1),
           ARRAY(SELECT * FROM idmint.listed(pool.id, true, '-9223372036854775808',
                                             9223372036854775807) ORDER BY 1),
           idmint.to_runs(idmint.returned_within(pool.id, false, int8range(0, pool.size))),
           idmint.to_runs(idmint.returned_within(pool.id, true, int8range(0, pool.size)))
$$;
