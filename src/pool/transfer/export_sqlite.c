/* SQLite has no routines. A view with triggers takes their place, and only a trigger makes one
 * statement of several. */
#include "pool/transfer/export_scripts.h"

/* The view always has a row, so that the trigger can refuse. Marking too is a DELETE, since in
 * SQLite 3.40 an UPDATE of a view returns NULL for the columns that it does not set. */
#define TAKE(view, name, change)                                                                   \
    "CREATE VIEW IF NOT EXISTS \"{stem}_" view "\" AS\n"                                           \
    "SELECT free.RowID AS Place, Value FROM (SELECT 1) LEFT JOIN \"{table}\" AS free\n"            \
    "ON free.RowID = (SELECT min(RowID) FROM \"{table}\" WHERE Used = 0);\n"                       \
    "CREATE TRIGGER IF NOT EXISTS \"{stem}_" name "\"\n"                                           \
    "INSTEAD OF DELETE ON \"{stem}_" view "\" BEGIN\n"                                             \
    "  SELECT RAISE(ABORT, '" EMPTY "')\n"                                                         \
    "  WHERE OLD.Place IS NULL;\n"                                                                 \
    "  " change " WHERE RowID = OLD.Place;\n"                                                      \
    "END;\n"

/* ROLLBACK also undoes what the script has made so far, in a shell that goes on after errors. */
#define REFUSE(message, condition) "  SELECT RAISE(ROLLBACK, '" message "')\n  " condition ";\n"

#define IS_NEW "NOT EXISTS (\n  SELECT 1 FROM sqlite_master WHERE name = '{table}' COLLATE NOCASE)"

// clang-format off
#define FILL(prefix)                                                                               \
    prefix "CREATE TRIGGER \"{trigger}\" AFTER INSERT ON \"{target}\"\n"                           \
    prefix "WHEN NEW.\"{column}\" IS NULL BEGIN\n"                                                 \
    prefix "  UPDATE \"{target}\" SET \"{column}\" = (SELECT Value FROM \"{stem}_next\")\n"        \
    prefix "  WHERE _rowid_ = NEW._rowid_;\n"                                                      \
    prefix "  DELETE FROM \"{stem}_next\";\n"                                                      \
    prefix "END;\n"

static const script_part ending[] = {
    {.text =
        "CREATE TABLE IF NOT EXISTS idmint_exports (\n"
        "  Name TEXT PRIMARY KEY COLLATE NOCASE, Pool TEXT NOT NULL, Type TEXT NOT NULL);\n"
        "CREATE TABLE IF NOT EXISTS " LOADED " (Value PRIMARY KEY) WITHOUT ROWID;\n"
        "DELETE FROM " LOADED " WHERE " IS_NEW ";\n"
        "REPLACE INTO idmint_exports SELECT '{table}', '{pool}', '{type}' WHERE " IS_NEW ";\n"
        "CREATE TABLE IF NOT EXISTS \"{table}\" (\n"
        "  RowID INTEGER PRIMARY KEY,\n"
        "  Value {type} NOT NULL UNIQUE,\n"
        "  Used INTEGER NOT NULL DEFAULT 0);\n"
        "CREATE INDEX IF NOT EXISTS \"{stem}_free\" ON \"{table}\" (RowID) WHERE Used = 0;\n"},
    {.purpose = FOR_ROUTINES, .text =
        "CREATE VIEW IF NOT EXISTS \"{stem}_left\" AS\n"
        "SELECT count(*) AS Remaining FROM \"{table}\" WHERE Used = 0;\n"
        TAKE("next", "take", "DELETE FROM \"{table}\"")
        TAKE("next_to_mark", "mark", "UPDATE \"{table}\" SET Used = 1")},
    {.purpose = FOR_DEFAULT, .text =
        "DROP TRIGGER IF EXISTS \"{trigger}\";\n"
        FILL("")},
    {.text =
        "CREATE TEMP VIEW IF NOT EXISTS {loading}_add AS SELECT\n"
        "  (SELECT Pool FROM idmint_exports WHERE Name = '{table}') AS filler,\n"
        "  (SELECT Type FROM idmint_exports WHERE Name = '{table}') AS held,\n"
        "  (SELECT max(coalesce(max(RowID), 0), {before}) FROM \"{table}\") AS top;\n"
        "CREATE TEMP TRIGGER IF NOT EXISTS {loading}_copy\n"
        "INSTEAD OF DELETE ON {loading}_add BEGIN\n"
        REFUSE(RUN_BEFORE, "FROM idmint_exports WHERE Name = '{loading}'")
        REFUSE(INCOMPLETE, "WHERE (SELECT count(*) FROM {loading}) <> {count}")
        REFUSE(FOREIGN_TABLE, "FROM {loading}_add WHERE {is_foreign}")
        REFUSE(WRONG_TYPE, "WHERE coalesce(OLD.held, 'bigint') <> '{type}'")},
    /* SQLite would accept the trigger, and then fail each insert, or make numbers of codes. */
    {.purpose = FOR_DEFAULT, .text =
        REFUSE("idmint: a default needs a column of the right type that allows NULL and is no "
               "primary key, in a table with rowids",
               "WHERE NOT EXISTS (\n"
               "    SELECT 1 FROM pragma_table_info('{target}')\n"
               "    WHERE name = '{column}' COLLATE NOCASE AND NOT \"notnull\" AND NOT pk\n"
               "    AND ('{type}' = 'bigint' OR type LIKE '%CHAR%' OR type LIKE '%TEXT%')\n"
               "    AND type NOT LIKE '%REAL%' AND type NOT LIKE '%FLOA%'\n"
               "    AND (type NOT LIKE '%DOUB%' OR {bits} <= 50))\n"
               "  OR EXISTS (SELECT 1 FROM pragma_index_info('{target}'))")},
    {.text =
        "  REPLACE INTO idmint_exports VALUES ('{table}', '{pool}', '{type}');\n"
        "  INSERT INTO idmint_exports VALUES ('{loading}', '{pool}', '{type}');\n"
        "  INSERT OR IGNORE INTO " LOADED " SELECT Value FROM \"{table}\";\n"
        "  DELETE FROM {loading} WHERE +Value IN " LOADED ";\n"
        "  INSERT INTO " LOADED " SELECT Value FROM {loading};\n"
        "  INSERT INTO \"{table}\"" NEW_ROWS("OLD.top")
        "END;\n"
        "DELETE FROM {loading}_add;\n"
        "DROP VIEW IF EXISTS {loading}_add;\n"
        DROP_LOADING
        "COMMIT;\n"},
    {0},
};

const export_script sqlite_export = {
    .start = INTRODUCTION("SQLite 3.35 or later")
        DELETING "--   DELETE FROM \"{stem}_next\" RETURNING Value;\n"
        MARKING "--   DELETE FROM \"{stem}_next_to_mark\" RETURNING Value;\n"
        COUNTING "--   SELECT Remaining FROM \"{stem}_left\";\n"
        DEFAULTING FILL("--   ")
        "\nBEGIN IMMEDIATE;\n"
        DROP_LOADING
        "CREATE TABLE {loading} (RowID INTEGER PRIMARY KEY, Value {type} NOT NULL);\n",
    SQL_ROWS, .group_end = ");\n",
    .ending = ending,
};
// clang-format on
