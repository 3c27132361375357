/* The calls to ODBC. They wait for as long as the driver likes, so only a worker makes them. */
#ifndef IDMINT_STORE_ODBC_CLIENT_H
#define IDMINT_STORE_ODBC_CLIENT_H

#include "store/odbc/location.h"

enum { LONGEST_CELL = 512 * 1024, DRIVER_NAME_SIZE = 256 };

/* Row after row, each value as text. NULL, and a value that is too long, are empty. */
typedef struct {
    char **items;
    size_t count;
} cell_list;

typedef struct {
    bool failed;
    char state[6]; /* SQLSTATE */
    long code;     /* the server's own number */
    /* Room for all of it, since a password that was cut short would not be noticed. */
    char message[2048];
    cell_list cells;
    int64_t changed_rows;
} odbc_reply;

void reply_clear(odbc_reply *reply);

/* All zeros but for `seconds`, after which the driver is asked to give up. */
typedef struct {
    unsigned seconds;
    void *environment, *connection;
    char *cell;
} odbc_client;

/* The installed driver that suits a URL best; empty if none does. This reaches no server. */
void client_pick_driver(const odbc_location *location, char out[DRIVER_NAME_SIZE]);

/* The reply's one cell is the name of the database product. */
void client_connect(odbc_client *client, const char *connection_string, odbc_reply *reply);
/* Runs a statement as a transaction of its own. */
void client_run(odbc_client *client, const char *text, odbc_reply *reply);
void client_close(odbc_client *client);

#endif
