/* idmint_draw and idmint_draw_code. A fresh value of the range in use is drawn here. All else, such
 * as the next range, returned values, growth and errors, is left to the draw in SQL that both
 * editions share. */
#include "durable.h"
#include "pool_cache.h"
#include "store_query.h"

#include <catalog/pg_type_d.h>
#include <miscadmin.h>
#include <utils/array.h>
#include <utils/builtins.h>

static store_query draw_in_sql = {
    .text = "SELECT idmint_internal.draw($1, pg_get_userbyid($2))",
    .argument_count = 2,
    .argument_types = {TEXTOID, OIDOID},
};

static store_query draw_code_in_sql = {
    .text = "SELECT idmint_internal.draw_code($1, pg_get_userbyid($2))",
    .argument_count = 2,
    .argument_types = {TEXTOID, OIDOID},
};

static store_query next_excluded = {
    .text = "SELECT items::bigint[], later::bigint FROM idmint.excluded "
            "WHERE pool_id = $1 AND NOT outside AND last >= $2 ORDER BY last LIMIT 1",
    .argument_count = 2,
    .argument_types = {INT4OID, INT8OID},
    .sees_latest = true,
};

static store_query take_past_excluded = {
    .text = "SELECT idmint.take_past_excluded(pool, array_position(cursors, $2::regclass))::bigint "
            "FROM idmint.pool WHERE id = $1",
    .argument_count = 2,
    .argument_types = {INT4OID, OIDOID},
    .sees_latest = true,
};

/* How many values can be drawn before it is worth asking again. */
static store_query warn_if_low = {
    .text = "SELECT least(idmint_internal.warn_if_low($1), 4294967296)::bigint",
    .argument_count = 1,
    .argument_types = {TEXTOID},
};

static void load_excluded(cached_pool *pool, int64 index)
{
    Datum arguments[] = {Int32GetDatum(pool->id), Int64GetDatum(index)}, row[2];
    bool found = run_store_query(&next_excluded, pool->owner, arguments, row);
    ArrayType *items = found ? DatumGetArrayTypeP(row[0]) : NULL;
    if (!items || ARR_NDIM(items) != 1 || ARR_HASNULL(items) ||
        ARR_DIMS(items)[0] > MOST_EXCLUDED ||
        ((int64 *)ARR_DATA_PTR(items))[ARR_DIMS(items)[0] - 1] < index)
        ereport(ERROR, errcode(ERRCODE_DATA_CORRUPTED),
                errmsg("the excluded values of pool '%s' are damaged", pool->name.data));
    pool->excluded_count = ARR_DIMS(items)[0];
    pool->excluded_passed = 0;
    pool->excluded_later = DatumGetInt64(row[1]);
    memcpy(pool->excluded, ARR_DATA_PTR(items), pool->excluded_count * sizeof(int64));
    pfree(items);
}

static bool is_excluded(cached_pool *pool, int64 index)
{
    if (index > pool->last_excluded)
        return false;
    if (pool->excluded_count == 0 || index > pool->excluded[pool->excluded_count - 1])
        load_excluded(pool, index);
    while (pool->excluded[pool->excluded_passed] < index)
        pool->excluded_passed++;
    return pool->excluded[pool->excluded_passed] == index;
}

/* Gives false once the range is used up. */
static bool take_index(cached_pool *pool, int64 *index)
{
    /* The store's way past excluded indices costs about as much as this many calls of nextval. */
    enum { LONG_RUN = 512 };
    int64 passed = 0;
    do {
        CHECK_FOR_INTERRUPTS();
        int64 taken;
        if (++passed < LONG_RUN || !pool->store_is_upgraded) {
            taken = durable_nextval(pool->cursor) - 1;
        } else {
            Datum arguments[] = {Int32GetDatum(pool->id), ObjectIdGetDatum(pool->cursor)}, number;
            if (!run_store_query(&take_past_excluded, pool->owner, arguments, &number))
                return false;
            taken = DatumGetInt64(number) - 1;
            passed = 0;
        }
        if (taken >= pool->range_size)
            return false;
        *index = pool->range_start + taken;
    } while (is_excluded(pool, *index));
    return pool->loaded; /* false if the query for exclusions itself drew, and displaced the pool */
}

static int64 value_at(cached_pool *pool, int64 index)
{
    if (index < pool->window_start || index >= pool->window_end) {
        int64 first = index - pool->range_start;
        int64 count = Min(WINDOW_SIZE, pool->range_size - first);
        idmint_error error;
        require(idmint_permutation_run(pool->permutation, first, count, pool->window, &error),
                &error);
        pool->window_start = index;
        pool->window_end = index + count;
    }
    return pool->window[index - pool->window_start];
}

/* The fresh values alone nearly always show that the pool is not low. */
static void check_level(cached_pool *pool, Datum name, int64 index)
{
    int64 fresh = pool->size - index - 1;
    if (index < pool->last_excluded)
        fresh -=
            pool->excluded_count - pool->excluded_passed + pool->excluded_later + MOST_UNCOUNTED;
    if (fresh >= pool->warn_below || index < pool->next_low_check)
        return;
    Datum margin;
    run_store_query(&warn_if_low, pool->owner, &name, &margin);
    pool->next_low_check = index + DatumGetInt64(margin);
}

static Datum draw_slowly(store_query *query, cached_pool *pool, Datum name)
{
    Datum arguments[] = {name, ObjectIdGetDatum(GetUserId())}, value;
    if (!OidIsValid(pool->owner))
        refuse_name("pool", name);
    forget_pool(pool); /* the cursor may move on to another range */
    run_store_query(query, pool->owner, arguments, &value);
    return value;
}

static const text *name_argument(FunctionCallInfo fcinfo)
{
    if (PG_ARGISNULL(0))
        ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT), errmsg("there is no pool named NULL"));
    return PG_GETARG_TEXT_PP(0);
}

SQL_FUNCTION(sql_draw)
{
    const text *name = name_argument(fcinfo);
    cached_pool *pool = enter_pool(name);
    int64 index;
    if (!pool->loaded || pool->format || !take_index(pool, &index))
        return draw_slowly(&draw_in_sql, pool, PointerGetDatum(name));
    int64 value = value_at(pool, index);
    if (pool->warn_below > 0)
        check_level(pool, PointerGetDatum(name), index);
    PG_RETURN_INT64(value);
}

SQL_FUNCTION(sql_draw_code)
{
    const text *name = name_argument(fcinfo);
    cached_pool *pool = enter_pool(name);
    int64 index;
    /* The queries in take_index run the owner's code, which could displace the pool. */
    if (!pool->loaded || !pool->format || !take_index(pool, &index) || !pool->format)
        return draw_slowly(&draw_code_in_sql, pool, PointerGetDatum(name));
    char code[IDMINT_CODE_SIZE];
    idmint_error error;
    require(idmint_code_write(pool->format, value_at(pool, index), code, sizeof code, &error),
            &error);
    if (pool->warn_below > 0)
        check_level(pool, PointerGetDatum(name), index);
    PG_RETURN_TEXT_P(cstring_to_text(code));
}
