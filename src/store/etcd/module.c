/* Connecting, and the operations that do not go through the ledger. */
#include "store/etcd/etcd.h"

#include "base/array.h"
#include "base/error.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    char (*items)[IDMINT_NAME_SIZE];
    size_t count;
} pool_names;

static idmint_status add_name(void *context, const char *key, const etcd_entry *entry,
                              idmint_error *error)
{
    pool_names *names = context;
    pool_key stored = {0};
    /* A pool that cannot be read still takes up its name. */
    bool dropped = pool_key_parse(key, entry, &stored, NULL) == IDMINT_OK &&
                   (stored.head.size == 0 || stored.head.bytes[LEDGER_DROPPED_AT] == 1);
    runs_free(&stored.dead_pages);
    if (dropped)
        return IDMINT_OK;
    char(*added)[IDMINT_NAME_SIZE] = list_append(names);
    if (!added)
        return fail_memory(error);
    snprintf(*added, IDMINT_NAME_SIZE, "%s", strrchr(key, '/') + 1);
    return IDMINT_OK;
}

static idmint_status list(store_connection *connection, char (**names)[IDMINT_NAME_SIZE],
                          size_t *count, idmint_error *error)
{
    gateway *link = &((etcd_store *)connection)->link;
    pool_names found = {0};
    timer_start(&link->timer);
    idmint_status status = keys_scan(link, key_of(link, "pools", NULL), add_name, &found, error);
    if (status != IDMINT_OK)
        free(found.items);
    *names = status == IDMINT_OK ? found.items : NULL;
    *count = status == IDMINT_OK ? found.count : 0;
    return status;
}

static void close_store(store_connection *connection, bool forked)
{
    etcd_store *store = (etcd_store *)connection;
    gateway_close(&store->link, forked);
    runs_free(&store->stored.dead_pages);
    free(store);
}

/* So that a wrong location, certificate or password shows when the store is opened. */
static idmint_status make_contact(gateway *link, idmint_error *error)
{
    etcd_key key = key_of(link, "pools", NULL);
    etcd_entry entry;
    timer_start(&link->timer);
    idmint_status status = key_read(link, &key, 0, &entry, error);
    free(entry.bytes);
    return status;
}

static idmint_status connect_store(store_connection **out, const char *location,
                                   uint64_t time_limit_milliseconds, idmint_error *error)
{
    static const store_operations operations = {
        LEDGER_OPERATIONS,     .close = close_store,  .list = list,
        .forget = swap_forget, .claims = etcd_claims, .swap_claim = etcd_swap_claim,
    };
    etcd_store *store = calloc(1, sizeof *store);
    if (!store)
        return fail_memory(error);
    store->swap.ledger =
        (ledger_store){{.operations = &operations}, &swap_backend, .label = store->label};
    store->swap.server = &etcd_server;
    store->swap.timer = &store->link.timer;
    idmint_status status = gateway_open(&store->link, location, time_limit_milliseconds, error);
    if (status == IDMINT_OK)
        status = make_contact(&store->link, error);
    if (status != IDMINT_OK) {
        close_store(&store->swap.ledger.connection, false);
        return status;
    }
    snprintf(store->label, sizeof store->label, "the etcd store under '%s'",
             store->link.address.prefix);
    *out = &store->swap.ledger.connection;
    return IDMINT_OK;
}

IDMINT_API const store_module idmint_store_module = {IDMINT_VERSION, connect_store};
