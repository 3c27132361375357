/* Pools on the store under test, at the level of store/store.h. */
#ifndef IDMINT_TESTS_STORE_FIXTURE_H
#define IDMINT_TESTS_STORE_FIXTURE_H

#include "store/store.h"
#include "support/test.h"

typedef struct {
    idmint_store *store;
    store_connection *connection;
} link_to_store;

/* $IDMINT_TEST_STORE, or else one scratch SQLite file. */
const char *test_location(void);
link_to_store connect_to(const char *location);
/* A cmocka group's set-up and tear-down, for `tested`. */
int connect_tested(void **state);
int disconnect_tested(void **state);

/* The connection that the calls below use. */
extern store_connection *tested;

#define CALL_ON(connection, operation, error, ...)                                                 \
    (connection)->operations->operation(connection, __VA_ARGS__, error)
#define CALL(operation, ...) CALL_ON(tested, operation, &test_error, __VA_ARGS__)

#define LIST_OF(list, type, ...)                                                                   \
    ((list){(type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}) / sizeof(type)})
#define INDICES(...) LIST_OF(index_list, uint64_t, __VA_ARGS__)
#define VALUES(...) LIST_OF(value_list, int64_t, __VA_ARGS__)
#define RUNS(...)                                                                                  \
    runs_over((index_run[]){__VA_ARGS__}, sizeof((index_run[]){__VA_ARGS__}) / sizeof(index_run))
#define BETWEEN(low, high) (&(reserve_request){.least = (low), .most = (high)})
run_list runs_over(index_run *items, size_t count);

#define TEST(name) static void name(void **state __attribute__((unused)))

/* Scales a count down under the sanitizers. */
size_t test_size(size_t count);

/* A name that no other run of the tests uses. */
void fresh_name(char name[IDMINT_NAME_SIZE]);
/* Of a pool of 1..size, under a fresh name. */
pool_image new_image(uint64_t size);
/* Makes the indices from `cursor` to the end of its ranges the fresh ones. */
void set_cursor(pool_image *image, uint64_t cursor);
pool_reference new_pool(uint64_t size);

pool_record record_of(const pool_reference *pool);
pool_counts counts_of(const pool_reference *pool);
/* The first index of the current run. */
uint64_t cursor_of(const pool_reference *pool);
index_state state_of(const pool_reference *pool, uint64_t index);
/* Reserves exactly `count` and forgets them. */
void issue(const pool_reference *pool, uint64_t count);
void reservation_free(reservation *taken);
void set_back(const pool_reference *pool);
void give_back(const pool_reference *pool, run_list runs);
void release(const pool_reference *pool, index_list indices);
exclusion_counts exclude(const pool_reference *pool, exclusion request);
void extend(const pool_reference *pool, idmint_range range, index_list excluded);

/* The same indices in the same order, however they are cut into runs. */
void assert_same_runs(run_list found, run_list expected);
/* Reserves as many as are expected. */
void assert_next(const pool_reference *pool, run_list expected);
void assert_exhausted(const pool_reference *pool);
void assert_same_record(const pool_record *found, const pool_record *expected);
void assert_same_image(const pool_image *found, const pool_image *expected);
#define assert_report(found, ...) assert_same_report(found, (exclusion_counts){__VA_ARGS__})
void assert_same_report(exclusion_counts found, exclusion_counts expected);

#endif
