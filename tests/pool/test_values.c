/* Excluding, releasing and locating values. */
#include "pool/fixture.h"

#include "base/sort.h"

#include <stdlib.h>
#include <string.h>

static int64_t values[10000];

static idmint_exclude_report exclude(idmint_pool *pool, const int64_t *list, size_t count)
{
    idmint_exclude_report report = IDMINT_EXCLUDE_REPORT;
    assert_ok(idmint_pool_exclude(pool, list, count, NULL, &report, &test_error));
    assert_int_equal(report.added + report.known + report.outside + report.issued + report.repeated,
                     count);
    return report;
}

/* A pool of 1..10,000 whose whole order is in `values`. */
static const char *pool_in_known_order(void)
{
    static const uint8_t key[IDMINT_KEY_SIZE] = {9};
    idmint_permutation *permutation;
    assert_ok(idmint_permutation_open(&permutation, key, 1, 10000, &test_error));
    assert_ok(idmint_permutation_run(permutation, 0, 10000, values, &test_error));
    idmint_permutation_close(permutation);
    return create_pool(1, 10000, &(idmint_pool_settings)IDMINT_POOL_SETTINGS(.key = key));
}

static void sorting_takes_any_integers(void **state)
{
    (void)state;
    static int64_t expected[1000];
    uint64_t seed = 5;
    for (int shift = 0; shift < 64; shift += 3) {
        for (size_t i = 0; i < COUNT_OF(expected); i++)
            expected[i] = values[i] = (int64_t)seeded_next(&seed) >> shift;
        assert_ok(sort_integers(values, COUNT_OF(expected), &test_error));
        uint64_t difference = 0;
        for (size_t i = 0; i < COUNT_OF(expected); i++) {
            assert_true(i == 0 || values[i - 1] <= values[i]);
            difference += (uint64_t)values[i] - (uint64_t)expected[i];
        }
        assert_int_equal(difference, 0);
    }
}

static void note_progress(void *context, uint64_t done, uint64_t total)
{
    uint64_t *last = context;
    assert_in_range(done, *last + 1, total);
    *last = done;
}

static void a_shop_gets_exactly_the_numbers_it_lacks(void **state)
{
    (void)state;
    size_t size = is_sanitized() ? 90000 : 900000, in_use = size / 3;
    int64_t *numbers = new_values(size);
    uint64_t seed = 3, progress = 0;
    for (size_t i = 0; i < size; i++) {
        size_t other = seeded_next(&seed) % (i + 1);
        numbers[i] = numbers[other];
        numbers[other] = 100000 + (int64_t)i;
    }
    int64_t max = 99999 + (int64_t)size;
    idmint_pool *pool = open_pool(create_pool(100000, max, NULL), 0);
    idmint_exclude_options options =
        IDMINT_EXCLUDE_OPTIONS(.on_progress = note_progress, .context = &progress);
    assert_ok(idmint_pool_exclude(pool, numbers, in_use, &options, NULL, &test_error));
    assert_int_equal(progress, in_use);
    assert_int_equal(exclude(pool, numbers, in_use).known, in_use);
    for (size_t i = in_use; i < in_use + 5000; i++)
        numbers[i] = draw_one(pool);
    draw_the_rest(pool, numbers + in_use + 5000, size - in_use - 5000);
    assert_each_once(numbers, size, 100000, max);
    close_pool(pool);
    free(numbers);
}

static void the_report_accounts_for_every_value(void **state)
{
    (void)state;
    idmint_pool *pool = open_pool(pool_in_known_order(), 0);
    for (int i = 0; i < 100; i++)
        draw_one(pool);
    exclude(pool, (int64_t[]){values[500], -1}, 2);
    /* The value at 100 is in the handle's own block. */
    int64_t list[] = {values[0], values[100], values[600], values[500], -1, 0, INT64_MAX, INT64_MIN,
                      0};
    idmint_exclude_report report = exclude(pool, list, COUNT_OF(list));
    assert_int_equal(report.issued, 1);
    assert_int_equal(report.added, 2);
    assert_int_equal(report.known, 2);
    assert_int_equal(report.outside, 3);
    assert_int_equal(report.repeated, 1);
    idmint_pool_info info = info_of(pool);
    assert_int_equal(info.used, 100);
    assert_int_equal(info.excluded, 3);
    assert_int_equal(info.outside, 4);
    assert_int_equal(draw_one(pool), values[101]);
    exclude(pool, NULL, 0);
    assert_fails(idmint_pool_exclude(pool, list, IDMINT_MOST_LISTED + 1, NULL, NULL, &test_error),
                 IDMINT_OUT_OF_RANGE, "in parts");
    close_pool(pool);
}

