/* A function is not told which table it is called for, and only the main database's pools can be
 * reached. So a statement must not both write to an attached database and use a pool that has a
 * namesake there. */
#include "inspect.h"

#include <string.h>

enum { FIRST_ATTACHED = 2, MOST_DATABASES = 128 };

typedef struct {
    const sql_call *call;
    const char *pool, *schema;
    bool is_explained, is_written[MOST_DATABASES];
    sqlite3_str *names;
} search;

/* A short cut, where SQLite is new enough to tell without a statement. */
static bool may_write_attached(sqlite3 *database)
{
#if SQLITE_VERSION_NUMBER >= 3039000
    if (sqlite3_libversion_number() >= 3039000) {
        const char *name;
        for (int i = FIRST_ATTACHED; (name = sqlite3_db_name(database, i)); i++)
            if (sqlite3_txn_state(database, name) == SQLITE_TXN_WRITE)
                return true;
        return false;
    }
#endif
    return database;
}

static int note_write(void *context, sqlite3_stmt *step)
{
    enum { OPCODE = 1, DATABASE = 2, WRITES = 3 };
    search *current = context;
    current->is_explained = true;
    if (strcmp(text_in(step, OPCODE), "Transaction") == 0 && sqlite3_column_int(step, WRITES))
        current->is_written[sqlite3_column_int(step, DATABASE) % MOST_DATABASES] = true;
    return SQLITE_OK;
}

static int refuse(void *context, sqlite3_stmt *row)
{
    (void)row;
    const search *found = context;
    describe_error(found->call->error, IDMINT_REFUSED,
                   "this statement writes to the attached database '%s', which has a pool '%s' of "
                   "its own; open that database directly to use it",
                   found->schema, found->pool);
    return INSPECTION_REFUSED;
}

static int search_pools(void *context, sqlite3_stmt *row)
{
    (void)row;
    const search *current = context;
    return each_row(current->call->state->database, refuse, context,
                    "SELECT 1 FROM \"%w\".idmint_heads WHERE name = %Q", current->schema,
                    current->pool);
}

static int search_database(void *context, sqlite3_stmt *row)
{
    search *current = context;
    sqlite3 *database = current->call->state->database;
    int number = sqlite3_column_int(row, 0);
    if (number < FIRST_ATTACHED)
        return SQLITE_OK;
    for (sqlite3_stmt *each = NULL;
         number == FIRST_ATTACHED && (each = sqlite3_next_stmt(database, each));)
        if (each != row && sqlite3_stmt_busy(each))
            each_row(database, note_write, current, "EXPLAIN %s", sqlite3_sql(each));
    if (current->is_explained && !current->is_written[number % MOST_DATABASES])
        return SQLITE_OK;
    current->schema = text_in(row, 1);
    sqlite3_str_appendf(current->names, ", \"%w\".sqlite_master", current->schema);
    return each_row(database, search_pools, current,
                    "SELECT 1 FROM \"%w\".sqlite_master WHERE name = 'idmint_heads'",
                    current->schema);
}

idmint_status find_attached(const sql_call *call, const char *pool, const char **out)
{
    sqlite3 *database = call->state->database;
    *out = "";
    if (!may_write_attached(database))
        return IDMINT_OK;
    /* SQLite keeps this while the statement runs and the pool's name stays the same. */
    if ((*out = sqlite3_get_auxdata(call->context, 0)))
        return IDMINT_OK;
    search current = {.call = call, .pool = pool, .names = sqlite3_str_new(NULL)};
    sqlite3_str_appendchar(current.names, 1, ' ');
    int code = each_database(database, search_database, &current);
    char *names = sqlite3_str_finish(current.names);
    if (code != SQLITE_OK) {
        sqlite3_free(names);
        return fail_inspecting(call, code);
    }
    sqlite3_set_auxdata(call->context, 0, names, sqlite3_free);
    *out = sqlite3_get_auxdata(call->context, 0);
    return *out ? IDMINT_OK : fail_memory(call->error);
}
