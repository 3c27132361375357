/* What this backend remembers of the pools that it draws from. It never holds reserved values, so
 * forgetting any of it loses nothing. */
#ifndef IDMINT_POSTGRES_POOL_CACHE_H
#define IDMINT_POSTGRES_POOL_CACHE_H

#include "extension.h"

#include <storage/itemptr.h>

enum { WINDOW_SIZE = 32, MOST_EXCLUDED = 200 };
/* By so many, a chunk's count of later items may fall short; see the store's excluded.sql. */
enum { MOST_UNCOUNTED = 900 };

/* While this stays the same, the backend holds the pool's gate and has not changed the pool. */
typedef struct {
    LocalTransactionId transaction;
    SubTransactionId subtransaction;
    CommandId command;
    Oid role;
} draw_scope;

typedef struct {
    Oid file;
    ItemPointerData place;
    TransactionId writer;
} row_version;

typedef struct {
    NameData name;
    Oid owner; /* of the store; invalid if there is none */
    draw_scope scope;

    /* From the pool's row, for the range that the cursor is in. */
    bool loaded;
    bool store_is_upgraded; /* beyond release 0.1.0 */
    row_version version;
    int32 id;
    Oid draw_right; /* the sequence whose USAGE privilege lets a role draw */
    Oid cursor;
    int64 size, warn_below, range_start, range_size, last_excluded;
    idmint_permutation *permutation;
    idmint_code_format *format; /* NULL for a pool of numbers */

    /* The next excluded indices, how many of them the cursor has passed, and how many follow. */
    int64 excluded[MOST_EXCLUDED];
    int excluded_count, excluded_passed;
    int64 excluded_later;

    /* Values worked out ahead, since a batch costs far less for each. */
    int64_t window[WINDOW_SIZE];
    int64 window_start, window_end;

    int64 next_low_check; /* an index */
} cached_pool;

/* Passes the pool's gate, and gives the pool as it is now. `loaded` is false if the role may not
 * draw from it or it is missing, retired or too new; the draw in SQL has the messages for those. */
cached_pool *enter_pool(const text *name);

/* Makes the next enter_pool read the pool again. */
void forget_pool(cached_pool *pool);

#endif
