/* idmint in its default layout, through its shared library. */
#include <err.h>
#include <idmint.h>
#include <stdio.h>
#include <time.h>

enum { BATCH = 1024, BATCHES = 10 };

static idmint_generator *generator;
static idmint_permutation *permutation;
static idmint_error failure;
static char ids[BATCH * IDMINT_ID_SIZE];
static size_t length;

static void require(idmint_status status)
{
    if (status != IDMINT_OK)
        errx(1, "%s", failure.message);
}

static void make_singly(void)
{
    for (size_t i = 0; i < BATCH; i++)
        require(idmint_new(generator, ids + i * length, length + 1, &failure));
}

static void make_batch(void)
{
    require(idmint_new_many(generator, ids, sizeof ids, BATCH, &failure));
}

static void parse_ids(void)
{
    const idmint_layout *layout = idmint_generator_layout(generator);
    idmint_fields fields;
    for (size_t i = 0; i < BATCH; i++)
        require(idmint_parse(layout, ids + i * length, length, &fields, &failure));
}

static void permute(void)
{
    static int64_t values[BATCH];
    static uint64_t first;
    first = (first + BATCH) % (1000000 - BATCH);
    require(idmint_permutation_run(permutation, first, BATCH, values, &failure));
}

static void report(const char *task, void (*batch)(void), int batches)
{
    struct timespec start, end;
    batch();
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (int i = 0; i < batches; i++)
        batch();
    clock_gettime(CLOCK_MONOTONIC, &end);
    double took = (double)(end.tv_sec - start.tv_sec) * 1e9 + (double)(end.tv_nsec - start.tv_nsec);
    printf("%s\tidmint\t%f\n", task, took / batches / BATCH);
}

int main(void)
{
    static const uint8_t key[IDMINT_KEY_SIZE];
    require(idmint_generator_open(&generator, NULL, &failure));
    length = idmint_layout_length(idmint_generator_layout(generator));
    require(idmint_permutation_open(&permutation, key, 1, 1000000, &failure));
    while (getchar() != EOF) {
        report("permute", permute, BATCHES);
        report("one", make_singly, BATCHES);
        report("batch", make_batch, BATCHES * 10);
        report("parse", parse_ids, BATCHES);
        putchar('\n');
        fflush(stdout);
    }
    idmint_permutation_close(permutation);
    idmint_generator_close(generator);
    return 0;
}
