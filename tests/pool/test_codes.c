/* Drawing codes. tests/code has what the command line reaches. */
#include "pool/fixture.h"

#include <string.h>

static void each_code_comes_once(void **state)
{
    (void)state;
    const char *name = new_name();
    assert_int_equal(idmint_code_pool_create(test_store(), name, "A-###?,check", NULL, NULL, NULL),
                     IDMINT_OK);
    idmint_pool *pool = open_pool(name, 0);
    char code[sizeof "A-123BC"];
    assert_int_equal(idmint_draw_code(pool, code, sizeof code - 1, NULL), IDMINT_INVALID);
    bool seen[1000] = {false};
    for (size_t i = 0; i < COUNT_OF(seen); i++) {
        int64_t value;
        assert_int_equal(idmint_draw_code(pool, code, sizeof code, NULL), IDMINT_OK);
        assert_int_equal(
            idmint_code_read(idmint_pool_format(pool), code, strlen(code), &value, NULL),
            IDMINT_OK);
        assert_false(seen[value]);
        seen[value] = true;
    }
    assert_int_equal(idmint_draw_code(pool, code, sizeof code, NULL), IDMINT_EXHAUSTED);
    assert_string_equal(info_of(pool).format, "A-###?,check");
    assert_true(info_of(pool).guess_chance == 1.0 / 27);
    close_pool(pool);
}

static void a_pool_of_numbers_gives_no_code(void **state)
{
    (void)state;
    idmint_pool *pool = open_pool(create_pool(1, 10, NULL), 0);
    char code[IDMINT_CODE_SIZE];
    assert_null(idmint_pool_format(pool));
    assert_int_equal(idmint_draw_code(pool, code, sizeof code, NULL), IDMINT_INVALID);
    assert_int_equal(info_of(pool).remaining, 10);
    assert_string_equal(idmint_pool_name_value(pool, -7, code), "-7");
    close_pool(pool);
}

static void creating_what_was_missing_leaves_no_message(void **state)
{
    (void)state;
    idmint_pool_settings settings = IDMINT_POOL_SETTINGS(.if_not_exists = true);
    idmint_error error = {0};
    assert_int_equal(
        idmint_code_pool_create(test_store(), new_name(), "###", NULL, &settings, &error),
        IDMINT_OK);
    assert_string_equal(error.message, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_code_comes_once),
        cmocka_unit_test(a_pool_of_numbers_gives_no_code),
        cmocka_unit_test(creating_what_was_missing_leaves_no_message),
    };
    return cmocka_run_group_tests(tests, NULL, close_test_store);
}
