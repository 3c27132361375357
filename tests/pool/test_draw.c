/* Creating pools and drawing from them with one thread. */
#include "pool/fixture.h"

#include "base/random.h"
#include "pool/call.h"
#include "pool/draw/handle.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const uint8_t key[IDMINT_KEY_SIZE] = {1, 2, 3};

static void check_whole_range(int64_t min, int64_t max)
{
    size_t size = (size_t)(max - min) + 1;
    int64_t *values = new_values(size);
    idmint_pool *pool = open_pool(create_pool(min, max, NULL), 0);
    values[0] = draw_one(pool);
    draw_the_rest(pool, values + 1, size - 1);
    assert_each_once(values, size, min, max);
    close_pool(pool);
    free(values);
}

static void ranges_at_the_edges_give_each_value_once(void **state)
{
    (void)state;
    check_whole_range(-5, 5);
    check_whole_range(INT64_MAX - 999, INT64_MAX);
    check_whole_range(INT64_MIN, INT64_MIN + 999);
    if (is_sanitized())
        return;
    check_whole_range(7, 7);
    /* Every size costs a walk over 2^20 blocks, so these stand for those between them. */
    static const int64_t sizes[] = {2, 3, 32, 33, 65, 66, 512, 513, 514, 1 << 20, (1 << 20) + 1};
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        check_whole_range(1, sizes[i]);
}

static void a_try_takes_only_what_is_in_hand(void **state)
{
    (void)state;
    enum { SIZE = 20000 };
    int64_t *values = new_values(SIZE), untouched = -1;
    idmint_pool *pool = open_pool(create_pool(1, SIZE, NULL), 0);
    assert_false(idmint_try_draw(pool, &untouched));
    size_t drawn = 0, waited = 0;
    for (; drawn < SIZE / 2; drawn++) {
        if (!idmint_try_draw(pool, &values[drawn])) {
            values[drawn] = draw_one(pool);
            waited++;
        }
    }
    assert_in_range(waited, 1, drawn / 10);
    assert_ok(idmint_pool_give_back(pool, &test_error));
    assert_false(idmint_try_draw(pool, &untouched));
    assert_int_equal(untouched, -1);
    draw_the_rest(pool, values + drawn, SIZE - drawn);
    assert_each_once(values, SIZE, 1, SIZE);
    close_pool(pool);
    free(values);
}

static void bad_pools_are_refused(void **state)
{
    (void)state;
    idmint_store *store = test_store();
    const char *name = new_name();
    assert_fails(idmint_pool_create(store, name, 5, 4, NULL, &test_error), IDMINT_INVALID, "5..4");
    assert_fails(idmint_pool_create(store, name, 0, INT64_MAX, NULL, &test_error),
                 IDMINT_OUT_OF_RANGE, "9223372036854775807 values");
    assert_fails(idmint_pool_create(store, name, INT64_MIN, INT64_MAX, NULL, &test_error),
                 IDMINT_OUT_OF_RANGE, "limit");
    idmint_pool_settings shrinks = IDMINT_POOL_SETTINGS(.grows = true, .grow_to = 9);
    assert_fails(idmint_pool_create(store, name, 1, 10, &shrinks, &test_error), IDMINT_INVALID,
                 "below its maximum");
    idmint_pool *pool;
    assert_fails(idmint_pool_open(&pool, store, name, NULL, &test_error), IDMINT_NOT_FOUND, name);
    assert_ok(idmint_pool_create(store, name, 1, 10, NULL, &test_error));
    assert_fails(idmint_pool_create(store, name, 1, 10, NULL, &test_error), IDMINT_EXISTS, name);

    char too_long[IDMINT_NAME_SIZE + 1] = {0};
    memset(too_long, 'a', IDMINT_NAME_SIZE);
    const char *const names[] = {NULL, "", "-a", ".a", "a b", "a/b", "a'", "caf\xC3\xA9", too_long};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        assert_fails(idmint_pool_create(store, names[i], 1, 10, NULL, &test_error), IDMINT_INVALID,
                     "name");
        assert_fails(idmint_pool_open(&pool, store, names[i], NULL, &test_error), IDMINT_INVALID,
                     "name");
        assert_fails(idmint_pool_drop(store, names[i], &test_error), IDMINT_INVALID, "name");
    }
}

