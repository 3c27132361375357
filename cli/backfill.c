#include "reader/integer.h"
#include "support/arguments.h"
#include "support/output.h"
#include "support/progress.h"
#include "support/recent_ids.h"
#include "support/zone.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

enum { TIME, KEY };
enum { BATCH_SIZE = 65536, LONGEST_KEY = 64, LINE_ROOM = LONGEST_KEY + 1 + IDMINT_ID_SIZE };

static char *time_column, *key_column, *unit_text, *order_text;

typedef struct {
    idmint_layout *layout;
    recent_ids *recent;
    const idmint_zone *zone;
    idmint_date_order order;
    int64_t per_second; /* for times that are counts since 1970, or else 0 */
    reader *input;
} job;

static int read_unit(job *work)
{
    static const char *const units[] = {"s", "ms", "us", "ns"};
    if (!unit_text)
        return EXIT_DONE;
    work->per_second = 1;
    for (size_t i = 0; i < sizeof units / sizeof units[0]; i++, work->per_second *= 1000)
        if (strcmp(unit_text, units[i]) == 0)
            return EXIT_DONE;
    return report_usage("--unix must be s, ms, us or ns, not '%s'", unit_text);
}

static int read_order(job *work)
{
    if (!order_text)
        return EXIT_DONE;
    if (unit_text)
        return report_usage("give --unix or --date-order, not both");
    work->order = strcasecmp(order_text, "dmy") == 0 ? IDMINT_DAY_FIRST : IDMINT_MONTH_FIRST;
    if (work->order == IDMINT_DAY_FIRST || strcasecmp(order_text, "mdy") == 0)
        return EXIT_DONE;
    return report_usage("--date-order must be dmy or mdy, not '%s'", order_text);
}

static bool is_time(const reader_field *field, idmint_date_order order)
{
    idmint_instant time;
    return idmint_instant_parse(field->text, field->length, NULL, order, &time, NULL) == IDMINT_OK;
}

/* The option that would get a refused time read, to follow the reason. */
static const char *advice_for(const job *work, const reader_field *time)
{
    if (strspn(time->text, DIGITS ".") == time->length &&
        strchr(time->text, '.') == strrchr(time->text, '.'))
        /* A spreadsheet counts days since 1900, which have five digits from 1927 to 2173. */
        return strspn(time->text, DIGITS) == 5
                   ? "; if it is a spreadsheet's day number, format the column as dates and save "
                     "it again"
                   : "; for a column of Unix times, add --unix s, ms, us or ns";
    if (is_time(time, work->order) ||
        (!is_time(time, IDMINT_DAY_FIRST) && !is_time(time, IDMINT_MONTH_FIRST)))
        return "";
    return order_text ? "; check --date-order" : ", or add --date-order dmy or mdy";
}

static appearance judge_time(const char *text, size_t length, const void *context)
{
    (void)context;
    if (isdigit((unsigned char)*text) ||
        is_time(&(reader_field){text, length, false}, IDMINT_DATE_ORDER_UNKNOWN))
        return LOOKS_LIKE_VALUE;
    return strpbrk(text, DIGITS) ? LOOKS_DOUBTFUL : LOOKS_LIKE_LABEL;
}

/* Each of the next four reports a fault in the row, and then gives false. */
static bool read_natural(const job *work, const char *name, const reader_field *field, int64_t *out)
{
    if (field->length <= LONGEST_KEY && !read_integer(field, NULL, out) && *out >= 0)
        return true;
    reader_fault(
        work->input,
        "the %s '%.*s' is not a whole number from 0 to 2^63 - 1, in at most %d plain digits", name,
        LONGEST_KEY, field->text, LONGEST_KEY);
    return false;
}

/* PostgreSQL's extract(epoch ...) and Python's time() give a fraction. */
static bool read_count(const job *work, reader_field field, idmint_instant *out)
{
    size_t whole = strspn(field.text, DIGITS);
    const char *fraction = field.text + whole + (field.text[whole] == '.');
    char digits[LONGEST_KEY + 1] = "";
    if (whole > 0 && whole < sizeof digits &&
        fraction + strspn(fraction, DIGITS) == field.text + field.length)
        field = (reader_field){memcpy(digits, field.text, whole), whole, false};
    else
        fraction = "";
    int64_t count, unit = 1000000000 / work->per_second;
    if (!read_natural(work, "time", &field, &count))
        return false;
    *out = (idmint_instant){count / work->per_second, count % work->per_second * unit};
    for (; *fraction && (unit /= 10); fraction++)
        out->nanoseconds += (*fraction - '0') * unit;
    return true;
}

static bool read_time(const job *work, const reader_field *row, idmint_instant *out)
{
    if (work->per_second)
        return read_count(work, row[TIME], out);
    idmint_error error;
    if (idmint_instant_parse(row[TIME].text, row[TIME].length, work->zone, work->order, out,
                             &error) == IDMINT_OK)
        return true;
    reader_fault(work->input, "key %s: %s%s", row[KEY].text, error.message,
                 advice_for(work, &row[TIME]));
    return false;
}

