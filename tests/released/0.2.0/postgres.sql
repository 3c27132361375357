--
-- PostgreSQL database dump
--

\restrict ovaXRy0PlpYOT5caBGzthlyhd6tys2IuGbtpnPhKfAhrGJDGyd6UlhTQRfZRAdB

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
-- Name: add_released(integer, int8multirange); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.add_released(pool integer, indices int8multirange) RETURNS boolean
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    AS $$
DECLARE
    added constant bigint := idmint.size_of(indices);
    bookmark constant double precision := coalesce(idmint.bookmark(pool, 'rank'), '-Infinity');
    moment double precision;
BEGIN
    IF added = 0 THEN
        RETURN true;
    ELSIF added > 100000000 THEN
        RAISE 'the PostgreSQL store takes at most 100000000 released values at once, not %', added
            USING ERRCODE = 'program_limit_exceeded';
    END IF;
    -- The present moment is not stored, for draws would queue up to write it. But the first of n waits
    -- ends after a random wait divided by n, so that much before the lowest rank serves as well. A row
    -- with an xmax is being drawn.
    SELECT rank - idmint.random_wait() / greatest(idmint.count_released(pool), 1) INTO moment
    FROM (SELECT rank FROM idmint.returned WHERE pool_id = pool AND rank >= bookmark AND xmax = 0
          ORDER BY rank LIMIT 1) AS next;
    IF NOT FOUND THEN
        moment := (SELECT coalesce(max(rank), 0) FROM idmint.returned WHERE pool_id = pool);
    END IF;

    IF added = 1 THEN
        INSERT INTO idmint.returned VALUES (pool, true, lower(indices), 1, moment + idmint.random_wait())
        ON CONFLICT DO NOTHING;
        IF NOT FOUND THEN
            RETURN false;
        END IF;
    ELSE
        INSERT INTO idmint.returned
        SELECT pool, true, index, 1, moment + idmint.random_wait()
        FROM (SELECT generate_series(lower(run), upper(run) - 1) AS index
              FROM unnest(indices) AS run) AS each;
    END IF;
    PERFORM idmint.change_released_count(pool, added);
    IF moment < bookmark THEN
        PERFORM idmint.set_bookmark(pool, 'rank', moment::text);
    END IF;
    RETURN true;
END $$;


ALTER FUNCTION idmint.add_released(pool integer, indices int8multirange) OWNER TO postgres;

--
-- Name: add_returned(integer, boolean, int8multirange); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.add_returned(pool integer, is_released boolean, indices int8multirange) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF is_released THEN
        PERFORM idmint.add_released(pool, indices);
    ELSE
        INSERT INTO idmint.returned
        SELECT pool, false, lower(run), upper(run) - lower(run) FROM unnest(indices) AS run;
    END IF;
END $$;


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
    IF highest IS NULL THEN
        RETURN;
    ELSIF cardinality(added) <= least(100, idmint.listed_from(pool, is_outside) / 1000) THEN
        -- A few in a long list: the chunks between them stay as they are.
        PERFORM idmint.rewrite_list(pool, is_outside, item, item, true, ARRAY[item])
        FROM unnest(added) AS item;
    ELSE
        PERFORM idmint.rewrite_list(pool, is_outside, added[1], highest, true, added);
    END IF;
    UPDATE idmint.pool SET last_excluded = highest
    WHERE id = add_to_list.pool AND NOT is_outside AND last_excluded < highest;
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
        PERFORM idmint.replace_cursor(pool, highest + 1);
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
-- Name: bookmarks(); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.bookmarks() RETURNS jsonb
    LANGUAGE sql
    RETURN (COALESCE(NULLIF(current_setting('idmint_session.bookmarks'::text, true), ''::text), '{}'::text))::jsonb;


ALTER FUNCTION idmint.bookmarks() OWNER TO postgres;

--
-- Name: bookmark(integer, text); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.bookmark(pool integer, kind text) RETURNS text
    LANGUAGE sql
    RETURN (idmint.bookmarks() ->> (kind || pool));


ALTER FUNCTION idmint.bookmark(pool integer, kind text) OWNER TO postgres;

--
-- Name: change_released_count(integer, bigint); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.change_released_count(pool integer, change bigint) RETURNS void
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
DECLARE
    place tid := idmint.bookmark(pool, 'count');
    done text;
BEGIN
    IF place IS NULL THEN
        SELECT ctid INTO place FROM idmint.released_count WHERE pool_id = pool
        LIMIT 1 FOR UPDATE SKIP LOCKED;
    END IF;
    UPDATE idmint.released_count SET part = part + change WHERE ctid = place AND pool_id = pool
    RETURNING ctid INTO place;
    IF NOT FOUND THEN
        INSERT INTO idmint.released_count (pool_id, part) VALUES (pool, change) RETURNING ctid INTO place;
    END IF;
    done := idmint.set_bookmark(pool, 'count', place::text);
END $$;


ALTER FUNCTION idmint.change_released_count(pool integer, change bigint) OWNER TO postgres;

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
-- Name: chunks(integer, boolean); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.chunks(pool integer, is_outside boolean) RETURNS TABLE(last bigint, later bigint, items bigint[])
    LANGUAGE sql STABLE
    AS $$
    SELECT last, later + coalesce((SELECT cardinality(noted.items) - width_bucket(chunk.last, noted.items)
                                   FROM idmint.uncounted AS noted
                                   WHERE pool_id = pool AND outside = is_outside), 0), items
    FROM idmint.excluded AS chunk WHERE pool_id = pool AND outside = is_outside
$$;


ALTER FUNCTION idmint.chunks(pool integer, is_outside boolean) OWNER TO postgres;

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
-- Name: claims_for(idmint.caller, text); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.claims_for(caller idmint.caller, code_space text) RETURNS SETOF idmint.claim
    LANGUAGE sql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
    SELECT idmint.require_any_pool(caller, true);
    SELECT * FROM idmint.claim WHERE space = code_space
$$;


ALTER FUNCTION idmint.claims_for(caller idmint.caller, code_space text) OWNER TO postgres;

--
-- Name: code_version(); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.code_version() RETURNS integer
    LANGUAGE sql IMMUTABLE
    AS $$SELECT 2$$;


ALTER FUNCTION idmint.code_version() OWNER TO postgres;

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
-- Name: count_excluded(integer); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.count_excluded(pool integer) RETURNS bigint
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    RETURN idmint.listed_from(pool, false) - (SELECT count(*) FROM idmint.freed WHERE pool_id = pool);
END $$;


ALTER FUNCTION idmint.count_excluded(pool integer) OWNER TO postgres;

--
-- Name: count_released(integer); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.count_released(pool integer) RETURNS bigint
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    RETURN (SELECT coalesce(sum(part), 0) FROM idmint.released_count WHERE pool_id = pool);
END $$;


ALTER FUNCTION idmint.count_released(pool integer) OWNER TO postgres;

--
-- Name: count_returned(integer); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.count_returned(pool integer) RETURNS bigint
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
BEGIN
    RETURN (SELECT coalesce(sum(count), 0) FROM idmint.returned WHERE pool_id = pool AND NOT released);
END $$;


ALTER FUNCTION idmint.count_returned(pool integer) OWNER TO postgres;

--
-- Name: counts(idmint.pool); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.counts(pool idmint.pool, OUT cursor bigint, OUT excluded bigint, OUT outside bigint, OUT unused bigint, OUT released bigint, OUT remaining bigint) RETURNS record
    LANGUAGE plpgsql STABLE SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    cursor := idmint.cursor(pool);
    excluded := idmint.count_excluded(pool.id);
    outside := idmint.listed_from(pool.id, true);
    unused := idmint.count_returned(pool.id);
    released := idmint.count_released(pool.id);
    remaining := idmint.fresh(pool, cursor) + unused + released;
END $$;


ALTER FUNCTION idmint.counts(pool idmint.pool, OUT cursor bigint, OUT excluded bigint, OUT outside bigint, OUT unused bigint, OUT released bigint, OUT remaining bigint) OWNER TO postgres;

--
-- Name: create_code_pool(text, text, bytea, bytea, bigint, numeric, bigint, bigint[], bigint[], bigint, bigint[], bigint[], bigint[], bigint[], boolean); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.create_code_pool(code_format text, pool_name text, pool_identity bytea, pool_key bytea, permutation bigint, warn_below numeric, grow_to bigint, mins bigint[], maxes bigint[], cursor bigint DEFAULT 0, excluded bigint[] DEFAULT '{}'::bigint[], outside bigint[] DEFAULT '{}'::bigint[], unused bigint[] DEFAULT '{}'::bigint[], released bigint[] DEFAULT '{}'::bigint[], retired boolean DEFAULT false) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    PERFORM idmint.create_pool(pool_name, pool_identity, pool_key, permutation + 1000, warn_below, grow_to,
                               mins, maxes, cursor, excluded, outside, unused, released, retired);
    INSERT INTO idmint.code_format SELECT id, code_format FROM idmint.pool WHERE name = pool_name;
END $$;


