/* idmint, through its shared library, and libuuid. */
#include <err.h>
#include <idmint.h>
#include <stdio.h>
#include <time.h>
#include <uuid/uuid.h>

enum { BATCH = 1024, BATCHES = 10, ID_LENGTH = 16 };

static idmint_generator *generator;
static idmint_permutation *permutation;
static idmint_error failure;
static char ids[BATCH * ID_LENGTH + 1], uuids[BATCH][UUID_STR_LEN];

static void require(idmint_status status)
{
    if (status != IDMINT_OK)
        errx(1, "%s", failure.message);
}

static void make_singly(void)
{
    for (size_t i = 0; i < BATCH; i++)
        require(idmint_new(generator, ids + i * ID_LENGTH, ID_LENGTH + 1, &failure));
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
        require(idmint_parse(layout, ids + i * ID_LENGTH, ID_LENGTH, &fields, &failure));
}

static void permute(void)
{
    static int64_t values[BATCH];
    static uint64_t first;
    first = (first + BATCH) % (1000000 - BATCH);
    require(idmint_permutation_run(permutation, first, BATCH, values, &failure));
}

static void make_uuids(void)
{
    uuid_t uuid;
    for (size_t i = 0; i < BATCH; i++) {
        uuid_generate_random(uuid);
        uuid_unparse_lower(uuid, uuids[i]);
    }
}

static void parse_uuids(void)
{
    uuid_t uuid;
    for (size_t i = 0; i < BATCH; i++)
        if (uuid_parse(uuids[i], uuid) != 0)
            errx(1, "libuuid refused %s", uuids[i]);
}

static void report(const char *task, const char *peer, void (*batch)(void), int batches)
{
    struct timespec start, end;
    batch();
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (int i = 0; i < batches; i++)
        batch();
    clock_gettime(CLOCK_MONOTONIC, &end);
    double took = (double)(end.tv_sec - start.tv_sec) * 1e9 + (double)(end.tv_nsec - start.tv_nsec);
    printf("%s\t%s\t%f\n", task, peer, took / batches / BATCH);
}

int main(void)
{
    static const uint8_t key[IDMINT_KEY_SIZE];
    idmint_generator_options options = IDMINT_GENERATOR_OPTIONS(.layout = "16");
    require(idmint_generator_open(&generator, &options, &failure));
    require(idmint_permutation_open(&permutation, key, 1, 1000000, &failure));
    while (getchar() != EOF) {
        report("one", "libuuid", make_uuids, 1);
        report("parse", "libuuid", parse_uuids, 1);
        report("permute", "idmint", permute, BATCHES);
        report("one", "idmint", make_singly, BATCHES);
        report("batch", "idmint", make_batch, BATCHES * 10);
        report("parse", "idmint", parse_ids, BATCHES);
        putchar('\n');
        fflush(stdout);
    }
    idmint_permutation_close(permutation);
    idmint_generator_close(generator);
    return 0;
}
