#include "power/scenarios.h"

#include "power/disk.h"
#include "support/ids.h"

#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { START = 1800000000, LAST_VALUE = (1 << 26) - 1 };

promises promised;

static char database[128];
static idmint_error error;

static void require(bool holds, const char *otherwise)
{
    if (!holds)
        report_breach(otherwise);
}

static void must(idmint_status status)
{
    require(status == IDMINT_OK, error.message);
}

static idmint_instant read_test_clock(void *context)
{
    (void)context;
    return (idmint_instant){promised.clock, 0};
}

static int64_t microseconds(idmint_instant time)
{
    return time.seconds * 1000000 + time.nanoseconds / 1000;
}

/* ---- IDs ---- */

static const idmint_generator_options id_options =
    IDMINT_GENERATOR_OPTIONS(.layout = "16", .clock = read_test_clock);

/* Each ID must lie above the one before. So a mark that went back is caught even where the random
 * field, or another host code, happens to keep the IDs apart. */
static idmint_state_info make_ids(int count)
{
    idmint_state_info state = IDMINT_STATE_INFO;
    idmint_generator *generator;
    idmint_status status = idmint_generator_open(&generator, &id_options, &error);
    if (status == IDMINT_REFUSED && promised.may_be_suspended)
        return state;
    must(status);
    must(idmint_generator_state(generator, &state, &error));
    for (int i = 0; i < count; i++) {
        char id[IDMINT_ID_SIZE];
        idmint_fields fields;
        must(idmint_new(generator, id, sizeof id, &error));
        must(idmint_parse(idmint_generator_layout(generator), id, strlen(id), &fields, &error));
        int64_t time = microseconds(fields.time), random = (int64_t)fields.random;
        require(time > promised.last_time ||
                    (time == promised.last_time && random > promised.last_random),
                "IDs went back, so they can repeat");
        promised.last_time = time;
        promised.last_random = random;
        if (state.claimed)
            promised.last_claimed_time = time;
        note_promise();
    }
    idmint_generator_close(generator);
    return state;
}

static void new_ids(void)
{
    make_ids(2);
}

static void pass_the_ceiling(void)
{
    promised.clock += 10;
    new_ids();
}

static void run_a_year_ahead(void)
{
    idmint_generator *generator;
    idmint_generator_options options = id_options;
    idmint_instant wrong = {promised.clock + 365 * DAY, 0};
    char id[IDMINT_ID_SIZE];
    options.clock = set_clock;
    options.clock_context = &wrong;
    must(idmint_generator_open(&generator, &options, &error));
    must(idmint_new(generator, id, sizeof id, &error));
    idmint_generator_close(generator);
}

static void reset(void)
{
    size_t count;
    promised.clock += 10;
    must(idmint_state_reset(&id_options, &count, &error));
    promised.was_reset |= count > 0;
    note_promise();
}

static void check_ids(void)
{
    promised.clock = START - HOUR;
    new_ids();
    require(!promised.was_reset || promised.last_time < (START + DAY) * INT64_C(1000000),
            "a reset was undone");
}

/* ---- Claims ---- */

static const idmint_claim_options claim_options =
    IDMINT_CLAIM_OPTIONS(.duration_milliseconds = HOUR * UINT64_C(1000), .clock = read_test_clock);

static idmint_store *open_store(void)
{
    idmint_store *store;
    must(idmint_store_open(&store, NULL, &error));
    return store;
}

static void claim(void)
{
    idmint_store *store = open_store();
    idmint_claim_info info = IDMINT_CLAIM_INFO;
    promised.clock += 10;
    promised.is_released = false;
    must(idmint_host_claim(store, &claim_options, &info, &error));
    promised.claimed_until = microseconds(info.until);
    promised.may_be_suspended = false;
    note_promise();
    idmint_store_close(store);
}

static void release_claim(void)
{
    idmint_store *store = open_store();
    promised.claimed_until = 0;
    promised.may_be_suspended = true;
    idmint_status status = idmint_host_release(store, &claim_options, &error);
    /* A process that was killed may have done it. */
    if (status != IDMINT_NOT_FOUND) {
        must(status);
        promised.may_be_suspended = false;
        promised.is_released = true;
        note_promise();
    }
    idmint_store_close(store);
}

static void note_latest_end(void *context, const idmint_claim_info *info)
{
    int64_t *end = context;
    if (microseconds(info->until) > *end)
        *end = microseconds(info->until);
}

