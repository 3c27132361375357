/* Looking for a drawn value in the indexes of its pool's columns. It needs no right to read them,
 * and also finds rows that are not committed yet. */
#ifndef IDMINT_POSTGRES_LOOK_H
#define IDMINT_POSTGRES_LOOK_H

#include "extension.h"

#include <nodes/pg_list.h>

typedef struct looked_index looked_index;

/* Locks the index, and appends a looked_index for it or for each of its partitions. Gives false if
 * it has gone. An index that does not start with a column that draws fill is passed over. */
bool add_index(List **indexes, Oid index);
/* `code` is NULL for a number, and `scope` where there is none. */
bool is_in_index(const looked_index *looked, int64 number, const char *code, const text *scope);

#endif
