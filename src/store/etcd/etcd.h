/* What the files of the etcd store share. */
#ifndef IDMINT_STORE_ETCD_ETCD_H
#define IDMINT_STORE_ETCD_ETCD_H

#include "store/etcd/keys.h"
#include "store/ledger/swap.h"

/* The value of a pool's key. It outlives a drop, so that the key's revision never returns to 0,
 * which would let a creation that was delayed on the way succeed a second time. */
typedef struct {
    key_version version;
    stored_head head;
    bool busy;            /* a long change is under way, and other writers should wait */
    uint64_t staged_from; /* the pages from here on are that change's; 0 if it has none yet */
    run_list dead_pages;  /* which later commits are to delete */
} pool_key;

typedef struct {
    swap_store swap;
    gateway link;
    char label[PREFIX_SIZE + 32];

    /* Within an operation. */
    etcd_key key, page_folder;
    pool_key stored;
} etcd_store;

extern const swap_server etcd_server;

/* `out` starts empty, and its dead pages need freeing even if this fails. */
idmint_status pool_key_parse(const char *key, const etcd_entry *entry, pool_key *out,
                             idmint_error *error);
/* Sets `stored`. */
idmint_status pool_key_read(etcd_store *store, idmint_error *error);
/* Writes `stored` as it now is, with the operations, as key_swap does. */
idmint_status pool_key_swap(etcd_store *store, json_t *operations, idmint_error *error);

idmint_status etcd_claims(store_connection *connection, const char *space, claim_record **claims,
                          size_t *count, idmint_error *error);
idmint_status etcd_swap_claim(store_connection *connection, const char *space,
                              const claim_record *claim, bool *stale, idmint_error *error);

#endif
