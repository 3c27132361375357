/* The entry point, and the table of SQL functions. */
#include "extension.h"

#include "os/os.h"

#include <stdlib.h>

SQLITE_EXTENSION_INIT1

/* Function flags came with this release. */
enum { OLDEST_SQLITE = 3031000 };

/* Where a function may be called from. */
enum {
    /* Anywhere, even indexes and generated columns. NULL in gives NULL out. */
    PURE = SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS,
    /* Defaults, views and triggers: it leaves the database as it is. */
    HARMLESS = SQLITE_INNOCUOUS,
    /* The same, but only while the schema is trusted, since it uses up or frees a value. */
    WRITING = 0,
    /* Only the program's own statements. */
    MANAGING = SQLITE_DIRECTONLY,
};

/* Exactly one of the three functions is set. */
typedef struct {
    const char *name;
    int least_arguments, most_arguments;
    int flags;
    sql_function *without_store, *on_store;
    pool_function *on_pool;
    int scope_at, date_at; /* the places of those arguments, or 0 */
} definition;

static const definition definitions[] = {
    {"idmint_new", 0, 1, HARMLESS, .without_store = sql_new},
    {"idmint_at", 2, 3, PURE, .without_store = sql_at},
    {"idmint_floor", 1, 2, PURE, .without_store = sql_floor},
    {"idmint_between", 3, 4, PURE, .without_store = sql_between},
    {"idmint_time", 1, 2, PURE, .without_store = sql_time},
    {"idmint_format", 1, 2, PURE, .without_store = sql_format},
    {"idmint_plain", 1, 2, PURE, .without_store = sql_plain},
    {"idmint_code", 2, 2, PURE, .without_store = sql_code},
    {"idmint_code_date", 2, 2, PURE, .without_store = sql_code_date},
    {"idmint_hide", 3, 3, PURE, .without_store = sql_hide},
    {"idmint_reveal", 3, 3, PURE, .without_store = sql_reveal},
    {"idmint_draw_code", 1, 3, WRITING, .on_pool = sql_draw_code, .scope_at = 1, .date_at = 2},
    {"idmint_draw", 1, 2, WRITING, .on_pool = sql_draw, .scope_at = 1},
    {"idmint_release", 2, 3, WRITING, .on_pool = sql_release, .scope_at = 2},
    {"idmint_release_code", 2, 3, WRITING, .on_pool = sql_release, .scope_at = 2},
    {"idmint_remaining", 1, 3, HARMLESS, .on_pool = sql_remaining, .scope_at = 1, .date_at = 2},
    {"idmint_exclude", 2, 6, MANAGING, .on_pool = sql_exclude},
    {"idmint_pool_create", 3, 7, MANAGING, .on_store = sql_pool_create},
    {"idmint_code_pool_create", 2, 6, MANAGING, .on_store = sql_code_pool_create},
    {"idmint_pool_extend", 2, 3, MANAGING, .on_pool = sql_pool_extend},
    {"idmint_pool_warn_below", 2, 2, MANAGING, .on_pool = sql_pool_warn_below},
    {"idmint_pool_grow_to", 2, 2, MANAGING, .on_pool = sql_pool_grow_to},
    {"idmint_pool_setback", 1, 1, MANAGING, .on_pool = sql_pool_setback},
    {"idmint_pool_drop", 1, 2, MANAGING, .on_store = sql_pool_drop},
    {"idmint_scope_drop", 2, 4, MANAGING, .on_pool = sql_scope_drop, .scope_at = 1, .date_at = 2},
    {"idmint_adopt", 3, 6, MANAGING, .on_pool = sql_adopt},
};

static const struct {
    const char *name;
    const sqlite3_module *module;
} tables[] = {{"idmint_pools", &pools_table},
              {"idmint_scopes", &scopes_table},
              {"idmint_transaction", &transaction_table}};

/* A function's user data. */
typedef struct {
    const definition *function;
    extension_state *state;
} binding;

static sqlite3_value *argument_at(const sql_call *call, int place)
{
    return place && place < call->count ? call->arguments[place] : NULL;
}

static idmint_status run(const definition *function, sql_call *call)
{
    for (int i = 0; function->flags == PURE && i < call->count; i++)
        if (!is_given(call, i))
            return IDMINT_OK;
    if (function->without_store)
        return function->without_store(call);
    idmint_status status = state_enter_store(call->state, call->error);
    if (status != IDMINT_OK)
        return status;
    call->scope = argument_at(call, function->scope_at);
    call->date = argument_at(call, function->date_at);
    const char *pool;
    if (function->flags == WRITING && text_of(call->arguments[0], "", &pool, NULL) == IDMINT_OK)
        status = find_attached(call, pool, &call->attached);
    if (status == IDMINT_OK)
        status =
            function->on_store ? function->on_store(call) : call_on_pool(call, function->on_pool);
    state_leave_store(call->state);
    return status;
}

