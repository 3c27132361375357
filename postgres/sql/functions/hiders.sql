-- Managing hiders. Each edition has its own idmint_hide and idmint_reveal.

CREATE OR REPLACE FUNCTION idmint_hider_create(name text, format text, key_hex text DEFAULT NULL,
                                               if_not_exists boolean DEFAULT false)
RETURNS void LANGUAGE @managing@ SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    key constant bytea := coalesce(idmint_internal.read_key(key_hex), idmint_internal.random_key());
    old record;
    hint text;
BEGIN
    -- This also refuses a format that cannot hide.
    IF @extschema@.idmint_hide(0::bigint, format, encode(key, 'hex')) IS NULL THEN
        RAISE 'a hider needs a format' USING ERRCODE = 'invalid_parameter_value';
    END IF;
    old := idmint.create_hider(current_user, name, format, key);
    IF if_not_exists AND old.format = format AND (old.key = key OR key_hex IS NULL) THEN
        RAISE NOTICE 'hider ''%'' exists already, skipping', name;
    ELSIF old.name IS NOT NULL THEN
        RAISE 'a hider named ''%'' exists already%', name, CASE WHEN if_not_exists IS NOT TRUE THEN ''
            WHEN old.format <> format THEN format(', with the format ''%s''', old.format) ELSE ', with another key' END
            USING ERRCODE = 'duplicate_object';
    END IF;
-- Every error is raised anew, since the statement may hold the key.
EXCEPTION WHEN OTHERS THEN
    GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT;
    PERFORM idmint_internal.refuse(SQLSTATE, SQLERRM, key_hex IS NOT NULL, nullif(hint, ''));
END $$;

CREATE OR REPLACE FUNCTION idmint_hider_key(name text) RETURNS text
LANGUAGE @managing@ SET search_path = pg_catalog, pg_temp
AS $$ BEGIN RETURN encode(idmint.hider_key(current_user, name), 'hex'); END $$;

CREATE OR REPLACE FUNCTION idmint_hider_drop(name text) RETURNS void
LANGUAGE @managing@ SET search_path = pg_catalog, pg_temp
AS $$ BEGIN PERFORM idmint.drop_hider(current_user, name); END $$;

CREATE OR REPLACE FUNCTION idmint_hider_grant(name text, role text) RETURNS void
LANGUAGE @managing@ SET search_path = pg_catalog, pg_temp
AS $$ BEGIN PERFORM idmint.set_hider_user(current_user, name, role, true); END $$;

CREATE OR REPLACE FUNCTION idmint_hider_revoke(name text, role text) RETURNS void
LANGUAGE @managing@ SET search_path = pg_catalog, pg_temp
AS $$ BEGIN PERFORM idmint.set_hider_user(current_user, name, role, false); END $$;
