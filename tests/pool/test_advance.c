/* The guard on an advance, and dry runs. */
#include "pool/fixture.h"

#include "pool/manage/strays.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIZE = 900000 };

static const uint8_t key[IDMINT_KEY_SIZE] = {4};
static uint64_t ranks[30000];

static size_t read_ranks(char *text)
{
    size_t count = 0;
    while (*text != '\n') {
        uint64_t first = strtoull(text, &text, 10);
        uint64_t last = *text == '.' ? strtoull(text + 2, &text, 10) : first;
        while (first <= last)
            ranks[count++] = first++;
    }
    return count;
}

static void the_rule_gives_the_vectors(void **state)
{
    (void)state;
    FILE *file = fopen("tests/pool/strays.tsv", "r");
    assert_non_null(file);
    int cases = 0;
    for (char line[2048]; fgets(line, sizeof line, file);) {
        if (*line == '#')
            continue;
        char *rest = strchr(line, '\t');
        *rest++ = '\0';
        uint64_t cursor = strtoull(rest, &rest, 10), end = strtoull(rest, &rest, 10);
        size_t expected = strtoull(rest, &rest, 10);
        size_t found = count_strays(ranks, read_ranks(rest + 1), cursor, end);
        if (found != expected)
            fail_msg("%s: %zu strays, not %zu", line, found, expected);
        cases++;
    }
    fclose(file);
    assert_true(cases > 20);
}

/* Keeps each rank of a stretch with a chance of one in `rarity`. */
static size_t keep_some(size_t count, uint64_t from, uint64_t to, uint64_t rarity, uint64_t *seed)
{
    for (uint64_t rank = from; rank < to; rank++)
        if (seeded_next(seed) % rarity == 0)
            ranks[count++] = rank;
    return count;
}

static void honest_repairs_pass_and_strays_do_not(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int round = 0; round < 200; round++) {
        uint64_t rarity = 1 + seeded_next(&seed) % 500, lost = seeded_next(&seed) % 700000;
        size_t count = keep_some(0, 0, 10000, rarity, &seed);
        assert_int_equal(count_strays(ranks, count, 0, SIZE), 0);
        ranks[count] = 100000 + seeded_next(&seed) % (SIZE - 100000);
        assert_int_equal(count_strays(ranks, count + 1, 0, SIZE), 1);
        count = keep_some(count, 10000 + lost, 20000 + lost, rarity, &seed);
        assert_int_equal(count_strays(ranks, count, 0, SIZE), 0);
    }
}

static idmint_pool *open_keyed_pool(int64_t max, int64_t *order, size_t count)
{
    idmint_permutation *permutation;
    assert_ok(idmint_permutation_open(&permutation, key, 1, max, &test_error));
    assert_ok(idmint_permutation_run(permutation, 0, count, order, &test_error));
    idmint_permutation_close(permutation);
    return open_pool(create_pool(1, max, &(idmint_pool_settings)IDMINT_POOL_SETTINGS(.key = key)),
                     1);
}

static void a_stray_is_named_and_nothing_changes(void **state)
{
    (void)state;
    int64_t *order = new_values(SIZE);
    idmint_pool *pool = open_keyed_pool(SIZE, order, SIZE);
    /* Exclusions from before the pool shift every rank, and the name must still be right. */
    assert_ok(idmint_pool_exclude(pool, order + 2000, 5000, NULL, NULL, &test_error));
    int64_t next = order[1000];
    order[1000] = order[400000];
    char name[64];
    snprintf(name, sizeof name, "to reach %" PRId64 ", which", order[1000]);

    idmint_exclude_options options = IDMINT_EXCLUDE_OPTIONS(.advance = true);
    idmint_exclude_report report = IDMINT_EXCLUDE_REPORT;
    assert_fails(idmint_pool_exclude(pool, order, 1001, &options, NULL, &test_error),
                 IDMINT_REFUSED, name);
    options.dry_run = true;
    assert_ok(idmint_pool_exclude(pool, order, 1001, &options, &report, &test_error));
    assert_int_equal(report.strays, 1);
    assert_int_equal(report.stray_values[0], order[1000]);
    assert_int_equal(report.skipped, 394000);
    assert_int_equal(info_of(pool).remaining, SIZE - 5000);

    /* The way out that the message gives. */
    options.dry_run = false;
    assert_ok(idmint_pool_exclude(pool, order + 1000, 1, NULL, NULL, &test_error));
    assert_ok(idmint_pool_exclude(pool, order, 1001, &options, &report, &test_error));
    assert_int_equal(report.skipped, 0);
    assert_int_equal(draw_one(pool), next);

    options.force = true;
    assert_ok(idmint_pool_exclude(pool, order + 800000, 1, &options, &report, &test_error));
    assert_int_equal(draw_one(pool), order[800001]);
    close_pool(pool);
    free(order);
}

static void a_dry_run_reports_what_the_exclusion_does(void **state)
{
    (void)state;
    uint64_t seed = 3;
    int64_t order[20000], listed[40];
    idmint_pool *pool = open_keyed_pool(COUNT_OF(order), order, COUNT_OF(order));
    uint64_t skipped = 0, issued = 0, known = 0;
    for (size_t round = 0; round < 30; round++) {
        int64_t drawn[60];
        idmint_batch *first, *second;
        assert_ok(idmint_batch_open(&first, pool, 30, &test_error));
        assert_ok(idmint_draw_many(pool, drawn, COUNT_OF(drawn), &test_error));
        assert_ok(idmint_batch_open(&second, pool, 30, &test_error));
        assert_ok(idmint_batch_close(first, 10, &test_error));
        assert_ok(idmint_batch_close(second, 20, &test_error));
        assert_ok(idmint_pool_release(pool, drawn, 20, &test_error));
        for (size_t i = 0; i < COUNT_OF(listed); i++)
            listed[i] = i % 10 ? order[round * 120 + seeded_next(&seed) % 400]
                               : -(int64_t)(seeded_next(&seed) % 50);

        idmint_exclude_options options =
            IDMINT_EXCLUDE_OPTIONS(.advance = round % 3 == 0, .force = true, .dry_run = true);
        idmint_exclude_report dry = IDMINT_EXCLUDE_REPORT, real = IDMINT_EXCLUDE_REPORT;
        idmint_pool_info before = info_of(pool);
        assert_ok(idmint_pool_exclude(pool, listed, COUNT_OF(listed), &options, &dry, &test_error));
        idmint_pool_info after = info_of(pool);
        assert_memory_equal(&before, &after, offsetof(idmint_pool_info, grows));
        options.dry_run = false;
        assert_ok(
            idmint_pool_exclude(pool, listed, COUNT_OF(listed), &options, &real, &test_error));
        assert_memory_equal(&dry, &real, offsetof(idmint_exclude_report, strays));
        skipped += real.skipped, issued += real.issued, known += real.known;
    }
    assert_true(skipped > 0 && issued > 0 && known > 0);
    close_pool(pool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_rule_gives_the_vectors),
        cmocka_unit_test(honest_repairs_pass_and_strays_do_not),
        cmocka_unit_test(a_stray_is_named_and_nothing_changes),
        cmocka_unit_test(a_dry_run_reports_what_the_exclusion_does),
    };
    return cmocka_run_group_tests(tests, NULL, close_test_store);
}