static void assert_not_released(idmint_pool *pool, int64_t value, const char *reason)
{
    /* The first value could be released, and must not be. */
    int64_t list[] = {values[0], value};
    assert_fails(idmint_pool_release(pool, list, 2, &test_error), IDMINT_REFUSED, reason);
    assert_int_equal(location_of(pool, values[0]).state, IDMINT_VALUE_USED);
}

static void only_values_that_are_out_can_be_released(void **state)
{
    (void)state;
    static int64_t rest[10000];
    idmint_pool *pool = open_pool(pool_in_known_order(), 0);
    exclude(pool, (int64_t[]){values[50], values[9000]}, 2);
    for (int i = 0; i < 99; i++)
        draw_one(pool);
    int64_t freed[] = {values[1], values[50]};
    assert_ok(idmint_pool_release(pool, freed, 2, &test_error));
    assert_not_released(pool, values[1], "released already");
    assert_not_released(pool, values[0], "twice");
    assert_not_released(pool, values[100], "not been drawn");
    assert_not_released(pool, values[5000], "not been drawn");
    assert_not_released(pool, values[9000], "not reached");
    assert_not_released(pool, 10001, "none of the pool's ranges");
    assert_int_equal(info_of(pool).released, 2);

    assert_ok(idmint_draw_many(pool, rest, 9899, &test_error));
    assert_int_equal(info_of(pool).released, 2);
    draw_the_rest(pool, rest, 2);
    assert_distinct(rest, 2);
    assert_distinct(freed, 2);
    assert_memory_equal(rest, freed, sizeof freed);
    close_pool(pool);
}

static void assert_located(idmint_pool *pool, size_t position, idmint_value_state state,
                           bool reached)
{
    idmint_location found = location_of(pool, values[position]);
    assert_true(found.belongs);
    assert_int_equal(found.position, position);
    assert_int_equal(found.state, state);
    assert_int_equal(found.reached, reached);
}

static void locating_tells_each_state(void **state)
{
    (void)state;
    idmint_pool *pool = open_pool(pool_in_known_order(), 0);
    exclude(pool, (int64_t[]){values[2], values[7000], 20000}, 3);
    idmint_batch *batch;
    assert_ok(idmint_batch_open(&batch, pool, 10, &test_error));
    assert_ok(idmint_batch_close(batch, 5, &test_error));
    assert_ok(idmint_pool_release(pool, &values[1], 1, &test_error));
    assert_located(pool, 0, IDMINT_VALUE_USED, true);
    assert_located(pool, 1, IDMINT_VALUE_RELEASED, true);
    assert_located(pool, 2, IDMINT_VALUE_EXCLUDED, true);
    assert_located(pool, 10, IDMINT_VALUE_RETURNED, true);
    assert_located(pool, 11, IDMINT_VALUE_FRESH, false);
    assert_located(pool, 7000, IDMINT_VALUE_EXCLUDED, false);
    assert_int_equal(location_of(pool, 0).state, IDMINT_VALUE_OUTSIDE);
    assert_int_equal(location_of(pool, 20000).state, IDMINT_VALUE_EXCLUDED);
    assert_false(location_of(pool, 20000).belongs);

    assert_ok(idmint_pool_extend_to(pool, 20000, &test_error));
    idmint_location found = location_of(pool, 20000);
    assert_int_equal(found.state, IDMINT_VALUE_EXCLUDED);
    assert_int_equal(found.range.min, 10001);
    assert_in_range(found.position, 10000, 19999);
    close_pool(pool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sorting_takes_any_integers),
        cmocka_unit_test(a_shop_gets_exactly_the_numbers_it_lacks),
        cmocka_unit_test(the_report_accounts_for_every_value),
        cmocka_unit_test(only_values_that_are_out_can_be_released),
        cmocka_unit_test(locating_tells_each_state),
    };
    return cmocka_run_group_tests(tests, NULL, close_test_store);
}
