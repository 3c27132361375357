/* Comparing, sorting and hashing the type idmint. */
#include "packed_id.h"

#include <common/hashfn.h>
#include <utils/sortsupport.h>

static int compare(Datum left, Datum right)
{
    const packed_id *one = packed_id_of(left), *other = packed_id_of(right);
    if (one->high != other->high)
        return one->high < other->high ? -1 : 1;
    return (one->low > other->low) - (one->low < other->low);
}

static int compare_arguments(FunctionCallInfo fcinfo)
{
    return compare(PG_GETARG_DATUM(0), PG_GETARG_DATUM(1));
}

SQL_FUNCTION(sql_compare)
{
    PG_RETURN_INT32(compare_arguments(fcinfo));
}

SQL_FUNCTION(sql_equal)
{
    PG_RETURN_BOOL(compare_arguments(fcinfo) == 0);
}

SQL_FUNCTION(sql_unequal)
{
    PG_RETURN_BOOL(compare_arguments(fcinfo) != 0);
}

SQL_FUNCTION(sql_less)
{
    PG_RETURN_BOOL(compare_arguments(fcinfo) < 0);
}

SQL_FUNCTION(sql_less_or_equal)
{
    PG_RETURN_BOOL(compare_arguments(fcinfo) <= 0);
}

SQL_FUNCTION(sql_greater)
{
    PG_RETURN_BOOL(compare_arguments(fcinfo) > 0);
}

SQL_FUNCTION(sql_greater_or_equal)
{
    PG_RETURN_BOOL(compare_arguments(fcinfo) >= 0);
}

SQL_FUNCTION(sql_smaller)
{
    return PG_GETARG_DATUM(compare_arguments(fcinfo) <= 0 ? 0 : 1);
}

SQL_FUNCTION(sql_larger)
{
    return PG_GETARG_DATUM(compare_arguments(fcinfo) >= 0 ? 0 : 1);
}

SQL_FUNCTION(sql_hash)
{
    return hash_any((const unsigned char *)packed_id_of(PG_GETARG_DATUM(0)), sizeof(packed_id));
}

SQL_FUNCTION(sql_hash_extended)
{
    return hash_any_extended((const unsigned char *)packed_id_of(PG_GETARG_DATUM(0)),
                             sizeof(packed_id), (uint64)PG_GETARG_INT64(1));
}

/* For BRIN's minmax_multi, which merges the ranges that are closest. */
SQL_FUNCTION(sql_distance)
{
    static const double half_range = 6582952005840035281.0; /* 37^12 */
    const packed_id *from = packed_id_of(PG_GETARG_DATUM(0));
    const packed_id *to = packed_id_of(PG_GETARG_DATUM(1));
    PG_RETURN_FLOAT8((double)(to->high - from->high) +
                     (double)((int64)to->low - (int64)from->low) / half_range);
}

static int compare_for_sort(Datum left, Datum right, SortSupport sort)
{
    (void)sort;
    return compare(left, right);
}

#if SIZEOF_DATUM == 8
/* The first half holds the whole time field, and so tells nearly all IDs apart. */
static Datum abbreviate(Datum id, SortSupport sort)
{
    (void)sort;
    return UInt64GetDatum(packed_id_of(id)->high);
}

/* Even where it tells none apart, it wastes only a load and a comparison. */
static bool never_abandon(int rows, SortSupport sort)
{
    (void)rows, (void)sort;
    return false;
}
#endif

SQL_FUNCTION(sql_sort_support)
{
    SortSupport sort = (SortSupport)PG_GETARG_POINTER(0);
    sort->comparator = compare_for_sort;
#if SIZEOF_DATUM == 8
    if (sort->abbreviate) {
        /* The server knows this comparator, and sorts with it inlined. */
        sort->comparator = ssup_datum_unsigned_cmp;
        sort->abbrev_converter = abbreviate;
        sort->abbrev_abort = never_abandon;
        sort->abbrev_full_comparator = compare_for_sort;
    }
#endif
    PG_RETURN_VOID();
}