ALTER FUNCTION idmint.create_code_pool(code_format text, pool_name text, pool_identity bytea, pool_key bytea, permutation bigint, warn_below numeric, grow_to bigint, mins bigint[], maxes bigint[], cursor bigint, excluded bigint[], outside bigint[], unused bigint[], released bigint[], retired boolean) OWNER TO postgres;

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
    SELECT items, ahead - later - cardinality(items) AS earlier INTO chunk FROM idmint.chunks(pool, false)
    WHERE last >= start AND last + 1 - start - (ahead - later) >= wanted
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
-- Name: draw_for(idmint.caller, text, bytea, bigint); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.draw_for(caller idmint.caller, pool_name text, pool_identity bytea, wanted bigint, OUT runs bigint[], OUT remaining bigint, OUT revision bigint) RETURNS record
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET debug_print_plan TO 'off'
    AS $$
DECLARE
    pool idmint.pool := idmint.enter(pool_name, pool_identity, 'draw');
    drawn bigint[];
BEGIN
    PERFORM idmint.require_drawer(caller, pool_name);
    IF to_regnamespace('idmint_internal') IS NULL THEN
        RAISE 'role "%" may not read keys, so the server must draw for it; install the extension or the '
              'plain SQL edition', caller
            USING ERRCODE = 'insufficient_privilege', HINT = 'See idmint sql postgres --help.';
    ELSIF pool.permutation_version > 1000 AND to_regproc('idmint_internal.draw_value') IS NULL THEN
        RAISE 'the server must draw for role "%", and its SQL functions are too old for a pool of codes; '
              'run the script from "idmint sql postgres", or ALTER EXTENSION idmint UPDATE', caller
            USING ERRCODE = 'object_not_in_prerequisite_state';
    ELSIF wanted > 1000000 THEN
        RAISE 'a role that may only draw gets at most 1000000 values at once, not %', wanted
            USING ERRCODE = 'program_limit_exceeded';
    ELSIF idmint.remaining(pool)::numeric + idmint.room(pool) >= wanted THEN
        IF pool.permutation_version < 1000 THEN
            drawn := ARRAY(SELECT idmint_internal.draw(pool_name, caller) FROM generate_series(1, wanted));
        ELSE
            drawn := ARRAY(SELECT idmint_internal.draw_value(pool_name, caller, true)
                           FROM generate_series(1, wanted));
        END IF;
        pool := idmint.enter(pool_name, pool_identity, 'draw'); -- it may have grown
        runs := ARRAY(SELECT unnest(run) FROM (
            SELECT ARRAY[start + (value - min), 1] AS run
            FROM unnest(drawn) WITH ORDINALITY AS each (value, turn),
                 unnest(pool.mins, pool.maxes, pool.starts) AS ranges (min, max, start)
            WHERE value BETWEEN min AND max ORDER BY turn) AS in_turn);
    END IF;
    remaining := idmint.remaining(pool);
    revision := pool.revision;
END $$;


ALTER FUNCTION idmint.draw_for(caller idmint.caller, pool_name text, pool_identity bytea, wanted bigint, OUT runs bigint[], OUT remaining bigint, OUT revision bigint) OWNER TO postgres;

--
-- Name: drawers(text); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.drawers(pool_name text) RETURNS SETOF oid
    LANGUAGE sql STABLE
    AS $_$
-- The roles that were given the right to draw from the pool $1; 0 is PUBLIC. It calls nothing in the
-- store, so that a client can ask it of any release's.
SELECT DISTINCT grantee
FROM idmint.pool JOIN pg_catalog.pg_class AS class ON class.oid = permit, pg_catalog.aclexplode(relacl)
WHERE name = $1 AND privilege_type = 'USAGE' AND grantee <> relowner

$_$;


ALTER FUNCTION idmint.drawers(pool_name text) OWNER TO postgres;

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
    DELETE FROM idmint.released_count WHERE pool_id = pool_row.id;
    DELETE FROM idmint.give_back_turn WHERE pool_id = pool_row.id;
    DELETE FROM idmint.code_format WHERE pool_id = pool_row.id;
    DELETE FROM idmint.uncounted WHERE pool_id = pool_row.id;
    DELETE FROM idmint.round_table WHERE key = pool_row.key AND pool_id = pool_row.id;
    DELETE FROM idmint.seen WHERE seen.pool_name = pool_row.name;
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
    returned constant int8multirange := idmint.returned_among(pool_row.id, int8multirange(
        int8range(coalesce(indices[1], 0), coalesce(indices[cardinality(indices)] + 1, 0))));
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
-- Name: excluded_among_next(idmint.pool, bigint); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.excluded_among_next(pool idmint.pool, wanted bigint) RETURNS bigint
    LANGUAGE plpgsql
    AS $$
DECLARE
    cursor constant bigint := idmint.cursor(pool);
    fresh constant bigint := least(wanted, idmint.fresh(pool, cursor));
BEGIN
    RETURN CASE WHEN fresh > 0 THEN idmint.distance(pool.id, cursor, fresh) - fresh ELSE 0 END;
END $$;


ALTER FUNCTION idmint.excluded_among_next(pool idmint.pool, wanted bigint) OWNER TO postgres;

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
                     FROM idmint.chunks(pool, is_outside) WHERE last >= low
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
-- Name: grant_to_public(); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.grant_to_public() RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    GRANT EXECUTE ON FUNCTION idmint.code_version, idmint.names, idmint.level, idmint.note_drawn,
        idmint.begin_call, idmint.commit_synchronously, idmint.list_for, idmint.load_for, idmint.draw_for,
        idmint.claims_for, idmint.swap_claim_for
    TO PUBLIC;
END $$;


ALTER FUNCTION idmint.grant_to_public() OWNER TO postgres;

--
-- Name: hand_over(regnamespace, regrole); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.hand_over(space regnamespace, keeper regrole) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    -- The plain script of release 0.1.0 checks no version, but it ends with this call.
    IF space::text = 'idmint_internal' AND to_regproc('idmint_internal.code_version') IS NOT NULL THEN
        RAISE 'this database has a later release of the plain SQL edition' USING ERRCODE = 'IDM01';
    END IF;
    PERFORM idmint.hand_over_new(space, keeper, '{}');
    EXECUTE format('GRANT USAGE ON SCHEMA %s TO PUBLIC', space);
    GRANT EXECUTE ON FUNCTION idmint.version, idmint.require_version, idmint.status TO PUBLIC;
    PERFORM idmint.grant_to_public();
END $$;


ALTER FUNCTION idmint.hand_over(space regnamespace, keeper regrole) OWNER TO postgres;

--
-- Name: hand_over_new(regnamespace, regrole, text[]); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.hand_over_new(space regnamespace, keeper regrole, settled text[]) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    object record;
BEGIN
    FOR object IN
        SELECT * FROM (
-- The schema `space` and what is in it, each named as ALTER and GRANT want it.
SELECT 1 AS turn, 'SCHEMA ' || space AS name, nspowner AS owner, nspacl AS privileges
FROM pg_namespace WHERE oid = space
UNION ALL SELECT 2, 'TABLE ' || oid::regclass, relowner, relacl
FROM pg_class WHERE relnamespace = space AND relkind IN ('r', 'S')
UNION ALL SELECT 2, 'FUNCTION ' || oid::regprocedure, proowner, proacl
FROM pg_proc WHERE pronamespace = space
UNION ALL SELECT 3, 'TYPE ' || kind.oid::regtype, typowner, NULL
FROM pg_type AS kind LEFT JOIN pg_class AS class ON class.oid = typrelid
WHERE typnamespace = space AND (typtype = 'd' OR relkind = 'c')

        ) AS objects
        WHERE owner <> keeper OR name NOT IN (SELECT unnest(settled)) ORDER BY turn
    LOOP
        IF object.name NOT LIKE 'TYPE %' THEN
            PERFORM idmint.make_private(object.name, object.owner, object.privileges);
        END IF;
        -- A table's own sequence follows it.
        IF object.name NOT LIKE '%pool_id_seq%' THEN
            EXECUTE format('ALTER %s OWNER TO %s', object.name, keeper);
        END IF;
    END LOOP;
END $$;


ALTER FUNCTION idmint.hand_over_new(space regnamespace, keeper regrole, settled text[]) OWNER TO postgres;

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
-- Name: holes(integer, bigint, bigint); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.holes(pool integer, low bigint, high bigint) RETURNS int8multirange
    LANGUAGE plpgsql STABLE
    SET jit TO 'off'
    AS $$
DECLARE
    stop constant bigint := idmint.chunk_end(pool, false, high);
    previous bigint := low - 1;
    items bigint[];
    holes int8range[];
    hole int8range;
BEGIN
    FOR items IN SELECT excluded.items FROM idmint.excluded
                 WHERE pool_id = pool AND NOT outside AND last BETWEEN low AND stop ORDER BY last
    LOOP
        items := least(previous, items[1] - 1) || items;
        previous := items[cardinality(items)];
        CONTINUE WHEN previous - items[1] = cardinality(items) - 1;
        FOR hole IN
            SELECT int8range(items[place] + 1, items[place + 1])
            FROM (SELECT generate_series(first, least(first + 15, cardinality(items) - 1)) AS place
                  FROM (SELECT generate_series(1, cardinality(items) - 1, 16) AS first) AS slices
                  WHERE items[first + 16] - items[first] IS DISTINCT FROM 16) AS places
            WHERE items[place + 1] - items[place] > 1
        LOOP
            holes := array_append(holes, hole);
        END LOOP;
    END LOOP;
    RETURN (SELECT range_agg(run) FROM unnest(holes || int8range(previous + 1, NULL)) AS run)
           * int8multirange(int8range(low, high + 1));
