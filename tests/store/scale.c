/* Conformance: lists that no single request or page holds. */
#include "store/conformance.h"

#include <stdlib.h>

/* About one in `spread` of the indices from `first`. */
static index_list scattered(uint64_t first, size_t count, uint64_t spread)
{
    index_list indices = {calloc(count, sizeof(uint64_t)), count};
    assert_non_null(indices.items);
    uint64_t seed = count;
    for (size_t i = 0; i < count; i++)
        indices.items[i] = first + i * spread + seeded_next(&seed) % spread;
    return indices;
}

/* Reserves `count` indices, which must be the first that are not listed. */
static void assert_next_avoid(const pool_reference *pool, index_list listed, uint64_t count)
{
    run_list expected = {0};
    for (uint64_t index = 0, passed = 0; expected.total < count; index++) {
        if (passed < listed.count && listed.items[passed] == index)
            passed++;
        else
            assert_ok(runs_append(&expected, index, 1, &test_error));
    }
    assert_next(pool, expected);
    runs_free(&expected);
}

static void assert_moves_whole(const pool_reference *pool)
{
    pool_image image = {0}, copy = {0};
    pool_counts before = counts_of(pool);
    assert_ok(CALL(dump, pool->name, false, &image));
    assert_ok(CALL(forget, pool->name));
    assert_ok(CALL(create, &image, POOL_NEW));
    assert_ok(CALL(dump, pool->name, false, &copy));
    assert_same_image(&copy, &image);
    pool_counts after = counts_of(pool);
    assert_memory_equal(&after, &before, sizeof after);
    image_free(&image);
    image_free(&copy);
}

TEST(a_million_indices_are_excluded_at_once)
{
    size_t count = test_size(1000000);
    pool_reference pool = new_pool(300 * count);
    index_list listed = scattered(0, count, 300);
    assert_report(exclude(&pool, (exclusion){.indices = listed}), .added = count);
    assert_report(exclude(&pool, (exclusion){.indices = listed}), .known = count);
    assert_int_equal(counts_of(&pool).remaining, 299 * count);
    assert_int_equal(state_of(&pool, listed.items[count - 1]), INDEX_EXCLUDED);
    assert_moves_whole(&pool);
    assert_next_avoid(&pool, listed, 100000);
    assert_ok(CALL(forget, pool.name));
    free(listed.items);
}

TEST(many_outside_values_move_into_a_new_range)
{
    size_t count = test_size(100000);
    pool_reference pool = new_pool(1);
    index_list listed = scattered(2, count, 3);
    value_list values = {(int64_t *)listed.items, count}, found = {0};
    assert_report(exclude(&pool, (exclusion){.outside = values}), .outside = count);
    idmint_range range = {2, values.items[count / 2] - 1};
    assert_ok(CALL(outside, &pool, range, &found));
    assert_int_equal(found.count, count / 2);
    assert_memory_equal(found.items, values.items, found.count * sizeof(int64_t));

    /* Any indices of the new range will do; these leave out the last, which would be past it. */
    index_list excluded = scattered(1, count / 2 - 1, 3);
    extend(&pool, range, excluded);
    assert_int_equal(counts_of(&pool).outside, count - count / 2);
    assert_moves_whole(&pool);
    assert_next_avoid(&pool, excluded, (uint64_t)range.max - excluded.count);
    assert_exhausted(&pool);
    free(excluded.items);
    free(found.items);
    free(listed.items);
}

TEST(many_returned_runs_come_back_once_each)
{
    size_t count = test_size(50000);
    pool_reference pool = new_pool(4 * count);
    issue(&pool, 4 * count);
    index_list released = scattered(0, count, 1);
    run_list returned = {0};
    for (size_t i = 0; i < count; i++) {
        released.items[i] *= 4;
        assert_ok(runs_append(&returned, 4 * i + 1, 2, &test_error));
    }
    give_back(&pool, returned);
    release(&pool, released);
    assert_moves_whole(&pool);
    assert_next(&pool, returned);
    /* Released ones come in any order. */
    reservation taken = {0};
    assert_ok(CALL(reserve, &pool, BETWEEN(count, count), &taken));
    assert_int_equal(taken.indices.total, count);
    for (size_t i = 0; i < taken.indices.count; i++) {
        size_t place = taken.indices.items[i].first / 4;
        assert_true(place < count && released.items[place] == taken.indices.items[i].first);
        released.items[place] = UINT64_MAX;
    }
    assert_exhausted(&pool);
    reservation_free(&taken);
    runs_free(&returned);
    free(released.items);
}

int check_scale(void)
{
    const struct CMUnitTest scale[] = {
        cmocka_unit_test(a_million_indices_are_excluded_at_once),
        cmocka_unit_test(many_outside_values_move_into_a_new_range),
        cmocka_unit_test(many_returned_runs_come_back_once_each),
    };
    return cmocka_run_group_tests(scale, NULL, NULL);
}
