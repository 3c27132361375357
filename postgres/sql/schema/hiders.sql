-- Hiders: formats and keys that are kept by name, so that no statement or view needs to hold a key.

CREATE OR REPLACE TRIGGER restored BEFORE INSERT ON idmint.hider
FOR EACH ROW EXECUTE FUNCTION idmint.replace_row('name');

-- For a caller who may hide, or also reveal. It shows the key, so it has no rights of its own.
CREATE OR REPLACE FUNCTION idmint.find_hider(hider_name text, caller name, revealing boolean)
RETURNS idmint.hider LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
    hider idmint.hider;
BEGIN
    SELECT * INTO hider FROM idmint.hider WHERE name = hider_name COLLATE "C";
    IF NOT FOUND THEN
        RAISE 'there is no hider named %', quote_nullable(left(hider_name, 80)) USING ERRCODE = 'undefined_object';
    ELSIF (revealing OR NOT hider.is_open) AND NOT idmint.may(caller, hider.users) THEN
        RAISE 'role "%" may not % with hider ''%''', caller, CASE WHEN revealing THEN 'reveal' ELSE 'hide' END,
            hider_name USING ERRCODE = 'insufficient_privilege',
            HINT = format('A manager can run: SELECT idmint_hider_grant(%L, %L);', hider_name, caller);
    END IF;
    RETURN hider;
END $$;

-- Gives the hider that has the name already, or else NULL.
CREATE OR REPLACE FUNCTION idmint.create_hider(caller idmint.caller, hider_name text, code_format text, hider_key bytea)
RETURNS idmint.hider LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    hider idmint.hider;
BEGIN
    PERFORM idmint.require_manager(caller), idmint.commit_synchronously();
    IF (hider_name COLLATE "C" ~ '^[A-Za-z0-9_][A-Za-z0-9_.-]{0,62}$') IS NOT TRUE THEN
        RAISE '% cannot name a hider', quote_nullable(left(hider_name, 80))
            USING ERRCODE = 'invalid_parameter_value', HINT = 'Use a name that a pool could have.';
    END IF;
    -- Or the trigger could replace a hider that is committed between the two statements.
    LOCK TABLE idmint.hider IN SHARE ROW EXCLUSIVE MODE;
    SELECT * INTO hider FROM idmint.hider WHERE name = hider_name COLLATE "C";
    INSERT INTO idmint.hider SELECT hider_name, code_format, hider_key WHERE hider.name IS NULL ON CONFLICT DO NOTHING;
    RETURN hider;
END $$;

CREATE OR REPLACE FUNCTION idmint.hider_key(caller idmint.caller, hider_name text) RETURNS bytea
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
    SELECT idmint.require_manager(caller);
    SELECT key FROM idmint.find_hider(hider_name, caller, true)
$$;

CREATE OR REPLACE FUNCTION idmint.set_hider_user(caller idmint.caller, hider_name text, role text, allowed boolean)
RETURNS void LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
    SELECT idmint.require_manager(caller), idmint.find_hider(hider_name, caller, true);
    UPDATE idmint.hider
    SET users = idmint.with_role(users, role, allowed), is_open = CASE role WHEN 'public' THEN allowed ELSE is_open END
    WHERE name = hider_name;
    SELECT idmint.untie()
$$;

CREATE OR REPLACE FUNCTION idmint.drop_hider(caller idmint.caller, hider_name text) RETURNS void
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
    SELECT idmint.require_manager(caller), idmint.find_hider(hider_name, caller, true);
    DELETE FROM idmint.hider WHERE name = hider_name;
    SELECT idmint.untie()
$$;
