#include "support/arguments.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

bool is_whole_number(const char *text)
{
    const char *digits = text + (*text == '-' || *text == '+');
    return *digits && digits[strspn(digits, "0123456789")] == '\0';
}

int integer_argument(const char *name, const char *text, int64_t *out)
{
    if (!text)
        return report_usage("%s is required", name);
    if (!is_whole_number(text))
        return report_usage("%s must be a whole number in digits only, not '%s'", name, text);
    errno = 0;
    *out = strtoimax(text, NULL, 10);
    if (errno)
        return report_usage("%s must be from %" PRId64 " to %" PRId64 ", not %s", name, INT64_MIN,
                            INT64_MAX, text);
    return EXIT_DONE;
}

int count_argument(const char *name, const char *text, uint64_t *out)
{
    if (!text)
        return EXIT_DONE;
    if (!is_whole_number(text) || *text == '-')
        return report_usage("%s must be 0 or more, in digits only, not '%s'", name, text);
    errno = 0;
    *out = strtoumax(text, NULL, 10);
    if (errno)
        return report_usage("%s must be at most %" PRIu64 ", not %s", name, UINT64_MAX, text);
    return EXIT_DONE;
}

char *layout_text;

const struct poptOption layout_options[] = {
    TEXT_OPTION("layout", '\0', &layout_text, "L",
                "24 (default), 16, 20, 25, spoken, public, or settings"),
    POPT_TABLEEND};

int open_layout(idmint_layout **out)
{
    idmint_error error;
    return idmint_layout_open(out, layout_text, &error) == IDMINT_OK ? EXIT_DONE
                                                                     : report_error(&error);
}
