-- Makes the store, in the schema idmint, or brings it up to this release. This is a PL/pgSQL block.
--
-- To change any SQL in a release, raise the code version in Scripts.cmake, and add a step for what
-- CREATE OR REPLACE cannot do.
DECLARE
    callers_path constant text := pg_catalog.current_setting('search_path');
    installed bigint;
    keeper regrole;
    managers name[];
BEGIN
PERFORM pg_catalog.set_config('search_path', 'pg_catalog, pg_temp', true);
PERFORM pg_advisory_xact_lock(hashtextextended('idmint', 0));
installed := (SELECT store FROM (
\ir schema/code_versions.sql
) AS versions);
SELECT nspowner INTO keeper FROM pg_namespace WHERE nspname = 'idmint';
IF installed > @code_version@ THEN
    RAISE 'the schema idmint is from a later release; upgrade idmint' USING ERRCODE = 'IDM01';
ELSIF keeper IS NULL THEN
    CREATE SCHEMA idmint;
    -- What a superuser sets up goes to the database's owner, whose clients can then use it.
    SELECT CASE WHEN rolsuper THEN datdba ELSE installer.oid END INTO keeper
    FROM pg_roles AS installer, pg_database
    WHERE rolname = current_user AND datname = current_database();
ELSIF installed < @code_version@ AND NOT pg_has_role(keeper, 'USAGE') THEN
    RAISE 'only %, who owns the schema idmint, can set it up or upgrade it', keeper
        USING ERRCODE = 'insufficient_privilege', HINT = 'Connect as that role, or as a member of it.';
ELSIF installed BETWEEN 1 AND @code_version@ - 1 THEN
\ir schema/steps/set_aside.sql
END IF;
-- Also in a store that is up to date: a superuser who runs the plain script calls these, and must not get the owner's.
IF installed < @code_version@ OR pg_has_role(keeper, 'USAGE') THEN
\ir schema/protection.sql
END IF;
IF installed < @code_version@ THEN
    IF installed = 0 THEN
        -- A SECURITY DEFINER function cannot see who called it. An argument of this type tells it: the
        -- check runs on the caller's side, so nobody can pass another's name.
        CREATE DOMAIN idmint.caller AS name CHECK (VALUE = current_user);
        CREATE TABLE idmint.claim (
            space text COLLATE "C" NOT NULL, code bigint NOT NULL, holder bytea NOT NULL, hostname bytea NOT NULL,
            span_from bigint NOT NULL, span_until bigint NOT NULL, revision bigint NOT NULL,
            PRIMARY KEY (space, code));
    END IF;
    CREATE TABLE idmint.manager (role name PRIMARY KEY);
    -- A view calls functions with its reader's rights, so by default a hider is open: every role may hide.
    CREATE TABLE idmint.hider (
        name text COLLATE "C" PRIMARY KEY, format text NOT NULL, key bytea NOT NULL,
        users name[] NOT NULL DEFAULT '{}', is_open boolean NOT NULL DEFAULT true);
\ir schema/pool_tables.sql

\ir schema/version.sql
\ir schema/rights.sql
\ir schema/hiders.sql
\ir schema/claims.sql
\ir schema/pool_functions.sql

    IF installed > 0 THEN
        INSERT INTO idmint.manager SELECT unnest(managers);
        PERFORM idmint.with_role('{}', role, true)
        FROM (SELECT unnest(managers) UNION SELECT unnest(drawers) FROM idmint.old_pool) AS tied (role);
\ir schema/steps/pools.sql
        EXECUTE (SELECT 'DROP TABLE ' || string_agg(oid::regclass::text, ', ') FROM pg_class
                 WHERE relnamespace = 'idmint'::text::regnamespace AND relkind = 'r' AND starts_with(relname, 'old_'));
        EXECUTE (SELECT coalesce('DROP SEQUENCE ' || string_agg(oid::regclass::text, ', '), '') FROM pg_class
                 WHERE relnamespace = 'idmint'::text::regnamespace AND relname ~ '^(cursor|permit)_[0-9a-f]{32}$');
    END IF;
    PERFORM idmint.hand_over('idmint'::text::regnamespace, keeper), idmint.commit_synchronously();
END IF;
PERFORM set_config('search_path', callers_path, true);
END
