/* Threads and processes on one pool. */
#include "pool/fixture.h"

#include "pool/draw/handle.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CAPACITY = 4000000, MOST_WORKERS = 100 };

/* What all workers drew, in memory that forked children share. A worker that is killed may leave a
 * zero, which no pool here holds. */
static struct {
    _Atomic size_t count;
    int64_t values[CAPACITY];
} * drawn;

static int map_drawn(void **state)
{
    (void)state;
    drawn = mmap(NULL, sizeof *drawn, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    return drawn == MAP_FAILED;
}

static int unmap_drawn(void **state)
{
    (void)state;
    return munmap(drawn, sizeof *drawn);
}

typedef struct {
    idmint_pool *pool;
    size_t draws;
    idmint_error error;
} worker;

static void *work(void *context)
{
    worker *self = context;
    int64_t value;
    for (size_t i = 0;
         i < self->draws && idmint_draw(self->pool, &value, &self->error) == IDMINT_OK; i++)
        drawn->values[drawn->count++] = value;
    return NULL;
}

static void run_threads(worker *workers, size_t count)
{
    pthread_t threads[MOST_WORKERS];
    for (size_t i = 0; i < count; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, work, &workers[i]), 0);
    for (size_t i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    for (size_t i = 0; i < count; i++)
        assert_string_equal(workers[i].error.message, "");
}

/* The child draws on the handle that it inherits, closes it, and exits with the last status. */
static pid_t start_child(idmint_pool *pool, size_t draws)
{
    pid_t child = fork();
    assert_true(child >= 0);
    if (child > 0)
        return child;
    worker self = {.pool = pool, .draws = draws};
    work(&self);
    idmint_status closed = idmint_pool_close(pool, NULL);
    _exit((int)(closed == IDMINT_OK ? self.error.status : closed));
}

static void assert_child_ends(pid_t child, idmint_status expected)
{
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFEXITED(status));
    assert_int_equal(WEXITSTATUS(status), expected);
}

static void a_hundred_threads_share_a_handle(void **state)
{
    (void)state;
    static worker workers[MOST_WORKERS];
    const char *name = create_pool(1, 10000000, NULL);
    idmint_pool *pool = open_pool(name, 0);
    for (size_t i = 0; i < MOST_WORKERS; i++)
        workers[i] = (worker){.pool = pool, .draws = 2000};
    run_threads(workers, MOST_WORKERS);
    close_pool(pool);
    assert_distinct(drawn->values, drawn->count);
    assert_int_equal(remaining_in_store(name), 10000000 - 200000);
}

static void children_leave_the_parents_block_alone(void **state)
{
    (void)state;
    const char *name = create_pool(1, 10000000, NULL);
    worker parent = {.pool = open_pool(name, 0), .draws = 100};
    work(&parent);
    pid_t children[9];
    for (size_t i = 0; i < COUNT_OF(children); i++)
        children[i] = start_child(parent.pool, i == 0 ? 0 : 10000);
    parent.draws = 10000;
    work(&parent);
    for (size_t i = 0; i < COUNT_OF(children); i++)
        assert_child_ends(children[i], IDMINT_OK);
    close_pool(parent.pool);
    assert_int_equal(drawn->count, 90100);
    assert_distinct(drawn->values, drawn->count);
    assert_int_equal(remaining_in_store(name), 10000000 - 90100);
}

static void a_child_can_draw_although_the_handle_was_locked(void **state)
{
    (void)state;
    worker parent = {.pool = open_pool(create_pool(1, 10000000, NULL), 0), .draws = 100};
    work(&parent);
    pool_lock(parent.pool);
    pid_t child = start_child(parent.pool, 100);
    pool_unlock(parent.pool);
    work(&parent);
    assert_child_ends(child, IDMINT_OK);
    close_pool(parent.pool);
    assert_int_equal(drawn->count, 300);
    assert_distinct(drawn->values, drawn->count);
}

