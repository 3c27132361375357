/* Operations on the indices of a pool. */
#include "base/error.h"
#include "store/postgres/call.h"
#include "store/postgres/operations.h"

#include <inttypes.h>

idmint_status postgres_reserve(store_connection *connection, const pool_reference *pool,
                               const reserve_request *request, reservation *out,
                               idmint_error *error)
{
    uint64_t least = request->least, most = request->most;
    arguments given = pool_arguments(pool);
    add_count(&given, least);
    /* A block whose answer was lost is only a gap. */
    statement asked = {.query = "SELECT * FROM idmint.reserve($1, $2, $3, $4)", .repeatable = true};
    if (pool->keyless) {
        asked.query = "SELECT * FROM idmint.draw_for(current_user, $1, $2, $3)";
        allow_time_for_rows(&given, least < MOST_ELEMENTS ? least : 0);
    } else {
        add_count(&given, most);
    }
    row_reader row;
    *out = (reservation){0};
    idmint_status status = call(connection, asked, &given, &row, error);
    if (status != IDMINT_OK)
        return status;
    if (!skip_null(&row))
        out->indices = read_runs(&row);
    if (out->indices.total > most)
        note_damage(&row);
    out->remaining = read_count(&row);
    out->revision = read_count(&row);
    status = row_finish(&row, error);
    if (status == IDMINT_OK && out->indices.total < least)
        status = fail(error, IDMINT_EXHAUSTED,
                      "pool '%s' has %" PRIu64 " values left and %" PRIu64 " were asked for",
                      pool->name, out->remaining, least);
    if (status != IDMINT_OK)
        runs_free(&out->indices);
    return status;
}

idmint_status postgres_recover(store_connection *connection, const pool_reference *pool,
                               store_witness *witness, recovery_mode mode, recovery *out,
                               idmint_error *error)
{
    (void)connection, (void)witness;
    *out = (recovery){0};
    return mode == RECOVERY_DECLARE
               ? fail(error, IDMINT_REFUSED,
                      "pool '%s' is in PostgreSQL; repair it there with idmint_repair", pool->name)
               : IDMINT_OK;
}

idmint_status postgres_give_back(store_connection *connection, const pool_reference *pool,
                                 const give_back_request *request, idmint_error *error)
{
    if (pool->keyless)
        return IDMINT_OK; /* they are not the store's indices, so they stay a gap */
    arguments given = pool_arguments(pool);
    add_runs(&given, request->indices);
    statement asked = {.query = "SELECT idmint.give_back($1, $2, $3)"};
    return call(connection, asked, &given, NULL, error);
}

idmint_status postgres_release(store_connection *connection, const pool_reference *pool,
                               const index_list *indices, uint64_t *refused, idmint_error *error)
{
    arguments given = pool_arguments(pool);
    add_indices(&given, indices);
    allow_time_for_rows(&given, indices->count);
    statement asked = {.query = "SELECT idmint.release($1, $2, $3)"};
    row_reader row;
    idmint_status status = call(connection, asked, &given, &row, error);
    if (status != IDMINT_OK)
        return status;
    if (skip_null(&row))
        return row_finish(&row, error);
    *refused = read_count(&row);
    status = row_finish(&row, error);
    if (status != IDMINT_OK)
        return status;
    return fail(error, IDMINT_REFUSED, "pool '%s' has not issued the value at position %" PRIu64,
                pool->name, *refused);
}

idmint_status postgres_locate(store_connection *connection, const pool_reference *pool,
                              uint64_t index, index_state *state, idmint_error *error)
{
    arguments given = pool_arguments(pool);
    add_count(&given, index);
    /* In the order of index_state. */
    statement asked = {
        .query = "SELECT CASE WHEN state = 'excluded' AND $3 < (SELECT cursor FROM "
                 "idmint.pool, idmint.counts(pool) WHERE name = $1) THEN 5 ELSE "
                 "array_position('{fresh,excluded,issued,unused,released}', state) - 1::bigint END "
                 "FROM idmint.locate($1, $2, $3) AS state",
        .repeatable = true};
    row_reader row;
    idmint_status status = call(connection, asked, &given, &row, error);
    if (status != IDMINT_OK)
        return status;
    *state = (index_state)read_count_up_to(&row, INDEX_PASSED);
    return row_finish(&row, error);
}

idmint_status postgres_exclude(store_connection *connection, const pool_reference *pool,
                               uint64_t revision, const exclusion *request,
                               exclusion_counts *counts, bool *stale, idmint_error *error)
{
    arguments given = pool_arguments(pool);
    add_count(&given, revision);
    add_indices(&given, &request->indices);
    add_integers(&given, request->outside.items, request->outside.count);
    statement asked = {.query = "SELECT * FROM idmint.exclude($1, $2, $3, $4, $5, false)"};
    row_reader row;
    *stale = false;
    *counts = (exclusion_counts){0};
    idmint_status status = call(connection, asked, &given, &row, error);
    if (status != IDMINT_OK)
        return status;
    *stale = skip_null(&row);
    if (!*stale) {
        counts->added = read_count(&row);
        counts->known = read_count(&row);
        counts->outside = read_count(&row);
        counts->used = read_count(&row);
        read_count(&row);
    }
    return row_finish(&row, error);
}

idmint_status postgres_outside(store_connection *connection, const pool_reference *pool,
                               idmint_range within, value_list *values, idmint_error *error)
{
    arguments given = pool_arguments(pool);
    add_integer(&given, within.min);
    add_integer(&given, within.max);
    statement asked = {.query = "SELECT idmint.outside($1, $2, $3, $4)", .repeatable = true};
    row_reader row;
    *values = (value_list){0};
    idmint_status status = call(connection, asked, &given, &row, error);
    if (status != IDMINT_OK)
        return status;
    *values = read_integers(&row);
    return row_finish(&row, error);
}

idmint_status postgres_extend(store_connection *connection, const pool_reference *pool,
                              uint64_t revision, idmint_range range, const index_list *excluded,
                              bool *stale, idmint_error *error)
{
    arguments given = pool_arguments(pool);
    add_count(&given, revision);
    add_integer(&given, range.min);
    add_integer(&given, range.max);
    add_indices(&given, excluded);
    statement asked = {.query = "SELECT idmint.extend($1, $2, $3, $4, $5, $6)"};
    return call_unless_stale(connection, asked, &given, stale, error);
}
