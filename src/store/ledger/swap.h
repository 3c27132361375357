/* The ledger on a server that locks nothing for its clients, as with etcd and ODBC.
 *
 * A pool has an entry, which holds its head. Every write is a swap: it replaces the entry only if
 * that is still at the revision that was read, so of two writers that saw the same state only one
 * gets anywhere, and the other starts over. A change that sends pages ahead of its head marks the
 * entry meanwhile. Others wait while the mark keeps being renewed; once it stands still they clear
 * it with its pages, and that very swap shuts out its owner. The clock thus decides only who goes
 * first, never what is safe.
 */
#ifndef IDMINT_STORE_LEDGER_SWAP_H
#define IDMINT_STORE_LEDGER_SWAP_H

#include "store/backoff.h"
#include "store/ledger/ledger.h"

enum { BATCH_PAGES = 60, SWAP_PAGE_RUNS = 8192 };

typedef struct swap_store swap_store;

/* What such a store supplies. It remembers the entry as it was last read or written, and passes
 * each swap to swap_ended. A swap that may have happened is an error, and never a lost race. */
typedef struct {
    /* Starts a call about the pool `name`, and its timer. */
    idmint_status (*enter)(swap_store *store, idmint_error *error);
    /* `mark` is the entry's revision if it is marked, and otherwise 0. */
    idmint_status (*read)(swap_store *store, stored_head *head, int64_t *mark, idmint_error *error);
    /* As the ledger's. If the page may have gone with an earlier head, it sets `lost`. */
    idmint_status (*read_page)(swap_store *store, uint64_t number, uint8_t **bytes, size_t *size,
                               idmint_error *error);
    /* Sets or renews the mark, and sends the unsent pages. */
    idmint_status (*stage)(swap_store *store, idmint_error *error);
    /* Takes away the mark and its pages. They are another writer's unless `marked` is set. */
    idmint_status (*clear)(swap_store *store, idmint_error *error);
    /* Sends the unsent pages, swaps in the head without a mark, and deletes the dead pages. */
    idmint_status (*commit)(swap_store *store, const stored_head *head, const run_list *dead_pages,
                            idmint_error *error);
    /* One try at reading the entry, emptying its head and deleting all pages, marked or not. */
    idmint_status (*forget)(swap_store *store, idmint_error *error);
    /* In nanoseconds, before the next two tries. `round` counts the earlier pauses. */
    int64_t (*longest_pause)(const swap_store *store, unsigned round);

    /* Both are NULL if every read sees one committed state, whatever others write meanwhile. */
    /* Checks that a call that was entered only to read may set a mark. */
    idmint_status (*permit_mark)(swap_store *store, idmint_error *error);
    /* Swaps the entry for itself. */
    idmint_status (*confirm)(swap_store *store, idmint_error *error);

    size_t batch_bytes;        /* pages are staged once there is this much of them */
    const char *marked_change; /* for messages: "a large change" */
} swap_server;

typedef struct {
    uint64_t number;
    uint8_t *bytes;
    size_t size;
} unsent_page;

/* The first member of such a store's connection. */
struct swap_store {
    ledger_store ledger;
    const swap_server *server;
    call_timer *timer;

    /* Within an operation. */
    const char *name;
    ledger_intent intent;
    bool marked;    /* this attempt has a mark or pages to clear; the server keeps this up */
    bool lost;      /* nothing has changed, and another attempt may succeed */
    bool committed; /* or tried to */
    int64_t last_swap, swap_time;
    unsigned attempt;
    size_t pages_touched, pages_in_vain, furthest; /* by this attempt, earlier ones, and any one */
    unsent_page unsent[BATCH_PAGES];               /* their numbers are consecutive */
    size_t unsent_count, unsent_bytes;
};

extern const ledger_backend swap_backend;
/* For a store_operations. */
idmint_status swap_forget(store_connection *connection, const char *name, idmint_error *error);

/* Sets `lost`, and gives IDMINT_UNAVAILABLE with the message for when no time is left. */
idmint_status swap_lose(swap_store *store, idmint_error *error);
/* Takes the outcome of a swap that was sent at `began`. One that did not win is as swap_lose. */
idmint_status swap_ended(swap_store *store, int64_t began, idmint_status status, bool won,
                         idmint_error *error);

#endif
