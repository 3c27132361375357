/* Drawing a code against drawing its bare number, in an SQLite store; and hiding and reading. */
#include "support/measure.h"

#include <stdio.h>
#include <string.h>

/* A round is longer than a block, so that each one pays for a sync. */
enum { ROUND = 5000000, ROUNDS = 5 };

static const uint8_t key[IDMINT_KEY_SIZE] = "a benchmark key";
static char code[IDMINT_CODE_SIZE];
static int64_t number;

static void draw_numbers(void *pool, size_t count)
{
    for (size_t done = 0; done < count; done++)
        if (idmint_draw(pool, &number, &bench_error) != IDMINT_OK)
            require(bench_error.status);
}

static void draw_codes(void *pool, size_t count)
{
    for (size_t done = 0; done < count; done++)
        if (idmint_draw_code(pool, code, sizeof code, &bench_error) != IDMINT_OK)
            require(bench_error.status);
}

static void report_draws(idmint_store *store, const char *format)
{
    idmint_pool *pool;
    require(idmint_code_pool_create(store, "codes", format, NULL, NULL, &bench_error));
    require(idmint_pool_open(&pool, store, "codes", NULL, &bench_error));
    report_at_most((work){format, draw_codes, pool, ROUND},
                   (work){"a bare draw from that pool", draw_numbers, pool, ROUND}, ROUNDS, 2);
    require(idmint_pool_close(pool, &bench_error));
    require(idmint_pool_forget(store, "codes", &bench_error));
}

static void hide(void *hider, size_t count)
{
    for (size_t done = 0; done < count; done++)
        require(idmint_hide(hider, (int64_t)done, code, sizeof code, &bench_error));
}

static void reveal(void *hider, size_t count)
{
    for (size_t done = 0; done < count; done++)
        require(idmint_reveal(hider, code, strlen(code), &number, &bench_error));
}

int main(int argc, char **argv)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/pools.db", bench_start(argc, argv, "Codes"));
    idmint_store *store;
    require(idmint_store_open(&store, &(idmint_store_options)IDMINT_STORE_OPTIONS(.location = path),
                              &bench_error));
    report_draws(store, "########,check=luhn");
    report_draws(store, "INV-#########");
    report_draws(store, "cus_********,lower");
    report_draws(store, "GIFT-****-****-???\?-???,check");
    idmint_store_close(store);

    idmint_hider *hider;
    require(idmint_hider_open(&hider, "cus_********,lower", key, &bench_error));
    require(idmint_hide(hider, 42, code, sizeof code, &bench_error));
    report_at_most((work){"revealing a key", reveal, hider, 200000},
                   (work){"hiding one", hide, hider, 200000}, ROUNDS, 0);
    idmint_hider_close(hider);
    return 0;
}
