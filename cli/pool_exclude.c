#include "lists/values.h"
#include "support/progress.h"
#include "support/store.h"

#include <inttypes.h>
#include <stdio.h>

static int dry_run, as_json, skips_misfits;

static void print_report(const listed_values *values, const idmint_exclude_report *report)
{
    const struct {
        const char *name;
        uint64_t count;
        const char *meaning;
    } lines[] = {
        {"read", values->count, "values in the input"},
        {"added", report->added, "will not be drawn"},
        {"known", report->known, "were excluded before"},
        {"outside", report->outside, "are in no range; kept for a later one"},
        {"issued", report->issued, "were drawn before, or are held by an open handle"},
        {"repeated", report->repeated, "came more than once"},
        {"misfits", values->misfits, "other lines are not codes of the pool's format"},
    };
    for (size_t i = 0; i < sizeof lines / sizeof *lines - !skips_misfits; i++) {
        if (as_json)
            printf("%c\"%s\":\"%" PRIu64 "\"", i ? ',' : '{', lines[i].name, lines[i].count);
        else if (i < 2 || lines[i].count)
            printf("%-9s%10" PRIu64 "  %s\n", lines[i].name, lines[i].count, lines[i].meaning);
    }
    if (as_json)
        puts("}");
}

static int exclude(idmint_pool *pool, const listed_values *values)
{
    idmint_exclude_options options =
        IDMINT_EXCLUDE_OPTIONS(.on_progress = progress_callback, .dry_run = dry_run);
    idmint_exclude_report report = IDMINT_EXCLUDE_REPORT;
    idmint_error error;
    progress_start("excluding values", values->count);
    idmint_status status = idmint_pool_exclude_dated(pool, values->items, values->periods.items,
                                                     values->count, &options, &report, &error);
    progress_clear();
    if (status != IDMINT_OK)
        return report_error(&error);
    if (!values->count && values->misfits)
        report_warning("no line fits the format; is this the right column, and the right pool?");
    else if (!values->count)
        report_warning("the input holds no values; did the export that made it fail?");
    print_report(values, &report);
    if (dry_run)
        report_note("this was a dry run, so nothing was excluded");
    return EXIT_DONE;
}

static int run(int count, char **arguments)
{
    opened_pool opened;
    int status = open_pool(&opened, arguments[0]);
    if (status != EXIT_DONE)
        return status;
    listed_values values = {0};
    if (skips_misfits && !idmint_pool_format(opened.pool))
        status = report_usage("--skip-misfits is for a pool of codes");
    else
        status = read_values(opened.pool, count > 1 ? arguments[1] : NULL,
                             skips_misfits ? LIST_SKIPS_MISFITS : LIST_TO_EXCLUDE, &values);
    if (status == EXIT_DONE)
        status = exclude(opened.pool, &values);
    else if (status == EXIT_FAILED)
        report_note("nothing was excluded%s",
                    values.stopped_at_misfit
                        ? "; --skip-misfits goes on past lines that are not codes of this format"
                        : "");
    free_values(&values);
    return close_pool(&opened, status);
}

static const struct poptOption options[] = {
    FLAG_OPTION("skip-misfits", &skips_misfits,
                "skip and count lines that are not codes of the format"),
    FLAG_OPTION("dry-run", &dry_run, "print the counts, and change nothing"),
    FLAG_OPTION("json", &as_json, "print the counts as JSON"),
    MORE_OPTIONS(value_options),
    MORE_OPTIONS(scope_options),
    MORE_OPTIONS(store_options),
    POPT_TABLEEND};

const command pool_exclude_command = {
    .name = "pool exclude",
    .usage = "NAME [--column C] [--dry-run] [FILE]",
    .summary = "Keep numbers or codes that are already in use from being drawn",
    .details = "Reads one value a line, or a column of CSV or TSV, from FILE or standard\n"
               "input. If any line is in doubt, nothing changes. Running it again is harmless.\n"
               "Programs that are drawing follow within seconds, and leave a gap.\n"
               "Each code gives its own date; with --date, a code of another is refused.\n",
    .examples = "  psql -Atc 'SELECT customer_no FROM customers' | idmint pool exclude customers\n"
                "  idmint pool exclude customers --column customer_no customers.csv\n"
                "  idmint pool exclude gifts --skip-misfits old-vouchers.txt\n",
    .options = options,
    .least_arguments = 1,
    .most_arguments = 2,
    .run = run,
};
