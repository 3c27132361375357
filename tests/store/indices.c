/* Conformance: the states of an index, and each way between them. */
#include "store/conformance.h"

#include <stdlib.h>

static void assert_outside(const pool_reference *pool, idmint_range within, value_list expected)
{
    value_list found = {0};
    assert_ok(CALL(outside, pool, within, &found));
    assert_int_equal(found.count, expected.count);
    assert_memory_equal(found.items, expected.items, found.count * sizeof(int64_t));
    free(found.items);
}

static void assert_release_refused(const pool_reference *pool, index_list indices, uint64_t culprit)
{
    uint64_t refused = UINT64_MAX, before = counts_of(pool).released;
    assert_fails(CALL(release, pool, &indices, &refused), IDMINT_REFUSED, "");
    assert_int_equal(refused, culprit);
    assert_int_equal(counts_of(pool).released, before);
}

TEST(a_reservation_takes_at_least_the_least_or_nothing)
{
    pool_reference pool = new_pool(10);
    uint64_t revision = record_of(&pool).revision;
    reservation taken = {0};
    assert_ok(CALL(reserve, &pool, BETWEEN(2, 4), &taken));
    assert_in_range(taken.indices.total, 2, 4);
    uint64_t left = 10 - taken.indices.total;
    assert_int_equal(taken.remaining, left);
    assert_int_equal(taken.revision, revision);
    reservation_free(&taken);

    taken = (reservation){0};
    assert_fails(CALL(reserve, &pool, BETWEEN(left + 1, 100), &taken), IDMINT_EXHAUSTED, "");
    assert_int_equal(taken.indices.total, 0);
    assert_int_equal(taken.remaining, left);
    assert_int_equal(taken.revision, revision);

    assert_ok(CALL(reserve, &pool, BETWEEN(left, 100), &taken));
    assert_same_runs(taken.indices, RUNS({10 - left, left}));
    reservation_free(&taken);
    assert_exhausted(&pool);
}

TEST(returned_come_first_and_released_last)
{
    pool_reference pool = new_pool(12);
    issue(&pool, 10);
    release(&pool, INDICES(1));
    give_back(&pool, RUNS({8, 1}, {4, 2}));
    assert_int_equal(counts_of(&pool).remaining, 6);
    assert_next(&pool, RUNS({4, 2}, {8, 1}, {10, 2}, {1, 1}));
    assert_exhausted(&pool);
}

TEST(released_only_make_up_the_least)
{
    pool_reference pool = new_pool(6);
    issue(&pool, 5);
    release(&pool, INDICES(0, 1, 2, 3));
    for (int round = 0; round < 2; round++) {
        reservation taken = {0};
        assert_ok(CALL(reserve, &pool, BETWEEN(1, 100), &taken));
        assert_int_equal(taken.indices.total, 1);
        assert_int_equal(counts_of(&pool).released, 4 - round);
        reservation_free(&taken);
    }
}

TEST(only_used_indices_are_given_back)
{
    pool_reference pool = new_pool(20);
    exclude(&pool, (exclusion){.indices = INDICES(3)});
    issue(&pool, 9);
    release(&pool, INDICES(5));
    give_back(&pool, RUNS({7, 1}));
    give_back(&pool, RUNS({8, 5}, {2, 6}));
    assert_int_equal(counts_of(&pool).returned, 6);
    assert_next(&pool, RUNS({2, 1}, {4, 1}, {6, 14}, {5, 1}));
    assert_exhausted(&pool);
}

TEST(a_ticket_is_handed_in_once)
{
    pool_reference pool = new_pool(100);
    reservation taken = {0};
    assert_ok(CALL(reserve, &pool, BETWEEN(1, 10), &taken));
    run_list rest = RUNS({5, 5});
    give_back_request request = {&rest, taken.ticket};
    assert_ok(CALL(give_back, &pool, &request));
    assert_next(&pool, RUNS({5, 5}));
    assert_ok(CALL(give_back, &pool, &request));
    assert_next(&pool, RUNS({10, 1}));
    reservation_free(&taken);
}

TEST(excluding_a_used_index_voids_the_tickets)
{
    pool_reference pool = new_pool(100);
    const uint64_t listed[] = {99, 17}, next[] = {5, 20};
    for (size_t i = 0; i < 2; i++) {
        reservation taken = {0};
        assert_ok(CALL(reserve, &pool, BETWEEN(1, 10), &taken));
        exclude(&pool, (exclusion){.indices = INDICES(listed[i])});
        run_list rest = RUNS({10 * i + 5, 5});
        assert_ok(CALL(give_back, &pool, &(give_back_request){&rest, taken.ticket}));
        assert_next(&pool, RUNS({next[i], 5}));
        reservation_free(&taken);
    }
}

TEST(a_release_is_whole_or_refused)
{
    pool_reference pool = new_pool(20);
    exclude(&pool, (exclusion){.indices = INDICES(2, 15)});
    issue(&pool, 9);
    give_back(&pool, RUNS({9, 1}));
    release(&pool, INDICES(4));
    assert_release_refused(&pool, INDICES(0, 10), 10);
    assert_release_refused(&pool, INDICES(0, 15), 15);
    assert_release_refused(&pool, INDICES(2, 9), 9);
    assert_release_refused(&pool, INDICES(3, 4, 5), 4);
    assert_int_equal(state_of(&pool, 2), INDEX_PASSED);

    release(&pool, INDICES(2, 3));
    assert_int_equal(state_of(&pool, 2), INDEX_RELEASED);
    assert_int_equal(counts_of(&pool).excluded, 1);
    assert_int_equal(counts_of(&pool).released, 3);
}

