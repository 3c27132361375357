/* The swap protocol on etcd. A pool's entry is its key. Pages are written and deleted in the
 * transaction of a swap, and read at the revision at which the key was seen, so only a change with
 * more pages than fit in a request needs the mark.
 */
#include "store/etcd/etcd.h"

#include "base/error.h"
#include "store/etcd/cluster.h"

#define LONGEST_BACK_OFF (1000 * MILLISECOND)

/* By default etcd takes 128 operations and 1.5 MiB in one request. */
enum { BATCH_DELETIONS = 60, BATCH_BYTES = 512 * 1024 };
_Static_assert(BATCH_PAGES + BATCH_DELETIONS < 128, "a commit fits in a request");

static idmint_status enter(swap_store *swap, idmint_error *error)
{
    (void)error;
    etcd_store *store = (etcd_store *)swap;
    store->key = key_of(&store->link, "pools", swap->name);
    store->page_folder = key_of(&store->link, "pages", swap->name);
    timer_start(swap->timer);
    return IDMINT_OK;
}

static idmint_status read_entry(swap_store *swap, stored_head *head, int64_t *mark,
                                idmint_error *error)
{
    etcd_store *store = (etcd_store *)swap;
    idmint_status status = pool_key_read(store, error);
    *head = store->stored.head;
    *mark = store->stored.busy ? store->stored.version.modified : 0;
    if (status != IDMINT_OK)
        return status;
    return cluster_find_home(&store->link, ledger_recorded_home(head), &swap->ledger.home, error);
}

static idmint_status read_page(swap_store *swap, uint64_t number, uint8_t **bytes, size_t *size,
                               idmint_error *error)
{
    etcd_store *store = (etcd_store *)swap;
    etcd_key key = key_within(store->page_folder, number);
    etcd_entry entry;
    idmint_status status = key_read(&store->link, &key, store->stored.version.seen, &entry, error);
    *bytes = entry.bytes;
    *size = entry.size;
    swap->lost = store->link.compacted;
    if (swap->lost)
        return fail(error, IDMINT_UNAVAILABLE,
                    "etcd kept compacting its history while pool '%s' was being read", swap->name);
    return status;
}

static bool is_listed(const run_list *runs, uint64_t number)
{
    for (size_t i = 0; i < runs->count; i++)
        if (number - runs->items[i].first < runs->items[i].count)
            return true;
    return false;
}

/* Gives NULL if either is. */
static json_t *with_operation(json_t *operations, json_t *operation)
{
    if (json_array_append_new(operations, operation) == 0)
        return operations;
    json_decref(operations);
    return NULL;
}

/* Pages that are dead already stay out: etcd refuses to put and delete one key in one request. */
static json_t *put_unsent(const etcd_store *store)
{
    json_t *operations = json_array();
    for (size_t i = 0; i < store->swap.unsent_count; i++) {
        const unsent_page *page = &store->swap.unsent[i];
        etcd_key key = key_within(store->page_folder, page->number);
        if (!is_listed(&store->stored.dead_pages, page->number))
            operations = with_operation(operations, put_operation(&key, page->bytes, page->size));
    }
    return operations;
}

static idmint_status stage(swap_store *swap, idmint_error *error)
{
    etcd_store *store = (etcd_store *)swap;
    store->stored.busy = true;
    if (store->stored.staged_from == 0 && swap->unsent_count > 0)
        store->stored.staged_from = swap->unsent[0].number;
    return pool_key_swap(store, put_unsent(store), error);
}

static idmint_status clear(swap_store *swap, idmint_error *error)
{
    etcd_store *store = (etcd_store *)swap;
    uint64_t first = store->stored.staged_from;
    store->stored.busy = false;
    store->stored.staged_from = 0;
    json_t *operations =
        first == 0 ? json_array()
                   : json_pack("[o]", delete_operation(key_within(store->page_folder, first),
                                                       key_within(store->page_folder, UINT64_MAX)));
    return pool_key_swap(store, operations, error);
}

static idmint_status commit(swap_store *swap, const stored_head *head, const run_list *dead_pages,
                            idmint_error *error)
{
    etcd_store *store = (etcd_store *)swap;
    run_list *dead = &store->stored.dead_pages;
    /* From here on the pool's key is the new one, which nothing but the swap below may write. */
    swap->marked = false;
    store->stored =
        (pool_key){.version = store->stored.version, .head = *head, .dead_pages = *dead};
    for (size_t i = 0; i < dead_pages->count; i++) {
        idmint_status status =
            runs_append(dead, dead_pages->items[i].first, dead_pages->items[i].count, error);
        if (status != IDMINT_OK)
            return status;
    }
    json_t *operations = put_unsent(store);
    for (size_t i = 0; i < BATCH_DELETIONS && dead->count > 0; i++) {
        index_run run = dead->items[--dead->count];
        operations = with_operation(
            operations, delete_operation(key_within(store->page_folder, run.first),
                                         key_within(store->page_folder, run.first + run.count)));
    }
    return pool_key_swap(store, operations, error);
}

/* A key whose value is damaged still has a revision, and so can be forgotten. */
static idmint_status forget(swap_store *swap, idmint_error *error)
{
    etcd_store *store = (etcd_store *)swap;
    idmint_status status = pool_key_read(store, error);
    if (status == IDMINT_OK && store->stored.head.size == 0)
        return ledger_no_pool(&swap->ledger, swap->name, error);
    if (status != IDMINT_OK && status != IDMINT_DAMAGED)
        return status;
    runs_free(&store->stored.dead_pages);
    store->stored = (pool_key){.version = store->stored.version, .staged_from = 1};
    return clear(swap, error);
}

/* A lost swap costs the cluster as much as one that wins, so the pause grows from the time that a
 * swap takes until the rivals have thinned out. Its cap leaves a call dozens of tries, unless
 * swaps are so slow that the cluster must be swamped, which only longer pauses can end. */
static int64_t longest_pause(const swap_store *swap, unsigned round)
{
    int64_t longest = (swap->swap_time + MILLISECOND) << (round < 3 ? 2 * round + 4 : 10);
    int64_t cap = swap->timer->limit / 30;
    cap = cap < LONGEST_BACK_OFF ? cap : LONGEST_BACK_OFF;
    int64_t swamped = 32 * swap->swap_time, third = swap->timer->limit / 3;
    if (swamped > cap)
        cap = swamped < third ? swamped : third;
    return longest < cap ? longest : cap;
}

const swap_server etcd_server = {
    .enter = enter,
    .read = read_entry,
    .read_page = read_page,
    .stage = stage,
    .clear = clear,
    .commit = commit,
    .forget = forget,
    .longest_pause = longest_pause,
    .batch_bytes = BATCH_BYTES,
    .marked_change = "a large change",
};
