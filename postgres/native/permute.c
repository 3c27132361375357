/* The permutation, for the pool functions that are written in SQL. */
#include "permute.h"

#include "shuffle/kernel.h"

#include <miscadmin.h>
#include <utils/array.h>

enum { BETWEEN_INTERRUPTS = 65536 };

/* The server does not free the result: close it before anything can raise an error. */
static idmint_permutation *open_permutation(const uint8 *key, int64 min, int64 max, bool in_scope)
{
    idmint_permutation *permutation;
    idmint_error error;
    require(permutation_open_on(&permutation, key, (idmint_range){min, max}, NULL,
                                in_scope ? ORDER_OF_SCOPE : ORDER_OF_POOL, &error),
            &error);
    return permutation;
}

static const uint8 *key_argument(FunctionCallInfo fcinfo)
{
    const bytea *key = PG_GETARG_BYTEA_PP(0);
    if (VARSIZE_ANY_EXHDR(key) != IDMINT_KEY_SIZE)
        ereport(ERROR, errcode(ERRCODE_DATA_CORRUPTED),
                errmsg("a pool's key must have %d bytes", IDMINT_KEY_SIZE));
    return (const uint8 *)VARDATA_ANY(key);
}

int64 permute(const uint8 *key, int64 min, int64 max, int64 index, bool in_scope)
{
    idmint_permutation *permutation = open_permutation(key, min, max, in_scope);
    int64_t value;
    idmint_error error;
    idmint_status status = idmint_permutation_value(permutation, (uint64)index, &value, &error);
    idmint_permutation_close(permutation);
    require(status, &error);
    return value;
}

/* The functions of earlier extensions lack this argument. */
static bool is_in_scope(FunctionCallInfo fcinfo)
{
    return PG_NARGS() > 4 && PG_GETARG_BOOL(4);
}

SQL_FUNCTION(sql_permute)
{
    PG_RETURN_INT64(permute(key_argument(fcinfo), PG_GETARG_INT64(1), PG_GETARG_INT64(2),
                            PG_GETARG_INT64(3), is_in_scope(fcinfo)));
}

static idmint_status to_values(idmint_permutation *permutation, int64_t *numbers, size_t count,
                               idmint_error *error)
{
    idmint_status status = IDMINT_OK;
    for (size_t first = 0, end = 1; status == IDMINT_OK && first < count; first = end++) {
        while (end < count && (uint64)numbers[end] == (uint64)numbers[end - 1] + 1)
            end++;
        status = idmint_permutation_run(permutation, (uint64)numbers[first], end - first,
                                        numbers + first, error);
    }
    return status;
}

static Datum map_array(FunctionCallInfo fcinfo, bool forward)
{
    ArrayType *array = PG_GETARG_ARRAYTYPE_P_COPY(3);
    if (array_contains_nulls(array))
        ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED), errmsg("NULL has no index"));
    size_t count = (size_t)ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array));

    /* Opened anew for each part, so that a cancelled statement leaves nothing open. */
    for (size_t done = 0; done < count; done += BETWEEN_INTERRUPTS) {
        CHECK_FOR_INTERRUPTS();
        int64_t *numbers = (int64_t *)ARR_DATA_PTR(array) + done;
        size_t part = Min(count - done, BETWEEN_INTERRUPTS);
        idmint_permutation *permutation = open_permutation(key_argument(fcinfo), PG_GETARG_INT64(1),
                                                           PG_GETARG_INT64(2), is_in_scope(fcinfo));
        idmint_error error;
        idmint_status status = forward ? to_values(permutation, numbers, part, &error)
                                       : idmint_permutation_indices(permutation, numbers, part,
                                                                    (uint64_t *)numbers, &error);
        idmint_permutation_close(permutation);
        require(status, &error);
    }
    PG_RETURN_ARRAYTYPE_P(array);
}

SQL_FUNCTION(sql_permute_all)
{
    return map_array(fcinfo, true);
}

SQL_FUNCTION(sql_unpermute)
{
    return map_array(fcinfo, false);
}
