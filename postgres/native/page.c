/* It reads the store's tables in place, for a small part of what a query costs. Their owner need
 * not be a superuser, so the shape of all that it reads is checked first. */
#include "page.h"

#include "store_query.h"

#include <access/genam.h>
#include <access/htup_details.h>
#include <access/relation.h>
#include <catalog/namespace.h>
#include <catalog/pg_am_d.h>
#include <catalog/pg_attrdef.h>
#include <catalog/pg_index.h>
#include <catalog/pg_trigger.h>
#include <catalog/pg_type_d.h>
#include <miscadmin.h>
#include <storage/lock.h>
#include <utils/acl.h>
#include <utils/builtins.h>
#include <utils/fmgroids.h>
#include <utils/inval.h>
#include <utils/lsyscache.h>
#include <utils/rel.h>
#include <utils/snapmgr.h>
#include <utils/typcache.h>

enum {
    NAME,
    EXCLUSIONS,
    TURN,
    FIRST,
    STOPS,
    NUMBERS,
    SIGNS,
    VERSIONS,
    LAST_DEFAULT,
    COUNTER,
    FORMAT,
    DRAWERS,
    LEFT_OVER,
    WARN_BELOW,
    LOOK,
    CALLERS_LOOKS,
    INDEXES,
    POOL_ID,
    SETBACKS,
    SCOPED,
    KEY,
    MINS,
    MAXES,
    STARTS,
    NEWCOMER, /* never read here */
    COLUMN_COUNT
};

static const Oid column_types[NEWCOMER] = {
    TEXTOID, INT8OID,     INT8OID,  INT8OID,      INT4ARRAYOID, INT8ARRAYOID,
    INT8OID, XIDARRAYOID, OIDOID,   REGCLASSOID,  TEXTOID,      NAMEARRAYOID,
    INT8OID, INT8OID,     TEXTOID,  JSONBOID,     OIDARRAYOID,  INT8OID,
    INT8OID, BOOLOID,     BYTEAOID, INT8ARRAYOID, INT8ARRAYOID, INT8ARRAYOID};

typedef struct {
    Datum values[COLUMN_COUNT];
    bool is_null[COLUMN_COUNT];
} page_row;

/* The first half of the lock that the store's idmint.move takes. */
enum { SEQUENCE_LOCK = 1768189289 };

static store_query next_page = {.text = "SELECT idmint.next_page(pg_get_userbyid($1), $2, $3)",
                                .argument_count = 3,
                                .argument_types = {OIDOID, TEXTOID, BOOLOID}};
static store_query this_database = {.text = "SELECT idmint.this_database()::bigint"};

static _Noreturn void refuse_damage(void)
{
    ereport(ERROR, errcode(ERRCODE_DATA_CORRUPTED),
            errmsg("the schema idmint is damaged: its table of pages is not as idmint made it"));
    pg_unreachable();
}

static void read_row(HeapTuple tuple, TupleDesc columns, page_row *row)
{
    if (columns->natts != COLUMN_COUNT)
        refuse_damage();
    for (int i = 0; i < NEWCOMER; i++)
        if (TupleDescAttr(columns, i)->atttypid != column_types[i])
            refuse_damage();
    heap_deform_tuple(tuple, columns, row->values, row->is_null);
}

/* Gives NULL, and no items, for a column that is NULL. */
static const void *items_of(const page_row *row, int column, int *count)
{
    *count = 0;
    if (row->is_null[column])
        return NULL;
    ArrayType *array = DatumGetArrayTypeP(row->values[column]);
    if (ARR_HASNULL(array))
        refuse_damage();
    *count = ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array));
    return ARR_DATA_PTR(array);
}

static void read_scope_part(const page_row *row, pool_page *page)
{
    int max_count, start_count;
    page->key = DatumGetByteaPP(row->values[KEY]);
    page->scoped = DatumGetBool(row->values[SCOPED]);
    page->pool_id = DatumGetInt64(row->values[POOL_ID]);
    page->setbacks = DatumGetInt64(row->values[SETBACKS]);
    page->mins = items_of(row, MINS, &page->range_count);
    page->maxes = items_of(row, MAXES, &max_count);
    page->starts = items_of(row, STARTS, &start_count);
    if (max_count == 0 || max_count != page->range_count || max_count != start_count)
        refuse_damage();
}

