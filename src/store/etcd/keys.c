#include "store/etcd/keys.h"

#include "base/error.h"
#include "base/random.h"
#include "crypto/crypto.h"
#include "store/etcd/cluster.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Version 2 differs from 1 only in that a head may be longer. */
enum { DOCUMENT_VERSION = 2, KEYS_IN_A_REPLY = 1000 };

etcd_key key_of(const gateway *link, const char *kind, const char *name)
{
    etcd_key key;
    snprintf(key.text, sizeof key.text, "%s/@%s%s%s", link->address.prefix, kind, name ? "/" : "",
             name ? name : "");
    return key;
}

etcd_key key_within(etcd_key folder, uint64_t number)
{
    size_t length = strlen(folder.text);
    snprintf(folder.text + length, sizeof folder.text - length, "/%016" PRIx64, number);
    return folder;
}

json_t *base64_of(const void *bytes, size_t size)
{
    char *text = malloc(BASE64_TEXT_ROOM(size));
    if (!text)
        return NULL;
    crypto_base64_encode(bytes, size, text);
    json_t *string = json_string_nocheck(text);
    free(text);
    return string;
}

static json_t *key_json(const etcd_key *key)
{
    return base64_of(key->text, strlen(key->text));
}

idmint_status base64_bytes(const json_t *text, uint8_t **bytes, size_t *size, idmint_error *error)
{
    *bytes = NULL;
    *size = 0;
    if (!json_is_string(text))
        return IDMINT_OK;
    size_t length = json_string_length(text), decoded_size;
    uint8_t *decoded = calloc(BASE64_BYTES_ROOM(length) + 1, 1);
    if (!decoded)
        return fail_memory(error);
    if (crypto_base64_decode(json_string_value(text), length, decoded, &decoded_size)) {
        *bytes = decoded;
        *size = decoded_size;
    } else {
        free(decoded);
    }
    return IDMINT_OK;
}

static idmint_status read_entry(const json_t *pair, int64_t revision, etcd_entry *out,
                                idmint_error *error)
{
    out->version = (key_version){reply_number(pair, "mod_revision"), revision};
    return base64_bytes(json_object_get(pair, "value"), &out->bytes, &out->size, error);
}

idmint_status key_read(gateway *link, const etcd_key *key, int64_t revision, etcd_entry *out,
                       idmint_error *error)
{
    *out = (etcd_entry){0};
    json_t *reply;
    idmint_status status = gateway_request(
        link, "kv/range",
        json_pack("{s:o,s:I}", "key", key_json(key), "revision", (json_int_t)revision), &reply,
        error);
    if (status == IDMINT_OK)
        status = read_entry(json_array_get(json_object_get(reply, "kvs"), 0),
                            revision ? revision : reply_revision(reply), out, error);
    json_decref(reply);
    return status;
}

/* Also copies the key to `latest`. */
static idmint_status visit_pair(const json_t *pair, size_t folder_length, key_visitor *visit,
                                void *context, etcd_key *latest, idmint_error *error)
{
    uint8_t *key;
    size_t length;
    etcd_entry entry = {0};
    idmint_status status = base64_bytes(json_object_get(pair, "key"), &key, &length, error);
    if (status != IDMINT_OK)
        return status;
    if (!key || length < folder_length || length >= sizeof latest->text || memchr(key, 0, length))
        status = document_damaged(key ? (char *)key : "", error);
    if (status == IDMINT_OK) {
        memcpy(latest->text, key, length + 1);
        status = read_entry(pair, 0, &entry, error);
    }
    if (status == IDMINT_OK)
        status = visit(context, latest->text, &entry, error);
    free(entry.bytes);
    free(key);
    return status;
}

idmint_status keys_scan(gateway *link, etcd_key folder, key_visitor *visit, void *context,
                        idmint_error *error)
{
    size_t length = strlen(folder.text) + 1;
    etcd_key latest = folder, end = folder;
    memcpy(latest.text + length - 1, "/", 2);
    memcpy(end.text + length - 1, "0", 2); /* the character after the slash */
    idmint_status status = IDMINT_OK;
    json_int_t revision = 0;
    for (bool more = true; status == IDMINT_OK && more;) {
        /* With its NUL, the latest key is the first that can follow it. */
        json_t *reply,
            *request = json_pack("{s:o,s:o,s:i,s:I}", "key",
                                 base64_of(latest.text, strlen(latest.text) + 1), "range_end",
                                 key_json(&end), "limit", KEYS_IN_A_REPLY, "revision", revision);
        status = gateway_request(link, "kv/range", request, &reply, error);
        revision = revision ? revision : reply_revision(reply);
        more = json_is_true(json_object_get(reply, "more"));
        const json_t *pairs = json_object_get(reply, "kvs");
        for (size_t i = 0; status == IDMINT_OK && i < json_array_size(pairs); i++)
            status = visit_pair(json_array_get(pairs, i), length, visit, context, &latest, error);
        json_decref(reply);
    }
    return status;
}

