-- The host field of new IDs: the owner's code, or else the session's setting, or else the database's own.

DO $$
BEGIN
    IF to_regclass('idmint_internal.host_code') IS NULL THEN
        CREATE TABLE idmint_internal.host_code (
            only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
            code text NOT NULL
        );
    END IF;
END $$;

-- A copy of the database has the same seed, but another OID if it is on the same server, and otherwise
-- another system identifier, or at least other OIDs for its objects. IMMUTABLE, so that a session asks once.
CREATE OR REPLACE FUNCTION idmint_internal.own_host() RETURNS bigint LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    place bigint := 'idmint_internal.host_code'::regclass::oid;
    timeline bigint := 1;
BEGIN
    IF has_function_privilege('pg_control_system()', 'EXECUTE') THEN
        place := place # (pg_control_system()).system_identifier;
    END IF;
    BEGIN
        timeline := ('x' || left(pg_walfile_name(pg_current_wal_lsn()), 8))::bit(32)::bigint;
    EXCEPTION WHEN OTHERS THEN -- a managed server may withhold it
    END;
    -- Added after hashing, so that copies on one server are sure to differ while their OIDs are close. So is a promoted
    -- standby, which may lack the latest marks while its clock is behind them.
    RETURN abs(hashint8extended(place, idmint_internal.host_seed()) / 4) + timeline - 1
           + (SELECT oid::bigint FROM pg_database WHERE datname = current_database());
END $$;

CREATE OR REPLACE FUNCTION idmint_internal.host(layout idmint_internal.layout) RETURNS bigint
LANGUAGE plpgsql STABLE AS $$
DECLARE
    code text;
    digits text;
    fault text;
BEGIN
    SELECT host_code.code INTO code FROM idmint_internal.host_code;
    code := coalesce(code, current_setting('idmint.host_code', true), '');
    IF code = '' OR layout.host_width = 0 THEN
        RETURN idmint_internal.own_host() % layout.host_values;
    END IF;
    code := idmint_internal.spelt(layout.radix, code);
    digits := ltrim(code, '0');
    IF length(digits) > layout.host_width OR ltrim(digits, layout.alphabet) <> '' THEN
        fault := format('holds %s characters of %s', layout.host_width, layout.alphabet);
    -- The safe alphabet pads with 2, so two servers with the codes 7 and 27 would share one.
    ELSIF length(digits) < layout.host_width AND ascii(digits) = ascii(layout.alphabet) THEN
        fault := 'is padded with 2, so a shorter code must start with another character';
    END IF;
    IF fault IS NOT NULL THEN
        RAISE '% is %, and the layout''s host field %',
            CASE WHEN FOUND THEN 'the host code' ELSE 'idmint.host_code' END,
            quote_literal(left(code, 90)), fault USING ERRCODE = 'invalid_parameter_value';
    END IF;
    RETURN idmint_internal.number(layout.alphabet, digits);
END $$;

-- With the caller's rights, so only the table's owner can. The layout is one that the code must fit.
CREATE OR REPLACE FUNCTION idmint_set_host_code(code text, layout text DEFAULT '16') RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    DELETE FROM idmint_internal.host_code WHERE only_row;
    IF code <> '' THEN
        INSERT INTO idmint_internal.host_code VALUES (true, code);
        PERFORM idmint_internal.host(idmint_internal.read_layout(coalesce(layout, '16')));
    END IF;
END $$;
