/* Conformance: making, finding, moving and dropping pools. */
#include "store/conformance.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void assert_dumps_as(const pool_image *expected, bool retire)
{
    pool_image found = {0};
    assert_ok(CALL(dump, expected->record.reference.name, retire, &found));
    assert_same_image(&found, expected);
    image_free(&found);
}

static const setting_choice both_settings = {.alarm = true, .growth = true};

static void assert_changes_fail(const pool_record *record, idmint_status status)
{
    const pool_reference *pool = &record->reference;
    const char *name = pool->name;
    reservation taken = {0};
    run_list runs = RUNS({0, 1});
    exclusion request = {.indices = INDICES(5)};
    exclusion_counts counts;
    uint64_t refused;
    bool stale;
    assert_fails(CALL(configure, record, both_settings), status, name);
    assert_fails(CALL(reserve, pool, BETWEEN(1, 1), &taken), status, name);
    assert_int_equal(taken.indices.total, 0);
    assert_fails(CALL(give_back, pool, &(give_back_request){.indices = &runs}), status, name);
    assert_fails(CALL(release, pool, &INDICES(0), &refused), status, name);
    assert_fails(CALL(exclude, pool, record->revision, &request, &counts, &stale), status, name);
    assert_fails(
        CALL(extend, pool, record->revision, (idmint_range){500, 600}, &(index_list){0}, &stale),
        status, name);
}

static void assert_gone(const pool_record *record)
{
    index_state found;
    value_list values = {0};
    assert_changes_fail(record, IDMINT_NOT_FOUND);
    assert_fails(CALL(locate, &record->reference, 0, &found), IDMINT_NOT_FOUND, "");
    assert_fails(CALL(outside, &record->reference, (idmint_range){0, 9}, &values), IDMINT_NOT_FOUND,
                 "");
}

TEST(a_new_pool_loads_as_it_was_made)
{
    pool_image image = new_image(1);
    pool_record *made = &image.record;
    memset(made->reference.name + strlen(made->reference.name), 'Z',
           IDMINT_NAME_SIZE - 1 - strlen(made->reference.name));
    made->key[0] = made->reference.identity[0] = 0;
    made->warn_below = INT64_MAX;
    made->grows = true;
    made->grow_to = INT64_MAX;
    made->range_count = 3;
    made->ranges[0] = (idmint_range){-5, 4};
    made->ranges[1] = (idmint_range){INT64_MAX - 9, INT64_MAX};
    made->ranges[2] = (idmint_range){INT64_MIN, INT64_MIN};
    set_cursor(&image, 0);
    assert_ok(CALL(create, &image, POOL_NEW));
    pool_record record = record_of(&made->reference);
    assert_same_record(&record, made);
    pool_counts counts = counts_of(&made->reference);
    assert_memory_equal(&counts, &(pool_counts){.remaining = 21}, sizeof counts);
    assert_next(&made->reference, RUNS({0, 21}));
    assert_exhausted(&made->reference);
}

TEST(a_taken_name_is_refused)
{
    pool_image first = new_image(10), second = new_image(20);
    memcpy(second.record.reference.name, first.record.reference.name, IDMINT_NAME_SIZE);
    assert_ok(CALL(create, &first, POOL_NEW));
    assert_fails(CALL(create, &second, POOL_NEW), IDMINT_EXISTS, first.record.reference.name);
    assert_dumps_as(&first, false);
}

TEST(a_missing_pool_is_not_found)
{
    pool_image image = new_image(10), dumped = {0};
    pool_record record;
    const char *name = image.record.reference.name;
    assert_fails(CALL(load, name, &record, NULL), IDMINT_NOT_FOUND, name);
    assert_fails(CALL(dump, name, false, &dumped), IDMINT_NOT_FOUND, name);
    assert_fails(CALL(dump, name, true, &dumped), IDMINT_NOT_FOUND, name);
    assert_fails(CALL(drop, name), IDMINT_NOT_FOUND, name);
    assert_gone(&image.record);
}

