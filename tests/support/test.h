/* cmocka, and what most tests need beside it. */
#ifndef IDMINT_TESTS_TEST_H
#define IDMINT_TESTS_TEST_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* The library has a fail of its own. */
#undef fail
#undef fail_msg
#define fail_msg(...) fail_test(__FILE__, __LINE__, __VA_ARGS__)
#include "base/error.h"

/* For a test that this machine lacks the means to run. It fails if $IDMINT_NO_SKIPS is set. */
#undef skip
#define skip() skip_test(__FILE__, __LINE__)
void skip_test(const char *file, int line);

/* In a list of tests, leaves out one that does not apply. cmocka passes over an empty entry. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): a test is an initialiser in braces */
#define unless(condition, test) ((condition) ? (struct CMUnitTest){0} : (struct CMUnitTest)test)

_Noreturn void fail_test(const char *file, int line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Pass &test_error to the call under test, in the main thread. */
extern idmint_error test_error;

#define assert_ok(call) assert_fails(call, IDMINT_OK, "")
/* The call must give this status, and a message that holds this text. */
#define assert_fails(call, status, text) check_status(call, status, text, #call, __FILE__, __LINE__)
void check_status(idmint_status found, idmint_status expected, const char *text, const char *call,
                  const char *file, int line);

/* A new empty directory, which is removed when the test program ends. */
const char *scratch_directory(void);

/* Points $IDMINT_STATE at a scratch directory, so that no test leaves marks or witnesses in the
 * machine's own, or meets those of another run. Each group of tests starts with that. */
void use_scratch_state(void);
#undef cmocka_run_group_tests
#define cmocka_run_group_tests(tests, setup, teardown)                                             \
    (use_scratch_state(), cmocka_run_group_tests_name(#tests, tests, setup, teardown))

/* Sets an environment variable to UTF-8 text, or unsets it for NULL. */
void set_variable(const char *name, const char *value);

/* The next number of a seeded sequence. */
uint64_t seeded_next(uint64_t *state);

#endif
