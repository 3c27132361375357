/* Operations on whole pools. */
#include "store/postgres/call.h"
#include "store/postgres/operations.h"
#include "store/postgres/scopes.h"

#include <stdlib.h>
#include <string.h>

static void add_ranges(arguments *given, const pool_record *record)
{
    int64_t mins[IDMINT_MOST_RANGES], maxes[IDMINT_MOST_RANGES];
    for (size_t i = 0; i < record->range_count; i++) {
        mins[i] = record->ranges[i].min;
        maxes[i] = record->ranges[i].max;
    }
    add_integers(given, mins, record->range_count);
    add_integers(given, maxes, record->range_count);
}

idmint_status postgres_create(store_connection *connection, const pool_image *image,
                              pool_origin origin, idmint_error *error)
{
    const pool_record *record = &image->record;
    arguments given = pool_arguments(&record->reference);
    add_integer(&given, (int64_t)record->reference.lineage);
    add_bytes(&given, record->key, sizeof record->key);
    add_count(&given, record->permutation_version);
    add_text(&given, record->format);
    add_decimal(&given, record->warn_below);
    add_optional(&given, record->grows, record->grow_to);
    add_ranges(&given, record);
    add_count(&given, origin);
    add_runs(&given, &image->contents.fresh.waiting);
    uint64_t counts[] = {image->contents.fresh.current.first,
                         image->contents.fresh.current.count,
                         image->steps,
                         image->reused,
                         record->setbacks,
                         (uint64_t)record->setback_seconds,
                         record->setback_cause,
                         record->retired,
                         record->scoped};
    add_indices(&given, &(index_list){counts, sizeof counts / sizeof *counts});
    add_indices(&given, &image->contents.excluded);
    add_integers(&given, image->contents.outside.items, image->contents.outside.count);
    add_runs(&given, &image->contents.returned);
    add_runs(&given, &image->contents.deferred);
    add_runs(&given, &image->contents.released);
    allow_time_for_rows(&given, image->contents.released.total + image->contents.outside.count);
    add_moves(&given, &image->moves);
    add_scopes(&given, &image->scopes);
    statement asked = {.query = "SELECT idmint.create_pool(current_user, $1, $2, $3, $4, $5, "
                                "nullif($6, ''), $7::numeric, $8, $9, $10, $11, $13[:2] || $12, "
                                "$13[3:7], $14, $15, $16, $17, $18, $13[8] = 1, "
                                "$13[9] = 1, $19, $20)"};
    return call(connection, asked, &given, NULL, error);
}

static void read_ranges(row_reader *row, pool_record *record)
{
    value_list mins = read_integers(row), maxes = read_integers(row);
    if (mins.count == maxes.count && mins.count <= IDMINT_MOST_RANGES)
        record->range_count = mins.count;
    else
        note_damage(row);
    for (size_t i = 0; i < record->range_count; i++)
        record->ranges[i] = (idmint_range){mins.items[i], maxes.items[i]};
    free(mins.items);
    free(maxes.items);
}

static void read_record(row_reader *row, pool_record *record)
{
    memset(record, 0, sizeof *record);
    read_text(row, record->reference.name, sizeof record->reference.name);
    read_bytes(row, record->reference.identity, sizeof record->reference.identity);
    record->reference.lineage = (uint64_t)read_integer(row);
    record->reference.keyless = skip_null(row);
    if (!record->reference.keyless)
        read_bytes(row, record->key, sizeof record->key);
    record->permutation_version = (uint32_t)read_count_up_to(row, UINT32_MAX);
    record->warn_below = read_decimal(row);
    record->grows = !skip_null(row);
    record->grow_to = record->grows ? read_integer(row) : 0;
    record->retired = read_boolean(row);
    record->revision = read_count(row);
    read_ranges(row, record);
    read_text(row, record->format, sizeof record->format);
    record->setbacks = read_count(row);
    record->setback_seconds = read_integer(row);
    record->setback_cause = (idmint_setback_cause)read_count_up_to(row, IDMINT_SETBACK_DECLARED);
    record->scoped = read_boolean(row);
    record->has_scopes = read_boolean(row);
}

static idmint_status call_on_name(store_connection *connection, statement asked, const char *name,
                                  row_reader *row, idmint_error *error)
{
    arguments given = {0};
    add_text(&given, name);
    return call(connection, asked, &given, row, error);
}

