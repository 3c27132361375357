#include "pool/transfer/dump.h"

#include "base/array.h"
#include "base/bytes.h"
#include "base/error.h"
#include "base/random.h"
#include "base/sized.h"
#include "pool/call.h"
#include "pool/draw/recover.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Messages quote nothing from the dump, since any part of a damaged one could be the key. */
static bool refuse(idmint_error *error, const char *member, const char *expected)
{
    describe_error(error, IDMINT_DAMAGED, "the dump is damaged: \"%s\" must be %s", member,
                   expected);
    return false;
}

/* Each of these reads a number and moves `text` past it. */
static bool scan_signed(const char **text, int64_t *out)
{
    char *end;
    if (!isdigit((unsigned char)(*text)[**text == '-']))
        return false;
    errno = 0;
    *out = strtoimax(*text, &end, 10);
    *text = end;
    return errno == 0;
}

static bool scan_index(const char **text, uint64_t *out)
{
    return **text != '-' && scan_signed(text, (int64_t *)out);
}

static bool read_signed(json_t *object, const char *member, int64_t *out, idmint_error *error)
{
    const char *text = json_string_value(json_object_get(object, member));
    return (text && scan_signed(&text, out) && !*text) ||
           refuse(error, member, "a 64-bit integer in a string");
}

static bool read_count(json_t *object, const char *member, uint64_t *out, idmint_error *error)
{
    const char *text = json_string_value(json_object_get(object, member));
    return (text && scan_index(&text, out) && !*text) ||
           refuse(error, member, "a count below 2^63 in a string");
}

/* Reads one item onto the end of a list: IDMINT_OK, IDMINT_DAMAGED or IDMINT_NO_MEMORY. */
typedef idmint_status item_scanner(const char **text, void *list);

static idmint_status scan_excluded(const char **text, void *list)
{
    index_list *indices = list;
    uint64_t *next = list_append(indices);
    if (!next)
        return IDMINT_NO_MEMORY;
    return scan_index(text, next) && (indices->count == 1 || next[-1] < *next) ? IDMINT_OK
                                                                               : IDMINT_DAMAGED;
}

static idmint_status scan_outside(const char **text, void *list)
{
    value_list *values = list;
    int64_t *next = list_append(values);
    if (!next)
        return IDMINT_NO_MEMORY;
    return scan_signed(text, next) && (values->count == 1 || next[-1] < *next) ? IDMINT_OK
                                                                               : IDMINT_DAMAGED;
}

static bool scan_span(const char **text, index_run *out)
{
    uint64_t last;
    if (!scan_index(text, &out->first))
        return false;
    last = out->first;
    if (strncmp(*text, "..", 2) == 0) {
        *text += 2;
        if (!scan_index(text, &last) || last < out->first)
            return false;
    }
    out->count = last - out->first + 1;
    return true;
}

static idmint_status scan_run(const char **text, void *list)
{
    run_list *runs = list;
    index_run run;
    if (!scan_span(text, &run) ||
        (runs->count > 0 && run_end(runs->items[runs->count - 1]) > run.first))
        return IDMINT_DAMAGED;
    return runs_append(runs, run.first, run.count, NULL);
}

/* These are in the order of their age. */
static idmint_status scan_waiting(const char **text, void *list)
{
    index_run run;
    return scan_span(text, &run) ? runs_push(list, run, NULL) : IDMINT_DAMAGED;
}

static idmint_status scan_move(const char **text, void *list)
{
    scope_move move;
    if (!scan_index(text, &move.size) || *(*text)++ != ':' || !scan_index(text, &move.chance))
        return IDMINT_DAMAGED;
    scope_move *added = list_append((move_list *)list);
    if (added)
        *added = move;
    return added ? IDMINT_OK : IDMINT_NO_MEMORY;
}

