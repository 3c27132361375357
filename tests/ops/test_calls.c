/* The table of operations, and its handles under threads, forks and outages. */
#include "os/os.h"
#include "support/test.h"

#include <pthread.h>
#include <sqlite3.h>
#include <stdio.h>
#include <string.h>
#ifndef _WIN32
#include <sys/wait.h>
#include <unistd.h>
#endif

static idmint_exchange last = IDMINT_EXCHANGE();
static idmint_handle *store, *pool;
static char path[OS_PATH_SIZE];

static idmint_status call(idmint_handle *handle, const char *name, const char *request)
{
    idmint_exchange_clear(&last);
    idmint_status status = idmint_call(handle, name, request, &last, &test_error);
    last.input_size = 0;
    return status;
}

#define assert_reply(handle, name, request, part)                                                  \
    do {                                                                                           \
        assert_ok(call(handle, name, request));                                                    \
        assert_non_null(strstr(last.reply, part));                                                 \
    } while (0)

static idmint_handle *opened(idmint_handle *parent, const char *name, const char *request)
{
    idmint_handle *handle = idmint_handle_new(parent);
    assert_ok(call(handle, name, request));
    return handle;
}

static int open_pool(void **state)
{
    (void)state;
    snprintf(path, sizeof path, "%s/pools.db", scratch_directory());
    set_variable("IDMINT_STORE", path);
    store = opened(NULL, "store.open", "{\"lazy\":true}");
    assert_ok(call(store, "pool.create", "{\"name\":\"p\",\"min\":1,\"max\":\"1000000\"}"));
    pool = opened(store, "pool.open", "{\"name\":\"p\"}");
    return 0;
}

static int release_pool(void **state)
{
    (void)state;
    idmint_handle_release(store);
    idmint_handle_release(pool);
    idmint_exchange_clear(&last);
    return 0;
}

static void draw_singly(int count)
{
    for (int64_t value; count > 0; count--)
        assert_ok(idmint_handle_draw(pool, &value, 1, NULL, &test_error));
}

/* As another process would see it. */
static uint64_t used(void)
{
    idmint_store *other;
    idmint_pool *same;
    idmint_pool_info info = IDMINT_POOL_INFO;
    assert_ok(idmint_store_open(&other, NULL, &test_error));
    assert_ok(idmint_pool_open(&same, other, "p", NULL, &test_error));
    assert_ok(idmint_pool_status(same, &info, &test_error));
    idmint_pool_close(same, NULL);
    idmint_store_close(other);
    return info.used;
}

static void bad_requests_are_refused_by_name(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"{\"max\":\"2000000\",\"mni\":1}", "no member 'mni'"},
        {"{\"name\":\"p\"}", "no member 'name'"},
        {"{\"max\":null}", "'max' is missing"},
        {"{\"max\":[1]}", "'max' must be an integer"},
        {"{\"max\":1.5}", "'max' must be an integer"},
        {"{\"max\":9007199254740993}", "'max' may have been rounded"},
        {"{\"max\":1,\"max\":2}", "'max' is given twice"},
        {"{\"max\":2000000,}", "JSON object"},
        {"{\"max\":2000000} 1", "JSON object"},
        {"{\"max\":\"2\\u00", "JSON object"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_fails(call(pool, "pool.extend", cases[i][0]), IDMINT_INVALID, cases[i][1]);
    assert_fails(call(pool, "pool.extend", "{\"max\":\"9223372036854775808\"}"),
                 IDMINT_OUT_OF_RANGE, "signed 64-bit");
    assert_fails(call(pool, "pool.export", "{\"count\":-1}"), IDMINT_OUT_OF_RANGE, "'count'");
    assert_fails(call(pool, "pool.exclude", "{\"codes\":\"true\"}"), IDMINT_INVALID, "'codes'");
    assert_fails(call(store, "pool.drop", "{\"name\":\"p\\u0000q\"}"), IDMINT_INVALID, "NUL");
    assert_fails(call(store, "pool.status", NULL), IDMINT_INVALID, "needs a pool, not a store");
    assert_fails(call(pool, "layout.open", NULL), IDMINT_INVALID, "not a pool");
    assert_fails(call(NULL, "pool.open", "{\"name\":\"p\"}"), IDMINT_INVALID, "needs a handle");
    assert_fails(call(NULL, "pool.grow", NULL), IDMINT_INVALID, "no operation 'pool.grow'");
    assert_reply(pool, "pool.status", NULL, "\"size\":\"1000000\",\"used\":\"0\"");
}

