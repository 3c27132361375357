/* The ledger on a backend in memory, with tiny pages, that loses races and fails on demand. */
#include "store/conformance.h"
#include "store/ledger/session.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_PAGES = 1 << 17 };

static struct {
    stored_head head;
    struct {
        uint8_t *bytes;
        size_t size;
    } pages[MOST_PAGES];
    bool loses_races, losing, discards_changes;
    size_t reads, writes, failing_write;
} memory;

static void delete_page(uint64_t number)
{
    free(memory.pages[number].bytes);
    memory.pages[number].bytes = NULL;
}

static idmint_status begin(ledger_store *ledger, const char *name, ledger_intent intent,
                           unsigned attempt, stored_head *head, idmint_error *error)
{
    (void)ledger, (void)name, (void)intent, (void)error;
    memory.losing = memory.loses_races && attempt == 0;
    *head = memory.head;
    return IDMINT_OK;
}

static idmint_status read_page(ledger_store *ledger, uint64_t number, uint8_t **bytes, size_t *size,
                               idmint_error *error)
{
    (void)ledger, (void)error;
    memory.reads++;
    *size = memory.pages[number].size;
    *bytes = memory.pages[number].bytes ? malloc(*size) : NULL;
    if (*bytes)
        memcpy(*bytes, memory.pages[number].bytes, *size);
    return IDMINT_OK;
}

static idmint_status write_page(ledger_store *ledger, uint64_t number, const uint8_t *bytes,
                                size_t size, idmint_error *error)
{
    (void)ledger;
    if (++memory.writes == memory.failing_write)
        return fail(error, IDMINT_SYSTEM, "the disk is full");
    assert_true(number < MOST_PAGES);
    delete_page(number);
    memory.pages[number].bytes = malloc(size);
    assert_non_null(memory.pages[number].bytes);
    memcpy(memory.pages[number].bytes, bytes, size);
    memory.pages[number].size = size;
    return IDMINT_OK;
}

static idmint_status commit(ledger_store *ledger, const stored_head *head, const run_list *dead,
                            idmint_error *error)
{
    (void)ledger;
    if (memory.losing)
        return fail(error, IDMINT_UNAVAILABLE, "another came first");
    if (memory.discards_changes)
        return IDMINT_OK;
    memory.head = *head;
    for (size_t i = 0; i < dead->count; i++)
        for (uint64_t j = 0; j < dead->items[i].count; j++)
            delete_page(dead->items[i].first + j);
    return IDMINT_OK;
}

static idmint_status end(ledger_store *ledger, idmint_status status, bool *again,
                         idmint_error *error)
{
    (void)ledger, (void)error;
    *again = memory.losing;
    return status;
}

static idmint_status forget(store_connection *connection, const char *name, idmint_error *error)
{
    (void)connection, (void)name, (void)error;
    for (size_t i = 0; i < MOST_PAGES; i++)
        delete_page(i);
    memory.head.size = 0;
    return IDMINT_OK;
}

static void start_afresh(void)
{
    static const store_operations operations = {LEDGER_OPERATIONS, .forget = forget};
    static const ledger_backend backend = {begin,  read_page, write_page,
                                           commit, end,       .bulk_page_runs = 2};
    static ledger_store ledger = {{.operations = &operations}, &backend, .label = "memory"};
    tested = &ledger.connection;
    assert_ok(CALL(forget, ""));
    memory.loses_races = memory.discards_changes = false;
    memory.failing_write = 0;
}

/* A try that lost its race may have written further than the one that won, since released indices
 * are chosen at random. The next change writes over those pages. */
static size_t count_pages(void)
{
    pool_head head;
    memcpy(&head, memory.head.bytes, sizeof head);
    size_t count = 0;
    for (size_t i = 0; i < head.next_page; i++)
        count += memory.pages[i].bytes != NULL;
    return count;
}

static index_list multiples(uint64_t step, size_t count)
{
    static uint64_t items[40000];
    assert_true(count <= sizeof items / sizeof items[0]);
    for (size_t i = 0; i < count; i++)
        items[i] = i * step;
    return (index_list){items, count};
}

TEST(the_model_holds_and_every_page_is_in_use)
{
    for (uint64_t seed = 100; seed < 100 + test_size(20); seed++) {
        start_afresh();
        memory.loses_races = seed % 2;
        pool_reference pool = compare_with_model(seed, 250);
        pool_image image;
        memory.loses_races = false;
        memory.reads = 0;
        assert_ok(CALL(dump, pool.name, false, &image));
        assert_int_equal(memory.reads, count_pages());
        image_free(&image);
    }
}

