/* A store in the main database of a connection that belongs to someone else.
 *
 * To use it in an extension, compile this folder's files other than file*.c with
 * IDMINT_SQLITE_EXTENSION defined.
 *
 * A call joins the host's transaction, or that of its running statement, and otherwise commits by
 * itself, under the host's own settings. Between calls the store holds no statement, blob or cache.
 * Calls other than most reservations run SQL, which moves last_insert_rowid().
 */
#ifndef IDMINT_STORE_SQLITE_BORROWED_H
#define IDMINT_STORE_SQLITE_BORROWED_H

#include "store/store.h"

struct sqlite3;

/* It does not touch the database. Give the connection to store_wrap. */
idmint_status sqlite_borrow(store_connection **out, struct sqlite3 *database, idmint_error *error);

/* SQLite's extended result code behind the latest failure, or 0. Asking clears it. */
int sqlite_take_failure(store_connection *connection);

#endif