static void ids_need_no_store(void **state)
{
    (void)state;
    idmint_handle *layout = opened(NULL, "layout.open", NULL);
    assert_reply(layout, "layout.format",
                 "{\"id\":\"\\uff24657bhf6zi6ez3a2\",\"delimiter\":\"\\/\"}",
                 "{\"text\":\"D657/BHF6/ZI6E/Z3A2\"}");
    assert_reply(layout, "layout.candidates", "{\"id\":\"B657BHF6ZI6EZ3A2\"}",
                 "\"D657BHF6ZI6EZ3A2\"");
    assert_reply(NULL, "odds", "{\"hosts\":100,\"rate\":1e2,\"years\":10,\"risk\":2.5e-1}",
                 "\"risk\":0.25,\"hashed\":{");
    assert_reply(NULL, "odds", "{\"hosts\":1,\"rate\":1,\"years\":1,\"risk\":1e-305}", "e-30");
    assert_fails(call(NULL, "odds", "{\"rate\":1e309}"), IDMINT_INVALID, "'rate' must be a number");
    assert_ok(call(layout, "close", NULL));
    assert_null(idmint_handle_object(layout, IDMINT_KIND_LAYOUT));
    idmint_handle_release(layout);
}

static void lists_and_dumps_are_streams(void **state)
{
    (void)state;
    last.input = (int64_t[]){5, 5, -1};
    last.input_size = 24;
    assert_reply(pool, "pool.exclude", NULL, "\"added\":\"1\",\"known\":\"0\",\"outside\":\"1\"");
    assert_ok(call(store, "pool.create", "{\"name\":\"c\",\"format\":\"####\"}"));
    idmint_handle *codes = opened(store, "pool.open", "{\"name\":\"c\"}");
    assert_fails(call(codes, "pool.exclude", NULL), IDMINT_INVALID, "issues codes");
    last.input = "[\"1234\", \"SUMMER\", \"7\"]";
    last.input_size = strlen(last.input);
    assert_fails(call(codes, "pool.exclude", "{\"codes\":true}"), IDMINT_BAD_CODE, "item 2: ");
    last.input_size = strlen(last.input);
    assert_reply(codes, "pool.exclude", "{\"codes\":true,\"skip_misfits\":true}",
                 "\"misfits\":\"1\"");
    assert_reply(codes, "pool.locate", "{\"code\":\"0007\"}", "\"excluded\"");

    idmint_exchange dump = IDMINT_EXCHANGE();
    assert_ok(idmint_call(store, "pool.dump", "{\"name\":\"c\"}", &dump, &test_error));
    assert_ok(call(store, "pool.drop", "{\"name\":\"c\"}"));
    last.input = dump.output;
    last.input_size = dump.output_size;
    assert_reply(store, "pool.restore", NULL, "{\"name\":\"c\",\"original_retired\":false}");
    assert_reply(store, "pool.list", NULL, "[\"c\",\"p\"]");
    idmint_exchange_clear(&dump);
    idmint_handle_release(codes);
}

static void a_generator_follows_a_claim(void **state)
{
    (void)state;
    set_variable("IDMINT_STATE", scratch_directory());
    assert_fails(call(store, "hosts.claim", "{\"duration_ms\":0}"), IDMINT_INVALID, "above zero");
    assert_reply(store, "hosts.claim", NULL, "\"until\":null,\"expired\":false,\"own\":true}");
    assert_reply(store, "hosts.list", NULL, "{\"claims\":[{\"host\":\"");
    idmint_handle *generator = opened(NULL, "generator.open", NULL);
    assert_non_null(strstr(last.reply, "\"warning\":null,\"length\":\"24\""));
    assert_reply(generator, "generator.state", NULL, "\"claimed\":true");
    assert_ok(call(store, "hosts.release", NULL));
    idmint_handle_release(generator);
}

static bool decline(void *context)
{
    return context;
}

