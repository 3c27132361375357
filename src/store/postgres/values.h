/* The arguments and results of queries, in PostgreSQL's binary form. */
#ifndef IDMINT_STORE_POSTGRES_VALUES_H
#define IDMINT_STORE_POSTGRES_VALUES_H

#include "store/store.h"

#include <libpq-fe.h>

enum { MOST_ARGUMENTS = 20 };

/* All zeros is an empty list. A failure to add one is kept, and fails the call that takes it. */
typedef struct {
    int count;
    Oid types[MOST_ARGUMENTS];
    char *values[MOST_ARGUMENTS];
    int lengths[MOST_ARGUMENTS];
    size_t elements; /* in all the arrays; a call with more gets more time */
    idmint_status status;
} arguments;

/* This keeps a call well below the server's limit of 1 GB for a message. */
enum { MOST_ELEMENTS = 30000000 };

void add_text(arguments *list, const char *text);
void add_bytes(arguments *list, const void *bytes, size_t size);
void add_boolean(arguments *list, bool value);
void add_integer(arguments *list, int64_t value);
/* A count or an index. One above 2^63 - 1 goes as that, which is more than any pool has. */
void add_count(arguments *list, uint64_t value);
/* As text, for a number that must keep all 64 bits. */
void add_decimal(arguments *list, uint64_t value);
/* NULL unless `present`. */
void add_optional(arguments *list, bool present, int64_t value);
void add_integers(arguments *list, const int64_t *items, size_t count);
void add_indices(arguments *list, const index_list *indices);
void add_runs(arguments *list, const run_list *runs);
void add_moves(arguments *list, const move_list *moves);
/* For a call that writes a row for each of `count` values, which takes several times as long as
 * passing them. Call it after the last array is added. */
static inline void allow_time_for_rows(arguments *list, uint64_t count)
{
    list->elements += 3 * count;
}
/* The name and the identity. */
arguments pool_arguments(const pool_reference *pool);
/* Wipes them, since one may be a key. */
void arguments_free(arguments *list);

/* Reads the columns of a row in turn. The first failure is kept, and later reads give zeros. */
typedef struct {
    PGresult *result;
    int row, column;
    idmint_status status;
} row_reader;

/* An array with an item for each row of the result, or NULL. */
void *allocate_rows(row_reader *row, size_t item_size);
void next_row(row_reader *row);
/* Whether the next column is NULL, which is then passed over. */
bool skip_null(row_reader *row);
bool read_boolean(row_reader *row);
int64_t read_integer(row_reader *row);
uint64_t read_count(row_reader *row);
uint64_t read_count_up_to(row_reader *row, int64_t most);
uint64_t read_decimal(row_reader *row);
void read_bytes(row_reader *row, void *out, size_t size);
void read_text(row_reader *row, char *out, size_t size);
value_list read_integers(row_reader *row);
/* An array of exactly `count` numbers. */
void read_counts(row_reader *row, uint64_t *out, size_t count);
index_list read_indices(row_reader *row);
/* NULL is no runs. `joined` joins those that follow straight on. */
run_list read_runs(row_reader *row, bool joined);
move_list read_moves(row_reader *row);
/* For a value that was read well and makes no sense. */
void note_damage(row_reader *row);
/* Frees the result, and reports what went wrong in reading it. */
idmint_status row_finish(row_reader *row, idmint_error *error);

#endif