END $$;


ALTER FUNCTION idmint.holes(pool integer, low bigint, high bigint) OWNER TO postgres;

--
-- Name: image(idmint.pool); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.image(pool idmint.pool, OUT cursor bigint, OUT excluded bigint[], OUT outside bigint[], OUT unused bigint[], OUT released bigint[]) RETURNS record
    LANGUAGE sql STABLE SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET work_mem TO '64MB'
    AS $$
    SELECT idmint.make_durable() WHERE pool.retired;
    SELECT idmint.cursor(pool),
           ARRAY(SELECT * FROM idmint.excluded_within(pool.id, 0, pool.size) ORDER BY 1),
           ARRAY(SELECT * FROM idmint.listed(pool.id, true, '-9223372036854775808',
                                             9223372036854775807) ORDER BY 1),
           idmint.to_runs(idmint.returned_within(pool.id, false, int8range(0, pool.size))),
           idmint.to_runs(idmint.returned_within(pool.id, true, int8range(0, pool.size)))
$$;


ALTER FUNCTION idmint.image(pool idmint.pool, OUT cursor bigint, OUT excluded bigint[], OUT outside bigint[], OUT unused bigint[], OUT released bigint[]) OWNER TO postgres;

--
-- Name: this_database(); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.this_database() RETURNS bigint
    LANGUAGE sql IMMUTABLE
    RETURN (SELECT ((pg_database.oid)::bigint * 1073741824) FROM pg_database WHERE (pg_database.datname = current_database()));


ALTER FUNCTION idmint.this_database() OWNER TO postgres;

--
-- Name: is_cursor_logged(regclass); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.is_cursor_logged(permit regclass) RETURNS boolean
    LANGUAGE sql
    RETURN (NOT (pg_sequence_last_value(permit) IS DISTINCT FROM idmint.this_database()));


ALTER FUNCTION idmint.is_cursor_logged(permit regclass) OWNER TO postgres;

--
-- Name: level(idmint.caller, text); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.level(caller idmint.caller, pool_name text, OUT ranges text, OUT size bigint, OUT used bigint, OUT excluded bigint, OUT returned bigint, OUT remaining bigint, OUT percent_full numeric, OUT warn_below numeric, OUT grow_to bigint, OUT low boolean, OUT retired boolean, OUT format text) RETURNS record
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    shown idmint.pool;
    found_row record;
    cursor bigint;
    done boolean;
BEGIN
    BEGIN
        done := pg_advisory_xact_lock_shared(idmint.gate(pool_name)) IS NULL;
        SELECT pool, (SELECT true FROM idmint.returned WHERE pool_id = id
                      ORDER BY released, first LIMIT 1) AS has_returned
        INTO found_row FROM idmint.pool WHERE name = pool_name;
        shown := found_row.pool;
        IF FOUND AND idmint.may_see(caller, shown.permit) THEN
            returned := CASE WHEN found_row.has_returned
                             THEN idmint.count_returned(shown.id) + idmint.count_released(shown.id) ELSE 0 END;
            excluded := CASE WHEN shown.last_excluded >= 0 THEN idmint.count_excluded(shown.id) ELSE 0 END;
            cursor := idmint.peek_cursor(shown);
            remaining := idmint.fresh(shown, cursor) + returned;
            IF shown.permutation_version > 1000 THEN
                SELECT kept.format INTO format FROM idmint.code_format AS kept WHERE pool_id = shown.id;
            END IF;
        END IF;
        RAISE SQLSTATE 'IDM02'; -- gives up the locks; the counts stay
    EXCEPTION WHEN SQLSTATE 'IDM02' THEN
    END;
    IF remaining IS NULL THEN
        RETURN;
    END IF;
    FOR place IN 1..cardinality(shown.mins) LOOP
        ranges := concat_ws(', ', ranges, shown.mins[place] || '..' || shown.maxes[place]);
    END LOOP;
    size := shown.size;
    used := size - remaining - excluded;
    percent_full := trunc(100 - 100.0 * remaining / size, 1);
    warn_below := shown.warn_below;
    grow_to := shown.grow_to;
    low := remaining < warn_below AND remaining::numeric + idmint.room(shown) < warn_below;
    retired := shown.retired;
END $$;


ALTER FUNCTION idmint.level(caller idmint.caller, pool_name text, OUT ranges text, OUT size bigint, OUT used bigint, OUT excluded bigint, OUT returned bigint, OUT remaining bigint, OUT percent_full numeric, OUT warn_below numeric, OUT grow_to bigint, OUT low boolean, OUT retired boolean, OUT format text) OWNER TO postgres;

--
-- Name: list_for(idmint.caller); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.list_for(caller idmint.caller) RETURNS SETOF text
    LANGUAGE sql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
    SELECT idmint.require_any_pool(caller, true);
    SELECT unnest(idmint.names(caller))
$$;


ALTER FUNCTION idmint.list_for(caller idmint.caller) OWNER TO postgres;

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
-- Name: load_for(idmint.caller, text); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.load_for(caller idmint.caller, pool_name text) RETURNS TABLE(name text, identity bytea, key bytea, permutation_version bigint, warn_below numeric, grow_to bigint, retired boolean, revision bigint, mins bigint[], maxes bigint[], cursor bigint, excluded bigint, outside bigint, unused bigint, released bigint, remaining bigint, format text)
    LANGUAGE sql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
    SELECT idmint.require_drawer(caller, pool_name) FROM idmint.enter(pool_name, NULL, 'read')
    WHERE idmint.may_see(caller, permit) IS NOT TRUE;
    SELECT name, identity, NULL::bytea, permutation_version, warn_below, grow_to, retired, revision, mins,
           maxes, counts.*, (SELECT format FROM idmint.code_format WHERE pool_id = id)
    FROM idmint.pool, idmint.counts(pool) WHERE name = pool_name
$$;


ALTER FUNCTION idmint.load_for(caller idmint.caller, pool_name text) OWNER TO postgres;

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
-- Name: lock_returned(idmint.pool, boolean); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.lock_returned(pool idmint.pool, alone boolean) RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
    lock constant bigint := hashtextextended(pool.name, 4);
BEGIN
    IF alone THEN
        PERFORM pg_advisory_xact_lock(lock);
        UPDATE idmint.give_back_turn SET pool_id = pool_id WHERE pool_id = pool.id;
    ELSE
        PERFORM pg_advisory_xact_lock_shared(lock);
        -- Fails if the snapshot misses some that were given back.
        IF current_setting('transaction_isolation') NOT LIKE 'read%' THEN
            PERFORM FROM idmint.give_back_turn WHERE pool_id = pool.id FOR SHARE;
        END IF;
    END IF;
END $$;


ALTER FUNCTION idmint.lock_returned(pool idmint.pool, alone boolean) OWNER TO postgres;

--
-- Name: log_cursor(idmint.pool, boolean); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.log_cursor(pool idmint.pool, alone boolean DEFAULT false) RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
    sequence constant regclass :=
        pool.cursors[greatest(width_bucket(idmint.cursor(pool) - 1, pool.starts), 1)];
    uncovered integer;
BEGIN
    EXECUTE format('SELECT log_cnt FROM %s', sequence) INTO uncovered;
    -- Asked after the count is read: another session may have just done this, and drawn.
    IF uncovered > 0 AND NOT idmint.is_cursor_logged(pool.permit) THEN
        BEGIN
            IF alone OR pg_try_advisory_xact_lock(idmint.gate(pool.name)) THEN
                PERFORM setval(sequence, pg_sequence_last_value(sequence));
            ELSE
                -- setval would race with the others' draws. Using the count up leaves a gap instead.
                PERFORM nextval(sequence) FROM generate_series(1, uncovered);
            END IF;
            RAISE SQLSTATE 'IDM02'; -- gives up the lock; sequences do not roll back
        EXCEPTION WHEN SQLSTATE 'IDM02' THEN
        END;
    END IF;
    PERFORM setval(pool.permit, idmint.this_database());
END $$;


ALTER FUNCTION idmint.log_cursor(pool idmint.pool, alone boolean) OWNER TO postgres;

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
DECLARE
    must_log boolean;
    done text; -- an assignment costs a draw less than PERFORM
BEGIN
    done := idmint.commit_synchronously();
    -- Some managed servers refuse these functions. They only ever save the message.
    BEGIN
        must_log := pg_current_wal_insert_lsn() > pg_current_wal_flush_lsn();
    EXCEPTION WHEN insufficient_privilege OR object_not_in_prerequisite_state OR feature_not_supported THEN
        must_log := true;
    END;
    IF must_log OR current_setting('synchronous_standby_names') <> '' THEN
        done := pg_logical_emit_message(true, 'idmint', ''::text);
        done := set_config('idmint_session.logged', 'yes', true);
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
-- Name: may_see(name, regclass); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.may_see(caller name, permit regclass) RETURNS boolean
    LANGUAGE sql STABLE
    RETURN (idmint.may_draw(caller, permit) OR pg_has_role(caller, 'pg_monitor'::name, 'USAGE'::text));


ALTER FUNCTION idmint.may_see(caller name, permit regclass) OWNER TO postgres;

--
-- Name: may_wait(idmint.pool); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.may_wait(pool idmint.pool) RETURNS boolean
    LANGUAGE plpgsql
    AS $$
