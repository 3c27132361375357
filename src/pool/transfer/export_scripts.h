/* The text around an export's rows. export_fields.h lists the {fields} in it.
 *
 * A script that is run a second time must not put taken values back, and most clients can be made
 * to go on after an error, even inside a transaction, or to run a last statement that lacks its
 * end. So rows go into a table of the export's own, and one statement does all of this or nothing:
 *
 * - It notes the export in idmint_exports, where the name is the key. The table itself cannot tell
 *   what it has had, since a take may delete its row.
 * - It notes there which pool fills the table, and refuses another, whose values could be the same.
 * - It leaves out the values that the table has ever had, which it keeps in a table of their own.
 *   A store that was restored may give them again.
 * - It copies the other rows, after the last that the table has. */
#ifndef IDMINT_POOL_TRANSFER_EXPORT_SCRIPTS_H
#define IDMINT_POOL_TRANSFER_EXPORT_SCRIPTS_H

#include <stdbool.h>

/* The most that SQL Server takes in one VALUES list. */
enum { ROWS_IN_GROUP = 1000 };

typedef struct {
    const char *text;
    /* In MySQL even CREATE ... IF NOT EXISTS waits for each transaction that has taken a value, and
     * new takes wait behind it, so a top-up leaves routines out. Only an export of no values
     * replaces them, since that leaves a moment without them. */
    enum { FOR_ROWS, FOR_ROUTINES, FOR_RENEWAL, UNLESS_RENEWAL, FOR_DEFAULT } purpose;
} script_part;

typedef struct {
    const char *start;
    const char *group_start;
    const char *row_start, *row_end; /* `row_end` is left off the last row of a group */
    const char *group_end;
    const char *quote_start, *quote_end; /* around a code */
    bool quotes_numbers;
    const script_part *ending; /* up to a part with no text; NULL for rows alone */
} export_script;

extern const export_script postgres_export, sqlite_export, mysql_export, sqlserver_export;

#define INTRODUCTION(database)                                                                     \
    "-- Shuffled values from idmint, for " database ".\n"                                          \
    "-- Load this into one database only: a second copy would repeat its values.\n"                \
    "-- It adds them to {table}, which it creates if need be. A second run adds nothing.\n"        \
    "-- Unless it is a top-up, it also makes what the following statements use.\n"
#define DELETING "--\n-- To take a value and delete its row:\n"
#define MARKING "--\n-- To take a value and mark its row used:\n"
#define COUNTING "--\n-- To see what is left:\n"
#define DEFAULTING "--\n-- To fill a column (which idmint's --default-for TABLE.COLUMN sets up):\n"
#define DEFAULTING_BY_OPTION "--\n-- To fill a column, export with --default-for TABLE.COLUMN.\n"
#define SQL_ROWS                                                                                   \
    .group_start = "INSERT INTO {loading} (RowID, Value) VALUES\n", .row_start = "(",              \
    .row_end = "),\n", .quote_start = "'", .quote_end = "'"
#define DROP_LOADING "DROP TABLE IF EXISTS {loading};\n"
#define LOADED "idmint_loaded_{tag}"
#define TICKETS "idmint_tickets_{tag}"

#define NEW_ROWS(last)                                                                             \
    " (RowID, Value)\n  SELECT " last                                                              \
    " + ROW_NUMBER() OVER (ORDER BY RowID), Value FROM {loading};\n"

/* A condition on a row of information_schema.columns. `bits` counts the sign. The names are in
 * capitals for a SQL Server that minds case. */
#define IS_WIDE_ENOUGH(bits)                                                                       \
    "CASE WHEN CHARACTER_MAXIMUM_LENGTH BETWEEN 0 AND {length} - 1\n"                              \
    "        OR DATA_TYPE IN ('decimal', 'numeric')\n"                                             \
    "          AND NUMERIC_PRECISION - NUMERIC_SCALE < {length}\n"                                 \
    "        OR CASE DATA_TYPE WHEN 'float' THEN 0 WHEN 'real' THEN 0 WHEN 'tinyint' THEN 8\n"     \
    "          WHEN 'smallint' THEN 16 WHEN 'mediumint' THEN 24 WHEN 'int' THEN 32\n"              \
    "          WHEN 'integer' THEN 32 WHEN 'double' THEN 50 WHEN 'double precision' THEN 50\n"     \
    "          END < " bits " THEN 0 ELSE 1 END = 1"

/* These hold no quote, and with names filled in fit MySQL's 128 characters. */
#define EMPTY "idmint: {table} has no free value; load another export"
#define RUN_BEFORE "idmint: this export was already loaded; nothing was added"
#define INCOMPLETE "idmint: rows of this export are missing; nothing was added"
#define FOREIGN_TABLE                                                                              \
    "idmint: the table exists and is not known to be from this pool; see --table and --take-over"
#define BAD_COLUMN "idmint: a default needs a column that exists, can hold every value of the pool"
#define WRONG_TYPE "idmint: the table holds another type than {type}; name another with --table"

#endif
