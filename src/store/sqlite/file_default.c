/* Setting $IDMINT_STATE moves the default store. Start-up code that makes its pool if there is none
 * would then make a second one, with the values of the first. */
#include "store/sqlite/file.h"

#include "base/error.h"
#include "base/paths.h"
#include "store/sqlite/database.h"

#include <stdio.h>
#include <string.h>

enum { TIME_LIMIT_FOR_A_LOOK = 30000 };

/* Even if it was dropped. */
static idmint_status find_pool(store_connection *connection, const char *name, bool *found,
                               idmint_error *error)
{
    ledger_store *ledger = (ledger_store *)connection;
    stored_head head = {0};
    idmint_status status = ledger->backend->begin(ledger, name, LEDGER_READ, 0, &head, error);
    *found = head.size > 0;
    return ledger->backend->end(ledger, status, &(bool){false}, error);
}

static bool may_hold_store(const char *directory, char path[LONGEST_STORE_PATH + 1])
{
    os_file_facts found;
    if (default_store_path(directory, path, NULL) != IDMINT_OK)
        return true;
    os_cause cause = os_examine(path, &found);
    return cause == OS_OK ? found.kind != OS_DIRECTORY : !os_is_missing(cause);
}

idmint_status own_store_directory(char out[OS_PATH_SIZE], idmint_error *error)
{
    char former[OS_PATH_SIZE], path[LONGEST_STORE_PATH + 1];
    idmint_status status = user_directory(os_data_place(), out, OS_PATH_SIZE, error);
    if (status != IDMINT_OK ||
        user_directory(os_former_data_place(), former, sizeof former, NULL) != IDMINT_OK)
        return status;
    /* A directory of the store's name keeps an earlier release from starting a second store. */
    if (!may_hold_store(former, path))
        return make_directories(path, NULL, error);
    if (may_hold_store(out, path))
        return fail(error, IDMINT_REFUSED, "there are two default stores, in '%s' and in '%s'",
                    former, out);
    memcpy(out, former, sizeof former);
    return IDMINT_OK;
}

static idmint_status refuse_twin(store_connection *connection, const char *name,
                                 idmint_error *error)
{
    char directory[OS_PATH_SIZE], path[LONGEST_STORE_PATH + 1];
    store_connection *other;
    bool is_here = false, is_there = false;
    /* This user's programs cannot be drawing from a store that cannot be read. */
    if (own_store_directory(directory, NULL) != IDMINT_OK ||
        default_store_path(directory, path, NULL) != IDMINT_OK ||
        os_examine(path, &(os_file_facts){0}) != OS_OK)
        return IDMINT_OK;
    idmint_error cause;
    idmint_status status = sqlite_file_connect(&other, path, TIME_LIMIT_FOR_A_LOOK, &cause);
    if (status == IDMINT_OK) {
        status = find_pool(other, name, &is_there, &cause);
        other->operations->close(other, false);
    }
    if (status == IDMINT_UNAVAILABLE)
        return fail(error, status, "%s", cause.message);
    status = is_there ? find_pool(connection, name, &is_here, error) : IDMINT_OK;
    if (status != IDMINT_OK || !is_there || is_here)
        return status;
    return fail(error, IDMINT_REFUSED,
                "pool '%s' is in the store '%s', and a second one in '%s', the default with "
                "$IDMINT_STATE, would repeat its values; name one with --store or $IDMINT_STORE",
                name, path, connection->file);
}

static idmint_status create(store_connection *connection, const pool_image *image,
                            pool_origin origin, idmint_error *error)
{
    idmint_status status = origin == POOL_RESTORED
                               ? IDMINT_OK
                               : refuse_twin(connection, image->record.reference.name, error);
    return status == IDMINT_OK ? ledger_create(connection, image, origin, error) : status;
}

idmint_status default_store_path(const char *directory, char out[LONGEST_STORE_PATH + 1],
                                 idmint_error *error)
{
    char path[OS_PATH_SIZE + sizeof "/pools.db"];
    snprintf(path, sizeof path, "%s/pools.db", directory);
    return absolute_path(path, "store", out, LONGEST_STORE_PATH + 1, error);
}

idmint_status sqlite_state_connect(store_connection **out, const char *location,
                                   uint64_t time_limit_milliseconds, idmint_error *error)
{
    idmint_status status = sqlite_file_connect(out, location, time_limit_milliseconds, error);
    if (status == IDMINT_OK)
        ((sqlite_store *)*out)->operations.create = create;
    return status;
}
