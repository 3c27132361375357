#include "store/ledger/trial.h"

#include "base/array.h"
#include "base/error.h"
#include "store/ledger/ledger.h"

#include <string.h>

typedef struct {
    uint8_t *bytes;
    size_t size;
} held_page;

typedef struct {
    ledger_store ledger;
    stored_head head;
    held_page *items; /* with one writer, pages are numbered from 1 without gaps */
    size_t count;
} memory_ledger;

static idmint_status copy_page(const uint8_t *bytes, size_t size, uint8_t **out,
                               idmint_error *error)
{
    *out = malloc(size);
    if (!*out)
        return fail_memory(error);
    memcpy(*out, bytes, size);
    return IDMINT_OK;
}

static idmint_status begin(ledger_store *ledger, const char *name, ledger_intent intent,
                           unsigned attempt, stored_head *head, idmint_error *error)
{
    (void)name, (void)intent, (void)attempt, (void)error;
    *head = ((memory_ledger *)ledger)->head;
    return IDMINT_OK;
}

static idmint_status read_page(ledger_store *ledger, uint64_t number, uint8_t **bytes, size_t *size,
                               idmint_error *error)
{
    held_page page = ((memory_ledger *)ledger)->items[number - 1];
    *size = page.size;
    return copy_page(page.bytes, page.size, bytes, error);
}

static idmint_status write_page(ledger_store *ledger, uint64_t number, const uint8_t *bytes,
                                size_t size, idmint_error *error)
{
    (void)number;
    held_page *page = list_append((memory_ledger *)ledger);
    if (!page)
        return fail_memory(error);
    page->size = size;
    return copy_page(bytes, size, &page->bytes, error);
}

static idmint_status commit(ledger_store *ledger, const stored_head *head,
                            const run_list *dead_pages, idmint_error *error)
{
    (void)dead_pages, (void)error;
    ((memory_ledger *)ledger)->head = *head;
    return IDMINT_OK;
}

static idmint_status end(ledger_store *ledger, idmint_status status, bool *again,
                         idmint_error *error)
{
    (void)ledger, (void)error;
    *again = false;
    return status;
}

idmint_status trial_exclude(const pool_image *image, const exclusion *request,
                            exclusion_counts *counts, idmint_error *error)
{
    static const ledger_backend backend = {begin, read_page, write_page, commit, end, 4096, true};
    memory_ledger memory = {.ledger = {.backend = &backend, .label = "a dry run"}};
    store_connection *connection = &memory.ledger.connection;
    pool_image copy = *image;
    /* The ledger leaves copies of the record in memory that it frees. */
    os_wipe(copy.record.key, sizeof copy.record.key);
    bool stale;
    idmint_status status = ledger_create(connection, &copy, POOL_NEW, error);
    if (status == IDMINT_OK)
        status = ledger_load(connection, image->record.reference.name, &copy.record, NULL, error);
    if (status == IDMINT_OK)
        status = ledger_exclude(connection, &image->record.reference, copy.record.revision, request,
                                counts, &stale, error);
    for (size_t i = 0; i < memory.count; i++)
        free(memory.items[i].bytes);
    free(memory.items);
    return status;
}