idmint_status document_damaged(const char *key, idmint_error *error)
{
    return fail(error, IDMINT_DAMAGED, "the etcd key '%s' is not as idmint wrote it",
                excerpt_of(key, strlen(key)).text);
}

idmint_status document_parse(const char *key, const etcd_entry *entry, json_t **out,
                             idmint_error *error)
{
    *out = entry->bytes ? json_loadb((const char *)entry->bytes, entry->size, 0, NULL) : NULL;
    json_int_t version = json_integer_value(json_object_get(*out, "version"));
    if (version >= 1 && version <= DOCUMENT_VERSION)
        return IDMINT_OK;
    json_decref(*out);
    *out = NULL;
    if (version < DOCUMENT_VERSION)
        return document_damaged(key, error);
    return fail(error, IDMINT_TOO_NEW,
                "the etcd key '%s' has format %lld and this release reads up to %d; upgrade idmint",
                excerpt_of(key, strlen(key)).text, (long long)version, DOCUMENT_VERSION);
}

json_t *put_operation(const etcd_key *key, const void *bytes, size_t size)
{
    return json_pack("{s:{s:o,s:o}}", "request_put", "key", key_json(key), "value",
                     base64_of(bytes, size));
}

json_t *delete_operation(etcd_key first, etcd_key end)
{
    return json_pack("{s:{s:o,s:o}}", "request_delete_range", "key", key_json(&first), "range_end",
                     key_json(&end));
}

/* Rivals write the same head for the same reservation; a random stamp tells whose it is. */
static idmint_status stamp_document(json_t *document, char **text, idmint_error *error)
{
    uint8_t stamp[15];
    idmint_status status = random_bytes(stamp, sizeof stamp, error);
    if (status != IDMINT_OK)
        return status;
    if (json_object_set_new(document, "version", json_integer(DOCUMENT_VERSION)) != 0 ||
        json_object_set_new(document, "stamp", base64_of(stamp, sizeof stamp)) != 0 ||
        !(*text = json_dumps(document, JSON_COMPACT)))
        return fail_memory(error);
    return IDMINT_OK;
}

/* A swap that was sent twice may have lost to its own first copy. The key had changed by the
 * revision `changed`, so this bisects history for the first change and sees whether it is ours. */
static idmint_status find_winner(gateway *link, const etcd_key *key, key_version *version,
                                 int64_t changed, const char *ours, bool *won, idmint_error *error)
{
    etcd_entry entry;
    for (int64_t unchanged = version->seen; changed - unchanged > 1;) {
        int64_t middle = unchanged + (changed - unchanged) / 2;
        idmint_status status = key_read(link, key, middle, &entry, error);
        free(entry.bytes);
        if (status != IDMINT_OK)
            return status;
        *(entry.version.modified == version->modified ? &unchanged : &changed) = middle;
    }
    idmint_status status = key_read(link, key, changed, &entry, error);
    *won = entry.bytes && strcmp((const char *)entry.bytes, ours) == 0;
    if (*won)
        *version = entry.version;
    free(entry.bytes);
    return status;
}

static idmint_status send_swap(gateway *link, const etcd_key *key, key_version *version,
                               const char *text, json_t *operations, bool *won, idmint_error *error)
{
    if (json_array_append_new(operations, put_operation(key, text, strlen(text))) != 0)
        return fail_memory(error);
    json_t *reply,
        *request = json_pack("{s:[{s:o,s:s,s:s,s:I}],s:O}", "compare", "key", key_json(key),
                             "target", "MOD", "result", "EQUAL", "mod_revision",
                             (json_int_t)version->modified, "success", operations);
    idmint_status status = gateway_request(link, "kv/txn", request, &reply, error);
    int64_t revision = reply_revision(reply);
    *won = json_is_true(json_object_get(reply, "succeeded"));
    json_decref(reply);
    if (*won)
        *version = (key_version){revision, revision};
    /* A proxy can send a request twice unseen. A change to the key alone then costs a gap at most,
     * but a return, which writes pages, would be made again after others had drawn from it. */
    bool writes_pages = json_array_size(operations) > 1;
    if (status != IDMINT_OK || *won || !(link->resent || writes_pages))
        return status;
    status = find_winner(link, key, version, revision, text, won, error);
    if (link->compacted)
        return fail(error, IDMINT_UNAVAILABLE,
                    "the history that would tell whether a write to etcd happened has been "
                    "compacted");
    return status;
}

idmint_status key_swap(gateway *link, const etcd_key *key, key_version *version, json_t *document,
                       json_t *operations, bool *won, idmint_error *error)
{
    char *text = NULL;
    *won = false;
    idmint_status status = cluster_permit_write(link, error);
    if (status == IDMINT_OK)
        status = stamp_document(document, &text, error);
    if (status == IDMINT_OK)
        status = send_swap(link, key, version, text, operations, won, error);
    free(text);
    json_decref(document);
    json_decref(operations);
    return status;
}
