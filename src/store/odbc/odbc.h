/* What the files of the ODBC store share. */
#ifndef IDMINT_STORE_ODBC_ODBC_H
#define IDMINT_STORE_ODBC_ODBC_H

#include "store/odbc/tables.h"

/* A pool's row in idmint_heads. It outlives a drop, with an empty head, so that the pool's page
 * numbers are never used again and a creation that was delayed on the way cannot succeed twice. */
typedef struct {
    int64_t revision;    /* 0 if there is no row */
    int64_t next_page;   /* all numbers below it have been given to some writer */
    int64_t staged_from; /* if not 0, the row is marked by the writer of the pages from here */
    int64_t ousted;      /* the revision of the last mark that another writer cleared */
    stored_head head;
} head_row;

typedef struct {
    ledger_store ledger;
    odbc_link link;

    /* Within an operation. */
    const char *name;
    stored_name pool;
    ledger_intent intent;
    bool has_tables;
    head_row row;
    bool marked;    /* by this attempt */
    bool lost;      /* to another writer, with nothing changed */
    bool committed; /* or tried to */
    int64_t last_swap, swap_time;
    unsigned attempt;
    size_t pages_touched, pages_in_vain, furthest; /* by this attempt, earlier ones, and any one */
    growing_text unsent;                           /* an INSERT of pages */
    uint64_t first_unsent, unsent_count;
} odbc_store;

extern const ledger_backend odbc_backend;

/* As tables_enter, for a call about one pool. */
idmint_status row_enter(odbc_store *store, const char *name, ledger_intent intent,
                        idmint_error *error);
idmint_status row_read(odbc_store *store, head_row *out, idmint_error *error);
/* Writes `next` with a new revision, if the row is still the store's `row`, which it then becomes.
 * Losing the race is as row_lose. */
idmint_status row_swap(odbc_store *store, head_row next, idmint_error *error);
/* Sets `lost` and gives IDMINT_UNAVAILABLE, with no message, since another try may succeed. */
idmint_status row_lose(odbc_store *store);
/* Pauses after a lost race. If the time is up, it gives false and the message. */
bool row_may_retry(const odbc_store *store, unsigned attempt, idmint_error *error);

/* For pages that no head can refer to any more. A failure only leaves them taking up room. */
void pages_delete(odbc_store *store, const index_run *runs, size_t count);

idmint_status odbc_claims(store_connection *connection, const char *space, claim_record **claims,
                          size_t *count, idmint_error *error);
idmint_status odbc_swap_claim(store_connection *connection, const char *space,
                              const claim_record *claim, bool *stale, idmint_error *error);

#endif