BEGIN
    RETURN idmint.bookmarks() = '{}' AND idmint.room(pool) = 0;
END $$;


ALTER FUNCTION idmint.may_wait(pool idmint.pool) OWNER TO postgres;

--
-- Name: names(idmint.caller); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.names(caller idmint.caller) RETURNS text[]
    LANGUAGE plpgsql STABLE SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    sees_all constant boolean := idmint.may_see(caller, NULL);
BEGIN
    RETURN ARRAY(SELECT name FROM idmint.pool WHERE sees_all OR idmint.may_draw(caller, permit)
                 ORDER BY name);
END $$;


ALTER FUNCTION idmint.names(caller idmint.caller) OWNER TO postgres;

--
-- Name: new_sequence(text, bigint); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.new_sequence(prefix text, taken bigint) RETURNS regclass
    LANGUAGE plpgsql
    AS $$
DECLARE
    name constant text := format('idmint.%s_%s', prefix, replace(gen_random_uuid()::text, '-', ''));
BEGIN
    -- With wal_level = minimal, the commit would else log a copy of the page, which claims to cover
    -- values that no record does. This makes it sync the file instead.
    PERFORM set_config('wal_skip_threshold', '0', true);
    EXECUTE format('CREATE SEQUENCE %s START %s CACHE 1', name, greatest(taken, 1));
    PERFORM idmint.make_private('SEQUENCE ' || name, relowner, relacl)
    FROM pg_class WHERE oid = name::regclass;
    IF taken > 0 THEN
        PERFORM setval(name, taken);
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
-- Name: note_drawn(idmint.caller, text, bigint); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.note_drawn(caller idmint.caller, name text, drawn_value bigint) RETURNS boolean
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    PERFORM idmint.require_drawer(caller, name);
    INSERT INTO idmint.seen VALUES (name, drawn_value, true) ON CONFLICT DO NOTHING;
    RETURN FOUND;
END $$;


ALTER FUNCTION idmint.note_drawn(caller idmint.caller, name text, drawn_value bigint) OWNER TO postgres;

--
-- Name: note_uncounted(integer, boolean, bigint); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.note_uncounted(pool integer, is_outside boolean, item bigint) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    WITH noted AS (
        DELETE FROM idmint.uncounted WHERE pool_id = pool AND outside = is_outside
                                       AND cardinality(items) >= 900 RETURNING items
    )
    UPDATE idmint.excluded SET later = later + cardinality(noted.items) - width_bucket(last, noted.items)
    FROM noted WHERE pool_id = pool AND outside = is_outside;

    INSERT INTO idmint.uncounted AS noted VALUES (pool, is_outside, ARRAY[item])
    ON CONFLICT (pool_id, outside) DO UPDATE SET items = ARRAY(SELECT unnest(noted.items || item) ORDER BY 1);
END $$;


ALTER FUNCTION idmint.note_uncounted(pool integer, is_outside boolean, item bigint) OWNER TO postgres;

--
-- Name: note_written(); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.note_written() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $_$
DECLARE
    written text;
BEGIN
    -- Not a cast, which could run the table owner's code with these rights.
    EXECUTE format('SELECT concat(($1).%I)', TG_ARGV[1]) INTO written USING NEW;
    IF written <> '' THEN
        INSERT INTO idmint.seen VALUES (TG_ARGV[0], written::numeric, false) ON CONFLICT DO NOTHING;
    END IF;
    RETURN NEW;
END $_$;


ALTER FUNCTION idmint.note_written() OWNER TO postgres;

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
-- Name: peek_cursor(idmint.pool); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.peek_cursor(pool idmint.pool) RETURNS bigint
    LANGUAGE plpgsql
    AS $$
DECLARE
    taken bigint;
    started boolean;
BEGIN
    FOR place IN REVERSE cardinality(pool.cursors)..1 LOOP
        EXECUTE 'SELECT last_value, is_called FROM ' || pool.cursors[place]::text INTO taken, started;
        IF started THEN
            RETURN pool.starts[place] + least(taken, pool.maxes[place] - pool.mins[place] + 1);
        END IF;
    END LOOP;
    RETURN 0;
END $$;


ALTER FUNCTION idmint.peek_cursor(pool idmint.pool) OWNER TO postgres;

--
-- Name: peek_cursor_of(text); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.peek_cursor_of(pool_name text) RETURNS bigint
    LANGUAGE sql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
    SELECT idmint.peek_cursor(pool) FROM idmint.pool WHERE name = pool_name
$$;


ALTER FUNCTION idmint.peek_cursor_of(pool_name text) OWNER TO postgres;

--
-- Name: put_back(text, boolean, int8multirange); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.put_back(pool_name text, released boolean, indices int8multirange) RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
    pool constant idmint.pool := idmint.enter(pool_name, NULL, 'draw');
BEGIN
    PERFORM idmint.lock_returned(pool, alone => true);
    indices := indices * int8multirange(int8range(0, idmint.cursor(pool)));
    indices := indices - idmint.returned_among(pool.id, indices) - idmint.set_of(ARRAY(
        SELECT * FROM idmint.excluded_within(pool.id, lower(indices), upper(indices) - 1)));
    PERFORM idmint.add_returned(pool.id, released, indices);
END $$;


ALTER FUNCTION idmint.put_back(pool_name text, released boolean, indices int8multirange) OWNER TO postgres;

--
-- Name: random_wait(); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.random_wait() RETURNS double precision
    LANGUAGE sql
    RETURN (- ln(((((uuid_hash_extended(gen_random_uuid(), (0)::bigint) & '4503599627370495'::bigint) + 1))::double precision / ((2)::double precision ^ (52)::double precision))));


ALTER FUNCTION idmint.random_wait() OWNER TO postgres;

--
-- Name: release(text, bytea, bigint[]); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.release(pool_name text, pool_identity bytea, indices bigint[]) RETURNS bigint
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    pool constant idmint.pool := idmint.enter(pool_name, pool_identity, 'draw');
    asked constant int8multirange := idmint.set_of(indices);
    refused int8multirange;
BEGIN
    PERFORM idmint.lock_returned(pool, alone => cardinality(indices) > 1);
    refused := asked - int8multirange(int8range(0, idmint.cursor(pool)))
               + idmint.returned_among(pool.id, asked);
    IF NOT isempty(refused) THEN
        RETURN lower(refused);
    ELSIF NOT idmint.add_released(pool.id, asked) THEN
        RETURN lower(asked);
    END IF;
    INSERT INTO idmint.freed
    SELECT pool.id, index FROM idmint.listed(pool.id, false, lower(asked), upper(asked) - 1) AS index
    WHERE index <@ asked ON CONFLICT DO NOTHING;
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
    RETURN idmint.fresh(pool, idmint.cursor(pool)) + idmint.count_returned(pool.id)
           + idmint.count_released(pool.id);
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
    SELECT CASE WHEN released THEN idmint.change_released_count(pool, -count(*))
                ELSE idmint.add_returned(pool, false, range_agg(run) - indices) END
    FROM cut GROUP BY released
$$;


ALTER FUNCTION idmint.remove_returned(pool integer, indices int8multirange) OWNER TO postgres;

--
-- Name: replace_cursor(idmint.pool, bigint); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.replace_cursor(pool idmint.pool, target bigint) RETURNS void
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


ALTER FUNCTION idmint.replace_cursor(pool idmint.pool, target bigint) OWNER TO postgres;

--
-- Name: require_any_pool(name, boolean); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.require_any_pool(caller name, monitors_too boolean) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF (monitors_too AND idmint.may_see(caller, NULL)) IS NOT TRUE
       AND NOT EXISTS (SELECT FROM idmint.pool WHERE idmint.may_draw(caller, permit)) THEN
        RAISE 'role "%" may not draw from any pool', caller USING ERRCODE = 'insufficient_privilege';
    END IF;
END $$;


ALTER FUNCTION idmint.require_any_pool(caller name, monitors_too boolean) OWNER TO postgres;

--
-- Name: require_drawer(name, text); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.require_drawer(caller name, pool_name text) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM idmint.pool WHERE name = pool_name AND idmint.may_draw(caller, permit)) THEN
        RAISE 'role "%" may not draw from pool ''%''', caller, pool_name
            USING ERRCODE = 'insufficient_privilege';
    END IF;
END $$;


ALTER FUNCTION idmint.require_drawer(caller name, pool_name text) OWNER TO postgres;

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
    -- Calling nextval so often would take longer than holding up the other draws for a moment.
    alone boolean := most > 8388608;
    pool idmint.pool;
    returned int8multirange;
    fresh int8multirange;
    spare int8multirange;
    released bigint[] := '{}';
    total bigint;
