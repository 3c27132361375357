-- Hiding and revealing by a hider's name. Only the store's owner sees the key, which a printed plan could show.

-- IMMUTABLE so that the planner reads the format once. A kept plan can outlast the hider, so hide_for checks.
CREATE OR REPLACE FUNCTION idmint_internal.planned_format(hider_name text) RETURNS idmint_internal.code_format
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN idmint_internal.read_code_format((SELECT format FROM idmint.hider WHERE name = hider_name COLLATE "C"));
END $$;

CREATE OR REPLACE FUNCTION idmint_internal.hide_for(hider_name text, caller idmint.caller, number bigint,
                                                    planned idmint_internal.code_format)
RETURNS text LANGUAGE plpgsql STABLE PARALLEL SAFE SECURITY DEFINER
SET search_path = pg_catalog, pg_temp SET debug_print_plan = off AS $$
DECLARE
    hider idmint.hider;
BEGIN
    IF number IS NULL OR hider_name IS NULL THEN
        RETURN NULL;
    END IF;
    hider := idmint.find_hider(hider_name, caller, false);
    RETURN idmint_internal.hide(CASE WHEN planned.description = hider.format COLLATE "C" THEN planned
                                     ELSE idmint_internal.read_code_format(hider.format) END,
                                encode(hider.key, 'hex'), number);
END $$;

CREATE OR REPLACE FUNCTION idmint_internal.reveal_for(hider_name text, caller idmint.caller, code text)
RETURNS bigint LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE SECURITY DEFINER
SET search_path = pg_catalog, pg_temp SET debug_print_plan = off AS $$
DECLARE
    hider constant idmint.hider := idmint.find_hider(hider_name, caller, true);
BEGIN
    RETURN idmint_internal.reveal(idmint_internal.read_code_format(hider.format), encode(hider.key, 'hex'), code);
END $$;

CREATE OR REPLACE FUNCTION idmint_hide(number bigint, name text) RETURNS text LANGUAGE sql STABLE PARALLEL SAFE
RETURN idmint_internal.hide_for(name, current_user, number, idmint_internal.planned_format(name));

CREATE OR REPLACE FUNCTION idmint_reveal(code text, name text) RETURNS bigint LANGUAGE sql STABLE PARALLEL SAFE
RETURN idmint_internal.reveal_for(name, current_user, code);
