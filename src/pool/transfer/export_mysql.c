/* The takes are procedures, since a server with a binary log refuses a function that changes rows
 * and is not deterministic. */
#include "pool/transfer/export_scripts.h"

#define SIGNAL(state, message)                                                                     \
    "SIGNAL SQLSTATE '" state "' SET MESSAGE_TEXT =\n      '" message "';\n"
#define REFUSE(message) "    " SIGNAL("45000", message)

// clang-format off
/* Outside a transaction the row's lock ends with the SELECT, so the change verifies that the row is
 * still the same and free. `Used + 0` keeps that to the primary key, where it locks no gap.
 *
 * The trigger says where to start looking, in variables that hold for one statement: NOW stands
 * still for so long. */
#define TAKE(name, change)                                                                         \
    "CREATE PROCEDURE IF NOT EXISTS `{stem}_" name "`(OUT taken {type}) MODIFIES SQL DATA\n"       \
    "take: BEGIN\n"                                                                                \
    "  DECLARE place bigint;\n"                                                                    \
    "  DECLARE previous bigint DEFAULT IF(@idmint_{tag}_at = NOW(6), @idmint_{tag}, 0);\n"         \
    "  DECLARE CONTINUE HANDLER FOR NOT FOUND SET place = NULL;\n"                                 \
    "  LOOP\n"                                                                                     \
    "    SELECT RowID, Value INTO place, taken FROM `{table}` FORCE INDEX (free_rows)\n"           \
    "    WHERE Used = 0 AND RowID > previous ORDER BY RowID LIMIT 1 FOR UPDATE SKIP LOCKED;\n"     \
    "    IF place IS NOT NULL THEN\n"                                                              \
    "      " change "\n"                                                                           \
    "      WHERE RowID = place AND Used + 0 = 0\n"                                                 \
    "      AND CAST(Value AS binary) = CAST(taken AS binary);\n"                                   \
    "      IF ROW_COUNT() = 1 THEN\n"                                                              \
    "        LEAVE take;\n"                                                                        \
    "      END IF;\n"                                                                              \
    "    ELSEIF previous = 0 THEN\n"                                                               \
    "      " SIGNAL("2200H", EMPTY)                                                                \
    "    END IF;\n"                                                                                \
    "    SET previous = 0;\n"                                                                      \
    "  END LOOP;\n"                                                                                \
    "END//\n"

/* Under a trigger MySQL ignores SKIP LOCKED, so that inserts would all wait for the first row.
 * Each starts at a random row instead. In strict mode, MySQL takes only a SET as giving a NOT NULL
 * column its value. */
