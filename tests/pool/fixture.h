/* Pools for tests, in the store that $IDMINT_TEST_STORE names, or else in a scratch SQLite file. */
#ifndef IDMINT_TESTS_POOL_FIXTURE_H
#define IDMINT_TESTS_POOL_FIXTURE_H

#include "support/test.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Opened at the first call, and closed by close_test_store, which is a group's teardown. */
idmint_store *test_store(void);
int close_test_store(void **state);
/* One more connection to the same store. */
idmint_store *connect_again(void);

/* A name that no other test uses, valid until the next call. */
const char *new_name(void);
/* Creates a pool under a new name. `settings` may be NULL. */
const char *create_pool(int64_t min, int64_t max, const idmint_pool_settings *settings);
/* A largest block of 0 is the default. */
idmint_pool *open_pool(const char *name, uint64_t largest_block);
void close_pool(idmint_pool *pool);

idmint_pool_info info_of(idmint_pool *pool);
idmint_location location_of(idmint_pool *pool, int64_t value);
/* As the store has it, without what any handle holds. */
uint64_t remaining_in_store(const char *name);

int64_t *new_values(size_t count);
int64_t draw_one(idmint_pool *pool);
/* Draws exactly `count` values, and checks that the pool is then exhausted. */
void draw_the_rest(idmint_pool *pool, int64_t *out, size_t count);

/* Both sort the values. */
void assert_distinct(int64_t *values, size_t count);
void assert_each_once(int64_t *values, size_t count, int64_t min, int64_t max);

bool is_sanitized(void);
/* ThreadSanitizer and qemu start one, and a process with two cannot enter a new user namespace. */
bool has_hidden_thread(void);

#endif
