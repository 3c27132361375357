/* Commands at a size and at ten times that, to show that cost and memory stay flat. */
#include "support/measure.h"

#include <inttypes.h>
#include <stdio.h>

enum { ROUNDS = 3, COUNT = 10000000 };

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
    return 0;
}
