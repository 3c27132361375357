-- A function and not a row, so that a dump without data keeps it. Its body is read as text.
CREATE OR REPLACE FUNCTION idmint.code_version() RETURNS integer LANGUAGE sql IMMUTABLE AS 'SELECT @code_version@';

-- The clients and scripts of every release call this, so it is what refuses the earlier ones.
CREATE OR REPLACE FUNCTION idmint.require_version(known integer) RETURNS void LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF known OPERATOR(pg_catalog.<) @code_version@ THEN
        RAISE 'the schema idmint is from a later release; upgrade idmint' USING ERRCODE = 'IDM01';
    ELSIF known OPERATOR(pg_catalog.>) @code_version@ THEN
        RAISE 'the schema idmint is from an earlier release; its owner can run ''idmint store upgrade'''
            USING ERRCODE = 'object_not_in_prerequisite_state';
    END IF;
END $$;

-- What a client says first in each transaction. Through a pooler, no setting outlasts one. The client
-- must hear warnings, for only a warning tells that a commit gave up waiting for its standby.
CREATE OR REPLACE FUNCTION idmint.begin_call(code_version integer, milliseconds integer) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM idmint.require_version(code_version), idmint.commit_synchronously(),
            pg_catalog.set_config('statement_timeout', milliseconds::text, true),
            pg_catalog.set_config('client_min_messages', 'warning', true),
            pg_catalog.set_config('jit', 'off', true);
END $$;
