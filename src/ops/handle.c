#include "ops/handle.h"

#include "base/error.h"
#include "base/minmax.h"
#include "pool/draw/handle.h"
#include "store/sqlite/file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LARGE_DRAW = 4096 };

/* Each change under this lock is whole after every step, so a fork may come at any moment. */
static os_mutex lock;
/* The parent of all that have no other, and the head of the list of stores and pools. */
static idmint_handle root;
static _Atomic uint64_t ticket = 1;
static _Thread_local handle_call *innermost;

/* ---- Counting ---- */

/* A forked child lacks the threads that were counted, except perhaps the one that forked. It waits
 * for none of them, and so must not disconnect under that one. With the lock held. */
static idmint_handle *in_this_process(idmint_handle *self)
{
    /* Not the whole generation: threads live through a snapshot. */
    uint64_t forks = os_generation() / ONE_FORK;
    if (self->forks != forks) {
        self->has_lost_count |= self->busy[BUSY_CALLING] || self->busy[BUSY_ENDING];
        memset(self->busy, 0, sizeof self->busy);
        self->is_exiting = false;
        self->forks = forks;
    }
    return self;
}

/* With the lock held. */
static void count_busy(idmint_handle *self, busy_kind kind, bool begins)
{
    for (; self; self = self->parent) {
        size_t *count = &in_this_process(self)->busy[kind];
        *count = begins ? *count + 1 : *count - (*count > 0);
    }
}

static void lock_and_count(idmint_handle *self, busy_kind kind, bool begins)
{
    os_lock(&lock);
    count_busy(self, kind, begins);
    os_unlock(&lock);
}

static bool is_busy(idmint_handle *self, busy_kind kind)
{
    os_lock(&lock);
    bool busy = in_this_process(self)->busy[kind] > 0;
    os_unlock(&lock);
    return busy;
}

static void wait_while_busy(idmint_handle *self, busy_kind kind, int64_t deadline)
{
    while (is_busy(self, kind) && os_monotonic_nanoseconds() < deadline)
        os_sleep(MILLISECOND);
}

static bool is_within(const idmint_handle *self, const idmint_handle *ancestor)
{
    while (self && self != ancestor)
        self = self->parent;
    return self;
}

static bool is_closed(const idmint_handle *self)
{
    while (self && !self->closed)
        self = self->parent;
    return self;
}

/* Walks from `root` over the stores or pools at or below `scope`, with a reference to each. */
static idmint_handle *next_within(idmint_handle *scope, idmint_kind kind, idmint_handle *previous)
{
    os_lock(&lock);
    idmint_handle *found = previous->next;
    while (found && !(found->references && found->kind == kind && is_within(found, scope)))
        found = found->next;
    if (found)
        found->references++;
    os_unlock(&lock);
    if (previous != &root)
        idmint_handle_release(previous);
    return found;
}

/* ---- Outages ---- */

uint64_t idmint_ticket(void)
{
    return ticket;
}

static idmint_handle *store_of(idmint_handle *self)
{
    while (self && self->kind != IDMINT_KIND_STORE)
        self = self->parent;
    return self;
}

/* Those who waited through an outage share it, or the hundredth would wait 100 time limits. */
static bool had_outage(const idmint_handle *store, uint64_t since, idmint_error *error)
{
    os_lock(&lock);
    bool had = store->outage_ticket >= since;
    if (had)
        *error = store->outage;
    os_unlock(&lock);
    return had;
}

static void note_outage(idmint_handle *store, idmint_status status, const idmint_error *error)
{
    if (!store || status != IDMINT_UNAVAILABLE)
        return;
    os_lock(&lock);
    store->outage = *error;
    store->outage_ticket = ticket++;
    os_unlock(&lock);
}

/* A block that lay idle meets no draw: it has to go back to the store first. */
static bool block_meets(idmint_pool *pool, uint64_t draws)
{
    pool_lock(pool);
    bool meets = !pool->state.block_is_stale && pool->state.block.left >= draws;
    pool_unlock(pool);
    return meets;
}

/* ---- Ending ---- */

/* The block is gone even after a failure, so the pool has no more need of its store. */
static idmint_status give_back(idmint_handle *pool, uint64_t since, idmint_error *error)
{
    idmint_status status;
    os_lock(&pool->turn);
    if (had_outage(pool->parent, since, error)) {
        status = pool_drop_block(pool->object) ? IDMINT_UNAVAILABLE : IDMINT_OK;
    } else {
        status = idmint_pool_give_back(pool->object, error);
        note_outage(pool->parent, status, error);
    }
    os_unlock(&pool->turn);
    return status;
}

/* It goes on after a failure, and reports the first. */
static idmint_status give_back_all(idmint_handle *scope, idmint_error *error)
{
    idmint_status status = IDMINT_OK;
    idmint_error cause;
    uint64_t since = ticket;
    for (idmint_handle *pool = &root; (pool = next_within(scope, IDMINT_KIND_POOL, pool));)
        if (give_back(pool, since, &cause) != IDMINT_OK && status == IDMINT_OK)
            status = fail(error, cause.status, "%s", cause.message);
    return status;
}

