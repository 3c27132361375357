#include "support/arguments.h"
#include "support/table.h"

#include <inttypes.h>
#include <stdio.h>

static char *count_text;
static int as_sql;

/* No ID or prefix holds a quote or a backslash, so they need no escaping. */
static int print_ids(char *reply)
{
    const char *at = member_in(reply, "ids") + 1;
    short_text id;
    for (bool is_first = true; take_text(&at, &id); is_first = false)
        if (as_sql)
            printf("%s'%s'", is_first ? "(" : ", ", id.text);
        else
            puts(id.text);
    if (as_sql)
        puts(")");
    return EXIT_DONE;
}

static int run(int count, char **arguments)
{
    (void)count;
    uint64_t most = 0;
    int status = count_argument("-n", count_text, &most);
    if (status != EXIT_DONE)
        return status;
    if (count_text && (most < 1 || most > IDMINT_MOST_CANDIDATES))
        return report_usage("-n must be from 1 to %d, not %s", IDMINT_MOST_CANDIDATES, count_text);
    idmint_handle *layout;
    status = open_handle(&layout, NULL, "layout.open", REQUEST({"layout", .text = layout_text}));
    if (status == EXIT_DONE)
        status = call_table(layout, "layout.candidates",
                            REQUEST({"id", .text = arguments[0]},
                                    {"most", .text = most ? printed("%" PRIu64, most).text : NULL}),
                            print_ids);
    idmint_handle_release(layout);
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
