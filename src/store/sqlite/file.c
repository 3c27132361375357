/* The file is open only during a call, and a fork waits for calls to end.
 *
 * SQLite keeps one record for each file of the locks that the whole process holds. A child that
 * inherited an open database would believe that it held them, even through a new connection.
 * Opening each time also means that a file that was replaced or removed is never written to.
 */
#include "store/sqlite/file.h"

#include "base/error.h"
#include "os/os.h"
#include "store/backoff.h"
#include "store/sqlite/database.h"
#include "store/sqlite/file_guard.h"
#include "store/sqlite/file_queue.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* For other programs' locks. SQLite's own handler polls ever more slowly, which favours newcomers.
 * Short random pauses give all waiters the same chance between two calls of a rival. */
#define LONGEST_POLL (4 * MILLISECOND)
/* A writer may spend its turn waiting for another program, which need not hold up a reader. */
#define LONGEST_READERS_WAIT (1000 * MILLISECOND)

typedef struct {
    sqlite_store store;
    int64_t time_limit, deadline;
    bool holds_forks, is_counted, is_writing; /* within a call */
    file_turn turn;
    char path[LONGEST_STORE_PATH + 1];
    char own_name[OS_PATH_SIZE]; /* with no links, so that all who reach the file share a queue */
    os_file_identity identity;
    char label[256];
} file_store;

static int wait_while_busy(void *context, int attempts)
{
    const file_store *file = context;
    /* The file is contended, so from the next call on idmint's callers take turns. */
    if (attempts == 0 && !file->turn.is_open)
        queue_start(file->own_name);
    return back_off(file->deadline, LONGEST_POLL >> (attempts < 4 ? 4 - attempts : 0));
}

static idmint_status find_file(file_store *file, ledger_intent intent, bool *exists,
                               idmint_error *error)
{
    /* Closing any descriptor of a file drops all the process's locks on it, so no other thread may
     * get as far as a lock while the file is being created. SQLite would make it readable by all.
     */
    static os_mutex creation;
    os_file_facts found = {0};
    os_lock(&creation);
    os_cause cause = os_examine(file->path, &found);
    bool creating = intent == LEDGER_CREATE && os_is_missing(cause);
    if (creating)
        cause = os_create_private(file->path);
    os_unlock(&creation);

    *exists = cause == OS_OK;
    file->identity = found.identity;
    if (creating)
        return *exists ? IDMINT_OK : fail_system(error, cause, "cannot create %s", file->label);
    if (!*exists)
        return os_is_missing(cause) ? IDMINT_OK
                                    : fail_system(error, cause, "cannot open %s", file->label);
    if (found.kind != OS_REGULAR_FILE)
        return fail(error, IDMINT_INVALID, "%s is %s; name a file, such as pools.db", file->label,
                    found.kind == OS_DIRECTORY ? "a directory" : "not a regular file");
    /* SQLite would take a file of one byte for an empty database, and write over it. */
    if (found.size == 1)
        return fail(error, IDMINT_DAMAGED, "%s is not an SQLite database", file->label);
    idmint_status status = ALWAYS_QUEUES
                               ? insist_on_turn(&file->turn, file->own_name, file->label,
                                                intent != LEDGER_READ, file->deadline, error)
                               : IDMINT_OK;
    if (status != IDMINT_OK)
        return status;
    return refuse_second_sqlite(file->own_name, file->label, found.identity, file->deadline, error);
}

static idmint_status open_database(file_store *file, ledger_intent intent, idmint_error *error)
{
    sqlite_store *store = &file->store;
    int code = sqlite3_open_v2(
        file->path, &store->database,
        SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_PRIVATECACHE, NULL);
    os_cause cause = code == SQLITE_CANTOPEN ? sqlite3_system_errno(store->database) : OS_OK;
    if (cause != OS_OK)
        return fail_system(error, cause, "cannot open %s", file->label);
    if (code != SQLITE_OK)
        return database_failure(store, code, error);
    sqlite3_busy_handler(store->database, wait_while_busy, file);
    /* FULL is not enough: it does not sync the removal of a rollback journal, which is the commit.
     * Only macOS has, and needs, the second setting. */
    static const char begin_writing[] =
        "PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON; BEGIN IMMEDIATE";
    return database_execute(store, intent == LEDGER_READ ? "BEGIN" : begin_writing, error);
}

