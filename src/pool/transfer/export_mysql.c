/* A take draws a ticket from an AUTO_INCREMENT counter, and the ticket names its row. So takes
 * meet at no row, and as the counter does not roll back, a rollback leaves a gap.
 *
 * Under a trigger any read may lock, and SKIP LOCKED is ignored. The counter is thus the only state
 * that takes can share without a deadlock, and it also says where it was counting:
 *
 *     ticket = era * ROWS + RowID, where era % HOMES is a hash of the server and of the time at
 *                                  which the table of tickets was made
 *
 * On a promoted replica or in a loaded dump the hash no longer fits. The next rows may have been
 * taken in the history that was lost, so the counter moves to a later era, and far ahead. */
#include "pool/transfer/export_scripts.h"
#include "store/shared_sql.h"

#define ROWS "10000000000"
#define HOMES "99991"
#define EXACT_TEXT "ENGINE = InnoDB CHARSET ascii COLLATE ascii_bin"
#define IN_CATALOG(table)                                                                          \
    "information_schema.tables WHERE table_schema = DATABASE() AND table_name = '" table "'"

#define SIGNAL(state, message)                                                                     \
    "SIGNAL SQLSTATE '" state "' SET MESSAGE_TEXT =\n      '" message "';\n"
#define REFUSE(message) "    " SIGNAL("45000", message)
#define REFUSE_INCOMPLETE                                                                          \
    "  ELSEIF (SELECT count(*) FROM {loading}) <> {count} THEN\n" REFUSE(INCOMPLETE)
#define LOGS_STATEMENTS "@@log_bin AND @@sql_log_bin AND @@binlog_format = 'STATEMENT'"
#define OTHER_VALUES "idmint: a replica would get other values; set binlog_format to ROW or MIXED"

// clang-format off
/* Primaries that share a counter, as an increment shows, have no home in common by which to notice
 * a restore. The rest is what the ODBC store asks of a server. */
#define REFUSE_UNSAFE_SERVER                                                                       \
    "  IF @@global.auto_increment_increment > 1 THEN\n"                                            \
    REFUSE("idmint: an export needs one primary, with auto_increment_increment = 1; "              \
           "in a cluster, draw from a mysql:// store")                                             \
    "  ELSEIF " MYSQL_DELAYS_LOG " THEN\n"                                                         \
    REFUSE("idmint: " MYSQL_DELAYS_LOG_ADVICE)                                                     \
    "  ELSEIF " MYSQL_DELAYS_BINARY_LOG " THEN\n"                                                  \
    REFUSE("idmint: " MYSQL_DELAYS_BINARY_LOG_ADVICE)                                              \
    "  END IF;\n"

#define DECLARE_HOME                                                                               \
    "  DECLARE turn, place, home, born bigint;\n"                                                  \
    "  DECLARE own_zone varchar(64);\n"

/* The time is in whole seconds, so nothing is taken until a copy would have a later one. A copy of
 * the server's files has another time in MariaDB, and in MySQL only another UUID. */
#define FIND_HOME                                                                                  \
    "      SET own_zone = @@time_zone, time_zone = '+00:00';\n"                                    \
    "      SELECT UNIX_TIMESTAMP(create_time) INTO born FROM\n"                                    \
    "      " IN_CATALOG(TICKETS) ";\n"                                                             \
    "      IF UNIX_TIMESTAMP() - born BETWEEN 0 AND 1 THEN\n"                                      \
    "        DO SLEEP(greatest(born + 1.02 - UNIX_TIMESTAMP(SYSDATE(3)), 0));\n"                   \
    "      END IF;\n"                                                                              \
    "      SET time_zone = own_zone, home =\n"                                                     \
    "        CRC32(CONCAT_WS(' ', @@server_id, /*!80000 @@server_uuid, */ born)) % " HOMES ";\n"
#define HAS_MOVED "turn DIV " ROWS " % " HOMES " <> home"
#define NEXT_ERA "((turn DIV " ROWS " DIV " HOMES " + 1) * " HOMES " + home) * " ROWS
/* Two sessions may set the counter to one number, so the session is part of the key. */
#define COUNT(ticket) "INSERT INTO " TICKETS " VALUES (" ticket ", CONNECTION_ID());\n"

