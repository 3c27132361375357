#include "support/arguments.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

/* An ID of 24 characters has up to about 200 single slips. The rest is room for 0 and O, and 1
 * and I, taken for each other in several places. */
enum { DEFAULT_COUNT = 300, CLOCK_ALLOWANCE_SECONDS = 86400 };

static char *count_text;
static int as_sql;

/* No ID or prefix holds a quote or a backslash, so they need no escaping. */
static void print_sql(const idmint_candidate *found, size_t count)
{
    for (size_t i = 0; i < count; i++)
        printf("%s'%s'", i ? ", " : "(", found[i].id);
    puts(")");
}

static void print_lines(const idmint_candidate *found, size_t count)
{
    for (size_t i = 0; i < count; i++)
        puts(found[i].id);
}

static int run(int count, char **arguments)
{
    (void)count;
    uint64_t most = DEFAULT_COUNT;
    int status = count_argument("-n", count_text, &most);
    if (status != EXIT_DONE)
        return status;
    if (most < 1 || most > IDMINT_MOST_CANDIDATES)
        return report_usage("-n must be from 1 to %d, not %s", IDMINT_MOST_CANDIDATES, count_text);
    idmint_layout *layout;
    status = open_layout(&layout);
    if (status != EXIT_DONE)
        return status;

    static idmint_candidate found[IDMINT_MOST_CANDIDATES];
    size_t found_count;
    idmint_instant latest = {time(NULL) + CLOCK_ALLOWANCE_SECONDS, 0};
    idmint_error error;
    if (idmint_candidates(layout, arguments[0], strlen(arguments[0]), &latest, found, most,
                          &found_count, &error) == IDMINT_OK)
        (as_sql ? print_sql : print_lines)(found, found_count);
    else
        status = report_error(&error);
    idmint_layout_close(layout);
    return status;
}

static const struct poptOption options[] = {
    TEXT_OPTION("count", 'n', &count_text, "N", "at most this many (default 300; up to 1000)"),
    FLAG_OPTION("sql", &as_sql, "print a list to put after IN"), MORE_OPTIONS(layout_options),
    POPT_TABLEEND};

const command candidates_command = {
    .name = "candidates",
    .usage = "[--layout L] [-n N] [--sql] ID",
    .summary = "List the IDs that a misheard one could be, likeliest first",
    .details = "Tries characters that look or sound alike, swapped neighbours, and one\n"
               "character too few or too many. Only valid IDs come out. Those that are one\n"
               "slip away come before the others, and those from the future rank low.\n",
    .examples = "  idmint candidates -n 5 D657-BHF6-Z16E-23A2\n"
                "  psql -c \"SELECT * FROM orders\n"
                "           WHERE id IN $(idmint candidates --sql D657-BHF6-Z16E-23A2)\"\n",
    .options = options,
    .least_arguments = 1,
    .most_arguments = 1,
    .run = run,
};
