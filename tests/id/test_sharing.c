/* Threads and processes on one mark. Most use a frozen clock, under which anything but the mark
 * would fail to keep IDs apart. */
#include "support/ids.h"

#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LENGTH = 16 };

static idmint_instant frozen = {1800000000, 0};

/* Safe outside the main thread. False if a call fails, or the IDs do not ascend. */
static bool fill(idmint_generator *generator, char *ids, size_t count)
{
    for (size_t i = 0; i < count; i++, ids += LENGTH) {
        id_text id;
        if (idmint_new(generator, id.text, sizeof id.text, NULL) != IDMINT_OK ||
            (i && memcmp(ids - LENGTH, id.text, LENGTH) >= 0))
            return false;
        memcpy(ids, id.text, LENGTH);
    }
    return true;
}

static bool in_child(void)
{
    pid_t child = fork();
    assert_true(child >= 0);
    return child == 0;
}

/* Two IDs with different values of one slot show a fault just as well as two equal ones. */
static void assert_distinct_slots(const idmint_generator *generator, char *ids, size_t count)
{
    for (char *id = ids; id < ids + count * LENGTH; id += LENGTH) {
        idmint_fields fields = fields_of(generator, id);
        fields.random -= fields.random % 64;
        id_text rounded;
        idmint_compose(idmint_generator_layout(generator), &fields, rounded.text,
                       sizeof rounded.text, NULL);
        memcpy(id, rounded.text, LENGTH);
    }
    assert_distinct(ids, count, LENGTH);
}

static void forked_children_share_the_mark_but_no_randomness(void **state)
{
    (void)state;
    enum { CHILDREN = 8, SAMPLE = 32 };
    size_t each = scaled_down(10000);
    const char *directories[] = {scratch_directory(), NULL};
    for (size_t d = 0; d < 2; d++) {
        char *ids = shared_memory((CHILDREN + 1) * each * LENGTH);
        idmint_generator *generator = generator_in(directories[d], "16", &frozen);
        next_id(generator);
        for (size_t i = 1; i <= CHILDREN; i++)
            if (in_child())
                _exit(!fill(generator, ids + i * each * LENGTH, each));
        assert_true(fill(generator, ids, each));
        await_children();

        char samples[CHILDREN + 1][SAMPLE];
        for (size_t i = 0; i <= CHILDREN; i++)
            for (size_t n = 0; n < SAMPLE; n++)
                samples[i][n] =
                    (char)(fields_of(generator, ids + (i * each + n) * LENGTH).random % 64);
        assert_distinct(samples[0], CHILDREN + 1, SAMPLE);
        assert_distinct_slots(generator, ids, (CHILDREN + 1) * each);
        idmint_generator_close(generator);
    }
}

static void two_busy_processes_never_repeat(void **state)
{
    (void)state;
    const char *directory = scratch_directory();
    size_t each = scaled_down(scaled_down(10000000));
    char *ids = shared_memory(2 * each * LENGTH);
    for (size_t i = 0; i < 2; i++)
        if (in_child())
            _exit(!fill(generator_in(directory, "16", NULL), ids + i * each * LENGTH, each));
    await_children();
    const char *middle = ids + each * LENGTH, *end = middle + each * LENGTH;
    for (const char *left = ids, *right = middle; left < middle && right < end;) {
        int order = memcmp(left, right, LENGTH);
        if (order == 0)
            fail_msg("%.16s was made twice", left);
        *(order < 0 ? &left : &right) += LENGTH;
    }
}

/* They also race to create the directory's file. */
static void layouts_that_can_give_the_same_id_share_a_mark(void **state)
{
    (void)state;
    enum { SPELLINGS = 5, EACH = 2000 };
    static const char *const spellings[SPELLINGS][2] = {
        {"16", "6E"},
        {"time=10,host=2,era,random=3,unit=us,epoch=1970-01-01T01:00:00+01:00", "6E"},
        {"16,reserved=Z,hash=funcular,groups=8", "6E"},
        {"time=10,host=3,random=3", "6EZ"},
        {"time=10,reserved=6EZ,random=3", ""}};
    const char *directory = scratch_directory();
    char *ids = shared_memory(SPELLINGS * EACH * LENGTH);
    for (size_t i = 0; i < SPELLINGS; i++) {
        idmint_generator *generator;
        idmint_generator_options options =
            IDMINT_GENERATOR_OPTIONS(.layout = spellings[i][0], .host_code = spellings[i][1],
                                     .state_directory = directory, .clock = set_clock,
                                     .clock_context = &frozen);
        if (in_child())
            _exit(idmint_generator_open(&generator, &options, NULL) != IDMINT_OK ||
                  !fill(generator, ids + i * EACH * LENGTH, EACH));
    }
    await_children();
    idmint_generator *reader = generator_in(directory, "16", &frozen);
    assert_true(state_of(reader).lead_microseconds < 1000);
    assert_distinct_slots(reader, ids, SPELLINGS * EACH);
    idmint_generator_close(reader);
}

