/* The connection to a PostgreSQL server, which is made again whenever it has been lost. */
#ifndef IDMINT_STORE_POSTGRES_LINK_H
#define IDMINT_STORE_POSTGRES_LINK_H

#include "store/postgres/hosts.h"
#include "store/store.h"

#include <libpq-fe.h>
#include <sys/types.h>

typedef struct {
    store_connection base;
    char *location;
    bool quotable; /* see validate_location */
    uint64_t time_limit_milliseconds;
    int64_t deadline; /* of the call that is under way */

    PGconn *server; /* NULL while there is no connection */
    ino_t socket_inode;
    bool unreplicated; /* the server gave up waiting for a standby to confirm a commit */
    /* The host, hostaddr and port lists, once they have been turned to start at another host. */
    char *host_lists[HOST_LISTS];
    bool resolved; /* they hold addresses that were looked up for the last connection */
} postgres_link;

/* Sets the deadline. A long list gets the time limit once more for each million items. */
void link_start_call(postgres_link *link, size_t items);
/* Connects, unless there is a connection that still looks alive. */
idmint_status link_connect(postgres_link *link, idmint_error *error);
void link_disconnect(postgres_link *link, bool forked);

/* Sends what is queued and reads until a result is ready. A failure ends the connection. */
idmint_status link_await_result(postgres_link *link, idmint_error *error);
/* Reports libpq's last error, and ends the connection. */
idmint_status link_fail(postgres_link *link, idmint_error *error);

#endif