/* The store gives a code to another host from the end of its span on. */
static void check_claims(void)
{
    promised.clock = START - HOUR;
    idmint_state_info state = make_ids(2);
    int64_t usable_until = state.claimed ? microseconds(state.claimed_until) : 0, stored_until = 0;
    idmint_store *store = open_store();
    must(idmint_host_list(store, &claim_options, note_latest_end, &stored_until, &error));
    idmint_store_close(store);
    require(usable_until <= stored_until &&
                (!promised.last_claimed_time || promised.last_claimed_time < stored_until),
            "the store would give another host a span that this one uses");
    require(usable_until >= promised.claimed_until, "a claim was lost");
    require(!promised.is_released || !state.claimed, "a released claim came back");
    claim();
    new_ids();
}

/* ---- Pools ---- */

static const uint8_t key[IDMINT_KEY_SIZE] = {1};
static idmint_permutation *order;

static void create_pool(void)
{
    idmint_store *store = open_store();
    idmint_pool_settings settings = IDMINT_POOL_SETTINGS(.key = key);
    idmint_status status = idmint_pool_create(store, "p", 0, LAST_VALUE, &settings, &error);
    if (status != IDMINT_EXISTS) {
        must(status);
        require(!promised.has_pool, "a pool was lost");
        promised.has_pool = true;
        note_promise();
    }
    idmint_store_close(store);
}

static void take(const int64_t *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint64_t position;
        must(idmint_permutation_index(order, values[i], &position, &error));
        require(position < 64, "the pool has skipped more than was ever reserved");
        require(!(promised.taken >> position & 1), "a value that was taken was issued");
        promised.taken |= UINT64_C(1) << position;
    }
    promised.has_pool = true;
    note_promise();
}

/* Does nothing if the pool is yet to be made, or is retired. */
static void with_pool(void (*work)(idmint_pool *pool, uint64_t remaining))
{
    idmint_store *store = open_store();
    idmint_pool *pool;
    idmint_pool_options options = IDMINT_POOL_OPTIONS(.largest_block = 4);
    idmint_status status = idmint_pool_open(&pool, store, "p", &options, &error);
    if (status != IDMINT_NOT_FOUND || promised.has_pool) {
        idmint_pool_info info = IDMINT_POOL_INFO;
        must(status);
        must(idmint_pool_status(pool, &info, &error));
        require(info.retired || !promised.is_retired, "a retired pool came back");
        if (!info.retired)
            work(pool, info.remaining);
        must(idmint_pool_close(pool, &error));
    }
    idmint_store_close(store);
}

static void draw_past_all_taken(idmint_pool *pool, uint64_t remaining)
{
    int64_t values[32];
    size_t count = remaining < 32 ? remaining : 32;
    must(idmint_draw_many(pool, values, count, &error));
    take(values, count);
}

static void draw_one(idmint_pool *pool, uint64_t remaining)
{
    int64_t value;
    if (remaining == 0)
        return;
    must(idmint_draw(pool, &value, &error));
    take(&value, 1);
}

/* Unlike a handle's block, a batch has a size that does not depend on timing. */
static void draw_part_of_batch(idmint_pool *pool, uint64_t remaining)
{
    (void)remaining;
    idmint_batch *batch;
    int64_t values[2];
    must(idmint_batch_open(&batch, pool, 6, &error));
    must(idmint_batch_read(batch, values, 2, &error));
    take(values, 2);
    must(idmint_batch_close(batch, 2, &error));
}

/* A released value is drawn only when no fresh one is left. */
static void use_up_and_release(idmint_pool *pool, uint64_t remaining)
{
    if (remaining > 1) {
        idmint_batch *batch;
        must(idmint_batch_open(&batch, pool, remaining, &error));
        promised.taken = UINT64_MAX;
        note_promise();
        must(idmint_batch_close(batch, remaining, &error));
    }
    int64_t first;
    must(idmint_permutation_value(order, 0, &first, &error));
    promised.taken &= ~UINT64_C(1);
    if (remaining != 1)
        must(idmint_pool_release(pool, &first, 1, &error));
}

static void exclude_one(idmint_pool *pool, uint64_t remaining)
{
    (void)remaining;
    int64_t value;
    must(idmint_permutation_value(order, 20, &value, &error));
    must(idmint_pool_exclude(pool, &value, 1, NULL, NULL, &error));
    promised.taken |= UINT64_C(1) << 20;
    note_promise();
}

static void reserve(void)
{
    with_pool(draw_one);
}

static void give_back(void)
{
    with_pool(draw_part_of_batch);
}

