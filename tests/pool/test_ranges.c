/* Extending a pool, by hand and by growth, and its settings. */
#include "pool/fixture.h"

static int64_t values[100000];

static void assert_range(idmint_pool *pool, size_t number, int64_t min, int64_t max)
{
    idmint_pool_info info = info_of(pool);
    assert_int_equal(info.range_count, number + 1);
    assert_int_equal(info.ranges[number].min, min);
    assert_int_equal(info.ranges[number].max, max);
}

static idmint_pool *growing_pool(int64_t min, int64_t max, int64_t limit)
{
    idmint_pool_settings settings = IDMINT_POOL_SETTINGS(.grows = true, .grow_to = limit);
    return open_pool(create_pool(min, max, &settings), 0);
}

static void an_open_handle_sees_an_extension(void **state)
{
    (void)state;
    for (uint64_t largest_block = 0; largest_block <= 1; largest_block++) {
        const char *name = create_pool(1, 10000, NULL);
        idmint_pool *drawing = open_pool(name, largest_block), *other = open_pool(name, 0);
        assert_ok(idmint_draw_many(drawing, values, 5000, &test_error));
        assert_ok(idmint_pool_extend_to(other, 20000, &test_error));
        draw_the_rest(drawing, values + 5000, 15000);
        assert_each_once(values, 10000, 1, 10000);
        assert_each_once(values + 10000, 10000, 10001, 20000);

        assert_ok(idmint_pool_extend(other, -999, 0, &test_error));
        draw_the_rest(drawing, values, 1000);
        assert_each_once(values, 1000, -999, 0);
        close_pool(drawing);
        close_pool(other);
    }
}

static void overlaps_are_refused(void **state)
{
    (void)state;
    idmint_pool *pool = open_pool(create_pool(100, 200, NULL), 0);
    assert_ok(idmint_pool_extend(pool, 10, 20, &test_error));
    static const idmint_range overlaps[] = {{200, 300}, {21, 100}, {150, 150}, {0, 1000}, {0, 10}};
    for (size_t i = 0; i < COUNT_OF(overlaps); i++)
        assert_fails(idmint_pool_extend(pool, overlaps[i].min, overlaps[i].max, &test_error),
                     IDMINT_REFUSED, "overlaps");
    assert_fails(idmint_pool_extend(pool, 400, 300, &test_error), IDMINT_INVALID, "empty");
    assert_fails(idmint_pool_extend_to(pool, 200, &test_error), IDMINT_REFUSED, "reaches 200");
    assert_ok(idmint_pool_extend_to(pool, 201, &test_error));
    assert_range(pool, 2, 201, 201);
    close_pool(pool);
}

static void the_number_of_ranges_has_a_limit(void **state)
{
    (void)state;
    idmint_pool *pool = growing_pool(1, 1, 1000);
    for (int max = 2; max <= IDMINT_MOST_RANGES; max++)
        assert_ok(idmint_pool_extend_to(pool, max, &test_error));
    assert_fails(idmint_pool_extend_to(pool, 999, &test_error), IDMINT_OUT_OF_RANGE, "256 ranges");
    assert_int_equal(info_of(pool).room, 0);
    assert_fails(idmint_draw_many(pool, values, 257, &test_error), IDMINT_EXHAUSTED, "256 values");
    close_pool(pool);
}

static void growth_doubles_the_pool_up_to_its_limit(void **state)
{
    (void)state;
    idmint_pool *pool = growing_pool(1, 1000, 30000);
    assert_ok(idmint_draw_many(pool, values, 1000, &test_error));
    assert_range(pool, 0, 1, 1000);
    values[1000] = draw_one(pool);
    assert_range(pool, 1, 1001, 2000);
    assert_ok(idmint_draw_many(pool, values + 1001, 1000, &test_error));
    assert_range(pool, 2, 2001, 4000);
    assert_ok(idmint_draw_many(pool, values + 2001, 17999, &test_error));
    assert_range(pool, 3, 4001, 20000);

    assert_fails(idmint_draw_many(pool, values + 20000, 10001, &test_error), IDMINT_EXHAUSTED,
                 "has 10000 values left");
    assert_int_equal(info_of(pool).room, 10000);
    values[20000] = draw_one(pool);
    assert_range(pool, 4, 20001, 30000);
    draw_the_rest(pool, values + 20001, 9999);
    assert_each_once(values, 30000, 1, 30000);
    close_pool(pool);
}

static void growth_reaches_the_largest_integer(void **state)
{
    (void)state;
    idmint_pool *pool = growing_pool(INT64_MAX - 2499, INT64_MAX - 1500, INT64_MAX);
    for (size_t i = 0; i < 5; i++)
        assert_ok(idmint_draw_many(pool, values + i * 500, 500, &test_error));
    draw_the_rest(pool, NULL, 0);
    assert_each_once(values, 2500, INT64_MAX - 2499, INT64_MAX);
    close_pool(pool);

    pool = growing_pool(INT64_MIN, INT64_MIN + 9, INT64_MAX);
    assert_int_equal(info_of(pool).room, INT64_MAX - 10);
    close_pool(pool);
}

