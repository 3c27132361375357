/* What the scans of idmint_pools and idmint_scopes share. */
#include "extension.h"

#include <stdlib.h>

int cursor_open(sqlite3_vtab *base, sqlite3_vtab_cursor **out)
{
    (void)base;
    table_cursor *cursor = calloc(1, sizeof *cursor);
    *out = (sqlite3_vtab_cursor *)cursor;
    return *out ? SQLITE_OK : SQLITE_NOMEM;
}

static void free_rows(const table_cursor *cursor)
{
    free(cursor->rows);
    sqlite3_free(cursor->texts);
}

int cursor_close(sqlite3_vtab_cursor *base)
{
    free_rows((table_cursor *)base);
    free(base);
    return SQLITE_OK;
}

int cursor_start(table_cursor filled, sqlite3_vtab_cursor *base, const char *table,
                 idmint_status status, const idmint_error *error)
{
    free_rows((table_cursor *)base);
    filled.base = *base;
    *(table_cursor *)base = filled;
    if (status == IDMINT_OK)
        return SQLITE_OK;
    sqlite3_free(base->pVtab->zErrMsg);
    base->pVtab->zErrMsg = sqlite3_mprintf("%s: %s", table, error->message);
    return state_result_code(((state_table *)base->pVtab)->state, status);
}

int cursor_next(sqlite3_vtab_cursor *base)
{
    ((table_cursor *)base)->place++;
    return SQLITE_OK;
}

int cursor_has_ended(sqlite3_vtab_cursor *base)
{
    return ((table_cursor *)base)->place >= ((table_cursor *)base)->count;
}

int cursor_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *out)
{
    *out = (sqlite3_int64)((table_cursor *)base)->place;
    return SQLITE_OK;
}
