/* The SQLite store on a host's connection, inside the host's statements and transactions. */
#include "store/conformance.h"
#include "store/sqlite/borrowed.h"

#include <sqlite3.h>
#include <stdio.h>

static sqlite3 *host;
static char path[128];
static pool_image image;
static const pool_reference *const pool = &image.record.reference;

/* next() reserves an index, and first makes the pool if need be. */
static void next(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    (void)count, (void)arguments;
    reservation taken = {0};
    idmint_status status = CALL(reserve, pool, BETWEEN(1, 1), &taken);
    if (status == IDMINT_NOT_FOUND && (status = CALL(create, &image, POOL_NEW)) == IDMINT_OK)
        status = CALL(reserve, pool, BETWEEN(1, 1), &taken);
    if (status == IDMINT_OK)
        sqlite3_result_int64(call, (int64_t)taken.indices.items[0].first);
    else
        sqlite3_result_error(call, test_error.message, -1);
    reservation_free(&taken);
}

static void run_on(sqlite3 *database, const char *sql)
{
    if (sqlite3_exec(database, sql, NULL, NULL, NULL) != SQLITE_OK)
        fail_msg("%s: %s", sql, sqlite3_errmsg(database));
}

static int64_t answer(const char *sql)
{
    sqlite3_stmt *statement;
    if (sqlite3_prepare_v2(host, sql, -1, &statement, NULL) != SQLITE_OK ||
        sqlite3_step(statement) != SQLITE_ROW)
        fail_msg("%s: %s", sql, sqlite3_errmsg(host));
    int64_t found = sqlite3_column_int64(statement, 0);
    assert_int_equal(sqlite3_finalize(statement), SQLITE_OK);
    return found;
}

static int open_host(void **state)
{
    (void)state;
    snprintf(path, sizeof path, "%s/shop.db", scratch_directory());
    assert_int_equal(sqlite3_open(path, &host), SQLITE_OK);
    assert_int_equal(sqlite3_create_function(host, "next", 0, SQLITE_UTF8, NULL, next, NULL, NULL),
                     SQLITE_OK);
    run_on(host,
           "PRAGMA synchronous = OFF; CREATE TABLE t (number INT UNIQUE DEFAULT (next()), note)");
    assert_ok(sqlite_borrow(&tested, host, &test_error));
    image = new_image(1000);
    return 0;
}

/* SQLite refuses to close while a statement or blob is left. */
static int close_host(void **state)
{
    (void)state;
    assert_int_equal(sqlite3_close(host), SQLITE_OK);
    tested->operations->close(tested, false);
    return 0;
}

static uint64_t committed_cursor(void)
{
    link_to_store other = connect_to(path);
    store_connection *borrowed = tested;
    tested = other.connection;
    uint64_t cursor = cursor_of(pool);
    tested = borrowed;
    idmint_store_close(other.store);
    return cursor;
}

TEST(the_model_holds_in_and_out_of_a_transaction)
{
    compare_with_model(11, test_size(300));
    run_on(host, "BEGIN");
    compare_with_model(12, test_size(300));
    run_on(host, "COMMIT");
}

TEST(a_bare_select_commits_by_itself)
{
    assert_int_equal(answer("SELECT next()"), 0);
    assert_int_equal(answer("SELECT next() FROM sqlite_master"), 1);
    assert_int_equal(committed_cursor(), 2);
}

TEST(a_default_draws_inside_its_insert)
{
    run_on(host, "INSERT INTO t (note) VALUES (1), (2), (3), (4)");
    exclude(pool, (exclusion){.indices = INDICES(4, 6)});
    give_back(pool, RUNS({1, 2}));
    run_on(host, "DELETE FROM t; INSERT INTO t (note) VALUES (1), (2), (3), (4)");
    assert_int_equal(answer("SELECT group_concat(number, '') FROM t"), 1257);
    assert_int_equal(committed_cursor(), 8);
}

TEST(a_rollback_takes_everything_back)
{
    run_on(host, "BEGIN; SELECT next(); ROLLBACK");
    assert_int_equal(answer("SELECT count(*) FROM sqlite_master WHERE name LIKE 'idmint%'"), 0);
    assert_int_equal(answer("SELECT next()"), 0);

    run_on(host, "SAVEPOINT first");
    extend(pool, (idmint_range){1001, 2000}, (index_list){0});
    uint64_t undone = record_of(pool).revision;
    exclude(pool, (exclusion){.indices = INDICES(1)});
    assert_int_equal(answer("SELECT next()"), 2);
    run_on(host, "ROLLBACK TO first; RELEASE first");
    assert_int_equal(answer("SELECT next()"), 1);
    extend(pool, (idmint_range){1001, 3000}, (index_list){0});
    assert_int_not_equal(record_of(pool).revision, undone);
}

TEST(a_commit_that_fails_gives_no_index)
{
    sqlite3 *reader;
    reservation taken;
    assert_ok(CALL(create, &image, POOL_NEW));
    assert_int_equal(sqlite3_open(path, &reader), SQLITE_OK);
    run_on(reader, "BEGIN; SELECT * FROM t");
    assert_fails(CALL(reserve, pool, BETWEEN(1, 1), &taken), IDMINT_UNAVAILABLE, "busy");
    assert_int_equal(taken.indices.total, 0);
    assert_int_equal(sqlite_take_failure(tested), SQLITE_BUSY);
    assert_int_equal(sqlite_take_failure(tested), 0);
    assert_int_equal(sqlite3_close(reader), SQLITE_OK);
    assert_int_equal(answer("SELECT next()"), 0);

    run_on(host, "PRAGMA query_only = ON");
    assert_fails(CALL(reserve, pool, BETWEEN(1, 1), &taken), IDMINT_SYSTEM, "readonly");
    assert_int_equal(cursor_of(pool), 1);
}

TEST(pools_outlast_a_vacuum_and_are_not_hidden_by_temporary_tables)
{
    assert_int_equal(answer("SELECT next()"), 0);
    exclude(pool, (exclusion){.indices = INDICES(1)});
    run_on(host, "VACUUM; CREATE TEMP TABLE idmint_heads (x); CREATE TEMP TABLE idmint_pages (x)");
    assert_int_equal(answer("SELECT next()"), 2);
    assert_ok(CALL(forget, pool->name));
    assert_int_equal(answer("SELECT count(*) FROM main.idmint_pages"), 0);
}

int main(void)
{
    struct CMUnitTest tests[] = {
        cmocka_unit_test(the_model_holds_in_and_out_of_a_transaction),
        cmocka_unit_test(a_bare_select_commits_by_itself),
        cmocka_unit_test(a_default_draws_inside_its_insert),
        cmocka_unit_test(a_rollback_takes_everything_back),
        cmocka_unit_test(a_commit_that_fails_gives_no_index),
        cmocka_unit_test(pools_outlast_a_vacuum_and_are_not_hidden_by_temporary_tables),
    };
    for (size_t i = 0; i < sizeof tests / sizeof tests[0]; i++) {
        tests[i].setup_func = open_host;
        tests[i].teardown_func = close_host;
    }
    return cmocka_run_group_tests(tests, NULL, NULL);
}
