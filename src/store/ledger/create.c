/* Creating and dropping pools, and creating one that was dropped. */
#include "base/bytes.h"
#include "base/error.h"
#include "os/os.h"
#include "store/ledger/exclude.h"
#include "store/ledger/image.h"
#include "store/ledger/record.h"
#include "store/ledger/recover.h"
#include "store/ledger/scope.h"
#include "store/ledger/scope_entry.h"
#include "store/ledger/set.h"
#include "store/ledger/waiting.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const pool_image *image;
    pool_origin origin;
} create_request;

/* Into a head that has its size, and empty sets. */
static idmint_status write_contents(session *current, const pool_contents *contents)
{
    pool_head *head = &current->head;
    const struct {
        page_set *set;
        interval_list members;
    } sets[] = {{&head->excluded, intervals_of_indices(&contents->excluded)},
                {&head->outside, intervals_of_values(&contents->outside)},
                {&head->returned, intervals_of_runs(&contents->returned)},
                {&head->deferred, intervals_of_runs(&contents->deferred)},
                {&head->released, intervals_of_runs(&contents->released)}};
    idmint_status status = IDMINT_OK;
    for (size_t i = 0; status == IDMINT_OK && i < sizeof sets / sizeof sets[0]; i++)
        status = set_add(current, sets[i].set, sets[i].members);
    run_list unreached = {0};
    if (status == IDMINT_OK)
        status = waiting_write(current, &contents->fresh);
    if (status == IDMINT_OK)
        status = fresh_indices(&contents->fresh, &unreached, current->error);
    head->fresh = unreached.total;
    for (size_t i = 0; i < contents->excluded.count; i++)
        head->fresh -= runs_overlap(&unreached, (index_run){contents->excluded.items[i], 1});
    runs_free(&unreached);
    return status;
}

static idmint_status write_scopes(session *current, const scope_list *scopes)
{
    pool_head *head = &current->head;
    uint64_t size = head->size, key[LONGEST_KEY];
    word_buffer entries = {0}, value = {0};
    idmint_status status = IDMINT_OK;
    for (size_t i = 0; status == IDMINT_OK && i < scopes->count; i++) {
        const scope_image *scope = &scopes->items[i];
        scope_state state = {.dropped = scope->dropped, .moves = scope->moves};
        tree_entry entry;
        head->scopes.total += !scope->dropped;
        head->size = scope->size;
        current->scope_waiting = &state.waiting;
        status = write_contents(current, &scope->contents);
        current->scope_waiting = NULL;
        if (status == IDMINT_OK)
            status = entry_make(current, entry_key(scope->text, scope->period, key), &state, &value,
                                &entry);
        if (status == IDMINT_OK)
            status = entries_add(&entries, &entry, current->error);
        head_leave_scope(head, size);
        runs_free(&state.waiting);
    }
    if (status == IDMINT_OK)
        status = tree_build(current, (word_span){entries.words, entries.count});
    free(entries.words);
    free(value.words);
    return status;
}

/* The head has nothing but its page numbers and its revision. */
static idmint_status write_image(session *current, const create_request *request)
{
    const pool_image *image = request->image;
    pool_head *head = &current->head;
    const pool_reference *reference = &image->record.reference;
    memcpy(head->reference.name, reference->name,
           text_length(reference->name, IDMINT_NAME_SIZE - 1));
    memcpy(head->reference.identity, reference->identity, IDENTITY_SIZE);
    head->version = LEDGER_VERSION;
    head->lineage = reference->lineage;
    head->retired = image->record.retired;
    head->setbacks = image->record.setbacks;
    head->steps = image->steps;
    head->reused = image->reused;
    head->home =
        request->origin == POOL_RESTORED ? (store_home){PLACE_OF_A_DUMP, 0} : current->ledger->home;
    head->features = (image->record.has_scopes ? FEATURE_HAS_SCOPES : 0) |
                     (image->record.scoped ? FEATURE_SCOPED : 0);
    idmint_status status = record_write(current, &image->record);
    if (status == IDMINT_OK)
        status = write_contents(current, &image->contents);
    if (status == IDMINT_OK)
        status = moves_write(current, &image->moves);
    return status == IDMINT_OK ? write_scopes(current, &image->scopes) : status;
}

