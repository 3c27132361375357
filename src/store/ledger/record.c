/* The record, and the operations that read or replace it. */
#include "store/ledger/record.h"

#include "base/error.h"
#include "os/os.h"
#include "store/ledger/set.h"
#include "store/ledger/waiting.h"

#include <stdlib.h>
#include <string.h>

/* The words of the page. Each byte of the key is a word, and each range is two. A pool of codes
 * has the bytes of its format, with their NUL, as words between the key and the ranges. */
enum {
    AT_PERMUTATION,
    AT_WARN_BELOW,
    AT_GROWS,
    AT_GROW_TO,
    AT_KEY,
    AT_FORMAT = AT_KEY + IDMINT_KEY_SIZE,
    MOST_WORDS = AT_FORMAT + IDMINT_CODE_FORMAT_SIZE + 2 * IDMINT_MOST_RANGES
};

/* The words that the format takes, or SIZE_MAX if it has no end. */
static size_t format_words(const session *current, const uint64_t *words, size_t count)
{
    if (!current->head.record_has_format)
        return 0;
    for (size_t i = 0; i < IDMINT_CODE_FORMAT_SIZE && AT_FORMAT + i < count; i++)
        if (words[AT_FORMAT + i] == 0)
            return i + 1;
    return SIZE_MAX;
}

idmint_status record_read(session *current, pool_record *record)
{
    uint64_t *words;
    size_t count;
    idmint_status status = page_read(current, current->head.record_page, &words, &count);
    if (status != IDMINT_OK)
        return status;
    size_t format_size = format_words(current, words, count), at_ranges = AT_FORMAT + format_size;
    if (format_size == SIZE_MAX || count < at_ranges + 2 ||
        (count - at_ranges) / 2 > IDMINT_MOST_RANGES) {
        free(words);
        return session_damaged(current, "the record");
    }
    *record = (pool_record){.permutation_version = (uint32_t)words[AT_PERMUTATION],
                            .warn_below = words[AT_WARN_BELOW],
                            .grows = words[AT_GROWS],
                            .grow_to = (int64_t)words[AT_GROW_TO],
                            .retired = current->head.retired,
                            .revision = current->head.revision,
                            .range_count = (count - at_ranges) / 2,
                            .scoped = current->head.features & FEATURE_SCOPED,
                            .has_scopes = head_has_scopes(&current->head),
                            .setbacks = current->head.setbacks,
                            .setback_seconds = (int64_t)current->head.setback_seconds,
                            .setback_cause = (idmint_setback_cause)current->head.setback_cause,
                            .reference.lineage = current->head.lineage};
    memcpy(record->reference.name, current->head.reference.name, IDMINT_NAME_SIZE);
    memcpy(record->reference.identity, current->head.reference.identity, IDENTITY_SIZE);
    for (size_t i = 0; i < IDMINT_KEY_SIZE; i++)
        record->key[i] = (uint8_t)words[AT_KEY + i];
    for (size_t i = 0; i < format_size; i++)
        record->format[i] = (char)words[AT_FORMAT + i];
    memcpy(record->ranges, words + at_ranges, record->range_count * sizeof(idmint_range));
    os_wipe(words, count * sizeof *words);
    free(words);
    return IDMINT_OK;
}

static idmint_status measure_ranges(session *current, const pool_record *record)
{
    uint64_t size = 0;
    for (size_t i = 0; i < record->range_count; i++) {
        uint64_t width = (uint64_t)record->ranges[i].max - (uint64_t)record->ranges[i].min;
        if (width >= INT64_MAX - size)
            return fail(current->error, IDMINT_OUT_OF_RANGE,
                        "pool '%s' would have more than 2^63 - 1 values", record->reference.name);
        size += width + 1;
    }
    current->head.fresh += size - current->head.size;
    current->head.size = size;
    return IDMINT_OK;
}