TEST(an_exclusion_counts_each_state_and_can_be_repeated)
{
    pool_reference pool = new_pool(20);
    exclude(&pool, (exclusion){.indices = INDICES(1, 18), .outside = VALUES(-7)});
    issue(&pool, 9);
    give_back(&pool, RUNS({7, 3}));
    release(&pool, INDICES(3, 4));
    exclusion request = {.indices = INDICES(0, 1, 3, 8, 10, 18, 19), .outside = VALUES(-7, 21, 22)};
    assert_report(exclude(&pool, request), .added = 4, .known = 3, .outside = 2, .used = 1);
    assert_report(exclude(&pool, request), .known = 9, .used = 1);
    assert_report(exclude(&pool, (exclusion){0}), .added = 0);

    static const index_state states[] = {
        [0] = INDEX_USED,     [1] = INDEX_PASSED,   [2] = INDEX_USED,      [3] = INDEX_PASSED,
        [4] = INDEX_RELEASED, [5] = INDEX_USED,     [6] = INDEX_USED,      [7] = INDEX_RETURNED,
        [8] = INDEX_PASSED,   [9] = INDEX_RETURNED, [10] = INDEX_EXCLUDED, [11] = INDEX_FRESH};
    for (size_t i = 0; i < sizeof states / sizeof states[0]; i++)
        assert_int_equal(state_of(&pool, i), states[i]);
    assert_next(&pool, RUNS({7, 1}, {9, 1}, {11, 7}, {4, 1}));
    assert_exhausted(&pool);
}

TEST(outside_values_wait_for_a_range)
{
    pool_reference pool = new_pool(10);
    exclude(&pool,
            (exclusion){.outside = VALUES(INT64_MIN, -1, 0, 11, 20, 21, INT64_MAX - 1, INT64_MAX)});
    assert_outside(&pool, (idmint_range){INT64_MIN, 0}, VALUES(INT64_MIN, -1, 0));
    assert_outside(&pool, (idmint_range){11, 20}, VALUES(11, 20));
    assert_outside(&pool, (idmint_range){12, 19}, (value_list){0});
    assert_outside(&pool, (idmint_range){INT64_MAX, INT64_MAX}, VALUES(INT64_MAX));

    extend(&pool, (idmint_range){11, 20}, INDICES(10, 16));
    assert_outside(&pool, (idmint_range){INT64_MIN, INT64_MAX},
                   VALUES(INT64_MIN, -1, 0, 21, INT64_MAX - 1, INT64_MAX));
    assert_int_equal(counts_of(&pool).outside, 6);
    assert_next(&pool, RUNS({0, 10}, {11, 5}, {17, 3}));
    assert_exhausted(&pool);
}

TEST(asking_an_empty_pool_costs_the_next_range_nothing)
{
    pool_reference pool = new_pool(3);
    issue(&pool, 3);
    for (int i = 0; i < 3; i++)
        assert_exhausted(&pool);
    extend(&pool, (idmint_range){-4, 0}, (index_list){0});
    reservation taken = {0};
    assert_ok(CALL(reserve, &pool, BETWEEN(5, 5), &taken));
    assert_same_runs(taken.indices, RUNS({3, 5}));
    assert_int_equal(taken.revision, record_of(&pool).revision);
    reservation_free(&taken);
}

static void assert_stale(const pool_reference *pool, uint64_t revision)
{
    pool_counts before = counts_of(pool);
    exclusion request = {.indices = INDICES(1), .outside = VALUES(999)};
    exclusion_counts report;
    bool stale = false;
    assert_true(record_of(pool).revision > revision);
    assert_ok(CALL(exclude, pool, revision, &request, &report, &stale));
    assert_true(stale);
    stale = false;
    assert_ok(CALL(extend, pool, revision, (idmint_range){100, 200}, &(index_list){0}, &stale));
    assert_true(stale);
    pool_counts after = counts_of(pool);
    assert_memory_equal(&after, &before, sizeof after);
}

TEST(a_stale_revision_changes_nothing)
{
    pool_reference pool = new_pool(10);
    uint64_t revision = record_of(&pool).revision;
    exclude(&pool, (exclusion){.outside = VALUES(150)});
    assert_stale(&pool, revision);
    revision = record_of(&pool).revision;
    extend(&pool, (idmint_range){11, 20}, (index_list){0});
    assert_stale(&pool, revision);
}

TEST(random_operations_agree_with_a_model)
{
    for (uint64_t seed = 1; seed <= 3; seed++)
        compare_with_model(seed, test_size(100));
}

int check_indices(void)
{
    const struct CMUnitTest indices[] = {
        cmocka_unit_test(a_reservation_takes_at_least_the_least_or_nothing),
        cmocka_unit_test(returned_come_first_and_released_last),
        cmocka_unit_test(released_only_make_up_the_least),
        cmocka_unit_test(only_used_indices_are_given_back),
        cmocka_unit_test(a_ticket_is_handed_in_once),
        cmocka_unit_test(excluding_a_used_index_voids_the_tickets),
        cmocka_unit_test(a_release_is_whole_or_refused),
        cmocka_unit_test(an_exclusion_counts_each_state_and_can_be_repeated),
        cmocka_unit_test(outside_values_wait_for_a_range),
        cmocka_unit_test(asking_an_empty_pool_costs_the_next_range_nothing),
        cmocka_unit_test(a_stale_revision_changes_nothing),
        cmocka_unit_test(random_operations_agree_with_a_model),
    };
    return cmocka_run_group_tests(indices, NULL, NULL);
}
