/* Commands at a size and at ten times that, to show that cost and memory stay flat. */
#include "support/measure.h"

#include <inttypes.h>
#include <stdio.h>

enum { ROUNDS = 5, COUNT = 10000000 };

static const char program[] = IDMINT_PROGRAM;

typedef struct {
    char text[24];
} number_text;

static number_text text_of(uint64_t number)
{
    number_text result;
    snprintf(result.text, sizeof result.text, "%" PRIu64, number);
    return result;
}

/* `large` prints ten times the lines of `small`. */
static void report(const char *name, const char **small, const char **large)
{
    comparison found =
        compare((work){name, run_programs, large, 1}, (work){name, run_programs, small, 1},
                scaled(ROUNDS) < ROUNDS ? 1 : ROUNDS);
    double before = (double)run_program(small) / 1e6, after = (double)run_program(large) / 1e6;
    printf("  %-44s %6.2f times the cost of a line; %.1f MB, then %.1f MB\n", name,
           found.ratio / 10, before, after);
}

static void report_range(const char *name, uint64_t size)
{
    uint64_t count = scaled(size < COUNT ? size : COUNT);
    number_text max = text_of(size), ten_max = text_of(10 * size);
    number_text lines = text_of(count), ten_lines = text_of(10 * count);
    report(
        name,
        (const char *[]){program, "shuffle", "--min=1", "--max", max.text, "-n", lines.text, NULL},
        (const char *[]){program, "shuffle", "--min=1", "--max", ten_max.text, "-n", ten_lines.text,
                         NULL});
}

int main(int argc, char **argv)
{
    bench_start(argc, argv, "Ten times the size");
    number_text lines = text_of(scaled(COUNT)), ten_lines = text_of(10 * scaled(COUNT));
    report("idmint new, from 10^7 IDs", (const char *[]){program, "new", "-n", lines.text, NULL},
           (const char *[]){program, "new", "-n", ten_lines.text, NULL});
    run_program(
        (const char *[]){program, "pool", "create", "p", "--min=1", "--max=1000000000000", NULL});
    report("idmint pool draw, from 10^7 values",
           (const char *[]){program, "pool", "draw", "p", "-n", lines.text, NULL},
           (const char *[]){program, "pool", "draw", "p", "-n", ten_lines.text, NULL});
    report_range("idmint shuffle, from all of 10^4", 10000);
    report_range("  from 10^7 of 2^32 + 1", (UINT64_C(1) << 32) + 1);
    report_range("  from 10^7 of 10^12", 1000000000000);
    return 0;
}
