-- Hiders: formats and keys that are kept by name, so that no statement or view needs to hold a key.

CREATE OR REPLACE FUNCTION idmint.create_hider(hider_name text, code_format text, hider_key bytea) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF (hider_name COLLATE "C" ~ '^[A-Za-z0-9_][A-Za-z0-9_.-]{0,62}$') IS NOT TRUE THEN
        RAISE '% cannot name a hider', quote_nullable(left(hider_name, 80))
            USING ERRCODE = 'invalid_parameter_value', HINT = 'Use a name that a pool could have.';
    END IF;
    PERFORM idmint.commit_synchronously();
    INSERT INTO idmint.hider VALUES (hider_name, code_format, hider_key, idmint.new_sequence('permit', 0))
    ON CONFLICT DO NOTHING;
    IF NOT FOUND THEN
        RAISE 'a hider named ''%'' exists already', hider_name USING ERRCODE = 'duplicate_object';
    END IF;
END $$;

-- For a caller who may hide, or also reveal. It shows the key, so only managers can call it.
CREATE OR REPLACE FUNCTION idmint.find_hider(hider_name text, caller name, revealing boolean)
RETURNS idmint.hider LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
    hider idmint.hider;
BEGIN
    SELECT * INTO hider FROM idmint.hider WHERE name = hider_name COLLATE "C";
    IF FOUND AND (hider.is_open AND NOT revealing OR idmint.may_draw(caller, hider.permit)) THEN
        RETURN hider;
    ELSIF FOUND THEN
        RAISE 'role "%" may not % with hider ''%''', caller, CASE WHEN revealing THEN 'reveal' ELSE 'hide' END,
            hider_name USING ERRCODE = 'insufficient_privilege',
            HINT = format('A manager can run: SELECT idmint_hider_grant(%L, %L);', hider_name, caller);
    END IF;
    RAISE 'there is no hider named %', quote_nullable(left(hider_name, 80)) USING ERRCODE = 'undefined_object';
END $$;

CREATE OR REPLACE FUNCTION idmint.set_hider_user(hider_name text, role regrole, allowed boolean) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM idmint.set_permit((idmint.find_hider(hider_name, current_user, true)).permit, role, allowed);
    UPDATE idmint.hider SET is_open = allowed WHERE name = hider_name AND role = 0;
END $$;

CREATE OR REPLACE FUNCTION idmint.drop_hider(hider_name text) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    EXECUTE 'DROP SEQUENCE ' || (idmint.find_hider(hider_name, current_user, true)).permit;
    DELETE FROM idmint.hider WHERE name = hider_name;
END $$;
