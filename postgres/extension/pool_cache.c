#include "pool_cache.h"

#include "permute.h"
#include "store_query.h"

#include <access/heapam.h>
#include <access/relation.h>
#include <access/xact.h>
#include <catalog/namespace.h>
#include <catalog/pg_am_d.h>
#include <catalog/pg_collation_d.h>
#include <miscadmin.h>
#include <storage/bufmgr.h>
#include <storage/proc.h>
#include <utils/acl.h>
#include <utils/builtins.h>
#include <utils/inval.h>
#include <utils/lsyscache.h>
#include <utils/memutils.h>
#include <utils/rel.h>
#include <utils/snapmgr.h>
#include <utils/syscache.h>

enum { MOST_POOLS = 64 };

static cached_pool *pools; /* a ring: the next pool takes the place of the oldest */
static size_t oldest;

void forget_pool(cached_pool *pool)
{
    pool->scope = (draw_scope){0};
    pool->version = (row_version){0};
}

/* An upgrade of the store or of the extension shows as a change to functions. */
static void on_function_change(Datum context, int cache, uint32 hash)
{
    (void)context, (void)cache, (void)hash;
    for (size_t i = 0; i < MOST_POOLS; i++)
        forget_pool(&pools[i]);
}

/* A name that is too long for any pool matches no entry, and then fails to load. */
static cached_pool *find_pool(const text *name)
{
    if (!pools) {
        pools = MemoryContextAllocZero(TopMemoryContext, MOST_POOLS * sizeof *pools);
        CacheRegisterSyscacheCallback(PROCOID, on_function_change, 0);
    }
    size_t length = VARSIZE_ANY_EXHDR(name);
    if (length < NAMEDATALEN)
        for (cached_pool *pool = pools; pool < pools + MOST_POOLS; pool++)
            if (pool->name.data[length] == '\0' &&
                memcmp(pool->name.data, VARDATA_ANY(name), length) == 0)
                return pool;

    cached_pool *pool = &pools[oldest];
    oldest = (oldest + 1) % MOST_POOLS;
    idmint_permutation_close(pool->permutation);
    idmint_code_format_close(pool->format);
    *pool = (cached_pool){0};
    memcpy(pool->name.data, VARDATA_ANY(name), Min(length, NAMEDATALEN - 1));
    return pool;
}

static draw_scope current_scope(void)
{
#if PG_VERSION_NUM >= 170000
    LocalTransactionId transaction = MyProc->vxid.lxid;
#else
    LocalTransactionId transaction = MyProc->lxid;
#endif
    return (draw_scope){transaction, GetCurrentSubTransactionId(), GetCurrentCommandId(false),
                        GetUserId()};
}

/* The lock that the store's idmint.gate names. */
static void pass_gate(const text *name)
{
    Datum gate = DirectFunctionCall2Coll(hashtextextended, C_COLLATION_OID, PointerGetDatum(name),
                                         Int64GetDatum(1));
    DirectFunctionCall1(pg_advisory_xact_lock_shared_int8, gate);
}

/* Every change that matters to a draw rewrites the pool's row. Looking at the row in place costs a
 * small part of what a query does. */
static bool is_current(Relation table, const row_version *version)
{
    if (!ItemPointerIsValid(&version->place) || version->file != table->rd_rel->relfilenode ||
        table->rd_rel->relam != HEAP_TABLE_AM_OID ||
        ItemPointerGetBlockNumber(&version->place) >= RelationGetNumberOfBlocks(table))
        return false;
    HeapTupleData row = {.t_self = version->place};
    Buffer buffer;
    if (!heap_fetch(table, SnapshotSelf, &row, &buffer, false))
        return false;
    bool same = HeapTupleHeaderGetRawXmin(row.t_data) == version->writer;
    ReleaseBuffer(buffer);
    return same;
}

enum {
    PLACE,
    WRITER,
    ID,
    DRAW_RIGHT,
    CURSOR,
    KEY,
    LOW,
    HIGH,
    START,
    SIZE,
    LAST,
    WARN,
    UPGRADED,
    OF_CODES,
    COLUMN_COUNT
};

/* The store's owner need not be a superuser, so the casts make sure of the types, and the cursor
 * has to be a sequence that the owner may use. The store's codes.sql explains the version 1001. */