static void the_largest_pool_works(void **state)
{
    (void)state;
    idmint_pool *pool = open_pool(create_pool(1, INT64_MAX, NULL), 0);
    int64_t value = draw_one(pool);
    assert_int_equal(info_of(pool).remaining, INT64_MAX - 1);
    assert_int_equal(location_of(pool, value).position, 0);
    assert_fails(idmint_pool_extend(pool, 0, 0, &test_error), IDMINT_OUT_OF_RANGE, "limit");
    idmint_batch *batch;
    assert_fails(idmint_batch_open(&batch, pool, UINT64_MAX, &test_error), IDMINT_EXHAUSTED, "");
    close_pool(pool);
}

static void any_mix_of_calls_and_handles_follows_the_permutation(void **state)
{
    (void)state;
    enum { TOTAL = 20000, MOST = 700 };
    static int64_t expected[TOTAL + MOST], drawn[TOTAL + MOST];
    idmint_permutation *permutation;
    assert_ok(idmint_permutation_open(&permutation, key, 1, 1000000, &test_error));
    assert_ok(idmint_permutation_run(permutation, 0, TOTAL + MOST, expected, &test_error));
    idmint_permutation_close(permutation);

    const char *name =
        create_pool(1, 1000000, &(idmint_pool_settings)IDMINT_POOL_SETTINGS(.key = key));
    idmint_pool *pool = open_pool(name, 0);
    uint64_t seed = 1;
    size_t done = 0;
    for (int step = 1; done < TOTAL; step++) {
        size_t count = seeded_next(&seed) % (step % 8 ? 10 : MOST);
        assert_ok(idmint_draw_many(pool, drawn + done, count, &test_error));
        done += count;
        drawn[done++] = draw_one(pool);
        if (step % 100 == 0) {
            close_pool(pool);
            pool = open_pool(name, 0);
        }
    }
    close_pool(pool);
    assert_memory_equal(drawn, expected, done * sizeof *drawn);
    assert_int_equal(remaining_in_store(name), 1000000 - done);
}

static void a_draw_gets_all_or_nothing(void **state)
{
    (void)state;
    static int64_t values[10001];
    idmint_pool *pool = open_pool(create_pool(1, 10000, NULL), 0);
    for (int i = 0; i < 100; i++)
        values[i] = draw_one(pool);
    assert_fails(idmint_draw_many(pool, values + 100, 9901, &test_error), IDMINT_EXHAUSTED,
                 "has 9900 values left and 9901 were asked for");
    draw_the_rest(pool, values + 100, 9900);
    assert_each_once(values, 10000, 1, 10000);
    close_pool(pool);
}

/* The most that a handle ever holds in `draws` single draws. */
static uint64_t most_held(int64_t size, uint64_t largest_block, int draws)
{
    const char *name = create_pool(1, size, NULL);
    idmint_pool *pool = open_pool(name, largest_block);
    draw_one(pool);
    assert_int_equal(remaining_in_store(name), size - 1);
    uint64_t most = 0;
    for (int i = 1; i < draws; i++) {
        pool->state.usual_wait = 0; /* on a slow disk, blocks would rightly grow faster */
        draw_one(pool);
        pool_lock(pool);
        most = larger(most, pool->state.block.left);
        pool_unlock(pool);
    }
    close_pool(pool);
    assert_int_equal(remaining_in_store(name), size - draws);
    return most;
}

