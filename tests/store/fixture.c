#include "store/fixture.h"

#include "base/random.h"
#include "os/os.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

store_connection *tested;
static idmint_store *tested_store;

const char *test_location(void)
{
    static char scratch[128];
    const char *named = os_environment("IDMINT_TEST_STORE");
    if (!named && !scratch[0])
        snprintf(scratch, sizeof scratch, "%s/pools.db", scratch_directory());
    return named ? named : scratch;
}

link_to_store connect_to(const char *location)
{
    link_to_store link;
    idmint_store_options options =
        IDMINT_STORE_OPTIONS(.location = location, .time_limit_milliseconds = 300000);
    assert_ok(idmint_store_open(&link.store, &options, &test_error));
    assert_ok(store_enter(link.store, &link.connection, &test_error));
    /* One thread uses each link, so the connection can be kept. */
    store_leave(link.store);
    return link;
}

int connect_tested(void **state)
{
    (void)state;
    link_to_store link = connect_to(test_location());
    tested_store = link.store;
    tested = link.connection;
    return 0;
}

int disconnect_tested(void **state)
{
    (void)state;
    idmint_store_close(tested_store);
    return 0;
}

run_list runs_over(index_run *items, size_t count)
{
    run_list runs = {items, count, 0};
    for (size_t i = 0; i < count; i++)
        runs.total += items[i].count;
    return runs;
}

size_t test_size(size_t count)
{
    return os_environment("IDMINT_SANITIZE") ? count / 5 : count;
}

void fresh_name(char name[IDMINT_NAME_SIZE])
{
    uint64_t number;
    assert_ok(random_bytes(&number, sizeof number, &test_error));
    memset(name, 0, IDMINT_NAME_SIZE);
    snprintf(name, IDMINT_NAME_SIZE, "test-%016" PRIx64, number);
}

void set_cursor(pool_image *image, uint64_t cursor)
{
    uint64_t size = 0;
    for (size_t i = 0; i < image->record.range_count; i++)
        size += (uint64_t)image->record.ranges[i].max - (uint64_t)image->record.ranges[i].min + 1;
    image->contents.fresh.current = (index_run){cursor, size - cursor};
}

void reservation_free(reservation *taken)
{
    runs_free(&taken->indices);
    progress_free(&taken->report.progress);
}

pool_image new_image(uint64_t size)
{
    pool_image image = {
        .record = {.permutation_version = 1, .range_count = 1, .ranges = {{1, (int64_t)size}}}};
    set_cursor(&image, 0);
    fresh_name(image.record.reference.name);
    assert_ok(random_bytes(image.record.reference.identity, IDENTITY_SIZE, &test_error));
    assert_ok(random_bytes(image.record.key, IDMINT_KEY_SIZE, &test_error));
    return image;
}

pool_reference new_pool(uint64_t size)
{
    pool_image image = new_image(size);
    assert_ok(CALL(create, &image, POOL_NEW));
    return image.record.reference;
}

pool_record record_of(const pool_reference *pool)
{
    pool_record record;
    assert_ok(CALL(load, pool->name, &record, NULL));
    return record;
}

pool_counts counts_of(const pool_reference *pool)
{
    pool_record record;
    pool_counts counts;
    assert_ok(CALL(load, pool->name, &record, &counts));
    return counts;
}

uint64_t cursor_of(const pool_reference *pool)
{
    pool_image image = {0};
    assert_ok(CALL(dump, pool->name, false, &image));
    uint64_t cursor = image.contents.fresh.current.first;
    image_free(&image);
    return cursor;
}

index_state state_of(const pool_reference *pool, uint64_t index)
{
    index_state state;
    assert_ok(CALL(locate, pool, index, &state));
    return state;
}

void issue(const pool_reference *pool, uint64_t count)
{
    reservation taken = {0};
    assert_ok(CALL(reserve, pool, BETWEEN(count, count), &taken));
    assert_int_equal(taken.indices.total, count);
    reservation_free(&taken);
}

void set_back(const pool_reference *pool)
{
    recovery found;
    assert_ok(CALL(recover, pool, NULL, RECOVERY_DECLARE, &found));
    progress_free(&found.report.progress);
}

