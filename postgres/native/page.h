/* The next values of a pool: a row of idmint.page, which the store's draw.sql explains. */
#ifndef IDMINT_POSTGRES_PAGE_H
#define IDMINT_POSTGRES_PAGE_H

#include "extension.h"

#include <utils/array.h>

/* It points into memory of the current context. */
typedef struct {
    int64 first;
    int count;
    const int32 *stops; /* from `first`; NULL for one value that is taken already */
    const int64 *numbers;
    Oid counter;
    const text *format, *look; /* either may be NULL */
    ArrayType *indexes;        /* or NULL */
    int64 left_over, warn_below;

    const bytea *key; /* NULL unless the pool has scopes, as the rest is only for those */
    bool scoped;
    int64 pool_id, setbacks;
    int range_count;
    const int64 *mins, *maxes, *starts;
} pool_page;

/* The page that draws share. Gives false unless it is sound and lets the current role draw. */
bool find_page(Oid owner, Datum name, bool of_codes, pool_page *out);
/* Has the store make the next one, or raise its error. */
void make_page(Oid owner, Datum name, bool of_codes, pool_page *out);
/* Moves the pool's counter past a value of the page, and gives its place, or -1 if none is left. */
int take_from_page(Oid owner, const pool_page *page);

#endif
