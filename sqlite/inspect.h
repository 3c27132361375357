/* Looking at the user's own tables. Each call gives one of SQLite's result codes. */
#ifndef IDMINT_SQLITE_INSPECT_H
#define IDMINT_SQLITE_INSPECT_H

#include "extension.h"

/* A visitor's code for having refused the call, and described why. */
enum { INSPECTION_REFUSED = SQLITE_CONSTRAINT };

/* Whether a query has failed as it does not suit its table, or as the authorizer forbids it. */
static inline bool is_unsuited(int code)
{
    return (code & 0xFF) == SQLITE_ERROR || (code & 0xFF) == SQLITE_AUTH;
}

static inline void log_unseen(const char *column, const char *reason)
{
    sqlite3_log(SQLITE_WARNING, "idmint: draws do not pass over the values in %s: %s", column,
                reason);
}

/* Any code but SQLITE_OK ends the query, and is its result. */
typedef int row_visitor(void *context, sqlite3_stmt *row);

/* Runs the query that sqlite3_mprintf makes of `format`. One that does not suit its table, as by
 * asking for a rowid that it lacks, or that the program's authorizer forbids, gives no rows. */
int each_row(sqlite3 *database, row_visitor *visit, void *context, const char *format, ...);

/* The same, but any failure fails the call. `visit` is NULL for a statement with no rows. */
idmint_status run_sql(const sql_call *call, row_visitor *visit, void *context, const char *format,
                      ...);

/* Visits each database of the connection. Column 1 has its name. */
static inline int each_database(sqlite3 *database, row_visitor *visit, void *context)
{
    return each_row(database, visit, context, "PRAGMA database_list");
}

/* Empty for NULL. */
static inline const char *text_in(sqlite3_stmt *row, int column)
{
    const char *text = (const char *)sqlite3_column_text(row, column);
    return text ? text : "";
}

/* Fails the call, which then has this code unless it was refused. */
idmint_status fail_inspecting(const sql_call *call, int code);

#endif
