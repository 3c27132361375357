/* Keeping clear of a program's own copy of SQLite.
 *
 * SQLite's locks belong to the process, and each copy of SQLite in it keeps its own account of
 * them. So two copies do not exclude each other, and one that closes a file drops the other's locks
 * on it.
 */
#ifndef IDMINT_STORE_SQLITE_FILE_GUARD_H
#define IDMINT_STORE_SQLITE_FILE_GUARD_H

#include "store/sqlite/database.h"
#include "store/sqlite/file_queue.h"

/* A process may hold several copies of the packaged library, each with an SQLite of its own, and
 * they cannot see each other's calls. So they always queue, from before the file is created. */
#ifdef IDMINT_PACKAGED
enum { ALWAYS_QUEUES = true };
#else
enum { ALWAYS_QUEUES = false };
#endif

/* Makes the queue if there is none, and fails if the process has a second copy of SQLite and the
 * turn does not come. A reader may do without a queue, as it must in a read-only directory. */
idmint_status insist_on_turn(file_turn *turn, const char *path, const char *label, bool writing,
                             int64_t deadline, idmint_error *error);

/* IDMINT_REFUSED if the process has a second copy of SQLite, and something other than idmint has
 * the file open. Ask before each opening, and after closing a file that was written to. */
idmint_status refuse_second_sqlite(const char *path, const char *label, os_file_identity identity,
                                   int64_t deadline, idmint_error *error);

/* IDMINT_REFUSED if the process has a second copy of SQLite, and the open database has others'
 * tables. The program may open and close such a file within one call, which leaves no sign. */
idmint_status refuse_shared_file(sqlite_store *store, idmint_error *error);

/* These go around the time for which idmint itself has a database open. */
void note_opening(void);
void note_closing(void);

#endif