static void blocks_grow_within_their_limits(void **state)
{
    (void)state;
    /* A stall of a second would hold back a doubling, so the lower bounds leave room. */
    assert_in_range(most_held(1000000, 0, 2000), 100, 1023);
    assert_in_range(most_held(1000000, 100, 1000), 30, 99);
    assert_int_equal(most_held(1000000, 1, 20), 0);
    assert_in_range(most_held(1600, 0, 300), 30, 100);
}

static void blocks_shrink_when_demand_falls(void **state)
{
    (void)state;
    static int64_t values[1000];
    const char *name = create_pool(1, 1000000, NULL);
    idmint_pool *pool = open_pool(name, 0);
    assert_ok(idmint_draw_many(pool, values, 1000, &test_error));
    pool->state.last_nanoseconds -= 86400 * INT64_C(1000000000);
    draw_one(pool);
    assert_int_equal(remaining_in_store(name), 1000000 - 1001);
    close_pool(pool);
}

static void a_handle_leaves_the_last_values_to_others(void **state)
{
    (void)state;
    static int64_t values[1000];
    const char *name = create_pool(1, 1000000, NULL);
    idmint_pool *busy = open_pool(name, 0), *other = open_pool(name, 0);
    assert_ok(idmint_draw_many(busy, values, 1000, &test_error));
    idmint_batch *batch;
    assert_ok(idmint_batch_open(&batch, other, 998900, &test_error));
    assert_ok(idmint_batch_close(batch, 998900, &test_error));
    draw_one(busy);
    assert_in_range(remaining_in_store(name), 90, 99);
    close_pool(busy);
    close_pool(other);
}

static void a_batch_gives_back_what_was_not_used(void **state)
{
    (void)state;
    static int64_t values[10000], seen[600];
    idmint_pool *pool = open_pool(create_pool(1, 10000, NULL), 0);
    for (int i = 0; i < 100; i++)
        values[i] = draw_one(pool);
    idmint_batch *batch;
    assert_fails(idmint_batch_open(&batch, pool, 9901, &test_error), IDMINT_EXHAUSTED, "9900");
    assert_ok(idmint_batch_open(&batch, pool, 1000, &test_error));
    assert_int_equal(info_of(pool).remaining, 8900);
    assert_ok(idmint_batch_read(batch, seen, 1, &test_error));
    assert_ok(idmint_batch_read(batch, seen + 1, 599, &test_error));
    assert_fails(idmint_batch_read(batch, seen, 401, &test_error), IDMINT_INVALID, "400");
    assert_ok(idmint_batch_close(batch, 500, &test_error));
    memcpy(values + 100, seen, 500 * sizeof *seen);
    draw_the_rest(pool, values + 600, 9400);
    assert_each_once(values, 10000, 1, 10000);
    close_pool(pool);
}

typedef struct {
    idmint_pool *pool;
    int calls;
    uint64_t left;
} warnings;

static void note_warning(void *context, const char *name, uint64_t left)
{
    warnings *seen = context;
    seen->calls++;
    seen->left = left;
    assert_string_equal(info_of(seen->pool).name, name);
}

static void the_draw_that_leaves_the_pool_low_warns(void **state)
{
    (void)state;
    idmint_pool_settings settings = IDMINT_POOL_SETTINGS(.warn_below = 99000);
    const char *name = create_pool(1, 100000, &settings);
    warnings seen = {0};
    idmint_pool_options options = IDMINT_POOL_OPTIONS(.on_low = note_warning, .context = &seen);
    assert_ok(idmint_pool_open(&seen.pool, test_store(), name, &options, &test_error));
    for (int i = 0; i < 1000; i++)
        draw_one(seen.pool);
    assert_int_equal(seen.calls, 0);
    assert_false(info_of(seen.pool).low);
    draw_one(seen.pool);
    assert_int_equal(seen.left, 98999);
    assert_true(info_of(seen.pool).low);
    for (int i = 0; i < 1000; i++)
        draw_one(seen.pool);
    assert_int_equal(seen.calls, 1);

    /* Room to grow counts as left, and the warning comes again when that runs short too. */
    settings.grows = true;
    settings.grow_to = 110000;
    assert_ok(idmint_pool_configure(seen.pool, &settings, &test_error));
    assert_false(info_of(seen.pool).low);
    for (int i = 0; i < 10000; i++)
        draw_one(seen.pool);
    assert_int_equal(seen.calls, 2);
    assert_int_equal(seen.left, 98999);
    close_pool(seen.pool);
}

