#include "extension.h"

#include "store/sqlite/borrowed.h"
#include "survey.h"

#include <stdlib.h>

static void close_layout(void *layout)
{
    idmint_layout_close(layout);
}

static void close_generator(void *generator)
{
    idmint_generator_close(generator);
}

static void close_format(void *format)
{
    idmint_code_format_close(format);
}

static void close_hider(void *hider)
{
    idmint_hider_close(hider);
}

/* A handle holds no values, so this never touches the database, which may be closing. */
static void close_pool(void *pool)
{
    idmint_pool_close(pool, NULL);
}

extension_state *state_open(sqlite3 *database)
{
    extension_state *state = malloc(sizeof *state);
    if (!state)
        return NULL;
    *state = (extension_state){.database = database,
                               .references = 1,
                               .layouts.close = close_layout,
                               .generators.close = close_generator,
                               .formats.close = close_format,
                               .hiders.close = close_hider,
                               .pools.close = close_pool,
                               .surveys.close = survey_close};
    if (sqlite_borrow(&state->connection, database, NULL) == IDMINT_OK) {
        if (store_wrap(&state->store, state->connection, NULL) == IDMINT_OK)
            return state;
        state->connection->operations->close(state->connection, false);
    }
    free(state);
    return NULL;
}

void state_release(void *state)
{
    extension_state *released = state;
    if (--released->references > 0)
        return;
    cache_clear(&released->layouts);
    cache_clear(&released->generators);
    cache_clear(&released->formats);
    cache_clear(&released->hiders);
    cache_clear(&released->pools);
    idmint_store_close(released->store);
    sqlite3_free(released->searched);
    free(released);
}

int table_connect(extension_state *state, const char *columns, sqlite3_vtab **out)
{
    int code = sqlite3_declare_vtab(state->database, columns);
    if (code == SQLITE_OK)
        code = sqlite3_vtab_config(state->database, SQLITE_VTAB_INNOCUOUS);
    if (code != SQLITE_OK)
        return code;
    state_table *connected = malloc(sizeof *connected);
    if (!connected)
        return SQLITE_NOMEM;
    *connected = (state_table){.state = state};
    state->references++;
    *out = &connected->base;
    return SQLITE_OK;
}

int table_disconnect(sqlite3_vtab *base)
{
    state_release(((state_table *)base)->state);
    free(base);
    return SQLITE_OK;
}

int table_plan(sqlite3_vtab *base, sqlite3_index_info *plan)
{
    (void)base, (void)plan;
    return SQLITE_OK;
}

idmint_status state_enter_store(extension_state *state, idmint_error *error)
{
    /* The inner call would wait for a lock that the outer one holds. */
    if (state->in_store)
        return fail(error, IDMINT_REFUSED,
                    "a pool cannot be used from a trigger or hook on idmint's own tables");
    state->in_store = true;
    state->last_rowid = sqlite3_last_insert_rowid(state->database);
    return IDMINT_OK;
}

void state_leave_store(extension_state *state)
{
    sqlite3_set_last_insert_rowid(state->database, state->last_rowid);
    state->in_store = false;
}

int state_result_code(extension_state *state, idmint_status status)
{
    /* Programs retry on SQLITE_BUSY, so the database's own failures keep their codes. */
    int code = state->failure ? state->failure : sqlite_take_failure(state->connection);
    state->failure = 0;
    if (status == IDMINT_NO_MEMORY)
        return SQLITE_NOMEM;
    return code ? code : SQLITE_ERROR;
}