static idmint_status read_list(json_t *document, const char *member, item_scanner *scan, void *list,
                               idmint_error *error)
{
    json_t *strings = json_object_get(document, member);
    idmint_status status = json_is_array(strings) ? IDMINT_OK : IDMINT_DAMAGED;
    for (size_t i = 0; status == IDMINT_OK && i < json_array_size(strings); i++) {
        const char *text = json_string_value(json_array_get(strings, i));
        while ((status = text ? scan(&text, list) : IDMINT_DAMAGED) == IDMINT_OK && *text == ' ')
            text++;
        if (status == IDMINT_OK && *text)
            status = IDMINT_DAMAGED;
    }
    if (status == IDMINT_DAMAGED)
        refuse(error, member, "a list of strings of numbers that ascend and do not repeat");
    if (status == IDMINT_NO_MEMORY)
        return fail_memory(error);
    return status;
}

/* Versions 1 and 2 have no run's end, and no waiting or deferred runs. */
typedef enum { FROM_OLD_POOL, FROM_POOL, FROM_SCOPE } contents_source;

static idmint_status read_contents(json_t *object, contents_source source, uint64_t size,
                                   pool_contents *out, idmint_error *error)
{
    const struct {
        const char *name;
        item_scanner *scan;
        void *list;
        bool is_old;
    } lists[] = {{"waiting", scan_waiting, &out->fresh.waiting, false},
                 {"excluded", scan_excluded, &out->excluded, true},
                 {"outside", scan_outside, &out->outside, true},
                 {"unused", scan_run, &out->returned, true},
                 {"deferred", scan_run, &out->deferred, false},
                 {"released", scan_run, &out->released, true}};
    uint64_t cursor, end;
    if (!read_count(object, "cursor", &cursor, error))
        return IDMINT_DAMAGED;
    if (source == FROM_OLD_POOL)
        end = larger(size, cursor);
    else if (!read_count(object, "run_end", &end, error) ||
             (end < cursor && !refuse(error, "run_end", "at least the cursor")))
        return IDMINT_DAMAGED;
    out->fresh.current = (index_run){cursor, end - cursor};
    idmint_status status = IDMINT_OK;
    for (size_t i = 0; status == IDMINT_OK && i < sizeof lists / sizeof lists[0]; i++)
        if (source == FROM_SCOPE ? json_object_get(object, lists[i].name) != NULL
                                 : source == FROM_POOL || lists[i].is_old)
            status = read_list(object, lists[i].name, lists[i].scan, lists[i].list, error);
    return status;
}

static idmint_status read_scope(json_t *object, scope_list *scopes, idmint_error *error)
{
    const char *text = json_string_value(json_object_get(object, "scope"));
    json_t *date = json_object_get(object, "date");
    scope_image scope = {.dropped = json_is_true(json_object_get(object, "dropped"))};
    if ((!text && !refuse(error, "scope", "text")) ||
        (date &&
         idmint_date_parse(json_is_string(date) ? json_string_value(date) : "",
                           json_string_length(date), &scope.period, NULL) != IDMINT_OK &&
         !refuse(error, "date", "a date")) ||
        (json_object_get(object, "moves") && !read_count(object, "moves", &scope.moves, error)) ||
        !read_count(object, "size", &scope.size, error))
        return IDMINT_DAMAGED;
    scope_image *added = list_append(scopes);
    if (added) {
        *added = scope;
        added->text = malloc(strlen(text) + 1);
    }
    if (!added || !added->text)
        return fail_memory(error);
    put_text(added->text, text);
    return read_contents(object, FROM_SCOPE, scope.size, &added->contents, error);
}

static idmint_status read_scopes(json_t *document, pool_image *image, idmint_error *error)
{
    json_t *scopes = json_object_get(document, "scopes");
    image->record.has_scopes = json_is_array(scopes);
    image->record.scoped = json_is_true(json_object_get(document, "scoped"));
    idmint_status status = image->record.has_scopes
                               ? read_list(document, "moves", scan_move, &image->moves, error)
                               : IDMINT_OK;
    for (size_t i = 0; status == IDMINT_OK && i < json_array_size(scopes); i++)
        status = read_scope(json_array_get(scopes, i), &image->scopes, error);
    return status;
}

