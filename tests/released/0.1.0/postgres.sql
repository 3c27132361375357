--
-- PostgreSQL database dump
--

\restrict y4unMMpOtF9d88Xk1a6m7EIYWFSPf7ropt3m0l3fL2entLaexBJ43f1OeRfBIIr

-- Dumped from database version 15.20 (Debian 15.20-0+deb12u1)
-- Dumped by pg_dump version 15.20 (Debian 15.20-0+deb12u1)

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

--
-- Name: idmint; Type: SCHEMA; Schema: -; Owner: postgres
--

CREATE SCHEMA idmint;


ALTER SCHEMA idmint OWNER TO postgres;

--
-- Name: caller; Type: DOMAIN; Schema: idmint; Owner: postgres
--

CREATE DOMAIN idmint.caller AS name
	CONSTRAINT caller_check CHECK ((VALUE = CURRENT_USER));


ALTER DOMAIN idmint.caller OWNER TO postgres;

--
-- Name: add_returned(integer, boolean, int8multirange); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.add_returned(pool integer, is_released boolean, indices int8multirange) RETURNS void
    LANGUAGE sql
    AS $$
    INSERT INTO idmint.returned
    SELECT pool, is_released, lower(run), upper(run) - lower(run) FROM unnest(indices) AS run
$$;


ALTER FUNCTION idmint.add_returned(pool integer, is_released boolean, indices int8multirange) OWNER TO postgres;

