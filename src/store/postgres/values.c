#include "store/postgres/values.h"

#include "base/error.h"

#include <endian.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BOOLEAN_TYPE = 16, BYTES_TYPE = 17, INTEGER_TYPE = 20, TEXT_TYPE = 25, ARRAY_TYPE = 1016 };
/* An array starts with its dimensions, a flag for NULLs, its type, its length and its first
 * subscript. Each element has its size before it. */
enum { ARRAY_HEADER = 20, ARRAY_ELEMENT = 12 };

static char *put_32(char *out, uint32_t value)
{
    value = htobe32(value);
    return mempcpy(out, &value, sizeof value);
}

static char *put_64(char *out, uint64_t value)
{
    value = htobe64(value);
    return mempcpy(out, &value, sizeof value);
}

static int64_t get_64(const char *bytes)
{
    uint64_t value;
    memcpy(&value, bytes, sizeof value);
    return (int64_t)be64toh(value);
}

/* Gives the room for the value, or NULL. */
static char *add(arguments *list, Oid type, size_t size)
{
    char *value = malloc(size + 1);
    if (!value)
        list->status = IDMINT_NO_MEMORY;
    list->types[list->count] = type;
    list->lengths[list->count] = (int)size;
    return list->values[list->count++] = value;
}

static void add_copy(arguments *list, Oid type, const void *bytes, size_t size)
{
    char *value = add(list, type, size);
    if (value)
        memcpy(value, bytes, size);
}

void add_text(arguments *list, const char *text)
{
    add_copy(list, TEXT_TYPE, text, strlen(text));
}

void add_bytes(arguments *list, const void *bytes, size_t size)
{
    add_copy(list, BYTES_TYPE, bytes, size);
}

void add_boolean(arguments *list, bool value)
{
    add_copy(list, BOOLEAN_TYPE, &(uint8_t){value}, 1);
}

void add_integer(arguments *list, int64_t value)
{
    add_copy(list, INTEGER_TYPE, &(uint64_t){htobe64((uint64_t)value)}, sizeof value);
}

static uint64_t clamped(uint64_t count)
{
    return count < INT64_MAX ? count : INT64_MAX;
}

void add_count(arguments *list, uint64_t value)
{
    add_integer(list, (int64_t)clamped(value));
}

void add_decimal(arguments *list, uint64_t value)
{
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRIu64, value);
    add_text(list, digits);
}

void add_optional(arguments *list, bool present, int64_t value)
{
    if (present)
        add_integer(list, value);
    else
        list->types[list->count++] = INTEGER_TYPE;
}

/* Gives the room for the elements, or NULL. */
static char *add_array(arguments *list, size_t count)
{
    list->elements += count;
    if (list->elements > MOST_ELEMENTS) {
        list->status = IDMINT_OUT_OF_RANGE;
        return NULL;
    }
    char *out = add(list, ARRAY_TYPE, ARRAY_HEADER + count * ARRAY_ELEMENT);
    const uint32_t header[] = {1, 0, INTEGER_TYPE, (uint32_t)count, 1};
    for (size_t i = 0; out && i < sizeof header / sizeof header[0]; i++)
        out = put_32(out, header[i]);
    return out;
}

static char *put_element(char *out, uint64_t value)
{
    return put_64(put_32(out, sizeof value), value);
}

void add_integers(arguments *list, const int64_t *items, size_t count)
{
    char *out = add_array(list, count);
    for (size_t i = 0; out && i < count; i++)
        out = put_element(out, (uint64_t)items[i]);
}

void add_indices(arguments *list, const index_list *indices)
{
    char *out = add_array(list, indices->count);
    for (size_t i = 0; out && i < indices->count; i++)
        out = put_element(out, clamped(indices->items[i]));
}

void add_runs(arguments *list, const run_list *runs)
{
    char *out = add_array(list, runs->count * 2);
    for (size_t i = 0; out && i < runs->count; i++)
        out = put_element(put_element(out, runs->items[i].first), runs->items[i].count);
}

void add_moves(arguments *list, const move_list *moves)
{
    char *out = add_array(list, moves->count * 2);
    for (size_t i = 0; out && i < moves->count; i++)
        out = put_element(put_element(out, moves->items[i].size), moves->items[i].chance);
}

arguments pool_arguments(const pool_reference *pool)
{
    arguments list = {0};
    add_text(&list, pool->name);
    add_bytes(&list, pool->identity, sizeof pool->identity);
    return list;
}

void arguments_free(arguments *list)
{
    for (int i = 0; i < list->count; i++) {
        if (list->values[i] && list->types[i] == BYTES_TYPE)
            explicit_bzero(list->values[i], (size_t)list->lengths[i]);
        free(list->values[i]);
    }
}

void *allocate_rows(row_reader *row, size_t item_size)
{
    void *items = calloc((size_t)PQntuples(row->result) + 1, item_size);
    if (!items)
        row->status = IDMINT_NO_MEMORY;
    return items;
}

void next_row(row_reader *row)
{
    row->row++;
    row->column = 0;
}

void note_damage(row_reader *row)
{
    if (row->status == IDMINT_OK)
        row->status = IDMINT_DAMAGED;
}