static bool read_ranges(json_t *document, pool_record *record, idmint_error *error)
{
    json_t *ranges = json_object_get(document, "ranges");
    record->range_count = json_array_size(ranges);
    if (record->range_count < 1 || record->range_count > IDMINT_MOST_RANGES)
        return refuse(error, "ranges", "a list of 1 to 256 ranges");
    for (size_t i = 0; i < record->range_count; i++)
        if (!read_signed(json_array_get(ranges, i), "min", &record->ranges[i].min, error) ||
            !read_signed(json_array_get(ranges, i), "max", &record->ranges[i].max, error))
            return false;
    return true;
}

static bool read_key(json_t *document, pool_record *record, idmint_error *error)
{
    const char *text = json_string_value(json_object_get(document, "key"));
    return (text && !strpbrk(text, "ABCDEF") &&
            idmint_key_parse(text, strlen(text), record->key, NULL) == IDMINT_OK) ||
           refuse(error, "key", "32 hexadecimal digits in lower case");
}

static json_int_t version_of(json_t *document)
{
    return json_integer_value(json_object_get(document, "version"));
}

static bool read_format(json_t *document, pool_record *record, idmint_code_format **format,
                        idmint_error *error)
{
    if (version_of(document) != 2 && !json_object_get(document, "code"))
        return true;
    const char *text = json_string_value(json_object_get(document, "code"));
    if (!text || idmint_code_format_open(format, text, NULL) != IDMINT_OK)
        return refuse(error, "code", "a code format");
    memcpy(record->format, text, strlen(text) + 1);
    return true;
}

static bool read_record(json_t *document, pool_record *record, idmint_code_format **format,
                        idmint_error *error)
{
    const char *name = json_string_value(json_object_get(document, "name"));
    json_t *retired = json_object_get(document, "retired");
    json_int_t permutation = json_integer_value(json_object_get(document, "permutation"));
    if (!name || validate_pool_name(name, NULL) != IDMINT_OK)
        return refuse(error, "name", "a pool's name");
    if (!json_is_boolean(retired))
        return refuse(error, "retired", "true or false");
    if (permutation < 1 || permutation > UINT32_MAX)
        return refuse(error, "permutation", "a version number");
    memcpy(record->reference.name, name, strlen(name) + 1);
    record->retired = json_is_true(retired);
    record->permutation_version = (uint32_t)permutation;
    record->grows = !json_is_null(json_object_get(document, "grow_to"));
    return read_format(document, record, format, error) && read_key(document, record, error) &&
           read_ranges(document, record, error) &&
           read_count(document, "warn_below", &record->warn_below, error) &&
           (!record->grows || read_signed(document, "grow_to", &record->grow_to, error));
}

static idmint_status validate_version(json_t *document, idmint_error *error)
{
    const char *format = json_string_value(json_object_get(document, "format"));
    json_int_t version = version_of(document);
    if (!format || strcmp(format, DUMP_FORMAT) != 0 || version < 1)
        return fail(error, IDMINT_DAMAGED,
                    "this is not a pool's dump: it lacks the \"format\" or the \"version\" of one");
    if (version > DUMP_VERSION)
        return fail(error, IDMINT_TOO_NEW,
                    "the dump has version %lld, and idmint %s reads up to version %d; restore it "
                    "with a newer release",
                    (long long)version, IDMINT_VERSION, DUMP_VERSION);
    return IDMINT_OK;
}

/* A wrong digit in the key or the cursor leaves a sound state, which would repeat values. */
static idmint_status validate_checksum(json_t *document, idmint_error *error)
{
    const char *stated = json_string_value(json_object_get(document, "checksum"));
    char actual[CHECKSUM_TEXT_SIZE];
    idmint_status status = dump_checksum(document, actual, error);
    if (status == IDMINT_OK && (!stated || strcmp(stated, actual) != 0))
        return fail(error, IDMINT_DAMAGED,
                    "the dump has changed since it was written: its checksum does not match");
    return status;
}