--
-- Name: add_to_list(integer, boolean, bigint[]); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.add_to_list(pool integer, is_outside boolean, added bigint[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
    highest constant bigint := added[cardinality(added)];
BEGIN
    IF highest IS NOT NULL THEN
        PERFORM idmint.rewrite_list(pool, is_outside, added[1], highest, true, added);
        UPDATE idmint.pool SET last_excluded = highest
        WHERE id = add_to_list.pool AND NOT is_outside AND last_excluded < highest;
    END IF;
END $$;


ALTER FUNCTION idmint.add_to_list(pool integer, is_outside boolean, added bigint[]) OWNER TO postgres;

SET default_tablespace = '';

SET default_table_access_method = heap;

--
-- Name: pool; Type: TABLE; Schema: idmint; Owner: postgres
--

CREATE TABLE idmint.pool (
    id integer NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    identity bytea NOT NULL,
    key bytea NOT NULL,
    permutation_version bigint NOT NULL,
    warn_below numeric NOT NULL,
    grow_to bigint,
    retired boolean DEFAULT false NOT NULL,
    permit regclass NOT NULL,
    mins bigint[] DEFAULT '{}'::bigint[] NOT NULL,
    maxes bigint[] DEFAULT '{}'::bigint[] NOT NULL,
    starts bigint[] DEFAULT '{}'::bigint[] NOT NULL,
    cursors regclass[] DEFAULT '{}'::regclass[] NOT NULL,
    size bigint DEFAULT 0 NOT NULL,
    last_excluded bigint DEFAULT '-1'::integer NOT NULL,
    revision bigint DEFAULT 1 NOT NULL,
    generation bigint DEFAULT 1 NOT NULL
);


ALTER TABLE idmint.pool OWNER TO postgres;

--
-- Name: advance(idmint.pool, bigint); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.advance(pool idmint.pool, highest bigint) RETURNS bigint
    LANGUAGE plpgsql
    AS $$
DECLARE
    cursor constant bigint := idmint.cursor(pool);
    passed constant int8multirange := int8multirange(int8range(0, highest + 1));
    skipped bigint := idmint.size_of(idmint.returned_among(pool.id, passed));
BEGIN
    PERFORM idmint.remove_returned(pool.id, passed);
    IF highest >= cursor THEN
        skipped := skipped + (highest + 1 - cursor) - idmint.listed_from(pool.id, false, cursor)
                   + idmint.listed_from(pool.id, false, highest + 1);
        PERFORM idmint.jump(pool, highest + 1);
    END IF;
    RETURN skipped;
END $$;


ALTER FUNCTION idmint.advance(pool idmint.pool, highest bigint) OWNER TO postgres;

--
-- Name: append_range(idmint.pool, bigint, bigint); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.append_range(pool idmint.pool, min bigint, max bigint) RETURNS idmint.pool
    LANGUAGE plpgsql
    AS $$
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


ALTER FUNCTION idmint.append_range(pool idmint.pool, min bigint, max bigint) OWNER TO postgres;

--
-- Name: begin_call(integer, integer); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.begin_call(known_version integer, milliseconds integer) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    PERFORM idmint.require_version(known_version), idmint.commit_synchronously(),
            pg_catalog.set_config('statement_timeout', milliseconds::text, true),
            pg_catalog.set_config('client_min_messages', 'warning', true),
            pg_catalog.set_config('jit', 'off', true);
END $$;


ALTER FUNCTION idmint.begin_call(known_version integer, milliseconds integer) OWNER TO postgres;

--
-- Name: check_index(idmint.pool, bigint); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.check_index(pool idmint.pool, index bigint) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF index < 0 OR index >= pool.size THEN
        RAISE 'pool ''%'' has no position %', pool.name, index USING ERRCODE = 'invalid_parameter_value';
    END IF;
END $$;


ALTER FUNCTION idmint.check_index(pool idmint.pool, index bigint) OWNER TO postgres;

--
-- Name: check_range(idmint.pool, bigint, bigint); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.check_range(pool idmint.pool, min bigint, max bigint) RETURNS void
    LANGUAGE plpgsql
    AS $$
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


ALTER FUNCTION idmint.check_range(pool idmint.pool, min bigint, max bigint) OWNER TO postgres;

--
-- Name: chunk_end(integer, boolean, bigint); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.chunk_end(pool integer, is_outside boolean, high bigint) RETURNS bigint
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    RETURN coalesce((SELECT last FROM idmint.excluded
                     WHERE pool_id = pool AND outside = is_outside AND last >= high
                     ORDER BY last LIMIT 1), high);
END $$;


ALTER FUNCTION idmint.chunk_end(pool integer, is_outside boolean, high bigint) OWNER TO postgres;

--
-- Name: commit_synchronously(); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.commit_synchronously() RETURNS text
    LANGUAGE sql
    RETURN CASE WHEN (current_setting('synchronous_commit'::text) = ANY (ARRAY['off'::text, 'local'::text])) THEN set_config('synchronous_commit'::text, 'on'::text, true) ELSE NULL::text END;


ALTER FUNCTION idmint.commit_synchronously() OWNER TO postgres;

--
-- Name: configure(text, bytea, numeric, bigint); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.configure(pool_name text, pool_identity bytea, new_warn_below numeric, new_grow_to bigint) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    PERFORM idmint.enter(pool_name, pool_identity, 'change');
    UPDATE idmint.pool
    SET warn_below = new_warn_below, grow_to = new_grow_to, revision = idmint.next_revision(revision)
    WHERE name = pool_name;
END $$;


ALTER FUNCTION idmint.configure(pool_name text, pool_identity bytea, new_warn_below numeric, new_grow_to bigint) OWNER TO postgres;

--
-- Name: counts(idmint.pool); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.counts(pool idmint.pool, OUT cursor bigint, OUT excluded bigint, OUT outside bigint, OUT unused bigint, OUT released bigint, OUT remaining bigint) RETURNS record
    LANGUAGE plpgsql STABLE SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    cursor := idmint.cursor(pool);
    excluded := idmint.listed_from(pool.id, false)
                - (SELECT count(*) FROM idmint.freed WHERE pool_id = pool.id);
    outside := idmint.listed_from(pool.id, true);
    SELECT coalesce(sum(count) FILTER (WHERE NOT run.released), 0),
           coalesce(sum(count) FILTER (WHERE run.released), 0)
    INTO unused, released FROM idmint.returned AS run WHERE pool_id = pool.id;
    remaining := idmint.fresh(pool, cursor) + unused + released;
END $$;


ALTER FUNCTION idmint.counts(pool idmint.pool, OUT cursor bigint, OUT excluded bigint, OUT outside bigint, OUT unused bigint, OUT released bigint, OUT remaining bigint) OWNER TO postgres;

--
-- Name: create_pool(text, bytea, bytea, bigint, numeric, bigint, bigint[], bigint[], bigint, bigint[], bigint[], bigint[], bigint[], boolean); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.create_pool(pool_name text, pool_identity bytea, pool_key bytea, permutation bigint, warn_below numeric, grow_to bigint, mins bigint[], maxes bigint[], cursor bigint DEFAULT 0, excluded bigint[] DEFAULT '{}'::bigint[], outside bigint[] DEFAULT '{}'::bigint[], unused bigint[] DEFAULT '{}'::bigint[], released bigint[] DEFAULT '{}'::bigint[], retired boolean DEFAULT false) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET work_mem TO '64MB'
    AS $_$
DECLARE
    pool idmint.pool;
BEGIN
    IF (pool_name COLLATE "C" ~ '^[A-Za-z0-9_][A-Za-z0-9_.-]{0,62}$') IS NOT TRUE THEN
        RAISE '% cannot name a pool', quote_nullable(left(pool_name, 80))
            USING ERRCODE = 'invalid_parameter_value',
                  HINT = 'Use 1 to 63 ASCII letters, digits, "_", "-" or ".", and start with neither of the last two.';
    END IF;
    INSERT INTO idmint.pool (name, identity, key, permutation_version, warn_below, grow_to, retired, permit)
    VALUES (pool_name, pool_identity, pool_key, permutation, warn_below, grow_to, retired,
            idmint.new_sequence('permit', 0))
    ON CONFLICT (name) DO NOTHING RETURNING * INTO pool;
    IF NOT FOUND THEN
        RAISE 'a pool named ''%'' exists already', pool_name USING ERRCODE = 'duplicate_object';
    END IF;

    FOR place IN 1..cardinality(mins) LOOP
        pool := idmint.append_range(pool, mins[place], maxes[place]);
    END LOOP;
    IF cursor > 0 THEN
        PERFORM idmint.jump(pool, cursor);
    END IF;
    PERFORM idmint.add_to_list(pool.id, false, excluded), idmint.add_to_list(pool.id, true, outside),
            idmint.add_returned(pool.id, false, idmint.from_runs(unused)),
            idmint.add_returned(pool.id, true, idmint.from_runs(released));
END $_$;


ALTER FUNCTION idmint.create_pool(pool_name text, pool_identity bytea, pool_key bytea, permutation bigint, warn_below numeric, grow_to bigint, mins bigint[], maxes bigint[], cursor bigint, excluded bigint[], outside bigint[], unused bigint[], released bigint[], retired boolean) OWNER TO postgres;

--
-- Name: cursor(idmint.pool); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.cursor(pool idmint.pool) RETURNS bigint
    LANGUAGE plpgsql
    AS $$
DECLARE
    taken bigint;
BEGIN
    FOR place IN REVERSE cardinality(pool.cursors)..1 LOOP
        taken := pg_sequence_last_value(pool.cursors[place]);
        IF taken IS NOT NULL THEN
            RETURN pool.starts[place] + least(taken, pool.maxes[place] - pool.mins[place] + 1);
        END IF;
    END LOOP;
    RETURN 0;
END $$;


ALTER FUNCTION idmint.cursor(pool idmint.pool) OWNER TO postgres;

--
-- Name: distance(integer, bigint, bigint); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.distance(pool integer, start bigint, wanted bigint) RETURNS bigint
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    ahead constant bigint := idmint.listed_from(pool, false, start);
    chunk record;
BEGIN
    SELECT items, ahead - later - cardinality(items) AS earlier INTO chunk FROM idmint.excluded
    WHERE pool_id = pool AND NOT outside AND last >= start
      AND last + 1 - start - (ahead - later) >= wanted
    ORDER BY last LIMIT 1;
    IF NOT FOUND THEN
        RETURN wanted + ahead;
    END IF;
    -- `earlier + place - 1` excluded indices lie from `start` up to an item.
    RETURN wanted + (SELECT min(chunk.earlier + place - 1)
                     FROM unnest(chunk.items) WITH ORDINALITY AS listed (item, place)
                     WHERE item >= start AND item - start - (chunk.earlier + place - 1) >= wanted);
END $$;


ALTER FUNCTION idmint.distance(pool integer, start bigint, wanted bigint) OWNER TO postgres;

--
-- Name: drop_pool(text); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.drop_pool(pool_name text) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    pool_row constant idmint.pool := idmint.enter(pool_name, NULL, 'end');
BEGIN
    DELETE FROM idmint.pool WHERE id = pool_row.id;
    DELETE FROM idmint.excluded WHERE pool_id = pool_row.id;
    DELETE FROM idmint.freed WHERE pool_id = pool_row.id;
    DELETE FROM idmint.returned WHERE pool_id = pool_row.id;
    EXECUTE 'DROP SEQUENCE ' || array_to_string(pool_row.cursors || pool_row.permit, ', ');
END $$;


ALTER FUNCTION idmint.drop_pool(pool_name text) OWNER TO postgres;

--
-- Name: enter(text, bytea, text); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.enter(pool_name text, pool_identity bytea, purpose text) RETURNS idmint.pool
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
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
    RETURN pool;
END $$;


ALTER FUNCTION idmint.enter(pool_name text, pool_identity bytea, purpose text) OWNER TO postgres;

--
-- Name: exclude(text, bytea, bigint, bigint[], bigint[], boolean); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.exclude(pool_name text, pool_identity bytea, seen_revision bigint, indices bigint[], outside_values bigint[], advance boolean, OUT added bigint, OUT known bigint, OUT outside bigint, OUT issued bigint, OUT skipped bigint) RETURNS record
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET work_mem TO '64MB'
    AS $$
DECLARE
    pool_row constant idmint.pool := idmint.enter(pool_name, pool_identity, 'halt');
    cursor constant bigint := idmint.cursor(pool_row);
    returned constant int8multirange := idmint.returned_among(pool_row.id, '{[0,9223372036854775807)}');
    new_indices bigint[];
    new_outside bigint[];
    freed_asked bigint;
    freed_returned bigint;
    highest bigint;
BEGIN
    IF pool_row.revision <> seen_revision THEN
        RETURN;
    END IF;
    PERFORM idmint.check_index(pool_row, indices[cardinality(indices)]);
    new_indices := idmint.unlisted(pool_row.id, false, indices);
    new_outside := idmint.unlisted(pool_row.id, true, outside_values);
    outside := cardinality(new_outside);

    -- A freed index is in the list, but no longer counts as excluded.
    WITH asked AS (
        SELECT index FROM idmint.freed WHERE pool_id = pool_row.id
        INTERSECT SELECT unnest(indices) WHERE EXISTS (SELECT FROM idmint.freed WHERE pool_id = pool_row.id)
    ), excluded_again AS (
        DELETE FROM idmint.freed
        WHERE pool_id = pool_row.id AND index IN (SELECT index FROM asked WHERE index <@ returned)
    )
    SELECT count(*), count(*) FILTER (WHERE index <@ returned), max(index)
    INTO freed_asked, freed_returned, highest FROM asked;
    -- Indices that were excluded before lie all over the order, and say nothing of the cursor.
    highest := greatest(highest, new_indices[cardinality(new_indices)], -1);
    known := cardinality(indices) - cardinality(new_indices) - freed_asked
             + cardinality(outside_values) - outside;
    issued := cardinality(new_indices) + freed_asked;

    new_indices := ARRAY(SELECT index FROM (SELECT unnest(new_indices) AS index) AS unlisted
                         WHERE index >= cursor OR index <@ returned);
    added := cardinality(new_indices) + freed_returned;
    issued := issued - added;
    PERFORM idmint.add_to_list(pool_row.id, false, new_indices),
            idmint.add_to_list(pool_row.id, true, new_outside);
    IF NOT isempty(returned) THEN
        PERFORM idmint.remove_returned(pool_row.id, idmint.set_of(ARRAY(
            SELECT index FROM unnest(indices) AS index WHERE index <@ returned)));
    END IF;

    skipped := CASE WHEN advance THEN idmint.advance(pool_row, highest) ELSE 0 END;
    UPDATE idmint.pool
    SET generation = generation + 1,
        revision = CASE WHEN outside > 0 THEN idmint.next_revision(revision) ELSE revision END
    WHERE id = pool_row.id;
END $$;


ALTER FUNCTION idmint.exclude(pool_name text, pool_identity bytea, seen_revision bigint, indices bigint[], outside_values bigint[], advance boolean, OUT added bigint, OUT known bigint, OUT outside bigint, OUT issued bigint, OUT skipped bigint) OWNER TO postgres;

--
-- Name: excluded_within(integer, bigint, bigint); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.excluded_within(pool integer, low bigint, high bigint) RETURNS SETOF bigint
    LANGUAGE sql STABLE
    AS $$
    SELECT item FROM idmint.listed(pool, false, low, high) AS item
    WHERE NOT item <@ (SELECT coalesce(range_agg(int8range(index, index + 1)), '{}') FROM idmint.freed
                       WHERE pool_id = pool AND index BETWEEN low AND high)
$$;


ALTER FUNCTION idmint.excluded_within(pool integer, low bigint, high bigint) OWNER TO postgres;

--
-- Name: extend(text, bytea, bigint, bigint, bigint, bigint[]); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.extend(pool_name text, pool_identity bytea, seen_revision bigint, min bigint, max bigint, excluded bigint[]) RETURNS boolean
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET work_mem TO '64MB'
    AS $$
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


ALTER FUNCTION idmint.extend(pool_name text, pool_identity bytea, seen_revision bigint, min bigint, max bigint, excluded bigint[]) OWNER TO postgres;

--
-- Name: listed_from(integer, boolean, bigint); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.listed_from(pool integer, is_outside boolean, low bigint DEFAULT '-9223372036854775808'::bigint) RETURNS bigint
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    RETURN coalesce((SELECT later + cardinality(items) - width_bucket(low, items)
                            + (low = ANY (items))::integer
                     FROM idmint.excluded WHERE pool_id = pool AND outside = is_outside AND last >= low
                     ORDER BY last LIMIT 1), 0);
END $$;


ALTER FUNCTION idmint.listed_from(pool integer, is_outside boolean, low bigint) OWNER TO postgres;

--
-- Name: fresh(idmint.pool, bigint); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.fresh(pool idmint.pool, cursor bigint) RETURNS bigint
    LANGUAGE sql STABLE
    RETURN (((pool).size - cursor) - CASE WHEN (cursor > (pool).last_excluded) THEN (0)::bigint ELSE (idmint.listed_from((pool).id, false, cursor) - idmint.listed_from((pool).id, false, (pool).size)) END);


ALTER FUNCTION idmint.fresh(pool idmint.pool, cursor bigint) OWNER TO postgres;

--
-- Name: from_runs(bigint[]); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.from_runs(runs bigint[]) RETURNS int8multirange
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT coalesce(range_agg(int8range(first, first + count)), '{}')
    FROM (SELECT number AS first, lead(number) OVER (ORDER BY place) AS count, place
          FROM unnest(runs) WITH ORDINALITY AS numbers (number, place)) AS pairs
    WHERE place % 2 = 1
$$;


ALTER FUNCTION idmint.from_runs(runs bigint[]) OWNER TO postgres;

--
-- Name: gate(text); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.gate(pool_name text) RETURNS bigint
    LANGUAGE sql IMMUTABLE
    RETURN hashtextextended((pool_name COLLATE "C"), (1)::bigint);


ALTER FUNCTION idmint.gate(pool_name text) OWNER TO postgres;

--
-- Name: give_back(text, bytea, bigint[]); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.give_back(pool_name text, pool_identity bytea, runs bigint[]) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    PERFORM idmint.enter(pool_name, pool_identity, 'draw');
    PERFORM idmint.put_back(pool_name, false, idmint.from_runs(runs));
END $$;


ALTER FUNCTION idmint.give_back(pool_name text, pool_identity bytea, runs bigint[]) OWNER TO postgres;

--
-- Name: hand_over(regnamespace, regrole); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.hand_over(space regnamespace, keeper regrole) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    object record;
BEGIN
    FOR object IN
        SELECT 1 AS turn, 'SCHEMA ' || space AS name, nspowner AS owner, nspacl AS privileges
        FROM pg_namespace WHERE oid = space
        UNION ALL SELECT 2, 'TABLE ' || oid::regclass, relowner, relacl
        FROM pg_class WHERE relnamespace = space AND relkind IN ('r', 'S')
        UNION ALL SELECT 2, 'FUNCTION ' || oid::regprocedure, proowner, proacl
        FROM pg_proc WHERE pronamespace = space
        UNION ALL SELECT 3, 'TYPE ' || kind.oid::regtype, typowner, NULL
        FROM pg_type AS kind LEFT JOIN pg_class AS class ON class.oid = typrelid
        WHERE typnamespace = space AND (typtype = 'd' OR relkind = 'c')
        ORDER BY turn
    LOOP
        IF object.name NOT LIKE 'TYPE %' THEN
            PERFORM idmint.make_private(object.name, object.owner, object.privileges);
        END IF;
        -- A table's own sequence follows it.
        IF object.name NOT LIKE '%pool_id_seq%' THEN
            EXECUTE format('ALTER %s OWNER TO %s', object.name, keeper);
        END IF;
    END LOOP;
    EXECUTE format('GRANT USAGE ON SCHEMA %s TO PUBLIC', space);
    GRANT EXECUTE ON FUNCTION idmint.version, idmint.require_version, idmint.status TO PUBLIC;
END $$;


ALTER FUNCTION idmint.hand_over(space regnamespace, keeper regrole) OWNER TO postgres;

--
-- Name: highest(idmint.pool); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.highest(pool idmint.pool) RETURNS bigint
    LANGUAGE plpgsql IMMUTABLE
    AS $$
BEGIN
    RETURN (SELECT max(bound) FROM unnest(pool.maxes) AS bound);
END $$;


ALTER FUNCTION idmint.highest(pool idmint.pool) OWNER TO postgres;

--
-- Name: image(idmint.pool); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.image(pool idmint.pool, OUT cursor bigint, OUT excluded bigint[], OUT outside bigint[], OUT unused bigint[], OUT released bigint[]) RETURNS record
    LANGUAGE sql STABLE SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET work_mem TO '64MB'
    AS $$
    SELECT idmint.cursor(pool),
           ARRAY(SELECT * FROM idmint.excluded_within(pool.id, 0, pool.size) ORDER BY 1),
           ARRAY(SELECT * FROM idmint.listed(pool.id, true, '-9223372036854775808',
                                             9223372036854775807) ORDER BY 1),
           idmint.to_runs(idmint.returned_within(pool.id, false, int8range(0, pool.size))),
           idmint.to_runs(idmint.returned_within(pool.id, true, int8range(0, pool.size)))
$$;


ALTER FUNCTION idmint.image(pool idmint.pool, OUT cursor bigint, OUT excluded bigint[], OUT outside bigint[], OUT unused bigint[], OUT released bigint[]) OWNER TO postgres;

--
-- Name: jump(idmint.pool, bigint); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.jump(pool idmint.pool, target bigint) RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
    pool_id constant integer := pool.id;
    place constant integer := width_bucket(target - 1, pool.starts);
BEGIN
    UPDATE idmint.pool
    SET cursors[place] = idmint.new_sequence('cursor', target - starts[place]),
        generation = generation + 1
    WHERE id = pool_id;
    EXECUTE format('DROP SEQUENCE %s', pool.cursors[place]);
END $$;


ALTER FUNCTION idmint.jump(pool idmint.pool, target bigint) OWNER TO postgres;

--
-- Name: leap(idmint.pool, bigint); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.leap(pool idmint.pool, wanted bigint) RETURNS int8multirange
    LANGUAGE plpgsql
    AS $$
DECLARE
    cursor constant bigint := idmint.cursor(pool);
    fresh constant bigint := least(wanted, idmint.fresh(pool, cursor));
    target bigint;
BEGIN
    IF fresh = 0 THEN
        RETURN '{}';
    END IF;
    target := cursor + idmint.distance(pool.id, cursor, fresh);
    PERFORM idmint.jump(pool, target);
    RETURN int8multirange(int8range(cursor, target))
           - idmint.set_of(ARRAY(SELECT * FROM idmint.listed(pool.id, false, cursor, target - 1)));
END $$;


ALTER FUNCTION idmint.leap(pool idmint.pool, wanted bigint) OWNER TO postgres;

--
-- Name: listed(integer, boolean, bigint, bigint); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.listed(pool integer, is_outside boolean, low bigint, high bigint) RETURNS SETOF bigint
    LANGUAGE sql STABLE
    AS $$
    SELECT item
    FROM (SELECT unnest(items) AS item FROM idmint.excluded
          WHERE pool_id = pool AND outside = is_outside
            AND last BETWEEN low AND (SELECT idmint.chunk_end(pool, is_outside, high))) AS chunks
    WHERE item BETWEEN low AND high
$$;


ALTER FUNCTION idmint.listed(pool integer, is_outside boolean, low bigint, high bigint) OWNER TO postgres;

--
-- Name: locate(text, bytea, bigint); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.locate(pool_name text, pool_identity bytea, index bigint) RETURNS text
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    pool constant idmint.pool := idmint.enter(pool_name, pool_identity, 'read');
BEGIN
    PERFORM idmint.check_index(pool, index);
    RETURN CASE
        WHEN EXISTS (SELECT FROM idmint.excluded_within(pool.id, index, index)) THEN 'excluded'
        WHEN index >= idmint.cursor(pool) THEN 'fresh'
        WHEN index <@ idmint.returned_within(pool.id, false, int8range(index, index + 1)) THEN 'unused'
        WHEN index <@ idmint.returned_within(pool.id, true, int8range(index, index + 1)) THEN 'released'
        ELSE 'issued' END;
END $$;


ALTER FUNCTION idmint.locate(pool_name text, pool_identity bytea, index bigint) OWNER TO postgres;

--
-- Name: lowest(int8multirange, bigint); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.lowest(indices int8multirange, wanted bigint) RETURNS int8multirange
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT range_agg(int8range(lower(run), upper(run) - greatest(0, so_far - wanted)::bigint))
    FROM (SELECT run, sum(upper(run) - lower(run)) OVER (ORDER BY run) AS so_far
          FROM unnest(indices) AS run) AS counted
    WHERE so_far - (upper(run) - lower(run)) < wanted
$$;


ALTER FUNCTION idmint.lowest(indices int8multirange, wanted bigint) OWNER TO postgres;

--
-- Name: make_durable(); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.make_durable() RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    PERFORM idmint.commit_synchronously();
    IF pg_current_wal_insert_lsn() > pg_current_wal_flush_lsn()
       OR current_setting('synchronous_standby_names') <> '' THEN
        PERFORM pg_logical_emit_message(true, 'idmint', ''::text);
        PERFORM set_config('idmint_session.logged', 'yes', true);
    END IF;
END $$;


ALTER FUNCTION idmint.make_durable() OWNER TO postgres;

--
-- Name: make_private(text, oid, aclitem[]); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.make_private(object text, owner oid, privileges aclitem[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    EXECUTE format('REVOKE ALL ON %s FROM %s', object, array_to_string(ARRAY['PUBLIC'] || ARRAY(
        SELECT grantee::regrole::text FROM aclexplode(privileges) WHERE grantee NOT IN (0, owner)),
        ', '));
END $$;


ALTER FUNCTION idmint.make_private(object text, owner oid, privileges aclitem[]) OWNER TO postgres;

--
-- Name: may_draw(name, regclass); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.may_draw(caller name, permit regclass) RETURNS boolean
    LANGUAGE sql STABLE
    RETURN ((caller IS NOT NULL) AND (has_sequence_privilege(caller, (permit)::oid, 'USAGE'::text) OR has_table_privilege(caller, ('idmint.pool'::regclass)::oid, 'REFERENCES'::text)));


ALTER FUNCTION idmint.may_draw(caller name, permit regclass) OWNER TO postgres;

--
-- Name: new_sequence(text, bigint); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.new_sequence(prefix text, taken bigint) RETURNS regclass
    LANGUAGE plpgsql
    AS $$
DECLARE
    name constant text := format('idmint.%s_%s', prefix, replace(gen_random_uuid()::text, '-', ''));
BEGIN
    EXECUTE format('CREATE SEQUENCE %s START %s CACHE 1', name, greatest(taken, 1));
    PERFORM idmint.make_private('SEQUENCE ' || name, relowner, relacl)
    FROM pg_class WHERE oid = name::regclass;
    IF taken > 0 THEN
        PERFORM nextval(name);
    END IF;
    RETURN name::regclass;
END $$;


ALTER FUNCTION idmint.new_sequence(prefix text, taken bigint) OWNER TO postgres;

--
-- Name: next_revision(bigint); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.next_revision(revision bigint) RETURNS bigint
    LANGUAGE sql
    RETURN ((revision + 1) + (uuid_hash(gen_random_uuid()) & 16777215));


ALTER FUNCTION idmint.next_revision(revision bigint) OWNER TO postgres;

--
-- Name: outside(text, bytea, bigint, bigint); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.outside(pool_name text, pool_identity bytea, min bigint, max bigint) RETURNS bigint[]
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    pool constant idmint.pool := idmint.enter(pool_name, pool_identity, 'read');
BEGIN
    RETURN ARRAY(SELECT * FROM idmint.listed(pool.id, true, min, max) ORDER BY 1);
END $$;


ALTER FUNCTION idmint.outside(pool_name text, pool_identity bytea, min bigint, max bigint) OWNER TO postgres;

--
-- Name: put_back(text, boolean, int8multirange); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.put_back(pool_name text, released boolean, indices int8multirange) RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
    pool constant idmint.pool := idmint.enter(pool_name, NULL, 'change');
BEGIN
    indices := indices * int8multirange(int8range(0, idmint.cursor(pool)));
    indices := indices - idmint.returned_among(pool.id, indices) - idmint.set_of(ARRAY(
        SELECT * FROM idmint.excluded_within(pool.id, lower(indices), upper(indices) - 1)));
    PERFORM idmint.add_returned(pool.id, released, indices);
END $$;


ALTER FUNCTION idmint.put_back(pool_name text, released boolean, indices int8multirange) OWNER TO postgres;

--
-- Name: release(text, bytea, bigint[]); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.release(pool_name text, pool_identity bytea, indices bigint[]) RETURNS bigint
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    pool constant idmint.pool := idmint.enter(pool_name, pool_identity, 'change');
    asked constant int8multirange := idmint.set_of(indices);
    refused constant int8multirange := asked - int8multirange(int8range(0, idmint.cursor(pool)))
                                       + idmint.returned_among(pool.id, asked);
BEGIN
    IF NOT isempty(refused) THEN
        RETURN lower(refused);
    END IF;
    INSERT INTO idmint.freed
    SELECT pool.id, index FROM idmint.listed(pool.id, false, lower(asked), upper(asked) - 1) AS index
    WHERE index <@ asked ON CONFLICT DO NOTHING;
    PERFORM idmint.add_returned(pool.id, true, asked);
    RETURN NULL;
END $$;


ALTER FUNCTION idmint.release(pool_name text, pool_identity bytea, indices bigint[]) OWNER TO postgres;

--
-- Name: remaining(idmint.pool); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.remaining(pool idmint.pool) RETURNS bigint
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    RETURN idmint.fresh(pool, idmint.cursor(pool))
           + (SELECT coalesce(sum(count), 0) FROM idmint.returned WHERE pool_id = pool.id);
END $$;


ALTER FUNCTION idmint.remaining(pool idmint.pool) OWNER TO postgres;

--
-- Name: remove_returned(integer, int8multirange); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.remove_returned(pool integer, indices int8multirange) RETURNS void
    LANGUAGE sql
    AS $$
    WITH cut AS (
        DELETE FROM idmint.returned WHERE pool_id = pool AND int8range(first, first + count) && indices
        RETURNING released, int8range(first, first + count) AS run
    )
    SELECT idmint.add_returned(pool, released, range_agg(run) - indices) FROM cut GROUP BY released
$$;


ALTER FUNCTION idmint.remove_returned(pool integer, indices int8multirange) OWNER TO postgres;

--
-- Name: require_version(integer); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.require_version(known integer) RETURNS void
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    IF idmint.version() > known THEN
        RAISE 'the schema idmint has version %, and this release knows only version %; upgrade idmint',
            idmint.version(), known USING ERRCODE = 'IDM01';
    END IF;
END $$;


ALTER FUNCTION idmint.require_version(known integer) OWNER TO postgres;

--
-- Name: reserve(text, bytea, bigint, bigint); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.reserve(pool_name text, pool_identity bytea, fewest bigint, most bigint, OUT runs bigint[], OUT remaining bigint, OUT revision bigint) RETURNS record
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    -- Stepping over so many would take longer than holding up the other draws for a moment.
    alone constant boolean := most > 8388608;
    pool idmint.pool;
    unused int8multirange;
    fresh int8multirange;
    spare int8multirange;
    last_resort record;
    total bigint;
BEGIN
    -- Clients take turns. Two that shared out the last values would both get too few.
    PERFORM pg_advisory_xact_lock(hashtextextended(pool_name COLLATE "C", 2));
    pool := idmint.enter(pool_name, pool_identity, CASE WHEN alone THEN 'halt' ELSE 'draw' END);
    revision := pool.revision;
    remaining := idmint.remaining(pool);
    IF remaining < fewest THEN
        RETURN;
    END IF;

    unused := (idmint.take_runs(pool.id, most, false)).unused;
    total := idmint.size_of(unused);
    fresh := CASE WHEN alone THEN idmint.leap(pool, most - total)
                  ELSE idmint.take_fresh(pool, most - total) END;
    IF idmint.size_of(fresh) > most - total THEN
        spare := fresh - idmint.lowest(fresh, most - total);
        fresh := fresh - spare;
    END IF;
    total := total + idmint.size_of(fresh);
    last_resort := idmint.take_runs(pool.id, fewest - total, true);
    unused := unused + last_resort.unused;

    IF idmint.size_of(unused + fresh + last_resort.released) >= fewest THEN
        runs := idmint.to_runs(unused) || idmint.to_runs(fresh) || idmint.to_runs(last_resort.released);
    ELSE
        -- Draws in SQL got there first. A cursor cannot go back, so what it gave becomes unused.
        spare := unused + fresh;
        PERFORM idmint.put_back(pool_name, true, last_resort.released);
    END IF;
    IF spare IS NOT NULL THEN
        PERFORM idmint.put_back(pool_name, false, spare);
    END IF;
    PERFORM idmint.make_durable();

    -- A range may have been added meanwhile, and some of the runs may be in it.
    pool := idmint.enter(pool_name, pool_identity, 'draw');
    IF runs IS NULL AND pool.revision <> revision THEN
        SELECT * INTO runs, remaining, revision FROM idmint.reserve(pool_name, pool_identity, fewest, most);
        RETURN;
    END IF;
    revision := pool.revision;
    remaining := idmint.remaining(pool);
END $$;


ALTER FUNCTION idmint.reserve(pool_name text, pool_identity bytea, fewest bigint, most bigint, OUT runs bigint[], OUT remaining bigint, OUT revision bigint) OWNER TO postgres;

--
-- Name: retire(text); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.retire(pool_name text) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    PERFORM idmint.enter(pool_name, NULL, 'end');
    UPDATE idmint.pool
    SET retired = true, revision = idmint.next_revision(revision), generation = generation + 1
    WHERE name = pool_name AND NOT retired;
END $$;


ALTER FUNCTION idmint.retire(pool_name text) OWNER TO postgres;

--
-- Name: returned_among(integer, int8multirange); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.returned_among(pool integer, indices int8multirange) RETURNS int8multirange
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    RETURN indices * (idmint.returned_within(pool, false, range_merge(indices))
                      + idmint.returned_within(pool, true, range_merge(indices)));
END $$;


ALTER FUNCTION idmint.returned_among(pool integer, indices int8multirange) OWNER TO postgres;

--
-- Name: returned_within(integer, boolean, int8range); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.returned_within(pool integer, is_released boolean, span int8range) RETURNS int8multirange
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    low constant bigint := coalesce((SELECT max(first) FROM idmint.returned
                                     WHERE pool_id = pool AND released = is_released
                                       AND first <= lower(span)), lower(span));
BEGIN
    RETURN (SELECT coalesce(range_agg(int8range(first, first + count) * span), '{}')
            FROM idmint.returned
            WHERE pool_id = pool AND released = is_released AND first >= low AND first < upper(span));
END $$;


ALTER FUNCTION idmint.returned_within(pool integer, is_released boolean, span int8range) OWNER TO postgres;

--
-- Name: rewrite_list(integer, boolean, bigint, bigint, boolean, bigint[]); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.rewrite_list(pool integer, is_outside boolean, low bigint, high bigint, keep boolean, added bigint[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
    stop constant bigint := idmint.chunk_end(pool, is_outside, high);
    beyond constant bigint := coalesce((SELECT later FROM idmint.excluded
                                        WHERE pool_id = pool AND outside = is_outside AND last = stop), 0);
    change bigint := cardinality(added);
BEGIN
    IF NOT keep THEN
        change := change - (SELECT count(*) FROM idmint.listed(pool, is_outside, low, high));
    END IF;
    UPDATE idmint.excluded SET later = later + change
    WHERE pool_id = pool AND outside = is_outside AND last < low AND change <> 0;

    WITH old AS (
        DELETE FROM idmint.excluded
        WHERE pool_id = pool AND outside = is_outside AND last BETWEEN low AND stop RETURNING items
    )
    INSERT INTO idmint.excluded
    SELECT pool, is_outside, merged[chunk_last], beyond + cardinality(merged) - chunk_last,
           merged[chunk_first:chunk_last]
    -- OFFSET keeps the array from being built for each use.
    FROM (SELECT ARRAY(SELECT item FROM old, unnest(items) AS item
                       WHERE keep OR item NOT BETWEEN low AND high
                       UNION ALL SELECT unnest(added) ORDER BY 1) AS merged OFFSET 0) AS list,
         generate_series(1, cardinality(merged), 200) AS chunk_first,
         LATERAL (SELECT least(chunk_first + 199, cardinality(merged)) AS chunk_last) AS bound;
END $$;


ALTER FUNCTION idmint.rewrite_list(pool integer, is_outside boolean, low bigint, high bigint, keep boolean, added bigint[]) OWNER TO postgres;

--
-- Name: room(idmint.pool); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.room(pool idmint.pool) RETURNS bigint
    LANGUAGE sql IMMUTABLE
    RETURN CASE WHEN (((pool).grow_to IS NULL) OR (cardinality((pool).mins) = 256)) THEN (0)::numeric ELSE GREATEST((0)::numeric, LEAST((((pool).grow_to)::numeric - (idmint.highest(pool))::numeric), (('9223372036854775807'::bigint - (pool).size))::numeric)) END;


ALTER FUNCTION idmint.room(pool idmint.pool) OWNER TO postgres;

--
-- Name: set_drawer(text, regrole, boolean); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.set_drawer(pool_name text, drawer regrole, allowed boolean) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    pool constant idmint.pool := idmint.enter(pool_name, NULL, 'read');
BEGIN
    EXECUTE format(CASE WHEN allowed THEN 'GRANT USAGE ON SEQUENCE %s TO %s'
                        ELSE 'REVOKE USAGE ON SEQUENCE %s FROM %s' END,
                   pool.permit, CASE drawer WHEN 0 THEN 'PUBLIC' ELSE drawer::text END);
END $$;


ALTER FUNCTION idmint.set_drawer(pool_name text, drawer regrole, allowed boolean) OWNER TO postgres;

--
-- Name: set_manager(regrole, boolean); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.set_manager(manager regrole, allowed boolean) RETURNS void
    LANGUAGE plpgsql STRICT
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    keeper constant oid := (SELECT nspowner FROM pg_namespace WHERE nspname = 'idmint');
    command constant text := CASE WHEN allowed THEN 'GRANT %s TO %s' ELSE 'REVOKE %s FROM %s' END;
BEGIN
    IF NOT pg_has_role(keeper, 'USAGE') OR manager = keeper THEN
        RAISE 'only % can make and unmake managers, and it always is one', keeper::regrole
            USING ERRCODE = 'insufficient_privilege';
    END IF;
    EXECUTE format(command, 'SELECT, REFERENCES ON ALL TABLES IN SCHEMA idmint', manager);
    EXECUTE format(command, 'EXECUTE ON ALL FUNCTIONS IN SCHEMA idmint', manager);
END $$;


ALTER FUNCTION idmint.set_manager(manager regrole, allowed boolean) OWNER TO postgres;

--
-- Name: set_of(bigint[]); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.set_of(indices bigint[]) RETURNS int8multirange
    LANGUAGE plpgsql IMMUTABLE
    AS $$
BEGIN
    RETURN (SELECT coalesce(range_agg(int8range(index, index + 1)), '{}') FROM unnest(indices) AS index);
END $$;


ALTER FUNCTION idmint.set_of(indices bigint[]) OWNER TO postgres;

--
-- Name: size_of(int8multirange); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.size_of(indices int8multirange) RETURNS bigint
    LANGUAGE plpgsql IMMUTABLE
    AS $$
BEGIN
    RETURN (SELECT coalesce(sum(upper(run) - lower(run)), 0) FROM unnest(indices) AS run);
END $$;


ALTER FUNCTION idmint.size_of(indices int8multirange) OWNER TO postgres;

--
-- Name: status(idmint.caller, text); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.status(caller idmint.caller, only_name text) RETURNS TABLE(name text, ranges text, size bigint, used bigint, excluded bigint, returned bigint, remaining bigint, percent_full numeric, warn_below numeric, grow_to bigint, low boolean, retired boolean)
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    shown record;
BEGIN
    FOR shown IN
        SELECT id, pool.name FROM idmint.pool
        WHERE (only_name IS NULL OR pool.name = only_name)
          AND (idmint.may_draw(caller, permit) OR pg_has_role(caller, 'pg_monitor', 'USAGE'))
        ORDER BY pool.name
    LOOP
        PERFORM pg_advisory_xact_lock_shared(idmint.gate(shown.name));
        RETURN QUERY
        SELECT pool.name,
               (SELECT string_agg(min || '..' || max, ', ')
                FROM unnest(pool.mins, pool.maxes) AS bounds (min, max)),
               pool.size, pool.size - counts.remaining - counts.excluded, counts.excluded,
               counts.unused + counts.released, counts.remaining,
               trunc(100 - 100.0 * counts.remaining / pool.size, 1), pool.warn_below, pool.grow_to,
               counts.remaining::numeric + idmint.room(pool) < pool.warn_below, pool.retired
        FROM idmint.pool, idmint.counts(pool) WHERE pool.id = shown.id;
    END LOOP;
END $$;


ALTER FUNCTION idmint.status(caller idmint.caller, only_name text) OWNER TO postgres;

--
-- Name: step(idmint.pool, integer, integer); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.step(pool idmint.pool, place integer, steps integer) RETURNS int8multirange
    LANGUAGE plpgsql
    AS $$
DECLARE
    sequence constant regclass := pool.cursors[place];
    start constant bigint := pool.starts[place];
    size constant bigint := pool.maxes[place] - pool.mins[place] + 1;
BEGIN
    RETURN (
        SELECT CASE WHEN taken[steps] - taken[1] = steps - 1 AND taken[steps] <= size
                    THEN int8multirange(int8range(start + taken[1] - 1, start + taken[steps]))
                    ELSE (SELECT coalesce(range_agg(int8range(start + number - 1, start + number)), '{}')
                          FROM unnest(taken) AS number WHERE number <= size) END
        FROM (SELECT array_agg(nextval(sequence)) AS taken
              FROM (SELECT generate_series(1, steps)) AS each_step) AS drawn);
END $$;


ALTER FUNCTION idmint.step(pool idmint.pool, place integer, steps integer) OWNER TO postgres;

--
-- Name: swap_claim(text, bigint, bytea, bytea, bigint, bigint, bigint); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.swap_claim(code_space text, host_code bigint, new_holder bytea, new_hostname bytea, new_from bigint, new_until bigint, seen_revision bigint) RETURNS boolean
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    IF seen_revision = 0 THEN
        INSERT INTO idmint.claim
        VALUES (code_space, host_code, new_holder, new_hostname, new_from, new_until, 1)
        ON CONFLICT DO NOTHING;
    ELSE
        UPDATE idmint.claim
        SET holder = new_holder, hostname = new_hostname, span_from = new_from,
            span_until = new_until, revision = revision + 1
        WHERE space = code_space AND code = host_code AND revision = seen_revision;
    END IF;
    RETURN FOUND;
END $$;


ALTER FUNCTION idmint.swap_claim(code_space text, host_code bigint, new_holder bytea, new_hostname bytea, new_from bigint, new_until bigint, seen_revision bigint) OWNER TO postgres;

--
-- Name: take_fresh(idmint.pool, bigint); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.take_fresh(pool idmint.pool, wanted bigint) RETURNS int8multirange
    LANGUAGE plpgsql
    AS $$
DECLARE
    most_steps constant integer := 1048576; -- bounds the memory of one step
    taken int8multirange := '{}';
    passed int8multirange;
    cursor bigint;
    place integer;
BEGIN
    LOOP
        cursor := idmint.cursor(pool);
        EXIT WHEN wanted <= 0 OR idmint.fresh(pool, cursor) = 0;
        place := width_bucket(cursor, pool.starts);
        passed := idmint.step(pool, place, least(
            idmint.distance(pool.id, cursor, least(wanted, most_steps)), most_steps,
            coalesce(pool.starts[place + 1], pool.size) - cursor)::integer);
        IF lower(passed) <= pool.last_excluded THEN
            passed := passed - idmint.set_of(ARRAY(
                SELECT * FROM idmint.listed(pool.id, false, lower(passed), upper(passed) - 1)));
        END IF;
        wanted := wanted - idmint.size_of(passed);
        taken := taken + passed;
    END LOOP;
    RETURN taken;
END $$;


ALTER FUNCTION idmint.take_fresh(pool idmint.pool, wanted bigint) OWNER TO postgres;

--
-- Name: returned; Type: TABLE; Schema: idmint; Owner: postgres
--

CREATE TABLE idmint.returned (
    pool_id integer NOT NULL,
    released boolean NOT NULL,
    first bigint NOT NULL,
    count bigint NOT NULL,
    CONSTRAINT returned_count_check CHECK ((count > 0))
);


ALTER TABLE idmint.returned OWNER TO postgres;

--
-- Name: take_returned(integer, bigint, boolean); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.take_returned(pool integer, wanted bigint, at_any_cost boolean) RETURNS idmint.returned
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    AS $$
DECLARE
    -- The rows that a transaction has used up stay in the index until it ends. It remembers where it
    -- was, so as not to walk over them all again each time.
    bookmarks constant jsonb := coalesce(nullif(current_setting('idmint_session.bookmarks', true), ''), '{}');
    place constant bigint[] := coalesce(bookmarks ->> pool::text, '{0,0}');
    run idmint.returned;
BEGIN
    SELECT * INTO run FROM idmint.returned
    WHERE (pool_id, released, first) >= (pool, place[1] = 1, place[2])
      AND (pool_id, released) <= (pool, at_any_cost)
    ORDER BY pool_id, released, first LIMIT 1 FOR UPDATE SKIP LOCKED;
    IF NOT FOUND AND at_any_cost THEN
        SELECT * INTO run FROM idmint.returned WHERE pool_id = pool
        ORDER BY released, first LIMIT 1 FOR UPDATE;
    END IF;

    IF NOT FOUND THEN
        RETURN NULL;
    ELSIF run.count <= wanted THEN
        DELETE FROM idmint.returned WHERE (pool_id, released, first) = (pool, run.released, run.first);
    ELSE
        UPDATE idmint.returned SET first = first + wanted, count = count - wanted
        WHERE (pool_id, released, first) = (pool, run.released, run.first);
        run.count := wanted;
    END IF;
    PERFORM set_config('idmint_session.bookmarks', (bookmarks || jsonb_build_object(
        pool, ARRAY[run.released::integer, run.first + run.count]::text))::text, true);
    RETURN run;
END $$;


ALTER FUNCTION idmint.take_returned(pool integer, wanted bigint, at_any_cost boolean) OWNER TO postgres;

--
-- Name: take_runs(integer, bigint, boolean); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.take_runs(pool integer, wanted bigint, at_any_cost boolean, OUT unused int8multirange, OUT released int8multirange) RETURNS record
    LANGUAGE plpgsql
    AS $$
DECLARE
    run idmint.returned;
    runs idmint.returned[];
BEGIN
    -- First the runs that fit whole, in one statement.
    WITH counted AS (
        SELECT ctid, sum(count) OVER (ORDER BY front.released, first) AS so_far
        FROM (SELECT ctid, * FROM idmint.returned AS each_run
              WHERE pool_id = pool AND each_run.released <= at_any_cost
              ORDER BY each_run.released, first LIMIT greatest(wanted, 0)) AS front
    ), removed AS (
        DELETE FROM idmint.returned WHERE ctid = ANY (ARRAY(
            SELECT ctid FROM idmint.returned
            WHERE ctid = ANY (ARRAY(SELECT ctid FROM counted WHERE so_far <= wanted))
            FOR UPDATE SKIP LOCKED))
        RETURNING returned
    )
    SELECT coalesce(array_agg(returned), '{}'), wanted - coalesce(sum((returned).count), 0)
    INTO runs, wanted FROM removed;

    WHILE wanted > 0 LOOP
        run := idmint.take_returned(pool, wanted, at_any_cost);
        EXIT WHEN run IS NULL;
        runs := array_append(runs, run);
        wanted := wanted - run.count;
    END LOOP;
    SELECT coalesce(range_agg(int8range(first, first + count)) FILTER (WHERE NOT taken.released), '{}'),
           coalesce(range_agg(int8range(first, first + count)) FILTER (WHERE taken.released), '{}')
    INTO unused, released FROM unnest(runs) AS taken;
END $$;


ALTER FUNCTION idmint.take_runs(pool integer, wanted bigint, at_any_cost boolean, OUT unused int8multirange, OUT released int8multirange) OWNER TO postgres;

--
-- Name: to_runs(int8multirange); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.to_runs(indices int8multirange) RETURNS bigint[]
    LANGUAGE plpgsql IMMUTABLE
    AS $$
BEGIN
    RETURN ARRAY(SELECT unnest(ARRAY[lower(run), upper(run) - lower(run)]) FROM unnest(indices) AS run);
END $$;


ALTER FUNCTION idmint.to_runs(indices int8multirange) OWNER TO postgres;

--
-- Name: unlisted(integer, boolean, bigint[]); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.unlisted(pool integer, outside boolean, items bigint[]) RETURNS bigint[]
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    low constant bigint := items[1];
    high constant bigint := items[cardinality(items)];
BEGIN
    IF idmint.listed_from(pool, outside, low) = 0 THEN
        RETURN items;
    END IF;
    -- width_bucket is a binary search.
    RETURN ARRAY(
        SELECT item
        FROM (SELECT old, unnest(items) AS item
              FROM (SELECT ARRAY(SELECT * FROM idmint.listed(pool, outside, low, high) ORDER BY 1) AS old
                    OFFSET 0) AS list) AS asked
        WHERE old[width_bucket(item, old)] IS DISTINCT FROM item);
END $$;


ALTER FUNCTION idmint.unlisted(pool integer, outside boolean, items bigint[]) OWNER TO postgres;

--
-- Name: version(); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.version() RETURNS integer
    LANGUAGE sql IMMUTABLE
    RETURN 1;


ALTER FUNCTION idmint.version() OWNER TO postgres;

--
-- Name: claim; Type: TABLE; Schema: idmint; Owner: postgres
--

CREATE TABLE idmint.claim (
    space text NOT NULL COLLATE pg_catalog."C",
    code bigint NOT NULL,
    holder bytea NOT NULL,
    hostname bytea NOT NULL,
    span_from bigint NOT NULL,
    span_until bigint NOT NULL,
    revision bigint NOT NULL
);


ALTER TABLE idmint.claim OWNER TO postgres;

--
-- Name: cursor_0cea2b99d58342eb8ffc62a542c0453d; Type: SEQUENCE; Schema: idmint; Owner: postgres
--

CREATE SEQUENCE idmint.cursor_0cea2b99d58342eb8ffc62a542c0453d
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


ALTER TABLE idmint.cursor_0cea2b99d58342eb8ffc62a542c0453d OWNER TO postgres;

--
-- Name: cursor_d080b1a1b0164a2b9849f74279fd7187; Type: SEQUENCE; Schema: idmint; Owner: postgres
--

CREATE SEQUENCE idmint.cursor_d080b1a1b0164a2b9849f74279fd7187
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


ALTER TABLE idmint.cursor_d080b1a1b0164a2b9849f74279fd7187 OWNER TO postgres;

--
-- Name: excluded; Type: TABLE; Schema: idmint; Owner: postgres
--

CREATE TABLE idmint.excluded (
    pool_id integer NOT NULL,
    outside boolean NOT NULL,
    last bigint NOT NULL,
    later bigint NOT NULL,
    items bigint[] NOT NULL
);


ALTER TABLE idmint.excluded OWNER TO postgres;

--
-- Name: freed; Type: TABLE; Schema: idmint; Owner: postgres
--

CREATE TABLE idmint.freed (
    pool_id integer NOT NULL,
    index bigint NOT NULL
);


ALTER TABLE idmint.freed OWNER TO postgres;

--
-- Name: permit_d4ed8b3a2fb74b24ad18395386f6132e; Type: SEQUENCE; Schema: idmint; Owner: postgres
--

CREATE SEQUENCE idmint.permit_d4ed8b3a2fb74b24ad18395386f6132e
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


ALTER TABLE idmint.permit_d4ed8b3a2fb74b24ad18395386f6132e OWNER TO postgres;

--
-- Name: pool_id_seq; Type: SEQUENCE; Schema: idmint; Owner: postgres
--

ALTER TABLE idmint.pool ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME idmint.pool_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Data for Name: claim; Type: TABLE DATA; Schema: idmint; Owner: postgres
--

COPY idmint.claim (space, code, holder, hostname, span_from, span_until, revision) FROM stdin;
hosts-36-2	776	\\x2047304af3d075b4496b55288af8e5c1	\\x766d	0	9223372036854775807	1
\.


--
-- Data for Name: excluded; Type: TABLE DATA; Schema: idmint; Owner: postgres
--

COPY idmint.excluded (pool_id, outside, last, later, items) FROM stdin;
1	f	99659	0	{500,914,1538,2097,2461,3484,4011,4334,4985,5603,6336,7271,9208,10418,11292,11692,12163,13340,14276,14940,14942,15947,16215,17595,17721,17831,17908,18977,19034,19217,21516,23318,23705,24258,24585,25083,25784,25846,26532,29625,29728,30784,30979,32620,33460,33778,35648,36261,36630,36679,37292,37892,38714,39100,39457,39465,40505,40977,41303,42289,43972,44357,44954,44991,45579,46382,46403,46832,49950,51373,52135,52808,53490,53929,54170,54331,55639,55663,57833,58097,58539,59334,59523,59688,60421,64808,65823,67710,67989,68793,68887,68923,69483,70010,70102,70932,71346,71372,71438,71521,71810,72221,76192,76817,79317,79859,80199,80562,84334,84408,84467,84997,85928,86803,86940,87288,90203,90590,92079,94371,95350,95587,95783,97180,97505,98778,98906,98961,99659}
1	t	100001	0	{100001}
\.


--
-- Data for Name: freed; Type: TABLE DATA; Schema: idmint; Owner: postgres
--

COPY idmint.freed (pool_id, index) FROM stdin;
\.


--
-- Data for Name: pool; Type: TABLE DATA; Schema: idmint; Owner: postgres
--

COPY idmint.pool (id, name, identity, key, permutation_version, warn_below, grow_to, retired, permit, mins, maxes, starts, cursors, size, last_excluded, revision, generation) FROM stdin;
1	p	\\xb1c6bb45a3c5b7ecce165a9df833ad68	\\x0123456789abcdef0123456789abcdef	1	3	300000	f	idmint.permit_d4ed8b3a2fb74b24ad18395386f6132e	{1,-500}	{100000,-1}	{0,100000}	{idmint.cursor_d080b1a1b0164a2b9849f74279fd7187,idmint.cursor_0cea2b99d58342eb8ffc62a542c0453d}	100500	99659	27100511	2
\.


--
-- Data for Name: returned; Type: TABLE DATA; Schema: idmint; Owner: postgres
--

COPY idmint.returned (pool_id, released, first, count) FROM stdin;
1	t	0	5
1	f	1002	50
\.


--
-- Name: cursor_0cea2b99d58342eb8ffc62a542c0453d; Type: SEQUENCE SET; Schema: idmint; Owner: postgres
--

SELECT pg_catalog.setval('idmint.cursor_0cea2b99d58342eb8ffc62a542c0453d', 1, false);


--
-- Name: cursor_d080b1a1b0164a2b9849f74279fd7187; Type: SEQUENCE SET; Schema: idmint; Owner: postgres
--

SELECT pg_catalog.setval('idmint.cursor_d080b1a1b0164a2b9849f74279fd7187', 1052, true);


--
-- Name: permit_d4ed8b3a2fb74b24ad18395386f6132e; Type: SEQUENCE SET; Schema: idmint; Owner: postgres
--

SELECT pg_catalog.setval('idmint.permit_d4ed8b3a2fb74b24ad18395386f6132e', 1, false);


--
-- Name: pool_id_seq; Type: SEQUENCE SET; Schema: idmint; Owner: postgres
--

SELECT pg_catalog.setval('idmint.pool_id_seq', 1, true);


--
-- Name: claim claim_pkey; Type: CONSTRAINT; Schema: idmint; Owner: postgres
--

ALTER TABLE ONLY idmint.claim
    ADD CONSTRAINT claim_pkey PRIMARY KEY (space, code);


--
-- Name: excluded excluded_pkey; Type: CONSTRAINT; Schema: idmint; Owner: postgres
--

ALTER TABLE ONLY idmint.excluded
    ADD CONSTRAINT excluded_pkey PRIMARY KEY (pool_id, outside, last);


--
-- Name: freed freed_pkey; Type: CONSTRAINT; Schema: idmint; Owner: postgres
--

ALTER TABLE ONLY idmint.freed
    ADD CONSTRAINT freed_pkey PRIMARY KEY (pool_id, index);


--
-- Name: pool pool_id_generation_key; Type: CONSTRAINT; Schema: idmint; Owner: postgres
--

ALTER TABLE ONLY idmint.pool
    ADD CONSTRAINT pool_id_generation_key UNIQUE (id, generation);


--
-- Name: pool pool_name_key; Type: CONSTRAINT; Schema: idmint; Owner: postgres
--

ALTER TABLE ONLY idmint.pool
    ADD CONSTRAINT pool_name_key UNIQUE (name);


--
-- Name: pool pool_pkey; Type: CONSTRAINT; Schema: idmint; Owner: postgres
--

ALTER TABLE ONLY idmint.pool
    ADD CONSTRAINT pool_pkey PRIMARY KEY (id);


--
-- Name: returned returned_pkey; Type: CONSTRAINT; Schema: idmint; Owner: postgres
--

ALTER TABLE ONLY idmint.returned
    ADD CONSTRAINT returned_pkey PRIMARY KEY (pool_id, released, first);


--
-- Name: SCHEMA idmint; Type: ACL; Schema: -; Owner: postgres
--

GRANT USAGE ON SCHEMA idmint TO PUBLIC;


--
-- Name: FUNCTION add_returned(pool integer, is_released boolean, indices int8multirange); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.add_returned(pool integer, is_released boolean, indices int8multirange) FROM PUBLIC;


--
-- Name: FUNCTION add_to_list(pool integer, is_outside boolean, added bigint[]); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.add_to_list(pool integer, is_outside boolean, added bigint[]) FROM PUBLIC;


--
-- Name: FUNCTION advance(pool idmint.pool, highest bigint); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.advance(pool idmint.pool, highest bigint) FROM PUBLIC;


--
-- Name: FUNCTION append_range(pool idmint.pool, min bigint, max bigint); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.append_range(pool idmint.pool, min bigint, max bigint) FROM PUBLIC;


--
-- Name: FUNCTION begin_call(known_version integer, milliseconds integer); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.begin_call(known_version integer, milliseconds integer) FROM PUBLIC;


--
-- Name: FUNCTION check_index(pool idmint.pool, index bigint); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.check_index(pool idmint.pool, index bigint) FROM PUBLIC;


--
-- Name: FUNCTION check_range(pool idmint.pool, min bigint, max bigint); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.check_range(pool idmint.pool, min bigint, max bigint) FROM PUBLIC;


--
-- Name: FUNCTION chunk_end(pool integer, is_outside boolean, high bigint); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.chunk_end(pool integer, is_outside boolean, high bigint) FROM PUBLIC;


--
-- Name: FUNCTION commit_synchronously(); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.commit_synchronously() FROM PUBLIC;


--
-- Name: FUNCTION configure(pool_name text, pool_identity bytea, new_warn_below numeric, new_grow_to bigint); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.configure(pool_name text, pool_identity bytea, new_warn_below numeric, new_grow_to bigint) FROM PUBLIC;


--
-- Name: FUNCTION counts(pool idmint.pool, OUT cursor bigint, OUT excluded bigint, OUT outside bigint, OUT unused bigint, OUT released bigint, OUT remaining bigint); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.counts(pool idmint.pool, OUT cursor bigint, OUT excluded bigint, OUT outside bigint, OUT unused bigint, OUT released bigint, OUT remaining bigint) FROM PUBLIC;


--
-- Name: FUNCTION create_pool(pool_name text, pool_identity bytea, pool_key bytea, permutation bigint, warn_below numeric, grow_to bigint, mins bigint[], maxes bigint[], cursor bigint, excluded bigint[], outside bigint[], unused bigint[], released bigint[], retired boolean); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.create_pool(pool_name text, pool_identity bytea, pool_key bytea, permutation bigint, warn_below numeric, grow_to bigint, mins bigint[], maxes bigint[], cursor bigint, excluded bigint[], outside bigint[], unused bigint[], released bigint[], retired boolean) FROM PUBLIC;


--
-- Name: FUNCTION cursor(pool idmint.pool); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.cursor(pool idmint.pool) FROM PUBLIC;


--
-- Name: FUNCTION distance(pool integer, start bigint, wanted bigint); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.distance(pool integer, start bigint, wanted bigint) FROM PUBLIC;


--
-- Name: FUNCTION drop_pool(pool_name text); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.drop_pool(pool_name text) FROM PUBLIC;


--
-- Name: FUNCTION enter(pool_name text, pool_identity bytea, purpose text); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.enter(pool_name text, pool_identity bytea, purpose text) FROM PUBLIC;


--
-- Name: FUNCTION exclude(pool_name text, pool_identity bytea, seen_revision bigint, indices bigint[], outside_values bigint[], advance boolean, OUT added bigint, OUT known bigint, OUT outside bigint, OUT issued bigint, OUT skipped bigint); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.exclude(pool_name text, pool_identity bytea, seen_revision bigint, indices bigint[], outside_values bigint[], advance boolean, OUT added bigint, OUT known bigint, OUT outside bigint, OUT issued bigint, OUT skipped bigint) FROM PUBLIC;


--
-- Name: FUNCTION excluded_within(pool integer, low bigint, high bigint); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.excluded_within(pool integer, low bigint, high bigint) FROM PUBLIC;


--
-- Name: FUNCTION extend(pool_name text, pool_identity bytea, seen_revision bigint, min bigint, max bigint, excluded bigint[]); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.extend(pool_name text, pool_identity bytea, seen_revision bigint, min bigint, max bigint, excluded bigint[]) FROM PUBLIC;


--
-- Name: FUNCTION listed_from(pool integer, is_outside boolean, low bigint); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.listed_from(pool integer, is_outside boolean, low bigint) FROM PUBLIC;


--
-- Name: FUNCTION fresh(pool idmint.pool, cursor bigint); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.fresh(pool idmint.pool, cursor bigint) FROM PUBLIC;


--
-- Name: FUNCTION from_runs(runs bigint[]); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.from_runs(runs bigint[]) FROM PUBLIC;


--
-- Name: FUNCTION gate(pool_name text); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.gate(pool_name text) FROM PUBLIC;


--
-- Name: FUNCTION give_back(pool_name text, pool_identity bytea, runs bigint[]); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.give_back(pool_name text, pool_identity bytea, runs bigint[]) FROM PUBLIC;


--
-- Name: FUNCTION hand_over(space regnamespace, keeper regrole); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.hand_over(space regnamespace, keeper regrole) FROM PUBLIC;


--
-- Name: FUNCTION highest(pool idmint.pool); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.highest(pool idmint.pool) FROM PUBLIC;


--
-- Name: FUNCTION image(pool idmint.pool, OUT cursor bigint, OUT excluded bigint[], OUT outside bigint[], OUT unused bigint[], OUT released bigint[]); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.image(pool idmint.pool, OUT cursor bigint, OUT excluded bigint[], OUT outside bigint[], OUT unused bigint[], OUT released bigint[]) FROM PUBLIC;


--
-- Name: FUNCTION jump(pool idmint.pool, target bigint); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.jump(pool idmint.pool, target bigint) FROM PUBLIC;


--
-- Name: FUNCTION leap(pool idmint.pool, wanted bigint); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.leap(pool idmint.pool, wanted bigint) FROM PUBLIC;


--
-- Name: FUNCTION listed(pool integer, is_outside boolean, low bigint, high bigint); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.listed(pool integer, is_outside boolean, low bigint, high bigint) FROM PUBLIC;


--
-- Name: FUNCTION locate(pool_name text, pool_identity bytea, index bigint); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.locate(pool_name text, pool_identity bytea, index bigint) FROM PUBLIC;


--
-- Name: FUNCTION lowest(indices int8multirange, wanted bigint); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.lowest(indices int8multirange, wanted bigint) FROM PUBLIC;


--
-- Name: FUNCTION make_durable(); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.make_durable() FROM PUBLIC;


--
-- Name: FUNCTION make_private(object text, owner oid, privileges aclitem[]); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.make_private(object text, owner oid, privileges aclitem[]) FROM PUBLIC;


--
-- Name: FUNCTION may_draw(caller name, permit regclass); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.may_draw(caller name, permit regclass) FROM PUBLIC;


--
-- Name: FUNCTION new_sequence(prefix text, taken bigint); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.new_sequence(prefix text, taken bigint) FROM PUBLIC;


--
-- Name: FUNCTION next_revision(revision bigint); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.next_revision(revision bigint) FROM PUBLIC;


--
-- Name: FUNCTION outside(pool_name text, pool_identity bytea, min bigint, max bigint); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.outside(pool_name text, pool_identity bytea, min bigint, max bigint) FROM PUBLIC;


--
-- Name: FUNCTION put_back(pool_name text, released boolean, indices int8multirange); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.put_back(pool_name text, released boolean, indices int8multirange) FROM PUBLIC;


--
-- Name: FUNCTION release(pool_name text, pool_identity bytea, indices bigint[]); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.release(pool_name text, pool_identity bytea, indices bigint[]) FROM PUBLIC;


--
-- Name: FUNCTION remaining(pool idmint.pool); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.remaining(pool idmint.pool) FROM PUBLIC;


--
-- Name: FUNCTION remove_returned(pool integer, indices int8multirange); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.remove_returned(pool integer, indices int8multirange) FROM PUBLIC;


--
-- Name: FUNCTION reserve(pool_name text, pool_identity bytea, fewest bigint, most bigint, OUT runs bigint[], OUT remaining bigint, OUT revision bigint); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.reserve(pool_name text, pool_identity bytea, fewest bigint, most bigint, OUT runs bigint[], OUT remaining bigint, OUT revision bigint) FROM PUBLIC;


--
-- Name: FUNCTION retire(pool_name text); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.retire(pool_name text) FROM PUBLIC;


--
-- Name: FUNCTION returned_among(pool integer, indices int8multirange); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.returned_among(pool integer, indices int8multirange) FROM PUBLIC;


--
-- Name: FUNCTION returned_within(pool integer, is_released boolean, span int8range); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.returned_within(pool integer, is_released boolean, span int8range) FROM PUBLIC;


--
-- Name: FUNCTION rewrite_list(pool integer, is_outside boolean, low bigint, high bigint, keep boolean, added bigint[]); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.rewrite_list(pool integer, is_outside boolean, low bigint, high bigint, keep boolean, added bigint[]) FROM PUBLIC;


--
-- Name: FUNCTION room(pool idmint.pool); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.room(pool idmint.pool) FROM PUBLIC;


--
-- Name: FUNCTION set_drawer(pool_name text, drawer regrole, allowed boolean); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.set_drawer(pool_name text, drawer regrole, allowed boolean) FROM PUBLIC;


--
-- Name: FUNCTION set_manager(manager regrole, allowed boolean); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.set_manager(manager regrole, allowed boolean) FROM PUBLIC;


--
-- Name: FUNCTION set_of(indices bigint[]); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.set_of(indices bigint[]) FROM PUBLIC;


--
-- Name: FUNCTION size_of(indices int8multirange); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.size_of(indices int8multirange) FROM PUBLIC;


--
-- Name: FUNCTION step(pool idmint.pool, place integer, steps integer); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.step(pool idmint.pool, place integer, steps integer) FROM PUBLIC;


--
-- Name: FUNCTION swap_claim(code_space text, host_code bigint, new_holder bytea, new_hostname bytea, new_from bigint, new_until bigint, seen_revision bigint); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.swap_claim(code_space text, host_code bigint, new_holder bytea, new_hostname bytea, new_from bigint, new_until bigint, seen_revision bigint) FROM PUBLIC;


--
-- Name: FUNCTION take_fresh(pool idmint.pool, wanted bigint); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.take_fresh(pool idmint.pool, wanted bigint) FROM PUBLIC;


--
-- Name: FUNCTION take_returned(pool integer, wanted bigint, at_any_cost boolean); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.take_returned(pool integer, wanted bigint, at_any_cost boolean) FROM PUBLIC;


--
-- Name: FUNCTION take_runs(pool integer, wanted bigint, at_any_cost boolean, OUT unused int8multirange, OUT released int8multirange); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.take_runs(pool integer, wanted bigint, at_any_cost boolean, OUT unused int8multirange, OUT released int8multirange) FROM PUBLIC;


--
-- Name: FUNCTION to_runs(indices int8multirange); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.to_runs(indices int8multirange) FROM PUBLIC;


--
-- Name: FUNCTION unlisted(pool integer, outside boolean, items bigint[]); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.unlisted(pool integer, outside boolean, items bigint[]) FROM PUBLIC;


--
-- PostgreSQL database dump complete
--

\unrestrict y4unMMpOtF9d88Xk1a6m7EIYWFSPf7ropt3m0l3fL2entLaexBJ43f1OeRfBIIr

