-- The functions that users call: the extension's, or those to which the plain script gives this comment.
SELECT oid FROM pg_proc
WHERE starts_with(proname, 'idmint_')
  AND (obj_description(oid, 'pg_proc') = 'part of the plain SQL edition of idmint'
       OR (tableoid, oid, 'e') IN (SELECT classid, objid, deptype FROM pg_depend JOIN pg_extension ON oid = refobjid
                                   WHERE extname = 'idmint' AND refclassid = pg_extension.tableoid))