BEGIN
    -- Clients take turns. Two that shared out the last values would both get too few.
    PERFORM pg_advisory_xact_lock(hashtextextended(pool_name COLLATE "C", 2));
    pool := idmint.enter(pool_name, pool_identity, CASE WHEN alone THEN 'halt' ELSE 'draw' END);
    IF NOT alone AND pool.last_excluded > 1048576 AND idmint.listed_from(pool.id, false) > 1048576
       AND idmint.excluded_among_next(pool, most) > 1048576 THEN
        alone := true;
        pool := idmint.enter(pool_name, pool_identity, 'halt');
    END IF;
    revision := pool.revision;
    remaining := idmint.remaining(pool);
    IF remaining < fewest THEN
        RETURN;
    END IF;
    IF NOT idmint.is_cursor_logged(pool.permit) THEN
        PERFORM idmint.log_cursor(pool);
    END IF;

    returned := idmint.take_returned_runs(pool.id, most, false);
    total := idmint.size_of(returned);
    fresh := CASE WHEN alone THEN idmint.take_fresh_alone(pool, most - total)
                  ELSE idmint.take_fresh(pool, most - total) END;
    IF idmint.size_of(fresh) > most - total THEN
        spare := fresh - idmint.lowest(fresh, most - total);
        fresh := fresh - spare;
    END IF;
    total := total + idmint.size_of(fresh);
    IF total < fewest THEN
        released := idmint.take_released(pool.id, fewest - total);
        total := total + cardinality(released);
    END IF;
    IF total < fewest THEN
        returned := returned + idmint.take_returned_runs(pool.id, fewest - total, true);
    END IF;

    IF idmint.size_of(returned + fresh) + cardinality(released) >= fewest THEN
        runs := idmint.to_runs(returned) || idmint.to_runs(fresh)
                || ARRAY(SELECT unnest(ARRAY[index, 1]) FROM unnest(released) AS index);
    ELSE
        -- Draws in SQL got there first. A cursor cannot go back, so what it gave is returned.
        spare := returned + fresh;
        PERFORM idmint.put_back(pool_name, true, idmint.set_of(released));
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
    beyond constant bigint := coalesce((SELECT later FROM idmint.chunks(pool, is_outside)
                                        WHERE last = stop), 0);
    change bigint := cardinality(added);
    noted bigint[];
BEGIN
    IF NOT keep THEN
        change := change - (SELECT count(*) FROM idmint.listed(pool, is_outside, low, high));
    END IF;
    IF keep AND change = 1 THEN
        PERFORM idmint.note_uncounted(pool, is_outside, low);
    ELSE
        UPDATE idmint.excluded SET later = later + change
        WHERE pool_id = pool AND outside = is_outside AND last < low AND change <> 0;
    END IF;
    noted := coalesce((SELECT items FROM idmint.uncounted WHERE pool_id = pool AND outside = is_outside),
                      '{}');

    WITH old AS (
        DELETE FROM idmint.excluded
        WHERE pool_id = pool AND outside = is_outside AND last BETWEEN low AND stop RETURNING items
    )
    INSERT INTO idmint.excluded
    SELECT pool, is_outside, merged[chunk_last],
           beyond + cardinality(merged) - chunk_last
           - (cardinality(noted) - width_bucket(merged[chunk_last], noted)),
           merged[chunk_first:chunk_last]
    -- OFFSET keeps the array from being built for each use.
    FROM (SELECT ARRAY(SELECT item FROM old, unnest(items) AS item
                       WHERE keep OR item NOT BETWEEN low AND high
                       UNION ALL SELECT unnest(added) ORDER BY 1) AS merged OFFSET 0) AS list,
         -- A chunk that overflows is halved, to leave room in both parts.
         LATERAL (SELECT CASE cardinality(merged) WHEN 201 THEN 101 ELSE 200 END AS length) AS chunk,
         generate_series(1, cardinality(merged), length) AS chunk_first,
         LATERAL (SELECT least(chunk_first + length - 1, cardinality(merged)) AS chunk_last) AS bound;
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
-- Name: set_bookmark(integer, text, text); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.set_bookmark(pool integer, kind text, place text) RETURNS text
    LANGUAGE sql
    RETURN set_config('idmint_session.bookmarks'::text, ((idmint.bookmarks() || jsonb_build_object((kind || pool), place)))::text, true);


ALTER FUNCTION idmint.set_bookmark(pool integer, kind text, place text) OWNER TO postgres;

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
    -- The plain edition's idmint_pool_rekey may have to make a round table, with its caller's rights.
    EXECUTE format(command, 'INSERT ON idmint.round_table', manager);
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
BEGIN
    RETURN QUERY
    SELECT each, one.ranges, one.size, one.used, one.excluded, one.returned, one.remaining, one.percent_full,
           one.warn_below, one.grow_to, one.low, one.retired
    FROM unnest(CASE WHEN only_name IS NULL THEN idmint.names(caller) ELSE ARRAY[only_name] END) AS each,
         idmint.level(caller, each) AS one
    WHERE one.size IS NOT NULL;
END $$;


ALTER FUNCTION idmint.status(caller idmint.caller, only_name text) OWNER TO postgres;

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
-- Name: swap_claim_for(idmint.caller, text, bigint, bytea, bytea, bigint, bigint, bigint); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.swap_claim_for(caller idmint.caller, code_space text, host_code bigint, new_holder bytea, new_hostname bytea, new_from bigint, new_until bigint, seen_revision bigint) RETURNS boolean
    LANGUAGE sql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
    SELECT idmint.require_any_pool(caller, false);
    SELECT idmint.swap_claim(code_space, host_code, new_holder, new_hostname, new_from, new_until,
                             seen_revision)
$$;


ALTER FUNCTION idmint.swap_claim_for(caller idmint.caller, code_space text, host_code bigint, new_holder bytea, new_hostname bytea, new_from bigint, new_until bigint, seen_revision bigint) OWNER TO postgres;

--
-- Name: take_by_nextval(idmint.pool, integer, integer); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.take_by_nextval(pool idmint.pool, place integer, calls integer) RETURNS int8multirange
    LANGUAGE plpgsql
    AS $$
DECLARE
    sequence constant regclass := pool.cursors[place];
    start constant bigint := pool.starts[place];
    size constant bigint := pool.maxes[place] - pool.mins[place] + 1;
BEGIN
    RETURN (
        SELECT CASE WHEN taken[calls] - taken[1] = calls - 1 AND taken[calls] <= size
                    THEN int8multirange(int8range(start + taken[1] - 1, start + taken[calls]))
                    ELSE (SELECT coalesce(range_agg(int8range(start + number - 1, start + number)), '{}')
                          FROM unnest(taken) AS number WHERE number <= size) END
        FROM (SELECT array_agg(nextval(sequence)) AS taken
              FROM (SELECT generate_series(1, calls)) AS each_call) AS drawn);
END $$;


ALTER FUNCTION idmint.take_by_nextval(pool idmint.pool, place integer, calls integer) OWNER TO postgres;

--
-- Name: take_fresh(idmint.pool, bigint); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.take_fresh(pool idmint.pool, wanted bigint) RETURNS int8multirange
    LANGUAGE plpgsql
    AS $$
DECLARE
    most_calls constant integer := 1048576; -- bounds the memory of one round
    taken int8multirange := '{}';
    passed int8multirange;
    cursor bigint;
    place integer;
BEGIN
    LOOP
        cursor := idmint.cursor(pool);
        EXIT WHEN wanted <= 0 OR idmint.fresh(pool, cursor) = 0;
        place := width_bucket(cursor, pool.starts);
        passed := idmint.take_by_nextval(pool, place, least(
            idmint.distance(pool.id, cursor, least(wanted, most_calls)), most_calls,
            coalesce(pool.starts[place + 1], pool.size) - cursor)::integer);
        IF lower(passed) <= pool.last_excluded THEN
            passed := passed * idmint.holes(pool.id, lower(passed), upper(passed) - 1);
        END IF;
        wanted := wanted - idmint.size_of(passed);
        taken := taken + passed;
    END LOOP;
    RETURN taken;
END $$;


ALTER FUNCTION idmint.take_fresh(pool idmint.pool, wanted bigint) OWNER TO postgres;

--
-- Name: take_fresh_alone(idmint.pool, bigint); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.take_fresh_alone(pool idmint.pool, wanted bigint) RETURNS int8multirange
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
    PERFORM idmint.replace_cursor(pool, target);
    RETURN idmint.holes(pool.id, cursor, target - 1);
END $$;


ALTER FUNCTION idmint.take_fresh_alone(pool idmint.pool, wanted bigint) OWNER TO postgres;

--
-- Name: take_one_returned(idmint.pool); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.take_one_returned(pool idmint.pool) RETURNS bigint
    LANGUAGE plpgsql
    AS $$
DECLARE
    index constant bigint := coalesce((idmint.take_returned_run(pool.id, 1, false)).first,
                                      (idmint.take_released(pool.id, 1, false))[1]);
BEGIN
    IF index IS NOT NULL THEN
        RETURN index;
    ELSIF idmint.may_wait(pool) THEN
        RETURN (idmint.take_returned(pool.id, 1, true)).first;
    ELSIF idmint.bookmark(pool.id, 'returned') <> '0' THEN
        -- Others may have given some back, or rolled back, behind the bookmark.
        PERFORM idmint.set_bookmark(pool.id, 'returned', '0');
        RETURN (idmint.take_returned_run(pool.id, 1, false)).first;
    END IF;
    RETURN NULL;
END $$;


ALTER FUNCTION idmint.take_one_returned(pool idmint.pool) OWNER TO postgres;

--
-- Name: take_past_excluded(idmint.pool, integer); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.take_past_excluded(pool idmint.pool, place integer) RETURNS bigint
    LANGUAGE plpgsql
    AS $$
