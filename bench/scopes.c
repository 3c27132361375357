/* Scopes in SQLite, through the extension and through the library. */
#include "support/measure.h"

#include <err.h>
#include <limits.h>
#include <malloc.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>

enum { MANY = 1000000, FEW = 1000, ROUNDS = 21, DRAWS = 20 };

static sqlite3 *database;

static void check(int code)
{
    if (code != SQLITE_OK)
        errx(1, "%s", sqlite3_errmsg(database));
}

/* Gives the first column of the last row. */
static double query(const char *sql)
{
    sqlite3_stmt *statement;
    double result = 0;
    check(sqlite3_prepare_v2(database, sql, -1, &statement, NULL));
    while (sqlite3_step(statement) == SQLITE_ROW)
        result = sqlite3_column_double(statement, 0);
    check(sqlite3_finalize(statement));
    return result;
}

/* As long as a UUID, and in no order. */
#define SCOPE_FORMAT "%08x-0000-4000-8000-%012d"

typedef struct {
    const char *name;
    size_t scopes;     /* 0 for a pool that has none */
    idmint_pool *pool; /* for the library's draws */
    uint64_t draws;
} subject;

static const char *next_scope(subject *from)
{
    static char text[40];
    uint64_t number = from->draws++ * 7919 % from->scopes;
    snprintf(text, sizeof text, SCOPE_FORMAT, (unsigned)(number * 2654435761u), (int)number);
    return text;
}

static void draw_in_sql(void *context, size_t count)
{
    subject *from = context;
    sqlite3_stmt *statement;
    check(sqlite3_prepare_v2(database, "INSERT INTO orders VALUES (idmint_draw(?, ?))", -1,
                             &statement, NULL));
    sqlite3_bind_text(statement, 1, from->name, -1, SQLITE_STATIC);
    for (size_t i = 0; i < count; i++) {
        if (from->scopes)
            sqlite3_bind_text(statement, 2, next_scope(from), -1, SQLITE_TRANSIENT);
        sqlite3_step(statement);
        check(sqlite3_reset(statement));
    }
    sqlite3_finalize(statement);
}

static void draw_in_library(void *context, size_t count)
{
    subject *from = context;
    for (size_t i = 0; i < count; i++) {
        idmint_pool *scope = NULL;
        if (from->scopes)
            require(idmint_scope_open(&scope, from->pool, next_scope(from), 0, &bench_error));
        require(idmint_draw(scope ? scope : from->pool, &(int64_t){0}, &bench_error));
        require(idmint_pool_close(scope, &bench_error));
    }
}

static void ask_status(void *context, size_t count)
{
    idmint_pool_info info = IDMINT_POOL_INFO;
    for (size_t i = 0; i < count; i++)
        require(idmint_pool_status(((subject *)context)->pool, &info, &bench_error));
}

static double bytes_stored(void)
{
    return query("SELECT (page_count - freelist_count) * page_size "
                 "FROM pragma_page_count, pragma_freelist_count, pragma_page_size");
}

/* Gives the bytes that each scope takes. */
static double create(idmint_store *store, subject *made, int64_t max)
{
    idmint_pool_settings settings = IDMINT_POOL_SETTINGS(.scoped = made->scopes > 0);
    idmint_pool_options options = IDMINT_POOL_OPTIONS(.largest_block = 1);
    require(idmint_pool_create(store, made->name, 1, max, &settings, &bench_error));
    require(idmint_pool_open(&made->pool, store, made->name, &options, &bench_error));
    double before = bytes_stored();
    query("BEGIN");
    draw_in_sql(made, made->scopes);
    query("DELETE FROM orders");
    query("COMMIT");
    return made->scopes ? (bytes_stored() - before) / (double)made->scopes : 0;
}

static void report(const char *heading, void (*draw)(void *, size_t), subject pools[4])
{
    printf("%s\n", heading);
    work many = {"  a draw among a million scopes", draw, &pools[0], DRAWS};
    work plain = {"an unscoped one", draw, &pools[3], DRAWS};
    report_at_most(many, (work){"one among a thousand", draw, &pools[1], DRAWS}, ROUNDS, 1.3);
    report_at_most(many, plain, ROUNDS, 1.5);
    report_at_most((work){"  in a range of 10,000", draw, &pools[2], DRAWS}, plain, ROUNDS, 1.5);
}

int main(int argc, char **argv)
{
    char path[PATH_MAX], *message;
    snprintf(path, sizeof path, "%s/shop.db", bench_start(argc, argv, "Scopes in SQLite"));
    check(sqlite3_open(path, &database));
    check(sqlite3_enable_load_extension(database, 1));
    if (sqlite3_load_extension(database, BUILD_DIRECTORY "/lib/idmint_sqlite", NULL, &message))
        errx(1, "%s", message);
    query("CREATE TABLE orders (number INT)");
    idmint_store *store;
    require(idmint_store_open(&store, &(idmint_store_options)IDMINT_STORE_OPTIONS(.location = path),
                              &bench_error));
    subject pools[] = {{.name = "many", .scopes = scaled(MANY)},
                       {.name = "few", .scopes = scaled(FEW)},
                       {.name = "small", .scopes = scaled(FEW)},
                       {.name = "plain"}};
    create(store, &pools[1], 1000000);
    create(store, &pools[2], 10000);
    create(store, &pools[3], 1000000);
    /* With SQLite's own cache full, only idmint can add to the heap. */
    query("PRAGMA cache_size = 10");
    size_t heap = mallinfo2().uordblks;
    double bytes = create(store, &pools[0], 1000000);
    printf("bytes for a scope of 36 characters: %.0f (at most 200)\n", bytes);
    printf("growth of the heap while a connection served them all: %.0f kB\n",
           ((double)mallinfo2().uordblks - (double)heap) / 1000);
    query("PRAGMA cache_size = -2000");

    report("Committed inserts, with SQLite's default journal", draw_in_sql, pools);
    report("The library's draws", draw_in_library, pools);
    report_at_most((work){"  the status of a million scopes", ask_status, &pools[0], 200},
                   (work){"that of a thousand", ask_status, &pools[1], 200}, ROUNDS, 0);
    query("PRAGMA journal_mode = WAL");
    report("Committed inserts, with WAL", draw_in_sql, pools);
    for (size_t i = 0; i < sizeof pools / sizeof pools[0]; i++)
        require(idmint_pool_close(pools[i].pool, &bench_error));
    idmint_store_close(store);
    check(sqlite3_close(database));
    return 0;
}
