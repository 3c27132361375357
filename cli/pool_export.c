#include "support/arguments.h"
#include "support/interrupt.h"
#include "support/lines.h"
#include "support/output.h"
#include "support/progress.h"
#include "support/store.h"

#include <stdio.h>
#include <string.h>

#define FORMATS "csv, spreadsheet, postgres, sqlite, mysql or sqlserver"

static char *count_text, *format_text, *table, *first_row_text, *default_for, *below_text;
static int top_up, take_over;

static int choose_format(idmint_export_format *out)
{
    static const struct {
        const char *name;
        idmint_export_format format;
    } formats[] = {{"csv", IDMINT_EXPORT_CSV},           {"spreadsheet", IDMINT_EXPORT_SPREADSHEET},
                   {"postgres", IDMINT_EXPORT_POSTGRES}, {"postgresql", IDMINT_EXPORT_POSTGRES},
                   {"sqlite", IDMINT_EXPORT_SQLITE},     {"mysql", IDMINT_EXPORT_MYSQL},
                   {"mariadb", IDMINT_EXPORT_MYSQL},     {"sqlserver", IDMINT_EXPORT_SQLSERVER}};
    for (size_t i = 0; format_text && i < sizeof formats / sizeof *formats; i++)
        if (strcmp(format_text, formats[i].name) == 0) {
            *out = formats[i].format;
            return EXIT_DONE;
        }
    return report_usage("--format must be " FORMATS);
}

static bool write_out(void *context, const char *data, size_t size)
{
    (void)context;
    return write_whole_lines(data, size) == size;
}

static int export(idmint_pool *pool, uint64_t count, const idmint_export_options *settings)
{
    int status = defer_interrupts();
    if (status != EXIT_DONE)
        return status;
    idmint_error error;
    progress_start_printing("exporting values", count);
    if (idmint_pool_export(pool, count, settings, write_out, NULL, &error) != IDMINT_OK)
        return report_error(&error);
    if (settings->format == IDMINT_EXPORT_CSV && idmint_pool_format(pool))
        report_note("load these codes as text. A spreadsheet that opens the file may make numbers "
                    "or dates of them; --format spreadsheet prevents that");
    return EXIT_DONE;
}

/* Clients put a heading or a footer around the number. Without one, the query has failed. */
static int read_whether_low(bool *is_low)
{
    uint64_t below = 0, left = 0;
    int status = count_argument("--if-below", below_text, &below);
    for (char word[64]; status == EXIT_DONE && scanf("%63s", word) == 1;) {
        if (is_whole_number(word)) {
            status = count_argument("the number on standard input", word, &left);
            *is_low = left < below;
            return status;
        }
    }
    return status != EXIT_DONE ? status
                               : report_usage("--if-below reads how many values the table has left "
                                              "from standard input, which holds no number");
}

static int run(int argument_count, char **arguments)
{
    (void)argument_count;
    idmint_export_options settings =
        IDMINT_EXPORT_OPTIONS(.table = table, .first_row = 1, .default_for = default_for,
                              .top_up = top_up, .take_over = take_over,
                              .on_progress = progress_callback);
    uint64_t count = 0;
    int status = choose_format(&settings.format);
    if (status == EXIT_DONE)
        status = count_text ? count_argument("-n", count_text, &count)
                            : report_usage("say how many values to export, with -n; they count as "
                                           "drawn");
    if (status == EXIT_DONE)
        status = count_argument("--first-row", first_row_text, &settings.first_row);
    if (status == EXIT_DONE && !settings.first_row)
        status = report_usage("--first-row must be 1 or more");
    bool is_low = true;
    if (status == EXIT_DONE && below_text)
        status = read_whether_low(&is_low);
    if (status == EXIT_DONE)
        status = output_make_private();
    opened_pool opened;
    if (status == EXIT_DONE)
        status = open_pool(&opened, arguments[0]);
    if (status != EXIT_DONE)
        return status;
    status = close_pool(&opened, is_low ? export(opened.pool, count, &settings) : EXIT_DONE);
    deliver_interrupt();
    return status;
}

static const struct poptOption options[] = {
    TEXT_OPTION("format", '\0', &format_text, "F", FORMATS),
    TEXT_OPTION("count", 'n', &count_text, "N", "how many values to draw"),
    TEXT_OPTION("table", '\0', &table, "T", "the table to fill; NAME_pool by default"),
    TEXT_OPTION("first-row", '\0', &first_row_text, "N", "the first RowID; 1 by default"),
    TEXT_OPTION("default-for", '\0', &default_for, "T.C",
                "make inserts into table T fill column C"),
    FLAG_OPTION("top-up", &top_up, "only add rows, to the table of an earlier export"),
    TEXT_OPTION("if-below", '\0', &below_text, "N",
                "do nothing unless the number on standard input is below N"),
    FLAG_OPTION("take-over", &take_over, "add to a table that another pool filled"),
    MORE_OPTIONS(store_options),
    POPT_TABLEEND};

const command pool_export_command = {
    .name = "pool export",
    .usage = "NAME -n N --format F",
    .summary = "Draw values into a table for a database without idmint",
    .details = "Writes rows of (RowID, Value). Exported values count as drawn. A script creates\n"
               "the table, routines that take from it and a view of what is left; its first\n"
               "lines show how to use them. The SQL Server script is not tested on a server.\n"
               "A file that receives the export is made private to its owner.\n"
               "\n"
               "With --top-up, a script adds rows while sessions go on taking. Running a\n"
               "script a second time fails, and brings no taken value back. For cron, pipe\n"
               "the table's count of what is left into --if-below, and the script to a client.\n"
               "\n"
               "--format spreadsheet is CSV whose values a spreadsheet keeps as text.\n",
    .examples =
        "  idmint pool export customers -n 100000 --format csv > numbers.csv\n"
        "  idmint pool export customers -n 100000 --format mysql > numbers.sql\n"
        "  idmint pool export customers -n 5000 --format mysql --top-up > more.sql\n"
        "  idmint pool export orders -n 5000 --format mysql --default-for sale.id > s.sql\n",
    .options = options,
    .least_arguments = 1,
    .most_arguments = 1,
    .run = run,
};
