/* A pool that is too large to dump. It is written as one run, which takes no time or memory. */
#include "store/ledger/set.h"
#include "support/test.h"

#include <stdio.h>

static idmint_status exclude_too_many(session *current, void *request)
{
    (void)request;
    return set_add(current, &current->head.outside,
                   interval_of_range((idmint_range){100, 100 + IDMINT_MOST_DUMPED}));
}

static bool write_nothing(void *context, const char *data, size_t size)
{
    (void)context, (void)data, (void)size;
    return false;
}

static void is_refused_before_it_is_retired(void **state)
{
    (void)state;
    char path[128];
    snprintf(path, sizeof path, "%s/pools.db", scratch_directory());
    idmint_store_options options = IDMINT_STORE_OPTIONS(.location = path);
    idmint_store *store;
    store_connection *connection;
    assert_ok(idmint_store_open(&store, &options, &test_error));
    assert_ok(idmint_pool_create(store, "large", 1, 9, NULL, &test_error));
    assert_ok(store_enter(store, &connection, &test_error));
    assert_ok(session_run(connection, (session_target){.name = "large", .intent = LEDGER_CHANGE},
                          exclude_too_many, NULL, &test_error));
    store_leave(store);

    assert_fails(idmint_pool_dump(store, "large", true, write_nothing, NULL, &test_error),
                 IDMINT_OUT_OF_RANGE, "excludes 200000001 values");
    idmint_pool *pool;
    idmint_pool_info info = IDMINT_POOL_INFO;
    assert_ok(idmint_pool_open(&pool, store, "large", NULL, &test_error));
    assert_ok(idmint_pool_status(pool, &info, &test_error));
    assert_false(info.retired);
    assert_ok(idmint_pool_close(pool, &test_error));
    idmint_store_close(store);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(is_refused_before_it_is_retired)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
