-- Managing hiders. An edition supplies idmint_hide and idmint_reveal, which ask the store's find_hider.

CREATE OR REPLACE FUNCTION idmint_internal.require_hiders(hider_name text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF to_regclass('idmint.hider') IS NULL THEN
        RAISE 'there is no hider named %', quote_nullable(left(hider_name, 80))
            USING ERRCODE = 'undefined_object';
    END IF;
    PERFORM idmint_internal.require_manager(hider_name);
END $$;

CREATE OR REPLACE FUNCTION idmint_hider_create(name text, format text, key_hex text DEFAULT NULL,
                                               if_not_exists boolean DEFAULT false)
RETURNS void LANGUAGE @managing@ SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    key constant bytea := coalesce(idmint_internal.read_key(key_hex), idmint_internal.random_key());
    old record;
    message text;
    hint text;
BEGIN
    -- This also refuses a format that cannot hide.
    IF @extschema@.idmint_hide(0::bigint, format, encode(key, 'hex')) IS NULL THEN
        RAISE 'a hider needs a format' USING ERRCODE = 'invalid_parameter_value';
    ELSIF to_regclass('idmint.pool') IS NULL THEN
        PERFORM idmint_internal.install_store(upgrading => false);
    END IF;
    PERFORM idmint_internal.require_manager(name);
    IF to_regclass('idmint.hider') IS NULL THEN
        RAISE 'this needs a later version of the schema idmint'
            USING ERRCODE = 'object_not_in_prerequisite_state', HINT = 'Run SELECT idmint_upgrade();';
    END IF;
    PERFORM idmint.create_hider(name, format, key);
-- Every error is raised anew, since the statement may hold the key.
EXCEPTION WHEN OTHERS THEN
    GET STACKED DIAGNOSTICS message = MESSAGE_TEXT, hint = PG_EXCEPTION_HINT;
    IF SQLSTATE = '42710' AND if_not_exists THEN
        old := idmint.find_hider(name, current_user, true);
        IF old.format <> format THEN
            message := format('%s, with the format ''%s''', message, old.format);
        ELSIF old.key <> key AND key_hex IS NOT NULL THEN
            message := message || ', with another key';
        ELSE
            RAISE NOTICE 'hider ''%'' exists already, skipping', name;
            RETURN;
        END IF;
    END IF;
    PERFORM idmint_internal.refuse(SQLSTATE, message, key_hex IS NOT NULL, nullif(hint, ''));
END $$;

CREATE OR REPLACE FUNCTION idmint_hider_key(name text) RETURNS text
LANGUAGE @managing@ SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM idmint_internal.require_hiders(name);
    RETURN encode((idmint.find_hider(name, current_user, true)).key, 'hex');
END $$;

CREATE OR REPLACE FUNCTION idmint_hider_drop(name text) RETURNS void
LANGUAGE @managing@ SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM idmint_internal.require_hiders(name);
    PERFORM idmint.drop_hider(name);
END $$;

CREATE OR REPLACE FUNCTION idmint_internal.set_hider_user(hider_name text, role text, allowed boolean)
RETURNS void LANGUAGE @managing@ SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM idmint_internal.require_hiders(hider_name);
    PERFORM idmint.set_hider_user(hider_name, idmint_internal.role_named(role), allowed);
END $$;

CREATE OR REPLACE FUNCTION idmint_hider_grant(name text, role text) RETURNS void LANGUAGE sql
RETURN idmint_internal.set_hider_user(name, role, true);

CREATE OR REPLACE FUNCTION idmint_hider_revoke(name text, role text) RETURNS void LANGUAGE sql
RETURN idmint_internal.set_hider_user(name, role, false);
