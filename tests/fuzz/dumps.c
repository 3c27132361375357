/* A dump. It is also tried with its checksum put right, which lets changes reach the store. */
#include "pool/transfer/dump.h"
#include "support/fuzz.h"
#include "support/memory_store.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static size_t read_input(void *context, char *out, size_t size)
{
    fuzz_input *input = context;
    size_t count = size < input->size ? size : input->size;
    memcpy(out, input->data, count);
    *input = (fuzz_input){input->data + count, input->size - count};
    return count;
}

static bool write_stream(void *stream, const char *data, size_t size)
{
    return fwrite(data, 1, size, stream) == size;
}

static int compare_runs(const void *one, const void *other)
{
    uint64_t left = ((const index_run *)one)->first, right = ((const index_run *)other)->first;
    return (left > right) - (left < right);
}

/* All that remains can be reserved, and holds no index twice and no excluded one. */
static void check_remaining(store_connection *connection, const pool_reference *pool,
                            const pool_contents *contents)
{
    pool_record record;
    pool_counts counts;
    reservation all;
    require(succeeds(scope_is_set(&pool->scope)
                         ? ledger_load_scope(connection, pool, &counts, NULL, &fuzz_error)
                         : ledger_load(connection, pool->name, &record, &counts, &fuzz_error)));
    if (counts.remaining == 0)
        return;
    require(succeeds(ledger_reserve(
        connection, pool, &(reserve_request){.least = counts.remaining, .most = counts.remaining},
        &all, &fuzz_error)));
    if (all.has_unplaced)
        return;
    require(all.indices.total == counts.remaining && all.remaining == 0);
    const index_run *runs = all.indices.items;
    qsort(all.indices.items, all.indices.count, sizeof *runs, compare_runs);
    for (size_t i = 0; i < all.indices.count; i++) {
        require(i == 0 || runs[i - 1].first + runs[i - 1].count <= runs[i].first);
        for (size_t j = 0; j < contents->excluded.count; j++)
            require(contents->excluded.items[j] - runs[i].first >= runs[i].count);
    }
    runs_free(&all.indices);
    progress_free(&all.report.progress);
}

/* Leaves out what a setback changes: the order of the fresh runs, and what is deferred. */
static void flatten(pool_image *image)
{
    run_list fresh = {0};
    require(succeeds(fresh_indices(&image->contents.fresh, &fresh, &fuzz_error)));
    runs_free(&image->contents.fresh.waiting);
    image->contents.fresh = (fresh_runs){.waiting = fresh};
    require(
        succeeds(runs_push_all(&image->contents.returned, &image->contents.deferred, &fuzz_error)));
    runs_sort(&image->contents.returned);
    runs_free(&image->contents.deferred);
}

static void check_round_trip(idmint_store *store, pool_image *image)
{
    const char *name = image->record.reference.name;
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    require(succeeds(idmint_pool_dump(store, name, false, write_stream, stream, &fuzz_error)));
    require(fclose(stream) == 0);

    idmint_store *other;
    store_connection *connection = &memory_store_open(&other)->ledger.connection;
    pool_image copy;
    require(succeeds(idmint_pool_restore(other, read_input, &(fuzz_input){(uint8_t *)text, size},
                                         NULL, &fuzz_error)));
    require(succeeds(ledger_dump(connection, name, false, &copy, &fuzz_error)));
    flatten(image);
    flatten(&copy);
    bool has_grown = image->record.grows && copy.record.range_count > image->record.range_count;
    require(has_grown || same_image(image, &copy));
    image_free(&copy);
    idmint_store_close(other);
    free(text);
}

static void try_dump(fuzz_input input)
{
    idmint_store *store;
    memory_store *memory = memory_store_open(&store);
    idmint_restore_report report = IDMINT_RESTORE_REPORT;
    idmint_status status =
        outcome(idmint_pool_restore(store, read_input, &input, &report, &fuzz_error));
    if (status == IDMINT_OK) {
        pool_image image;
        require(succeeds(
            ledger_dump(&memory->ledger.connection, report.name, false, &image, &fuzz_error)));
        check_round_trip(store, &image);
        pool_reference pool = image.record.reference;
        if (!image.record.has_scopes)
            check_remaining(&memory->ledger.connection, &pool, &image.contents);
        for (size_t i = 0; i < image.scopes.count; i++) {
            const scope_image *scope = &image.scopes.items[i];
            snprintf(pool.scope.text, sizeof pool.scope.text, "%s", scope->text);
            pool.scope.period = scope->period;
            check_remaining(&memory->ledger.connection, &pool, &scope->contents);
        }
        image_free(&image);
    } else {
        require((status == IDMINT_DAMAGED || status == IDMINT_TOO_NEW) && memory->head.size == 0);
    }
    idmint_store_close(store);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    try_dump((fuzz_input){data, size});
    json_t *document = json_loadb((const char *)data, size, 0, NULL);
    char checksum[CHECKSUM_TEXT_SIZE];
    if (json_is_object(document)) {
        require(succeeds(dump_checksum(document, checksum, &fuzz_error)));
        json_object_set_new(document, "checksum", json_string(checksum));
        char *text = json_dumps(document, 0);
        try_dump((fuzz_input){(uint8_t *)text, strlen(text)});
        free(text);
    }
    json_decref(document);
    return 0;
}
