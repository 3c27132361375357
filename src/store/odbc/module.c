/* Connecting, and the operations that do not go through the ledger. */
#include "store/odbc/odbc.h"

#include "base/error.h"

#include <stdlib.h>
#include <string.h>

static int compare_names(const void *one, const void *other)
{
    return strcmp(one, other);
}

static idmint_status list(store_connection *connection, char (**names)[IDMINT_NAME_SIZE],
                          size_t *count, idmint_error *error)
{
    odbc_link *link = &((odbc_store *)connection)->link;
    const cell_list *cells = &link->reply.cells;
    bool has_tables;
    *names = NULL;
    *count = 0;
    idmint_status status = tables_enter(link, LEDGER_READ, &has_tables, error);
    if (status == IDMINT_OK && has_tables)
        status = link_run(link, error,
                          "SELECT pool FROM %sidmint_heads "
                          "WHERE head <> '' AND SUBSTRING(head, %d, 2) <> '01'",
                          link->dialect->schema, 2 * LEDGER_DROPPED_AT + 1);
    if (status != IDMINT_OK || !has_tables || cells->count == 0)
        return status;
    char(*found)[IDMINT_NAME_SIZE] = calloc(cells->count, sizeof *found);
    if (!found)
        return fail_memory(error);
    for (size_t i = 0; i < cells->count; i++) {
        if (!cell_as_text(cells->items[i], found[i], sizeof *found)) {
            free(found);
            return fail(error, IDMINT_DAMAGED, "a pool's name in %s is damaged", link->label);
        }
    }
    /* The server's order would be that of its collation. */
    qsort(found, cells->count, sizeof *found, compare_names);
    *names = found;
    *count = cells->count;
    return IDMINT_OK;
}

static void close_store(store_connection *connection, bool forked)
{
    link_close(&((odbc_store *)connection)->link, forked);
    free(connection);
}

static idmint_status connect_store(store_connection **out, const char *location,
                                   uint64_t time_limit_milliseconds, idmint_error *error)
{
    static const store_operations operations = {
        LEDGER_OPERATIONS,     .close = close_store,  .list = list,
        .forget = swap_forget, .claims = odbc_claims, .swap_claim = odbc_swap_claim,
    };
    odbc_store *store = calloc(1, sizeof *store);
    if (!store)
        return fail_memory(error);
    store->swap.ledger =
        (ledger_store){{.operations = &operations}, &swap_backend, .label = store->link.label};
    store->swap.server = &odbc_server;
    store->swap.timer = &store->link.timer;
    idmint_status status = link_open(&store->link, location, time_limit_milliseconds, error);
    /* So that a wrong location, password or format shows when the store is opened. */
    if (status == IDMINT_OK)
        status = tables_enter(&store->link, LEDGER_READ, &store->has_tables, error);
    if (status == IDMINT_OK)
        *out = &store->swap.ledger.connection;
    else
        close_store(&store->swap.ledger.connection, false);
    return status;
}

IDMINT_API const store_module idmint_store_module = {IDMINT_VERSION, connect_store};