static void dispatch(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    const binding *bound = sqlite3_user_data(context);
    idmint_error error;
    idmint_status status = run(bound->function, &(sql_call){bound->state, context, arguments, count,
                                                            &error, .attached = ""});
    if (status == IDMINT_OK)
        return;
    describe_error(&error, status, "%s: %s", bound->function->name, error.message);
    sqlite3_result_error(context, error.message, -1);
    sqlite3_result_error_code(context, state_result_code(bound->state, status));
}

static void unbind(void *bound)
{
    state_release(((binding *)bound)->state);
    free(bound);
}

/* SQLite calls the destructor even if it refuses the function. */
static int define(extension_state *state, const definition *function, int count)
{
    binding *bound = malloc(sizeof *bound);
    if (!bound)
        return SQLITE_NOMEM;
    *bound = (binding){function, state};
    state->references++;
    return sqlite3_create_function_v2(state->database, function->name, count,
                                      SQLITE_UTF8 | function->flags, bound, dispatch, NULL, NULL,
                                      unbind);
}

static int define_all(extension_state *state)
{
    for (size_t i = 0; i < sizeof definitions / sizeof definitions[0]; i++) {
        const definition *function = &definitions[i];
        for (int count = function->least_arguments; count <= function->most_arguments; count++) {
            int code = define(state, function, count);
            /* A running statement keeps functions from being replaced: this is a second
             * SELECT load_extension(), and those of the first one stay. */
            if (code != SQLITE_OK)
                return code == SQLITE_BUSY && i == 0 ? SQLITE_OK : code;
        }
    }
    int code = SQLITE_OK;
    for (size_t i = 0; code == SQLITE_OK && i < sizeof tables / sizeof tables[0]; i++) {
        state->references++;
        code = sqlite3_create_module_v2(state->database, tables[i].name, tables[i].module, state,
                                        state_release);
    }
    return code;
}

/* After a load that fails SQLite unloads the file, so it must be left with no function of ours.
 * While a statement runs, as in SELECT load_extension(), it keeps them, and this gives false. */
static bool undefine_all(sqlite3 *database)
{
    for (size_t i = 0; i < sizeof definitions / sizeof definitions[0]; i++) {
        const definition *function = &definitions[i];
        for (int count = function->least_arguments; count <= function->most_arguments; count++)
            if (sqlite3_create_function(database, function->name, count, SQLITE_UTF8, NULL, NULL,
                                        NULL, NULL) != SQLITE_OK)
                return false;
    }
    for (size_t i = 0; i < sizeof tables / sizeof tables[0]; i++)
        if (sqlite3_create_module(database, tables[i].name, NULL, NULL) != SQLITE_OK)
            return false;
    return true;
}

/* Only the first load writes the pointer, which other threads' connections read with no lock. */
static bool adopt_routines(const sqlite3_api_routines *routines)
{
    static os_mutex lock;
    os_lock(&lock);
    if (!sqlite3_api)
        sqlite3_api = routines;
    os_unlock(&lock);
    return sqlite3_api == routines;
}

/* SQLite makes this name from the file's. */
IDMINT_API int sqlite3_idmintsqlite_init(sqlite3 *database, char **message,
                                         const sqlite3_api_routines *routines);

int sqlite3_idmintsqlite_init(sqlite3 *database, char **message,
                              const sqlite3_api_routines *routines)
{
    if (!adopt_routines(routines)) {
        *message = routines->mprintf("another copy of SQLite in this process has loaded idmint");
        return SQLITE_ERROR;
    }
    if (sqlite3_libversion_number() < OLDEST_SQLITE) {
        *message =
            sqlite3_mprintf("idmint needs SQLite 3.31 or later, not %s", sqlite3_libversion());
        return SQLITE_ERROR;
    }
    extension_state *state = state_open(database);
    if (!state)
        return SQLITE_NOMEM;
    int code = define_all(state);
    if (code == SQLITE_OK)
        code = rebuild_stored_times(state, message);
    state_release(state);
    if (code == SQLITE_OK || undefine_all(database))
        return code;
    sqlite3_log(code, "idmint: %s", *message ? *message : sqlite3_errstr(code));
    sqlite3_free(*message);
    *message = NULL;
    return SQLITE_OK;
}
