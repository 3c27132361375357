/* Looking for a drawn value in the indexes of its pool's columns. It needs no right to read them,
 * and also finds rows that are not committed yet. */
#ifndef IDMINT_POSTGRES_LOOK_H
#define IDMINT_POSTGRES_LOOK_H

#include "extension.h"

#include <nodes/pg_list.h>

/* Locks the index, and appends it or those of its partitions. Gives false if it has gone. An index
 * whose first column has no draw in its default is passed over. */
bool add_index(List **indexes, Oid index);
/* `code` is NULL for a number. */
bool is_in_index(Oid index, int64 number, const char *code);

#endif
