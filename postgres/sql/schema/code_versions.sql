-- The code versions of the store and of the edition, or 0 for one that is not installed. Release 0.1.0
-- has no function for it, and counts as 1. This reads the catalog and calls nothing: it needs no rights,
-- and after a wait for a lock it cannot be misled by the session's caches.
SELECT coalesce(max(number) FILTER (WHERE nspname = 'idmint'), 0) AS store,
       coalesce(max(number) FILTER (WHERE nspname = 'idmint_internal'), 0) AS edition
FROM (SELECT nspname, CASE proname WHEN 'code_version' THEN substring(prosrc FROM '[0-9]+')::bigint
                                   ELSE 1 END AS number
      FROM pg_catalog.pg_proc JOIN pg_catalog.pg_namespace AS home ON home.oid = pronamespace
      WHERE proname IN ('code_version', 'require_version', 'require_store')) AS functions
