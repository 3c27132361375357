/* A letter that chooses an operation of the PostgreSQL store, and then the server's reply: the
 * number of columns, and each value after its length, which is 255 for NULL. After 'u' comes a URI
 * instead. The files of the store that connect are not linked in. */
#include "store/postgres/call.h"
#include "store/postgres/location.h"
#include "store/postgres/operations.h"
#include "support/fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_COLUMNS = 40, NULL_LENGTH = 255 };

static fuzz_input reply;
static const pool_reference pool = {.name = "orders", .identity = "an identity"};

static PGresult *take_result(void)
{
    PGresAttDesc columns[MOST_COLUMNS] = {0};
    int width = (int)(take_number(&reply, 1) % MOST_COLUMNS);
    PGresult *result = PQmakeEmptyPGresult(NULL, PGRES_TUPLES_OK);
    require(result && PQsetResultAttrs(result, width, columns));
    for (int cell = 0; width > 0 && reply.size > 0; cell++) {
        size_t length = take_number(&reply, 1);
        bool null = length == NULL_LENGTH || length > reply.size;
        require(PQsetvalue(result, cell / width, cell % width, null ? NULL : (char *)reply.data,
                           (int)length));
        if (!null)
            reply = (fuzz_input){reply.data + length, reply.size - length};
    }
    return result;
}

idmint_status call(store_connection *connection, statement asked, arguments *given, row_reader *row,
                   idmint_error *error)
{
    (void)connection, (void)asked, (void)error;
    arguments_free(given);
    if (row)
        *row = (row_reader){.result = take_result()};
    return IDMINT_OK;
}

static void check_runs(const run_list *runs)
{
    uint64_t total = 0;
    for (size_t i = 0; i < runs->count; i++) {
        total += runs->items[i].count;
        require(total <= INT64_MAX && runs->items[i].first + runs->items[i].count <= INT64_MAX);
    }
    require(total == runs->total);
}

static void check_record(const pool_record *record)
{
    require(memchr(record->reference.name, 0, IDMINT_NAME_SIZE));
    require(record->range_count <= IDMINT_MOST_RANGES);
}

static void read_pool(bool whole)
{
    pool_image image;
    if (!whole) {
        if (succeeds(postgres_load(NULL, pool.name, &image.record, &(pool_counts){0}, &fuzz_error)))
            check_record(&image.record);
    } else if (succeeds(postgres_dump(NULL, pool.name, false, &image, &fuzz_error))) {
        check_record(&image.record);
        check_runs(&image.contents.returned);
        check_runs(&image.contents.released);
        for (size_t i = 0; i < image.scopes.count; i++)
            check_runs(&image.scopes.items[i].contents.fresh.waiting);
        image_free(&image);
    }
}

static void read_lists(bool of_claims)
{
    char(*names)[IDMINT_NAME_SIZE] = NULL;
    claim_record *claims = NULL;
    size_t count;
    if (!succeeds(of_claims ? postgres_claims(NULL, "hosts-36-2", &claims, &count, &fuzz_error)
                            : postgres_list(NULL, &names, &count, &fuzz_error)))
        return;
    check_and_free_list(of_claims, names, claims, count);
}

static void reserve(void)
{
    reservation taken;
    if (!succeeds(postgres_reserve(NULL, &pool, &(reserve_request){.least = 5, .most = 1000},
                                   &taken, &fuzz_error)))
        return;
    require(taken.behind || taken.has_unplaced || taken.indices.total >= 5);
    require(taken.indices.total <= 1000);
    check_runs(&taken.indices);
    runs_free(&taken.indices);
    progress_free(&taken.report.progress);
}

static void ask_about_indices(uint64_t letter)
{
    index_state state;
    value_list values;
    scope_rows rows;
    bool stale;
    if (letter == 's') {
        if (succeeds(postgres_list_scopes(NULL, &pool, &(scope_query){0}, &rows, &fuzz_error)))
            free(rows.items);
    } else if (letter == 'w') {
        require(!succeeds(postgres_locate(NULL, &pool, 7, &state, &fuzz_error)) ||
                state <= INDEX_PASSED);
    } else if (letter == 'o') {
        if (succeeds(postgres_outside(NULL, &pool, (idmint_range){1, 9}, &values, &fuzz_error)))
            free(values.items);
    } else if (letter == 'x') {
        outcome(postgres_exclude(NULL, &pool, 1, &(exclusion){0}, &(exclusion_counts){0}, &stale,
                                 &fuzz_error));
    } else {
        outcome(postgres_release(NULL, &pool, &(index_list){0}, &(uint64_t){0}, &fuzz_error));
    }
}

/* The line is the part after the scheme. Its "$" becomes a password, in a place where one belongs.
 * Whatever else it holds, the password is in no message, nor in anything that one may quote. */
static void check_secrecy(const char *line)
{
    const char *place = strchr(line, '$');
    if (!place || strstr(line, "orse") || strchr(line, '%'))
        return;
    const char *colon = strchr(line, ':');
    bool after_user =
        colon && colon < place && strchr(place, '@') && line + strcspn(line, "@/?[") > colon;
    bool after_name = place - line >= 9 && strncmp(place - 9, "password=", 9) == 0;
    char *location;
    bool quotable;
    require(asprintf(&location, "postgresql://%.*s%s%s", (int)(place - line), line,
                     after_user || after_name ? "horse" : "", place + 1) > 0);
    if (!succeeds(validate_location(location, &quotable, &fuzz_error))) {
        require(!strstr(fuzz_error.message, "horse"));
    } else if (quotable) {
        PQconninfoOption *options = PQconninfoParse(location, NULL);
        require(options);
        for (const PQconninfoOption *option = options; option->keyword; option++)
            require(!option->val || *option->dispchar == '*' || !strstr(option->val, "horse"));
        PQconninfoFree(options);
    }
    free(location);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    reply = (fuzz_input){data, size};
    uint64_t letter = take_number(&reply, 1);
    if (letter == 'u') {
        char *line = take_line(&reply);
        check_secrecy(line);
        free(line);
    } else if (letter == 'p' || letter == 'd') {
        read_pool(letter == 'd');
    } else if (letter == 'l' || letter == 'h') {
        read_lists(letter == 'h');
    } else if (letter == 'r') {
        reserve();
    } else {
        ask_about_indices(letter);
    }
    return 0;
}
