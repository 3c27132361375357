#include "store/etcd/etcd.h"

#include <stdlib.h>
#include <string.h>

static idmint_status parse_head(const char *key, const json_t *text, stored_head *head,
                                idmint_error *error)
{
    uint8_t *bytes;
    idmint_status status = base64_bytes(text, &bytes, &head->size, error);
    /* A head of another size comes with another version of the document. */
    if (bytes && head->size <= LEDGER_HEAD_SIZE)
        memcpy(head->bytes, bytes, head->size);
    else if (status == IDMINT_OK)
        status = document_damaged(key, error);
    free(bytes);
    return status;
}

static idmint_status parse_fields(const char *key, json_t *document, pool_key *out,
                                  idmint_error *error)
{
    json_t *head, *dead;
    json_int_t staged_from, first, count;
    int busy;
    if (json_unpack(document, "{s:o,s:b,s:I,s:o}", "head", &head, "busy", &busy, "staged_from",
                    &staged_from, "dead", &dead) != 0)
        return document_damaged(key, error);
    out->busy = busy;
    out->staged_from = (uint64_t)staged_from;
    idmint_status status = parse_head(key, head, &out->head, error);
    for (size_t i = 0; status == IDMINT_OK && i < json_array_size(dead); i++)
        status = json_unpack(json_array_get(dead, i), "[II]", &first, &count) == 0
                     ? runs_append(&out->dead_pages, (uint64_t)first, (uint64_t)count, error)
                     : document_damaged(key, error);
    return status;
}

idmint_status pool_key_parse(const char *key, const etcd_entry *entry, pool_key *out,
                             idmint_error *error)
{
    out->version = entry->version;
    if (entry->version.modified == 0)
        return IDMINT_OK;
    json_t *document;
    idmint_status status = document_parse(key, entry, &document, error);
    if (status == IDMINT_OK)
        status = parse_fields(key, document, out, error);
    json_decref(document);
    return status;
}

idmint_status pool_key_read(etcd_store *store, idmint_error *error)
{
    runs_free(&store->stored.dead_pages);
    store->stored = (pool_key){0};
    etcd_entry entry;
    idmint_status status = key_read(&store->link, &store->key, 0, &entry, error);
    if (status == IDMINT_OK)
        status = pool_key_parse(store->key.text, &entry, &store->stored, error);
    free(entry.bytes);
    return status;
}

static json_t *pool_key_document(const pool_key *stored)
{
    json_t *dead = json_array();
    for (size_t i = 0; i < stored->dead_pages.count; i++) {
        index_run run = stored->dead_pages.items[i];
        if (json_array_append_new(
                dead, json_pack("[II]", (json_int_t)run.first, (json_int_t)run.count)) != 0) {
            json_decref(dead);
            return NULL;
        }
    }
    return json_pack("{s:o,s:b,s:I,s:o}", "head", base64_of(stored->head.bytes, stored->head.size),
                     "busy", stored->busy, "staged_from", (json_int_t)stored->staged_from, "dead",
                     dead);
}

idmint_status pool_key_swap(etcd_store *store, json_t *operations, idmint_error *error)
{
    bool won;
    int64_t began = os_monotonic_nanoseconds();
    idmint_status status = key_swap(&store->link, &store->key, &store->stored.version,
                                    pool_key_document(&store->stored), operations, &won, error);
    store->swap.marked = won && store->stored.busy;
    return swap_ended(&store->swap, began, status, won, error);
}