static bool make_id(const job *work, const reader_field *row, char *out)
{
    if (row[KEY].is_null) {
        reader_fault(work->input, "the key is NULL or empty");
        return false;
    }
    int64_t key;
    if (!read_natural(work, "key", &row[KEY], &key))
        return false;
    if (row[TIME].is_null) {
        reader_fault(work->input,
                     "key %s: the time is NULL or empty; give such rows a time as you "
                     "export them, with COALESCE",
                     row[KEY].text);
        return false;
    }
    idmint_instant time;
    if (!read_time(work, row, &time))
        return false;
    idmint_error error;
    if (idmint_backfill(work->layout, time, (uint64_t)key, out, IDMINT_ID_SIZE, &error) !=
        IDMINT_OK)
        reader_fault(work->input, "key %s: %s", row[KEY].text, error.message);
    else if (recent_ids_add(work->recent, time, key))
        return true;
    else
        reader_fault(
            work->input,
            "key %s: an earlier row has this key and this time, so both would get the ID %s",
            row[KEY].text, out);
    return false;
}

/* A key that was read as a number holds nothing that CSV would have to quote. */
static void write_rows(const job *work)
{
    static char batch[BATCH_SIZE + LINE_ROOM];
    size_t id_length = idmint_layout_length(work->layout);
    char *end = stpcpy(batch, "key,id\n");
    uint64_t rows = 0;
    progress_start_printing("rows back-filled", 0);
    for (const reader_field *row; (row = reader_next(work->input));) {
        char id[IDMINT_ID_SIZE];
        if (!make_id(work, row, id))
            continue;
        /* An integer column would not load 41.0. */
        end = mempcpy(end, row[KEY].text, strcspn(row[KEY].text, "."));
        *end++ = ',';
        end = mempcpy(end, id, id_length);
        *end++ = '\n';
        rows++;
        if (end - batch < BATCH_SIZE)
            continue;
        output_write(batch, (size_t)(end - batch));
        if (output_failed())
            return;
        end = batch;
        progress_update(rows);
    }
    output_write(batch, (size_t)(end - batch));
}

static int run(int count, char **arguments)
{
    job work = {0};
    reader_request request = {
        .path = count ? arguments[0] : NULL,
        .columns = {[TIME] = {"--time-column", time_column, judge_time},
                    [KEY] = {"--key-column", key_column, judge_integer}},
        .keeps_nulls = true,
    };
    int status = read_unit(&work);
    if (status == EXIT_DONE)
        status = read_order(&work);
    if (status == EXIT_DONE)
        status = open_zone(&work.zone);
    if (status == EXIT_DONE)
        status = open_layout(&work.layout);
    work.recent = status == EXIT_DONE ? recent_ids_new(work.layout) : NULL;
    if (status == EXIT_DONE && !work.recent)
        status = report_failure("out of memory");
    if (status == EXIT_DONE)
        status = reader_open(&work.input, &request);
    if (status == EXIT_DONE) {
        write_rows(&work);
        status = reader_close(work.input);
    }
    free(work.recent);
    idmint_layout_close(work.layout);
    return status;
}

static const struct poptOption options[] = {
    TEXT_OPTION("time-column", '\0', &time_column, "C", "each row's time: a name or number"),
    TEXT_OPTION("key-column", '\0', &key_column, "C", "each row's integer key"),
    TEXT_OPTION("unix", '\0', &unit_text, "UNIT", "times count s, ms, us or ns since 1970"),
    TEXT_OPTION("date-order", '\0', &order_text, "ORDER", "dmy or mdy"),
    MORE_OPTIONS(zone_options),
    MORE_OPTIONS(layout_options),
    MORE_OPTIONS(reader_options),
    POPT_TABLEEND};

const command backfill_command = {
    .name = "backfill",
    .usage = "--time-column C --key-column C [OPTION...] [FILE]",
    .summary = "Give IDs to old rows, from their times and keys",
    .details = "Reads CSV from FILE or standard input, and writes key,id under a header. The\n"
               "key goes into the host and random fields, so rows with one time stay distinct\n"
               "and in key order, and a second run gives the same IDs. A bad row is reported\n"
               "with its line, the others still come out, and the exit status is 1.\n"
               "\n"
               "--date-order says whether 03.05.2012 is in May (dmy) or in March (mdy).\n",
    .examples = "  psql --csv -c 'SELECT id, created_at FROM orders' |\n"
                "      idmint backfill --time-column created_at --key-column id > ids.csv\n"
                "  idmint backfill --time-column 2 --key-column 1 --zone Europe/Berlin old.csv\n",
    .options = options,
    .most_arguments = 1,
    .run = run,
};
