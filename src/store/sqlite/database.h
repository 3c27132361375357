/* What the files of the SQLite store share. */
#ifndef IDMINT_STORE_SQLITE_DATABASE_H
#define IDMINT_STORE_SQLITE_DATABASE_H

#include "os/os.h"
#include "store/ledger/ledger.h"

#ifdef IDMINT_SQLITE_EXTENSION
#include <sqlite3ext.h>
SQLITE_EXTENSION_INIT3
#else
#include "store/sqlite/file_library.h"
#endif

typedef struct sqlite_store sqlite_store;

/* What a store with a file of its own does before and after each call. */
typedef struct {
    /* It leaves the database NULL if there is no file and the intent is not to create. */
    idmint_status (*enter)(sqlite_store *store, ledger_intent intent, idmint_error *error);
    /* It follows even if entering failed. Takes the status so far and gives the final one. */
    idmint_status (*leave)(sqlite_store *store, idmint_status status, idmint_error *error);
} sqlite_owner;

/* The start of one allocation, which closing frees. */
struct sqlite_store {
    ledger_store ledger;
    store_operations operations; /* a copy, which the owner may change */
    const sqlite_owner *owner;   /* NULL on a borrowed connection */
    sqlite3 *database;
    int failure;
    char file[OS_PATH_SIZE]; /* as SQLite names it */

    /* Within a call. An open blob keeps the transaction open, even inside a running statement,
     * where BEGIN and SAVEPOINT are refused; closing it commits if nothing else is under way. */
    sqlite3_blob *held;
    enum { TABLES_UNKNOWN, TABLES_ABSENT, TABLES_PRESENT } tables;
    const char *name;
    int64_t row;
    bool writes_in_place; /* the head is the held blob, and keeps its size */
};

void sqlite_store_start(sqlite_store *store, const sqlite_owner *owner, const char *label);

/* Describes the database's latest error. */
idmint_status database_failure(sqlite_store *store, int code, idmint_error *error);
idmint_status database_execute(sqlite_store *store, const char *script, idmint_error *error);

/* A call begins with the first, and ends with the second even if the first failed. */
idmint_status database_enter(sqlite_store *store, ledger_intent intent, idmint_error *error);
idmint_status database_leave(sqlite_store *store, idmint_status status, idmint_error *error);
/* Sets `tables`, and refuses those of another format. */
idmint_status database_find_tables(sqlite_store *store, idmint_error *error);
/* Shuts out earlier releases, before a head of the latest version is written. */
idmint_status database_raise_format(sqlite_store *store, idmint_error *error);
/* Enters and finds the tables. With LEDGER_CREATE it makes them if need be. Unless the intent is
 * to read, it holds the transaction open. */
idmint_status database_enter_tables(sqlite_store *store, ledger_intent intent, idmint_error *error);

typedef struct {
    int type; /* SQLITE_INTEGER, SQLITE_TEXT, SQLITE_BLOB or SQLITE_NULL */
    int64_t number;
    const void *bytes;
    size_t size;
} parameter;
#define INTEGER_PARAMETER(value)                                                                   \
    {                                                                                              \
        .type = SQLITE_INTEGER, .number = (int64_t)(value)                                         \
    }
#define TEXT_PARAMETER(text)                                                                       \
    {                                                                                              \
        .type = SQLITE_TEXT, .bytes = (text)                                                       \
    }
#define BLOB_PARAMETER(start, length)                                                              \
    {                                                                                              \
        .type = SQLITE_BLOB, .bytes = (start), .size = (length)                                    \
    }

typedef idmint_status row_reader(void *context, sqlite3_stmt *row, idmint_error *error);

/* Runs one statement, which takes as many parameters as it names. `read` may be NULL. */
idmint_status database_query(sqlite_store *store, const char *sql, const parameter *parameters,
                             row_reader *read, void *context, idmint_error *error);
/* A row_reader for an int64_t. */
row_reader integer_in_row;

idmint_status sqlite_claims(store_connection *connection, const char *space, claim_record **claims,
                            size_t *count, idmint_error *error);
idmint_status sqlite_swap_claim(store_connection *connection, const char *space,
                                const claim_record *claim, bool *stale, idmint_error *error);

#endif
