/* Operations on the indices of a pool. */
#include "base/error.h"
#include "store/postgres/call.h"
#include "store/postgres/operations.h"
#include "store/postgres/scopes.h"

#include <inttypes.h>

static const pool_progress *add_witness(arguments *given, store_connection *connection,
                                        store_witness *witness)
{
    static const pool_progress nothing;
    if (witness)
        witness->refresh(witness, connection, 0, 0);
    const pool_progress *seen = witness ? &witness->seen : &nothing;
    uint64_t counts[] = {seen->steps, seen->setbacks, seen->reused, seen->last_resort};
    add_indices(given, &(index_list){counts, 4});
    add_runs(given, &seen->reached);
    return seen;
}

static void read_progress(row_reader *row, pool_progress *progress)
{
    uint64_t counts[4] = {0};
    if (!skip_null(row))
        read_counts(row, counts, 4);
    *progress = (pool_progress){.steps = counts[0],
                                .setbacks = counts[1],
                                .reached = read_runs(row, true),
                                .reused = counts[2],
                                .last_resort = counts[3]};
}

idmint_status postgres_reserve(store_connection *connection, const pool_reference *pool,
                               const reserve_request *request, reservation *out,
                               idmint_error *error)
{
    uint64_t least = request->least;
    arguments given = scope_arguments(pool);
    add_boolean(&given, pool->keyless);
    add_count(&given, least);
    add_count(&given, request->most);
    add_count(&given, request->ticket);
    add_witness(&given, connection, request->witness);
    if (pool->keyless)
        allow_time_for_rows(&given, least < MOST_ELEMENTS ? least : 0);
    /* A block whose answer was lost is only a gap. */
    statement asked = {
        .query =
            "SELECT * FROM idmint.reserve(current_user, $1, $2, $5, $6, $7, $8, $9, $10, " SCOPE
            ")",
        .repeatable = true};
    row_reader row;
    *out = (reservation){0};
    idmint_status status = call(connection, asked, &given, &row, error);
    if (status != IDMINT_OK)
        return status;
    out->behind = read_boolean(&row);
    out->indices = read_runs(&row, true);
    if (out->indices.total > request->most)
        note_damage(&row);
    out->remaining = read_count(&row);
    out->revision = read_count(&row);
    out->ticket = skip_null(&row) ? 0 : (block_ticket)read_count_up_to(&row, UINT32_MAX);
    read_progress(&row, &out->report.progress);
    out->report.progress.recent = read_runs(&row, true);
    out->has_unplaced = read_boolean(&row);
    status = row_finish(&row, error);
    if (status == IDMINT_OK && !out->behind && !out->has_unplaced && out->indices.total < least)
        status = fail(error, IDMINT_EXHAUSTED,
                      "%s has %" PRIu64 " values left and %" PRIu64 " were asked for",
                      label_of(pool).text, out->remaining, least);
    if (status != IDMINT_OK) {
        runs_free(&out->indices);
        progress_free(&out->report.progress);
    }
    return status;
}

idmint_status postgres_recover(store_connection *connection, const pool_reference *pool,
                               store_witness *witness, recovery_mode mode, recovery *out,
                               idmint_error *error)
{
    arguments given = pool_arguments(pool);
    add_count(&given, mode);
    const pool_progress *seen = add_witness(&given, connection, witness);
    add_runs(&given, &seen->recent);
    statement asked = {.query =
                           "SELECT * FROM idmint.recover(current_user, $1, $2, $3, $4, $5, $6)",
                       .repeatable = mode != RECOVERY_DECLARE};
    row_reader row;
    *out = (recovery){0};
    idmint_status status = call(connection, asked, &given, &row, error);
    if (status != IDMINT_OK)
        return status;
    out->behind = read_boolean(&row);
    out->cause = (idmint_setback_cause)read_count_up_to(&row, IDMINT_SETBACK_DECLARED);
    out->setbacks = read_count(&row);
    uint64_t skipped[3];
    read_counts(&row, skipped, 3);
    out->skipped = skipped[0];
    out->skipped_returned = skipped[1];
    out->skipped_released = skipped[2];
    read_progress(&row, &out->report.progress);
    status = row_finish(&row, error);
    if (status != IDMINT_OK)
        progress_free(&out->report.progress);
    return status;
}

idmint_status postgres_give_back(store_connection *connection, const pool_reference *pool,
                                 const give_back_request *request, idmint_error *error)
{
    if (pool->keyless)
        return IDMINT_OK; /* they are not the store's indices, so they stay a gap */
    arguments given = scope_arguments(pool);
    add_runs(&given, request->indices);
    add_count(&given, request->ticket);
    statement asked = {.query = "SELECT idmint.give_back(current_user, $1, $2, $5, $6, " SCOPE ")"};
    return call(connection, asked, &given, NULL, error);
}

idmint_status postgres_release(store_connection *connection, const pool_reference *pool,
                               const index_list *indices, uint64_t *refused, idmint_error *error)
{
    arguments given = scope_arguments(pool);
    add_indices(&given, indices);
    allow_time_for_rows(&given, indices->count);
    statement asked = {.query =
                           "SELECT idmint.release_indices(current_user, $1, $2, $5, " SCOPE ")"};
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
    arguments given = scope_arguments(pool);
    add_count(&given, index);
    statement asked = {.query = "SELECT idmint.locate_index(current_user, $1, $2, $5, " SCOPE ")",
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
    arguments given = scope_arguments(pool);
    add_count(&given, revision);
    add_indices(&given, &request->indices);
    add_integers(&given, request->outside.items, request->outside.count);
    add_integers(&given, request->placed.items, request->placed.count);
    allow_time_for_rows(&given, request->outside.count);
    statement asked = {
        .query = "SELECT * FROM idmint.exclude_indices(current_user, $1, $2, $5, $6, $7, $8, " SCOPE
                 ")"};
    row_reader row;
    *stale = false;
    *counts = (exclusion_counts){0};
    idmint_status status = call(connection, asked, &given, &row, error);
    if (status != IDMINT_OK)
        return status;
    *stale = PQntuples(row.result) == 0;
    if (!*stale) {
        counts->added = read_count(&row);
        counts->known = read_count(&row);
        counts->outside = read_count(&row);
        counts->used = read_count(&row);
    }
    return row_finish(&row, error);
}

idmint_status postgres_outside(store_connection *connection, const pool_reference *pool,
                               idmint_range within, value_list *values, idmint_error *error)
{
    *values = (value_list){0};
    if (pool->keyless)
        return IDMINT_OK; /* the server places them */
    arguments given = scope_arguments(pool);
    add_integer(&given, within.min);
    add_integer(&given, within.max);
    statement asked = {.query =
                           "SELECT idmint.outside_values(current_user, $1, $2, $5, $6, " SCOPE ")",
                       .repeatable = true};
    row_reader row;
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
    add_boolean(&given, pool->keyless);
    statement asked = {.query = "SELECT idmint.extend(current_user, $1, $2, $3, $4, $5, "
                                "CASE WHEN NOT $7 THEN $6 END)"};
    return call_unless_stale(connection, asked, &given, stale, error);
}