static void read_page(const page_row *row, pool_page *page)
{
    int stop_count, index_count;
    *page = (pool_page){
        .first = DatumGetInt64(row->values[FIRST]),
        .stops = items_of(row, STOPS, &stop_count),
        .counter = DatumGetObjectId(row->values[COUNTER]),
        .format = row->is_null[FORMAT] ? NULL : DatumGetTextPP(row->values[FORMAT]),
        .look = row->is_null[LOOK] ? NULL : DatumGetTextPP(row->values[LOOK]),
        .indexes =
            items_of(row, INDEXES, &index_count) ? DatumGetArrayTypeP(row->values[INDEXES]) : NULL,
        .left_over = row->is_null[LEFT_OVER] ? PG_INT64_MAX : DatumGetInt64(row->values[LEFT_OVER]),
        .warn_below = row->is_null[LEFT_OVER] ? 0 : DatumGetInt64(row->values[WARN_BELOW]),
    };
    page->numbers = items_of(row, NUMBERS, &page->count);
    if (!row->is_null[KEY])
        read_scope_part(row, page);
    else if (page->count == 0 || (page->stops && stop_count != page->count))
        refuse_damage();
}

typedef struct {
    Relation table, index;
    SysScanDesc scan;
} table_scan;

/* As of now, at any isolation level. With a name, it keeps to the rows that start with that. */
static table_scan start_scan(Oid index_id, Datum name)
{
    table_scan scan = {.index = index_open(index_id, AccessShareLock)};
    scan.table = relation_open(scan.index->rd_index->indrelid, AccessShareLock);
    if (scan.index->rd_rel->relam != BTREE_AM_OID || scan.index->rd_rel->relkind != RELKIND_INDEX ||
        (name && scan.index->rd_opcintype[0] != TEXTOID))
        refuse_damage();
    ScanKeyData key;
    if (name)
        ScanKeyInit(&key, 1, BTEqualStrategyNumber, F_TEXTEQ, name);
    scan.scan =
        systable_beginscan_ordered(scan.table, scan.index, SnapshotSelf, name ? 1 : 0, &key);
    return scan;
}

static void end_scan(table_scan scan)
{
    systable_endscan_ordered(scan.scan);
    index_close(scan.index, AccessShareLock);
    relation_close(scan.table, AccessShareLock);
}

static bool has_versions(Oid store, Datum name, const page_row *row)
{
    int count, found = 0;
    const TransactionId *versions = items_of(row, VERSIONS, &count);
    table_scan pools = start_scan(get_relname_relid("pool_by_name", store), name);
    bool same = true;
    for (HeapTuple pool; (pool = systable_getnext_ordered(pools.scan, ForwardScanDirection));)
        same =
            same && found < count && versions[found++] == HeapTupleHeaderGetRawXmin(pool->t_data);
    end_scan(pools);
    return same && found == count && count > 0;
}

static bool knows_defaults;
static void forget_defaults(Datum context, Oid table)
{
    (void)context, (void)table;
    knows_defaults = false;
}

/* For a catalog whose rows start with their OID. */
static Oid last_in(Oid index)
{
    table_scan rows = start_scan(index, 0);
    HeapTuple last = systable_getnext_ordered(rows.scan, BackwardScanDirection);
    Oid found = last ? *(const Oid *)GETSTRUCT(last) : InvalidOid;
    end_scan(rows);
    return found;
}

/* The server announces a change to a default or a trigger as one to its table. */
static Oid last_default(bool or_trigger)
{
    static bool is_registered;
    static Oid of_defaults, of_triggers;
    if (!is_registered)
        CacheRegisterRelcacheCallback(forget_defaults, 0);
    is_registered = true;
    AcceptInvalidationMessages();
    if (!knows_defaults) {
        of_defaults = last_in(AttrDefaultOidIndexId);
        of_triggers = last_in(TriggerOidIndexId);
        knows_defaults = true;
    }
    return or_trigger ? Max(of_defaults, of_triggers) : of_defaults;
}

/* As in the store's idmint.draw. */
static bool may_draw(Oid owner, const page_row *row)
{
    int count;
    const NameData *drawers = items_of(row, DRAWERS, &count);
    for (int i = 0; i < count; i++)
        if (strcmp(drawers[i].data, "public") == 0 ||
            has_privs_of_role(GetUserId(), get_role_oid(drawers[i].data, true)))
            return true;
    return is_manager(GetUserId(), owner);
}