TEST(a_failure_at_any_write_changes_nothing)
{
    start_afresh();
    pool_reference pool = new_pool(1000);
    exclude(&pool, (exclusion){.indices = multiples(7, 20)});
    issue(&pool, 50);
    give_back(&pool, RUNS({10, 30}));
    release(&pool, INDICES(3, 4, 5));
    exclusion request = {multiples(3, 60), VALUES(-4, -2, 0, 2000), {0}};
    pool_image before, after;
    assert_ok(CALL(dump, pool.name, false, &before));
    idmint_status status = IDMINT_SYSTEM;
    size_t failures = 0;
    while (status == IDMINT_SYSTEM) {
        assert_ok(CALL(dump, pool.name, false, &after));
        assert_same_image(&after, &before);
        image_free(&after);
        exclusion_counts counts;
        bool stale;
        memory.failing_write = memory.writes + ++failures;
        status = CALL(exclude, &pool, before.record.revision, &request, &counts, &stale);
    }
    assert_ok(status);
    assert_true(failures > 30);
    image_free(&before);
}

TEST(small_reservations_stay_cheap)
{
    start_afresh();
    pool_reference pool = new_pool(200000);
    memory.reads = memory.writes = 0;
    for (int i = 0; i < 100; i++)
        issue(&pool, 1);
    assert_int_equal(memory.reads + memory.writes, 0);

    exclude(&pool, (exclusion){.indices = multiples(3, 40000)});
    memory.reads = memory.writes = 0;
    for (int i = 0; i < 1000; i++)
        issue(&pool, 1);
    assert_in_range(memory.reads, 1, 400);
    assert_int_equal(memory.writes, 0);

    issue(&pool, counts_of(&pool).remaining);
    release(&pool, multiples(5, 40000));
    memory.reads = memory.writes = 0;
    issue(&pool, 1);
    assert_in_range(memory.reads + memory.writes, 1, 12);
}

/* By Chernoff's bound, a fair count misses this margin less than once in 10^14. */
static void assert_near(uint64_t count, uint64_t expected)
{
    double miss = (double)count - (double)expected;
    assert_true(expected >= 100);
    if (miss * miss > 100.0 * (double)expected)
        fail_msg("it came %zu times, and %zu were expected", (size_t)count, (size_t)expected);
}

static void assert_pairs_are_uniform(size_t released, uint64_t times_each)
{
    uint64_t pairs[32][32] = {0};
    start_afresh();
    pool_reference pool = new_pool(2 * released);
    issue(&pool, 2 * released);
    release(&pool, multiples(2, released));
    memory.discards_changes = true;
    for (uint64_t i = 0; i < times_each * released * (released - 1); i++) {
        reservation taken = {0};
        assert_ok(CALL(reserve, &pool, BETWEEN(2, 2), &taken));
        pairs[taken.indices.items[0].first / 2][taken.indices.items[1].first / 2]++;
        reservation_free(&taken);
    }
    for (size_t one = 0; one < released; one++) {
        uint64_t as_first = 0, at_distance = 0;
        for (size_t other = 0; other < released; other++) {
            if (other != one)
                assert_near(pairs[one][other], times_each);
            as_first += pairs[one][other];
            at_distance += pairs[other][(other + one) % released];
        }
        assert_near(as_first, times_each * (released - 1));
        if (one > 0)
            assert_near(at_distance, times_each * released);
    }
}

/* A few of many are chosen in another way than most of a few. */
TEST(any_two_released_indices_are_as_likely_as_any_others)
{
    assert_pairs_are_uniform(3, test_size(10000));
    assert_pairs_are_uniform(32, 100);
}

static void assert_flips_show(const pool_reference *pool, uint8_t *bytes, size_t size)
{
    for (size_t bit = 0; bit < 8 * size; bit++) {
        pool_image image;
        bytes[bit / 8] ^= (uint8_t)(1 << bit % 8);
        idmint_status status = CALL(dump, pool->name, false, &image);
        bytes[bit / 8] ^= (uint8_t)(1 << bit % 8);
        assert_fails(status, status == IDMINT_TOO_NEW ? status : IDMINT_DAMAGED, pool->name);
    }
}

TEST(any_flipped_bit_or_missing_page_shows)
{
    start_afresh();
    pool_reference pool = new_pool(1000);
    exclude(&pool, (exclusion){multiples(50, 8), VALUES(INT64_MAX), {0}});
    assert_flips_show(&pool, memory.head.bytes, memory.head.size);
    for (size_t i = 0; i < MOST_PAGES; i++)
        if (memory.pages[i].bytes)
            assert_flips_show(&pool, memory.pages[i].bytes, memory.pages[i].size);

    reservation taken;
    delete_page(2);
    assert_fails(CALL(reserve, &pool, BETWEEN(1, 1), &taken), IDMINT_DAMAGED, "restore a backup");
    memory.head.bytes[0] = LEDGER_VERSION + 1;
    assert_fails(CALL(reserve, &pool, BETWEEN(1, 1), &taken), IDMINT_TOO_NEW, "upgrade idmint");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_model_holds_and_every_page_is_in_use),
        cmocka_unit_test(a_failure_at_any_write_changes_nothing),
        cmocka_unit_test(small_reservations_stay_cheap),
        cmocka_unit_test(any_two_released_indices_are_as_likely_as_any_others),
        cmocka_unit_test(any_flipped_bit_or_missing_page_shows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
