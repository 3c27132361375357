#include "support/arguments.h"
#include "support/decimal.h"
#include "support/key.h"
#include "support/output.h"

#include <inttypes.h>
#include <string.h>

enum { BATCH = 8192 };

static char *min_text, *max_text, *start_text, *count_text;

static const struct poptOption options[] = {
    TEXT_OPTION("min", '\0', &min_text, "A", "the least value"),
    TEXT_OPTION("max", '\0', &max_text, "B", "the greatest value"),
    TEXT_OPTION("start", '\0', &start_text, "INDEX", "where to begin in the order (default: 0)"),
    TEXT_OPTION("count", 'n', &count_text, "N", "how many to print (default: all the rest)"),
    MORE_OPTIONS(key_options),
    POPT_TABLEEND};

/* The indices first..last: a count would not hold the whole 64-bit range. */
static int print_values(const idmint_permutation *permutation, uint64_t first, uint64_t last)
{
    static int64_t values[BATCH];
    static char text[BATCH * DECIMAL_LINE_ROOM];
    for (; !output_failed(); first += BATCH) {
        bool final = last - first < BATCH;
        size_t count = final ? (size_t)(last - first) + 1 : BATCH;
        idmint_error error;
        if (idmint_permutation_run(permutation, first, count, values, &error) != IDMINT_OK)
            return report_error(&error);
        output_write(text, decimal_lines(text, values, count, 0));
        if (final)
            break;
    }
    return EXIT_DONE;
}

static int print_part(const idmint_permutation *permutation, uint64_t last)
{
    uint64_t start = 0, count = 0;
    int status = count_argument("--start", start_text, &start);
    if (status == EXIT_DONE)
        status = count_argument("-n", count_text, &count);
    if (status != EXIT_DONE || (count_text && count == 0))
        return status;
    if (start > last)
        return report_usage("--start %" PRIu64 " is past the last index, %" PRIu64, start, last);
    if (count_text && count - 1 > last - start) {
        report_note("%" PRIu64 " values were asked for, and the range has %" PRIu64
                    " from index %" PRIu64,
                    count, last - start + 1, start);
        return EXIT_EXHAUSTED;
    }
    if (start > 0 && !key_was_given())
        report_warning("without a key, --start continues no earlier run: each has a new order");
    return print_values(permutation, start, count_text ? start + count - 1 : last);
}

static int run(int count, char **arguments)
{
    (void)count, (void)arguments;
    int64_t min, max;
    uint8_t key[IDMINT_KEY_SIZE];
    int status = integer_argument("--min", min_text, &min);
    if (status == EXIT_DONE)
        status = integer_argument("--max", max_text, &max);
    if (status == EXIT_DONE)
        status = read_key(key);
    if (status != EXIT_DONE)
        return status;

    idmint_permutation *permutation;
    idmint_error error;
    if (idmint_permutation_open(&permutation, key, min, max, &error) == IDMINT_OK)
        status = print_part(permutation, (uint64_t)max - (uint64_t)min);
    else
        status = report_error(&error);
    idmint_permutation_close(permutation);
    wipe(key, sizeof key);
    return status;
}

const command shuffle_command = {
    .name = "shuffle",
    .usage = "--min A --max B [OPTION...]",
    .summary = "Print each integer of a range once, in unguessable order",
    .details =
        "It keeps no state and needs little memory, whatever the range. The same key and\n"
        "range give the same order. For values that never repeat between runs, use a pool.\n",
    .examples = "  idmint shuffle --min 1 --max 52\n"
                "  idmint shuffle --min 1 --max 1000000000 --key-file key.txt --start 500 -n 10\n",
    .options = options,
    .run = run,
};