idmint_status postgres_load(store_connection *connection, const char *name, pool_record *record,
                            pool_counts *counts, idmint_error *error)
{
    statement asked = {
        .query = counts ? "SELECT (record).*, counts FROM idmint.load(current_user, $1, true)"
                        : "SELECT (record).*, counts FROM idmint.load(current_user, $1, false)",
        .repeatable = true};
    row_reader row;
    idmint_status status = call_on_name(connection, asked, name, &row, error);
    if (status != IDMINT_OK)
        return status;
    read_record(&row, record);
    if (counts)
        *counts = read_pool_counts(&row);
    return row_finish(&row, error);
}

/* For a query that gives a name in each row. The caller frees them. */
static idmint_status call_for_names(store_connection *connection, statement asked, arguments *given,
                                    char (**names)[IDMINT_NAME_SIZE], size_t *count,
                                    idmint_error *error)
{
    row_reader row;
    *names = NULL;
    *count = 0;
    idmint_status status = call(connection, asked, given, &row, error);
    if (status != IDMINT_OK)
        return status;
    size_t rows = (size_t)PQntuples(row.result);
    char(*found)[IDMINT_NAME_SIZE] = allocate_rows(&row, sizeof *found);
    for (; found && (size_t)row.row < rows; next_row(&row))
        read_text(&row, found[row.row], sizeof *found);
    status = row_finish(&row, error);
    if (status != IDMINT_OK) {
        free(found);
        return status;
    }
    *names = found;
    *count = rows;
    return IDMINT_OK;
}

idmint_status postgres_list(store_connection *connection, char (**names)[IDMINT_NAME_SIZE],
                            size_t *count, idmint_error *error)
{
    statement asked = {.query = "SELECT idmint.names(current_user)", .repeatable = true};
    return call_for_names(connection, asked, &(arguments){0}, names, count, error);
}

idmint_status postgres_drawers(store_connection *connection, const char *name,
                               char (**names)[IDMINT_NAME_SIZE], size_t *count, idmint_error *error)
{
    arguments given = {0};
    add_text(&given, name);
    statement asked = {.query = "SELECT idmint.drawers(current_user, $1)", .repeatable = true};
    return call_for_names(connection, asked, &given, names, count, error);
}

idmint_status postgres_drop(store_connection *connection, const char *name, idmint_error *error)
{
    statement asked = {.query = "SELECT idmint.drop_pool(current_user, $1, false)"};
    return call_on_name(connection, asked, name, NULL, error);
}

idmint_status postgres_forget(store_connection *connection, const char *name, idmint_error *error)
{
    statement asked = {.query = "SELECT idmint.drop_pool(current_user, $1, true)"};
    return call_on_name(connection, asked, name, NULL, error);
}

/* The first row is the pool's own, and each further one a scope's. */
static void read_image(row_reader *row, pool_image *image)
{
    while (skip_null(row)) {
    }
    read_contents(row, &image->contents);
    read_record(row, &image->record);
    uint64_t counts[2];
    read_counts(row, counts, 2);
    image->steps = counts[0];
    image->reused = counts[1];
    image->moves = read_moves(row);
    scope_list *scopes = &image->scopes;
    scopes->items = allocate_rows(row, sizeof *scopes->items);
    for (next_row(row); row->status == IDMINT_OK && row->row < PQntuples(row->result);
         next_row(row))
        read_scope(row, &scopes->items[scopes->count++]);
}

idmint_status postgres_dump(store_connection *connection, const char *name, bool retire,
                            pool_image *image, idmint_error *error)
{
    statement asked = {
        retire ? "SELECT idmint.retire(current_user, $1, true)"
               : "SELECT idmint.retire(current_user, $1, false)",
        "SELECT (part).name, (part).period, (part).dropped, (part).setbacks, "
        "(part).size, " CONTENTS(
            "(part).contents") ", (record).*, counts, moves FROM idmint.image(current_user, $1)",
        .repeatable = true};
    row_reader row;
    memset(image, 0, sizeof *image);
    idmint_status status = call_on_name(connection, asked, name, &row, error);
    if (status != IDMINT_OK)
        return status;
    read_image(&row, image);
    status = row_finish(&row, error);
    if (status != IDMINT_OK)
        image_free(image);
    return status;
}

idmint_status postgres_configure(store_connection *connection, const pool_record *record,
                                 setting_choice chosen, idmint_error *error)
{
    arguments given = pool_arguments(&record->reference);
    add_boolean(&given, chosen.alarm);
    add_decimal(&given, record->warn_below);
    add_boolean(&given, chosen.growth);
    add_optional(&given, record->grows, record->grow_to);
    statement asked = {.query = "SELECT idmint.configure(current_user, $1, $2, "
                                "CASE WHEN $3 THEN $4::numeric END, $5, $6)",
                       .repeatable = true};
    return call(connection, asked, &given, NULL, error);
}
