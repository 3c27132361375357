/* What only a caller of the library meets: missing options, and callbacks that fail. */
#include "support/test.h"

#include <stdio.h>
#include <string.h>

static idmint_store *store;

typedef struct {
    char text[1 << 16];
    size_t length, read;
    int calls, failing_call; /* from 1; 0 for none */
} tape;

static bool write_tape(void *context, const char *data, size_t size)
{
    tape *to = context;
    assert_in_range(size, 0, sizeof to->text - 1 - to->length);
    memcpy(to->text + to->length, data, size);
    to->length += size;
    return ++to->calls != to->failing_call;
}

static size_t read_one_byte(void *context, char *out, size_t size)
{
    tape *from = context;
    assert_true(size > 0);
    if (++from->calls == from->failing_call)
        return SIZE_MAX;
    *out = from->text[from->read];
    return from->read++ < from->length;
}

static void a_failed_export_keeps_only_what_was_shown(void **state)
{
    (void)state;
    idmint_pool *pool;
    assert_ok(idmint_pool_create(store, "exported", 1, 5000, NULL, &test_error));
    assert_ok(idmint_pool_open(&pool, store, "exported", NULL, &test_error));
    tape out = {.failing_call = 3};
    assert_fails(idmint_pool_export(pool, 5000, NULL, write_tape, &out, &test_error), IDMINT_SYSTEM,
                 "2000 of its values");
    assert_non_null(strstr(out.text, "\n2000,"));
    assert_null(strstr(out.text, "\n2001,"));
    idmint_pool_info info = IDMINT_POOL_INFO;
    assert_ok(idmint_pool_status(pool, &info, &test_error));
    assert_int_equal(info.remaining, 3000);

    idmint_export_options options = IDMINT_EXPORT_OPTIONS(.format = (idmint_export_format)6);
    assert_fails(idmint_pool_export(pool, 1, &options, write_tape, &out, &test_error),
                 IDMINT_INVALID, "format");
    assert_ok(idmint_pool_close(pool, &test_error));
}

static void no_failed_write_or_read_of_a_dump_passes_unseen(void **state)
{
    (void)state;
    assert_ok(idmint_pool_create(store, "dumped", 1, 10, NULL, &test_error));
    tape whole = {0};
    assert_ok(idmint_pool_dump(store, "dumped", true, write_tape, &whole, &test_error));
    for (int call = 1; call <= whole.calls; call++) {
        tape out = {.failing_call = call};
        assert_fails(idmint_pool_dump(store, "dumped", true, write_tape, &out, &test_error),
                     IDMINT_SYSTEM, "dump it again");
    }
    assert_ok(idmint_pool_drop(store, "dumped", &test_error));
    for (int call = 1; call <= (int)whole.length + 1; call++) {
        tape in = whole;
        in.calls = 0;
        in.failing_call = call;
        assert_fails(idmint_pool_restore(store, read_one_byte, &in, NULL, &test_error),
                     IDMINT_SYSTEM, "could not be read");
    }
    assert_ok(idmint_pool_restore(store, read_one_byte, &whole, NULL, &test_error));
}

int main(void)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/pools.db", scratch_directory());
    idmint_store_options options = IDMINT_STORE_OPTIONS(.location = path);
    assert_ok(idmint_store_open(&store, &options, &test_error));
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_failed_export_keeps_only_what_was_shown),
        cmocka_unit_test(no_failed_write_or_read_of_a_dump_passes_unseen),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    idmint_store_close(store);
    return failures;
}
