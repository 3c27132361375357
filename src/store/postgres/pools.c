/* Operations on whole pools. */
#include "store/postgres/pools.h"

#include "base/minmax.h"
#include "store/postgres/operations.h"

#include <stdlib.h>
#include <string.h>

/* A pool of codes has this added to its permutation's version; see the schema's codes.sql. */
enum { CODES_MARK = 1000 };

#define RECORD_COLUMNS                                                                             \
    "name, identity, key, permutation_version, warn_below::text, grow_to, retired, revision, "     \
    "mins, maxes, format"
#define FROM_POOLS " FROM idmint.pool LEFT JOIN idmint.code_format ON pool_id = id"
#define IMAGE_ARGUMENTS "$1, $2, $3, $4, $5::numeric, $6, $7, $8, $9, $10, $11, $12, $13, $14"

static void add_settings(arguments *given, const pool_record *record)
{
    add_decimal(given, record->warn_below);
    add_optional(given, record->grows, record->grow_to);
}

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

static uint64_t size_of(const pool_record *record)
{
    uint64_t size = 0;
    for (size_t i = 0; i < record->range_count; i++)
        size += (uint64_t)record->ranges[i].max - (uint64_t)record->ranges[i].min + 1;
    return size;
}

/* The schema has one fresh run, which ends with the pool. Any other counts as returned there. */
static idmint_status flatten(const pool_image *image, uint64_t *cursor, run_list *returned,
                             idmint_error *error)
{
    run_list excluded = {0};
    idmint_status status = fresh_indices(&image->fresh, returned, error);
    *cursor = size_of(&image->record);
    if (returned->count > 0 && run_end(returned->items[returned->count - 1]) == *cursor) {
        index_run last = returned->items[--returned->count];
        returned->total -= last.count;
        *cursor = last.first;
    }
    for (size_t i = 0; status == IDMINT_OK && returned->count && i < image->excluded.count; i++)
        status = runs_append(&excluded, image->excluded.items[i], 1, error);
    if (status == IDMINT_OK)
        status = runs_subtract(returned, &excluded, error);
    if (status == IDMINT_OK)
        status = runs_push_all(returned, &image->returned, error);
    if (status == IDMINT_OK)
        status = runs_push_all(returned, &image->deferred, error);
    runs_sort(returned);
    runs_free(&excluded);
    return status;
}

idmint_status postgres_create(store_connection *connection, const pool_image *image,
                              pool_origin origin, idmint_error *error)
{
    (void)origin;
    uint64_t cursor;
    run_list returned = {0};
    idmint_status status = flatten(image, &cursor, &returned, error);
    if (status != IDMINT_OK) {
        runs_free(&returned);
        return status;
    }
    const pool_record *record = &image->record;
    arguments given = pool_arguments(&record->reference);
    add_bytes(&given, record->key, sizeof record->key);
    add_count(&given, record->permutation_version);
    add_settings(&given, record);
    add_ranges(&given, record);
    add_count(&given, cursor);
    add_indices(&given, &image->excluded);
    add_integers(&given, image->outside.items, image->outside.count);
    add_runs(&given, &returned);
    runs_free(&returned);
    add_runs(&given, &image->released);
    add_boolean(&given, record->retired);
    add_text(&given, record->format);
    allow_time_for_rows(&given, image->released.total);
    statement asked = {.query =
                           "SELECT CASE $15 WHEN '' THEN idmint.create_pool(" IMAGE_ARGUMENTS ") "
                           "ELSE idmint.create_code_pool($15, " IMAGE_ARGUMENTS ") END"};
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
    if (record->permutation_version > CODES_MARK) {
        record->permutation_version -= CODES_MARK;
        read_text(row, record->format, sizeof record->format);
    } else if (!skip_null(row)) {
        note_damage(row);
    }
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
    statement asked = {ENTER_POOL,
                       counts ? "SELECT " RECORD_COLUMNS ", counts.*" FROM_POOLS
                                ", idmint.counts(pool) WHERE name = $1"
                              : "SELECT " RECORD_COLUMNS FROM_POOLS " WHERE name = $1",
                       .repeatable = true,
                       .keyless_query = "SELECT " RECORD_COLUMNS
                                        ", cursor, excluded, outside, unused, released, remaining "
                                        "FROM idmint.load_for(current_user, $1) AS pool"};
    row_reader row;
    idmint_status status = call_on_name(connection, asked, name, &row, error);
    if (status != IDMINT_OK)
        return status;
    read_record(&row, record);
    if (counts) {
        read_count(&row);
        counts->excluded = read_count(&row);
        counts->outside = read_count(&row);
        counts->returned = read_count(&row);
        counts->released = read_count(&row);
        counts->remaining = read_count(&row);
    }
    return row_finish(&row, error);
}

idmint_status call_for_names(store_connection *connection, statement asked, arguments *given,
                             char (**names)[IDMINT_NAME_SIZE], size_t *count, idmint_error *error)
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
    statement asked = {.query = "SELECT name FROM idmint.pool ORDER BY name",
                       .repeatable = true,
                       .keyless_query = "SELECT idmint.list_for(current_user)"};
    return call_for_names(connection, asked, &(arguments){0}, names, count, error);
}

idmint_status postgres_drop(store_connection *connection, const char *name, idmint_error *error)
{
    statement asked = {.query = "SELECT idmint.drop_pool($1)"};
    return call_on_name(connection, asked, name, NULL, error);
}

idmint_status postgres_dump(store_connection *connection, const char *name, bool retire,
                            pool_image *image, idmint_error *error)
{
    /* An earlier call may have retired the pool, and given up waiting for the standby. */
    statement asked = {retire ? "SELECT idmint.retire($1) "
                                "FROM set_config('idmint_session.knows_codes', 'yes', true)"
                              : "SELECT idmint.make_durable() "
                                "FROM idmint.enter($1, NULL, 'read') WHERE retired",
                       "SELECT " RECORD_COLUMNS ", image.*" FROM_POOLS
                       ", idmint.image(pool) WHERE name = $1",
                       .repeatable = true};
    row_reader row;
    memset(image, 0, sizeof *image);
    idmint_status status = call_on_name(connection, asked, name, &row, error);
    if (status != IDMINT_OK)
        return status;
    read_record(&row, &image->record);
    uint64_t cursor = read_count(&row), size = size_of(&image->record);
    image->fresh.current = (index_run){cursor, size - smaller(cursor, size)};
    image->excluded = read_indices(&row);
    image->outside = read_integers(&row);
    image->returned = read_runs(&row);
    image->released = read_runs(&row);
    status = row_finish(&row, error);
    if (status != IDMINT_OK)
        image_free(image);
    return status;
}

/* idmint.enter gives the row once other changes are done, and holds them up until the commit. */
idmint_status postgres_configure(store_connection *connection, const pool_record *record,
                                 setting_choice chosen, idmint_error *error)
{
    arguments given = pool_arguments(&record->reference);
    add_settings(&given, record);
    add_boolean(&given, chosen.alarm);
    add_boolean(&given, chosen.growth);
    statement asked = {.query = "SELECT idmint.configure($1, $2, "
                                "CASE WHEN $5 THEN $3::numeric ELSE warn_below END, "
                                "CASE WHEN $6 THEN $4 ELSE grow_to END) "
                                "FROM idmint.enter($1, $2, 'change')",
                       .repeatable = true};
    return call(connection, asked, &given, NULL, error);
}
