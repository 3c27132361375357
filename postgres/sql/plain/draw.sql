-- Draws until the looks that only the caller can take find nothing. Reading a table runs its owner's code, so it reads only
-- the caller's own tables and those that this transaction is writing to.
-- The first draw is an argument: a RETURN body needs no USAGE on the schema, and that draw restores it.
CREATE OR REPLACE FUNCTION idmint_internal.draw(pool_name text, of_codes boolean, drawn text, scope text, on_date date)
RETURNS text LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    value text;
    look text;
    is_taken boolean;
BEGIN
    LOOP
        value := split_part(drawn, chr(10), 1);
        EXIT WHEN value = drawn;
        is_taken := false;
        FOR look IN
            SELECT each.value FROM jsonb_each_text(nullif(split_part(drawn, chr(10), 2), '')::jsonb) AS each
            WHERE (SELECT pg_get_userbyid(relowner) FROM pg_class WHERE oid = key::oid) = current_user OR key::oid IN (
                SELECT relation FROM pg_locks WHERE pid = pg_backend_pid() AND mode = 'RowExclusiveLock')
        LOOP
            BEGIN
                is_taken := is_taken OR idmint.is_taken(look, CASE WHEN NOT of_codes THEN value::bigint END, value, scope);
            EXCEPTION WHEN data_exception OR data_corrupted OR syntax_error_or_access_rule_violation OR invalid_schema_name THEN
            END;
        END LOOP;
        EXIT WHEN NOT is_taken;
        drawn := idmint.draw(current_user, pool_name, of_codes, scope, on_date);
    END LOOP;
    RETURN value;
END $$;

-- PL/pgSQL prepares each expression anew in every transaction, so the usual draw of a number is made here with few. It gives
-- NULL for all else, and leaves that to idmint.draw. A check that is added there belongs here too.
CREATE OR REPLACE FUNCTION idmint_internal.draw_quickly(caller idmint.caller, pool_name text) RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET enable_sort = off AS $$
DECLARE
    page idmint.page;
    is_sound boolean;
    place bigint;
    value bigint;
BEGIN
    IF pg_advisory_xact_lock_shared(idmint.gate(pool_name)) IS NULL OR current_setting('transaction_isolation') <> 'read committed' THEN
        RETURN NULL;
    END IF;
    -- A query's expressions are prepared for each draw, so the queries have as few as can be.
    SELECT * INTO page FROM idmint.page WHERE name = pool_name ORDER BY exclusions DESC, turn DESC, first DESC LIMIT 1;
    is_sound := page.versions = ARRAY(SELECT xmin FROM idmint.pool WHERE name = pool_name)
                AND page.last_default IS NOT DISTINCT FROM (SELECT oid FROM pg_attrdef ORDER BY oid DESC LIMIT 1);
    IF is_sound AND page.signs = idmint.signs() AND page.format IS NULL AND page.callers_looks IS NULL
       AND (caller = current_user OR caller = ANY (page.drawers) OR idmint.is_among(caller, page.drawers) OR idmint.is_manager(caller))
       AND idmint.commit_synchronously() IS DISTINCT FROM '' THEN
        -- As idmint.move. A counter that is not within the page gives a place that has no stop.
        place := CASE WHEN pg_advisory_lock(1768189289, page.counter::oid::integer) IS NOT NULL
                      THEN idmint.peek(page.counter) - page.first END;
        place := CASE WHEN place >= 0 THEN width_bucket(least(place, 2147483647)::integer, page.stops) + 1 END;
        value := page.numbers[CASE WHEN (setval(page.counter, page.first + page.stops[place]) IS NOT NULL)
                                        = pg_advisory_unlock(1768189289, page.counter::oid::integer) THEN place END];
        IF page.left_over - place < page.warn_below AND value IS NOT NULL THEN
            place := idmint.warn_low(pool_name, page.left_over - place)::integer;
        END IF;
        RETURN CASE WHEN value IS NULL OR page.look IS NULL OR NOT idmint.is_taken(page.look, value, NULL, NULL) THEN value END;
    END IF;
    RETURN NULL;
EXCEPTION WHEN OTHERS OR query_canceled THEN
    PERFORM idmint.unlock_sequences();
    IF SQLSTATE !~ '^(22|42|3F|XX001)' OR value IS NULL THEN
        RAISE;
    END IF;
    RETURN CASE WHEN NOT idmint.finds(pool_name, page.look, value, NULL, NULL) THEN value END;
END $$;

CREATE OR REPLACE FUNCTION idmint_draw(name text) RETURNS bigint LANGUAGE sql
RETURN coalesce(idmint_internal.draw_quickly(current_user, name),
                idmint_internal.draw(name, false, idmint.draw(current_user, name, false), NULL, NULL)::bigint);

CREATE OR REPLACE FUNCTION idmint_draw(name text, scope text) RETURNS bigint LANGUAGE sql
RETURN idmint_internal.draw(name, false, idmint.draw(current_user, name, false, scope), scope, NULL)::bigint;

CREATE OR REPLACE FUNCTION idmint_draw_code(name text) RETURNS text LANGUAGE sql
RETURN idmint_internal.draw(name, true, idmint.draw(current_user, name, true), NULL, NULL);

CREATE OR REPLACE FUNCTION idmint_draw_code(name text, scope text, on_date date DEFAULT NULL) RETURNS text LANGUAGE sql
RETURN idmint_internal.draw(name, true, idmint.draw(current_user, name, true, scope, on_date), scope, on_date);

CREATE OR REPLACE FUNCTION idmint_draw_code(name text, on_date date) RETURNS text LANGUAGE sql
RETURN idmint_internal.draw(name, true, idmint.draw(current_user, name, true, NULL, on_date), NULL, on_date);
