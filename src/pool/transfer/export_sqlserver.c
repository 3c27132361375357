/* This has not been run on a server. A client goes on with the next batch after an error, so one
 * batch holds all that follows the rows. A routine must be alone in its batch, hence EXEC. */
#include "pool/transfer/export_scripts.h"

/* The row of idmint_exports that says where the table was last used. */
#define HOME_NOTE "home of {tag}"
#define REFUSE(condition, message) "IF " condition "\n  THROW 50000, '" message "', 1;\n"

// clang-format off
/* A restore and a forced failover each start a new recovery fork. It is NULL for a user who may
 * not see it, who would notice nothing. */
#define BLIND "idmint: a restore would go unnoticed; this user needs VIEW ANY DATABASE"
#define HOME                                                                                       \
    "(SELECT CONVERT(varchar(32), CAST(recovery_fork_guid AS binary(16)), 2)\n"                    \
    "    FROM sys.database_recovery_status WHERE database_id = DB_ID())"

/* The next rows may have been taken in the history that was lost. Other takes wait for the note.
 * `quote` is doubled inside EXEC. */
#define SKIP_IF_MOVED(quote, last)                                                                 \
    "  IF EXISTS (SELECT 1 FROM idmint_exports WITH (READCOMMITTED)\n"                             \
    "             WHERE Name = " quote HOME_NOTE quote " AND Pool <> @home) BEGIN\n"               \
    "    BEGIN TRANSACTION;\n"                                                                     \
    "    UPDATE idmint_exports SET Pool = @home\n"                                                 \
    "    WHERE Name = " quote HOME_NOTE quote " AND Pool <> @home;\n"                              \
    "    IF @@ROWCOUNT = 1 DELETE FROM [{table}] WHERE Used = 0 AND RowID <= " last ";\n"          \
    "    COMMIT;\n"                                                                                \
    "  END;\n"

/* READPAST is refused under SERIALIZABLE, and under READ COMMITTED where that uses snapshots, and
 * UPDLOCK cancels the hint that would get round this. REPEATABLE READ always allows it, and the
 * caller's level comes back when the procedure returns. A transaction can go back to SNAPSHOT
 * (level 5) only if its first read was at that level.
 *
 * `Used + 0` keeps the change to the primary key, away from the rows that others hold. */
#define TAKE(name, change)                                                                         \
    "IF {count} = 0 OR coalesce(OBJECT_DEFINITION(OBJECT_ID('[{stem}_" name "]')), '')\n"          \
    "  NOT LIKE '%" HOME_NOTE "%'\n"                                                               \
    "EXEC('CREATE OR ALTER PROCEDURE [{stem}_" name "] @value {type} OUTPUT AS\n"                  \
    "  SET NOCOUNT ON;\n"                                                                          \
    "  IF (SELECT transaction_isolation_level FROM sys.dm_exec_sessions\n"                         \
    "      WHERE session_id = @@SPID) = 5\n"                                                       \
    "    SELECT @value = Value FROM [{table}] WHERE RowID = 0;\n"                                  \
    "  DECLARE @home varchar(32) = " HOME ";\n"                                                    \
    "  IF @home IS NULL THROW 50000, ''" BLIND "'', 1;\n"                                          \
    SKIP_IF_MOVED("''", "(SELECT min(RowID) + (max(RowID) - min(RowID)) * (2 + RAND()) / 4\n"      \
                        "      FROM [{table}] WHERE Used = 0)")                                    \
    "  SET TRANSACTION ISOLATION LEVEL REPEATABLE READ;\n"                                         \
    "  DECLARE @taken TABLE (Value {type} NOT NULL);\n"                                            \
    "  " change " OUTPUT deleted.Value INTO @taken\n"                                              \
    "  WHERE Used + 0 = 0 AND RowID = (\n"                                                         \
    "    SELECT TOP (1) RowID\n"                                                                   \
    "    FROM [{table}] WITH (INDEX(free_rows), UPDLOCK, READPAST, ROWLOCK)\n"                     \
    "    WHERE Used = 0 ORDER BY RowID);\n"                                                        \
    "  SET @value = (SELECT Value FROM @taken);\n"                                                 \
    "  IF @value IS NULL\n"                                                                        \
    "    THROW 50001, ''" EMPTY "'', 1;');\n"