/* Versions 1 and 2 take their checksum for a lineage, so that a witness knows such a dump when it
 * is restored again. */
static idmint_status read_old_position(json_t *document, pool_image *image, idmint_error *error)
{
    const char *checksum = json_string_value(json_object_get(document, "checksum"));
    char start[17];
    snprintf(start, sizeof start, "%s", checksum ? checksum : "");
    image->record.reference.lineage = strtoull(start, NULL, 16);
    uint64_t size = 0;
    for (size_t i = 0; i < image->record.range_count; i++)
        size += range_size(image->record.ranges[i]);
    return read_contents(document, FROM_OLD_POOL, size, &image->contents, error);
}

static idmint_status read_position(json_t *document, pool_image *image, idmint_error *error)
{
    if (version_of(document) < 3)
        return read_old_position(document, image, error);
    int64_t lineage;
    if (!read_signed(document, "lineage", &lineage, error) ||
        !read_count(document, "steps", &image->steps, error) ||
        !read_count(document, "reused", &image->reused, error) ||
        !read_count(document, "setbacks", &image->record.setbacks, error))
        return IDMINT_DAMAGED;
    image->record.reference.lineage = (uint64_t)lineage;
    idmint_status status = read_contents(document, FROM_POOL, 0, &image->contents, error);
    return status == IDMINT_OK ? read_scopes(document, image, error) : status;
}

static idmint_status read_image(json_t *document, pool_image *image, idmint_error *error)
{
    idmint_status status = validate_version(document, error);
    if (status != IDMINT_OK)
        return status;
    idmint_code_format *format = NULL;
    status = read_record(document, &image->record, &format, error)
                 ? read_position(document, image, error)
                 : IDMINT_DAMAGED;
    if (status == IDMINT_OK)
        status = dump_validate_image(image, &format, error);
    idmint_code_format_close(format);
    return status == IDMINT_OK ? validate_checksum(document, error) : status;
}

static idmint_status load_image(idmint_read_function *read, void *context, pool_image *image,
                                idmint_error *error)
{
    json_t *document;
    idmint_status status = dump_load(read, context, &document, error);
    if (status == IDMINT_OK)
        status = read_image(document, image, error);
    json_decref(document);
    return status;
}

/* The identity is new, so that a handle on an earlier pool of this name gives nothing back here. */
static idmint_status create_pool(idmint_store *store, pool_image *image, idmint_error *error)
{
    image->record.retired = false;
    idmint_status status = random_bytes(image->record.reference.identity, IDENTITY_SIZE, error);
    if (status == IDMINT_OK)
        status = call_store(store, error, create, image, POOL_RESTORED);
    /* At once, so that the next dump starts from elsewhere. If this fails, the first draw does it.
     */
    if (status == IDMINT_OK)
        pool_try_recover(store, image->record.reference.name);
    return status;
}

idmint_status idmint_pool_restore(idmint_store *store, idmint_read_function *read, void *context,
                                  idmint_restore_report *report, idmint_error *error)
{
    if (!store || !read)
        return fail(error, IDMINT_INVALID, "a restore needs a store and a read function");
    pool_image image = {0};
    idmint_status status = sized_validate(report, error);
    if (status == IDMINT_OK)
        status = load_image(read, context, &image, error);
    idmint_restore_report ours = {.size = sizeof ours, .original_retired = image.record.retired};
    memcpy(ours.name, image.record.reference.name, sizeof ours.name);
    if (status == IDMINT_OK)
        status = create_pool(store, &image, error);
    if (status == IDMINT_OK && report)
        sized_write(report, &ours, sizeof ours);
    image_free(&image);
    return status;
}