DECLARE
    sequence constant regclass := pool.cursors[place];
    size constant bigint := pool.maxes[place] - pool.mins[place] + 1;
    taken constant bigint := least(pg_sequence_last_value(sequence), size);
    target constant bigint :=
        least(taken + (idmint.distance(pool.id, pool.starts[place] + taken, 1) - 1), size);
BEGIN
    BEGIN
        IF pg_try_advisory_xact_lock(idmint.gate(pool.name)) THEN
            -- Others may have drawn, and committed, since it was read.
            PERFORM setval(sequence, target) WHERE pg_sequence_last_value(sequence) < target;
            RAISE SQLSTATE 'IDM02'; -- gives up the lock; sequences do not roll back
        END IF;
    EXCEPTION WHEN SQLSTATE 'IDM02' THEN
    END;
    RETURN (SELECT number
            FROM (SELECT nextval(sequence) AS number
                  FROM (SELECT generate_series(taken, target)) AS each_call) AS drawn
            WHERE number > target LIMIT 1);
END $$;


ALTER FUNCTION idmint.take_past_excluded(pool idmint.pool, place integer) OWNER TO postgres;

--
-- Name: take_released(integer, bigint, boolean); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.take_released(pool integer, wanted bigint, waiting boolean DEFAULT true) RETURNS bigint[]
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
DECLARE
    start double precision := coalesce(idmint.bookmark(pool, 'rank'), '-Infinity');
    taken bigint[] := '{}';
    done text;
BEGIN
    WHILE cardinality(taken) < wanted LOOP
        WITH removed AS (
            DELETE FROM idmint.returned WHERE ctid = ANY (ARRAY(
                SELECT ctid FROM idmint.returned WHERE pool_id = pool AND rank >= start
                ORDER BY rank LIMIT wanted - cardinality(taken) FOR UPDATE SKIP LOCKED))
            RETURNING first, rank
        )
        SELECT taken || array_agg(first ORDER BY rank), max(rank) INTO taken, start FROM removed;
        EXIT WHEN cardinality(taken) = wanted;
        IF NOT waiting THEN
            -- Others may have released some, or rolled back, behind the bookmark.
            SELECT rank INTO start FROM idmint.returned WHERE pool_id = pool AND rank IS NOT NULL
            ORDER BY rank LIMIT 1 FOR UPDATE SKIP LOCKED;
            EXIT WHEN NOT FOUND;
            CONTINUE;
        END IF;
        SELECT rank INTO start FROM idmint.returned WHERE pool_id = pool AND rank IS NOT NULL
        ORDER BY rank LIMIT 1 FOR UPDATE;
        EXIT WHEN NOT FOUND;
    END LOOP;
    IF cardinality(taken) > 0 THEN
        done := idmint.change_released_count(pool, -cardinality(taken));
        done := idmint.set_bookmark(pool, 'rank', start::text);
    END IF;
    RETURN taken;
END $$;


ALTER FUNCTION idmint.take_released(pool integer, wanted bigint, waiting boolean) OWNER TO postgres;

--
-- Name: returned; Type: TABLE; Schema: idmint; Owner: postgres
--

CREATE TABLE idmint.returned (
    pool_id integer NOT NULL,
    released boolean NOT NULL,
    first bigint NOT NULL,
    count bigint NOT NULL,
    rank double precision,
    CONSTRAINT released_singly CHECK (((released = (rank IS NOT NULL)) AND ((count = 1) OR (NOT released)))),
    CONSTRAINT returned_count_check CHECK ((count > 0))
)
WITH (autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='10000');


ALTER TABLE idmint.returned OWNER TO postgres;

--
-- Name: take_returned(integer, bigint, boolean); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.take_returned(pool integer, wanted bigint, at_any_cost boolean) RETURNS idmint.returned
    LANGUAGE plpgsql
    AS $$
DECLARE
    run idmint.returned := idmint.take_returned_run(pool, wanted, false);
    index bigint;
BEGIN
    IF run.first IS NOT NULL OR NOT at_any_cost THEN
        RETURN run;
    END IF;
    index := (idmint.take_released(pool, 1))[1];
    IF index IS NULL THEN
        RETURN idmint.take_returned_run(pool, wanted, true);
    END IF;
    run.pool_id := pool;
    run.released := true;
    run.first := index;
    run.count := 1;
    RETURN run;
END $$;


ALTER FUNCTION idmint.take_returned(pool integer, wanted bigint, at_any_cost boolean) OWNER TO postgres;

--
-- Name: take_returned_run(integer, bigint, boolean); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.take_returned_run(pool integer, wanted bigint, waiting boolean) RETURNS idmint.returned
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    AS $$
DECLARE
    start constant bigint := coalesce(idmint.bookmark(pool, 'returned'), '0');
    run idmint.returned;
BEGIN
    SELECT * INTO run FROM idmint.returned WHERE pool_id = pool AND NOT released AND first >= start
    ORDER BY first LIMIT 1 FOR UPDATE SKIP LOCKED;
    IF NOT FOUND AND waiting THEN
        SELECT * INTO run FROM idmint.returned WHERE pool_id = pool AND NOT released
        ORDER BY first LIMIT 1 FOR UPDATE;
    END IF;

    IF NOT FOUND THEN
        RETURN NULL;
    ELSIF run.count <= wanted THEN
        DELETE FROM idmint.returned WHERE (pool_id, released, first) = (pool, false, run.first);
    ELSE
        UPDATE idmint.returned SET first = first + wanted, count = count - wanted
        WHERE (pool_id, released, first) = (pool, false, run.first);
        run.count := wanted;
    END IF;
    PERFORM idmint.set_bookmark(pool, 'returned', (run.first + run.count)::text);
    RETURN run;
END $$;


ALTER FUNCTION idmint.take_returned_run(pool integer, wanted bigint, waiting boolean) OWNER TO postgres;

--
-- Name: take_returned_runs(integer, bigint, boolean); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.take_returned_runs(pool integer, wanted bigint, waiting boolean) RETURNS int8multirange
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
DECLARE
    run idmint.returned;
    runs int8range[];
BEGIN
    -- First the runs that fit whole, in one statement.
    WITH counted AS (
        SELECT ctid, sum(count) OVER (ORDER BY first) AS so_far
        FROM (SELECT ctid, * FROM idmint.returned WHERE pool_id = pool AND NOT released
              ORDER BY first LIMIT greatest(wanted, 0)) AS front
    ), removed AS (
        DELETE FROM idmint.returned WHERE ctid = ANY (ARRAY(
            SELECT ctid FROM idmint.returned
            WHERE ctid = ANY (ARRAY(SELECT ctid FROM counted WHERE so_far <= wanted))
            FOR UPDATE SKIP LOCKED))
        RETURNING first, count
    )
    SELECT array_agg(int8range(first, first + count)), wanted - coalesce(sum(count), 0)
    INTO runs, wanted FROM removed;

    WHILE wanted > 0 LOOP
        run := idmint.take_returned_run(pool, wanted, waiting);
        EXIT WHEN run IS NULL;
        runs := array_append(runs, int8range(run.first, run.first + run.count));
        wanted := wanted - run.count;
    END LOOP;
    RETURN (SELECT coalesce(range_agg(each_run), '{}') FROM unnest(runs) AS each_run);
END $$;


ALTER FUNCTION idmint.take_returned_runs(pool integer, wanted bigint, waiting boolean) OWNER TO postgres;

--
-- Name: take_seen(text); Type: FUNCTION; Schema: idmint; Owner: postgres
--

CREATE FUNCTION idmint.take_seen(name text) RETURNS bigint[]
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    written bigint[];
BEGIN
    PERFORM idmint.enter(name, NULL, 'halt');
    WITH taken AS (DELETE FROM idmint.seen WHERE pool_name = name RETURNING *)
    SELECT array_agg(value) INTO written FROM taken WHERE NOT drawn;
    RETURN written;
END $$;


ALTER FUNCTION idmint.take_seen(name text) OWNER TO postgres;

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
-- Name: code_format; Type: TABLE; Schema: idmint; Owner: postgres
--

CREATE TABLE idmint.code_format (
    pool_id integer NOT NULL,
    format text NOT NULL
);


ALTER TABLE idmint.code_format OWNER TO postgres;

--
-- Name: cursor_57b7c8fc390b461f984032c72ce6d7dc; Type: SEQUENCE; Schema: idmint; Owner: postgres
--

CREATE SEQUENCE idmint.cursor_57b7c8fc390b461f984032c72ce6d7dc
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


ALTER TABLE idmint.cursor_57b7c8fc390b461f984032c72ce6d7dc OWNER TO postgres;

--
-- Name: cursor_8f76c37cada140f3afecd905d154879f; Type: SEQUENCE; Schema: idmint; Owner: postgres
--

CREATE SEQUENCE idmint.cursor_8f76c37cada140f3afecd905d154879f
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


ALTER TABLE idmint.cursor_8f76c37cada140f3afecd905d154879f OWNER TO postgres;

--
-- Name: cursor_ddba2878ecd34a83ad521a44042270cd; Type: SEQUENCE; Schema: idmint; Owner: postgres
--

CREATE SEQUENCE idmint.cursor_ddba2878ecd34a83ad521a44042270cd
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


ALTER TABLE idmint.cursor_ddba2878ecd34a83ad521a44042270cd OWNER TO postgres;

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
-- Name: give_back_turn; Type: TABLE; Schema: idmint; Owner: postgres
--

CREATE TABLE idmint.give_back_turn (
    pool_id integer NOT NULL
);


