/* A store for tests, in an SQLite database that has no file. */
#include "base/error.h"
#include "store/sqlite/database.h"
#include "store/sqlite/file.h"

#include <stdlib.h>

typedef struct {
    sqlite_store store;
    bool holds_forks;
} memory_store;

static idmint_status enter(sqlite_store *store, ledger_intent intent, idmint_error *error)
{
    (void)intent;
    ((memory_store *)store)->holds_forks = os_hold_forks();
    return database_execute(store, "BEGIN", error);
}

static idmint_status leave(sqlite_store *store, idmint_status status, idmint_error *error)
{
    if (status == IDMINT_OK)
        status = database_execute(store, "COMMIT", error);
    if (status != IDMINT_OK)
        sqlite3_exec(store->database, "ROLLBACK", NULL, NULL, NULL);
    if (((memory_store *)store)->holds_forks)
        os_allow_forks();
    return status;
}

static void close_store(store_connection *connection, bool forked)
{
    if (!forked)
        sqlite3_close(((sqlite_store *)connection)->database);
    free(connection);
}

/* The claim would outlast the store, in a state directory that real IDs use. */
static idmint_status refuse_claims(store_connection *connection, const char *space,
                                   claim_record **claims, size_t *count, idmint_error *error)
{
    (void)connection, (void)space;
    *claims = NULL;
    *count = 0;
    return fail(error, IDMINT_REFUSED,
                "a store in memory has no host claims, since no other host could see them");
}

idmint_status sqlite_memory_open(idmint_store **out, idmint_error *error)
{
    static const sqlite_owner owner = {enter, leave};
    idmint_status status = load_sqlite(error);
    if (status != IDMINT_OK)
        return status;
    memory_store *memory = malloc(sizeof *memory);
    if (!memory)
        return fail_memory(error);
    sqlite_store_start(&memory->store, &owner, "the store in memory");
    store_connection *connection = &memory->store.ledger.connection;
    memory->store.operations.close = close_store;
    memory->store.operations.claims = refuse_claims;
    int code = sqlite3_open_v2(":memory:", &memory->store.database,
                               SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL);
    /* A wrapped store refuses a forked child, whose copy would issue its parent's values. */
    status = code == SQLITE_OK ? store_wrap(out, connection, error) : fail_memory(error);
    if (status != IDMINT_OK)
        close_store(connection, false);
    return status;
}