/* Sets the sequence too, unless `next` gives 0. The server checks the owner's rights on it. */
static int64 visit_sequence(Oid owner, Oid sequence, int64 (*next)(const void *, int64),
                            const void *context)
{
    Oid caller;
    int security;
    GetUserIdAndSecContext(&caller, &security);
    SetUserIdAndSecContext(owner, security | SECURITY_LOCAL_USERID_CHANGE);
    LOCAL_FCINFO(call, 1);
    InitFunctionCallInfoData(*call, NULL, 1, InvalidOid, NULL, NULL);
    call->args[0] = (NullableDatum){ObjectIdGetDatum(sequence), false};
    Datum last = pg_sequence_last_value(call);
    int64 stood = call->isnull ? 0 : DatumGetInt64(last), stop = next ? next(context, stood) : 0;
    if (stop)
        DirectFunctionCall2(setval_oid, ObjectIdGetDatum(sequence), Int64GetDatum(stop));
    SetUserIdAndSecContext(caller, security);
    return stood;
}

static int64 signs(Oid owner, Oid store)
{
    static Datum database;
    if (!database)
        run_store_query(&this_database, owner, NULL, &database);
    return DatumGetInt64(database) ^
           visit_sequence(owner, get_relname_relid("era", store), NULL, NULL);
}

bool find_page(Oid owner, Datum name, bool of_codes, pool_page *out)
{
    Oid store = get_namespace_oid("idmint", false);
    table_scan pages = start_scan(get_relname_relid("page_order", store), name);
    HeapTuple newest = systable_getnext_ordered(pages.scan, BackwardScanDirection);
    page_row row;
    if (newest)
        read_row(heap_copytuple(newest), RelationGetDescr(pages.table), &row);
    end_scan(pages);
    if (!newest || (row.is_null[STOPS] && row.is_null[KEY]) || row.is_null[FORMAT] == of_codes ||
        !has_versions(store, name, &row) ||
        DatumGetObjectId(row.values[LAST_DEFAULT]) != last_default(!row.is_null[KEY]) ||
        DatumGetInt64(row.values[SIGNS]) != signs(owner, store) || !may_draw(owner, &row))
        return false;
    read_page(&row, out);
    return true;
}

void make_page(Oid owner, Datum name, bool of_codes, pool_page *out)
{
    Datum arguments[] = {ObjectIdGetDatum(GetUserId()), name, BoolGetDatum(of_codes)}, made;
    run_store_query(&next_page, owner, arguments, &made);
    if (!type_is_rowtype(next_page.first_type))
        refuse_damage();
    HeapTupleHeader header = DatumGetHeapTupleHeader(made);
    HeapTupleData tuple = {.t_len = HeapTupleHeaderGetDatumLength(header), .t_data = header};
    TupleDesc columns =
        lookup_rowtype_tupdesc(HeapTupleHeaderGetTypeId(header), HeapTupleHeaderGetTypMod(header));
    page_row row;
    read_row(&tuple, columns, &row);
    ReleaseTupleDesc(columns);
    if (row.is_null[FORMAT] == of_codes)
        refuse_damage();
    read_page(&row, out);
}

static int place_after(const pool_page *page, int64 stood)
{
    int64 passed = stood - page->first;
    if (passed < 0 || passed >= page->stops[page->count - 1])
        return -1;
    /* Only exclusions put a value's place before its distance. */
    int place = (int)Min(passed, page->count - 1);
    while (place > 0 && page->stops[place - 1] > passed)
        place--;
    return place;
}

static int64 stop_after(const void *context, int64 stood)
{
    const pool_page *page = context;
    int place = place_after(page, stood);
    return place < 0 ? 0 : page->first + page->stops[place];
}

int take_from_page(Oid owner, const pool_page *page)
{
    if (!page->stops)
        return 0;
    LOCKTAG lock;
    SET_LOCKTAG_ADVISORY(lock, MyDatabaseId, SEQUENCE_LOCK, page->counter, 2);
    LockAcquire(&lock, ExclusiveLock, false, false);
    int64 stood = visit_sequence(owner, page->counter, stop_after, page);
    LockRelease(&lock, ExclusiveLock, false);
    return place_after(page, stood);
}
