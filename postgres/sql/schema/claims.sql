-- Host codes, which a manager or a role that may draw from any pool can claim, and a monitor can list.

CREATE OR REPLACE FUNCTION idmint.require_any_pool(caller name) RETURNS void LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF NOT idmint.may(caller, ARRAY(SELECT DISTINCT unnest(drawers) FROM idmint.pool)) THEN
        RAISE 'role "%" may not draw from any pool', caller USING ERRCODE = 'insufficient_privilege';
    END IF;
END $$;

CREATE OR REPLACE FUNCTION idmint.claims(caller idmint.caller, code_space text) RETURNS SETOF idmint.claim
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
    SELECT idmint.require_any_pool(caller) WHERE pg_has_role(caller, 'pg_monitor', 'USAGE') IS NOT TRUE;
    SELECT * FROM idmint.claim WHERE space = code_space
$$;

-- Writes the entry of a host code if its revision is still the one seen, which is 0 for no entry.
CREATE OR REPLACE FUNCTION idmint.swap_claim(caller idmint.caller, code_space text, host_code bigint,
    new_holder bytea, new_hostname bytea, new_from bigint, new_until bigint, seen_revision bigint)
RETURNS boolean LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM idmint.require_any_pool(caller), idmint.mend_privileges();
    IF seen_revision = 0 THEN
        INSERT INTO idmint.claim VALUES (code_space, host_code, new_holder, new_hostname, new_from, new_until, 1)
        ON CONFLICT DO NOTHING;
    ELSE
        UPDATE idmint.claim
        SET holder = new_holder, hostname = new_hostname, span_from = new_from, span_until = new_until,
            revision = revision + 1
        WHERE space = code_space AND code = host_code AND revision = seen_revision;
    END IF;
    RETURN FOUND;
END $$;