#define FILL(prefix)                                                                               \
    prefix "CREATE TRIGGER IF NOT EXISTS `{trigger}` BEFORE INSERT ON `{target}`\n"                \
    prefix "FOR EACH ROW BEGIN\n"                                                                  \
    prefix "  DECLARE low, high bigint;\n"                                                         \
    prefix "  DECLARE taken {type};\n"                                                             \
    prefix "  IF NEW.`{column}` IS NULL THEN\n"                                                    \
    prefix "    SELECT min(RowID), max(RowID) INTO low, high FROM `{table}` WHERE Used = 0;\n"     \
    prefix "    SET @idmint_{tag}_at = NOW(6), @idmint_{tag} =\n"                                  \
    prefix "      coalesce(low - 1 + CAST(floor(RAND() * (high - low + 1)) AS signed), 0);\n"      \
    prefix "    CALL `{stem}_take`(taken);\n"                                                      \
    prefix "    SET NEW.`{column}` = taken;\n"                                                     \
    prefix "  END IF;\n"                                                                           \
    prefix "END//\n"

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
        "  DECLARE shift bigint;\n"
        "  DECLARE EXIT HANDLER FOR SQLEXCEPTION BEGIN\n"
        "    ROLLBACK;\n"
        "    " DROP_LOADING
        "    RESIGNAL;\n"
        "  END;\n"
        "  IF EXISTS (SELECT 1 FROM idmint_exports WHERE Name = '{loading}') THEN\n"
        REFUSE(RUN_BEFORE)
        "  ELSEIF (SELECT count(*) FROM {loading}) <> {count} THEN\n"
        REFUSE(INCOMPLETE)},
    {.purpose = FOR_DEFAULT, .text =
        "  ELSEIF NOT EXISTS (SELECT 1 FROM information_schema.columns\n"
        "      WHERE table_schema = DATABASE() AND table_name = '{target}'\n"
        "      AND column_name = '{column}' AND extra = ''\n"
        "      AND coalesce(column_default, 'NULL') = 'NULL'\n"
        "      AND ('{type}' = 'bigint' OR character_maximum_length >= {length})) THEN\n"
        REFUSE("idmint: a default needs a column that exists, can hold the values and has no "
               "other default")},
    {.text =
        "  ELSEIF NOT EXISTS (SELECT 1 FROM information_schema.tables\n"
        "      WHERE table_schema = DATABASE() AND table_name = '{table}') THEN\n"
        "    REPLACE INTO idmint_exports VALUES ('{table}', '{pool}', '{type}');\n"
        "    CREATE TABLE `{table}` (\n"
        "      RowID bigint PRIMARY KEY,\n"
        "      Value {type} NOT NULL,\n"
        "      Used boolean NOT NULL DEFAULT 0,\n"
        "      INDEX free_rows (Used, RowID)) ENGINE = InnoDB;\n"
        "  END IF;\n"
        "  START TRANSACTION;\n"
        "  SELECT max(Pool), max(Type) INTO filler, held FROM idmint_exports\n"
        "  WHERE Name = '{table}' FOR UPDATE;\n"
        "  IF {is_foreign} THEN\n"
        REFUSE(FOREIGN_TABLE)
        "  ELSEIF coalesce(held, 'bigint') <> '{type}' THEN\n"
        REFUSE(WRONG_TYPE)
        "  END IF;\n"
        "  REPLACE INTO idmint_exports VALUES ('{table}', '{pool}', '{type}');\n"
        "  INSERT INTO idmint_exports VALUES ('{loading}', '{pool}', '{type}');\n"
        "  SELECT greatest(coalesce(max(RowID), 0) - {before}, 0) INTO shift FROM `{table}`;\n"
        "  INSERT INTO `{table}` (RowID, Value) SELECT RowID + shift, Value FROM {loading};\n"
        "  COMMIT;\n"
        "  " DROP_LOADING
        "  SET @idmint_guard = 'DO 0';\n"
        "END//\n"
        "-- After a refusal, a client that goes on must not make what follows.\n"
        "SET @idmint_guard = 'SET SESSION TRANSACTION READ ONLY'//\n"
        "CALL {loading}()//\n"
        "DROP PROCEDURE {loading}//\n"
        "PREPARE idmint_guard FROM @idmint_guard//\n"
        "EXECUTE idmint_guard//\n"
        "DEALLOCATE PREPARE idmint_guard//\n"},
    {.purpose = FOR_ROUTINES, .text = TAKE("take", "DELETE FROM `{table}`")},
    {.purpose = FOR_ROUTINES, .text = TAKE("mark", "UPDATE `{table}` SET Used = 1")},
    {.purpose = FOR_ROUTINES, .text =
        "CREATE OR REPLACE VIEW `{stem}_left` AS\n"
        "SELECT count(*) AS Remaining FROM `{table}` WHERE Used = 0//\n"},
    {.purpose = FOR_DEFAULT, .text = FILL("")},
    {.text = "DELIMITER ;\nSET SESSION TRANSACTION READ WRITE;\n"},
    {0},
};

const export_script mysql_export = {
    .start = INTRODUCTION("MySQL 8.0.29 or MariaDB 10.6, or later")
        DELETING "--   CALL `{stem}_take`(@value); SELECT @value;\n"
        MARKING "--   CALL `{stem}_mark`(@value); SELECT @value;\n"
        COUNTING "--   SELECT Remaining FROM `{stem}_left`;\n"
        DEFAULTING "--   DELIMITER //\n" FILL("--   ") "--   DELIMITER ;\n"
        "\n" DROP_LOADING
        "CREATE TABLE {loading} (\n"
        "  RowID bigint PRIMARY KEY, Value {type} NOT NULL) ENGINE = InnoDB;\n"
        "START TRANSACTION;\n",
    SQL_ROWS, .group_end = ");\n",
    .ending = ending,
};
// clang-format on
