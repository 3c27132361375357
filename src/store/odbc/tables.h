/* The store's tables: making them, their format, and how values are written in them. */
#ifndef IDMINT_STORE_ODBC_TABLES_H
#define IDMINT_STORE_ODBC_TABLES_H

#include "store/ledger/ledger.h"
#include "store/odbc/link.h"

/* Connects if need be. Refuses a newer format and, for writing, a server that could lose a commit.
 */
idmint_status tables_examine(odbc_link *link, bool writing, bool *present, idmint_error *error);
/* Starts a call and its time limit, and examines the tables. LEDGER_CREATE makes missing ones. */
idmint_status tables_enter(odbc_link *link, ledger_intent intent, bool *present,
                           idmint_error *error);

/* Names are stored in hexadecimal, like all other bytes. No collation can then take two for the
 * same, no character set can alter one, and no user's text is ever part of a statement. */
typedef struct {
    char digits[2 * IDMINT_NAME_SIZE];
} stored_name;
stored_name stored_name_of(const char *name);

/* Each gives false for a cell that idmint did not write. `size` includes the NUL. */
bool cell_as_text(const char *cell, char *out, size_t size);
bool cell_as_integer(const char *cell, int64_t *out);

/* A positive number that no earlier state of a row had, even one that was rolled back. */
idmint_status new_revision(int64_t *out, idmint_error *error);

#endif
