#include "support/memory_store.h"

#include "base/error.h"
#include "support/fuzz.h"

#include <stdlib.h>
#include <string.h>

static idmint_status begin(ledger_store *ledger, const char *name, ledger_intent intent,
                           unsigned attempt, stored_head *head, idmint_error *error)
{
    (void)name, (void)intent, (void)attempt, (void)error;
    *head = ((memory_store *)ledger)->head;
    return IDMINT_OK;
}

static uint8_t *copy_of(const uint8_t *bytes, size_t size)
{
    uint8_t *copy = malloc(size ? size : 1);
    require(copy);
    return memcpy(copy, bytes, size);
}

static idmint_status read_page(ledger_store *ledger, uint64_t number, uint8_t **bytes, size_t *size,
                               idmint_error *error)
{
    (void)error;
    memory_page page =
        number < MOST_PAGES ? ((memory_store *)ledger)->pages[number] : (memory_page){0};
    *bytes = page.bytes ? copy_of(page.bytes, page.size) : NULL;
    *size = page.size;
    return IDMINT_OK;
}

static idmint_status write_page(ledger_store *ledger, uint64_t number, const uint8_t *bytes,
                                size_t size, idmint_error *error)
{
    memory_store *memory = (memory_store *)ledger;
    if (number >= MOST_PAGES)
        return fail(error, IDMINT_SYSTEM, "the store is full");
    free(memory->pages[number].bytes);
    memory->pages[number] = (memory_page){copy_of(bytes, size), size};
    if (number >= memory->page_count)
        memory->page_count = number + 1;
    return IDMINT_OK;
}

static idmint_status commit(ledger_store *ledger, const stored_head *head,
                            const run_list *dead_pages, idmint_error *error)
{
    (void)dead_pages, (void)error;
    ((memory_store *)ledger)->head = *head;
    return IDMINT_OK;
}

static idmint_status end(ledger_store *ledger, idmint_status status, bool *again,
                         idmint_error *error)
{
    (void)ledger, (void)error;
    *again = false;
    return status;
}

static void close_store(store_connection *connection, bool forked)
{
    (void)forked;
    memory_store *memory = (memory_store *)connection;
    for (size_t i = 0; i < memory->page_count; i++)
        free(memory->pages[i].bytes);
    free(memory);
}

memory_store *memory_store_open(idmint_store **store)
{
    static const store_operations operations = {LEDGER_OPERATIONS, .close = close_store};
    /* With two runs to a page, a few values make a tree. */
    static const ledger_backend backend = {begin,  read_page, write_page,
                                           commit, end,       .bulk_page_runs = 2};
    memory_store *memory = calloc(1, sizeof *memory);
    require(memory);
    memory->ledger =
        (ledger_store){{.operations = &operations, .in_memory = true}, &backend, .label = "memory"};
    require(succeeds(store_wrap(store, &memory->ledger.connection, &fuzz_error)));
    return memory;
}

#define same_items(one, other)                                                                     \
    ((one).count == (other).count &&                                                               \
     (!(one).count || memcmp((one).items, (other).items, (one).count * sizeof *(one).items) == 0))

static bool same_record(const pool_record *one, const pool_record *other)
{
    return memcmp(one->key, other->key, sizeof one->key) == 0 &&
           one->warn_below == other->warn_below && one->grows == other->grows &&
           (!one->grows || one->grow_to == other->grow_to) &&
           one->range_count == other->range_count &&
           memcmp(one->ranges, other->ranges, one->range_count * sizeof *one->ranges) == 0;
}

static bool same_contents(const pool_contents *one, const pool_contents *other)
{
    return one->fresh.current.first == other->fresh.current.first &&
           one->fresh.current.count == other->fresh.current.count &&
           same_items(one->fresh.waiting, other->fresh.waiting) &&
           same_items(one->deferred, other->deferred) &&
           same_items(one->excluded, other->excluded) && same_items(one->outside, other->outside) &&
           same_items(one->returned, other->returned) && same_items(one->released, other->released);
}

bool same_image(const pool_image *one, const pool_image *other)
{
    bool is_same = same_record(&one->record, &other->record) &&
                   same_contents(&one->contents, &other->contents) &&
                   one->scopes.count == other->scopes.count;
    for (size_t i = 0; is_same && i < one->scopes.count; i++) {
        const scope_image *ours = &one->scopes.items[i], *theirs = &other->scopes.items[i];
        is_same = scope_order(ours, theirs) == 0 && ours->dropped == theirs->dropped &&
                  ours->moves == theirs->moves && ours->size == theirs->size &&
                  same_contents(&ours->contents, &theirs->contents);
    }
    return is_same;
}