static void count_name(void *context, const char *name)
{
    const char **sought = context;
    if (*sought && strcmp(*sought, name) == 0)
        *sought = NULL;
}

static bool is_listed(const char *name)
{
    assert_ok(idmint_pool_list(test_store(), count_name, &name, &test_error));
    return name == NULL;
}

static void a_handle_tells_a_new_pool_from_its_own(void **state)
{
    (void)state;
    static int64_t values[1000];
    const char *name = create_pool(1, 1000000, NULL);
    idmint_pool *old = open_pool(name, 100);
    for (int i = 0; i < 10; i++)
        draw_one(old);
    assert_true(is_listed(name));
    assert_ok(idmint_pool_drop(test_store(), name, &test_error));
    assert_false(is_listed(name));
    assert_fails(idmint_pool_drop(test_store(), name, &test_error), IDMINT_NOT_FOUND, name);
    assert_fails(idmint_draw_many(old, values, 1000, &test_error), IDMINT_NOT_FOUND, "dropped");
    assert_ok(idmint_pool_create(test_store(), name, 1, 1000000, NULL, &test_error));
    assert_ok(idmint_draw_many(old, values, 1000, &test_error));
    assert_int_equal(location_of(old, values[0]).position, 10);

    assert_ok(idmint_pool_forget(test_store(), name, &test_error));
    assert_ok(idmint_pool_create(test_store(), name, 1, 1000000, NULL, &test_error));
    assert_fails(idmint_draw_many(old, values, 1000, &test_error), IDMINT_NOT_FOUND, name);
    assert_fails(idmint_pool_extend_to(old, 2000000, &test_error), IDMINT_NOT_FOUND, "dropped");
    close_pool(old);
    assert_int_equal(remaining_in_store(name), 1000000);
}

static void a_newer_permutation_is_refused(void **state)
{
    (void)state;
    pool_image image = {.record = {.permutation_version = PERMUTATION_VERSION + 1,
                                   .range_count = 1,
                                   .ranges = {{1, 10}}},
                        .contents.fresh.current = {0, 10}};
    char *name = image.record.reference.name;
    snprintf(name, IDMINT_NAME_SIZE, "%s", new_name());
    assert_ok(random_bytes(image.record.reference.identity, IDENTITY_SIZE, &test_error));
    assert_ok(call_store(test_store(), &test_error, create, &image, POOL_NEW));
    idmint_pool *pool;
    assert_fails(idmint_pool_open(&pool, test_store(), name, NULL, &test_error), IDMINT_TOO_NEW,
                 "upgrade");
    assert_ok(idmint_pool_drop(test_store(), name, &test_error));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranges_at_the_edges_give_each_value_once),
        cmocka_unit_test(a_try_takes_only_what_is_in_hand),
        cmocka_unit_test(bad_pools_are_refused),
        cmocka_unit_test(the_largest_pool_works),
        cmocka_unit_test(any_mix_of_calls_and_handles_follows_the_permutation),
        cmocka_unit_test(a_draw_gets_all_or_nothing),
        cmocka_unit_test(blocks_grow_within_their_limits),
        cmocka_unit_test(blocks_shrink_when_demand_falls),
        cmocka_unit_test(a_handle_leaves_the_last_values_to_others),
        cmocka_unit_test(a_batch_gives_back_what_was_not_used),
        cmocka_unit_test(the_draw_that_leaves_the_pool_low_warns),
        cmocka_unit_test(a_handle_tells_a_new_pool_from_its_own),
        cmocka_unit_test(a_newer_permutation_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, close_test_store);
}
