#include "pool/transfer/dump.h"

#include "base/bytes.h"
#include "base/error.h"
#include "code/date.h"
#include "crypto/crypto.h"
#include "os/os.h"
#include "pool/call.h"
#include "pool/draw/recover.h"
#include "pool/record.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* A JSON string for each number would take Jansson ten times the memory. */
enum { ITEMS_IN_STRING = 100, ITEM_ROOM = 44 };

typedef int item_printer(char *out, const void *items, size_t place);

static int print_index(char *out, const void *items, size_t place)
{
    return sprintf(out, "%" PRIu64, ((const uint64_t *)items)[place]);
}

static int print_value(char *out, const void *items, size_t place)
{
    return sprintf(out, "%" PRId64, ((const int64_t *)items)[place]);
}

static int print_run(char *out, const void *items, size_t place)
{
    index_run run = ((const index_run *)items)[place];
    if (run.count == 1)
        return sprintf(out, "%" PRIu64, run.first);
    return sprintf(out, "%" PRIu64 "..%" PRIu64, run.first, run.first + run.count - 1);
}

static int print_move(char *out, const void *items, size_t place)
{
    scope_move move = ((const scope_move *)items)[place];
    return sprintf(out, "%" PRIu64 ":%" PRIu64, move.size, move.chance);
}

/* Here and below, NULL means no memory, and fails the json_pack that receives it. */
static json_t *append(json_t *array, json_t *item)
{
    if (json_array_append_new(array, item) == 0)
        return array;
    json_decref(array);
    return NULL;
}

static json_t *packed_list(const void *items, size_t count, item_printer *print)
{
    json_t *list = json_array();
    for (size_t place = 0; list && place < count;) {
        char text[ITEMS_IN_STRING * ITEM_ROOM], *next = text;
        for (int i = 0; i < ITEMS_IN_STRING && place < count; i++) {
            next += print(next, items, place++);
            *next++ = ' ';
        }
        list = append(list, json_stringn_nocheck(text, (size_t)(next - text) - 1));
    }
    return list;
}

static json_t *range_list(const pool_record *record)
{
    json_t *list = json_array();
    for (size_t i = 0; list && i < record->range_count; i++)
        list = append(list,
                      json_pack("{so so}", "min", json_sprintf("%" PRId64, record->ranges[i].min),
                                "max", json_sprintf("%" PRId64, record->ranges[i].max)));
    return list;
}

static json_t *with(json_t *object, const char *member, json_t *value)
{
    if (json_object_set_new_nocheck(object, member, value) == 0)
        return object;
    json_decref(object);
    return NULL;
}

static json_t *with_count(json_t *object, const char *member, uint64_t count)
{
    return with(object, member, json_sprintf("%" PRIu64, count));
}

/* A scope, of which there may be millions, leaves out its empty lists. */
static json_t *with_contents(json_t *object, const pool_contents *contents, bool is_scope)
{
    const run_list *waiting = &contents->fresh.waiting;
    const struct {
        const char *name;
        const void *items;
        size_t count;
        item_printer *print;
    } lists[] = {{"waiting", waiting->items, waiting->count, print_run},
                 {"excluded", contents->excluded.items, contents->excluded.count, print_index},
                 {"outside", contents->outside.items, contents->outside.count, print_value},
                 {"unused", contents->returned.items, contents->returned.count, print_run},
                 {"deferred", contents->deferred.items, contents->deferred.count, print_run},
                 {"released", contents->released.items, contents->released.count, print_run}};
    object = with_count(object, "cursor", contents->fresh.current.first);
    object = with_count(object, "run_end", run_end(contents->fresh.current));
    for (size_t i = 0; i < sizeof lists / sizeof lists[0]; i++)
        if (lists[i].count > 0 || !is_scope)
            object = with(object, lists[i].name,
                          packed_list(lists[i].items, lists[i].count, lists[i].print));
    return object;
}

static json_t *scope_objects(const scope_list *scopes)
{
    json_t *list = json_array();
    for (size_t i = 0; list && i < scopes->count; i++) {
        const scope_image *scope = &scopes->items[i];
        json_t *object = with(json_object(), "scope", json_string(scope->text));
        if (scope->period)
            object = with(object, "date", json_string(date_text(scope->period).text));
        if (scope->dropped)
            object = with(object, "dropped", json_true());
        if (scope->moves)
            object = with_count(object, "moves", scope->moves);
        object = with_count(object, "size", scope->size);
        list = append(list, with_contents(object, &scope->contents, true));
    }
    return list;
}

static json_t *document_of(const pool_image *image)
{
    const pool_record *record = &image->record;
    char key[2 * IDMINT_KEY_SIZE + 1];
    put_hexadecimal(key, record->key, IDMINT_KEY_SIZE);
    // clang-format off
    json_t *document = json_pack(
        "{ss si ss ss* sb ss sI so so so so so so so}",
        "format", DUMP_FORMAT,
        "version", DUMP_VERSION,
        "name", record->reference.name,
        "code", *record->format ? record->format : NULL,
        "retired", record->retired,
        "key", key,
        "permutation", (json_int_t)record->permutation_version,
        "ranges", range_list(record),
        "warn_below", json_sprintf("%" PRIu64, record->warn_below),
        "grow_to", record->grows ? json_sprintf("%" PRId64, record->grow_to) : json_null(),
        "lineage", json_sprintf("%" PRId64, (int64_t)record->reference.lineage),
        "steps", json_sprintf("%" PRIu64, image->steps),
        "reused", json_sprintf("%" PRIu64, image->reused),
        "setbacks", json_sprintf("%" PRIu64, record->setbacks));
    // clang-format on
    os_wipe(key, sizeof key);
    document = with_contents(document, &image->contents, false);
    if (!record->has_scopes)
        return document;
    document = with(document, "scoped", json_boolean(record->scoped));
    document =
        with(document, "moves", packed_list(image->moves.items, image->moves.count, print_move));
    return with(document, "scopes", scope_objects(&image->scopes));
}

