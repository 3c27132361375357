/* Creating and dropping pools, and creating one that was dropped. */
#include "base/bytes.h"
#include "base/error.h"
#include "os/os.h"
#include "store/ledger/exclude.h"
#include "store/ledger/image.h"
#include "store/ledger/record.h"
#include "store/ledger/recover.h"
#include "store/ledger/set.h"
#include "store/ledger/waiting.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    const pool_image *image;
    pool_origin origin;
} create_request;

static idmint_status write_sets(session *current, const pool_image *image)
{
    pool_head *head = &current->head;
    const struct {
        page_set *set;
        interval_list members;
    } sets[] = {{&head->excluded, intervals_of_indices(&image->excluded)},
                {&head->outside, intervals_of_values(&image->outside)},
                {&head->returned, intervals_of_runs(&image->returned)},
                {&head->deferred, intervals_of_runs(&image->deferred)},
                {&head->released, intervals_of_runs(&image->released)}};
    idmint_status status = IDMINT_OK;
    for (size_t i = 0; status == IDMINT_OK && i < sizeof sets / sizeof sets[0]; i++)
        status = set_add(current, sets[i].set, sets[i].members);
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
    run_list unreached = {0};
    idmint_status status = record_write(current, &image->record);
    if (status == IDMINT_OK)
        status = write_sets(current, image);
    if (status == IDMINT_OK)
        status = waiting_write(current, &image->fresh);
    if (status == IDMINT_OK)
        status = fresh_indices(&image->fresh, &unreached, current->error);
    head->fresh = unreached.total;
    for (size_t i = 0; i < image->excluded.count; i++)
        head->fresh -= runs_overlap(&unreached, (index_run){image->excluded.items[i], 1});
    runs_free(&unreached);
    return status;
}

/* Discards every page. */
static idmint_status clear_out(session *current)
{
    pool_head *head = &current->head;
    idmint_status status = IDMINT_OK;
    page_set *sets[] = {&head->excluded, &head->outside, &head->returned, &head->deferred,
                        &head->released};
    for (size_t i = 0; status == IDMINT_OK && i < sizeof sets / sizeof sets[0]; i++)
        status = set_remove(current, sets[i], one_interval(0, UINT64_MAX));
    if (status == IDMINT_OK)
        status = waiting_write(current, &(fresh_runs){0});
    if (status == IDMINT_OK)
        status = page_discard(current, head->record_page);
    *head = (pool_head){.next_page = head->next_page, .revision = head->revision};
    return status;
}

static idmint_status keep_exclusions(session *current, const pool_image *dropped,
                                     const pool_image *restored)
{
    /* A pool that comes back from where it had moved to has them, or has released them there. */
    if (dropped->record.retired && restored->steps > dropped->steps)
        return IDMINT_OK;
    /* A later range took in the outside values that it covers, which cannot be told apart here. */
    bool has_later_range = restored->record.range_count > dropped->record.range_count;
    exclusion listed = {dropped->excluded, has_later_range ? (value_list){0} : dropped->outside};
    return exclude_listed(current, &listed, &(exclusion_counts){0});
}

/* The dropped pool is a witness for the dump that takes its place. */
static idmint_status replace_dropped(session *current, const create_request *request)
{
    const pool_head *head = &current->head;
    pool_progress had = {.steps = head->steps,
                         .committed = head->steps,
                         .reused = head->reused,
                         .last_resort = head->last_resort};
    pool_image dropped = {0};
    fresh_runs fresh = {0};
    idmint_status status = image_read(current, &dropped);
    if (status == IDMINT_OK)
        status = fresh_reached(&dropped.fresh, head->size, &had.reached, current->error);
    if (status == IDMINT_OK)
        status = clear_out(current);
    if (status == IDMINT_OK)
        status = write_image(current, request);
    if (status == IDMINT_OK)
        status = keep_exclusions(current, &dropped, request->image);
    image_free(&dropped);
    if (status == IDMINT_OK)
        status = waiting_read(current, &fresh);
    if (status == IDMINT_OK)
        status = skip_seen(current, &fresh, &had, false, &(recovery){0});
    if (status == IDMINT_OK)
        status = waiting_write(current, &fresh);
    runs_free(&fresh.waiting);
    progress_free(&had);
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
        connection, (session_target){name, NULL, LEDGER_CHANGE, true}, drop, NULL, error);
    return status == IDMINT_DAMAGED && error
               ? fail(error, status, "%s, or drop the pool with --forget", error->message)
               : status;
}
