/* The bookkeeping of pools, for stores that only keep bytes.
 *
 * A pool is a small head, and numbered pages that never change once the head refers to them. An
 * operation writes new pages, replaces the head, and then lets the old pages go, so replacing the
 * head is the one step that has to be atomic. Most reservations touch no page at all.
 * The scopes of a pool are in a tree of such pages (scope_tree.h).
 */
#ifndef IDMINT_STORE_LEDGER_LEDGER_H
#define IDMINT_STORE_LEDGER_LEDGER_H

#include "store/store.h"

/* A pool of an earlier version takes the latest at its first change. */
enum { LEDGER_VERSION = 3, LEDGER_HEAD_SIZE = 1504, LEDGER_OLD_HEAD_SIZE = 296 };
/* This byte of a head is 1 if the pool was dropped, and otherwise 0 or missing. */
enum { LEDGER_DROPPED_AT = 296 };

/* A later release may write a longer head: `size` is its whole size, and 0 if there is none. */
typedef struct {
    uint8_t bytes[LEDGER_HEAD_SIZE];
    size_t size;
} stored_head;

typedef enum { LEDGER_READ, LEDGER_CHANGE, LEDGER_CREATE } ledger_intent;

/* Where a store lives. It has moved if `place` differs from the one that a pool has on record, or
 * if `age` is less. Each is 0 if the store cannot tell. */
typedef struct {
    uint64_t place, age;
} store_home;

/* Hashes one more part of what makes a place into `place`, which starts as 0. */
uint64_t ledger_place(uint64_t place, const void *bytes, size_t size);
/* For a store that needs the record to judge by. All zeros if the head has none. */
store_home ledger_recorded_home(const stored_head *head);

typedef struct ledger_store ledger_store;

/* All calls from `begin` to `end` concern one pool, and see it as it was at one moment. */
typedef struct {
    /* `attempt` counts from 0. `end` follows even if this fails. */
    idmint_status (*begin)(ledger_store *ledger, const char *name, ledger_intent intent,
                           unsigned attempt, stored_head *head, idmint_error *error);
    /* The caller frees the bytes, which are NULL if the page is missing. */
    idmint_status (*read_page)(ledger_store *ledger, uint64_t number, uint8_t **bytes, size_t *size,
                               idmint_error *error);
    /* Numbers ascend, above all that are in use. An operation that failed may have used them.
     * A store that `locks` must also take a page in place of one that it has. */
    idmint_status (*write_page)(ledger_store *ledger, uint64_t number, const uint8_t *bytes,
                                size_t size, idmint_error *error);
    idmint_status (*commit)(ledger_store *ledger, const stored_head *head,
                            const run_list *dead_pages, idmint_error *error);
    /* Takes the status so far and gives the final one. Sets `again` if another writer came first,
     * so that nothing has changed and the operation is to start over. */
    idmint_status (*end)(ledger_store *ledger, idmint_status status, bool *again,
                         idmint_error *error);

    /* The runs in a page of excluded values, which are written seldom and read in long stretches.
     */
    size_t bulk_page_runs;
    bool locks; /* `begin` shuts out other writers until `end` */
} ledger_backend;

/* The first member of such a store's connection. */
struct ledger_store {
    store_connection connection;
    const ledger_backend *backend;
    const char *label;   /* for messages: "the store '/srv/pools.db'" */
    uint64_t least_page; /* for a store in which a failed operation's page numbers stay taken */
    /* `begin` sets these two, and `end` sets the second to 0 if it commits. */
    store_home home;
    uint64_t transaction; /* as in a progress_report */
    bool may_lag;         /* `begin` has read a snapshot, which may be older than others' commits */
};

idmint_status ledger_no_pool(const ledger_store *ledger, const char *name, idmint_error *error);

idmint_status ledger_create(store_connection *connection, const pool_image *image,
                            pool_origin origin, idmint_error *error);
idmint_status ledger_drop(store_connection *connection, const char *name, idmint_error *error);
idmint_status ledger_load(store_connection *connection, const char *name, pool_record *record,
                          pool_counts *counts, idmint_error *error);
idmint_status ledger_dump(store_connection *connection, const char *name, bool retire,
                          pool_image *image, idmint_error *error);
idmint_status ledger_configure(store_connection *connection, const pool_record *record,
                               setting_choice chosen, idmint_error *error);
idmint_status ledger_reserve(store_connection *connection, const pool_reference *pool,
                             const reserve_request *request, reservation *out, idmint_error *error);
idmint_status ledger_recover(store_connection *connection, const pool_reference *pool,
                             store_witness *witness, recovery_mode mode, recovery *out,
                             idmint_error *error);
idmint_status ledger_give_back(store_connection *connection, const pool_reference *pool,
                               const give_back_request *request, idmint_error *error);
idmint_status ledger_release(store_connection *connection, const pool_reference *pool,
                             const index_list *indices, uint64_t *refused, idmint_error *error);
idmint_status ledger_locate(store_connection *connection, const pool_reference *pool,
                            uint64_t index, index_state *state, idmint_error *error);
idmint_status ledger_exclude(store_connection *connection, const pool_reference *pool,
                             uint64_t revision, const exclusion *request, exclusion_counts *counts,
                             bool *stale, idmint_error *error);
idmint_status ledger_outside(store_connection *connection, const pool_reference *pool,
                             idmint_range within, value_list *values, idmint_error *error);
idmint_status ledger_extend(store_connection *connection, const pool_reference *pool,
                            uint64_t revision, idmint_range range, const index_list *excluded,
                            bool *stale, idmint_error *error);

idmint_status ledger_load_scope(store_connection *connection, const pool_reference *pool,
                                pool_counts *counts, pool_contents *contents, idmint_error *error);
idmint_status ledger_list_scopes(store_connection *connection, const pool_reference *pool,
                                 const scope_query *query, scope_rows *out, idmint_error *error);
idmint_status ledger_drop_scope(store_connection *connection, const pool_reference *pool,
                                bool forget, idmint_error *error);

/* For a store_operations, which adds close, list, forget and the claims. */
#define LEDGER_OPERATIONS LEDGER_OPERATIONS_BUT_DROP, .drop = ledger_drop
#define LEDGER_OPERATIONS_BUT_DROP                                                                 \
    .create = ledger_create, .load = ledger_load, .dump = ledger_dump,                             \
    .configure = ledger_configure, .reserve = ledger_reserve, .give_back = ledger_give_back,       \
    .release = ledger_release, .locate = ledger_locate, .exclude = ledger_exclude,                 \
    .outside = ledger_outside, .extend = ledger_extend, .recover = ledger_recover,                 \
    .load_scope = ledger_load_scope, .list_scopes = ledger_list_scopes,                            \
    .drop_scope = ledger_drop_scope

#endif
