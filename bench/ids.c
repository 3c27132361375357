/* Making and parsing IDs, against reading the clock; and other layouts against the default. */
#include "support/measure.h"

#include <string.h>
#include <time.h>

enum { ROUNDS = 101, BATCH = 1000 };

typedef struct {
    idmint_generator *generator;
    char ids[BATCH * IDMINT_ID_SIZE];
} subject;

static void read_clock(void *context, size_t count)
{
    (void)context;
    struct timespec now;
    for (size_t i = 0; i < count; i++)
        clock_gettime(CLOCK_REALTIME, &now);
}

static void make_singly(void *context, size_t count)
{
    subject *tested = context;
    char id[IDMINT_ID_SIZE];
    for (size_t i = 0; i < count; i++) {
        idmint_status status = idmint_new(tested->generator, id, sizeof id, &bench_error);
        if (status != IDMINT_OK)
            require(status);
    }
}

/* A thread remembers the tick of one generator, so each of these is made as a tick's first. */
static void make_firsts(void *context, size_t count)
{
    idmint_generator **pair = context;
    char id[IDMINT_ID_SIZE];
    for (size_t i = 0; i < count; i++) {
        idmint_status status = idmint_new(pair[i % 2], id, sizeof id, &bench_error);
        if (status != IDMINT_OK)
            require(status);
    }
}

static void make_batches(void *context, size_t count)
{
    subject *tested = context;
    for (size_t done = 0; done < count; done += BATCH)
        require(idmint_new_many(tested->generator, tested->ids, sizeof tested->ids,
                                count - done < BATCH ? count - done : BATCH, &bench_error));
}

static void parse(void *context, size_t count)
{
    subject *tested = context;
    const idmint_layout *layout = idmint_generator_layout(tested->generator);
    size_t length = idmint_layout_length(layout);
    const char *id = tested->ids, *end = tested->ids + BATCH * length;
    idmint_fields fields;
    for (size_t i = 0; i < count; i++) {
        idmint_status status = idmint_parse(layout, id, length, &fields, &bench_error);
        if (status != IDMINT_OK)
            require(status);
        id = id + length < end ? id + length : tested->ids;
    }
}

/* The mark is a file in the benchmark's own directory, so the syncs are in the figures. */
static void open_subject(subject *tested, const char *layout)
{
    idmint_generator_options options = IDMINT_GENERATOR_OPTIONS(.layout = layout);
    require(idmint_generator_open(&tested->generator, &options, &bench_error));
    make_batches(tested, BATCH);
}

static void report_coarse_clock(subject *standard)
{
    static subject coarse;
    idmint_generator_options options = IDMINT_GENERATOR_OPTIONS(.coarse_clock = true);
    require(idmint_generator_open(&coarse.generator, &options, &bench_error));
    report_at_most((work){"an ID on the coarse clock", make_singly, &coarse, 50000},
                   (work){"on the exact clock", make_singly, standard, 50000}, ROUNDS, 0);
    idmint_generator_close(coarse.generator);
}

/* Batches come last: they can outrun the clock, which would spare later IDs some work. */
static const struct {
    const char *name;
    void (*run)(void *context, size_t count);
    size_t count;
    double target;
} jobs[] = {{"one ID a call", make_singly, 50000, 1.5},
            {"parsing a plain ID", parse, 200000, 0.35},
            {"an ID in a batch", make_batches, 1000000, 0}};

static const char *const layouts[] = {"16", "spoken", "public,prefix=cus_"};

enum { LAYOUT_COUNT = sizeof layouts / sizeof layouts[0] };

int main(int argc, char **argv)
{
    bench_start(argc, argv, "IDs");
    const char *new_id[] = {IDMINT_PROGRAM, "new", NULL}, *nothing[] = {"/bin/true", NULL};
    report_at_most((work){"idmint new, whole process", run_programs, new_id, 4},
                   (work){"/bin/true", run_programs, nothing, 4}, scaled(ROUNDS) > 9 ? ROUNDS : 3,
                   4);

    static subject standard, others[LAYOUT_COUNT];
    open_subject(&standard, NULL);
    for (size_t i = 0; i < LAYOUT_COUNT; i++)
        open_subject(&others[i], layouts[i]);

    idmint_generator *pair[] = {standard.generator, NULL};
    require(idmint_generator_open(&pair[1], NULL, &bench_error));
    work clock = {"clock_gettime", read_clock, NULL, 50000};
    report_at_most((work){"the first ID of a tick", make_firsts, pair, 50000}, clock, ROUNDS, 0);
    idmint_generator_close(pair[1]);
    report_coarse_clock(&standard);

    for (size_t j = 0; j < sizeof jobs / sizeof jobs[0]; j++) {
        work ours = {jobs[j].name, jobs[j].run, &standard, jobs[j].count};
        report_at_most(ours, clock, ROUNDS, jobs[j].target);
        ours.name = "the default layout";
        for (size_t i = 0; i < LAYOUT_COUNT; i++) {
            char name[64] = "  in ";
            strncat(name, layouts[i], sizeof name - sizeof "  in ");
            report_at_most((work){name, jobs[j].run, &others[i], jobs[j].count}, ours, ROUNDS, 2);
        }
    }
    idmint_generator_close(standard.generator);
    for (size_t i = 0; i < LAYOUT_COUNT; i++)
        idmint_generator_close(others[i].generator);
    return 0;
}
