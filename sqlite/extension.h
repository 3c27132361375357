/* What the parts of the SQLite extension share. */
#ifndef IDMINT_SQLITE_EXTENSION_H
#define IDMINT_SQLITE_EXTENSION_H

#include "base/error.h"
#include "cache.h"
#include "store/store.h"

#include <sqlite3ext.h>
SQLITE_EXTENSION_INIT3

/* What the extension keeps for one connection, whose own mutex guards it. There is no statement
 * here, which would make sqlite3_close fail, and no reserved value, which a rollback would free. */
typedef struct {
    sqlite3 *database;
    int references;
    cache layouts, generators, formats, hiders, pools;
    store_connection *connection;
    idmint_store *store;
    bool in_store;
    sqlite3_int64 last_rowid;
    bool inspecting;      /* our own query of the user's tables is running, and may call us */
    int failure;          /* SQLite's code for why one has just failed, or 0 */
    bool times_are_fresh; /* nothing is stored in an earlier form of idmint_time */
    char *searched;       /* a stamp of the databases when they last had no other layout */
} extension_state;

/* One call of an SQL function. */
typedef struct {
    extension_state *state;
    sqlite3_context *context;
    sqlite3_value **arguments;
    int count;
    idmint_error *error;
} sql_call;

/* It sets the call's result, or fails. */
typedef idmint_status sql_function(const sql_call *call);

sql_function sql_new, sql_at, sql_floor, sql_time, sql_format, sql_plain, sql_between;
sql_function sql_code, sql_hide, sql_reveal;
sql_function sql_pool_create, sql_code_pool_create, sql_pool_drop;

/* The same for a function whose first argument names an existing pool. */
typedef idmint_status pool_function(const sql_call *call, idmint_pool *pool);
idmint_status call_on_pool(const sql_call *call, pool_function *run);

pool_function sql_draw, sql_draw_code, sql_release, sql_remaining, sql_exclude;
pool_function sql_pool_extend, sql_pool_warn_below, sql_pool_grow_to;

/* The layout stays open until the connection has used many others. */
idmint_status layout_named(extension_state *state, const char *text, idmint_layout **out,
                           idmint_error *error);
/* Fails if a table has IDs that a bound in the default layout does not suit. */
idmint_status refuse_other_layouts(const sql_call *call);

/* Brings stored results of idmint_time up to date, and gives SQLite's code. If the database cannot
 * be read just now, that is no failure: refuse_stale_times looks again. */
int rebuild_stored_times(extension_state *state, char **message);
idmint_status refuse_stale_times(const sql_call *call);

extern const sqlite3_module pools_table;

/* A new state has one reference. NULL if there is no memory. */
extension_state *state_open(sqlite3 *database);
void state_release(void *state);

/* All use of the store lies between these two. Leave only if entering worked. */
idmint_status state_enter_store(extension_state *state, idmint_error *error);
void state_leave_store(extension_state *state);

/* SQLite's result code for the failure that has just happened. */
int state_result_code(extension_state *state, idmint_status status);

/* Readers of values. `what` is for messages: "the pool's name". NULL is an error. */
idmint_status text_of(sqlite3_value *value, const char *what, const char **out,
                      idmint_error *error);
idmint_status integer_of(sqlite3_value *value, const char *what, int64_t *out, idmint_error *error);
idmint_status count_of(sqlite3_value *value, const char *what, uint64_t *out, idmint_error *error);
/* A number, or for a pool of codes the number in a code. */
idmint_status value_of(const idmint_pool *pool, sqlite3_value *value, const char *what,
                       int64_t *out, idmint_error *error);
/* Makes the code the call's result if `status` is IDMINT_OK, and gives `status`. */
idmint_status give_code(const sql_call *call, idmint_status status, const char *code);
/* Whether the call has this argument, and it is not NULL. */
bool is_given(const sql_call *call, int position);

#endif
