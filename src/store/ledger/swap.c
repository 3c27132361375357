#include "store/ledger/swap.h"

#include "base/error.h"
#include "base/minmax.h"

#include <stdlib.h>
#include <string.h>

#define RENEWAL (250 * MILLISECOND)
#define ABANDONED_AFTER (3000 * MILLISECOND)
#define SLOW_POLL (20 * MILLISECOND)

/* A change that has gone through this many pages in vain marks the entry before it tries again, or
 * quick reservations would come first for ever. A read from under which writers can take pages
 * does so after twice as many. */
enum { PAGES_WORTH_A_MARK = 4 };

idmint_status swap_lose(swap_store *store, idmint_error *error)
{
    store->lost = true;
    return fail(error, IDMINT_UNAVAILABLE,
                "pool '%s' in %s is busy: other writers kept coming first until the time limit",
                store->name, store->ledger.label);
}

idmint_status swap_ended(swap_store *store, int64_t began, idmint_status status, bool won,
                         idmint_error *error)
{
    store->last_swap = os_monotonic_nanoseconds();
    store->swap_time = store->last_swap - began;
    return status == IDMINT_OK && !won ? swap_lose(store, error) : status;
}

/* Gives false if the time is up. A try after a pause nearly always loses to a rival that never
 * rests, whose write is already on its way. But it ends just as that write does, so a second try at
 * once has an even chance. */
static bool await_retry(const swap_store *store, unsigned attempt)
{
    if (attempt % 2 == 1)
        return os_monotonic_nanoseconds() < store->timer->deadline;
    return back_off(store->timer->deadline, store->server->longest_pause(store, attempt / 2));
}

/* Reads the head once the entry has no mark. */
static idmint_status await_turn(swap_store *store, stored_head *head, idmint_error *error)
{
    int64_t patience = (int64_t)smaller((uint64_t)store->timer->limit / 2, ABANDONED_AFTER);
    for (int64_t mark, watched = 0, since = 0, pause = MILLISECOND;;) {
        idmint_status status = store->server->read(store, head, &mark, error);
        if (status != IDMINT_OK || mark == 0)
            return status;
        if (mark != watched) {
            watched = mark;
            since = os_monotonic_nanoseconds();
        } else if (os_monotonic_nanoseconds() - since > patience) {
            return store->server->clear(store, error);
        }
        pause += pause < SLOW_POLL ? pause : 0;
        if (!back_off(store->timer->deadline, pause))
            return fail(error, IDMINT_UNAVAILABLE,
                        "pool '%s' in %s is busy with %s, which did not end within the time limit",
                        store->name, store->ledger.label, store->server->marked_change);
    }
}

/* A page may hold the pool's key. */
static void forget_unsent(swap_store *store)
{
    while (store->unsent_count > 0) {
        unsent_page *page = &store->unsent[--store->unsent_count];
        os_wipe(page->bytes, page->size);
        free(page->bytes);
    }
    store->unsent_bytes = 0;
}

static idmint_status stage(swap_store *store, idmint_error *error)
{
    idmint_status status = store->server->stage(store, error);
    forget_unsent(store);
    return status;
}

static idmint_status touch_page(swap_store *store, idmint_error *error)
{
    /* Work on millions of values may take longer than the limit, so long as it gets further. */
    if (++store->pages_touched >= store->furthest + BATCH_PAGES) {
        store->furthest = store->pages_touched;
        timer_start(store->timer);
    }
    bool due = store->marked && os_monotonic_nanoseconds() - store->last_swap > RENEWAL;
    return due ? stage(store, error) : IDMINT_OK;
}

static idmint_status enter(swap_store *store, const char *name, ledger_intent intent,
                           idmint_error *error)
{
    store->name = name;
    store->intent = intent;
    store->pages_in_vain = store->furthest = 0;
    return store->server->enter(store, error);
}