static idmint_status enter(sqlite_store *store, ledger_intent intent, idmint_error *error)
{
    file_store *file = (file_store *)store;
    file->holds_forks = os_hold_forks();
    if (!file->holds_forks)
        return fail(
            error, IDMINT_REFUSED,
            "this process was forked in the middle of a call to SQLite, so it cannot use %s",
            file->label);
    int64_t now = os_monotonic_nanoseconds();
    bool writing = file->is_writing = intent != LEDGER_READ;
    file->deadline = now + file->time_limit;
    sqlite3_vfs *system = sqlite3_vfs_find(NULL);
    if (!system || system->xFullPathname(system, file->path, OS_PATH_SIZE, file->own_name) & 0xFF)
        memcpy(file->own_name, file->path, sizeof file->path);
    /* Creating the file closes a descriptor of it, which would drop another copy's locks. So the
     * turn must come first; insist_on_turn serves only once the file exists. */
    if (ALWAYS_QUEUES && intent == LEDGER_CREATE)
        queue_start(file->own_name);
    turn_await(&file->turn, file->own_name,
               writing || file->time_limit < 2 * LONGEST_READERS_WAIT ? file->deadline
                                                                      : now + LONGEST_READERS_WAIT);
    bool exists;
    idmint_status status = find_file(file, intent, &exists, error);
    file->is_counted = status == IDMINT_OK && exists;
    if (file->is_counted) {
        note_opening();
        status = open_database(file, intent, error);
        if (status == IDMINT_OK)
            status = refuse_shared_file(store, error);
    }
    return status == IDMINT_OK ? database_find_tables(store, error) : status;
}

/* SQLite commits by removing a journal, which a power cut must not bring back. */
static idmint_status settle_commit(const file_store *file, idmint_error *error)
{
    os_cause cause = os_settle_directory_of(file->path);
    return cause == OS_OK
               ? IDMINT_OK
               : fail_system(error, cause, "cannot sync the directory of %s", file->label);
}

static idmint_status leave(sqlite_store *store, idmint_status status, idmint_error *error)
{
    file_store *file = (file_store *)store;
    if (status == IDMINT_OK && store->database) {
        /* The time limit is for waiting: work that took long still gets to wait for readers. */
        file->deadline = os_monotonic_nanoseconds() + file->time_limit;
        status = database_execute(store, "COMMIT", error);
        if (status == IDMINT_OK && file->is_writing)
            status = settle_commit(file, error);
    }
    sqlite3_close(store->database);
    store->database = NULL;
    if (file->is_counted)
        note_closing();
    /* Another thread may have opened the file meanwhile, and so let a second writer in. It is too
     * late for a refusal, which would tell the caller that nothing has changed. */
    idmint_error cause;
    if (status == IDMINT_OK && file->is_counted && file->is_writing &&
        refuse_second_sqlite(file->own_name, file->label, file->identity, file->deadline, &cause) ==
            IDMINT_REFUSED)
        status = fail(error, IDMINT_SYSTEM, "%s", cause.message);
    file->is_counted = false;
    turn_end(&file->turn);
    if (file->holds_forks)
        os_allow_forks();
    return status;
}

static idmint_status validate_location(file_store *file, idmint_error *error)
{
    char directory[sizeof file->path] = "";
    memcpy(directory, file->path, os_parent_length(file->path, strlen(file->path)));
    os_file_facts found;
    os_cause cause = *directory ? os_examine(directory, &found) : OS_OK;
    if (cause != OS_OK)
        return fail_system(error, cause, "cannot reach the directory of %s", file->label);
    return leave(&file->store, enter(&file->store, LEDGER_READ, error), error);
}

idmint_status sqlite_file_connect(store_connection **out, const char *location,
                                  uint64_t time_limit_milliseconds, idmint_error *error)
{
    static const sqlite_owner owner = {enter, leave};
    idmint_status status = load_sqlite(error);
    if (status != IDMINT_OK)
        return status;
    file_store *file = calloc(1, sizeof *file);
    if (!file)
        return fail_memory(error);
    sqlite_store_start(&file->store, &owner, file->label);
    file->store.ledger.connection.file = file->path;
    file->time_limit = (int64_t)time_limit_milliseconds * MILLISECOND;
    snprintf(file->path, sizeof file->path, "%s", location);
    /* A long path loses its start, to leave room in a message for the cause. */
    size_t length = strlen(location), room = sizeof file->label - sizeof "the store '...'";
    snprintf(file->label, sizeof file->label, "the store '%s%s'", length > room ? "..." : "",
             location + (length > room ? length - room : 0));
    status = validate_location(file, error);
    if (status != IDMINT_OK) {
        free(file);
        return status;
    }
    *out = &file->store.ledger.connection;
    return IDMINT_OK;
}