static idmint_status discard_scope(session *current, void *unused, const tree_entry *entry,
                                   bool *stop)
{
    (void)unused, (void)stop;
    uint64_t size = current->head.size;
    scope_state state;
    idmint_status status = entry_read(current, entry->value, &state);
    if (status == IDMINT_OK)
        status = sets_discard(current);
    head_leave_scope(&current->head, size);
    runs_free(&state.waiting);
    return status;
}

/* Discards every page. */
static idmint_status clear_out(session *current)
{
    pool_head *head = &current->head;
    idmint_status status = tree_clear(current, discard_scope, NULL);
    if (status == IDMINT_OK)
        status = moves_write(current, &(move_list){0});
    if (status == IDMINT_OK)
        status = sets_discard(current);
    if (status == IDMINT_OK)
        status = waiting_write(current, &(fresh_runs){0});
    if (status == IDMINT_OK)
        status = page_discard(current, head->record_page);
    *head = (pool_head){.next_page = head->next_page, .revision = head->revision};
    return status;
}

/* What a dropped pool, or one of its scopes, had. */
typedef struct {
    const pool_contents *contents;
    uint64_t size;
    pool_progress progress;
    bool keeps_excluded, keeps_outside;
} testimony;

static idmint_status learn_from(session *current, void *context)
{
    const testimony *had = context;
    pool_progress progress = had->progress;
    exclusion listed = {0};
    if (had->keeps_excluded)
        listed.indices = had->contents->excluded;
    if (had->keeps_outside)
        listed.outside = had->contents->outside;
    fresh_runs fresh = {0};
    idmint_status status =
        fresh_reached(&had->contents->fresh, had->size, &progress.reached, current->error);
    if (status == IDMINT_OK)
        status = exclude_listed(current, &listed, &(exclusion_counts){0});
    if (status == IDMINT_OK)
        status = waiting_read(current, &fresh);
    if (status == IDMINT_OK)
        status = skip_seen(current, &fresh, &progress, false, &(recovery){0});
    if (status == IDMINT_OK)
        status = waiting_write(current, &fresh);
    runs_free(&fresh.waiting);
    progress_free(&progress);
    return status;
}

static bool says_no_more(const scope_image *dropped, const scope_image *restored)
{
    const pool_contents *one = &dropped->contents, *other = &restored->contents;
    return dropped->moves == 0 && restored->moves == 0 &&
           one->fresh.current.first <= other->fresh.current.first && one->excluded.count == 0 &&
           one->outside.count == 0;
}

static idmint_status learn_from_scopes(session *current, const scope_list *dropped,
                                       const scope_list *restored, testimony had)
{
    idmint_status status = IDMINT_OK;
    for (size_t i = 0, twin = 0; status == IDMINT_OK && i < dropped->count; i++) {
        const scope_image *scope = &dropped->items[i];
        int order = 1;
        while (twin < restored->count && (order = scope_order(&restored->items[twin], scope)) < 0)
            twin++;
        if (order == 0 && says_no_more(scope, &restored->items[twin]))
            continue;
        scope_key key = {.period = scope->period};
        put_text(key.text, scope->text);
        had.contents = &scope->contents;
        had.size = scope->size;
        status = within_scope(current, &key, learn_from, &had);
    }
    return status;
}