static idmint_status finish_closing(idmint_handle *self, idmint_error *error)
{
    idmint_status status = give_back_all(self, error);
    wait_while_busy(self, BUSY_ENDING, INT64_MAX);
    for (idmint_handle *store = &root; (store = next_within(self, IDMINT_KIND_STORE, store));) {
        os_lock(&store->turn);
        os_lock(&lock);
        bool is_free = !in_this_process(store)->has_lost_count;
        os_unlock(&lock);
        if (is_free)
            idmint_store_close(atomic_exchange(&store->object, NULL));
        os_unlock(&store->turn);
    }
    return status;
}

/* Whether a call is left, the last of which will then finish the closing. */
static bool leave_to_callers(idmint_handle *self)
{
    os_lock(&lock);
    bool is_left = in_this_process(self)->busy[BUSY_CALLING] > 0;
    self->closes_later |= is_left;
    os_unlock(&lock);
    return is_left;
}

idmint_status ops_close(idmint_handle *self, const idmint_exchange *exchange, idmint_error *error)
{
    if (!self)
        return IDMINT_OK;
    /* A callback cannot wait for the call that it is in. The last call to leave does the rest. */
    const handle_call *own = innermost;
    while (own && !is_within(own->handle, self))
        own = own->outer;
    os_lock(&lock);
    self->closed = true;
    self->closes_later |= own != NULL;
    os_unlock(&lock);
    if (own)
        return IDMINT_OK;
    for (; is_busy(self, BUSY_CALLING); os_sleep(MILLISECOND))
        if (exchange->keep && !exchange->keep(exchange->context) && leave_to_callers(self))
            return IDMINT_OK;
    return finish_closing(self, error);
}

static void give_back_at_exit(void *store)
{
    give_back_all(store, NULL);
    lock_and_count(store, BUSY_ENDING, false);
    idmint_handle_release(store);
}

/* A thread for each store, so that one that is out of reach costs the others nothing. */
void ops_exit(idmint_handle *self)
{
    self = self ? self : &root;
    os_lock(&lock);
    in_this_process(self)->is_exiting = true;
    os_unlock(&lock);
    const uint64_t a_year = UINT64_C(365) * 24 * 60 * 60 * 1000;
    uint64_t limit = 0;
    for (idmint_handle *store = &root; (store = next_within(self, IDMINT_KIND_STORE, store));) {
        limit = larger(limit, smaller(store->time_limit_milliseconds, a_year));
        idmint_handle_retain(store);
        lock_and_count(store, BUSY_ENDING, true);
        if (os_start_task(&store->exit_task) != OS_OK)
            give_back_at_exit(store);
    }
    wait_while_busy(self, BUSY_ENDING, os_monotonic_nanoseconds() + (int64_t)limit * MILLISECOND);
}

/* ---- Calls ---- */

idmint_status ops_require(const idmint_handle *self, idmint_kind kind, idmint_error *error)
{
    static const char *const names[] = {"new handle",  "layout", "generator", "permutation",
                                        "code format", "hider",  "store",     "pool"};
    if (!self || self->kind != kind)
        return fail(error, IDMINT_INVALID, "this needs a %s, not a %s", names[kind],
                    self && self != &root ? names[self->kind] : "missing handle");
    if (!is_closed(self))
        return IDMINT_OK;
    const idmint_pool *pool = self->object;
    return kind == IDMINT_KIND_POOL
               ? fail(error, IDMINT_INVALID, "pool '%s' is closed", pool->reference.name)
               : fail(error, IDMINT_INVALID, "the %s is closed", names[kind]);
}

idmint_status ops_connect(const idmint_handle *self, void **out, idmint_error *error)
{
    idmint_store_options options =
        IDMINT_STORE_OPTIONS(.location = self->location,
                             .time_limit_milliseconds = self->time_limit_milliseconds);
    idmint_store *store = NULL;
    idmint_status status = self->in_memory ? sqlite_memory_open(&store, error)
                                           : idmint_store_open(&store, &options, error);
    *out = store;
    return status;
}

static idmint_status connect_once(idmint_handle *store, bool has_turn, idmint_error *error)
{
    if (!has_turn)
        os_lock(&store->turn);
    void *connected = store->object;
    idmint_status status = connected ? IDMINT_OK : ops_connect(store, &connected, error);
    store->object = connected;
    if (!has_turn)
        os_unlock(&store->turn);
    return status;
}

idmint_status ops_enter(handle_call *call, idmint_error *error)
{
    idmint_handle *self = call->handle, *store = store_of(self);
    uint64_t since = call->exchange->ticket ? call->exchange->ticket : ticket;
    call->outer = innermost;
    innermost = call;
    /* Counted first: either the closer waits for this call, or this call sees that it is late. */
    lock_and_count(self, BUSY_CALLING, true);
    idmint_status status = ops_require(self, self->kind, error);
    if (status != IDMINT_OK)
        call->turn = NULL;
    if (call->turn)
        os_lock(&call->turn->turn);
    if (status != IDMINT_OK || !store)
        return status;
    bool needs_store = !(call->draws && block_meets(self->object, call->draws));
    /* Or it would wait behind another pool's call where it hears of no outage. A large draw spends
     * its time on its values, and must not hold up the others for that. */
    if (call->turn && call->turn != store && needs_store && call->draws <= LARGE_DRAW)
        os_lock(&(call->second_turn = store)->turn);
    call->shares_outage = needs_store && had_outage(store, since, error);
    if (call->shares_outage)
        return IDMINT_UNAVAILABLE;
    bool has_turn = call->turn == store || call->second_turn;
    return store->object ? IDMINT_OK : connect_once(store, has_turn, error);
}

