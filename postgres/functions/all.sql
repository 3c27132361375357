-- The pool functions of both editions, over the store in the schema idmint. An edition supplies:
--
--   idmint_internal.permute(key bytea, min bigint, max bigint, index bigint) RETURNS bigint
--   idmint_internal.unpermute(key bytea, min bigint, max bigint, numbers bigint[]) RETURNS bigint[]
--   idmint_internal.drawn_value(pool integer, ...), which is permute for a draw from the pool with that id
--   idmint_draw(name text) RETURNS bigint
--
-- Indices there count from 0 within the range. No signature names anything in the store, so the
-- extension can be created before the store is.
--
-- An edition also names the language of the functions that users call. In the plain one it is
-- PL/pgSQL, with the caller's rights. The extension's gives a manager those of the store's owner.
--
-- Running this again upgrades the functions, so it only replaces and adds, and leaves grants alone.
-- They must work on a store of any earlier release: a restored dump puts one beneath a new extension.
--
-- DO blocks, views and RETURN bodies are read with the edition's schema in search_path, by a superuser, and
-- others may have put overloads there. So their calls have full names, or arguments of exactly the right types.

\ir functions/upgrade.sql
\ir functions/checks.sql
\ir functions/ranges.sql
\ir functions/draw.sql
\ir functions/codes.sql
\ir functions/columns.sql
\ir functions/values.sql
\ir functions/strays.sql
\ir functions/exclude.sql
\ir functions/monitoring.sql
\ir functions/watch.sql
\ir functions/repair.sql
\ir functions/rekey.sql
\ir functions/grants.sql
\ir functions/hiders.sql

-- The store's owner needs them, also where default privileges give PUBLIC no new function. Those that
-- have the grant are passed over, since in an extension's script GRANT would record users' own grants
-- as the extension's, and pg_dump would then leave them out.
DO $$
DECLARE
    internal regprocedure;
BEGIN
    FOR internal IN
        SELECT oid FROM pg_proc
        WHERE pronamespace = 'idmint_internal'::regnamespace::oid
          AND NOT EXISTS (SELECT FROM aclexplode(proacl) WHERE grantee = 0::oid)
    LOOP
        EXECUTE pg_catalog.format('GRANT EXECUTE ON FUNCTION %s TO PUBLIC', internal);
    END LOOP;
END $$;
