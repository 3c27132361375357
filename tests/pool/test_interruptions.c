/* A program's own fork handlers, resumed snapshots, and cancelled threads. */
#include "pool/fixture.h"

#include "os/os.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CAPACITY = 100000, ID_LENGTH = 16 };

/* In memory that children share. */
static struct {
    _Atomic size_t value_count, id_count, failures;
    int64_t values[CAPACITY];
    char ids[CAPACITY][ID_LENGTH + 1];
} * issued;

static char name[IDMINT_NAME_SIZE];
static idmint_pool *pool;
static idmint_generator *generator;

static idmint_instant stopped_clock(void *context)
{
    (void)context;
    return (idmint_instant){1800000000, 0};
}

static int set_up(void **state)
{
    (void)state;
    issued = mmap(NULL, sizeof *issued, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    snprintf(name, sizeof name, "%s", create_pool(1, 100000000, NULL));
    pool = open_pool(name, 0);
    idmint_generator_options options =
        IDMINT_GENERATOR_OPTIONS(.layout = "time=8,host=0,random=8,unit=ms",
                                 .state_directory = scratch_directory(), .clock = stopped_clock);
    assert_ok(idmint_generator_open(&generator, &options, &test_error));
    return issued == MAP_FAILED;
}

static int compare_ids(const void *one, const void *other)
{
    return strcmp(one, other);
}

static int check_and_tear_down(void **state)
{
    (void)state;
    assert_int_equal(issued->failures, 0);
    assert_distinct(issued->values, issued->value_count);
    qsort(issued->ids, issued->id_count, sizeof *issued->ids, compare_ids);
    for (size_t i = 1; i < issued->id_count; i++)
        assert_string_not_equal(issued->ids[i - 1], issued->ids[i]);
    idmint_generator_close(generator);
    close_pool(pool);
    return munmap(issued, sizeof *issued);
}

static void draw_from(idmint_pool *handle)
{
    int64_t value;
    if (idmint_draw(handle, &value, NULL) == IDMINT_OK)
        issued->values[issued->value_count++] = value;
    else
        issued->failures++;
}

/* Only the random stream keeps IDs for a given time apart. */
static void use_handles(void)
{
    draw_from(pool);
    issued->failures +=
        idmint_new_at(generator, stopped_clock(NULL), issued->ids[issued->id_count++],
                      ID_LENGTH + 1, NULL) != IDMINT_OK;
}

static void hold_a_block(void)
{
    for (int i = 0; i < 300; i++)
        use_handles();
}

static void use_and_reopen(void)
{
    use_handles();
    idmint_store *store = connect_again();
    idmint_pool *another;
    if (idmint_pool_open(&another, store, name, NULL, NULL) == IDMINT_OK)
        draw_from(another);
    issued->failures += !another || idmint_pool_close(another, NULL) != IDMINT_OK;
    idmint_store_close(store);
}

/* A hang ends the child, and so fails the test. */
static void finish_child(pid_t child)
{
    if (child == 0) {
        alarm(120);
        use_handles();
        _exit(0);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

/* What the handlers do that were registered before the library's, and after them. */
static void (*early)(void), (*late)(void);

static void run_early(void)
{
    if (early)
        early();
}

static void run_late(void)
{
    if (late)
        late();
}

static void register_early(void)
{
    pthread_atfork(run_early, run_early, run_early);
}
/* Before priority 101, which is the library's. musl does not run .preinit_array. */
__attribute__((used, section(".init_array.00100"))) static void (*const before_the_library)(void) =
    register_early;

static void handlers_may_draw_in_any_order(void **state)
{
    (void)state;
    hold_a_block();
    size_t before = issued->value_count;
    early = late = use_and_reopen;
    for (int i = 0; i < 3; i++)
        finish_child(fork());
    early = late = NULL;
    hold_a_block();
    assert_int_equal(issued->value_count - before, 300 + 3 * (2 * 3 * 2 + 1));
}

static void a_handler_may_draw_in_a_child_with_the_parents_process_id(void **state)
{
    (void)state;
    pid_t outer = fork();
    if (outer == 0) {
        if (unshare(CLONE_NEWUSER | CLONE_NEWPID) != 0)
            _exit(0);
        pid_t first = fork();
        if (first == 0) {
            hold_a_block();
            early = use_handles;
            issued->failures += unshare(CLONE_NEWPID) != 0;
            finish_child(fork());
            hold_a_block();
            _exit(0);
        }
        int status;
        _exit(waitpid(first, &status, 0) != first || status != 0);
    }
    finish_child(outer);
    if (issued->value_count == 0)
        skip();
}

static _Atomic bool stop;
static pthread_mutex_t programs_lock = PTHREAD_MUTEX_INITIALIZER;

static void *draw_under_the_programs_lock(void *handle)
{
    while (!stop) {
        pthread_mutex_lock(&programs_lock);
        usleep(20000);
        draw_from(handle);
        pthread_mutex_unlock(&programs_lock);
        usleep(2000);
    }
    return NULL;
}

static void take_or_drop_the_programs_lock(void)
{
    static _Thread_local bool holds;
    (holds ? pthread_mutex_unlock : pthread_mutex_lock)(&programs_lock);
    holds = !holds;
}

static void a_handler_may_wait_for_a_thread_that_draws(void **state)
{
    (void)state;
    idmint_pool *slow = open_pool(name, 1);
    pthread_t thread;
    stop = false;
    assert_int_equal(pthread_create(&thread, NULL, draw_under_the_programs_lock, slow), 0);
    early = take_or_drop_the_programs_lock;
    for (int i = 0; i < 2; i++) {
        usleep(5000);
        finish_child(fork());
    }
    early = NULL;
    stop = true;
    pthread_join(thread, NULL);
    close_pool(slow);
}

/* The forking thread stands in for one whose call went ahead after the longest wait. */
static void start_or_end_a_call(void)
{
    static pid_t caller;
    if (caller == 0) {
        caller = getpid();
        os_hold_forks();
    } else if (caller == getpid()) {
        os_allow_forks();
    }
}

static void a_child_that_was_forked_inside_sqlite_refuses_it(void **state)
{
    (void)state;
    hold_a_block();
    early = start_or_end_a_call;
    pid_t child = fork();
    early = NULL;
    if (child == 0)
        _exit(idmint_draw(pool, &(int64_t){0}, NULL) != IDMINT_REFUSED);
    finish_child(child);
    hold_a_block();
}

/* No fork handler runs for this child, as none does for a copy of a snapshot. */
static void copies_of_a_snapshot_go_their_own_ways(void **state)
{
    (void)state;
    hold_a_block();
    uint64_t remaining = remaining_in_store(name);
    for (int i = 0; i < 3; i++) {
        pid_t copy = (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
        if (copy == 0) {
            idmint_after_snapshot();
            use_handles();
            _exit(idmint_pool_close(pool, NULL) != IDMINT_OK);
        }
        finish_child(copy);
    }
    assert_int_equal(remaining_in_store(name), remaining - 3);
    hold_a_block();
    assert_ok(idmint_pool_give_back(pool, &test_error));
    assert_int_equal(remaining_in_store(name), 100000000 - 603);
}

static void *draw_for_ever(void *handle)
{
    for (;;)
        draw_from(handle);
    return NULL;
}

static void *claim_for_ever(void *options)
{
    for (;;) {
        issued->failures += idmint_host_claim(test_store(), options, NULL, NULL) != IDMINT_OK;
        issued->failures +=
            idmint_state_reset(&(idmint_generator_options)IDMINT_GENERATOR_OPTIONS(
                                       .state_directory = ((idmint_claim_options *)options)
                                       ->state_directory),
                               NULL, NULL) != IDMINT_OK;
        pthread_testcancel();
    }
    return NULL;
}

static void cancel_after(void *(*work)(void *), void *context, useconds_t microseconds)
{
    pthread_t thread;
    void *result;
    assert_int_equal(pthread_create(&thread, NULL, work, context), 0);
    usleep(microseconds);
    assert_int_equal(pthread_cancel(thread), 0);
    assert_int_equal(pthread_join(thread, &result), 0);
    assert_ptr_equal(result, PTHREAD_CANCELED);
}

static void a_cancelled_thread_holds_nothing(void **state)
{
    (void)state;
    idmint_pool *slow = open_pool(name, 1);
    idmint_claim_options claim =
        IDMINT_CLAIM_OPTIONS(.state_directory = scratch_directory(), .duration_milliseconds = 1000);
    uint64_t seed = 11;
    alarm(300);
    for (int round = 0; round < 10; round++) {
        cancel_after(draw_for_ever, slow, (useconds_t)(seeded_next(&seed) % 8000));
        cancel_after(claim_for_ever, &claim, (useconds_t)(seeded_next(&seed) % 8000));
        draw_from(slow);
        finish_child(fork());
    }
    alarm(0);
    assert_ok(idmint_host_release(test_store(), &claim, &test_error));
    close_pool(slow);
}

#define interruption_test(test) cmocka_unit_test_setup_teardown(test, set_up, check_and_tear_down)

int main(void)
{
    pthread_atfork(run_late, run_late, run_late);
    const struct CMUnitTest tests[] = {
        interruption_test(handlers_may_draw_in_any_order),
        unless(has_hidden_thread(),
               interruption_test(a_handler_may_draw_in_a_child_with_the_parents_process_id)),
        interruption_test(a_handler_may_wait_for_a_thread_that_draws),
        interruption_test(a_child_that_was_forked_inside_sqlite_refuses_it),
        interruption_test(copies_of_a_snapshot_go_their_own_ways),
        /* The sanitizers lose track of a stack that cancelling unwinds. */
        unless(is_sanitized(), interruption_test(a_cancelled_thread_holds_nothing)),
    };
    return cmocka_run_group_tests(tests, NULL, close_test_store);
}
