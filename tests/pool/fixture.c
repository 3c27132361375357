#include "pool/fixture.h"

#include "base/random.h"
#include "os/os.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static idmint_store *shared_store;

idmint_store *connect_again(void)
{
    static char path[128];
    const char *location = os_environment("IDMINT_TEST_STORE");
    if (!location && !*path)
        snprintf(path, sizeof path, "%s/pools.db", scratch_directory());
    idmint_store_options options = IDMINT_STORE_OPTIONS(.location = location ? location : path,
                                                        .time_limit_milliseconds = 300000);
    idmint_store *store;
    assert_ok(idmint_store_open(&store, &options, &test_error));
    return store;
}

idmint_store *test_store(void)
{
    if (!shared_store)
        shared_store = connect_again();
    return shared_store;
}

int close_test_store(void **state)
{
    (void)state;
    idmint_store_close(shared_store);
    shared_store = NULL;
    return 0;
}

const char *new_name(void)
{
    static char name[IDMINT_NAME_SIZE];
    uint64_t number;
    assert_ok(random_bytes(&number, sizeof number, &test_error));
    snprintf(name, sizeof name, "test_%016" PRIx64, number);
    return name;
}

const char *create_pool(int64_t min, int64_t max, const idmint_pool_settings *settings)
{
    const char *name = new_name();
    assert_ok(idmint_pool_create(test_store(), name, min, max, settings, &test_error));
    return name;
}

idmint_pool *open_pool(const char *name, uint64_t largest_block)
{
    idmint_pool_options options = IDMINT_POOL_OPTIONS(.largest_block = largest_block);
    idmint_pool *pool;
    assert_ok(idmint_pool_open(&pool, test_store(), name, &options, &test_error));
    return pool;
}

void close_pool(idmint_pool *pool)
{
    assert_ok(idmint_pool_close(pool, &test_error));
}

idmint_pool_info info_of(idmint_pool *pool)
{
    idmint_pool_info info = IDMINT_POOL_INFO;
    assert_ok(idmint_pool_status(pool, &info, &test_error));
    return info;
}

idmint_location location_of(idmint_pool *pool, int64_t value)
{
    idmint_location location = IDMINT_LOCATION;
    assert_ok(idmint_pool_locate(pool, value, &location, &test_error));
    return location;
}

uint64_t remaining_in_store(const char *name)
{
    idmint_pool *pool = open_pool(name, 0);
    uint64_t remaining = info_of(pool).remaining;
    close_pool(pool);
    return remaining;
}

int64_t *new_values(size_t count)
{
    int64_t *values = calloc(count, sizeof *values);
    if (!values)
        fail_msg("out of memory");
    return values;
}

int64_t draw_one(idmint_pool *pool)
{
    int64_t value;
    assert_ok(idmint_draw(pool, &value, &test_error));
    return value;
}

void draw_the_rest(idmint_pool *pool, int64_t *out, size_t count)
{
    assert_int_equal(info_of(pool).remaining, count);
    assert_ok(idmint_draw_many(pool, out, count, &test_error));
    int64_t more;
    assert_fails(idmint_draw(pool, &more, &test_error), IDMINT_EXHAUSTED, "is exhausted");
}

static int ascending(const void *left, const void *right)
{
    int64_t first = *(const int64_t *)left, second = *(const int64_t *)right;
    return (first > second) - (first < second);
}

void assert_distinct(int64_t *values, size_t count)
{
    qsort(values, count, sizeof *values, ascending);
    for (size_t i = 1; i < count; i++)
        if (values[i] == values[i - 1])
            fail_msg("%" PRId64 " came twice", values[i]);
}

void assert_each_once(int64_t *values, size_t count, int64_t min, int64_t max)
{
    assert_distinct(values, count);
    assert_int_equal(count, (uint64_t)max - (uint64_t)min + 1);
    assert_int_equal(values[0], min);
    assert_int_equal(values[count - 1], max);
}

bool is_sanitized(void)
{
    return os_environment("IDMINT_SANITIZE") != NULL;
}

bool has_hidden_thread(void)
{
    const char *sanitizers = os_environment("IDMINT_SANITIZE");
    return (sanitizers && strstr(sanitizers, "thread")) || os_environment("QEMU_LD_PREFIX");
}
