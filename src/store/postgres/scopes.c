/* Operations on the scopes of a pool, and the contents that a dump holds. */
#include "store/postgres/scopes.h"

#include "base/error.h"
#include "store/postgres/call.h"
#include "store/postgres/operations.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Lines of scopes count as a value for each so many bytes, in the limits of size and time. */
enum { BYTES_FOR_VALUE = 16 };

static void add_key(arguments *given, const scope_key *scope)
{
    add_bytes(given, scope->text, strlen(scope->text));
    add_integer(given, scope->period);
}

arguments scope_arguments(const pool_reference *pool)
{
    arguments given = pool_arguments(pool);
    add_key(&given, &pool->scope);
    return given;
}

static void print_runs(FILE *out, const run_list *runs, bool follows)
{
    for (size_t i = 0; i < runs->count; i++)
        fprintf(out, "%s%" PRIu64 ",%" PRIu64, i || follows ? "," : "", runs->items[i].first,
                runs->items[i].count);
}

/* Ends one array and starts the next, within a row within a row. */
static const char next_array[] = "}\"\",\"\"{";

static void print_scope(FILE *out, const scope_image *scope)
{
    const pool_contents *contents = &scope->contents;
    fputs("(\\\\x", out);
    for (const char *one = scope->text; *one; one++)
        fprintf(out, "%02x", (unsigned char)*one);
    fprintf(out, ",%" PRId32 ",%d,%" PRIu64 ",%" PRIu64 ",\"(\"\"{%" PRIu64 ",%" PRIu64,
            scope->period, scope->dropped, scope->moves, scope->size, contents->fresh.current.first,
            contents->fresh.current.count);
    print_runs(out, &contents->fresh.waiting, true);
    fputs(next_array, out);
    for (size_t i = 0; i < contents->excluded.count; i++)
        fprintf(out, "%s%" PRIu64, i ? "," : "", contents->excluded.items[i]);
    fputs(next_array, out);
    for (size_t i = 0; i < contents->outside.count; i++)
        fprintf(out, "%s%" PRId64, i ? "," : "", contents->outside.items[i]);
    const run_list lists[] = {contents->returned, contents->deferred, contents->released};
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++) {
        fputs(next_array, out);
        print_runs(out, &lists[i], false);
    }
    fputs("}\"\")\")\n", out);
}

void add_scopes(arguments *given, const scope_list *scopes)
{
    char *lines = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&lines, &size);
    for (size_t i = 0; out && i < scopes->count; i++)
        print_scope(out, &scopes->items[i]);
    bool is_whole = out && !ferror(out);
    if (!out || fclose(out) != 0 || !is_whole || !lines)
        given->status = IDMINT_NO_MEMORY;
    else if (size / BYTES_FOR_VALUE > MOST_ELEMENTS)
        given->status = IDMINT_OUT_OF_RANGE;
    else
        add_text(given, lines);
    allow_time_for_rows(given, size / BYTES_FOR_VALUE);
    free(lines);
}

void read_contents(row_reader *row, pool_contents *contents)
{
    uint64_t current[2];
    read_counts(row, current, 2);
    contents->fresh = (fresh_runs){{current[0], current[1]}, read_runs(row, false)};
    contents->excluded = read_indices(row);
    contents->outside = read_integers(row);
    contents->returned = read_runs(row, true);
    contents->deferred = read_runs(row, true);
    contents->released = read_runs(row, true);
}

static scope_key read_key(row_reader *row)
{
    scope_key key;
    read_text(row, key.text, sizeof key.text);
    key.period = (idmint_date)read_count_up_to(row, INT32_MAX);
    return key;
}

void read_scope(row_reader *row, scope_image *scope)
{
    scope_key key = read_key(row);
    scope->text = strdup(key.text);
    if (!scope->text)
        row->status = IDMINT_NO_MEMORY;
    scope->period = key.period;
    scope->dropped = read_boolean(row);
    scope->moves = read_count(row);
    scope->size = read_count(row);
    read_contents(row, &scope->contents);
}

pool_counts read_pool_counts(row_reader *row)
{
    uint64_t found[6];
    read_counts(row, found, 6);
    return (pool_counts){found[0], found[1], found[2], found[3], found[4], found[5]};
}

idmint_status postgres_load_scope(store_connection *connection, const pool_reference *pool,
                                  pool_counts *counts, pool_contents *contents, idmint_error *error)
{
    arguments given = scope_arguments(pool);
    add_boolean(&given, contents);
    statement asked = {
        .query = "SELECT counts, " CONTENTS("contents") " FROM idmint.load_scope("
                                                        "current_user, $1, $2, " SCOPE ", $5)",
        .repeatable = true};
    row_reader row;
    if (contents)
        *contents = (pool_contents){0};
    idmint_status status = call(connection, asked, &given, &row, error);
    if (status != IDMINT_OK)
        return status;
    pool_counts found = read_pool_counts(&row);
    if (counts)
        *counts = found;
    if (contents)
        read_contents(&row, contents);
    status = row_finish(&row, error);
    if (status != IDMINT_OK && contents)
        contents_free(contents);
    return status;
}

idmint_status postgres_list_scopes(store_connection *connection, const pool_reference *pool,
                                   const scope_query *query, scope_rows *out, idmint_error *error)
{
    arguments given = pool_arguments(pool);
    add_key(&given, &query->after);
    add_integer(&given, query->earliest_period);
    add_optional(&given, query->remaining_below <= INT64_MAX, (int64_t)query->remaining_below);
    add_count(&given, query->most);
    statement asked = {.query = "SELECT * FROM idmint.list_scopes(current_user, $1, $2, " SCOPE
                                ", idmint.to_date($5), $6, $7)",
                       .repeatable = true};
    row_reader row;
    *out = (scope_rows){0};
    idmint_status status = call(connection, asked, &given, &row, error);
    if (status != IDMINT_OK)
        return status;
    scope_rows found = {allocate_rows(&row, sizeof *found.items), (size_t)PQntuples(row.result)};
    for (; found.items && (size_t)row.row < found.count; next_row(&row)) {
        found.items[row.row].key = read_key(&row);
        found.items[row.row].remaining = read_count(&row);
    }
    status = row_finish(&row, error);
    if (status == IDMINT_OK)
        *out = found;
    else
        free(found.items);
    return status;
}

idmint_status postgres_drop_scope(store_connection *connection, const pool_reference *pool,
                                  bool forget, idmint_error *error)
{
    arguments given = scope_arguments(pool);
    add_boolean(&given, forget);
    statement asked = {.query = "SELECT idmint.drop_scope(current_user, $1, $2, " SCOPE ", $5)"};
    return call(connection, asked, &given, NULL, error);
}
