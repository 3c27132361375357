/* What the parts of the SQLite extension share. */
#ifndef IDMINT_SQLITE_EXTENSION_H
#define IDMINT_SQLITE_EXTENSION_H

#include "base/error.h"
#include "cache.h"
#include "store/store.h"

#include <sqlite3ext.h>
SQLITE_EXTENSION_INIT3

/* What the extension keeps for one connection, whose own mutex guards it. There is no reserved
 * value here, which a rollback would free. */
typedef struct {
    sqlite3 *database;
    cache layouts, generators, formats, hiders, pools, surveys;
    store_connection *connection;
    idmint_store *store;
    sqlite3_int64 last_rowid;
    sqlite3_stmt *joining; /* makes idmint_transaction a part of the transaction */
    char *searched;        /* a stamp of the databases when they last had no other layout */
    int references;
    int savepoints; /* those open in the transaction that it has joined */
    int failure;    /* SQLite's code for why a query of ours has just failed, or 0 */
    bool in_store, has_joined, has_met_authorizer;
    bool has_pools_table; /* it is connected, so statements may be kept */
    bool inspecting;      /* our own query of the user's tables is running, and may call us */
    bool times_are_fresh; /* nothing is stored in an earlier form of idmint_time */
} extension_state;

/* One call of an SQL function. */
typedef struct {
    extension_state *state;
    sqlite3_context *context;
    sqlite3_value **arguments;
    int count;
    idmint_error *error;
    const char *attached;        /* from find_attached, if the function draws or releases */
    sqlite3_value *scope, *date; /* the arguments that narrow the pool, if it has such */
} sql_call;

/* It sets the call's result, or fails. */
typedef idmint_status sql_function(const sql_call *call);

sql_function sql_new, sql_at, sql_floor, sql_time, sql_format, sql_plain, sql_between;
sql_function sql_code, sql_code_date, sql_hide, sql_reveal;
sql_function sql_pool_create, sql_code_pool_create, sql_pool_drop;

/* The same for a function whose first argument names an existing pool. If the call gives a scope or
 * a date, the function gets a handle on that. */
typedef idmint_status pool_function(const sql_call *call, idmint_pool *pool);
idmint_status call_on_pool(const sql_call *call, pool_function *run);

pool_function sql_draw, sql_draw_code, sql_release, sql_remaining, sql_exclude;
pool_function sql_pool_extend, sql_pool_warn_below, sql_pool_grow_to, sql_pool_setback;
pool_function sql_scope_drop, sql_adopt;

/* Gives NULL, and no error, if neither is there or both are SQL's NULL. */
idmint_status open_scope(idmint_pool **out, idmint_pool *pool, sqlite3_value *scope,
                         sqlite3_value *date, idmint_error *error);

typedef struct {
    bool skips_misfits, is_dry;
    idmint_exclude_report sum;
    uint64_t misfits;
} exclusion_job;
/* Excludes a JSON array from the pool or, unless that is NULL, from a scope of it. */
idmint_status exclude_array(const sql_call *call, idmint_pool *pool, sqlite3_value *array,
                            sqlite3_value *scope, exclusion_job *job);
void give_exclusion(const sql_call *call, const exclusion_job *job);

/* The layout stays open until the connection has used many others. */
idmint_status layout_named(extension_state *state, const char *text, idmint_layout **out,
                           idmint_error *error);
/* Fails if a table has IDs that a bound in the default layout does not suit. */
idmint_status refuse_other_layouts(const sql_call *call);

/* Brings stored results of idmint_time up to date, and gives SQLite's code. If the database cannot
 * be read just now, that is no failure: refuse_stale_times looks again. */
int rebuild_stored_times(extension_state *state, char **message);
idmint_status refuse_stale_times(const sql_call *call);

extern const sqlite3_module pools_table, scopes_table, transaction_table;
/* One of those virtual tables. It has a reference to the state, as it can outlast its module. */
typedef struct {
    sqlite3_vtab base;
    extension_state *state;
} state_table;
int table_connect(extension_state *state, const char *columns, sqlite3_vtab **out);
int table_disconnect(sqlite3_vtab *base);
/* There is only the full scan, and SQLite's default cost keeps it out of inner loops. */
int table_plan(sqlite3_vtab *base, sqlite3_index_info *plan);

/* A scan of a table that reads all its rows as it starts. Closing frees both pointers. */
typedef struct {
    sqlite3_vtab_cursor base;
    void *rows;
    char *texts;
    size_t count, place;
} table_cursor;
int cursor_open(sqlite3_vtab *base, sqlite3_vtab_cursor **out);
int cursor_close(sqlite3_vtab_cursor *base);
int cursor_next(sqlite3_vtab_cursor *base);
int cursor_has_ended(sqlite3_vtab_cursor *base);
int cursor_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *out);
/* Starts the scan over these rows, which it takes. Gives SQLite's code for `status`. */
int cursor_start(table_cursor filled, sqlite3_vtab_cursor *base, const char *table,
                 idmint_status status, const idmint_error *error);

/* Follows a call on a pool that may have moved it on, and takes that call's status. */
void transaction_join(extension_state *state, idmint_pool *pool, idmint_status status);

/* Any use of `surveys` or `joining` lies between these two. */
void kept_begin(extension_state *state);
void kept_end(extension_state *state);

/* The attached databases that the running statement writes to, each as `, "name".sqlite_master`.
 * Fails if one of them has such a pool. */
idmint_status find_attached(const sql_call *call, const char *pool, const char **out);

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
idmint_status time_of(sqlite3_value *value, idmint_instant *out, idmint_error *error);
/* A number, or for a pool of codes the number and the period in a code. */
idmint_status value_of(const idmint_pool *pool, sqlite3_value *value, int64_t *out,
                       idmint_date *period, idmint_error *error);
/* Whether the value is just this text. */
bool is_word(sqlite3_value *value, const char *word);
/* Makes the code the call's result if `status` is IDMINT_OK, and gives `status`. */
idmint_status give_code(const sql_call *call, idmint_status status, const char *code);
idmint_status give_time(sqlite3_context *context, idmint_instant instant, idmint_error *error);
/* Whether the call has this argument, and it is not NULL. */
bool is_given(const sql_call *call, int position);

#endif