idmint_status record_write(session *current, const pool_record *record)
{
    pool_head *head = &current->head;
    uint64_t words[MOST_WORDS] = {[AT_PERMUTATION] = record->permutation_version,
                                  [AT_WARN_BELOW] = record->warn_below,
                                  [AT_GROWS] = record->grows,
                                  [AT_GROW_TO] = (uint64_t)record->grow_to};
    for (size_t i = 0; i < IDMINT_KEY_SIZE; i++)
        words[AT_KEY + i] = record->key[i];
    size_t at_ranges = AT_FORMAT;
    for (const char *byte = record->format; *byte; byte++)
        words[at_ranges++] = (uint8_t)*byte;
    head->record_has_format = *record->format != '\0';
    at_ranges += head->record_has_format;
    memcpy(words + at_ranges, record->ranges, record->range_count * sizeof(idmint_range));
    idmint_status status = measure_ranges(current, record);
    if (status == IDMINT_OK && head->record_page)
        status = page_discard(current, head->record_page);
    if (status == IDMINT_OK)
        status =
            page_write(current, words, at_ranges + 2 * record->range_count, &head->record_page);
    os_wipe(words, sizeof words);
    return status == IDMINT_OK ? session_raise_revision(current) : status;
}

typedef struct {
    pool_record *record;
    pool_counts *counts;
} load_request;

static idmint_status load(session *current, void *context)
{
    load_request *request = context;
    if (request->counts)
        *request->counts = head_counts(&current->head);
    return record_read(current, request->record);
}

idmint_status ledger_load(store_connection *connection, const char *name, pool_record *record,
                          pool_counts *counts, idmint_error *error)
{
    return session_run(connection, (session_target){.name = name, .intent = LEDGER_READ}, load,
                       &(load_request){record, counts}, error);
}

typedef struct {
    const pool_record *wanted;
    setting_choice chosen;
} configure_request;

static idmint_status configure(session *current, void *context)
{
    const configure_request *request = context;
    pool_record record;
    idmint_status status = record_read(current, &record);
    if (status != IDMINT_OK)
        return status;
    if (request->chosen.alarm)
        record.warn_below = request->wanted->warn_below;
    if (request->chosen.growth) {
        record.grows = request->wanted->grows;
        record.grow_to = request->wanted->grow_to;
    }
    status = record_write(current, &record);
    os_wipe(record.key, sizeof record.key);
    return status;
}

idmint_status ledger_configure(store_connection *connection, const pool_record *record,
                               setting_choice chosen, idmint_error *error)
{
    return session_run(connection, target_of(&record->reference, LEDGER_CHANGE), configure,
                       &(configure_request){record, chosen}, error);
}

typedef struct {
    uint64_t revision;
    idmint_range range;
    const index_list *excluded;
    bool *stale;
} extend_request;

static idmint_status append_range(session *current, idmint_range range)
{
    pool_record record = {0};
    idmint_status status = record_read(current, &record);
    if (status != IDMINT_OK)
        return status;
    if (record.range_count < IDMINT_MOST_RANGES) {
        record.ranges[record.range_count++] = range;
        status = record_write(current, &record);
    } else {
        status =
            fail(current->error, IDMINT_OUT_OF_RANGE, "pool '%s' has %d ranges, which is the limit",
                 record.reference.name, IDMINT_MOST_RANGES);
    }
    os_wipe(record.key, sizeof record.key);
    return status;
}

static idmint_status extend(session *current, void *context)
{
    extend_request *request = context;
    pool_head *head = &current->head;
    *request->stale = request->revision != head->revision;
    if (*request->stale)
        return IDMINT_OK;
    uint64_t first = head->size;
    fresh_runs fresh;
    idmint_status status = waiting_read(current, &fresh);
    if (status == IDMINT_OK)
        status = append_range(current, request->range);
    if (status == IDMINT_OK)
        status = fresh_extend(&fresh, (index_run){first, head->size - first},
                              head->setbacks > 0 && !head_has_scopes(head), current->error);
    if (status == IDMINT_OK)
        status = waiting_write(current, &fresh);
    runs_free(&fresh.waiting);
    if (status == IDMINT_OK)
        status = set_remove(current, &head->outside, interval_of_range(request->range));
    if (status == IDMINT_OK)
        status = set_add(current, &head->excluded, intervals_of_indices(request->excluded));
    head->fresh -= request->excluded->count;
    return status;
}

idmint_status ledger_extend(store_connection *connection, const pool_reference *pool,
                            uint64_t revision, idmint_range range, const index_list *excluded,
                            bool *stale, idmint_error *error)
{
    *stale = false;
    return session_run(connection, whole_of(pool, LEDGER_CHANGE), extend,
                       &(extend_request){revision, range, excluded, stale}, error);
}