TEST(a_pool_that_took_a_forgotten_ones_name_is_another_pool)
{
    pool_reference pool = new_pool(100);
    issue(&pool, 10);
    give_back(&pool, RUNS({8, 2}));
    release(&pool, INDICES(3));
    exclude(&pool, (exclusion){.indices = INDICES(50), .outside = VALUES(-1)});
    pool_record old = record_of(&pool);
    assert_ok(CALL(forget, pool.name));
    assert_gone(&old);
    assert_fails(CALL(drop, pool.name), IDMINT_NOT_FOUND, pool.name);
    assert_fails(CALL(forget, pool.name), IDMINT_NOT_FOUND, pool.name);

    pool_image image = new_image(100);
    memcpy(image.record.reference.name, pool.name, IDMINT_NAME_SIZE);
    assert_ok(CALL(create, &image, POOL_NEW));
    assert_gone(&old);
    assert_dumps_as(&image, false);
}

TEST(a_dropped_pool_is_kept_for_its_name)
{
    pool_image image = new_image(100), other = new_image(100), before = {0};
    const pool_reference *pool = &image.record.reference;
    assert_ok(CALL(create, &image, POOL_NEW));
    issue(pool, 10);
    give_back(pool, RUNS({8, 2}));
    exclude(pool, (exclusion){.indices = INDICES(50), .outside = VALUES(-1)});
    assert_ok(CALL(dump, pool->name, false, &before));
    assert_ok(CALL(drop, pool->name));
    assert_gone(&before.record);
    assert_fails(CALL(drop, pool->name), IDMINT_NOT_FOUND, pool->name);

    memcpy(other.record.reference.name, pool->name, IDMINT_NAME_SIZE);
    assert_fails(CALL(create, &other, POOL_NEW_WITH_KEY), IDMINT_REFUSED, "another key");
    assert_fails(CALL(create, &other, POOL_RESTORED), IDMINT_REFUSED, "another key");
    assert_gone(&before.record);
    before.record.warn_below = other.record.warn_below = 7;
    assert_ok(CALL(create, &other, POOL_NEW));
    assert_dumps_as(&before, false);
    image_free(&before);
}

TEST(names_are_listed_in_byte_order)
{
    static const char *const endings[] = {"", "-", ".", "0", "B", "_", "a", "b", "dropped"};
    enum { MADE = sizeof endings / sizeof endings[0] };
    char stem[IDMINT_NAME_SIZE];
    fresh_name(stem);
    for (size_t i = MADE; i-- > 0;) {
        pool_image image = new_image(1);
        snprintf(image.record.reference.name, IDMINT_NAME_SIZE, "%.30s%s", stem, endings[i]);
        assert_ok(CALL(create, &image, POOL_NEW));
        if (i == MADE - 1)
            assert_ok(CALL(drop, image.record.reference.name));
    }
    char(*names)[IDMINT_NAME_SIZE];
    size_t count, seen = 0;
    assert_ok(CALL(list, &names, &count));
    for (size_t i = 0; i < count; i++) {
        assert_true(i == 0 || strcmp(names[i - 1], names[i]) < 0);
        if (strncmp(names[i], stem, strlen(stem)) == 0 && seen < MADE)
            assert_string_equal(names[i] + strlen(stem), endings[seen++]);
    }
    assert_int_equal(seen, MADE - 1);
    free(names);
}

TEST(configuring_stores_only_the_settings)
{
    pool_reference pool = new_pool(10);
    pool_record expected = record_of(&pool);
    expected.warn_below = 7;
    expected.grows = true;
    expected.grow_to = 5000;
    pool_record sent = expected;
    sent.key[0] ^= 1;
    sent.ranges[0].max = 99;
    assert_ok(CALL(configure, &sent, both_settings));
    pool_record found = record_of(&pool);
    assert_same_record(&found, &expected);
    assert_true(found.revision > expected.revision);

    sent.warn_below = expected.warn_below = 0;
    sent.grows = false;
    assert_ok(CALL(configure, &sent, (setting_choice){.alarm = true}));
    found = record_of(&pool);
    assert_same_record(&found, &expected);

    sent.warn_below = 9;
    expected.grows = false;
    assert_ok(CALL(configure, &sent, (setting_choice){.growth = true}));
    found = record_of(&pool);
    assert_same_record(&found, &expected);
}