/* A session checks the server and looks for its home once a second, and the latter also when its
 * tickets go back. It moves a half to three quarters of the way to the last row, so that two copies
 * of one dump part as well.
 *
 * Outside a transaction the row's lock ends with the SELECT, so the change verifies that the row is
 * still free. `Used + 0` keeps both to the primary key, where they lock no other row. */
#define TAKE(change)                                                                               \
    "  IF NOT (@idmint_{tag}_time <=> UNIX_TIMESTAMP()) THEN\n"                                    \
    REFUSE_UNSAFE_SERVER                                                                           \
    "  END IF;\n"                                                                                  \
    "  take: LOOP\n"                                                                               \
    "    " COUNT("NULL")                                                                           \
    "    SET turn = LAST_INSERT_ID(), place = NULL;\n"                                             \
    "    IF (@idmint_{tag}_time = UNIX_TIMESTAMP() AND @idmint_{tag}_turn < turn) IS NOT TRUE\n"   \
    "    THEN\n"                                                                                   \
    FIND_HOME                                                                                      \
    "      IF " HAS_MOVED " THEN\n"                                                                \
    "        SELECT greatest(coalesce(max(RowID), 0) - turn % " ROWS ", 0) INTO place\n"           \
    "        FROM `{table}`;\n"                                                                    \
    "        " COUNT(NEXT_ERA "\n          + turn % " ROWS                                         \
                     " + place * (2 * " HOMES " + home) DIV (4 * " HOMES ")")                  \
    "        ITERATE take;\n"                                                                      \
    "      END IF;\n"                                                                              \
    "      SET @idmint_{tag}_time = UNIX_TIMESTAMP();\n"                                           \
    "    END IF;\n"                                                                                \
    "    SELECT RowID, Value INTO place, taken FROM `{table}` FORCE INDEX (PRIMARY)\n"             \
    "    WHERE RowID >= turn % " ROWS " AND Used + 0 = 0 ORDER BY RowID LIMIT 1 FOR UPDATE;\n"     \
    "    IF place IS NULL THEN\n"                                                                  \
    "      " SIGNAL("2200H", EMPTY)                                                                \
    "    ELSEIF place > turn % " ROWS " THEN\n"                                                    \
    "      " COUNT("turn - turn % " ROWS " + place")                                               \
    "    END IF;\n"                                                                                \
    "    " change " WHERE RowID = place AND Used + 0 = 0;\n"                                       \
    "    IF ROW_COUNT() = 1 THEN\n"                                                                \
    "      SET @idmint_{tag}_turn = turn, @`{stem}_last` = taken;\n"                               \
    "      LEAVE take;\n"                                                                          \
    "    END IF;\n"                                                                                \
    "  END LOOP;\n"
#define IGNORE_NO_ROW "  DECLARE CONTINUE HANDLER FOR NOT FOUND BEGIN END;\n"

/* Not a function, since a server with a binary log refuses one that changes rows. */
#define PROCEDURE(name, change)                                                                    \
    "CREATE PROCEDURE IF NOT EXISTS `{stem}_" name "`(OUT taken {type})\n"                         \
    "COMMENT '" TICKETS "' MODIFIES SQL DATA BEGIN\n"                                              \
    DECLARE_HOME                                                                                   \
    "  DECLARE own_id bigint unsigned DEFAULT LAST_INSERT_ID();\n"                                 \
    IGNORE_NO_ROW                                                                                  \
    TAKE(change)                                                                                   \
    "  DO LAST_INSERT_ID(own_id);\n"                                                               \
    "END//\n"

#define HAS_TRIGGER                                                                                \
    "EXISTS (SELECT 1 FROM information_schema.triggers\n"                                          \
    "      WHERE trigger_schema = DATABASE() AND trigger_name = '{trigger}_take')"

