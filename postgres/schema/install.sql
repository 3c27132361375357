-- Makes the store, in the schema idmint, or brings it up to this release. This is a PL/pgSQL block.
-- Its surroundings declare `upgrading`; if that is false, a store that exists is left as it is.
--
-- A new store and an old one go the same way: the steps that it lacks, and then every function. To
-- change the store in a release, raise the code version in Scripts.cmake and edit the functions. Add a
-- step for what CREATE OR REPLACE cannot do: changing a table, or dropping a function.
--
-- The clients and editions of earlier releases call these functions, so their signatures stay. The
-- store knows indices, never the permutation. Its entry points are SECURITY DEFINER with a pinned
-- search_path; the helpers beneath them have neither, to keep calls cheap.
DECLARE
    callers_path constant text := pg_catalog.current_setting('search_path');
    installed bigint;
    space regnamespace;
    keeper regrole;
    settled text[];
BEGIN
PERFORM pg_catalog.set_config('search_path', 'pg_catalog, pg_temp', true);
PERFORM pg_advisory_xact_lock(hashtextextended('idmint', 0));
installed := (SELECT store FROM (
\ir schema/code_versions.sql
) AS versions);
IF installed >= @code_version@ OR (installed > 0 AND NOT upgrading) THEN
    PERFORM set_config('search_path', callers_path, true);
    RETURN;
END IF;

SELECT oid, nspowner INTO space, keeper FROM pg_namespace WHERE nspname = 'idmint';
IF NOT FOUND THEN
    CREATE SCHEMA idmint;
    -- What a superuser sets up goes to the database's owner, whose clients can then use it.
    SELECT CASE WHEN rolsuper THEN datdba ELSE installer.oid END INTO keeper
    FROM pg_roles AS installer, pg_database
    WHERE rolname = current_user AND datname = current_database();
ELSIF installed > 0 THEN
    IF NOT pg_has_role(keeper, 'USAGE') THEN
        RAISE 'only %, who owns the schema idmint, can upgrade it', keeper
            USING ERRCODE = 'insufficient_privilege', HINT = 'Connect as that role, or as a member of it.';
    ELSIF current_setting('transaction_isolation') NOT LIKE 'read%' THEN
        RAISE 'upgrading needs a READ COMMITTED transaction, since an older snapshot would miss rows'
            USING ERRCODE = 'feature_not_supported',
                  HINT = 'Start with BEGIN ISOLATION LEVEL READ COMMITTED.';
    END IF;
    -- Every use of a pool begins by reading this table, and keeps its lock until it commits.
    LOCK TABLE idmint.pool IN ACCESS EXCLUSIVE MODE;
    settled := ARRAY(SELECT name FROM (
\ir schema/objects.sql
    ) AS objects);
END IF;

IF installed < 1 THEN
\ir schema/steps/1.sql
END IF;
IF installed < 2 THEN
\ir schema/steps/2.sql
END IF;
IF installed < 3 THEN
\ir schema/steps/3.sql
END IF;

\ir schema/version.sql
\ir schema/rights.sql
\ir schema/gate.sql
\ir schema/durability.sql
\ir schema/cursor.sql
\ir schema/excluded.sql
\ir schema/runs.sql
\ir schema/bookmarks.sql
\ir schema/released.sql
\ir schema/returned.sql
\ir schema/status.sql
\ir schema/pools.sql
\ir schema/codes.sql
\ir schema/hiders.sql
\ir schema/reserve.sql
\ir schema/release.sql
\ir schema/exclude.sql
\ir schema/claims.sql
\ir schema/watch.sql
\ir schema/keyless.sql

IF installed = 0 THEN
    PERFORM idmint.hand_over('idmint', keeper);
ELSE
    PERFORM idmint.hand_over_new(space, keeper, settled);
    PERFORM idmint.grant_to_public();
    PERFORM idmint.set_manager(grantee, true)
    FROM aclexplode((SELECT relacl FROM pg_class WHERE oid = 'idmint.pool'::regclass))
    WHERE privilege_type = 'REFERENCES' AND grantee NOT IN (0, keeper)
      AND has_function_privilege(grantee, 'idmint.enter'::regproc, 'EXECUTE');
    -- A pool's first draw would do this, but at the cost of a gap if the pool is busy. Each pool takes
    -- entries in the server's table of locks, which is small, so those past the limit are left to it.
    PERFORM idmint.log_cursor(pool, alone => true)
    FROM (SELECT pool FROM idmint.pool ORDER BY id LIMIT 500) AS pools;
END IF;
PERFORM set_config('search_path', callers_path, true);
END