TEST(a_restored_pool_goes_on_where_it_was)
{
    pool_image image = new_image(30);
    set_cursor(&image, 20);
    image.contents.excluded = INDICES(0, 7, 20, 21, 25);
    image.contents.outside = VALUES(INT64_MIN, -1, 0, 31, INT64_MAX);
    image.contents.returned = RUNS({2, 3}, {18, 2});
    image.contents.released = RUNS({5, 2}, {10, 1});
    assert_ok(CALL(create, &image, POOL_NEW));
    assert_dumps_as(&image, false);
    const pool_reference *pool = &image.record.reference;
    pool_counts counts = counts_of(pool);
    pool_counts expected = {
        .excluded = 5, .outside = 5, .returned = 5, .released = 3, .remaining = 15};
    assert_memory_equal(&counts, &expected, sizeof counts);
    assert_next(pool, RUNS({2, 3}, {18, 2}, {22, 3}, {26, 4}));
    /* The released ones come in any order. */
    reservation taken = {0};
    uint64_t found = 0;
    assert_ok(CALL(reserve, pool, BETWEEN(3, 3), &taken));
    for (size_t i = 0; i < taken.indices.count; i++)
        found |= ((UINT64_C(1) << taken.indices.items[i].count) - 1)
                 << taken.indices.items[i].first;
    assert_int_equal(found, 1 << 5 | 1 << 6 | 1 << 10);
    reservation_free(&taken);
    assert_exhausted(pool);
}

TEST(a_retired_pool_can_only_be_read_and_dropped)
{
    pool_image image = new_image(10), moved = {0};
    const pool_reference *pool = &image.record.reference;
    assert_ok(CALL(create, &image, POOL_NEW));
    issue(pool, 3);
    uint64_t revision = record_of(pool).revision;
    assert_ok(CALL(dump, pool->name, true, &moved));
    assert_int_equal(moved.contents.fresh.current.first, 3);
    image_free(&moved);

    pool_record record = record_of(pool);
    assert_true(record.retired);
    assert_true(record.revision > revision);
    assert_changes_fail(&record, IDMINT_REFUSED);
    assert_int_equal(state_of(pool, 2), INDEX_USED);
    set_cursor(&image, 3);
    image.record.retired = true;
    assert_dumps_as(&image, false);
    assert_dumps_as(&image, true);
    assert_ok(CALL(drop, pool->name));
}

TEST(a_pool_holds_the_most_ranges)
{
    pool_image image = new_image(1);
    image.record.range_count = IDMINT_MOST_RANGES - 1;
    for (int64_t i = 0; i < IDMINT_MOST_RANGES; i++)
        image.record.ranges[i] = (idmint_range){-10 * i, -10 * i + 1};
    set_cursor(&image, 0);
    assert_ok(CALL(create, &image, POOL_NEW));
    extend(&image.record.reference, image.record.ranges[image.record.range_count++],
           (index_list){0});
    set_cursor(&image, 0);
    assert_dumps_as(&image, false);
    assert_next(&image.record.reference, RUNS({0, 2 * IDMINT_MOST_RANGES}));
}

TEST(the_largest_pool_counts_to_its_end)
{
    const uint64_t size = INT64_MAX;
    pool_image image = new_image(size);
    const pool_reference *pool = &image.record.reference;
    set_cursor(&image, size - 4);
    assert_ok(CALL(create, &image, POOL_NEW));
    exclude(pool, (exclusion){.indices = INDICES(size - 2)});
    assert_next(pool, RUNS({size - 4, 2}, {size - 1, 1}));
    assert_exhausted(pool);
    release(pool, INDICES(size - 1));
    assert_next(pool, RUNS({size - 1, 1}));

    pool_reference untouched = new_pool(size);
    assert_int_equal(counts_of(&untouched).remaining, size);
}

int check_catalog(void)
{
    const struct CMUnitTest catalog[] = {
        cmocka_unit_test(a_new_pool_loads_as_it_was_made),
        cmocka_unit_test(a_taken_name_is_refused),
        cmocka_unit_test(a_missing_pool_is_not_found),
        cmocka_unit_test(a_pool_that_took_a_forgotten_ones_name_is_another_pool),
        cmocka_unit_test(a_dropped_pool_is_kept_for_its_name),
        cmocka_unit_test(names_are_listed_in_byte_order),
        cmocka_unit_test(configuring_stores_only_the_settings),
        cmocka_unit_test(a_restored_pool_goes_on_where_it_was),
        cmocka_unit_test(a_retired_pool_can_only_be_read_and_dropped),
        cmocka_unit_test(a_pool_holds_the_most_ranges),
        cmocka_unit_test(the_largest_pool_counts_to_its_end),
    };
    return cmocka_run_group_tests(catalog, NULL, NULL);
}
