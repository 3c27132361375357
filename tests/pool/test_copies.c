/* Copies of a process that call no hook. A pause is made by putting the handle's clock back. */
#include "pool/draw/handle.h"
#include "pool/fixture.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SIZE = 3000 };

static void pause_for(idmint_pool *pool, int64_t seconds)
{
    pool->second -= seconds;
}

/* Draws until the handle holds some values, and gives how many it drew. */
static size_t get_busy(idmint_pool *pool, int64_t *out)
{
    for (size_t count = 0;;) {
        out[count++] = draw_one(pool);
        pool_lock(pool);
        uint64_t held = pool->state.block.left;
        pool_unlock(pool);
        if (held >= 10)
            return count;
    }
}

/* What a snapshot would hold, where the copy has the same process number and both clocks go on. */
static idmint_pool *copy_of(idmint_pool *original)
{
    idmint_pool *copy = open_pool(original->reference.name, 0);
    run_list held = {0};
    pool_lock(original);
    assert_ok(block_copy(&original->state.block, original->state.block.left, &held, &test_error));
    pool_unlock(original);
    pool_lock(copy);
    copy->state.block = block_of(held);
    copy->state.ticket = original->state.ticket;
    pool_unlock(copy);
    return copy;
}

static size_t drain(const char *name, int64_t *out)
{
    idmint_pool *pool = open_pool(name, 1);
    size_t count = info_of(pool).remaining;
    draw_the_rest(pool, out, count);
    close_pool(pool);
    return count;
}

static void a_pause_loses_nothing_and_keeps_the_order(void **state)
{
    (void)state;
    const char *name = create_pool(1, SIZE, NULL);
    idmint_pool *pool = open_pool(name, 0);
    int64_t values[SIZE];
    size_t count = get_busy(pool, values);
    pause_for(pool, 5);
    assert_false(idmint_try_draw(pool, &values[count]));
    values[count] = draw_one(pool);
    assert_int_equal(location_of(pool, values[count]).position, count);
    count++;
    count += get_busy(pool, values + count);
    pause_for(pool, 5);
    close_pool(pool);
    assert_int_equal(count + drain(name, values + count), SIZE);
    assert_each_once(values, SIZE, 1, SIZE);
}

static void only_one_copy_can_give_the_block_back(void **state)
{
    (void)state;
    const char *name = create_pool(1, SIZE, NULL);
    idmint_pool *original = open_pool(name, 0);
    int64_t values[2 * SIZE];
    size_t count = get_busy(original, values);
    idmint_pool *copies[] = {copy_of(original), copy_of(original), original};
    for (size_t i = 0; i < COUNT_OF(copies); i++) {
        pause_for(copies[i], 5);
        for (int drawn = 0; i != 1 && drawn < 20; drawn++)
            values[count++] = draw_one(copies[i]);
        close_pool(copies[i]);
    }
    assert_int_equal(count + drain(name, values + count), SIZE);
    assert_each_once(values, SIZE, 1, SIZE);
}

static void a_block_that_the_original_used_up_stays_used(void **state)
{
    (void)state;
    const char *name = create_pool(1, SIZE, NULL);
    idmint_pool *original = open_pool(name, 0);
    int64_t values[2 * SIZE];
    size_t count = get_busy(original, values);
    idmint_pool *copy = copy_of(original);
    assert_ok(idmint_draw_many(original, values + count, copy->state.block.left, &test_error));
    count += copy->state.block.left;
    close_pool(original);
    pause_for(copy, 5);
    values[count++] = draw_one(copy);
    close_pool(copy);
    assert_distinct(values, count + drain(name, values + count));
}

static void a_copy_whose_clock_was_set_drops_the_block(void **state)
{
    (void)state;
    const char *name = create_pool(1, SIZE, NULL);
    idmint_pool *original = open_pool(name, 0);
    int64_t values[2 * SIZE];
    size_t count = get_busy(original, values);
    idmint_pool *copy = copy_of(original);
    values[count++] = draw_one(original);
    pause_for(copy, 5);
    copy->state.boot_milliseconds -= 5000;
    values[count++] = draw_one(copy);
    close_pool(copy);
    close_pool(original);
    assert_distinct(values, count + drain(name, values + count));
}

/* Has another handle exclude the last value that `holder` holds, and gives it. */
static int64_t exclude_from_block(idmint_pool *holder)
{
    int64_t held[SIZE];
    pool_lock(holder);
    size_t count = holder->state.block.left;
    assert_ok(block_values(&holder->state.block, &holder->state.order, held, count, &test_error));
    pool_unlock(holder);
    idmint_pool *other = open_pool(holder->reference.name, 1);
    assert_ok(idmint_pool_exclude(other, &held[count - 1], 1, NULL, NULL, &test_error));
    close_pool(other);
    return held[count - 1];
}

static void a_block_does_not_bring_back_an_excluded_value(void **state)
{
    (void)state;
    const char *name = create_pool(1, SIZE, NULL);
    idmint_pool *pool = open_pool(name, 0);
    int64_t values[SIZE + 1];
    size_t count = get_busy(pool, values);
    values[count++] = exclude_from_block(pool);
    close_pool(pool);
    assert_distinct(values, count + drain(name, values + count));
}

static void a_block_that_is_used_slowly_expires(void **state)
{
    (void)state;
    const char *name = create_pool(1, SIZE, NULL);
    idmint_pool *pool = open_pool(name, 0);
    int64_t values[SIZE + 1];
    size_t count = get_busy(pool, values);
    values[count++] = exclude_from_block(pool);
    /* The block is ten minutes old, and the handle has never been idle. */
    pool->state.reserved_at -= 600 * INT64_C(1000000000);
    pause_for(pool, 1);
    for (int drawn = 0; drawn < 200; drawn++)
        values[count++] = draw_one(pool);
    assert_distinct(values, count);
    close_pool(pool);
}

/* The system call runs no fork handler. */
static void a_clone_does_not_draw_its_parents_block(void **state)
{
    (void)state;
    idmint_pool *pool = open_pool(create_pool(1, SIZE, NULL), 0);
    int64_t *values = mmap(NULL, SIZE * sizeof *values, PROT_READ | PROT_WRITE,
                           MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    size_t count = get_busy(pool, values);
    long child = syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
    if (child == 0) {
        pause_for(pool, 1);
        _exit((int)idmint_draw_many(pool, values + count, 5, NULL));
    }
    assert_ok(idmint_draw_many(pool, values + count + 5, 5, &test_error));
    int status;
    assert_int_equal(waitpid((pid_t)child, &status, 0), child);
    assert_int_equal(status, 0);
    assert_distinct(values, count + 10);
    munmap(values, SIZE * sizeof *values);
    close_pool(pool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pause_loses_nothing_and_keeps_the_order),
        cmocka_unit_test(only_one_copy_can_give_the_block_back),
        cmocka_unit_test(a_block_that_the_original_used_up_stays_used),
        cmocka_unit_test(a_copy_whose_clock_was_set_drops_the_block),
        cmocka_unit_test(a_block_does_not_bring_back_an_excluded_value),
        cmocka_unit_test(a_block_that_is_used_slowly_expires),
        unless(has_hidden_thread(), cmocka_unit_test(a_clone_does_not_draw_its_parents_block)),
    };
    return cmocka_run_group_tests(tests, NULL, close_test_store);
}
