/* What the files of the ODBC store share. */
#ifndef IDMINT_STORE_ODBC_ODBC_H
#define IDMINT_STORE_ODBC_ODBC_H

#include "store/ledger/swap.h"
#include "store/odbc/tables.h"

/* A pool's row in idmint_heads. It outlives a drop, with an empty head, so that the pool's page
 * numbers are never used again and a creation that was delayed on the way cannot succeed twice. */
typedef struct {
    int64_t revision;    /* 0 if there is no row */
    int64_t next_page;   /* all numbers below it have been given to some writer */
    int64_t staged_from; /* if not 0, the row is marked by the writer of the pages from here */
    int64_t ousted;      /* the revision of the last mark that another writer cleared */
    stored_head head;
    int64_t too_young_by; /* as home_note gives it */
} head_row;

typedef struct {
    swap_store swap;
    odbc_link link;

    /* Within an operation. */
    stored_name pool;
    bool has_tables;
    head_row row;
} odbc_store;

extern const swap_server odbc_server;

/* Sets the ledger's home. If the result is positive, a change should wait so many milliseconds. */
int64_t home_note(odbc_store *store, char *const signals[SIGNAL_COUNT], const stored_head *head);

/* Also sets the ledger's home. */
idmint_status row_read(odbc_store *store, head_row *out, idmint_error *error);
/* Writes `next` with a new revision, if the row is still the store's `row`, which it then becomes.
 */
idmint_status row_swap(odbc_store *store, head_row next, idmint_error *error);

idmint_status odbc_claims(store_connection *connection, const char *space, claim_record **claims,
                          size_t *count, idmint_error *error);
idmint_status odbc_swap_claim(store_connection *connection, const char *space,
                              const claim_record *claim, bool *stale, idmint_error *error);

#endif