static void a_draw_tells_of_low_once_and_can_be_declined(void **state)
{
    (void)state;
    int64_t values[5];
    idmint_exchange draw = IDMINT_EXCHANGE(.keep = decline);
    assert_fails(idmint_handle_draw(pool, values, 5, &draw, &test_error), IDMINT_INVALID, "cancel");
    assert_int_equal(used(), 0);
    assert_ok(call(pool, "pool.configure", "{\"warn_below\":2000000}"));
    draw.keep = NULL;
    assert_ok(idmint_handle_draw(pool, values, 5, &draw, &test_error));
    assert_true(draw.low && draw.left == 999995);
    assert_ok(idmint_handle_draw(pool, values, 5, &draw, &test_error));
    assert_false(draw.low);
}

/* Opens `pool` in a copy of its store's file. */
static void move_store(void)
{
    static char bytes[1 << 20];
    assert_ok(call(store, "close", NULL));
    release_pool(NULL);
    FILE *file = fopen(path, "rb");
    size_t size = fread(bytes, 1, sizeof bytes, file);
    assert_true(feof(file) && fclose(file) == 0);
    snprintf(path + strlen(path), 2, "x");
    file = fopen(path, "wb");
    assert_true(fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
    set_variable("IDMINT_STORE", path);
    store = opened(NULL, "store.open", NULL);
    pool = opened(store, "pool.open", "{\"name\":\"p\"}");
}

static void each_call_tells_of_a_setback_once_even_if_it_fails(void **state)
{
    (void)state;
    int64_t value;
    for (int kind = 0; kind < 5; kind++) {
        move_store();
        idmint_exchange_clear(&last);
        last.input = &value;
        last.input_size = sizeof value;
        /* The second release of the value fails. */
        idmint_status status = kind == 0   ? idmint_handle_draw(pool, &value, 1, &last, NULL)
                               : kind == 1 ? call(pool, "pool.export", "{\"count\":1}")
                               : kind < 4  ? call(pool, "pool.release", NULL)
                                           : call(pool, "pool.export", "{\"count\":9000000}");
        assert_int_equal(status == IDMINT_OK, kind < 3);
        assert_non_null(strstr(last.setback, "pool 'p' was set back"));
        assert_ok(call(pool, "pool.export", "{\"count\":1}"));
        assert_string_equal(last.setback, "");
    }
    assert_ok(call(pool, "pool.setback", NULL));
    assert_reply(pool, "pool.status", NULL, "\"setbacks\":\"6\"");
    assert_non_null(strstr(last.reply, "\"setback_cause\":\"declared\""));
}

static _Atomic uint64_t drawn;

static void *draw_until_closed(void *typed)
{
    for (int64_t value; idmint_try_draw(typed, &value) ||
                        idmint_handle_draw(pool, &value, 1, NULL, NULL) == IDMINT_OK;)
        drawn++;
    return NULL;
}

static void closing_while_threads_draw_loses_nothing(void **state)
{
    (void)state;
    pthread_t threads[4];
    void *typed = idmint_handle_object(pool, IDMINT_KIND_POOL);
    for (int i = 0; i < 4; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, draw_until_closed, typed), 0);
    while (drawn < 100)
        os_sleep(MILLISECOND);
    assert_ok(call(store, "close", NULL));
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    assert_int_equal(used(), drawn);
    assert_fails(call(pool, "pool.status", NULL), IDMINT_INVALID, "pool 'p' is closed");
}

static bool close_store(void *context, const char *data, size_t size)
{
    (void)context, (void)data, (void)size;
    return idmint_call(store, "close", NULL, NULL, NULL) == IDMINT_OK;
}

static void a_callback_may_close_the_store(void **state)
{
    (void)state;
    draw_singly(20);
    idmint_exchange closing = IDMINT_EXCHANGE(.write = close_store);
    assert_ok(idmint_call(pool, "pool.export", "{\"count\":1}", &closing, &test_error));
    idmint_exchange_clear(&closing);
    assert_int_equal(used(), 21);
}

static void nothing_is_held_after_the_exit(void **state)
{
    (void)state;
    draw_singly(20);
    assert_true(used() > 20);
    assert_ok(call(store, "exit", NULL));
    assert_int_equal(used(), 20);
    draw_singly(20);
    assert_int_equal(used(), 40);
}

static void a_pool_outlives_the_release_of_its_store(void **state)
{
    (void)state;
    idmint_handle_release(store);
    draw_singly(20);
    idmint_handle_release(pool);
    store = pool = NULL;
    assert_int_equal(used(), 20);
}

