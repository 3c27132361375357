/* A key for each host code. Its revision in etcd is the claim's. */
#include "store/etcd/etcd.h"

#include "base/array.h"
#include "base/error.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    etcd_key folder;
    claim_record *items;
    size_t count;
} claim_list;

static idmint_status copy_bytes(const char *key, const json_t *text, void *out, size_t least,
                                size_t most, idmint_error *error)
{
    uint8_t *bytes;
    size_t size;
    idmint_status status = base64_bytes(text, &bytes, &size, error);
    if (bytes && size >= least && size <= most)
        memcpy(out, bytes, size);
    else if (status == IDMINT_OK)
        status = document_damaged(key, error);
    free(bytes);
    return status;
}

static idmint_status parse_claim(const char *key, const etcd_entry *entry, claim_record *claim,
                                 idmint_error *error)
{
    json_t *document, *holder = NULL, *hostname = NULL;
    json_int_t from = 0, until = 0;
    idmint_status status = document_parse(key, entry, &document, error);
    if (status == IDMINT_OK &&
        json_unpack(document, "{s:o,s:o,s:I,s:I}", "holder", &holder, "hostname", &hostname, "from",
                    &from, "until", &until) != 0)
        status = document_damaged(key, error);
    *claim =
        (claim_record){.from = from, .until = until, .revision = (uint64_t)entry->version.modified};
    if (status == IDMINT_OK)
        status = copy_bytes(key, holder, claim->holder, IDENTITY_SIZE, IDENTITY_SIZE, error);
    if (status == IDMINT_OK)
        status = copy_bytes(key, hostname, claim->hostname, 0, sizeof claim->hostname - 1, error);
    json_decref(document);
    return status;
}

static idmint_status add_claim(void *context, const char *key, const etcd_entry *entry,
                               idmint_error *error)
{
    claim_list *claims = context;
    claim_record *claim = list_append(claims);
    if (!claim)
        return fail_memory(error);
    idmint_status status = parse_claim(key, entry, claim, error);
    claim->code = strtoull(key + strlen(claims->folder.text) + 1, NULL, 16);
    if (strcmp(key_within(claims->folder, claim->code).text, key) != 0)
        return document_damaged(key, error);
    return status;
}

idmint_status etcd_claims(store_connection *connection, const char *space, claim_record **claims,
                          size_t *count, idmint_error *error)
{
    gateway *link = &((etcd_store *)connection)->link;
    claim_list found = {.folder = key_of(link, "claims", space)};
    timer_start(&link->timer);
    idmint_status status = keys_scan(link, found.folder, add_claim, &found, error);
    if (status != IDMINT_OK)
        free(found.items);
    *claims = status == IDMINT_OK ? found.items : NULL;
    *count = status == IDMINT_OK ? found.count : 0;
    return status;
}

idmint_status etcd_swap_claim(store_connection *connection, const char *space,
                              const claim_record *claim, bool *stale, idmint_error *error)
{
    gateway *link = &((etcd_store *)connection)->link;
    etcd_key key = key_within(key_of(link, "claims", space), claim->code);
    etcd_entry entry;
    bool won = false;
    timer_start(&link->timer);
    /* Reading first gives a recent revision from which to trace a write whose reply is lost. */
    idmint_status status = key_read(link, &key, 0, &entry, error);
    free(entry.bytes);
    if (status == IDMINT_OK && (uint64_t)entry.version.modified == claim->revision) {
        json_t *document =
            json_pack("{s:o,s:o,s:I,s:I}", "holder", base64_of(claim->holder, IDENTITY_SIZE),
                      "hostname", base64_of(claim->hostname, strlen(claim->hostname)), "from",
                      (json_int_t)claim->from, "until", (json_int_t)claim->until);
        status = key_swap(link, &key, &entry.version, document, json_array(), &won, error);
    }
    *stale = status == IDMINT_OK && !won;
    return status;
}