static int hash_text(const char *text, size_t size, void *hash)
{
    crypto_sha256_add(hash, text, size);
    return 0;
}

idmint_status dump_checksum(json_t *document, char out[CHECKSUM_TEXT_SIZE], idmint_error *error)
{
    json_t *covered = json_copy(document);
    bool is_whole = json_object_size(covered) == json_object_size(document);
    json_object_del(covered, "name");
    json_object_del(covered, "checksum");
    sha256_hash hash;
    crypto_sha256_start(&hash);
    int failed = json_dump_callback(covered, hash_text, &hash, JSON_COMPACT | JSON_SORT_KEYS);
    json_decref(covered);
    if (failed || !is_whole)
        return fail_memory(error);
    uint8_t digest[SHA256_BYTES];
    crypto_sha256_finish(&hash, digest, sizeof digest);
    put_hexadecimal(out, digest, sizeof digest);
    return IDMINT_OK;
}

typedef struct {
    idmint_write_function *write;
    void *context;
    uint64_t bytes;
    bool failed;
} destination;

/* Jansson overlooks a failure while it writes a key, so one failure fails all that follow. */
static int write_text(const char *text, size_t size, void *context)
{
    destination *to = context;
    to->bytes += size;
    to->failed =
        to->failed || to->bytes > IDMINT_LARGEST_DUMP || !to->write(to->context, text, size);
    return to->failed ? -1 : 0;
}

static idmint_status write_image(const pool_image *image, destination *to, idmint_error *error)
{
    json_t *document = document_of(image);
    char checksum[CHECKSUM_TEXT_SIZE];
    bool is_written = document && dump_checksum(document, checksum, NULL) == IDMINT_OK &&
                      json_object_set_new(document, "checksum", json_string(checksum)) == 0 &&
                      json_dump_callback(document, write_text, to, JSON_INDENT(2)) == 0 &&
                      write_text("\n", 1, to) == 0;
    json_decref(document);
    if (is_written)
        return IDMINT_OK;
    if (to->bytes > IDMINT_LARGEST_DUMP)
        return fail(error, IDMINT_OUT_OF_RANGE, "the dump of pool '%s' would pass %d GiB",
                    image->record.reference.name, (int)(IDMINT_LARGEST_DUMP >> 30));
    idmint_status status = to->failed ? IDMINT_SYSTEM : IDMINT_NO_MEMORY;
    return fail(error, status, "the dump of pool '%s' was not written%s%s",
                image->record.reference.name, to->failed ? "" : " for lack of memory",
                image->record.retired ? "; the pool is retired but whole, so dump it again" : "");
}

/* Before the pool is retired, since only a dump can undo that. */
static idmint_status validate_size(idmint_store *store, const char *name, idmint_error *error)
{
    pool_record record;
    pool_counts counts = {0};
    idmint_status status = call_store(store, error, load, name, &record, &counts);
    os_wipe(record.key, sizeof record.key);
    if (status == IDMINT_OK && counts.excluded + counts.outside > IDMINT_MOST_DUMPED)
        return fail(error, IDMINT_OUT_OF_RANGE,
                    "pool '%s' excludes %" PRIu64 " values, and a dump takes at most %d; back up "
                    "the store itself",
                    name, counts.excluded + counts.outside, IDMINT_MOST_DUMPED);
    if (status == IDMINT_OK && counts.scopes > IDMINT_MOST_DUMPED_SCOPES)
        return fail(error, IDMINT_OUT_OF_RANGE,
                    "pool '%s' has %" PRIu64 " scopes, and a dump takes at most %d; back up the "
                    "store itself",
                    name, counts.scopes, IDMINT_MOST_DUMPED_SCOPES);
    return status;
}

idmint_status idmint_pool_dump(idmint_store *store, const char *name, bool retire,
                               idmint_write_function *write, void *context, idmint_error *error)
{
    if (!store || !write)
        return fail(error, IDMINT_INVALID, "a dump needs a store and a write function");
    pool_image image = {0};
    idmint_status status = validate_pool_name(name, error);
    if (status == IDMINT_OK)
        status = validate_size(store, name, error);
    /* The witnesses stay behind. A plain dump writes nothing, as it may be a backup's. */
    if (status == IDMINT_OK && retire)
        pool_try_recover(store, name);
    if (status == IDMINT_OK)
        status = call_store(store, error, dump, name, retire, &image);
    if (status != IDMINT_OK)
        return status;
    image.record.retired |= retire;
    /* Better to learn now than at the restore, when the original may be gone. */
    idmint_code_format *format = NULL;
    status = dump_validate_image(&image, &format, error);
    idmint_code_format_close(format);
    if (status == IDMINT_OK)
        status = write_image(&image, &(destination){.write = write, .context = context}, error);
    image_free(&image);
    return status;
}