/* The dropped pool is a witness for the dump that takes its place. */
static idmint_status replace_dropped(session *current, const create_request *request)
{
    const pool_head *head = &current->head;
    const pool_image *restored = request->image;
    pool_image dropped = {0};
    /* A pool that comes back from where it had moved to has them, or has released them there. */
    bool keeps_excluded = !head->retired || restored->steps <= head->steps;
    testimony had = {&dropped.contents,
                     head->size,
                     {.steps = head->steps,
                      .committed = head->steps,
                      .reused = head->reused,
                      .last_resort = head->last_resort},
                     keeps_excluded,
                     keeps_excluded};
    idmint_status status = image_read(current, &dropped);
    /* A later range took in the outside values that it covers, which cannot be told apart here. */
    if (!head_has_scopes(head) && restored->record.range_count > dropped.record.range_count)
        had.keeps_outside = false;
    if (status == IDMINT_OK)
        status = clear_out(current);
    if (status == IDMINT_OK)
        status = write_image(current, request);
    if (status == IDMINT_OK)
        status = learn_from(current, &had);
    if (status == IDMINT_OK)
        status = learn_from_scopes(current, &dropped.scopes, &restored->scopes, had);
    image_free(&dropped);
    return status;
}

#define refuse_dropped(current, format, ...)                                                       \
    fail((current)->error, IDMINT_REFUSED,                                                         \
         "pool '%s' was dropped, " format ", or let its values be issued again with "              \
         "'idmint pool drop %s --yes --forget'",                                                   \
         (current)->head.reference.name, __VA_ARGS__, (current)->head.reference.name)

static idmint_status validate_same_pool(session *current, const pool_record *dropped,
                                        const create_request *request)
{
    const pool_record *wanted = &request->image->record;
    bool is_restored = request->origin == POOL_RESTORED;
    const char *way_out = is_restored ? "give the dump another name" : "create it as it was";
    if (strcmp(dropped->format, wanted->format) != 0)
        return refuse_dropped(current, "and had %s%s; %s",
                              *dropped->format ? "the format " : "no format", dropped->format,
                              way_out);
    if (dropped->scoped != wanted->scoped)
        return refuse_dropped(current, "and was %sscoped; %s", dropped->scoped ? "" : "not ",
                              way_out);
    for (size_t i = 0; i < (is_restored ? dropped->range_count : 1); i++)
        if (i == wanted->range_count ||
            memcmp(&dropped->ranges[i], &wanted->ranges[i], sizeof *wanted->ranges) != 0)
            return refuse_dropped(current, "and had the range %" PRId64 "..%" PRId64 "; %s",
                                  dropped->ranges[i].min, dropped->ranges[i].max, way_out);
    if (request->origin != POOL_NEW && memcmp(dropped->key, wanted->key, sizeof wanted->key) != 0)
        return refuse_dropped(current, "and had another key; %s", way_out);
    if (dropped->retired && !is_restored)
        return refuse_dropped(current, "after it had been retired to move elsewhere; %s",
                              "restore it from there");
    return IDMINT_OK;
}

static idmint_status create(session *current, void *context)
{
    const create_request *request = context;
    if (!current->head.dropped)
        return write_image(current, request);
    const pool_record *wanted = &request->image->record;
    pool_record record;
    idmint_status status = record_read(current, &record);
    if (status == IDMINT_OK)
        status = validate_same_pool(current, &record, request);
    record.warn_below = wanted->warn_below;
    record.grows = wanted->grows;
    record.grow_to = wanted->grow_to;
    current->head.dropped = false;
    if (status == IDMINT_OK)
        status = request->origin == POOL_RESTORED ? replace_dropped(current, request)
                                                  : record_write(current, &record);
    os_wipe(record.key, sizeof record.key);
    return status;
}

idmint_status ledger_create(store_connection *connection, const pool_image *image,
                            pool_origin origin, idmint_error *error)
{
    return session_run(connection, target_of(&image->record.reference, LEDGER_CREATE), create,
                       &(create_request){image, origin}, error);
}

static idmint_status drop(session *current, void *unused)
{
    (void)unused;
    current->head.dropped = current->changed = true;
    return IDMINT_OK;
}

idmint_status ledger_drop(store_connection *connection, const char *name, idmint_error *error)
{
    idmint_status status = session_run(
        connection, (session_target){name, NULL, LEDGER_CHANGE, true, NULL}, drop, NULL, error);
    return status == IDMINT_DAMAGED && error
               ? fail(error, status, "%s, or drop the pool with --forget", error->message)
               : status;
}
