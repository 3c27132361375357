#include "sweep.h"

#include "inject.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_ISSUED = 1024, MOST_SCENARIOS = 32, WATCHED_DESCRIPTORS = 16 };

static char problem[1024];
static char issued[MOST_ISSUED][IDMINT_ID_SIZE];
static size_t issued_count;

bool expect_that(bool holds, const char *what)
{
    if (!holds && !*problem)
        snprintf(problem, sizeof problem, "expected %s; the last message is \"%s\"", what,
                 test_error.message);
    return holds;
}

void record_issued(const void *bytes, size_t size)
{
    for (size_t i = 0; i < issued_count; i++)
        if (memcmp(issued[i], bytes, size) == 0)
            expect_that(false, "no repeat");
    assert_true(issued_count < MOST_ISSUED);
    memcpy(issued[issued_count++], bytes, size);
}

bool is_sanitized(void)
{
    const char *sanitizers = getenv("IDMINT_SANITIZE");
    return sanitizers && *sanitizers;
}

static int remove_inner(const char *path, const struct stat *found, int kind, struct FTW *walk)
{
    (void)found, (void)kind;
    return walk->level > 0 ? remove(path) : 0;
}

static void enter_empty_directory(void)
{
    static const char *directory;
    if (!directory) {
        directory = scratch_directory();
        assert_int_equal(chdir(directory), 0);
        set_variable("IDMINT_STATE", directory);
    }
    assert_int_equal(nftw(directory, remove_inner, 4, FTW_DEPTH | FTW_PHYS), 0);
}

static int open_descriptors(void)
{
    int count = 0;
    for (int descriptor = 0; descriptor < WATCHED_DESCRIPTORS; descriptor++)
        count += fcntl(descriptor, F_GETFD) >= 0;
    return count;
}

/* Gives the name of the call that failed, or NULL. */
static const char *run_once(const scenario *story, failure_plan plan)
{
    enter_empty_directory();
    issued_count = 0;
    long blocks = blocks_held();
    int descriptors = open_descriptors();
    story->prepare();
    test_error = (idmint_error){0};
    inject_start(plan);
    idmint_status status = story->act();
    const char *failed_call = inject_stop();
    /* Any other status would send the user to mend what is not broken. */
    if (status != IDMINT_OK)
        expect_that(failed_call && (status == IDMINT_NO_MEMORY || status == IDMINT_SYSTEM) &&
                        test_error.status == status && *test_error.message,
                    "an error that blames the memory or the system");
    story->check(status);
    /* The first run fills the libraries' caches. A sanitizer finds leaks by itself, at exit. */
    if (plan.number > 0) {
        expect_that(is_sanitized() || blocks_held() == blocks, "no leak of memory");
        expect_that(open_descriptors() == descriptors, "no leak of a descriptor");
    }
    return failed_call;
}

/* How far apart, on average, the calls that fail are. With $IDMINT_EVERY_FAILURE it is always 1. */
static uint64_t stride_of(failure_plan plan)
{
    if (getenv("IDMINT_EVERY_FAILURE"))
        return 1;
    if (plan.kind == SQLITE_MEMORY)
        return is_sanitized() ? 300 : plan.lasting ? 100 : 8;
    if (plan.kind == SQLITE_FILES)
        return is_sanitized() ? 32 : plan.lasting ? 4 : 1;
    return is_sanitized() && plan.lasting ? 8 : 1;
}

/* Gives the number of failures. */
static long sweep_kind(const scenario *story, failure_plan plan)
{
    static const char *const kinds[] = {"allocation", "file call", "allocation in SQLite",
                                        "file call in SQLite"};
    uint64_t seed = 1, stride = stride_of(plan);
    long failures = 0;
    for (const char *call = ""; call && !*problem; failures += call != NULL) {
        plan.number += 1 + (long)(seeded_next(&seed) % (2 * stride - 1));
        call = run_once(story, plan);
        size_t length = strlen(problem);
        if (length > 0)
            snprintf(problem + length, sizeof problem - length, "; after %s %ld (%s) failed%s",
                     kinds[plan.kind], plan.number, call ? call : "none",
                     plan.lasting ? ", and all that followed" : "");
    }
    return failures;
}

const char *sweep(const scenario *story)
{
    *problem = '\0';
    run_once(story, (failure_plan){0});
    long failures = 0;
    for (call_kind kind = 0; kind < CALL_KINDS; kind++) {
        failures += sweep_kind(story, (failure_plan){kind, 0, false});
        failures += sweep_kind(story, (failure_plan){kind, 0, true});
    }
    expect_that(failures > 0, "some call to fail");
    print_message("%s: %ld failures\n", story->name, failures);
    return problem;
}

static void survives(void **story)
{
    assert_string_equal(sweep(*story), "");
}

int sweep_all(const scenario *stories, size_t count)
{
    struct CMUnitTest tests[MOST_SCENARIOS];
    for (size_t i = 0; i < count && i < MOST_SCENARIOS; i++)
        tests[i] = (struct CMUnitTest){
            .name = stories[i].name, .test_func = survives, .initial_state = (void *)&stories[i]};
    return count > MOST_SCENARIOS || _cmocka_run_group_tests("failures", tests, count, NULL, NULL);
}
