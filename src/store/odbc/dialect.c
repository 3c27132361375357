#include "store/odbc/dialect.h"

#include "store/shared_sql.h"

#include <string.h>

#define TABLES "('idmint_format', 'idmint_heads', 'idmint_pages', 'idmint_claims')"

static const server_hazard mysql_hazards[] = {
    /* A privileged user can write to a replica, whose source would issue the same values. Some
     * releases give the setting as a word. */
    {"CONCAT(@@global.read_only) NOT IN ('0', 'OFF')",
     "the server has read_only on, as a replica does; connect to the primary", IDMINT_UNAVAILABLE},
    {MYSQL_DELAYS_LOG, MYSQL_DELAYS_LOG_ADVICE, IDMINT_REFUSED},
    {MYSQL_DELAYS_BINARY_LOG, MYSQL_DELAYS_BINARY_LOG_ADVICE, IDMINT_REFUSED},
    {"NOT @@session.autocommit", "the connection does not commit by itself; leave autocommit on",
     IDMINT_REFUSED},
    {"EXISTS (SELECT 1 FROM information_schema.tables WHERE table_schema = DATABASE() AND "
     "table_name IN " TABLES " AND engine <> 'InnoDB')",
     "an idmint_ table has another engine than InnoDB; use ALTER TABLE ... ENGINE = InnoDB",
     IDMINT_REFUSED},
    {0},
};

static const server_hazard sql_server_hazards[] = {
    {"DATABASEPROPERTYEX(DB_NAME(), 'Updateability') = 'READ_ONLY'",
     "the database is read-only, as a secondary is; connect to the primary", IDMINT_UNAVAILABLE},
    {"EXISTS (SELECT 1 FROM sys.databases WHERE name = DB_NAME() AND delayed_durability = 2)",
     "a crash could undo a commit; set the database's DELAYED_DURABILITY to DISABLED or ALLOWED",
     IDMINT_REFUSED},
    {"DB_NAME() = 'tempdb'", "a restart empties tempdb; use another database", IDMINT_REFUSED},
    {0},
};

static const server_hazard postgres_hazards[] = {
    {"pg_is_in_recovery()", "the server is a standby; connect to the primary", IDMINT_UNAVAILABLE},
    {"current_setting('fsync') = 'off' OR current_setting('synchronous_commit') = 'off'",
     "a crash could undo a commit; turn fsync and synchronous_commit on", IDMINT_REFUSED},
    {"EXISTS (SELECT 1 FROM pg_class WHERE relname IN " TABLES " AND relpersistence = 'u')",
     "a crash would empty an idmint_ table; use ALTER TABLE ... SET LOGGED", IDMINT_REFUSED},
    {0},
};

static const sql_dialect mysql = {
    /* A server's default for sql_select_limit would cut lists short, and Vitess takes only 63 bits.
     * A time zone would shift a table's time of creation, and a mode could make NULL of ''. */
    "SET SESSION autocommit = 1, sql_select_limit = 9223372036854775807, time_zone = '+00:00', "
    "sql_mode = 'STRICT_ALL_TABLES'",
    "",
    "MEDIUMTEXT",
    "ENGINE = InnoDB DEFAULT CHARACTER SET ascii",
    mysql_hazards,
    /* MariaDB has no server_uuid, and passes over that comment. */
    {"CONCAT_WS(' ', @@global.server_id, LOWER(HEX(DATABASE())) /*!50700 , @@global.server_uuid "
     "*/)",
     "(SELECT FLOOR(UNIX_TIMESTAMP(MAX(create_time))) FROM information_schema.tables WHERE "
     "table_schema = DATABASE() AND table_name IN ('idmint_heads', 'idmint_pages'))",
     "FLOOR(UNIX_TIMESTAMP(NOW(3)) * 1000)"},
    {"SHOW GLOBAL STATUS LIKE 'wsrep_cluster_state_uuid'",
     "SHOW GLOBAL VARIABLES LIKE 'group_replication_group_name'"},
    .packet_size = "SELECT @@max_allowed_packet",
};

static const sql_dialect sql_server = {
    /* NOCOUNT would hide whether a swap was made, and some drivers' TEXTSIZE cuts pages short. */
    "SET NOCOUNT OFF; SET IMPLICIT_TRANSACTIONS OFF; SET TEXTSIZE 2147483647",
    "dbo.",
    "VARCHAR(MAX)",
    "",
    sql_server_hazards,
    {"(SELECT CONCAT(recovery_fork_guid, ' ', OBJECT_ID('dbo.idmint_heads')) FROM "
     "sys.database_recovery_status WHERE database_id = DB_ID())",
     "(SELECT DATEDIFF_BIG(millisecond, '20000101', create_date) FROM sys.tables WHERE "
     "object_id = OBJECT_ID('dbo.idmint_heads'))"},
    .clusters = {0},
};

static const sql_dialect postgres = {
    "SET client_min_messages = error",
    "public.",
    "TEXT",
    "",
    postgres_hazards,
    /* The name of a log file starts with the timeline, which the control file learns only later. */
    {"(SELECT system_identifier || ' ' || left(pg_walfile_name(pg_current_wal_lsn()), 8) || ' ' || "
     "oid FROM pg_control_system(), pg_database WHERE datname = current_database() AND "
     "NOT pg_is_in_recovery())",
     "to_regclass('public.idmint_heads')::oid::bigint"},
    .inherits_grants = true,
};

const sql_dialect *dialect_of(const char *product)
{
    if (strcmp(product, "MySQL") == 0 || strcmp(product, "MariaDB") == 0)
        return &mysql;
    if (strcmp(product, "Microsoft SQL Server") == 0)
        return &sql_server;
    return strcmp(product, "PostgreSQL") == 0 ? &postgres : NULL;
}
