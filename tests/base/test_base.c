#include "support/test.h"

#include "base/aes.h"
#include "base/paths.h"
#include "base/sized.h"
#include "os/os.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

typedef struct {
    size_t size;
    uint64_t first;
} older;

typedef struct {
    size_t size;
    uint64_t first, second;
} newer;

static void options_of_an_older_program_get_defaults(void **state)
{
    (void)state;
    newer ours = {1, 2, 3};
    assert_ok(sized_read(&ours, sizeof ours, &(older){sizeof(older), 7}, &test_error));
    assert_int_equal(ours.first, 7);
    assert_int_equal(ours.second, 0);
    assert_fails(sized_read(&ours, sizeof ours, &(older){0, 7}, &test_error), IDMINT_INVALID,
                 "macro");
}

static void an_unknown_option_is_refused_only_when_set(void **state)
{
    (void)state;
    older ours;
    assert_ok(sized_read(&ours, sizeof ours, &(newer){sizeof(newer), 7, 0}, &test_error));
    assert_fails(sized_read(&ours, sizeof ours, &(newer){sizeof(newer), 7, 1}, &test_error),
                 IDMINT_TOO_NEW, "does not know");
}

static void a_result_stops_at_the_end_of_an_older_struct(void **state)
{
    (void)state;
    newer theirs = {sizeof(older), 0, 99};
    sized_write(&theirs, &(newer){sizeof(newer), 7, 8}, sizeof(newer));
    assert_memory_equal(&theirs, (&(newer){sizeof(older), 7, 99}), sizeof theirs);
}

static void excerpts_are_printable_and_short(void **state)
{
    (void)state;
    assert_string_equal(excerpt_of("a\0\xFF", 3).text, "a\\x00\\xFF");
    char long_text[500];
    memset(long_text, '\n', sizeof long_text);
    assert_non_null(strstr(excerpt_of(long_text, sizeof long_text).text, "\\x0A..."));
}

static void directories_are_made_private_with_their_parents(void **state)
{
    (void)state;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/a/b/", scratch_directory());
    assert_ok(make_directories(path, NULL, &test_error));
    struct stat found;
    assert_int_equal(stat(path, &found), 0);
    assert_int_equal(found.st_mode & 0777, 0700);
    assert_fails(make_directories("/dev/null/a", NULL, &test_error), IDMINT_SYSTEM,
                 "not a directory");
}

static void counter_kernels_agree(void **state)
{
    (void)state;
    enum { WORDS = 7 * COUNTER_GROUP };
    const uint8_t bytes[AES_BYTES] = {3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7, 9, 3};
    uint64_t expected[WORDS] = {0}, found[WORDS];
    for (size_t i = 0; i < WORDS / 2; i++)
        expected[2 * i] = UINT32_MAX - 3 + (uint64_t)i;
    aes_cipher cipher;
    crypto_aes_start(&cipher, bytes);
    crypto_aes_encrypt(&cipher, expected, sizeof expected);
    for (size_t i = 0; i < counter_kernel_count; i++) {
        if (!counter_kernels[i].supported())
            continue;
        aes_key key;
        counter_kernels[i].prepare(&key, bytes);
        counter_kernels[i].run(&key, UINT32_MAX - 3, found, WORDS);
        assert_memory_equal(found, expected, sizeof found);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counter_kernels_agree),
        cmocka_unit_test(options_of_an_older_program_get_defaults),
        cmocka_unit_test(an_unknown_option_is_refused_only_when_set),
        cmocka_unit_test(a_result_stops_at_the_end_of_an_older_struct),
        cmocka_unit_test(excerpts_are_printable_and_short),
        cmocka_unit_test(directories_are_made_private_with_their_parents),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
