CREATE OR REPLACE FUNCTION idmint_internal.draw_for(pool_name text, caller idmint.caller) RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET debug_print_plan = off AS $$
BEGIN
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
