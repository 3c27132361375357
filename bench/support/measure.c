#include "support/measure.h"

#include <err.h>
#include <fcntl.h>
#include <ftw.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { MOST_ROUNDS = 101 };

idmint_error bench_error;
static double size_factor = 1;
/* On a disk, where /tmp may be in memory and make syncs free. */
static char directory[] = "/var/tmp/idmint-bench-XXXXXX";

static int remove_entry(const char *path, const struct stat *found, int kind, struct FTW *walk)
{
    (void)found, (void)kind, (void)walk;
    return remove(path);
}

static void remove_directory(void)
{
    nftw(directory, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

const char *bench_start(int argc, char **argv, const char *heading)
{
    if (argc > 1)
        size_factor = argc == 3 && strcmp(argv[1], "--size") == 0 ? strtod(argv[2], NULL) : 0;
    if (!(size_factor > 0))
        errx(2, "usage: %s [--size FACTOR]", argv[0]);
    if (!mkdtemp(directory))
        err(1, "%s", directory);
    atexit(remove_directory);
    setenv("IDMINT_STATE", directory, 1);
    unsetenv("IDMINT_STORE");
    setvbuf(stdout, NULL, _IOLBF, 0);
    printf("\n%s\n", heading);
    return directory;
}

size_t scaled(size_t count)
{
    size_t result = (size_t)((double)count * size_factor);
    return result ? result : 1;
}

void require(idmint_status status)
{
    if (status != IDMINT_OK)
        errx(1, "%s", bench_error.message);
}

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static double nanoseconds_each(work timed)
{
    size_t count = scaled(timed.count);
    double start = seconds_now();
    timed.run(timed.context, count);
    return (seconds_now() - start) * 1e9 / (double)count;
}

static int ascending(const void *left, const void *right)
{
    double difference = *(const double *)left - *(const double *)right;
    return (difference > 0) - (difference < 0);
}

static double median(double *values, int count)
{
    qsort(values, (size_t)count, sizeof *values, ascending);
    return values[count / 2];
}

comparison compare(work ours, work theirs, int rounds)
{
    double our_times[MOST_ROUNDS], their_times[MOST_ROUNDS], ratios[MOST_ROUNDS];
    if (rounds < 1 || rounds > MOST_ROUNDS)
        errx(1, "cannot run %d rounds", rounds);
    for (int i = 0; i < rounds; i++) {
        their_times[i] = nanoseconds_each(theirs);
        our_times[i] = nanoseconds_each(ours);
        ratios[i] = our_times[i] / their_times[i];
    }
    return (comparison){.ours = median(our_times, rounds),
                        .theirs = median(their_times, rounds),
                        .ratio = median(ratios, rounds)};
}

static void print_time(double nanoseconds)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    size_t unit = 0;
    for (; nanoseconds >= 1000 && unit < 3; unit++)
        nanoseconds /= 1000;
    printf("%6.2f %-2s", nanoseconds, units[unit]);
}

void report_at_most(work ours, work theirs, int rounds, double target)
{
    comparison found = compare(ours, theirs, rounds);
    printf("  %-44s ", ours.name);
    print_time(found.ours);
    printf(" %7.3f times %s (", found.ratio, theirs.name);
    print_time(found.theirs);
    printf(")");
    if (target > 0)
        printf("; target %g %s", target, found.ratio <= target ? "met" : "MISSED");
    printf("\n");
}

size_t run_program(const char *const *argv)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    pid_t child;
    int status = posix_spawnp(&child, argv[0], &actions, NULL, (char *const *)argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    struct rusage usage;
    if (status != 0 || wait4(child, &status, 0, &usage) != child || status != 0)
        errx(1, "%s failed", argv[0]);
    return (size_t)usage.ru_maxrss * 1024;
}

void run_programs(void *argv, size_t count)
{
    for (size_t i = 0; i < count; i++)
        run_program(argv);
}