enum { THREADS = 100, EACH_THREAD = 400 };

typedef struct {
    idmint_generator *generator;
    char *ids;
    pthread_t thread;
    bool succeeded;
} worker;

static void *work(void *context)
{
    worker *self = context;
    self->succeeded = fill(self->generator, self->ids, EACH_THREAD);
    return NULL;
}

/* A second passes every few thousand readings, so that threads meet at each new ceiling. */
static idmint_instant hurried_clock(void *readings)
{
    int64_t count = atomic_fetch_add_explicit((_Atomic int64_t *)readings, 1, memory_order_relaxed);
    return (idmint_instant){frozen.seconds + count / 2048, 0};
}

static char mark_path[PATH_MAX];

/* Half-way through, so that threads also race to move to a new file. */
static idmint_instant clock_that_deletes_the_mark(void *readings)
{
    static _Atomic int calls;
    if (atomic_fetch_add_explicit(&calls, 1, memory_order_relaxed) == THREADS * EACH_THREAD / 2)
        unlink(mark_path);
    return hurried_clock(readings);
}

static void threads_share_a_generator(void **state)
{
    (void)state;
    static char ids[THREADS * EACH_THREAD * LENGTH];
    _Atomic int64_t readings = 0;
    idmint_generator *generator;
    idmint_generator_options options =
        IDMINT_GENERATOR_OPTIONS(.layout = "16", .state_directory = scratch_directory(),
                                 .clock = clock_that_deletes_the_mark,
                                 .clock_context = (void *)&readings);
    assert_ok(idmint_generator_open(&generator, &options, &test_error));
    idmint_state_info found = state_of(generator);
    snprintf(mark_path, sizeof mark_path, "%s/%s", found.directory, found.mark_name);
    worker workers[THREADS];
    for (size_t i = 0; i < THREADS; i++) {
        workers[i] = (worker){.generator = generator, .ids = ids + i * EACH_THREAD * LENGTH};
        assert_int_equal(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
    }
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(workers[i].thread, NULL);
    for (size_t i = 0; i < THREADS; i++)
        assert_true(workers[i].succeeded);
    assert_distinct_slots(generator, ids, THREADS * EACH_THREAD);
    idmint_generator_close(generator);
}

typedef struct {
    _Atomic size_t count;
    _Atomic int64_t readings;
    id_text ids[2]; /* the one for `count` is whole, wherever the kill falls */
} progress;

static _Noreturn void make_until_killed(const char *directory, progress *shared)
{
    idmint_generator *generator;
    idmint_generator_options options =
        IDMINT_GENERATOR_OPTIONS(.state_directory = directory, .clock = hurried_clock,
                                 .clock_context = (void *)&shared->readings);
    if (idmint_generator_open(&generator, &options, NULL) != IDMINT_OK)
        _exit(1);
    for (size_t count = shared->count;; shared->count = ++count) {
        id_text *id = &shared->ids[(count + 1) % 2];
        if (idmint_new(generator, id->text, sizeof id->text, NULL) != IDMINT_OK ||
            strcmp(shared->ids[count % 2].text, id->text) >= 0)
            _exit(1);
    }
}

static void a_killed_process_blocks_nobody_and_repeats_nothing(void **state)
{
    (void)state;
    const char *directory = scratch_directory();
    progress *shared = shared_memory(sizeof *shared);
    uint64_t seed = 9;
    for (int round = 0; round < 100; round++) {
        /* Sets the clock back, so that only the file keeps the order. */
        shared->readings = shared->readings / 4 * 3;
        size_t before = shared->count;
        pid_t child = fork();
        assert_true(child >= 0);
        if (child == 0)
            make_until_killed(directory, shared);
        int status;
        while (round % 2 && shared->count == before) {
            assert_int_equal(waitpid(child, &status, WNOHANG), 0);
            usleep(200);
        }
        usleep((useconds_t)(seeded_next(&seed) % 2000));
        kill(child, SIGKILL);
        assert_int_equal(waitpid(child, &status, 0), child);
        assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(forked_children_share_the_mark_but_no_randomness),
        cmocka_unit_test(two_busy_processes_never_repeat),
        cmocka_unit_test(layouts_that_can_give_the_same_id_share_a_mark),
        cmocka_unit_test(a_killed_process_blocks_nobody_and_repeats_nothing),
        cmocka_unit_test(threads_share_a_generator),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
