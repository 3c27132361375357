/* Paths as people write them on each system. */
#include "support/ids.h"

#include "base/paths.h"

#include <stdio.h>

static idmint_status open_store(idmint_store **out, const char *location)
{
    idmint_store_options options = IDMINT_STORE_OPTIONS(.location = location);
    return idmint_store_open(out, &options, &test_error);
}

/* Both spellings name one directory, which does not exist yet. */
static void assert_same_place(const char *one, const char *other)
{
    idmint_instant clock = SOME_TIME;
    idmint_generator *first = generator_in(one, "16", &clock);
    clock.seconds += HOUR;
    id_text ahead = next_id(first);
    clock = SOME_TIME;
    idmint_generator *second = generator_in(other, "16", &clock);
    assert_before(ahead, next_id(second));
    idmint_generator_close(first);
    idmint_generator_close(second);

    const char *places[] = {one, other};
    for (int i = 0; i < 2; i++) {
        char path[OS_PATH_SIZE];
        snprintf(path, sizeof path, "%s/số=1.db", places[i]);
        idmint_store *store;
        assert_ok(open_store(&store, path));
        assert_fails(idmint_pool_create(store, "p", 1, 9, NULL, &test_error),
                     i ? IDMINT_EXISTS : IDMINT_OK, "");
        idmint_store_close(store);
    }
}

#define PATH(...) (snprintf(path, sizeof path, __VA_ARGS__), path)
#define OTHER(...) (snprintf(other, sizeof other, __VA_ARGS__), other)
static char path[1024], other[1100];

static void any_script_will_do(void **state)
{
    (void)state;
    const char *top = scratch_directory(), *name = "données 日本語/دليل 🙂";
    assert_same_place(PATH("%s/%s", top, name), OTHER("%s//./%s/", top, name));
}

static void a_path_may_be_long(void **state)
{
    (void)state;
    const char *top = scratch_directory();
    /* Around and past the 260 characters of old Windows programs. */
    for (int length = 240; length <= 420; length += length < 256 ? 2 : 41) {
        int rest = length - (int)strlen(top) - 102;
        snprintf(path, sizeof path, "%s/%0100d/%0*d", top, length, rest > 200 ? 200 : rest, 0);
        assert_same_place(path, OTHER("%s/.", path));
    }
}

static void a_message_names_the_path_and_the_cause(void **state)
{
    (void)state;
    idmint_store *store;
    assert_int_equal(open_store(&store, PATH("%s/нет/pools.db", scratch_directory())),
                     IDMINT_SYSTEM);
    assert_non_null(strstr(test_error.message, "нет"));
    const char *cause = strstr(test_error.message, "': ");
    assert_true(cause && strlen(cause) > 8 && !strpbrk(cause, "\r\n"));
    assert_fails(open_store(&store, scratch_directory()), IDMINT_INVALID, "is a directory");
}

#ifdef _WIN32

static void windows_has_its_own_spellings(void **state)
{
    (void)state;
    const char *top = scratch_directory();
    assert_same_place(PATH("%s\\a\\b", top), OTHER("%s/A/B", top));
    assert_same_place(PATH("\\\\?\\%s\\c\\d", top), OTHER("%s\\x\\..\\c\\d\\", top));

    idmint_store *store;
    assert_fails(open_store(&store, "C:pools.db"), IDMINT_INVALID, "not understood");
    assert_fails(open_store(&store, "oracle://host/base"), IDMINT_INVALID, "no known kind");
    assert_fails(open_store(&store, "NUL"), IDMINT_INVALID, "not a regular file");
    assert_fails(open_store(&store, "caf\xE9.db"), IDMINT_SYSTEM, "");
}

static void a_parent_never_cuts_into_a_root(void **state)
{
    (void)state;
    static const char *const pairs[][2] = {
        {"C:\\a\\b\\", "C:\\a"},
        {"C:/a", "C:/"},
        {"C:\\", ""},
        {"a\\b", "a"},
        {"\\a", "\\"},
        {"\\\\server\\share\\a", "\\\\server\\share\\"},
        {"\\\\server\\share", ""},
        {"\\\\?\\C:\\a", "\\\\?\\C:\\"},
        {"\\\\?\\UNC\\server\\share\\a", "\\\\?\\UNC\\server\\share\\"},
        {"\\\\?\\UNC\\server\\share\\", ""},
    };
    for (size_t i = 0; i < sizeof pairs / sizeof pairs[0]; i++) {
        const char *whole = pairs[i][0];
        assert_string_equal(PATH("%.*s", (int)os_parent_length(whole, strlen(whole)), whole),
                            pairs[i][1]);
    }
}

#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_script_will_do),
        cmocka_unit_test(a_path_may_be_long),
        cmocka_unit_test(a_message_names_the_path_and_the_cause),
#ifdef _WIN32
        cmocka_unit_test(windows_has_its_own_spellings),
        cmocka_unit_test(a_parent_never_cuts_into_a_root),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