static idmint_status begin(ledger_store *ledger, const char *name, ledger_intent intent,
                           unsigned attempt, stored_head *head, idmint_error *error)
{
    swap_store *store = (swap_store *)ledger;
    const swap_server *server = store->server;
    store->attempt = attempt;
    store->lost = store->committed = false;
    store->pages_in_vain += store->pages_touched;
    store->pages_touched = 0;
    idmint_status status = attempt == 0 ? enter(store, name, intent, error) : IDMINT_OK;
    if (status != IDMINT_OK)
        return status;
    if (intent == LEDGER_READ) {
        if (!server->permit_mark || store->pages_in_vain < 2 * PAGES_WORTH_A_MARK)
            return server->read(store, head, &(int64_t){0}, error);
        status = server->permit_mark(store, error);
    }
    if (status == IDMINT_OK)
        status = await_turn(store, head, error);
    return status == IDMINT_OK && store->pages_in_vain >= PAGES_WORTH_A_MARK ? stage(store, error)
                                                                             : status;
}

static uint8_t *copy_of(const uint8_t *bytes, size_t size)
{
    uint8_t *copy = malloc(size);
    return copy ? memcpy(copy, bytes, size) : NULL;
}

static idmint_status read_page(ledger_store *ledger, uint64_t number, uint8_t **bytes, size_t *size,
                               idmint_error *error)
{
    swap_store *store = (swap_store *)ledger;
    idmint_status status = touch_page(store, error);
    if (status != IDMINT_OK)
        return status;
    uint64_t place = number - store->unsent[0].number;
    if (place >= store->unsent_count)
        return store->server->read_page(store, number, bytes, size, error);
    *size = store->unsent[place].size;
    *bytes = copy_of(store->unsent[place].bytes, *size);
    return *bytes ? IDMINT_OK : fail_memory(error);
}

static idmint_status write_page(ledger_store *ledger, uint64_t number, const uint8_t *bytes,
                                size_t size, idmint_error *error)
{
    swap_store *store = (swap_store *)ledger;
    uint8_t *copy = copy_of(bytes, size);
    if (!copy)
        return fail_memory(error);
    store->unsent[store->unsent_count++] = (unsent_page){number, copy, size};
    store->unsent_bytes += size;
    idmint_status status = touch_page(store, error);
    bool full =
        store->unsent_count == BATCH_PAGES || store->unsent_bytes >= store->server->batch_bytes;
    return status == IDMINT_OK && full ? stage(store, error) : status;
}

static idmint_status commit(ledger_store *ledger, const stored_head *head,
                            const run_list *dead_pages, idmint_error *error)
{
    swap_store *store = (swap_store *)ledger;
    store->committed = true;
    return store->server->commit(store, head, dead_pages, error);
}

static idmint_status end(ledger_store *ledger, idmint_status status, bool *again,
                         idmint_error *error)
{
    swap_store *store = (swap_store *)ledger;
    const swap_server *server = store->server;
    forget_unsent(store);
    /* A change that found nothing to do may have read an entry that is yet to be rolled back. */
    if (status == IDMINT_OK && store->intent != LEDGER_READ && !store->committed && server->confirm)
        status = server->confirm(store, error);
    bool lost = store->lost;
    /* Should this fail, the next writer does it. */
    if (store->marked)
        server->clear(store, NULL);
    store->marked = false;
    *again = lost && await_retry(store, store->attempt);
    return status;
}

const ledger_backend swap_backend = {begin, read_page,      write_page, commit,
                                     end,   SWAP_PAGE_RUNS, false};

idmint_status swap_forget(store_connection *connection, const char *name, idmint_error *error)
{
    swap_store *store = (swap_store *)connection;
    idmint_status status = enter(store, name, LEDGER_CHANGE, error);
    if (status != IDMINT_OK)
        return status;
    for (unsigned attempt = 0;; attempt++) {
        idmint_error cause;
        store->lost = false;
        status = store->server->forget(store, &cause);
        if (!store->lost || !await_retry(store, attempt))
            return status == IDMINT_OK ? status : fail(error, status, "%s", cause.message);
    }
}
