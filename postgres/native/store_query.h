/* Queries on the store, the schema idmint. */
#ifndef IDMINT_POSTGRES_STORE_QUERY_H
#define IDMINT_POSTGRES_STORE_QUERY_H

#include "extension.h"

#include <executor/spi.h>

typedef struct {
    const char *text;
    int argument_count;
    Oid argument_types[8];
    /* Sees what the calling query sees, and may be part of a parallel one. */
    bool reads_only;
    /* One plan suits all arguments, and it is to use an index even while the table is small. */
    bool is_simple;
    SPIPlanPtr plan;
    Oid first_type; /* of the latest result's first column */
} store_query;

/* As the store's SQL decides it. */
bool is_manager(Oid role, Oid owner);

/* Runs a query as `role`, with a pinned search_path. Gives false if there is no row, and
 * else copies the first to the current memory context. */
bool run_store_query(store_query *query, Oid role, Datum *arguments, Datum *row);

#endif