void ops_leave(handle_call *call, idmint_status status, const idmint_error *error)
{
    idmint_handle *self = call->handle, *closing = NULL;
    if (!call->shares_outage)
        note_outage(store_of(self), status, error);
    if (call->second_turn)
        os_unlock(&call->second_turn->turn);
    if (call->turn)
        os_unlock(&call->turn->turn);

    /* Other handlers of the exit may still draw, and nobody would give back their blocks. */
    bool is_exiting = false;
    os_lock(&lock);
    for (idmint_handle *each = self; each; each = each->parent)
        is_exiting |= in_this_process(each)->is_exiting;
    os_unlock(&lock);
    if (is_exiting && status == IDMINT_OK && self->kind == IDMINT_KIND_POOL)
        idmint_pool_give_back(self->object, NULL);

    os_lock(&lock);
    count_busy(self, BUSY_CALLING, false);
    for (idmint_handle *each = self; each; each = each->parent)
        if (each->closes_later && !each->busy[BUSY_CALLING]) {
            each->closes_later = false;
            closing = each;
        }
    os_unlock(&lock);
    innermost = call->outer;
    if (closing)
        finish_closing(closing, NULL);
}

void ops_note_low(void *context, const char *name, uint64_t left)
{
    (void)context, (void)name;
    if (innermost) {
        innermost->exchange->low = true;
        innermost->exchange->left = left;
    }
}

void ops_note_setback(void *context, const char *name, const char *message)
{
    (void)context, (void)name;
    if (innermost)
        snprintf(innermost->exchange->setback, sizeof innermost->exchange->setback, "%s", message);
}

/* ---- References ---- */

idmint_handle *idmint_handle_new(idmint_handle *parent)
{
    idmint_handle *self = calloc(1, sizeof *self);
    if (self) {
        self->references = 1;
        self->parent = parent ? parent : &root;
        idmint_handle_retain(self->parent);
    }
    return self;
}

void ops_adopt(idmint_handle *self, idmint_kind kind, void *object)
{
    self->object = object;
    self->exit_task = (os_task){give_back_at_exit, self};
    os_lock(&lock);
    self->kind = kind;
    if (kind == IDMINT_KIND_STORE || kind == IDMINT_KIND_POOL) {
        self->next = root.next;
        root.next = self;
    }
    os_unlock(&lock);
}

void ops_discard(idmint_handle *self, idmint_kind kind, void *object)
{
    if (kind == IDMINT_KIND_LAYOUT)
        idmint_layout_close(object);
    else if (kind == IDMINT_KIND_GENERATOR)
        idmint_generator_close(object);
    else if (kind == IDMINT_KIND_PERMUTATION)
        idmint_permutation_close(object);
    else if (kind == IDMINT_KIND_CODE_FORMAT)
        idmint_code_format_close(object);
    else if (kind == IDMINT_KIND_HIDER)
        idmint_hider_close(object);
    else if (kind == IDMINT_KIND_STORE)
        idmint_store_close(object);
    else if (kind == IDMINT_KIND_POOL)
        idmint_pool_close(object, NULL);
    if (self->location)
        os_wipe(self->location, strlen(self->location));
    free(self->location);
    self->location = NULL;
}

void *idmint_handle_object(const idmint_handle *handle, idmint_kind kind)
{
    bool is_open = handle && handle->kind == kind && !is_closed(handle);
    return is_open && kind != IDMINT_KIND_STORE ? handle->object : NULL;
}

void idmint_handle_retain(idmint_handle *handle)
{
    os_lock(&lock);
    handle->references++;
    os_unlock(&lock);
}

/* Whether that was the last one. An exit or a closing store then waits for the handle's end. */
static bool drop_reference(idmint_handle *self)
{
    os_lock(&lock);
    bool was_last = --self->references == 0;
    if (was_last)
        count_busy(self, BUSY_ENDING, true);
    if (was_last && (self->kind == IDMINT_KIND_STORE || self->kind == IDMINT_KIND_POOL)) {
        idmint_handle *before = &root;
        while (before->next && before->next != self)
            before = before->next;
        if (before->next)
            before->next = self->next;
    }
    os_unlock(&lock);
    return was_last;
}

void idmint_handle_release(idmint_handle *handle)
{
    while (handle && handle != &root && drop_reference(handle)) {
        idmint_handle *parent = handle->parent;
        ops_discard(handle, handle->kind, handle->object);
        lock_and_count(handle, BUSY_ENDING, false);
        free(handle);
        handle = parent;
    }
}
