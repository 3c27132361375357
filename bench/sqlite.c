/* The SQLite extension's functions as column defaults, against a plain insert. */
#include "support/measure.h"

#include <err.h>
#include <limits.h>
#include <sqlite3.h>
#include <stdio.h>

enum { ROWS = 20000, ROUNDS = 21 };

static sqlite3 *database;

static void check(int code)
{
    if (code != SQLITE_OK)
        errx(1, "%s", sqlite3_errmsg(database));
}

static void execute(const char *script)
{
    check(sqlite3_exec(database, script, NULL, NULL, NULL));
}

static void repeat(void *sql, size_t count)
{
    sqlite3_stmt *statement;
    check(sqlite3_prepare_v2(database, sql, -1, &statement, NULL));
    for (size_t i = 0; i < count; i++) {
        sqlite3_step(statement);
        check(sqlite3_reset(statement));
    }
    sqlite3_finalize(statement);
}

/* The rollback keeps the disk out of the figure, and has each round start from the same tables.
 * It leaves a gap, so the pools must have room for all rounds. */
static void repeat_in_transaction(void *sql, size_t count)
{
    execute("BEGIN");
    repeat(sql, count);
    execute("ROLLBACK");
}

static work in_transaction(const char *name, const char *sql)
{
    return (work){name, repeat_in_transaction, (void *)sql, ROWS};
}

static void open_database(const char *directory)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/shop.db", directory);
    check(sqlite3_open(path, &database));
    check(sqlite3_enable_load_extension(database, 1));
    char *message;
    if (sqlite3_load_extension(database, BUILD_DIRECTORY "/lib/idmint_sqlite", NULL, &message))
        errx(1, "%s", message);
    execute("PRAGMA journal_mode = WAL;"
            "SELECT idmint_pool_create('million', 1, 1000000);"
            "SELECT idmint_pool_create('adopted', 1, 1000000);"
            "SELECT idmint_pool_create('unique', 1, 1000000000);"
            "CREATE TABLE plain_unique (number INT UNIQUE DEFAULT (abs(random() % 1000000000000)), "
            "name TEXT);"
            "CREATE TABLE plain (number INT DEFAULT 123456, name TEXT);"
            "CREATE TABLE drawn (number INT UNIQUE DEFAULT (idmint_draw('unique')), name TEXT);"
            "CREATE TABLE minted (id TEXT DEFAULT (idmint_new()), name TEXT);");
    char *exclusion = sqlite3_mprintf(
        "WITH RECURSIVE live (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM live LIMIT %lld) "
        "SELECT idmint_exclude('adopted', json_group_array(n)) FROM live",
        (long long)scaled(300000));
    execute(exclusion);
    sqlite3_free(exclusion);
}

int main(int argc, char **argv)
{
    open_database(bench_start(argc, argv, "The SQLite extension, one statement a row"));
    const char *plain_sql = "INSERT INTO plain (name) VALUES ('Ada Lovelace')";
    const char *drawn_sql = "INSERT INTO drawn (name) VALUES ('Ada Lovelace')";
    const char *unique_sql = "INSERT OR IGNORE INTO plain_unique (name) VALUES ('Ada Lovelace')";
    work plain = in_transaction("a plain insert", plain_sql);
    report_at_most(
        in_transaction("a draw inside a transaction, range 10^6", "SELECT idmint_draw('million')"),
        plain, ROUNDS, 4);
    report_at_most(
        in_transaction("  with 30% of the values excluded", "SELECT idmint_draw('adopted')"), plain,
        ROUNDS, 4);
    report_at_most(in_transaction("an insert with a drawn default, unique", drawn_sql),
                   in_transaction("one with a random number", unique_sql), ROUNDS, 0);
    report_at_most(in_transaction("an insert with an ID as its default",
                                  "INSERT INTO minted (name) VALUES ('Ada Lovelace')"),
                   plain, ROUNDS, 0);
    report_at_most((work){"a committed insert with a drawn default", repeat, (void *)drawn_sql, 20},
                   (work){"a committed plain one", repeat, (void *)unique_sql, 20}, ROUNDS, 1.25);
    check(sqlite3_close(database));
    return 0;
}