static void children_are_forked_while_a_thread_draws(void **state)
{
    (void)state;
    const char *name = create_pool(1, 10000000, NULL);
    worker busy = {.pool = open_pool(name, 5000), .draws = 500000};
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, work, &busy), 0);
    for (int i = 0; i < 20; i++)
        assert_child_ends(start_child(busy.pool, 2), IDMINT_OK);
    pthread_join(thread, NULL);
    close_pool(busy.pool);
    assert_distinct(drawn->values, drawn->count);
    assert_int_equal(remaining_in_store(name), 10000000 - 500040);
}

static void a_child_cannot_use_the_parents_batch(void **state)
{
    (void)state;
    const char *name = create_pool(1, 1000, NULL);
    idmint_pool *pool = open_pool(name, 0);
    idmint_batch *batch;
    assert_ok(idmint_batch_open(&batch, pool, 100, &test_error));
    pid_t child = fork();
    if (child == 0) {
        idmint_status status = idmint_batch_read(batch, drawn->values, 1, NULL);
        idmint_batch_close(batch, 0, NULL);
        _exit((int)status);
    }
    assert_child_ends(child, IDMINT_REFUSED);
    assert_ok(idmint_batch_close(batch, 100, &test_error));
    close_pool(pool);
    assert_int_equal(remaining_in_store(name), 900);
}

enum { NO_NAMESPACES = 77 };

/* Returns in a child that is process 1 of a new PID namespace. The parent exits as that does. */
static void become_process_one(int other_namespaces)
{
    if (unshare(CLONE_NEWPID | other_namespaces) != 0)
        _exit(NO_NAMESPACES);
    int status;
    pid_t child = fork();
    if (child != 0)
        _exit(waitpid(child, &status, 0) == child && WIFEXITED(status) ? WEXITSTATUS(status) : -1);
}

