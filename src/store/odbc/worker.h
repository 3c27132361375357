/* A thread that owns one connection.
 *
 * ODBC has no way to wait with a deadline that every driver keeps, so the caller waits for this
 * thread instead, and leaves it behind when time is up. The driver's signals stay there too.
 */
#ifndef IDMINT_STORE_ODBC_WORKER_H
#define IDMINT_STORE_ODBC_WORKER_H

#include "store/odbc/client.h"

typedef struct odbc_worker odbc_worker;

/* `seconds` is as in odbc_client. */
idmint_status worker_start(odbc_worker **out, unsigned seconds, idmint_error *error);

/* The first request is a connection string, and the others are statements. Gives false if there is
 * no reply by the deadline: the worker then ends by itself, and must not be used again. */
bool worker_ask(odbc_worker *worker, const char *request, int64_t deadline, odbc_reply *reply);

/* Waits until the deadline at most for the connection to close. */
void worker_end(odbc_worker *worker, int64_t deadline);

#endif