static bool has_column(const row_reader *row)
{
    return row->status == IDMINT_OK && row->row < PQntuples(row->result) &&
           row->column < PQnfields(row->result);
}

bool skip_null(row_reader *row)
{
    bool null = has_column(row) && PQgetisnull(row->result, row->row, row->column);
    row->column += null;
    return null;
}

/* Gives the next column if its size is within the bounds, or else NULL. */
static const char *next_column(row_reader *row, size_t least, size_t most, size_t *size)
{
    if (!skip_null(row) && has_column(row)) {
        *size = (size_t)PQgetlength(row->result, row->row, row->column);
        if (*size >= least && *size <= most)
            return PQgetvalue(row->result, row->row, row->column++);
    }
    note_damage(row);
    return NULL;
}

void read_bytes(row_reader *row, void *out, size_t size)
{
    const char *value = next_column(row, size, size, &(size_t){0});
    if (value)
        memcpy(out, value, size);
    else
        memset(out, 0, size);
}

void read_text(row_reader *row, char *out, size_t size)
{
    size_t length;
    const char *value = next_column(row, 0, size - 1, &length);
    memset(out, 0, size);
    if (value)
        memcpy(out, value, length);
}

bool read_boolean(row_reader *row)
{
    uint8_t value;
    read_bytes(row, &value, sizeof value);
    return value;
}

int64_t read_integer(row_reader *row)
{
    char bytes[sizeof(int64_t)];
    read_bytes(row, bytes, sizeof bytes);
    return get_64(bytes);
}

uint64_t read_count_up_to(row_reader *row, int64_t most)
{
    int64_t value = read_integer(row);
    if (value < 0 || value > most)
        note_damage(row);
    return (uint64_t)value;
}

uint64_t read_count(row_reader *row)
{
    return read_count_up_to(row, INT64_MAX);
}

uint64_t read_decimal(row_reader *row)
{
    char digits[24];
    read_text(row, digits, sizeof digits);
    if (digits[strspn(digits, "0123456789")])
        note_damage(row);
    return strtoull(digits, NULL, 10);
}

value_list read_integers(row_reader *row)
{
    size_t size;
    const char *array = next_column(row, 0, SIZE_MAX, &size);
    if (!array || size <= ARRAY_HEADER)
        return (value_list){0};
    static const char one_dimension_and_no_null[8] = {0, 0, 0, 1};
    size_t count = (size - ARRAY_HEADER) / ARRAY_ELEMENT;
    if (count == 0 || memcmp(array, one_dimension_and_no_null, 8) != 0) {
        note_damage(row);
        return (value_list){0};
    }
    int64_t *items = calloc(count, sizeof *items);
    if (!items) {
        row->status = IDMINT_NO_MEMORY;
        return (value_list){0};
    }
    for (size_t i = 0; i < count; i++)
        items[i] = get_64(array + ARRAY_HEADER + i * ARRAY_ELEMENT + sizeof(uint32_t));
    return (value_list){items, count};
}

index_list read_indices(row_reader *row)
{
    value_list values = read_integers(row);
    for (size_t i = 0; i < values.count; i++)
        if (values.items[i] < 0)
            note_damage(row);
    return (index_list){(uint64_t *)values.items, values.count};
}

void read_counts(row_reader *row, uint64_t *out, size_t count)
{
    index_list numbers = read_indices(row);
    if (numbers.count != count)
        note_damage(row);
    for (size_t i = 0; i < count; i++)
        out[i] = i < numbers.count ? numbers.items[i] : 0;
    free(numbers.items);
}

run_list read_runs(row_reader *row, bool joined)
{
    if (skip_null(row))
        return (run_list){0};
    index_list numbers = read_indices(row);
    run_list runs = {0};
    for (size_t i = 0; row->status == IDMINT_OK && i + 1 < numbers.count; i += 2) {
        uint64_t first = numbers.items[i], count = numbers.items[i + 1];
        if (first + count > INT64_MAX || runs.total + count > INT64_MAX)
            note_damage(row);
        else
            row->status = joined ? runs_append(&runs, first, count, NULL)
                                 : runs_push(&runs, (index_run){first, count}, NULL);
    }
    free(numbers.items);
    return runs;
}

move_list read_moves(row_reader *row)
{
    index_list numbers = read_indices(row);
    move_list moves = {calloc(numbers.count / 2 + 1, sizeof *moves.items), 0};
    if (!moves.items)
        row->status = IDMINT_NO_MEMORY;
    for (size_t i = 0; moves.items && i + 1 < numbers.count; i += 2)
        moves.items[moves.count++] = (scope_move){numbers.items[i], numbers.items[i + 1]};
    free(numbers.items);
    return moves;
}

idmint_status row_finish(row_reader *row, idmint_error *error)
{
    PQclear(row->result);
    if (row->status == IDMINT_NO_MEMORY)
        return fail_memory(error);
    if (row->status != IDMINT_OK)
        return fail(error, IDMINT_DAMAGED,
                    "the schema idmint in PostgreSQL holds something that idmint did not write");
    return IDMINT_OK;
}
