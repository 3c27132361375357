-- Scopes. Each is a row, which is locked for any change. In between, it is handled as a pool of its own, with its own key
-- and plan, and with a negative id for its excluded, outside and returned values.
--
-- As arguments, a scope is its text in UTF-8 and its period, and either is NULL where the pool has none.

-- A client's scope may have characters that the database's encoding lacks.
CREATE OR REPLACE FUNCTION idmint.scope_text(scope bytea) RETURNS text LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN convert_from(nullif(scope, ''), 'UTF8');
EXCEPTION WHEN untranslatable_character THEN
    RETURN encode(scope, 'escape');
END $$;

-- For messages, in which a scope must not forge a line of the log.
CREATE OR REPLACE FUNCTION idmint.label(pool_name text, scope bytea, period date) RETURNS text LANGUAGE sql STABLE
RETURN concat('scope ''' || regexp_replace(idmint.scope_text(scope), E'[\\x01-\\x1f\\x7f-\\x9f]', '?', 'g') || ''' of ',
              'pool ''', pool_name, '''', ' for ' || to_char(period::timestamp, 'YYYY-MM-DD'));

-- As idmint_date in idmint.h.
CREATE OR REPLACE FUNCTION idmint.date_number(period date) RETURNS integer LANGUAGE sql IMMUTABLE
RETURN CASE WHEN isfinite(period) THEN date_part('year', period) * 10000 + date_part('month', period) * 100
                                       + date_part('day', period) ELSE 0 END;

CREATE OR REPLACE FUNCTION idmint.to_date(number bigint) RETURNS date LANGUAGE sql IMMUTABLE
RETURN make_date(nullif(number::integer, 0) / 10000, number::integer / 100 % 100, number::integer % 100);

-- The first half is the scope's key.
CREATE OR REPLACE FUNCTION idmint.scope_digest(key bytea, scope bytea, period date) RETURNS bytea LANGUAGE sql IMMUTABLE
RETURN sha256(key || int4send(idmint.date_number(period)) || coalesce(scope, ''));

CREATE OR REPLACE FUNCTION idmint.require_scope(pool_name text, scoped boolean, scope bytea) RETURNS void
LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF scoped AND scope IS NULL THEN
        RAISE 'pool ''%'' is scoped, and no scope was given', pool_name USING ERRCODE = 'invalid_parameter_value';
    ELSIF scoped IS NOT TRUE AND scope IS NOT NULL THEN
        RAISE 'pool ''%'' is not scoped, and a scope was given', pool_name USING ERRCODE = 'invalid_parameter_value';
    ELSIF scope = '' THEN
        RAISE 'a scope cannot be empty' USING ERRCODE = 'invalid_parameter_value';
    ELSIF length(convert(scope, 'UTF8', 'UTF8')) > 200 THEN
        RAISE 'a scope has at most 200 bytes, not %', length(scope) USING ERRCODE = 'invalid_parameter_value';
    END IF;
END $$;

-- As fresh_catch_up in src/store/fresh.c. A row of NULLs is a scope that has none yet.
CREATE OR REPLACE FUNCTION idmint.as_pool(pool idmint.pool, kept idmint.scope) RETURNS idmint.pool
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    size constant bigint := pool.size;
BEGIN
    SELECT kept.id, substr(idmint.scope_digest(pool.key, kept.name, kept.period), 1, 16), NULL, 0, 0, coalesce(kept.cursor, 0),
           coalesce(kept.run_end, kept.size, 0), coalesce(kept.waiting, '{}'), coalesce(kept.size, 0), coalesce(kept.setbacks, 0)
    INTO pool.id, pool.key, pool.grow_to, pool.taken, pool.run_start, pool.run_first, pool.run_end, pool.waiting, pool.size,
         pool.setbacks;
    FOR made IN pool.setbacks::integer..cardinality(pool.moves) / 2 - 1 LOOP
        pool := idmint.leave_run(idmint.add_indices(pool, pool.moves[2 * made + 1]),
                                 nullif(pool.moves[2 * made + 2], 9223372036854775807));
        pool.setbacks := made + 1;
    END LOOP;
    RETURN idmint.plan_at(idmint.add_indices(pool, size), 0, false);
END $$;

-- The next of 16 steps above `gone`.
CREATE OR REPLACE FUNCTION idmint.mark(gone bigint, size bigint) RETURNS bigint LANGUAGE sql IMMUTABLE
RETURN gone + least(size / 16 + 1 - gone % (size / 16 + 1), size - gone);

-- All of a scope's row but its key.
CREATE OR REPLACE FUNCTION idmint.as_row(one idmint.pool) RETURNS idmint.scope LANGUAGE plpgsql AS $$
DECLARE
    ahead constant bigint := idmint.size_of(idmint.ahead(one));
    kept idmint.scope := ROW(NULL, idmint.cursor(one), one.run_end, one.run_end, one.size, one.size - ahead, NULL, NULL,
                             one.setbacks, NULL, NULL, nullif(one.waiting, '{}'));
    near int8multirange;
BEGIN
    IF idmint.has_lists(one) THEN
        kept.id := one.id;
        kept.gone := one.size - (idmint.counts(one)).remaining;
        near := int8multirange(int8range(kept.cursor, kept.cursor + least(1024, kept.run_end - kept.cursor)));
        kept.stop := CASE WHEN idmint.unplaced(one) = '{}' THEN lower(idmint.excluded_among(one, near)) ELSE kept.cursor END;
        kept.stop := coalesce(kept.stop, upper(near), kept.cursor);
    END IF;
    kept.mark := idmint.mark(kept.gone, kept.size);
    kept.stop := kept.cursor + least(kept.stop - kept.cursor, kept.mark - kept.gone,
                                     CASE WHEN one.setbacks > 0 AND ahead >= one.size / 2 THEN ahead - one.size / 2 + 1 END);
    kept.stop := nullif(kept.stop, kept.mark);
    kept.run_end := nullif(kept.run_end, kept.size);
    RETURN kept;
END $$;

CREATE OR REPLACE FUNCTION idmint.has_lists(one idmint.pool) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN one.id IS NOT NULL AND EXISTS (SELECT FROM idmint.excluded WHERE pool_id = one.id
                                          UNION ALL SELECT FROM idmint.outside WHERE pool_id = one.id
                                          UNION ALL SELECT FROM idmint.returned WHERE pool_id = one.id);
END $$;

-- Gives the scope as a pool, or the pool itself if it has no scopes. After `locks`, idmint.leave writes it back.
CREATE OR REPLACE FUNCTION idmint.enter(pool idmint.pool, scope bytea, its_period date, locks boolean) RETURNS idmint.pool
LANGUAGE plpgsql SET enable_seqscan = off AS $$
DECLARE
    kept idmint.scope;
BEGIN
    PERFORM idmint.require_scope(pool.name, pool.scoped, scope);
    IF (strpos(pool.format, '{') > 0) IS TRUE <> (its_period IS NOT NULL) THEN
        RAISE 'pool ''%'' %', pool.name, CASE WHEN its_period IS NULL THEN 'needs a date' ELSE 'prints no date, and one was given' END
            USING ERRCODE = 'invalid_parameter_value';
    ELSIF NOT idmint.has_scopes(pool) THEN
        RETURN pool;
    END IF;
    scope := coalesce(scope, '');
    its_period := coalesce(its_period, '-infinity');
    IF locks THEN
        -- Not a SELECT, which could lock no missing row, and would make serializable draws in other scopes conflict.
        INSERT INTO idmint.scope AS old (pool_id, name, period) VALUES (pool.id, scope, its_period)
        ON CONFLICT (pool_id, name, period) DO UPDATE SET gone = old.gone RETURNING * INTO kept;
        kept.id := coalesce(kept.id, -idmint.random_number());
    ELSE
        SELECT * INTO kept FROM idmint.scope AS own WHERE (pool_id, name, period) = (pool.id, scope, its_period);
        kept.name := scope;
        kept.period := its_period;
    END IF;
    IF kept.size > pool.size OR kept.setbacks > cardinality(pool.moves) / 2 THEN -- as its last holder left it
        pool := idmint.open(current_user, pool.name, pool.identity, CASE WHEN locks THEN 'draw' ELSE 'read' END);
        IF kept.size > pool.size OR kept.setbacks > pool.setbacks THEN
            RAISE '% is newer than its pool; restore all of the schema idmint', idmint.label(pool.name, scope, its_period)
                USING ERRCODE = 'data_corrupted';
        END IF;
    END IF;
    pool := idmint.as_pool(pool, kept);
    PERFORM idmint.absorb(pool) WHERE locks;
    RETURN pool;
END $$;

CREATE OR REPLACE FUNCTION idmint.leave(pool idmint.pool, scope bytea, its_period date, one idmint.pool) RETURNS idmint.scope
LANGUAGE plpgsql SET enable_seqscan = off AS $$
DECLARE
    new idmint.scope;
BEGIN
    IF idmint.has_scopes(pool) THEN
        new := idmint.as_row(one);
        new.pool_id := pool.id;
        new.name := coalesce(scope, '');
        new.period := coalesce(its_period, '-infinity');
        INSERT INTO idmint.scope SELECT (new).* ON CONFLICT (pool_id, name, period) DO UPDATE
        SET (cursor, stop, run_end, size, gone, mark, id, setbacks, waiting)
          = (new.cursor, new.stop, new.run_end, new.size, new.gone, new.mark, new.id, new.setbacks, new.waiting);
    END IF;
    RETURN new;
END $$;

-- Enters the scope that has the name of a row from another pool.
CREATE OR REPLACE FUNCTION idmint.enter(pool idmint.pool, kept idmint.scope) RETURNS idmint.pool LANGUAGE sql
RETURN idmint.enter(pool, nullif(kept.name, ''), nullif(kept.period, '-infinity'), true);

-- Hides a scope until its next change.
CREATE OR REPLACE FUNCTION idmint.hide_scope(pool bigint, scope bytea, its_period date) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    UPDATE idmint.scope AS own SET mark = -1, stop = cursor
    WHERE (pool_id, name) = (pool, coalesce(scope, '')) AND mark >= 0
      AND period BETWEEN coalesce(its_period, '-infinity') AND coalesce(its_period, 'infinity');
    RETURN FOUND;
END $$;

CREATE OR REPLACE FUNCTION idmint.discard_lists(ids bigint[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM idmint.excluded WHERE pool_id = ANY (ids);
    DELETE FROM idmint.outside WHERE pool_id = ANY (ids);
    DELETE FROM idmint.returned WHERE pool_id = ANY (ids);
END $$;

-- With no date, all the scope's periods. A client has an identity, and gives a period where SQL gives any of its days.
CREATE OR REPLACE FUNCTION idmint.drop_scope(caller idmint.caller, pool_name text, pool_identity bytea, scope bytea,
                                             its_period date, forget boolean)
RETURNS void LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET enable_seqscan = off AS $$
DECLARE
    pool constant idmint.pool := idmint.open_at(caller, pool_name, pool_identity, 'draw', '{}');
    ids bigint[];
BEGIN
    PERFORM idmint.require_scope(pool_name, pool.scoped, scope);
    IF scope IS NULL AND its_period IS NULL THEN
        RAISE 'name the scope or the date to drop from pool ''%''', pool_name USING ERRCODE = 'invalid_parameter_value';
    ELSIF its_period IS NOT NULL AND pool_identity IS NULL THEN
        its_period := coalesce(idmint_internal.code_period(pool.format, its_period), its_period);
    END IF;
    IF forget THEN
        WITH deleted AS (
            DELETE FROM idmint.scope AS own WHERE (pool_id, name) = (pool.id, coalesce(scope, ''))
                AND period BETWEEN coalesce(its_period, '-infinity') AND coalesce(its_period, 'infinity') RETURNING id, size)
        SELECT array_agg(id) INTO ids FROM deleted WHERE size > 0;
        PERFORM idmint.discard_lists(ids);
    END IF;
    IF ids IS NULL AND NOT idmint.hide_scope(pool.id, scope, its_period) THEN
        RAISE '% has never been used, or was dropped', idmint.label(pool_name, scope, its_period) USING ERRCODE = 'undefined_object';
    END IF;
END $$;
