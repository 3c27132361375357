/* One call to the store: a transaction in a single round trip, so that it suits a pooler and holds
 * no lock while it waits for the client. */
#ifndef IDMINT_STORE_POSTGRES_CALL_H
#define IDMINT_STORE_POSTGRES_CALL_H

#include "store/postgres/values.h"

typedef struct {
    /* May be NULL. It takes only the first argument, and the query's snapshot is taken after it. */
    const char *prelude;
    const char *query;
    /* Whether it may be sent again when the connection broke and its fate is unknown. */
    bool repeatable;
    /* Whether it is also for a store of another release, or for none. */
    bool any_version;
} statement;

/* Runs and commits the statement, and frees the arguments. On success `row` reads the first row,
 * and the caller ends with row_finish. It may be NULL. */
idmint_status call(store_connection *connection, statement asked, arguments *given, row_reader *row,
                   idmint_error *error);

/* For a query that gives whether the revision was still the one seen. It is never repeated. */
static inline idmint_status call_unless_stale(store_connection *connection, statement asked,
                                              arguments *given, bool *stale, idmint_error *error)
{
    row_reader row;
    *stale = false;
    idmint_status status = call(connection, asked, given, &row, error);
    if (status != IDMINT_OK)
        return status;
    *stale = !read_boolean(&row);
    return row_finish(&row, error);
}

#endif