static const script_part ending[] = {
    {.text =
        "COMMIT;\n"
        "CREATE TABLE IF NOT EXISTS idmint_exports (\n"
        "  Name varbinary(63) PRIMARY KEY,\n"
        "  Pool varchar(32) NOT NULL,\n"
        "  Type varchar(32) NOT NULL) ENGINE = InnoDB;\n"
        "DROP PROCEDURE IF EXISTS {loading};\n"
        "DELIMITER //\n"
        "CREATE PROCEDURE {loading}() SQL SECURITY INVOKER BEGIN\n"
        "  DECLARE filler, held varchar(32);\n"
        DECLARE_HOME
        "  DECLARE has_run boolean DEFAULT\n"
        "    EXISTS (SELECT 1 FROM idmint_exports WHERE Name = '{loading}');\n"
        "  DECLARE own_wait bigint DEFAULT @@innodb_lock_wait_timeout;\n"
        "  DECLARE EXIT HANDLER FOR SQLEXCEPTION BEGIN\n"
        "    ROLLBACK;\n"
        "    " DROP_LOADING
        "    RESIGNAL;\n"
        "  END;\n"
        REFUSE_UNSAFE_SERVER
        "  IF has_run"},
    /* What follows the rows can fail for want of a right. A second run then only makes that. */
    {.purpose = FOR_ROUTINES, .text = " AND EXISTS (SELECT 1 FROM " IN_CATALOG("{stem}_left") ")"},
    {.purpose = FOR_DEFAULT, .text = "\n    AND " HAS_TRIGGER},
    {.text =
        " THEN\n"
        REFUSE(RUN_BEFORE)
        REFUSE_INCOMPLETE},
    /* Those of release 0.2.0 notice no restore, and a procedure cannot replace them. */
    {.purpose = UNLESS_RENEWAL, .text =
        "  ELSEIF EXISTS (SELECT 1 FROM information_schema.routines\n"
        "      WHERE routine_schema = DATABASE() AND routine_comment <> '" TICKETS "'\n"
        "      AND routine_name IN ('{stem}_take', '{stem}_mark')) THEN\n"
        REFUSE("idmint: the routines are from an earlier release; load an export with -n 0 and "
               "the same --default-for, then this one")},
    /* An AUTO_INCREMENT column would not keep a 0. */
    {.purpose = FOR_DEFAULT, .text =
        "  ELSEIF " LOGS_STATEMENTS " THEN\n"
        REFUSE(OTHER_VALUES)
        "  ELSEIF NOT EXISTS (SELECT 1 FROM information_schema.columns\n"
        "      WHERE table_schema = DATABASE() AND table_name = '{target}'\n"
        "      AND column_name = '{column}' AND coalesce(column_default, 'NULL') = 'NULL'\n"
        "      AND (extra = '' OR extra = 'auto_increment' AND {lowest} > 0)\n"
        "      AND (data_type REGEXP 'char|text|binary' OR '{type}' = 'bigint'\n"
        "        AND data_type REGEXP 'int$|decimal|double' AND data_type <> 'point')\n"
        "      AND ({lowest} >= 0 OR column_type NOT LIKE '%unsigned%')\n"
        "      AND " IS_WIDE_ENOUGH("{bits} - (column_type LIKE '%unsigned%')") ") THEN\n"
        REFUSE(BAD_COLUMN " and has no other default")},
    {.text =
        "  END IF;\n"
        "  CREATE TABLE IF NOT EXISTS " LOADED " (\n"
        "    Value varbinary(128) PRIMARY KEY) ENGINE = InnoDB;\n"
        "  CREATE TABLE IF NOT EXISTS " TICKETS " (\n"
        "    Ticket bigint AUTO_INCREMENT, Session bigint unsigned,\n"
        "    PRIMARY KEY (Ticket, Session)) ENGINE = InnoDB;\n"
        "  IF NOT EXISTS (SELECT 1 FROM " IN_CATALOG("{table}") ") THEN\n"
        "    TRUNCATE " LOADED ";\n"
        "    TRUNCATE " TICKETS ";\n"
        "    REPLACE INTO idmint_exports VALUES ('{table}', '{pool}', '{type}');\n"
        "    COMMIT;\n"
        "    CREATE TABLE `{table}` (\n"
        "      RowID bigint PRIMARY KEY,\n"
        "      Value {type} NOT NULL UNIQUE,\n"
        "      Used boolean NOT NULL DEFAULT 0) " EXACT_TEXT ";\n"
        "  END IF;\n"
        FIND_HOME
        "  COMMIT;\n"
        /* At a higher level, to copy rows is to lock them. */
        "  IF NOT (" LOGS_STATEMENTS ") THEN\n"
        "    SET TRANSACTION ISOLATION LEVEL READ COMMITTED;\n"
        "  END IF;\n"
        "  START TRANSACTION;\n"
        "  SELECT max(Pool), max(Type) INTO filler, held FROM idmint_exports\n"
        "  WHERE Name = '{table}' FOR UPDATE;\n"
        "  SELECT coalesce(max(RowID), 0) INTO place FROM `{table}`;\n"
        "  IF {is_foreign} THEN\n"
        REFUSE(FOREIGN_TABLE)
        "  ELSEIF coalesce(held, 'bigint') <> '{type}' THEN\n"
        REFUSE(WRONG_TYPE)
        /* Until this transaction has read them, a second run of the script can drop the rows. */
        REFUSE_INCOMPLETE
        "  ELSEIF greatest(place, {before}) >= " ROWS " - {count} THEN\n"
        REFUSE("idmint: a RowID must be below " ROWS)
        "  END IF;\n"},
    {.text =
        "  INSERT IGNORE INTO " LOADED " SELECT Value FROM `{table}`;\n"
        "  DELETE FROM {loading} WHERE has_run OR EXISTS (SELECT 1 FROM " LOADED " AS known\n"
        "    WHERE known.Value = CAST({loading}.Value AS binary));\n"
        "  INSERT INTO " LOADED " SELECT Value FROM {loading};\n"
        "  IF NOT has_run THEN\n"
        "    REPLACE INTO idmint_exports VALUES ('{table}', '{pool}', '{type}');\n"
        "    INSERT INTO idmint_exports VALUES ('{loading}', '{pool}', '{type}');\n"
        "  END IF;\n"
        /* New rows come after the counter too, which takes from an empty table have moved on. */
        "  SELECT coalesce(auto_increment, 1) - 1 INTO turn FROM\n"
        "  " IN_CATALOG(TICKETS) ";\n"
        "  IF turn < " ROWS " THEN\n"
        "    " COUNT(NEXT_ERA)
        "  ELSEIF " HAS_MOVED " AND EXISTS (SELECT 1 FROM {loading}) THEN\n"
        "    " COUNT(NEXT_ERA " + place")
        "  END IF;\n"
        "  INSERT INTO `{table}`" NEW_ROWS("greatest(place, {before}, turn % " ROWS ")")
        /* A skip is measured from the counter, so that must not lag behind the first free row. */
        "  SELECT greatest(coalesce(max(Ticket), 0), turn) INTO turn FROM " TICKETS ";\n"
        "  SELECT min(RowID) - 1 INTO place FROM `{table}`\n"
        "  WHERE RowID > turn % " ROWS " AND Used = 0;\n"
        "  IF place > turn % " ROWS " THEN\n"
        "    " COUNT("turn - turn % " ROWS " + place")
        "  END IF;\n"
        "  COMMIT;\n"
        "  " DROP_LOADING
        /* What an open transaction still holds is left for the next load. */
        "  BEGIN\n"
        "    DECLARE CONTINUE HANDLER FOR 1205, 1213 BEGIN END;\n"
        "    SET innodb_lock_wait_timeout = 1;\n"
        "    SELECT max(Ticket) INTO turn FROM " TICKETS ";\n"
        "    DELETE FROM " TICKETS " WHERE Ticket < turn - 1000 AND turn % " ROWS " > 1000;\n"
        "    COMMIT;\n"
        "    DELETE FROM `{table}` WHERE RowID < turn % " ROWS " - 1000 AND Used + 0 = 0;\n"
        "    COMMIT;\n"
        "    SET innodb_lock_wait_timeout = own_wait;\n"
        "  END;\n"
        "  SET @idmint_guard = 'DO 0';\n"
        "END//\n"
        "-- After a refusal, a client that goes on must not make what follows.\n"
        "SET @idmint_guard = 'SET SESSION TRANSACTION READ ONLY'//\n"
        "CALL {loading}()//\n"
        "DROP PROCEDURE {loading}//\n"
        "PREPARE idmint_guard FROM @idmint_guard//\n"
        "EXECUTE idmint_guard//\n"
        "DEALLOCATE PREPARE idmint_guard//\n"},
    {.purpose = FOR_RENEWAL, .text =
        "DROP PROCEDURE IF EXISTS `{stem}_take`//\n"
        "DROP PROCEDURE IF EXISTS `{stem}_mark`//\n"},
    {.purpose = FOR_ROUTINES, .text = PROCEDURE("take", "DELETE FROM `{table}`")},
    {.purpose = FOR_ROUTINES, .text = PROCEDURE("mark", "UPDATE `{table}` SET Used = 1")},
    /* The catalog also knows of tickets that were rolled back, but MySQL's may be a day old. */
    {.purpose = FOR_ROUTINES, .text =
        "CREATE OR REPLACE VIEW `{stem}_left` AS\n"
        "SELECT count(*) AS Remaining FROM `{table}` WHERE Used = 0 AND RowID > greatest(\n"
        "  (SELECT coalesce(max(Ticket), 0) FROM " TICKETS "),\n"
        "  (SELECT coalesce(max(auto_increment), 1) - 1 FROM\n"
        "  " IN_CATALOG(TICKETS) ")) % " ROWS "//\n"},
    /* The trigger calls no procedure, since a dump leaves those out by default. In strict mode,
     * MySQL takes only a SET as giving a NOT NULL column its value. */
    {.purpose = FOR_DEFAULT, .text =
        "CREATE TRIGGER IF NOT EXISTS `{trigger}_take` BEFORE INSERT ON `{target}` FOR EACH ROW\n"
        "IF NEW.`{column}` IS NULL OR NEW.`{column}` = '0' AND {lowest} > 0 THEN BEGIN\n"
        DECLARE_HOME
        "  DECLARE taken {type};\n"
        IGNORE_NO_ROW
        "  IF " LOGS_STATEMENTS " THEN\n"
        REFUSE(OTHER_VALUES)
        "  END IF;\n"
        TAKE("DELETE FROM `{table}`")
        "  SET NEW.`{column}` = taken;\n"
        "END; END IF//\n"
        /* Release 0.2.0's goes only once inserts can do without it. */
        "SET @idmint_guard = IF(" HAS_TRIGGER ",\n"
        "  @idmint_guard, 'SET SESSION TRANSACTION READ ONLY')//\n"
        "PREPARE idmint_guard FROM @idmint_guard//\n"
        "EXECUTE idmint_guard//\n"
        "DROP TRIGGER IF EXISTS `{trigger}`//\n"},
    {.text =
        "DELIMITER ;\n"
        "SET SESSION TRANSACTION READ WRITE;\n"
        "SET sql_mode = @idmint_mode;\n"},
    {0},
};

const export_script mysql_export = {
    .start = INTRODUCTION("MySQL 8.0.29 or MariaDB 10.6, or later")
        DELETING "--   CALL `{stem}_take`(@value); SELECT @value;\n"
        MARKING "--   CALL `{stem}_mark`(@value); SELECT @value;\n"
        COUNTING "--   SELECT Remaining FROM `{stem}_left`;\n"
        DEFAULTING_BY_OPTION
        /* Routines keep the mode that they were made in. A bad one is the only way to show a
         * message here, ahead of a statement at which the server would hang up. */
        "\nSET @idmint_mode = @@sql_mode, sql_mode = IF(\n"
        "  @@max_allowed_packet > 8000 + least({count}, 1000) * ({length} + 20),\n"
        "  'STRICT_ALL_TABLES', 'idmint: raise max_allowed_packet to load this');\n"
        "/*!80000 SET information_schema_stats_expiry = 0 */;\n"
        DROP_LOADING
        "CREATE TABLE {loading} (\n"
        "  RowID bigint PRIMARY KEY, Value {type} NOT NULL) " EXACT_TEXT ";\n"
        "START TRANSACTION;\n",
    SQL_ROWS, .group_end = ");\n",
    .ending = ending,
};
// clang-format on
