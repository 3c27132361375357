/* SQL that the ODBC store and an export's script share. */
#ifndef IDMINT_STORE_SHARED_SQL_H
#define IDMINT_STORE_SHARED_SQL_H

/* In PL/pgSQL, takes from a new table what default privileges have granted on it. `name` is an
 * expression. */
#define MAKE_PRIVATE(name)                                                                         \
    "    EXECUTE (SELECT concat('REVOKE ALL ON ', " name "::regclass, ' FROM PUBLIC',\n"           \
    "        string_agg(', ' || grantee::regrole, ''))\n"                                          \
    "      FROM pg_class, aclexplode(relacl)\n"                                                    \
    "      WHERE oid = " name "::regclass AND grantee NOT IN (0, relowner));\n"

#define MYSQL_DELAYS_LOG "@@global.innodb_flush_log_at_trx_commit NOT IN (1, 3)"
#define MYSQL_DELAYS_LOG_ADVICE                                                                    \
    "a crash could undo a commit; set innodb_flush_log_at_trx_commit = 1"
/* Recovery rolls back what the binary log lacks. MariaDB's 3 syncs the commit in InnoDB too. */
#define MYSQL_DELAYS_BINARY_LOG                                                                    \
    "@@global.log_bin AND @@global.sync_binlog <> 1 AND "                                          \
    "@@global.innodb_flush_log_at_trx_commit <> 3"
#define MYSQL_DELAYS_BINARY_LOG_ADVICE                                                             \
    "with the binary log on, a power cut could undo a commit; set sync_binlog = 1"

#endif
