/* A handle over a store that is slow, loses its answers, or is rolled back under it. */
#include "pool/fixture.h"

#include "os/os.h"
#include "pool/call.h"
#include "pool/draw/handle.h"

#include <string.h>

/* Passes calls on to a pool of the real store. Aimed at another, it looks like a database that was
 * rolled back and then changed in another way. */
static struct {
    store_connection connection;
    pool_reference shown, target;
    bool loses_reservations, loses_returns, fails_loads;
    idmint_pool *stalled;
    uint64_t revision;
    int returns, loads;
} proxy;

static idmint_status lose_answer(idmint_error *error)
{
    return fail(error, IDMINT_UNAVAILABLE, "no answer");
}

static idmint_status load(store_connection *connection, const char *name, pool_record *record,
                          pool_counts *counts, idmint_error *error)
{
    (void)connection, (void)name;
    proxy.loads++;
    if (proxy.fails_loads)
        return lose_answer(error);
    idmint_status status = call_store(test_store(), error, load, proxy.target.name, record, counts);
    record->reference = proxy.shown;
    record->revision = proxy.revision;
    return status;
}

static idmint_status reserve(store_connection *connection, const pool_reference *pool,
                             const reserve_request *request, reservation *out, idmint_error *error)
{
    (void)connection, (void)pool;
    idmint_status status = call_store(test_store(), error, reserve, &proxy.target, request, out);
    out->revision = proxy.revision;
    /* To the handle, this reservation took an hour. */
    if (proxy.stalled)
        proxy.stalled->state.last_nanoseconds -= 3600 * INT64_C(1000000000);
    if (!proxy.loses_reservations)
        return status;
    runs_free(&out->indices);
    progress_free(&out->report.progress);
    return lose_answer(error);
}

static idmint_status recover(store_connection *connection, const pool_reference *pool,
                             store_witness *witness, recovery_mode mode, recovery *out,
                             idmint_error *error)
{
    (void)connection, (void)pool;
    return call_store(test_store(), error, recover, &proxy.target, witness, mode, out);
}

static idmint_status give_back(store_connection *connection, const pool_reference *pool,
                               const give_back_request *request, idmint_error *error)
{
    (void)connection, (void)pool;
    proxy.returns++;
    idmint_status status = call_store(test_store(), error, give_back, &proxy.target, request);
    return proxy.loses_returns ? lose_answer(error) : status;
}

static idmint_status release(store_connection *connection, const pool_reference *pool,
                             const index_list *indices, uint64_t *refused, idmint_error *error)
{
    (void)connection, (void)pool;
    assert_ok(call_store(test_store(), &test_error, release, &proxy.target, indices, refused));
    return lose_answer(error);
}

static void close_proxy(store_connection *connection, bool forked)
{
    (void)connection, (void)forked;
}

/* Points the proxy at a new pool of 1..1,000 and a second range. */
static void aim_at_new_pool(int64_t min, int64_t max)
{
    static const uint8_t key[IDMINT_KEY_SIZE] = {4};
    const char *name =
        create_pool(1, 1000, &(idmint_pool_settings)IDMINT_POOL_SETTINGS(.key = key));
    idmint_pool *pool = open_pool(name, 0);
    assert_ok(idmint_pool_extend(pool, min, max, &test_error));
    close_pool(pool);
    pool_record record;
    assert_ok(call_store(test_store(), &test_error, load, name, &record, NULL));
    proxy.target = record.reference;
    proxy.revision--;
}

static idmint_store *wrapped;
static int64_t values[3000];

static idmint_pool *open_through_proxy(uint64_t largest_block)
{
    static const store_operations operations = {.close = close_proxy,
                                                .load = load,
                                                .reserve = reserve,
                                                .recover = recover,
                                                .give_back = give_back,
                                                .release = release};
    memset(&proxy, 0, sizeof proxy);
    proxy.connection.operations = &operations;
    proxy.revision = 10;
    aim_at_new_pool(1001, 1000000);
    proxy.shown = proxy.target;
    assert_ok(store_wrap(&wrapped, &proxy.connection, &test_error));
    idmint_pool_options options = IDMINT_POOL_OPTIONS(.largest_block = largest_block);
    idmint_pool *pool;
    assert_ok(idmint_pool_open(&pool, wrapped, proxy.shown.name, &options, &test_error));
    return pool;
}

