/* The sweep catches code that handles a failure badly, in each way that it looks for. */
#include "sweep.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static enum { NONE, LEAKS_MEMORY, LEAKS_DESCRIPTOR, REPEATS, BLAMES_DATA, SAYS_NOTHING } fault;
static int counter, file;
static void *volatile buffer;

static void prepare(void)
{
    counter = 0;
}

static idmint_status issue(void)
{
    buffer = malloc(1);
    if (!buffer)
        return fault == SAYS_NOTHING ? IDMINT_NO_MEMORY : fail_memory(&test_error);
    file = open("counter", O_WRONLY | O_CREAT, 0600);
    bool is_saved = write(file, &counter, sizeof counter) == sizeof counter;
    if (is_saved || fault == REPEATS)
        record_issued(&counter, sizeof counter);
    counter += is_saved;
    if (is_saved || fault != LEAKS_DESCRIPTOR)
        close(file);
    if (is_saved || fault != LEAKS_MEMORY)
        free(buffer);
    idmint_status status = fault == BLAMES_DATA ? IDMINT_DAMAGED : IDMINT_SYSTEM;
    return is_saved ? IDMINT_OK : fail(&test_error, status, "cannot save");
}

static void check(idmint_status status)
{
    (void)status;
    expect_ok(issue());
}

static void catches_each_fault(void **state)
{
    (void)state;
    static const char *const reports[] = {[LEAKS_MEMORY] = "no leak of memory",
                                          [LEAKS_DESCRIPTOR] = "no leak of a descriptor",
                                          [REPEATS] = "no repeat",
                                          [BLAMES_DATA] = "an error that blames",
                                          [SAYS_NOTHING] = "an error that blames"};
    const scenario counting = {"a counter", prepare, issue, check};
    assert_string_equal(sweep(&counting), "");
    for (fault = is_sanitized() ? LEAKS_DESCRIPTOR : LEAKS_MEMORY; fault <= SAYS_NOTHING; fault++)
        assert_non_null(strstr(sweep(&counting), reports[fault]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(catches_each_fault)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
