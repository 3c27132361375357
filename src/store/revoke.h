/* What the ODBC store and an export's script share for PostgreSQL. */
#ifndef IDMINT_STORE_REVOKE_H
#define IDMINT_STORE_REVOKE_H

/* In PL/pgSQL, takes from a new table what default privileges have granted on it. `name` is an
 * expression. */
#define MAKE_PRIVATE(name)                                                                         \
    "    EXECUTE (SELECT concat('REVOKE ALL ON ', " name "::regclass, ' FROM PUBLIC',\n"           \
    "        string_agg(', ' || grantee::regrole, ''))\n"                                          \
    "      FROM pg_class, aclexplode(relacl)\n"                                                    \
    "      WHERE oid = " name "::regclass AND grantee NOT IN (0, relowner));\n"

#endif