static int close_wrapped(void **state)
{
    (void)state;
    idmint_store_close(wrapped);
    return 0;
}

static void a_lost_reservation_leaves_a_gap(void **state)
{
    (void)state;
    idmint_pool *pool = open_through_proxy(0);
    proxy.loses_reservations = true;
    assert_fails(idmint_draw_many(pool, values, 10, &test_error), IDMINT_UNAVAILABLE, "no answer");
    proxy.loses_reservations = false;
    int64_t value = draw_one(pool);
    close_pool(pool);
    pool = open_pool(proxy.target.name, 0);
    assert_int_equal(location_of(pool, value).position, 10);
    close_pool(pool);
}

static void a_lost_return_is_not_sent_again(void **state)
{
    (void)state;
    idmint_pool *pool = open_through_proxy(0);
    while (remaining_in_store(proxy.target.name) == info_of(pool).remaining)
        draw_one(pool);
    proxy.loses_returns = true;
    assert_fails(idmint_pool_exclude(pool, values, 1, NULL, NULL, &test_error), IDMINT_UNAVAILABLE,
                 "no answer");
    close_pool(pool);
    assert_int_equal(proxy.returns, 1);
}

static void a_release_that_may_have_happened_says_so(void **state)
{
    (void)state;
    idmint_pool *pool = open_through_proxy(1);
    int64_t value = draw_one(pool);
    assert_fails(idmint_pool_release(pool, &value, 1, &test_error), IDMINT_UNAVAILABLE,
                 "no answer; the release may have happened");
    close_pool(pool);
}

/* The size of the block that follows one of 1,000 values which lasted so long. */
static uint64_t next_block(idmint_pool *pool, int64_t seconds)
{
    block_free(&pool->state.block);
    pool->state.last_size = 1000;
    pool->state.last_nanoseconds = os_monotonic_nanoseconds() - seconds * 1000000000;
    assert_ok(idmint_draw_many(pool, values, 200, &test_error));
    return pool->state.last_size;
}

static void blocks_last_longer_while_the_store_is_slow(void **state)
{
    (void)state;
    idmint_pool *pool = open_through_proxy(10000);
    proxy.stalled = pool;
    for (int i = 0; i < 12; i++)
        next_block(pool, 0);
    /* The period is now nearly a minute, and no more. */
    assert_int_equal(next_block(pool, 0), 10000);
    assert_in_range(next_block(pool, 10), 2000, 5000);
    assert_in_range(next_block(pool, 240), 200, 250);
    close_pool(pool);
}

static void a_block_of_one_follows_a_rollback(void **state)
{
    (void)state;
    idmint_pool *pool = open_through_proxy(1);
    assert_ok(idmint_draw_many(pool, values, 1000, &test_error));
    assert_in_range(draw_one(pool), 1001, 1000000);
    assert_int_equal(proxy.loads, 1);

    aim_at_new_pool(5000001, 6000000);
    /* The handle has seen all of the first range go. */
    assert_in_range(draw_one(pool), 5000001, 6000000);

    proxy.revision++;
    proxy.fails_loads = true;
    assert_fails(idmint_draw(pool, values, &test_error), IDMINT_UNAVAILABLE, "no answer");
    assert_int_equal(remaining_in_store(proxy.target.name), 999998);
    close_pool(pool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(a_lost_reservation_leaves_a_gap, close_wrapped),
        cmocka_unit_test_teardown(a_lost_return_is_not_sent_again, close_wrapped),
        cmocka_unit_test_teardown(a_release_that_may_have_happened_says_so, close_wrapped),
        cmocka_unit_test_teardown(blocks_last_longer_while_the_store_is_slow, close_wrapped),
        cmocka_unit_test_teardown(a_block_of_one_follows_a_rollback, close_wrapped),
    };
    return cmocka_run_group_tests(tests, NULL, close_test_store);
}
