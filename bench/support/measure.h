/* Timing one piece of work against another, in the same run. */
#ifndef IDMINT_BENCH_MEASURE_H
#define IDMINT_BENCH_MEASURE_H

#include <idmint.h>

#define IDMINT_PROGRAM BUILD_DIRECTORY "/bin/idmint"

/* Reads "--size FACTOR", prints the heading, and points $IDMINT_STATE at a directory that is
 * removed at exit, which it returns. */
const char *bench_start(int argc, char **argv, const char *heading);
/* A count times the size factor; at least 1. */
size_t scaled(size_t count);

/* Ends the benchmark unless the call gave IDMINT_OK. Pass &bench_error to the call. */
extern idmint_error bench_error;
void require(idmint_status status);

typedef struct {
    const char *name;
    void (*run)(void *context, size_t count); /* does the work `count` times */
    void *context;
    size_t count; /* for one round, before scaling */
} work;

typedef struct {
    double ours, theirs; /* nanoseconds for one piece of work */
    double ratio;        /* ours over theirs */
} comparison;

/* Runs the two in turns, so that both meet the same noise, and gives the medians. */
comparison compare(work ours, work theirs, int rounds);

/* Compares and prints a row, with whether the target held; 0 means that there is none. */
void report_at_most(work ours, work theirs, int rounds, double target);

/* Runs a program with its output thrown away, and gives its peak memory in bytes. */
size_t run_program(const char *const *argv);
/* As work, whose context is the argv. */
void run_programs(void *argv, size_t count);

double seconds_now(void);

#endif
