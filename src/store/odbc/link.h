/* The connection to the server: statements within a time limit, and what their failures mean. */
#ifndef IDMINT_STORE_ODBC_LINK_H
#define IDMINT_STORE_ODBC_LINK_H

#include "store/backoff.h"
#include "store/odbc/dialect.h"
#include "store/odbc/worker.h"

typedef struct {
    odbc_location location;
    growing_text connection_string;
    char label[128];
    call_timer timer;
    odbc_worker *worker; /* NULL while there is no connection */
    const sql_dialect *dialect;
    const char *signals[SIGNAL_COUNT]; /* the dialect's, with "NULL" for what cannot be read */
    uint64_t cluster;                  /* a place that all members share, or 0 */
    uint64_t packet_size;              /* or 0 for no limit */
    odbc_reply reply;                  /* to the last statement */
} odbc_link;

/* Does not connect. `link` starts as zeros, and needs closing even if this fails. */
idmint_status link_open(odbc_link *link, const char *location, uint64_t time_limit_milliseconds,
                        idmint_error *error);
void link_close(odbc_link *link, bool forked);

/* Does nothing if there is a connection. */
idmint_status link_connect(odbc_link *link, idmint_error *error);
void link_disconnect(odbc_link *link);

/* Each statement is a transaction of its own. It is sent again only if the server says that it has
 * rolled it back. A failure that the statement itself does not explain ends the connection. */
idmint_status link_run(odbc_link *link, idmint_error *error, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* As link_run, and frees the text. */
idmint_status link_run_text(odbc_link *link, growing_text *statement, idmint_error *error);

/* For an INSERT of one row, or an UPDATE of one if it is as expected: whether the row was written.
 */
idmint_status link_swap(odbc_link *link, bool *won, idmint_error *error, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* Whether that is why the last statement failed. */
bool link_lacked_table(const odbc_link *link);

#endif