static void nor_can_a_child_with_the_parents_process_id(void **state)
{
    (void)state;
    idmint_pool *pool = open_pool(create_pool(1, 1000, NULL), 0);
    pid_t child = fork();
    if (child == 0) {
        idmint_batch *batch;
        become_process_one(CLONE_NEWUSER);
        if (idmint_batch_open(&batch, pool, 100, NULL) != IDMINT_OK)
            _exit(-1);
        become_process_one(0);
        _exit((int)idmint_batch_read(batch, drawn->values, 1, NULL));
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    close_pool(pool);
    if (WEXITSTATUS(status) == NO_NAMESPACES) {
        print_message("this user may not make namespaces\n");
        skip();
    }
    assert_int_equal(WEXITSTATUS(status), IDMINT_REFUSED);
}

static void processes_empty_a_pool_between_them(void **state)
{
    (void)state;
    int64_t size = is_sanitized() ? 100000 : 1000000;
    idmint_pool *pool = open_pool(create_pool(1, size, NULL), 0);
    pid_t children[4];
    for (size_t i = 0; i < COUNT_OF(children); i++)
        children[i] = start_child(pool, SIZE_MAX);
    for (size_t i = 0; i < COUNT_OF(children); i++)
        assert_child_ends(children[i], IDMINT_EXHAUSTED);
    close_pool(pool);
    assert_each_once(drawn->values, drawn->count, 1, size);
}

static void a_killed_process_loses_at_most_its_block(void **state)
{
    (void)state;
    enum { SIZE = 1000000, BLOCK = 200, KILLS = 12 };
    idmint_pool *pool = open_pool(create_pool(1, SIZE, NULL), BLOCK);
    uint64_t seed = 7;
    for (int i = 0; i < KILLS; i++) {
        size_t goal = drawn->count + 1 + seeded_next(&seed) % 2000;
        pid_t child = start_child(pool, SIZE / KILLS);
        for (int waits = 0; drawn->count < goal && waits < 600000; waits++)
            usleep(100);
        kill(child, SIGKILL);
        assert_int_equal(waitpid(child, NULL, 0), child);
    }
    size_t count = 0, rest = info_of(pool).remaining;
    for (size_t i = 0; i < drawn->count; i++)
        if (drawn->values[i] != 0)
            drawn->values[count++] = drawn->values[i];
    assert_in_range(count, KILLS, SIZE);
    assert_in_range(count + rest, SIZE - KILLS * BLOCK, SIZE);
    size_t more = is_sanitized() ? smaller(rest, 50000) : rest;
    assert_ok(idmint_draw_many(pool, drawn->values + count, more, &test_error));
    assert_distinct(drawn->values, count + more);
    close_pool(pool);
}

static void racing_handles_grow_a_pool_once(void **state)
{
    (void)state;
    enum { RACERS = 8 };
    idmint_pool_settings settings = IDMINT_POOL_SETTINGS(.grows = true, .grow_to = INT32_MAX);
    const char *name = create_pool(1, 10000, &settings);
    idmint_store *stores[RACERS];
    worker workers[RACERS] = {0};
    idmint_pool_options options = IDMINT_POOL_OPTIONS(.largest_block = 1);
    for (size_t i = 0; i < RACERS; i++) {
        stores[i] = connect_again();
        assert_ok(idmint_pool_open(&workers[i].pool, stores[i], name, &options, &test_error));
        workers[i].draws = 1;
    }
    for (size_t round = 1; round <= 5; round++) {
        size_t rest = info_of(workers[0].pool).remaining;
        assert_ok(
            idmint_draw_many(workers[0].pool, drawn->values + drawn->count, rest, &test_error));
        drawn->count += rest;
        run_threads(workers, RACERS);
        idmint_pool_info info = info_of(workers[0].pool);
        assert_int_equal(info.range_count, round + 1);
        assert_int_equal(info.values, 10000 << round);
        assert_int_equal(info.used, drawn->count);
    }
    assert_distinct(drawn->values, drawn->count);
    for (size_t i = 0; i < RACERS; i++) {
        close_pool(workers[i].pool);
        idmint_store_close(stores[i]);
    }
}

static void a_pool_is_extended_while_others_draw(void **state)
{
    (void)state;
    enum { STEP = 20000, STEPS = 6 };
    idmint_pool *pool = open_pool(create_pool(1, STEP * 2, NULL), 500);
    pid_t children[] = {start_child(pool, STEP / 2), start_child(pool, STEP / 2)};
    for (int step = 3; step <= STEPS; step++)
        assert_ok(idmint_pool_extend_to(pool, STEP * step, &test_error));
    assert_child_ends(children[0], IDMINT_OK);
    assert_child_ends(children[1], IDMINT_OK);
    draw_the_rest(pool, drawn->values + STEP, STEP * (STEPS - 1));
    assert_each_once(drawn->values, STEP * STEPS, 1, STEP * STEPS);
    close_pool(pool);
}

#define sharing_test(test) cmocka_unit_test_setup_teardown(test, map_drawn, unmap_drawn)

int main(void)
{
    const struct CMUnitTest tests[] = {
        sharing_test(children_leave_the_parents_block_alone),
        sharing_test(a_child_can_draw_although_the_handle_was_locked),
        /* The sanitizers' own locks may be held at such a fork. */
        unless(is_sanitized(), sharing_test(children_are_forked_while_a_thread_draws)),
        sharing_test(a_child_cannot_use_the_parents_batch),
        /* A server's client may not know the user of a new namespace. */
        unless(has_hidden_thread() || getenv("IDMINT_TEST_STORE"),
               sharing_test(nor_can_a_child_with_the_parents_process_id)),
        sharing_test(processes_empty_a_pool_between_them),
        sharing_test(a_killed_process_loses_at_most_its_block),
        sharing_test(a_pool_is_extended_while_others_draw),
        sharing_test(a_hundred_threads_share_a_handle),
        sharing_test(racing_handles_grow_a_pool_once),
    };
    return cmocka_run_group_tests(tests, NULL, close_test_store);
}