static void release_value(void)
{
    with_pool(use_up_and_release);
}

static void exclude(void)
{
    with_pool(exclude_one);
}

/* From its first byte on, the dump may be on its way to another store. */
static bool receive_dump(void *context, const char *data, size_t size)
{
    (void)context, (void)data, (void)size;
    promised.is_retired = true;
    note_promise();
    return true;
}

static void retire(void)
{
    idmint_store *store = open_store();
    must(idmint_pool_dump(store, "p", true, receive_dump, NULL, &error));
    idmint_store_close(store);
}

static void check_pool(void)
{
    if (!promised.has_pool)
        create_pool();
    with_pool(draw_past_all_taken);
}

/* ---- The SQLite extension ---- */

int sqlite3_idmintsqlite_init(sqlite3 *connection, char **message,
                              const sqlite3_api_routines *routines);

static sqlite3 *drawing;
static const char *settings, *draw_query;

static int read_integer(void *out, int count, char **texts, char **names)
{
    (void)count, (void)names;
    *(int64_t *)out = texts[0] ? strtoll(texts[0], NULL, 10) : 0;
    return 0;
}

static int64_t run_sql(const char *script)
{
    int64_t last = 0;
    if (!drawing && sqlite3_open(database, &drawing) == SQLITE_OK)
        sqlite3_exec(drawing, settings, NULL, NULL, NULL);
    if (sqlite3_exec(drawing, script, read_integer, &last, NULL) != SQLITE_OK)
        report_breach(sqlite3_errmsg(drawing));
    return last;
}

static void disconnect(void)
{
    sqlite3_close(drawing);
    drawing = NULL;
}

static void show(int64_t value)
{
    for (int64_t i = 0; i < promised.shown_count; i++)
        require(promised.shown[i] != value, "SQL drew a value again");
    promised.shown[promised.shown_count++] = value;
    note_promise();
}

static void draw_in_sql(void)
{
    show(run_sql(draw_query));
}

static void draw_and_roll_back(void)
{
    run_sql("BEGIN");
    for (int i = 0; i < 6; i++)
        show(run_sql(draw_query));
    run_sql("ROLLBACK");
}

static void draw_and_commit(void)
{
    run_sql("BEGIN");
    int64_t value = run_sql(draw_query);
    run_sql("COMMIT");
    show(value);
}

static void commit_thrice(void)
{
    for (int i = 0; i < 3; i++)
        draw_and_commit();
}

static void check_sql(void)
{
    /* A torn witness cannot tell which released values were drawn, so all may be gone. */
    int64_t count = run_sql("BEGIN; SELECT min(ifnull(remaining, 12), 12) FROM idmint_pools");
    for (int i = 0; i < count; i++)
        show(run_sql(draw_query));
    disconnect();
}

/* A restart that loses nothing from the disk, after 100 quick commits and then `ending`. */
static void restart(const char *scope, int size, action *ending, int64_t most_lost,
                    int64_t setbacks)
{
    char script[256];
    snprintf(script, sizeof script, "SELECT idmint_pool_create('q', 1, %d%s)", size,
             *scope ? ", 'scoped'" : "");
    run_sql(script);
    snprintf(script, sizeof script, "SELECT idmint_draw('q'%s)", scope);
    draw_query = script;
    for (int i = 0; i < 100; i++)
        run_sql(script);
    if (ending)
        ending();
    sqlite3 *killed = drawing;
    drawing = NULL;
    disk.boot++;
    run_sql(script);
    snprintf(script, sizeof script, "SELECT %d - 102 - idmint_remaining('q'%s)", size, scope);
    require(run_sql(script) <= most_lost, "a restart cost too many values");
    require(run_sql("SELECT setbacks FROM idmint_pools") == setbacks, "a restart was a setback");
    sqlite3_close(killed);
    run_sql("SELECT idmint_pool_drop('q', true)");
}

static void draw_later(void)
{
    promised.clock += 10;
    run_sql(draw_query);
}

static void draw_and_disconnect(void)
{
    run_sql(draw_query);
    disconnect();
}

static void tear_witness(void)
{
    char path[sizeof database + 16];
    snprintf(path, sizeof path, "%s-idmint-q", database);
    require(truncate(path, 200) == 0, "there is no witness");
}