ALTER TABLE idmint.give_back_turn OWNER TO postgres;

--
-- Name: permit_9be7767549e0496ba3b56580497e1afd; Type: SEQUENCE; Schema: idmint; Owner: postgres
--

CREATE SEQUENCE idmint.permit_9be7767549e0496ba3b56580497e1afd
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


ALTER TABLE idmint.permit_9be7767549e0496ba3b56580497e1afd OWNER TO postgres;

--
-- Name: permit_eea050647ba84855b9f56e41b59c982c; Type: SEQUENCE; Schema: idmint; Owner: postgres
--

CREATE SEQUENCE idmint.permit_eea050647ba84855b9f56e41b59c982c
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


ALTER TABLE idmint.permit_eea050647ba84855b9f56e41b59c982c OWNER TO postgres;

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
-- Name: released_count; Type: TABLE; Schema: idmint; Owner: postgres
--

CREATE TABLE idmint.released_count (
    pool_id integer NOT NULL,
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    part bigint NOT NULL
);


ALTER TABLE idmint.released_count OWNER TO postgres;

--
-- Name: round_table; Type: TABLE; Schema: idmint; Owner: postgres
--

CREATE UNLOGGED TABLE idmint.round_table (
    pool_id integer NOT NULL,
    key bytea NOT NULL,
    min bigint NOT NULL,
    max bigint NOT NULL,
    results smallint[] NOT NULL
);
ALTER TABLE ONLY idmint.round_table ALTER COLUMN results SET STORAGE EXTERNAL;


ALTER TABLE idmint.round_table OWNER TO postgres;

--
-- Name: seen; Type: TABLE; Schema: idmint; Owner: postgres
--

CREATE TABLE idmint.seen (
    pool_name text NOT NULL COLLATE pg_catalog."C",
    value bigint NOT NULL,
    drawn boolean NOT NULL
);


ALTER TABLE idmint.seen OWNER TO postgres;

--
-- Name: uncounted; Type: TABLE; Schema: idmint; Owner: postgres
--

CREATE TABLE idmint.uncounted (
    pool_id integer NOT NULL,
    outside boolean NOT NULL,
    items bigint[] NOT NULL
);
ALTER TABLE ONLY idmint.uncounted ALTER COLUMN items SET STORAGE MAIN;


ALTER TABLE idmint.uncounted OWNER TO postgres;

--
-- Data for Name: claim; Type: TABLE DATA; Schema: idmint; Owner: postgres
--

COPY idmint.claim (space, code, holder, hostname, span_from, span_until, revision) FROM stdin;
hosts-36-2	776	\\xc47fa0a01b2b6963d6847e21cc08dd53	\\x766d	0	9223372036854775807	1
\.


--
-- Data for Name: code_format; Type: TABLE DATA; Schema: idmint; Owner: postgres
--

COPY idmint.code_format (pool_id, format) FROM stdin;
2	C-**#,check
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
-- Data for Name: give_back_turn; Type: TABLE DATA; Schema: idmint; Owner: postgres
--

COPY idmint.give_back_turn (pool_id) FROM stdin;
1
2
\.


--
-- Data for Name: pool; Type: TABLE DATA; Schema: idmint; Owner: postgres
--

COPY idmint.pool (id, name, identity, key, permutation_version, warn_below, grow_to, retired, permit, mins, maxes, starts, cursors, size, last_excluded, revision, generation) FROM stdin;
1	p	\\xce7f268fb7ae12bc911db558ffdbe0f3	\\x0123456789abcdef0123456789abcdef	1	3	300000	f	idmint.permit_9be7767549e0496ba3b56580497e1afd	{1,-500}	{100000,-1}	{0,100000}	{idmint.cursor_8f76c37cada140f3afecd905d154879f,idmint.cursor_57b7c8fc390b461f984032c72ce6d7dc}	100500	99659	11311776	2
2	c	\\x23acddef5c4cbed372ffb14d8987c543	\\x0123456789abcdef0123456789abcdef	1001	0	\N	f	idmint.permit_eea050647ba84855b9f56e41b59c982c	{0}	{7289}	{0}	{idmint.cursor_ddba2878ecd34a83ad521a44042270cd}	7290	-1	3846843	1
\.


--
-- Data for Name: released_count; Type: TABLE DATA; Schema: idmint; Owner: postgres
--

COPY idmint.released_count (pool_id, id, part) FROM stdin;
1	4fbcbc06-0ca0-4d9d-af9c-675ce9b4da13	5
\.


--
-- Data for Name: returned; Type: TABLE DATA; Schema: idmint; Owner: postgres
--

COPY idmint.returned (pool_id, released, first, count, rank) FROM stdin;
1	t	0	1	2.723662681483123
1	t	1	1	0.28669771393051857
1	t	2	1	1.2367371219760237
1	t	3	1	0.38149437970785327
1	t	4	1	0.1452325818689562
1	f	1002	50	\N
\.


--
-- Data for Name: round_table; Type: TABLE DATA; Schema: idmint; Owner: postgres
--

COPY idmint.round_table (pool_id, key, min, max, results) FROM stdin;
\.


--
-- Data for Name: seen; Type: TABLE DATA; Schema: idmint; Owner: postgres
--

COPY idmint.seen (pool_name, value, drawn) FROM stdin;
\.


--
-- Data for Name: uncounted; Type: TABLE DATA; Schema: idmint; Owner: postgres
--

COPY idmint.uncounted (pool_id, outside, items) FROM stdin;
1	t	{100001}
\.


--
-- Name: cursor_57b7c8fc390b461f984032c72ce6d7dc; Type: SEQUENCE SET; Schema: idmint; Owner: postgres
--

SELECT pg_catalog.setval('idmint.cursor_57b7c8fc390b461f984032c72ce6d7dc', 1, false);


--
-- Name: cursor_8f76c37cada140f3afecd905d154879f; Type: SEQUENCE SET; Schema: idmint; Owner: postgres
--

SELECT pg_catalog.setval('idmint.cursor_8f76c37cada140f3afecd905d154879f', 1052, true);


--
-- Name: cursor_ddba2878ecd34a83ad521a44042270cd; Type: SEQUENCE SET; Schema: idmint; Owner: postgres
--

SELECT pg_catalog.setval('idmint.cursor_ddba2878ecd34a83ad521a44042270cd', 100, true);


--
-- Name: permit_9be7767549e0496ba3b56580497e1afd; Type: SEQUENCE SET; Schema: idmint; Owner: postgres
--

SELECT pg_catalog.setval('idmint.permit_9be7767549e0496ba3b56580497e1afd', 5368709120, true);


--
-- Name: permit_eea050647ba84855b9f56e41b59c982c; Type: SEQUENCE SET; Schema: idmint; Owner: postgres
--

SELECT pg_catalog.setval('idmint.permit_eea050647ba84855b9f56e41b59c982c', 5368709120, true);


--
-- Name: pool_id_seq; Type: SEQUENCE SET; Schema: idmint; Owner: postgres
--

SELECT pg_catalog.setval('idmint.pool_id_seq', 2, true);


--
-- Name: claim claim_pkey; Type: CONSTRAINT; Schema: idmint; Owner: postgres
--

ALTER TABLE ONLY idmint.claim
    ADD CONSTRAINT claim_pkey PRIMARY KEY (space, code);


--
-- Name: code_format code_format_pkey; Type: CONSTRAINT; Schema: idmint; Owner: postgres
--

ALTER TABLE ONLY idmint.code_format
    ADD CONSTRAINT code_format_pkey PRIMARY KEY (pool_id);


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
-- Name: give_back_turn give_back_turn_pkey; Type: CONSTRAINT; Schema: idmint; Owner: postgres
--

ALTER TABLE ONLY idmint.give_back_turn
    ADD CONSTRAINT give_back_turn_pkey PRIMARY KEY (pool_id);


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
-- Name: released_count released_count_pkey; Type: CONSTRAINT; Schema: idmint; Owner: postgres
--

ALTER TABLE ONLY idmint.released_count
    ADD CONSTRAINT released_count_pkey PRIMARY KEY (pool_id, id);


--
-- Name: returned returned_pkey; Type: CONSTRAINT; Schema: idmint; Owner: postgres
--

ALTER TABLE ONLY idmint.returned
    ADD CONSTRAINT returned_pkey PRIMARY KEY (pool_id, released, first);


--
-- Name: seen seen_pkey; Type: CONSTRAINT; Schema: idmint; Owner: postgres
--

ALTER TABLE ONLY idmint.seen
    ADD CONSTRAINT seen_pkey PRIMARY KEY (pool_name, value);


--
-- Name: uncounted uncounted_pkey; Type: CONSTRAINT; Schema: idmint; Owner: postgres
--

ALTER TABLE ONLY idmint.uncounted
    ADD CONSTRAINT uncounted_pkey PRIMARY KEY (pool_id, outside);


--
-- Name: released_order; Type: INDEX; Schema: idmint; Owner: postgres
--

CREATE INDEX released_order ON idmint.returned USING btree (pool_id, rank) WHERE (rank IS NOT NULL);


--
-- Name: round_table_range; Type: INDEX; Schema: idmint; Owner: postgres
--

CREATE INDEX round_table_range ON idmint.round_table USING btree (key, min);