void give_back(const pool_reference *pool, run_list runs)
{
    assert_ok(CALL(give_back, pool, &(give_back_request){.indices = &runs}));
}

void release(const pool_reference *pool, index_list indices)
{
    uint64_t refused;
    assert_ok(CALL(release, pool, &indices, &refused));
}

exclusion_counts exclude(const pool_reference *pool, exclusion request)
{
    exclusion_counts counts = {0};
    bool stale = false;
    uint64_t revision = record_of(pool).revision;
    assert_ok(CALL(exclude, pool, revision, &request, &counts, &stale));
    assert_false(stale);
    return counts;
}

void extend(const pool_reference *pool, idmint_range range, index_list excluded)
{
    bool stale = false;
    uint64_t revision = record_of(pool).revision;
    assert_ok(CALL(extend, pool, revision, range, &excluded, &stale));
    assert_false(stale);
}

static run_list joined(run_list runs)
{
    run_list result = {0};
    for (size_t i = 0; i < runs.count; i++)
        assert_ok(runs_append(&result, runs.items[i].first, runs.items[i].count, &test_error));
    assert_int_equal(result.total, runs.total);
    return result;
}

void assert_same_runs(run_list found, run_list expected)
{
    found = joined(found);
    expected = joined(expected);
    assert_int_equal(found.count, expected.count);
    for (size_t i = 0; i < found.count && i < expected.count; i++) {
        assert_int_equal(found.items[i].first, expected.items[i].first);
        assert_int_equal(found.items[i].count, expected.items[i].count);
    }
    runs_free(&found);
    runs_free(&expected);
}

void assert_next(const pool_reference *pool, run_list expected)
{
    reservation taken = {0};
    assert_ok(CALL(reserve, pool, BETWEEN(expected.total, expected.total), &taken));
    assert_same_runs(taken.indices, expected);
    reservation_free(&taken);
}

void assert_exhausted(const pool_reference *pool)
{
    reservation taken = {.remaining = 1};
    assert_fails(CALL(reserve, pool, BETWEEN(1, 1), &taken), IDMINT_EXHAUSTED, "");
    assert_int_equal(taken.remaining, 0);
    assert_int_equal(counts_of(pool).remaining, 0);
}

void assert_same_record(const pool_record *found, const pool_record *expected)
{
    assert_string_equal(found->reference.name, expected->reference.name);
    assert_memory_equal(found->reference.identity, expected->reference.identity, IDENTITY_SIZE);
    assert_memory_equal(found->key, expected->key, IDMINT_KEY_SIZE);
    assert_int_equal(found->permutation_version, expected->permutation_version);
    assert_int_equal(found->warn_below, expected->warn_below);
    assert_int_equal(found->grows, expected->grows);
    if (expected->grows)
        assert_int_equal(found->grow_to, expected->grow_to);
    assert_int_equal(found->retired, expected->retired);
    assert_int_equal(found->range_count, expected->range_count);
    assert_memory_equal(found->ranges, expected->ranges, found->range_count * sizeof(idmint_range));
}

void assert_same_image(const pool_image *found, const pool_image *expected)
{
    assert_same_record(&found->record, &expected->record);
    assert_memory_equal(&found->contents.fresh.current, &expected->contents.fresh.current,
                        sizeof(index_run));
    assert_same_runs(found->contents.fresh.waiting, expected->contents.fresh.waiting);
    assert_int_equal(found->contents.excluded.count, expected->contents.excluded.count);
    assert_memory_equal(found->contents.excluded.items, expected->contents.excluded.items,
                        found->contents.excluded.count * sizeof(uint64_t));
    assert_int_equal(found->contents.outside.count, expected->contents.outside.count);
    assert_memory_equal(found->contents.outside.items, expected->contents.outside.items,
                        found->contents.outside.count * sizeof(int64_t));
    assert_same_runs(found->contents.returned, expected->contents.returned);
    assert_same_runs(found->contents.deferred, expected->contents.deferred);
    assert_same_runs(found->contents.released, expected->contents.released);
}

void assert_same_report(exclusion_counts found, exclusion_counts expected)
{
    assert_int_equal(found.added, expected.added);
    assert_int_equal(found.known, expected.known);
    assert_int_equal(found.outside, expected.outside);
    assert_int_equal(found.used, expected.used);
}
