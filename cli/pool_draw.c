#include "support/arguments.h"
#include "support/decimal.h"
#include "support/interrupt.h"
#include "support/lines.h"
#include "support/output.h"
#include "support/progress.h"
#include "support/store.h"

#include <inttypes.h>
#include <string.h>

enum { VALUES_A_READ = 4096 };

static char *count_text, *block_text;
static int pads;

static const struct poptOption options[] = {
    TEXT_OPTION("count", 'n', &count_text, "N", "how many values; 1 by default"),
    FLAG_OPTION("pad", &pads, "pad with zeros to the width of the pool's maximum"),
    TEXT_OPTION("block", '\0', &block_text, "N", "reserve N values at a time, not all at once"),
    MORE_OPTIONS(scope_options),
    MORE_OPTIONS(store_options),
    POPT_TABLEEND};

static int digits_in(int64_t value)
{
    return snprintf(NULL, 0, "%" PRId64, value) - (value < 0);
}

static int widen_to_pool(idmint_pool *pool, int *width)
{
    idmint_pool_info info = IDMINT_POOL_INFO;
    idmint_error error;
    if (idmint_pool_status(pool, &info, &error) != IDMINT_OK)
        return report_error(&error);
    for (size_t i = 0; i < info.range_count; i++) {
        if (digits_in(info.ranges[i].min) > *width)
            *width = digits_in(info.ranges[i].min);
        if (digits_in(info.ranges[i].max) > *width)
            *width = digits_in(info.ranges[i].max);
    }
    return EXIT_DONE;
}

/* Returns how many of the values left the process, whole or in part. */
static size_t print_lines(const char *text, size_t size, size_t count)
{
    size_t written = write_whole_lines(text, size);
    if (written == size)
        return count;
    size_t begun = 0;
    for (size_t i = 0; i < written; i++)
        begun += i == 0 || text[i - 1] == '\n';
    if (written > 0 && text[written - 1] != '\n')
        report_warning("the last line of the output is cut short; do not use it");
    return begun;
}

static idmint_status code_lines(const opened_pool *from, const int64_t *values, size_t count,
                                char *text, size_t *size, idmint_error *error)
{
    idmint_status status = IDMINT_OK;
    for (size_t i = 0; status == IDMINT_OK && i < count; i++) {
        status = idmint_code_write_dated(idmint_pool_format(from->pool), values[i], from->period,
                                         text + *size, IDMINT_CODE_SIZE, error);
        *size += strlen(text + *size);
        text[(*size)++] = '\n';
    }
    return status;
}

/* Adds the values that left the process to `used`. */
static int print_piece(idmint_batch *batch, const opened_pool *from, size_t count, int width,
                       uint64_t *used)
{
    _Static_assert(IDMINT_CODE_SIZE >= DECIMAL_LINE_ROOM, "codes are the longer lines");
    static int64_t values[VALUES_A_READ];
    static char text[VALUES_A_READ * IDMINT_CODE_SIZE];
    const idmint_code_format *format = idmint_pool_format(from->pool);
    size_t size = 0;
    idmint_error error;
    if (idmint_batch_read(batch, values, count, &error) != IDMINT_OK ||
        (format && code_lines(from, values, count, text, &size, &error) != IDMINT_OK))
        return report_error(&error);
    if (!format)
        size = decimal_lines(text, values, count, width);
    *used += print_lines(text, size, count);
    return EXIT_DONE;
}

/* Draws and prints `count` values, and adds those that were written to `printed`. */
static int draw_block(const opened_pool *from, uint64_t count, uint64_t *printed)
{
    idmint_batch *batch;
    idmint_error error;
    if (idmint_batch_open(&batch, from->pool, count, &error) != IDMINT_OK)
        return report_error(&error);
    /* Only now, since the draw may have made the pool grow. */
    int width = 0, status = pads ? widen_to_pool(from->pool, &width) : EXIT_DONE;
    uint64_t used = 0;
    while (status == EXIT_DONE && used < count && !output_failed()) {
        size_t piece = count - used < VALUES_A_READ ? count - used : VALUES_A_READ;
        status = print_piece(batch, from, piece, width, &used);
        progress_update(*printed + used);
    }
    *printed += used;
    if (idmint_batch_close(batch, used, &error) != IDMINT_OK)
        return report_failure("%" PRIu64 " values that were not written may be lost: %s",
                              count - used, error.message);
    return status;
}

static int draw(const opened_pool *from, uint64_t count, uint64_t block)
{
    int status = defer_interrupts();
    progress_start_printing("drawing values", count);
    for (uint64_t printed = 0; status == EXIT_DONE && printed < count && !output_failed();)
        status = draw_block(from, count - printed < block ? count - printed : block, &printed);
    progress_clear();
    return status;
}

static int run(int count, char **arguments)
{
    (void)count;
    uint64_t wanted = 1, block = UINT64_MAX;
    opened_pool opened;
    int status = count_argument("-n", count_text, &wanted);
    if (status == EXIT_DONE)
        status = count_argument("--block", block_text, &block);
    if (status == EXIT_DONE && block == 0)
        return report_usage("--block must be 1 or more");
    if (status == EXIT_DONE)
        status = open_pool_today(&opened, arguments[0]);
    if (status == EXIT_DONE)
        status = close_pool(&opened, draw(&opened, wanted, block));
    deliver_interrupt();
    return status;
}

const command pool_draw_command = {
    .name = "pool draw",
    .usage = "NAME [-n N] [--scope TEXT] [--date YYYY-MM-DD] [OPTION...]",
    .summary = "Take numbers or codes from a pool",
    .details = "Prints all N values, or none and exits with 3. If the output fails or a signal\n"
               "stops the command, the values that were not written go back to the pool; after\n"
               "kill -9 they are lost. With --block, at most one block is lost, and each block\n"
               "is all or nothing by itself. With no --date, a code's date is today's in UTC.\n",
    .examples = "  idmint pool draw customers\n"
                "  idmint pool draw invoices --scope acme\n"
                "  idmint pool draw tickets -n 500 --pad > tickets.txt\n"
                "  idmint pool draw orders -n 10000000 --block 100000 > orders.txt\n",
    .options = options,
    .least_arguments = 1,
    .most_arguments = 1,
    .run = run,
};
