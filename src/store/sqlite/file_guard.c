#include "store/sqlite/file_guard.h"

#include "base/error.h"
#include "store/backoff.h"
#include "store/sqlite/file_library.h"

#include <string.h>

enum { MANY_FILES = 256 };

static _Atomic uint64_t openings, closings;

void note_opening(void)
{
    openings++;
}

void note_closing(void)
{
    closings++;
}

static bool has_second_sqlite(void)
{
    /* Every SQLite holds this variable's name. It is put together here so that idmint does not. */
    char sign[] = "SQLITE-TMPDIR";
    *(volatile char *)strchr(sign, '-') = '_';
    return os_has_other_copy(sign, (void (*)(void))sqlite3_open_v2, "libsqlite3");
}

idmint_status insist_on_turn(file_turn *turn, const char *path, const char *label, bool writing,
                             int64_t deadline, idmint_error *error)
{
    if (turn->has_come || (turn->is_open && !has_second_sqlite()))
        return IDMINT_OK;
    turn_end(turn);
    queue_start(path);
    turn_await(turn, path, deadline);
    if (turn->has_come || (!turn->is_open && !writing) || !has_second_sqlite())
        return IDMINT_OK;
    if (turn->is_open)
        return fail(error, IDMINT_UNAVAILABLE,
                    "%s is busy, and did not come free within the time limit", label);
    return fail(error, IDMINT_SYSTEM,
                "cannot use the lock file beside %s, whose name ends in -idmint; it is needed "
                "because this program has a second copy of SQLite",
                label);
}

static idmint_status refuse(const char *label, const char *cause, idmint_error *error)
{
    return fail(error, IDMINT_REFUSED,
                "%s %s, and this program has its own copy of SQLite, whose locks and idmint's "
                "would undo each other; keep the pools in a file of their own, or draw through "
                "the SQLite extension",
                label, cause);
}

idmint_status refuse_shared_file(sqlite_store *store, idmint_error *error)
{
    /* Litestream adds tables to each file that it backs up, from a process of its own. */
    static const char others[] =
        "SELECT 1 FROM main.sqlite_master WHERE type = 'table' AND name NOT GLOB 'idmint_*' "
        "AND name NOT GLOB 'sqlite_*' AND name NOT GLOB '_litestream_*' LIMIT 1";
    int64_t is_shared = 0;
    idmint_status status = database_query(store, others, NULL, integer_in_row, &is_shared, error);
    return status == IDMINT_OK && is_shared && has_second_sqlite()
               ? refuse(store->ledger.label, "has tables that are not idmint's", error)
               : status;
}

idmint_status refuse_second_sqlite(const char *path, const char *label, os_file_identity identity,
                                   int64_t deadline, idmint_error *error)
{
    /* The search for a second copy is slow but made once, so it pays only with many open files. */
    static atomic_bool has_many_files;
    if (has_many_files && !has_second_sqlite())
        return IDMINT_OK;
    for (;;) {
        uint64_t closed = closings;
        bool is_open;
        size_t examined;
        os_cause cause = os_is_open_here(identity, &is_open, &examined);
        has_many_files = examined > MANY_FILES;
        if (cause != OS_OK)
            return fail_system(error, cause, "cannot tell whether this process has %s open", label);
        if (!is_open || !has_second_sqlite())
            return IDMINT_OK;
        if (openings == closed || !back_off(deadline, MILLISECOND))
            break;
        /* It may have been another thread's call. In a queue, the next such call waits for this
         * one. */
        queue_start(path);
    }
    return refuse(label, "is open here already", error);
}
