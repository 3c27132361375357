-- PL/pgSQL prepares each expression anew in every transaction, so the common draw is made here with few:
-- a fresh value from a pool that has one range and no exclusions. All else, and every refusal, is left
-- to draw_value. A check that is added there belongs here too.
CREATE OR REPLACE FUNCTION idmint_internal.draw_for(pool_name text, caller idmint.caller) RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET debug_print_plan = off AS $$
DECLARE
    pool record;
    taken bigint;
    done boolean;
BEGIN
    done := pg_advisory_xact_lock_shared(idmint.gate(pool_name)) IS NULL;
    SELECT id, key, permutation_version, retired, permit, size, last_excluded, warn_below,
           mins[1] AS min, maxes[1] AS max, cursors[1] AS cursor, cursors[2] AS next_cursor
    INTO pool FROM idmint.pool WHERE name = pool_name;
    IF idmint.version() = 1 AND current_setting('transaction_isolation') = 'read committed'
       AND pool.permutation_version = 1 AND NOT pool.retired
       AND pool.next_cursor IS NULL AND pool.last_excluded < 0
       AND idmint.may_draw(caller, pool.permit) AND idmint.is_cursor_logged(pool.permit) THEN
        taken := nextval(pool.cursor);
        -- A number past the end of the range stands for no value, so none is lost.
        IF taken <= pool.size THEN
            IF current_setting('idmint_session.logged', true) IS DISTINCT FROM 'yes' THEN
                done := idmint.make_durable() IS NULL;
            END IF;
            IF pool.size - taken < pool.warn_below THEN
                PERFORM idmint_internal.warn_if_low(pool_name);
            END IF;
            RETURN idmint_internal.drawn_value(pool.id, pool.key, pool.min, pool.max, taken - 1);
        END IF;
    END IF;
    RETURN idmint_internal.draw(pool_name, caller);
END $$;

CREATE OR REPLACE FUNCTION idmint_draw(name text) RETURNS bigint LANGUAGE sql
RETURN idmint_internal.draw_for(name, current_user);

CREATE OR REPLACE FUNCTION idmint_internal.draw_code_for(pool_name text, caller idmint.caller) RETURNS text
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET debug_print_plan = off AS $$
BEGIN
    RETURN idmint_internal.draw_code(pool_name, caller);
END $$;

CREATE OR REPLACE FUNCTION idmint_draw_code(name text) RETURNS text LANGUAGE sql
RETURN idmint_internal.draw_code_for(name, current_user);
