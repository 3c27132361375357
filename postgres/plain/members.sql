-- The functions of the plain edition that users call, in any schema. edition.sql gives them this comment.
SELECT oid::regprocedure AS name, proname, pronamespace::regnamespace AS home, proowner::regrole AS owner
FROM pg_proc
WHERE starts_with(proname, 'idmint_') AND prokind = 'f'
  AND obj_description(oid, 'pg_proc') = 'part of the plain SQL edition of idmint'
