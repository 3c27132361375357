CREATE OR REPLACE FUNCTION idmint.version() RETURNS integer LANGUAGE sql IMMUTABLE RETURN 1;
CREATE OR REPLACE FUNCTION idmint.may_draw(caller name, permit regclass) RETURNS boolean LANGUAGE sql STABLE
RETURN caller IS NOT NULL AND (has_sequence_privilege(caller, permit, 'USAGE') OR idmint.is_manager(caller));
CREATE OR REPLACE FUNCTION idmint.require_drawer(caller name, pool_name text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM idmint.pool WHERE name = pool_name AND idmint.may_draw(caller, permit)) THEN
        RAISE 'role "%" may not draw from pool ''%''', caller, pool_name USING ERRCODE = 'insufficient_privilege';
    END IF;
END $$;
CREATE OR REPLACE FUNCTION idmint.set_drawer(pool_name text, drawer regrole, allowed boolean) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format(CASE WHEN allowed THEN 'GRANT USAGE ON %s TO %s' ELSE 'REVOKE USAGE ON %s FROM %s' END,
                   (idmint.enter(pool_name, NULL, 'read')).permit, CASE drawer WHEN 0 THEN 'PUBLIC' ELSE drawer::text END);
END $$;