static void those_who_waited_share_an_outage(void **state)
{
    (void)state;
    idmint_handle *hasty = opened(NULL, "store.open", "{\"time_limit_ms\":200}");
    idmint_handle *same = opened(hasty, "pool.open", "{\"name\":\"p\"}");
    idmint_exchange queued = IDMINT_EXCHANGE(.ticket = idmint_ticket());
    int64_t value;
    sqlite3 *holder;
    sqlite3_open(path, &holder);
    assert_int_equal(sqlite3_exec(holder, "BEGIN EXCLUSIVE", NULL, NULL, NULL), SQLITE_OK);
    assert_int_equal(idmint_handle_draw(same, &value, 1, NULL, NULL), IDMINT_UNAVAILABLE);
    sqlite3_close(holder);
    uint64_t later = idmint_ticket();
    assert_int_equal(idmint_handle_draw(same, &value, 1, &queued, NULL), IDMINT_UNAVAILABLE);
    queued.ticket = later;
    assert_ok(idmint_handle_draw(same, &value, 1, &queued, &test_error));
    idmint_handle_release(hasty);
    idmint_handle_release(same);
}

static atomic_int stage;

static bool linger(void *context, const char *data, size_t size)
{
    (void)context, (void)data, (void)size;
    for (atomic_fetch_or(&stage, 1); stage == 1;)
        os_sleep(MILLISECOND);
    os_sleep(20 * MILLISECOND);
    stage |= 4;
    return true;
}

static void *export_slowly(void *unused)
{
    idmint_exchange slow = IDMINT_EXCHANGE(.write = linger);
    idmint_call(pool, "pool.export", "{\"count\":1}", &slow, NULL);
    idmint_exchange_clear(&slow);
    return unused;
}

static bool linger_and_keep(void *context)
{
    return linger(context, NULL, 0);
}

static void *draw_slowly(void *handle)
{
    int64_t value;
    idmint_handle_draw(handle, &value, 1,
                       &(idmint_exchange)IDMINT_EXCHANGE(.keep = linger_and_keep), NULL);
    return NULL;
}

/* The thread stays in its callback until `stage` has bit 2, and sets bit 4 as it leaves. */
static pthread_t lingering(void *(*run)(void *), void *context)
{
    pthread_t thread;
    stage = 0;
    assert_int_equal(pthread_create(&thread, NULL, run, context), 0);
    while (!stage)
        os_sleep(MILLISECOND);
    return thread;
}

static void the_exit_waits_no_longer_than_the_time_limit(void **state)
{
    (void)state;
    idmint_handle *hasty = opened(NULL, "store.open", "{\"time_limit_ms\":200}");
    idmint_handle_release(pool);
    pool = opened(hasty, "pool.open", "{\"name\":\"p\"}");
    draw_singly(20);
    pthread_t thread = lingering(draw_slowly, pool);
    /* Without a limit this would never return. */
    assert_ok(call(hasty, "exit", NULL));
    stage |= 2;
    pthread_join(thread, NULL);
    assert_int_equal(used(), 21);
    assert_ok(call(hasty, "close", NULL));
    idmint_handle_release(hasty);
}

static void closing_waits_for_threads_after_a_snapshot(void **state)
{
    (void)state;
    pthread_t thread = lingering(export_slowly, NULL);
    idmint_after_snapshot();
    stage |= 2;
    assert_ok(call(store, "close", NULL));
    bool has_waited = stage & 4;
    pthread_join(thread, NULL);
    assert_true(has_waited);
}

#ifndef _WIN32
static void closing_waits_for_threads_but_not_a_parents(void **state)
{
    (void)state;
    draw_singly(20);
    pthread_t thread = lingering(export_slowly, NULL);
    pid_t child = fork();
    if (child == 0) {
        alarm(60);
        _exit((int)call(store, "close", NULL));
    }
    int status;
    waitpid(child, &status, 0);
    stage |= 2;
    assert_int_equal(status, 0);
    assert_ok(call(store, "close", NULL));
    assert_true(stage & 4);
    assert_int_equal(used(), 21);
    pthread_join(thread, NULL);
}
#endif

static void new_id(idmint_handle *generator, char id[IDMINT_ID_SIZE], const char *time)
{
    idmint_generator *object = idmint_handle_object(generator, IDMINT_KIND_GENERATOR);
    if (time)
        assert_ok(call(generator, "generator.set_clock", time));
    assert_ok(idmint_new(object, id, IDMINT_ID_SIZE, &test_error));
}

