#include "inspect.h"

#include <stdarg.h>

static int run_query(sqlite3 *database, row_visitor *visit, void *context, char *query)
{
    sqlite3_stmt *row = NULL;
    int code = query ? sqlite3_prepare_v2(database, query, -1, &row, NULL) : SQLITE_NOMEM;
    while (code == SQLITE_OK && (code = sqlite3_step(row)) == SQLITE_ROW)
        code = visit(context, row);
    sqlite3_finalize(row);
    sqlite3_free(query);
    return code;
}

int each_row(sqlite3 *database, row_visitor *visit, void *context, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int code = run_query(database, visit, context, sqlite3_vmprintf(format, arguments));
    va_end(arguments);
    return code == SQLITE_DONE || is_unsuited(code) ? SQLITE_OK : code;
}

idmint_status run_sql(const sql_call *call, row_visitor *visit, void *context, const char *format,
                      ...)
{
    va_list arguments;
    va_start(arguments, format);
    int code =
        run_query(call->state->database, visit, context, sqlite3_vmprintf(format, arguments));
    va_end(arguments);
    if (is_unsuited(code))
        return fail(call->error, IDMINT_REFUSED, "%s", sqlite3_errmsg(call->state->database));
    return code == SQLITE_DONE ? IDMINT_OK : fail_inspecting(call, code);
}

idmint_status fail_inspecting(const sql_call *call, int code)
{
    if (code == INSPECTION_REFUSED)
        return IDMINT_REFUSED;
    call->state->failure = code;
    return fail(call->error, IDMINT_SYSTEM, "cannot use the database: %s", sqlite3_errstr(code));
}