static store_query pool_query = {
    .text = "SELECT pool.ctid::tid, pool.xmin::xid, id::integer, permit::oid, cursors[n]::oid,"
            "  key::bytea, mins[n]::bigint, maxes[n]::bigint, starts[n]::bigint, size::bigint,"
            "  last_excluded::bigint, least(warn_below, 9223372036854775807)::bigint,"
            "  to_regproc('idmint.log_cursor') IS NOT NULL, permutation_version = 1001 "
            "FROM idmint.pool, LATERAL (SELECT coalesce(max(n), 1) AS n"
            "  FROM generate_subscripts(cursors, 1) AS n"
            "  WHERE pg_sequence_last_value(cursors[n]) IS NOT NULL) AS started "
            "WHERE name = $1 AND NOT retired AND permutation_version IN (1, 1001)"
            "  AND idmint.version() = 1",
    .argument_count = 1,
    .argument_types = {TEXTOID},
    .sees_latest = true,
};

/* For a database that is a copy; see the store's durability.sql. Release 0.1.0's store lacks it. */
static store_query log_cursor = {
    .text = "SELECT idmint.log_cursor(pool) IS NULL FROM idmint.pool "
            "WHERE id = $1 AND NOT idmint.is_cursor_logged(permit)",
    .argument_count = 1,
    .argument_types = {INT4OID},
    .sees_latest = true,
};

/* By itself, since release 0.1.0's store lacks the table. */
static store_query format_query = {
    .text = "SELECT format::text FROM idmint.code_format WHERE pool_id = $1",
    .argument_count = 1,
    .argument_types = {INT4OID},
    .sees_latest = true,
};

static bool load(cached_pool *pool, Relation table, const text *name)
{
    require_known_version();
    Datum row[COLUMN_COUNT];
    if (!run_store_query(&pool_query, pool->owner, (Datum[]){PointerGetDatum(name)}, row))
        return false;
    Datum ignored;
    if (DatumGetBool(row[UPGRADED]))
        run_store_query(&log_cursor, pool->owner, &row[ID], &ignored);
    Datum format = 0;
    if (DatumGetBool(row[OF_CODES]) &&
        !run_store_query(&format_query, pool->owner, &row[ID], &format))
        return false;
    int64 min = DatumGetInt64(row[LOW]), max = DatumGetInt64(row[HIGH]);
    idmint_permutation *permutation = open_permutation(DatumGetByteaPP(row[KEY]), min, max);
    idmint_permutation_close(pool->permutation);
    idmint_code_format_close(pool->format);
    *pool = (cached_pool){
        .name = pool->name,
        .owner = pool->owner,
        .store_is_upgraded = DatumGetBool(row[UPGRADED]),
        .version = {table->rd_rel->relfilenode, *(ItemPointer)DatumGetPointer(row[PLACE]),
                    DatumGetTransactionId(row[WRITER])},
        .id = DatumGetInt32(row[ID]),
        .draw_right = DatumGetObjectId(row[DRAW_RIGHT]),
        .cursor = DatumGetObjectId(row[CURSOR]),
        .size = DatumGetInt64(row[SIZE]),
        .warn_below = DatumGetInt64(row[WARN]),
        .range_start = DatumGetInt64(row[START]),
        .range_size = max - min + 1,
        .last_excluded = DatumGetInt64(row[LAST]),
        .permutation = permutation,
    };
    if (format &&
        idmint_code_format_open(&pool->format, TextDatumGetCString(format), NULL) != IDMINT_OK) {
        forget_pool(pool);
        return false;
    }
    return true;
}

static bool may(Oid role, AclMode right, Oid relation)
{
    return pg_class_aclcheck(relation, role, right) == ACLCHECK_OK;
}

/* As the store's idmint.may_draw. */
static bool may_draw(const cached_pool *pool, Relation table)
{
    return (may(GetUserId(), ACL_USAGE, pool->draw_right) ||
            is_manager(GetUserId(), RelationGetRelid(table))) &&
           may(pool->owner, ACL_USAGE, pool->cursor);
}

cached_pool *enter_pool(const text *name)
{
    cached_pool *pool = find_pool(name);
    draw_scope scope = current_scope();
    if (memcmp(&scope, &pool->scope, sizeof scope) == 0)
        return pool;

    if (scope.transaction != pool->scope.transaction)
        pool->next_low_check = 0;
    pool->loaded = false;
    pool->scope = (draw_scope){0};
    pool->owner = InvalidOid;
    pass_gate(name);
    Oid store = get_namespace_oid("idmint", true);
    Relation table = try_relation_open(get_relname_relid("pool", store), AccessShareLock);
    if (!table)
        return pool;
    pool->owner = table->rd_rel->relowner;
    if ((is_current(table, &pool->version) || load(pool, table, name)) && may_draw(pool, table)) {
        pool->loaded = true;
        pool->scope = scope;
    }
    relation_close(table, NoLock);
    return pool;
}