--
-- Name: SCHEMA idmint; Type: ACL; Schema: -; Owner: postgres
--

GRANT USAGE ON SCHEMA idmint TO PUBLIC;


--
-- Name: FUNCTION add_released(pool integer, indices int8multirange); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.add_released(pool integer, indices int8multirange) FROM PUBLIC;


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
-- Name: FUNCTION bookmarks(); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.bookmarks() FROM PUBLIC;


--
-- Name: FUNCTION bookmark(pool integer, kind text); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.bookmark(pool integer, kind text) FROM PUBLIC;


--
-- Name: FUNCTION change_released_count(pool integer, change bigint); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.change_released_count(pool integer, change bigint) FROM PUBLIC;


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
-- Name: FUNCTION chunks(pool integer, is_outside boolean); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.chunks(pool integer, is_outside boolean) FROM PUBLIC;


--
-- Name: FUNCTION configure(pool_name text, pool_identity bytea, new_warn_below numeric, new_grow_to bigint); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.configure(pool_name text, pool_identity bytea, new_warn_below numeric, new_grow_to bigint) FROM PUBLIC;


--
-- Name: FUNCTION count_excluded(pool integer); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.count_excluded(pool integer) FROM PUBLIC;


--
-- Name: FUNCTION count_released(pool integer); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.count_released(pool integer) FROM PUBLIC;


--
-- Name: FUNCTION count_returned(pool integer); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.count_returned(pool integer) FROM PUBLIC;


--
-- Name: FUNCTION counts(pool idmint.pool, OUT cursor bigint, OUT excluded bigint, OUT outside bigint, OUT unused bigint, OUT released bigint, OUT remaining bigint); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.counts(pool idmint.pool, OUT cursor bigint, OUT excluded bigint, OUT outside bigint, OUT unused bigint, OUT released bigint, OUT remaining bigint) FROM PUBLIC;


--
-- Name: FUNCTION create_code_pool(code_format text, pool_name text, pool_identity bytea, pool_key bytea, permutation bigint, warn_below numeric, grow_to bigint, mins bigint[], maxes bigint[], cursor bigint, excluded bigint[], outside bigint[], unused bigint[], released bigint[], retired boolean); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.create_code_pool(code_format text, pool_name text, pool_identity bytea, pool_key bytea, permutation bigint, warn_below numeric, grow_to bigint, mins bigint[], maxes bigint[], cursor bigint, excluded bigint[], outside bigint[], unused bigint[], released bigint[], retired boolean) FROM PUBLIC;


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
-- Name: FUNCTION drawers(pool_name text); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.drawers(pool_name text) FROM PUBLIC;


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
-- Name: FUNCTION excluded_among_next(pool idmint.pool, wanted bigint); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.excluded_among_next(pool idmint.pool, wanted bigint) FROM PUBLIC;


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
-- Name: FUNCTION grant_to_public(); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.grant_to_public() FROM PUBLIC;


--
-- Name: FUNCTION hand_over(space regnamespace, keeper regrole); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.hand_over(space regnamespace, keeper regrole) FROM PUBLIC;


--
-- Name: FUNCTION hand_over_new(space regnamespace, keeper regrole, settled text[]); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.hand_over_new(space regnamespace, keeper regrole, settled text[]) FROM PUBLIC;


--
-- Name: FUNCTION highest(pool idmint.pool); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.highest(pool idmint.pool) FROM PUBLIC;


--
-- Name: FUNCTION holes(pool integer, low bigint, high bigint); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.holes(pool integer, low bigint, high bigint) FROM PUBLIC;


--
-- Name: FUNCTION image(pool idmint.pool, OUT cursor bigint, OUT excluded bigint[], OUT outside bigint[], OUT unused bigint[], OUT released bigint[]); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.image(pool idmint.pool, OUT cursor bigint, OUT excluded bigint[], OUT outside bigint[], OUT unused bigint[], OUT released bigint[]) FROM PUBLIC;


--
-- Name: FUNCTION this_database(); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.this_database() FROM PUBLIC;


--
-- Name: FUNCTION is_cursor_logged(permit regclass); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.is_cursor_logged(permit regclass) FROM PUBLIC;


--
-- Name: FUNCTION listed(pool integer, is_outside boolean, low bigint, high bigint); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.listed(pool integer, is_outside boolean, low bigint, high bigint) FROM PUBLIC;


--
-- Name: FUNCTION locate(pool_name text, pool_identity bytea, index bigint); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.locate(pool_name text, pool_identity bytea, index bigint) FROM PUBLIC;


--
-- Name: FUNCTION lock_returned(pool idmint.pool, alone boolean); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.lock_returned(pool idmint.pool, alone boolean) FROM PUBLIC;


--
-- Name: FUNCTION log_cursor(pool idmint.pool, alone boolean); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.log_cursor(pool idmint.pool, alone boolean) FROM PUBLIC;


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
-- Name: FUNCTION may_see(caller name, permit regclass); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.may_see(caller name, permit regclass) FROM PUBLIC;


--
-- Name: FUNCTION may_wait(pool idmint.pool); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.may_wait(pool idmint.pool) FROM PUBLIC;


--
-- Name: FUNCTION new_sequence(prefix text, taken bigint); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.new_sequence(prefix text, taken bigint) FROM PUBLIC;


--
-- Name: FUNCTION next_revision(revision bigint); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.next_revision(revision bigint) FROM PUBLIC;


--
-- Name: FUNCTION note_uncounted(pool integer, is_outside boolean, item bigint); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.note_uncounted(pool integer, is_outside boolean, item bigint) FROM PUBLIC;


--
-- Name: FUNCTION note_written(); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.note_written() FROM PUBLIC;


--
-- Name: FUNCTION outside(pool_name text, pool_identity bytea, min bigint, max bigint); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.outside(pool_name text, pool_identity bytea, min bigint, max bigint) FROM PUBLIC;


--
-- Name: FUNCTION peek_cursor(pool idmint.pool); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.peek_cursor(pool idmint.pool) FROM PUBLIC;


--
-- Name: FUNCTION peek_cursor_of(pool_name text); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.peek_cursor_of(pool_name text) FROM PUBLIC;


--
-- Name: FUNCTION put_back(pool_name text, released boolean, indices int8multirange); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.put_back(pool_name text, released boolean, indices int8multirange) FROM PUBLIC;


--
-- Name: FUNCTION random_wait(); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.random_wait() FROM PUBLIC;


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
-- Name: FUNCTION replace_cursor(pool idmint.pool, target bigint); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.replace_cursor(pool idmint.pool, target bigint) FROM PUBLIC;


--
-- Name: FUNCTION require_any_pool(caller name, monitors_too boolean); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.require_any_pool(caller name, monitors_too boolean) FROM PUBLIC;


--
-- Name: FUNCTION require_drawer(caller name, pool_name text); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.require_drawer(caller name, pool_name text) FROM PUBLIC;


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
-- Name: FUNCTION set_bookmark(pool integer, kind text, place text); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.set_bookmark(pool integer, kind text, place text) FROM PUBLIC;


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
-- Name: FUNCTION swap_claim(code_space text, host_code bigint, new_holder bytea, new_hostname bytea, new_from bigint, new_until bigint, seen_revision bigint); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.swap_claim(code_space text, host_code bigint, new_holder bytea, new_hostname bytea, new_from bigint, new_until bigint, seen_revision bigint) FROM PUBLIC;


--
-- Name: FUNCTION take_by_nextval(pool idmint.pool, place integer, calls integer); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.take_by_nextval(pool idmint.pool, place integer, calls integer) FROM PUBLIC;


--
-- Name: FUNCTION take_fresh(pool idmint.pool, wanted bigint); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.take_fresh(pool idmint.pool, wanted bigint) FROM PUBLIC;


--
-- Name: FUNCTION take_fresh_alone(pool idmint.pool, wanted bigint); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.take_fresh_alone(pool idmint.pool, wanted bigint) FROM PUBLIC;


--
-- Name: FUNCTION take_one_returned(pool idmint.pool); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.take_one_returned(pool idmint.pool) FROM PUBLIC;


--
-- Name: FUNCTION take_past_excluded(pool idmint.pool, place integer); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.take_past_excluded(pool idmint.pool, place integer) FROM PUBLIC;


--
-- Name: FUNCTION take_released(pool integer, wanted bigint, waiting boolean); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.take_released(pool integer, wanted bigint, waiting boolean) FROM PUBLIC;


--
-- Name: FUNCTION take_returned(pool integer, wanted bigint, at_any_cost boolean); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.take_returned(pool integer, wanted bigint, at_any_cost boolean) FROM PUBLIC;


--
-- Name: FUNCTION take_returned_run(pool integer, wanted bigint, waiting boolean); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.take_returned_run(pool integer, wanted bigint, waiting boolean) FROM PUBLIC;


--
-- Name: FUNCTION take_returned_runs(pool integer, wanted bigint, waiting boolean); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.take_returned_runs(pool integer, wanted bigint, waiting boolean) FROM PUBLIC;


--
-- Name: FUNCTION take_seen(name text); Type: ACL; Schema: idmint; Owner: postgres
--

REVOKE ALL ON FUNCTION idmint.take_seen(name text) FROM PUBLIC;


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

\unrestrict ovaXRy0PlpYOT5caBGzthlyhd6tys2IuGbtpnPhKfAhrGJDGyd6UlhTQRfZRAdB

