/* Creating and dropping pools, and creating one that was dropped. */
#include "base/bytes.h"
#include "base/error.h"
#include "os/os.h"
#include "store/ledger/exclude.h"
#include "store/ledger/image.h"
#include "store/ledger/record.h"
#include "store/ledger/recover.h"
#include "store/ledger/scope.h"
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

/* What a dropped pool, or one of its scopes, had. */
typedef struct {
    const pool_contents *contents;
    uint64_t size;
    pool_progress progress;
    bool keeps_excluded, keeps_outside;
    bool has_drawn_since; /* the dump was made */
} testimony;

/* A scope keeps no count of the values that it drew again, so all go that it had in use. */
static idmint_status strike_used(session *current, const pool_contents *had, run_list *reached)
{
    pool_head *head = &current->head;
    const run_list *unused[] = {&had->returned, &had->deferred, &had->released};
    page_set *sets[] = {&head->returned, &head->deferred, &head->released};
    idmint_status status = IDMINT_OK;
    for (size_t i = 0; status == IDMINT_OK && i < sizeof unused / sizeof unused[0]; i++)
        status = runs_subtract(reached, unused[i], current->error);
    for (size_t i = 0; status == IDMINT_OK && i < sizeof sets / sizeof sets[0]; i++)
        status = set_remove(current, sets[i], intervals_of_runs(reached));
    return status;
}

static idmint_status learn_from(session *current, const testimony *had)
{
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
    if (status == IDMINT_OK && current->scope_waiting && had->has_drawn_since)
        status = strike_used(current, had->contents, &progress.reached);
    runs_free(&fresh.waiting);
    progress_free(&progress);
    return status;
}

/* `had` may be NULL. */
static idmint_status add_scope(session *current, const scope_image *scope, const move_list *moves,
                               const testimony *had, word_buffer *entries)
{
    pool_head *head = &current->head;
    uint64_t size = head->size, key[LONGEST_KEY];
    scope_state state = {.dropped = scope->dropped, .moves = scope->moves};
    word_buffer value = {0};
    tree_entry entry;
    head->scopes.total += !scope->dropped;
    head->size = scope->size;
    current->scope_waiting = &state.waiting;
    idmint_status status = write_contents(current, &scope->contents);
    if (status == IDMINT_OK && had)
        status = scope_catch_up(current, &state, moves, size);
    if (status == IDMINT_OK && had)
        status = learn_from(current, had);
    current->scope_waiting = NULL;
    if (status == IDMINT_OK)
        status =
            entry_make(current, entry_key(scope->text, scope->period, key), &state, &value, &entry);
    if (status == IDMINT_OK)
        status = entries_add(entries, &entry, current->error);
    head_leave_scope(head, size);
    runs_free(&state.waiting);
    free(value.words);
    return status;
}

/* Merges the image's scopes with those of a dropped pool, so that the tree is written once. */
static idmint_status write_scopes(session *current, const pool_image *image, const scope_list *old,
                                  testimony had)
{
    const scope_list *new = &image->scopes;
    word_buffer entries = {0};
    idmint_status status = IDMINT_OK;
    for (size_t i = 0, j = 0; status == IDMINT_OK && (i < new->count || j < old->count);) {
        int order = j == old->count   ? -1
                    : i == new->count ? 1
                                      : scope_order(&new->items[i], &old->items[j]);
        scope_image scope = order <= 0 ? new->items[i++] : (scope_image){0};
        if (order >= 0) {
            const scope_image *twin = &old->items[j++];
            scope.text = twin->text;
            scope.period = twin->period;
            if (order > 0 || had.has_drawn_since)
                scope.dropped = twin->dropped;
            had.contents = &twin->contents;
            had.size = twin->size;
        }
        status = add_scope(current, &scope, &image->moves, order >= 0 ? &had : NULL, &entries);
    }
    if (status == IDMINT_OK)
        status = tree_build(current, (word_span){entries.words, entries.count});
    free(entries.words);
    return status;
}

/* All but the scopes. The head has nothing but its page numbers and its revision. */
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
    return status == IDMINT_OK ? moves_write(current, &image->moves) : status;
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
                     keeps_excluded,
                     head->steps > restored->steps};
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
        status = write_scopes(current, restored, &dropped.scopes, had);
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
    if (!current->head.dropped) {
        idmint_status status = write_image(current, request);
        return status == IDMINT_OK
                   ? write_scopes(current, request->image, &(scope_list){0}, (testimony){0})
                   : status;
    }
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