#define AS_LOADED "CAST(Value AS varchar(128)) COLLATE Latin1_General_BIN2"

static const script_part ending[] = {
    {.text =
        "IF OBJECT_ID('idmint_exports') IS NULL CREATE TABLE idmint_exports (\n"
        "  Name varchar(63) PRIMARY KEY, Pool varchar(32) NOT NULL, Type varchar(32) NOT NULL);\n"
        "IF OBJECT_ID('" LOADED "') IS NULL\n"
        "  CREATE TABLE " LOADED " (Value varchar(128) COLLATE Latin1_General_BIN2 PRIMARY KEY);\n"
        "GO\n"
        "SET XACT_ABORT ON;\n"
        "DECLARE @filler varchar(32), @held varchar(32), @last bigint;\n"
        "DECLARE @home varchar(32) = " HOME ";\n"
        REFUSE("@home IS NULL", BLIND)
        "BEGIN TRANSACTION;\n"
        "SELECT @filler = Pool, @held = Type FROM idmint_exports WITH (UPDLOCK, HOLDLOCK)\n"
        "WHERE Name = '{table}';\n"
        REFUSE("EXISTS (SELECT 1 FROM idmint_exports WHERE Name = '{loading}')", RUN_BEFORE)
        REFUSE("(SELECT COUNT_BIG(*) FROM {loading}) <> {count}", INCOMPLETE)
        "IF OBJECT_ID('[{table}]') IS NULL\n"
        "  EXEC('DELETE FROM " LOADED ";\n"
        "  DELETE FROM idmint_exports WHERE Name = ''" HOME_NOTE "'';\n"
        "  CREATE TABLE [{table}] (\n"
        "    RowID bigint PRIMARY KEY,\n"
        "    Value {type}{collation} NOT NULL UNIQUE,\n"
        "    Used bit NOT NULL DEFAULT 0,\n"
        "    INDEX free_rows (Used, RowID));');\n"
        "ELSE " REFUSE("EXISTS (SELECT 1 FROM (SELECT @filler AS filler) AS noted\n"
                       "                WHERE {is_foreign})", FOREIGN_TABLE)
        "ELSE " REFUSE("coalesce(@held, 'bigint') <> '{type}'", WRONG_TYPE)
        "DELETE FROM idmint_exports WHERE Name = '{table}';\n"
        "INSERT INTO idmint_exports VALUES\n"
        "  ('{table}', '{pool}', '{type}'), ('{loading}', '{pool}', '{type}');\n"
        "INSERT INTO " LOADED " SELECT " AS_LOADED " FROM [{table}] WITH (NOLOCK)\n"
        "EXCEPT SELECT Value FROM " LOADED ";\n"
        "DELETE FROM {loading} WHERE " AS_LOADED " IN (SELECT Value FROM " LOADED ");\n"
        "INSERT INTO " LOADED " SELECT " AS_LOADED " FROM {loading};\n"
        "SET @last =\n"
        "  coalesce((SELECT max(RowID) FROM [{table}] WHERE RowID > {before}), {before});\n"
        "IF NOT EXISTS (SELECT 1 FROM idmint_exports WHERE Name = '" HOME_NOTE "')\n"
        "  INSERT INTO idmint_exports VALUES ('" HOME_NOTE "', @home, '');\n"
        "IF EXISTS (SELECT 1 FROM {loading})\n"
        SKIP_IF_MOVED("'", "@last")
        "INSERT INTO [{table}]" NEW_ROWS("@last")},
    /* Even a top-up replaces the routines of an earlier release. */
    {.text = TAKE("take", "DELETE FROM [{table}] WITH (ROWLOCK)")},
    {.text = TAKE("mark", "UPDATE [{table}] WITH (ROWLOCK) SET Used = 1")},
    {.purpose = FOR_ROUTINES, .text =
        "IF OBJECT_ID('[{stem}_left]') IS NULL EXEC('CREATE VIEW [{stem}_left] AS\n"
        "  SELECT COUNT_BIG(*) AS Remaining FROM [{table}] WITH (NOLOCK) WHERE Used = 0;');\n"},
    /* A function cannot change a table, and no trigger runs before the insert. This one finds the
     * new rows again by their key. */
    {.purpose = FOR_DEFAULT, .text =
        "DECLARE @key nvarchar(258), @trigger nvarchar(max);\n"
        "SELECT @key = max(QUOTENAME(COL_NAME(i.object_id, c.column_id)))\n"
        "FROM sys.indexes AS i JOIN sys.index_columns AS c\n"
        "  ON c.object_id = i.object_id AND c.index_id = i.index_id\n"
        "WHERE i.object_id = OBJECT_ID('[{target}]') AND i.is_primary_key = 1\n"
        "  AND c.key_ordinal > 0\n"
        "HAVING count(*) = 1;\n"
        REFUSE("@key IS NULL OR NOT EXISTS (SELECT 1 FROM INFORMATION_SCHEMA.COLUMNS\n"
               "    WHERE TABLE_SCHEMA = OBJECT_SCHEMA_NAME(OBJECT_ID('[{target}]'))\n"
               "    AND TABLE_NAME = '{target}' AND COLUMN_NAME = '{column}'\n"
               "    AND IS_NULLABLE = 'YES'\n"
               "    AND ('{type}' = 'bigint' OR COLLATION_NAME IS NOT NULL)\n"
               "    AND ({lowest} >= 0 OR DATA_TYPE <> 'tinyint')\n"
               "    AND " IS_WIDE_ENOUGH("{bits}") ")",
               BAD_COLUMN " and allows NULL, in a table with a primary key of one column")
        "DROP TRIGGER IF EXISTS [{trigger}];\n"
        "SET @trigger = REPLACE(N'CREATE TRIGGER [{trigger}] ON [{target}] AFTER INSERT AS\n"
        "  SET NOCOUNT ON;\n"
        "  DECLARE @wanted int = (SELECT count(*) FROM inserted WHERE [{column}] IS NULL);\n"
        "  IF @wanted = 0 RETURN;\n"
        "  DECLARE @value {type};\n"
        "  DECLARE @taken TABLE (Place int PRIMARY KEY, Value {type} NOT NULL);\n"
        "  WHILE @wanted > 0 BEGIN\n"
        "    EXEC [{stem}_take] @value OUTPUT;\n"
        "    INSERT INTO @taken VALUES (@wanted, @value);\n"
        "    SET @wanted -= 1;\n"
        "  END;\n"
        "  UPDATE filled SET [{column}] = taken.Value FROM [{target}] AS filled\n"
        "  JOIN (SELECT [the key] AS Id, ROW_NUMBER() OVER (ORDER BY [the key] DESC) AS Place\n"
        "        FROM inserted WHERE [{column}] IS NULL) AS added ON added.Id = filled.[the key]\n"
        "  JOIN @taken AS taken ON taken.Place = added.Place;', N'[the key]', @key);\n"
        "EXEC(@trigger);\n"},
    {.text =
        "COMMIT;\n"
        "GO\n"
        /* An error in compiling a statement ends its batch and leaves the transaction open. */
        "IF @@TRANCOUNT > 0 ROLLBACK;\n"
        DROP_LOADING
        "GO\n"},
    {0},
};

const export_script sqlserver_export = {
    .start = INTRODUCTION("SQL Server 2016 SP1 or later")
        "-- This script has not been run on SQL Server. Test it, with two sessions, first.\n"
        "-- Run it outside any transaction.\n"
        DELETING "--   DECLARE @value {type}; EXEC [{stem}_take] @value OUTPUT; SELECT @value;\n"
        MARKING "--   DECLARE @value {type}; EXEC [{stem}_mark] @value OUTPUT; SELECT @value;\n"
        COUNTING "--   SELECT Remaining FROM [{stem}_left];\n"
        DEFAULTING_BY_OPTION
        "\nSET NOCOUNT ON;\n"
        "SET QUOTED_IDENTIFIER ON;\n"
        "SET ANSI_NULLS ON;\n"
        "SET IMPLICIT_TRANSACTIONS OFF;\n"
        DROP_LOADING
        "GO\n"
        "CREATE TABLE {loading} (RowID bigint PRIMARY KEY, Value {type} NOT NULL);\n"
        "GO\n",
    SQL_ROWS, .group_end = ");\nGO\n",
    .ending = ending,
};
// clang-format on
