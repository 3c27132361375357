#include "support/test.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

idmint_error test_error;

void fail_test(const char *file, int line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vprint_error(format, arguments);
    va_end(arguments);
    print_error("\n");
    _fail(file, line);
    abort();
}

void skip_test(const char *file, int line)
{
    if (getenv("IDMINT_NO_SKIPS"))
        fail_test(file, line, "skipped, which IDMINT_NO_SKIPS forbids");
    _skip(file, line);
}

void check_status(idmint_status found, idmint_status expected, const char *text, const char *call,
                  const char *file, int line)
{
    if (found != expected || !strstr(test_error.message, text))
        fail_test(file, line, "%s gave status %d, \"%s\"; expected %d, \"%s\"", call, found,
                  test_error.message, expected, text);
    test_error = (idmint_error){0};
}

uint64_t seeded_next(uint64_t *state)
{
    /* A counter through the SplitMix64 finaliser. */
    uint64_t mixed = *state += 0x9E3779B97F4A7C15;
    mixed = (mixed ^ (mixed >> 30)) * 0xBF58476D1CE4E5B9;
    mixed = (mixed ^ (mixed >> 27)) * 0x94D049BB133111EB;
    return mixed ^ (mixed >> 31);
}
