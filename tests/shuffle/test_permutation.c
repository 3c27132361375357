#include "support/test.h"

#include "shuffle/kernel.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const uint8_t key[IDMINT_KEY_SIZE] = "a key for tests";

/* Variant 2k is kernel k alone, and 2k + 1 has its tables. NULL if the processor lacks it. */
static idmint_permutation *open_variant(size_t variant, const uint8_t *its_key, idmint_range range)
{
    const shuffle_kernel *kernel = &shuffle_kernels[variant / 2];
    idmint_permutation *permutation = NULL;
    if (kernel->supported())
        assert_ok(permutation_open_on(&permutation, its_key, range, kernel,
                                      variant % 2 ? ORDER_OF_POOL : ORDER_OF_POOL_WITHOUT_TABLES,
                                      &test_error));
    return permutation;
}

static void check_vector(char *line)
{
    uint8_t its_key[IDMINT_KEY_SIZE];
    assert_ok(idmint_key_parse(line, 32, its_key, &test_error));
    line += 32;
    idmint_range range;
    range.min = strtoll(line, &line, 10);
    range.max = strtoll(line, &line, 10);
    uint64_t index = strtoull(line, &line, 10), found_index;
    int64_t value = strtoll(line, &line, 10), found_value;
    for (size_t variant = 0; variant < 2 * shuffle_kernel_count; variant++) {
        idmint_permutation *permutation = open_variant(variant, its_key, range);
        if (!permutation)
            continue;
        assert_ok(idmint_permutation_value(permutation, index, &found_value, &test_error));
        assert_int_equal(found_value, value);
        assert_ok(idmint_permutation_index(permutation, value, &found_index, &test_error));
        assert_int_equal(found_index, index);
        idmint_permutation_close(permutation);
    }
}

static void every_kernel_matches_the_vectors(void **state)
{
    (void)state;
    FILE *file = fopen("tests/shuffle/pool-permutation.tsv", "r");
    assert_non_null(file);
    char line[256];
    int rows = 0;
    assert_non_null(fgets(line, sizeof line, file));
    for (; fgets(line, sizeof line, file); rows++)
        check_vector(line);
    fclose(file);
    assert_int_equal(rows, 275);
}

static void batches_match_single_portable_values_and_invert(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int bits = 17; bits <= 64; bits++) {
        uint64_t last = (seeded_next(&seed) | UINT64_C(1) << 63) >> (64 - bits);
        idmint_range range = {INT64_MIN, (int64_t)((uint64_t)INT64_MIN + last)};
        uint64_t indices[700], found[700];
        int64_t expected[700];
        size_t count = 1 + seeded_next(&seed) % 700;
        idmint_permutation *portable = open_variant(2 * shuffle_kernel_count - 2, key, range);
        for (size_t i = 0; i < count; i++) {
            indices[i] = i ? seeded_next(&seed) % last : last;
            assert_ok(idmint_permutation_value(portable, indices[i], &expected[i], &test_error));
        }
        idmint_permutation_close(portable);
        for (size_t variant = 0; variant < 2 * shuffle_kernel_count; variant++) {
            idmint_permutation *permutation = open_variant(variant, key, range);
            if (!permutation)
                continue;
            int64_t *values = (int64_t *)found;
            assert_ok(idmint_permutation_values(permutation, indices, count, values, &test_error));
            assert_memory_equal(values, expected, count * sizeof *values);
            assert_ok(idmint_permutation_indices(permutation, values, count, found, &test_error));
            assert_memory_equal(found, indices, count * sizeof *found);
            idmint_permutation_close(permutation);
        }
    }
}

static void check_each_value_once(int64_t min, int64_t max)
{
    size_t size = (size_t)(max - min) + 1;
    int64_t *values = malloc(size * sizeof *values);
    bool *seen = calloc(size, sizeof *seen);
    idmint_permutation *permutation;
    assert_ok(idmint_permutation_open(&permutation, key, min, max, &test_error));
    assert_ok(idmint_permutation_run(permutation, 0, size, values, &test_error));
    for (size_t i = 0; i < size; i++) {
        if (values[i] < min || values[i] > max || seen[values[i] - min])
            fail_msg("index %zu of a range of %zu gave a bad value", i, size);
        seen[values[i] - min] = true;
    }
    uint64_t index;
    assert_ok(idmint_permutation_index(permutation, values[size - 1], &index, &test_error));
    assert_int_equal(index, size - 1);
    assert_fails(idmint_permutation_run(permutation, 1, size, values, &test_error),
                 IDMINT_OUT_OF_RANGE, "last index");
    idmint_permutation_close(permutation);
    free(values);
    free(seen);
}

static void edge_ranges_give_each_value_once(void **state)
{
    (void)state;
    check_each_value_once(7, 7);
    /* Each costs 2^20 steps, so take the sizes at which lanes fill up, and then a spread. */
    const char *sanitizers = getenv("IDMINT_SANITIZE");
    bool slow = sanitizers && *sanitizers;
    for (int64_t size = 2; size <= 1000; size += slow ? size * 7 : size < 18 ? 1 : size / 2)
        check_each_value_once(1, size);
    for (int64_t size = MOST_LANES - 1; size <= MOST_LANES + 1; size++)
        check_each_value_once(1, size);
    check_each_value_once(1, 1000);
    check_each_value_once(-5, 5);
    check_each_value_once(INT64_MAX - 299, INT64_MAX);
    check_each_value_once(1, 1 << 20);
    check_each_value_once(0, 1 << 20);
}

static void bad_input_is_refused(void **state)
{
    (void)state;
    idmint_permutation *permutation;
    uint8_t parsed[IDMINT_KEY_SIZE];
    int64_t value;
    uint64_t index;
    assert_fails(idmint_permutation_open(&permutation, key, 5, 4, &test_error), IDMINT_INVALID,
                 "the minimum, 5, is above the maximum, 4");
    assert_ok(idmint_permutation_open(&permutation, key, 1, 1000, &test_error));
    assert_fails(idmint_permutation_value(permutation, 1000, &value, &test_error),
                 IDMINT_OUT_OF_RANGE, "last index is 999");
    assert_fails(idmint_permutation_index(permutation, 0, &index, &test_error), IDMINT_OUT_OF_RANGE,
                 "0 is outside 1..1000");
    idmint_permutation_close(permutation);
    assert_fails(idmint_key_parse("abc", 3, parsed, &test_error), IDMINT_INVALID, "has 3");
    assert_fails(idmint_key_parse("0123456789abcdef 123456789abcdef", 32, parsed, &test_error),
                 IDMINT_INVALID, "character 17");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kernel_matches_the_vectors),
        cmocka_unit_test(batches_match_single_portable_values_and_invert),
        cmocka_unit_test(edge_ranges_give_each_value_once),
        cmocka_unit_test(bad_input_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