static void a_set_clock_leaves_the_real_mark_alone(void **state)
{
    (void)state;
    static const char early[] = "{\"time\":\"2012-05-21T15:24:08.821278Z\"}";
    idmint_handle *generator = opened(NULL, "generator.open", "{\"layout\":\"16\"}");
    idmint_handle *other = opened(NULL, "generator.open", "{\"layout\":\"16\"}");
    char ids[7][IDMINT_ID_SIZE];
    new_id(generator, ids[2], NULL);
    new_id(generator, ids[5], "{\"time\":\"2080-01-01\"}");
    new_id(generator, ids[6], "{\"time\":\"2080-01-01\"}");
    new_id(other, ids[3], NULL);
    new_id(generator, ids[0], early);
    assert_int_equal(call(generator, "generator.set_clock", "{\"time\":\"1969-01-01\"}"),
                     IDMINT_OUT_OF_RANGE);
    new_id(generator, ids[1], NULL);
    assert_reply(generator, "generator.state", "{}", "\"scope\":\"private\"");
    new_id(generator, ids[4], "{}");
    for (int i = 0; i < 6; i++)
        assert_true(strcmp(ids[i], ids[i + 1]) < 0);
    assert_memory_equal(ids[0], "D657BHF6ZI", 10);
    idmint_handle_release(generator);
    idmint_handle_release(other);
    idmint_exchange_clear(&last);
}

static void a_store_in_memory_is_alone(void **state)
{
    (void)state;
    idmint_handle *memory = opened(NULL, "store.open", "{\"in_memory\":true}");
    idmint_handle *second = opened(NULL, "store.open", "{\"in_memory\":true,\"lazy\":true}");
    static const char pair[] = "{\"name\":\"p\",\"min\":1,\"max\":2}";
    assert_ok(call(memory, "pool.create", pair));
    assert_int_equal(call(memory, "pool.create", pair), IDMINT_EXISTS);
    assert_reply(second, "pool.list", "{}", "[]");
    assert_int_equal(call(memory, "hosts.claim", "{}"), IDMINT_REFUSED);
    idmint_handle *small = opened(memory, "pool.open", "{\"name\":\"p\"}");
    int64_t values[2];
    assert_ok(idmint_handle_draw(small, values, 1, NULL, &test_error));
#ifndef _WIN32
    int outcome;
    pid_t child = fork();
    if (child == 0)
        _exit((int)idmint_handle_draw(small, values, 1, NULL, &test_error));
    assert_int_equal(waitpid(child, &outcome, 0), child);
    assert_int_equal(WEXITSTATUS(outcome), IDMINT_REFUSED);
#endif
    assert_ok(idmint_handle_draw(small, values + 1, 1, NULL, &test_error));
    assert_int_equal(values[0] + values[1], 3);
    assert_reply(small, "pool.status", "{}", "\"setbacks\":\"0\"");
    assert_int_equal(used(), 0);
    idmint_handle_release(small);
    idmint_handle_release(memory);
    idmint_handle_release(second);
}

#define WITH_POOL(test) cmocka_unit_test_setup_teardown(test, open_pool, release_pool)

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ids_need_no_store),
        cmocka_unit_test(a_set_clock_leaves_the_real_mark_alone),
        WITH_POOL(a_store_in_memory_is_alone),
        WITH_POOL(bad_requests_are_refused_by_name),
        WITH_POOL(lists_and_dumps_are_streams),
        WITH_POOL(a_generator_follows_a_claim),
        WITH_POOL(a_draw_tells_of_low_once_and_can_be_declined),
        WITH_POOL(each_call_tells_of_a_setback_once_even_if_it_fails),
        WITH_POOL(closing_while_threads_draw_loses_nothing),
        WITH_POOL(a_callback_may_close_the_store),
        WITH_POOL(nothing_is_held_after_the_exit),
        WITH_POOL(a_pool_outlives_the_release_of_its_store),
#if defined(_WIN32) || !defined(IDMINT_PACKAGED)
        /* It locks the store with SQLite, which the packaged library refuses as a second copy. */
        WITH_POOL(those_who_waited_share_an_outage),
#else
        unless(true, WITH_POOL(those_who_waited_share_an_outage)),
#endif
        WITH_POOL(the_exit_waits_no_longer_than_the_time_limit),
        WITH_POOL(closing_waits_for_threads_after_a_snapshot),
#ifndef _WIN32
        WITH_POOL(closing_waits_for_threads_but_not_a_parents),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