static void growth_passes_over_excluded_values(void **state)
{
    (void)state;
    idmint_pool *pool = growing_pool(1, 1000, 4000);
    for (int i = 0; i < 1500; i++)
        values[i] = 1001 + i;
    assert_ok(idmint_pool_exclude(pool, values, 1500, NULL, NULL, &test_error));
    assert_ok(idmint_draw_many(pool, values + 1500, 1001, &test_error));
    assert_range(pool, 2, 2001, 4000);
    draw_the_rest(pool, values + 2501, 1499);
    assert_each_once(values, 4000, 1, 4000);
    close_pool(pool);
}

static void growth_can_be_turned_on_and_off(void **state)
{
    (void)state;
    const char *name = create_pool(1, 1000, NULL);
    idmint_pool *drawing = open_pool(name, 1), *other = open_pool(name, 0);
    draw_the_rest(drawing, values, 1000);
    idmint_pool_settings settings = IDMINT_POOL_SETTINGS(.grows = true, .grow_to = 9000);
    assert_ok(idmint_pool_configure(other, &settings, &test_error));
    assert_in_range(draw_one(drawing), 1001, 2000);
    idmint_pool_settings stop = IDMINT_POOL_SETTINGS(.never_grows = true);
    assert_ok(idmint_pool_configure(other, &stop, &test_error));
    draw_the_rest(drawing, values, 999);

    settings.key = (const uint8_t *)"sixteen bytes...";
    assert_fails(idmint_pool_configure(other, &settings, &test_error), IDMINT_REFUSED, "key");
    close_pool(drawing);
    close_pool(other);
}

static void a_new_pool_is_low_at_a_tenth(void **state)
{
    (void)state;
    const struct {
        int64_t max;
        idmint_pool_settings settings;
        uint64_t warn_below;
    } cases[] = {
        {1000, IDMINT_POOL_SETTINGS(), 100},
        {1001, IDMINT_POOL_SETTINGS(), 101},
        {10, IDMINT_POOL_SETTINGS(), 2},
        {INT64_MAX, IDMINT_POOL_SETTINGS(), INT64_MAX / 10 + 1},
        {1000, IDMINT_POOL_SETTINGS(.grows = true, .grow_to = 50000), 5000},
        {1000, IDMINT_POOL_SETTINGS(.warn_below = 1), 1},
        {1000, IDMINT_POOL_SETTINGS(.never_low = true), 0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        idmint_pool *pool = open_pool(create_pool(1, cases[i].max, &cases[i].settings), 0);
        assert_int_equal(info_of(pool).warn_below, cases[i].warn_below);
        close_pool(pool);
    }
}

static void a_setting_that_is_not_named_stays(void **state)
{
    (void)state;
    const struct {
        idmint_pool_settings settings;
        idmint_status status;
        uint64_t warn_below, room;
    } steps[] = {
        {IDMINT_POOL_SETTINGS(.warn_below = 3), IDMINT_OK, 3, 900},
        {IDMINT_POOL_SETTINGS(), IDMINT_OK, 3, 900},
        {IDMINT_POOL_SETTINGS(.warn_below = 4, .never_low = true), IDMINT_INVALID, 3, 900},
        {IDMINT_POOL_SETTINGS(.grows = true, .grow_to = 200, .never_grows = true), IDMINT_INVALID,
         3, 900},
        {IDMINT_POOL_SETTINGS(.grow_to = 200), IDMINT_INVALID, 3, 900},
        {IDMINT_POOL_SETTINGS(.never_grows = true), IDMINT_OK, 3, 0},
        {IDMINT_POOL_SETTINGS(.grows = true, .grow_to = 200), IDMINT_OK, 3, 100},
        {IDMINT_POOL_SETTINGS(.never_low = true), IDMINT_OK, 0, 100},
    };
    idmint_pool *pool = growing_pool(1, 100, 1000);
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        assert_int_equal(idmint_pool_configure(pool, &steps[i].settings, NULL), steps[i].status);
        assert_int_equal(info_of(pool).warn_below, steps[i].warn_below);
        assert_int_equal(info_of(pool).room, steps[i].room);
    }
    close_pool(pool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_open_handle_sees_an_extension),
        cmocka_unit_test(overlaps_are_refused),
        cmocka_unit_test(the_number_of_ranges_has_a_limit),
        cmocka_unit_test(growth_doubles_the_pool_up_to_its_limit),
        cmocka_unit_test(growth_reaches_the_largest_integer),
        cmocka_unit_test(growth_passes_over_excluded_values),
        cmocka_unit_test(growth_can_be_turned_on_and_off),
        cmocka_unit_test(a_new_pool_is_low_at_a_tenth),
        cmocka_unit_test(a_setting_that_is_not_named_stays),
    };
    return cmocka_run_group_tests(tests, NULL, close_test_store);
}
