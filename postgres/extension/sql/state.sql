CREATE FUNCTION idmint_state(layout text DEFAULT '16', OUT host_code text, OUT lead interval,
                             OUT claimed_until timestamptz)
    LANGUAGE c VOLATILE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'sql_state';
CREATE FUNCTION idmint_state_reset() RETURNS integer
    LANGUAGE c VOLATILE PARALLEL UNSAFE AS 'MODULE_PATHNAME', 'sql_state_reset';
REVOKE ALL ON FUNCTION idmint_state_reset FROM PUBLIC;
