#include "support/arguments.h"
#include "support/state.h"

#include <errno.h>
#include <ftw.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { BATCH = 1000 };

#define SECONDS_EACH 0.5
#define POOL_MAX INT64_C(999999999999)

static const struct poptOption options[] = {MORE_OPTIONS(layout_options), POPT_TABLEEND};

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* Makes BATCH of something, in one call or in as many. */
typedef idmint_status batch_maker(void *subject, bool singly, idmint_error *error);

static idmint_status print_rates(batch_maker *make, void *subject, idmint_error *error)
{
    for (int singly = 1; singly >= 0; singly--) {
        double start = seconds_now(), elapsed, made = 0;
        do {
            idmint_status status = make(subject, singly, error);
            if (status != IDMINT_OK)
                return status;
            made += BATCH;
            elapsed = seconds_now() - start;
        } while (elapsed < SECONDS_EACH);
        printf("  %-12s%.0f a second\n", singly ? "one a call" : "in batches", made / elapsed);
    }
    return IDMINT_OK;
}

static idmint_status make_ids(void *generator, bool singly, idmint_error *error)
{
    static char ids[BATCH * IDMINT_ID_SIZE];
    if (!singly)
        return idmint_new_many(generator, ids, sizeof ids, BATCH, error);
    idmint_status status = IDMINT_OK;
    for (size_t i = 0; i < BATCH && status == IDMINT_OK; i++)
        status = idmint_new(generator, ids, sizeof ids, error);
    return status;
}

static idmint_status time_ids(idmint_generator *generator, idmint_error *error)
{
    char first[IDMINT_ID_SIZE], last[IDMINT_ID_SIZE];
    idmint_status status = idmint_new(generator, first, sizeof first, error);
    if (status != IDMINT_OK)
        return status;
    printf("IDs in layout %s\n", layout_text ? layout_text : "24");
    status = print_rates(make_ids, generator, error);
    if (status == IDMINT_OK)
        status = idmint_new(generator, last, sizeof last, error);
    if (status != IDMINT_OK)
        return status;
    idmint_layout_info layout = IDMINT_LAYOUT_INFO;
    idmint_layout_describe(idmint_generator_layout(generator), &layout);
    printf("  first       %s\n  last        %s\n  epoch       %s\n", first, last,
           time_text_of(layout.epoch).text);
    return IDMINT_OK;
}

static idmint_status draw_values(void *pool, bool singly, idmint_error *error)
{
    static int64_t values[BATCH];
    if (!singly)
        return idmint_draw_many(pool, values, BATCH, error);
    idmint_status status = IDMINT_OK;
    for (size_t i = 0; i < BATCH && status == IDMINT_OK; i++)
        status = idmint_draw(pool, values, error);
    return status;
}

static idmint_status time_values(idmint_pool *pool, idmint_error *error)
{
    int64_t first, last;
    printf("Values from a durable pool of 0 to %" PRId64 "\n", POOL_MAX);
    idmint_status status = idmint_draw(pool, &first, error);
    if (status == IDMINT_OK)
        status = print_rates(draw_values, pool, error);
    if (status == IDMINT_OK)
        status = idmint_draw(pool, &last, error);
    if (status == IDMINT_OK)
        printf("  first       %" PRId64 "\n  last        %" PRId64 "\n", first, last);
    return status;
}

static idmint_status time_pool_in(const char *path, idmint_error *error)
{
    idmint_store *store;
    idmint_store_options location = IDMINT_STORE_OPTIONS(.location = path);
    idmint_status status = idmint_store_open(&store, &location, error);
    if (status != IDMINT_OK)
        return status;
    idmint_pool *pool = NULL;
    status = idmint_pool_create(store, "speed", 0, POOL_MAX, NULL, error);
    if (status == IDMINT_OK)
        status = idmint_pool_open(&pool, store, "speed", NULL, error);
    if (status == IDMINT_OK)
        status = time_values(pool, error);
    idmint_pool_close(pool, NULL);
    idmint_store_close(store);
    return status;
}

static int remove_entry(const char *path, const struct stat *found, int kind, struct FTW *walk)
{
    (void)found, (void)kind, (void)walk;
    return remove(path);
}

static int time_pool(void)
{
    /* /tmp is often in memory, where a sync costs nothing. */
    const char *parent = getenv("TMPDIR");
    if (!parent || *parent != '/')
        parent = "/var/tmp";
    char directory[PATH_MAX], path[PATH_MAX + sizeof "/pools.db"];
    snprintf(directory, sizeof directory, "%s/idmint-speed-XXXXXX", parent);
    if (!mkdtemp(directory))
        return report_failure("cannot make a throw-away store in '%s': %s; set TMPDIR", parent,
                              strerror(errno));
    snprintf(path, sizeof path, "%s/pools.db", directory);
    /* The pool's witness goes with it. */
    setenv("IDMINT_STATE", directory, true);
    idmint_error error;
    int status = time_pool_in(path, &error) == IDMINT_OK ? EXIT_DONE : report_error(&error);
    if (nftw(directory, remove_entry, 4, FTW_DEPTH | FTW_PHYS) != 0)
        report_warning("cannot remove '%s': %s", directory, strerror(errno));
    return status;
}

static int run(int count, char **arguments)
{
    (void)count, (void)arguments;
    idmint_generator *generator;
    idmint_generator_options chosen =
        IDMINT_GENERATOR_OPTIONS(.layout = layout_text, .private_mark = true);
    idmint_error error;
    idmint_status status = idmint_generator_open(&generator, &chosen, &error);
    if (status == IDMINT_OK)
        status = time_ids(generator, &error);
    idmint_generator_close(generator);
    return status == IDMINT_OK ? time_pool() : report_error(&error);
}

const command speed_command = {
    .name = "speed",
    .usage = "[--layout L]",
    .summary = "Measure how many IDs and pool values one thread makes a second",
    .details = "It takes two seconds, with a mark and a store of its own, which it throws away.\n"
               "Do not use the IDs that it shows.\n",
    .examples = "  idmint speed\n"
                "  idmint speed --layout spoken\n",
    .options = options,
    .run = run,
};