static void prepare_sql(const char *name)
{
    bool is_scoped = strstr(name, "scopes");
    const char *scope = is_scoped ? ", 7" : "";
    sqlite3_auto_extension((void (*)(void))sqlite3_idmintsqlite_init);
    if (is_scoped || strstr(name, "wal")) {
        restart(scope, 1000000, draw_and_disconnect, 0, 0);
        restart(scope, 1000000, draw_later, 0, 0);
        restart(scope, 1000000, NULL, is_scoped ? 0 : 300, is_scoped);
        restart(scope, 1000, NULL, 3, is_scoped);
        restart(scope, 1000000, tear_witness, 300, 1);
    }
    draw_query = is_scoped ? "SELECT idmint_draw('p', 7)" : "SELECT idmint_draw('p')";
    run_sql(is_scoped ? "SELECT idmint_pool_create('p', 1, 1000000, 'scoped')"
                      : "SELECT idmint_pool_create('p', 1, 1000)");
    if (strstr(name, "released"))
        run_sql("CREATE TEMP TABLE t AS WITH s (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s "
                "LIMIT 1000) SELECT n, idmint_draw('p') FROM s;"
                "SELECT idmint_release('p', n) FROM t WHERE n <= 40");
    disconnect();
}

/* ---- Scenarios ---- */

#define CLAIMING                                                                                   \
    new_ids, check_claims,                                                                         \
    {                                                                                              \
        claim, new_ids, claim, pass_the_ceiling, release_claim                                     \
    }
#define DRAWING                                                                                    \
    reserve, check_pool,                                                                           \
    {                                                                                              \
        create_pool, exclude, reserve, give_back, release_value, reserve, retire                   \
    }

static const scenario scenarios[] = {
    {"mark", ROLLBACK, new_ids, check_ids, {new_ids, pass_the_ceiling, pass_the_ceiling}},
    {"reset", ROLLBACK, new_ids, check_ids, {new_ids, run_a_year_ahead, reset, pass_the_ceiling}},
    {"claim", ROLLBACK, CLAIMING},
    {"claim-wal", WAL_KEPT_OPEN, CLAIMING},
    {"pool", ROLLBACK, DRAWING},
    {"pool-wal", WAL, DRAWING},
    {"pool-wal-kept-open", WAL_KEPT_OPEN, DRAWING},
    {"sql", ROLLBACK, draw_in_sql, check_sql, {draw_and_roll_back, draw_in_sql}},
    {"sql-wal", WAL, draw_in_sql, check_sql, {draw_in_sql, draw_and_commit, draw_and_roll_back}},
    {"sql-scopes",
     WAL,
     draw_in_sql,
     check_sql,
     {draw_in_sql, commit_thrice, commit_thrice, commit_thrice, commit_thrice, commit_thrice,
      commit_thrice}},
    {"sql-released", WAL, draw_in_sql, check_sql, {draw_in_sql, draw_and_roll_back}},
};

const scenario *find_scenario(const char *name)
{
    for (size_t i = 0; i < sizeof scenarios / sizeof scenarios[0]; i++)
        if (strcmp(scenarios[i].name, name) == 0)
            return &scenarios[i];
    give_up("no such scenario");
}

static sqlite3 *connect_and_run(const char *script)
{
    sqlite3 *connection;
    if (sqlite3_open(database, &connection) != SQLITE_OK ||
        sqlite3_exec(connection, script, NULL, NULL, NULL) != SQLITE_OK)
        report_breach(sqlite3_errmsg(connection));
    return connection;
}

void prepare(const scenario *chosen, const char *root)
{
    char directory[96];
    snprintf(directory, sizeof directory, "%s%s", root,
             chosen->journal == ROLLBACK && chosen->check != check_sql ? "/two/deep" : "");
    snprintf(database, sizeof database, "%s/pools.db", directory);
    setenv("IDMINT_STATE", directory, true);
    unsetenv("IDMINT_STORE");
    promised = (promises){.clock = START};
    must(idmint_permutation_open(&order, key, 0, LAST_VALUE, &error));
    if (chosen->journal != ROLLBACK)
        sqlite3_close(connect_and_run("PRAGMA journal_mode = WAL"));
    settings = chosen->journal == WAL ? "PRAGMA synchronous = NORMAL" : "";
    if (chosen->check == check_sql)
        prepare_sql(chosen->name);
}

void run_process(const scenario *chosen, action *const *actions, void (*before)(action *next))
{
    /* While an application has the database open, closing it makes no checkpoint. */
    sqlite3 *application =
        chosen->journal == WAL_KEPT_OPEN ? connect_and_run("SELECT * FROM sqlite_master") : NULL;
    for (; *actions; actions++) {
        before(*actions);
        (*actions)();
    }
    disconnect();
    sqlite3_close(application);
}
