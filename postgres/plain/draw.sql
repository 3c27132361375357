-- For a value that came with looks that only the caller can take: draws until they find nothing. Reading a table runs its
-- owner's code, so it reads only the caller's own tables and those that this transaction is writing to.
CREATE OR REPLACE FUNCTION idmint_internal.look_as_caller(pool_name text, of_codes boolean, drawn text) RETURNS text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    value text;
    look text;
    is_taken boolean;
BEGIN
    LOOP
        value := split_part(drawn, chr(10), 1);
        is_taken := false;
        FOR look IN
            SELECT each.value FROM jsonb_each_text(nullif(split_part(drawn, chr(10), 2), '')::jsonb) AS each
            WHERE (SELECT pg_get_userbyid(relowner) FROM pg_class WHERE oid = key::oid) = current_user OR key::oid IN (
                SELECT relation FROM pg_locks WHERE pid = pg_backend_pid() AND mode = 'RowExclusiveLock')
        LOOP
            BEGIN
                is_taken := is_taken OR idmint.is_taken(look, CASE WHEN NOT of_codes THEN value::bigint END, value);
            EXCEPTION WHEN data_exception OR syntax_error_or_access_rule_violation OR invalid_schema_name THEN
            END;
        END LOOP;
        EXIT WHEN NOT is_taken;
        drawn := idmint.draw(current_user, pool_name, of_codes);
    END LOOP;
    RETURN value;
END $$;

-- It has the caller's search_path, and so names everything in full.
CREATE OR REPLACE FUNCTION idmint_internal.looked_at(pool_name text, of_codes boolean, drawn text) RETURNS text
LANGUAGE plpgsql AS $$
BEGIN
    RETURN CASE WHEN pg_catalog.strpos(drawn, pg_catalog.chr(10)) OPERATOR(pg_catalog.=) 0 THEN drawn
                ELSE idmint_internal.look_as_caller(pool_name, of_codes, drawn) END;
END $$;

CREATE OR REPLACE FUNCTION idmint_draw(name text) RETURNS bigint LANGUAGE sql
RETURN idmint_internal.looked_at(name, false, idmint.draw(current_user, name, false))::bigint;

CREATE OR REPLACE FUNCTION idmint_draw_code(name text) RETURNS text LANGUAGE sql
RETURN idmint_internal.looked_at(name, true, idmint.draw(current_user, name, true));
