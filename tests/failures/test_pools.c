/* A pool in an SQLite file while calls fail. Each scenario ends by drawing more values than were
 * ever reserved, with no witness, so any that the store has forgotten come out again. */
#include "sweep.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX = 1 << 20, USED = 10, LAST_DRAW = 64, OUTSIDE = MAX + 5, TEXT_SIZE = 1 << 16 };

static const uint8_t key[IDMINT_KEY_SIZE] = "a key for tests";
static const idmint_store_options in_file = IDMINT_STORE_OPTIONS(.location = "pools.db");
static const idmint_pool_options small_blocks = IDMINT_POOL_OPTIONS(.largest_block = 8);

typedef struct {
    char bytes[TEXT_SIZE];
    size_t size, read;
} text;

static int64_t order[LAST_DRAW];
static char first_file[128];
static text used_file, dump, output;
static idmint_store *store;
static idmint_pool *pool;

static bool write_text(void *context, const char *data, size_t size)
{
    text *to = context;
    memcpy(to->bytes + to->size, data, size);
    to->size += size;
    to->bytes[to->size] = '\0';
    return true;
}

static size_t read_text(void *context, char *out, size_t size)
{
    text *from = context;
    size_t count = size < from->size - from->read ? size : from->size - from->read;
    memcpy(out, from->bytes + from->read, count);
    from->read += count;
    return count;
}

static void record_values(const int64_t *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        record_issued(&values[i], sizeof *values);
}

static idmint_status draw(size_t count)
{
    int64_t values[LAST_DRAW];
    idmint_status status = idmint_draw_many(pool, values, count, &test_error);
    if (status == IDMINT_OK)
        record_values(values, count);
    return status;
}

static idmint_status open_pool(void)
{
    return idmint_pool_open(&pool, store, "orders", &small_blocks, &test_error);
}

static idmint_status close_pool(void)
{
    idmint_status status = idmint_pool_close(pool, &test_error);
    pool = NULL;
    return status;
}

static idmint_pool_info look(void)
{
    idmint_pool_info info = IDMINT_POOL_INFO;
    if (pool || expect_ok(open_pool()))
        expect_ok(idmint_pool_status(pool, &info, &test_error));
    return info;
}

static void remove_witnesses(void)
{
    glob_t found = {0};
    glob("witness-*", 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        remove(found.gl_pathv[i]);
    globfree(&found);
    remove("pools.db-idmint-orders");
}

static void finish(idmint_status status)
{
    (void)status;
    if (pool)
        expect_ok(draw(1));
    expect_ok(close_pool());
    remove_witnesses();
    if (expect_ok(open_pool()))
        expect_ok(draw(LAST_DRAW));
    expect_ok(close_pool());
    idmint_store_close(store);
}

static void start_empty(void)
{
    assert_ok(idmint_store_open(&store, &in_file, &test_error));
}

static idmint_status create(void)
{
    idmint_pool_settings settings = IDMINT_POOL_SETTINGS(.key = key);
    return idmint_pool_create(store, "orders", 1, MAX, &settings, &test_error);
}

/* A pool with values in every state. In `order`, the first is released, the next are used up to
 * USED, and the one after USED + 1 is excluded. It is made once, and then copied. */
static void make_used_file(void)
{
    idmint_permutation *permutation;
    assert_ok(idmint_permutation_open(&permutation, key, 1, MAX, &test_error));
    assert_ok(idmint_permutation_run(permutation, 0, LAST_DRAW, order, &test_error));
    idmint_permutation_close(permutation);
    start_empty();
    assert_ok(create());
    assert_ok(open_pool());
    idmint_batch *batch;
    int64_t values[USED + 1];
    assert_ok(idmint_batch_open(&batch, pool, USED + 1, &test_error));
    assert_ok(idmint_batch_read(batch, values, USED + 1, &test_error));
    assert_ok(idmint_batch_close(batch, USED, &test_error));
    assert_ok(idmint_pool_exclude(pool, (int64_t[]){order[USED + 2], OUTSIDE}, 2, NULL, NULL,
                                  &test_error));
    assert_ok(idmint_pool_release(pool, order, 1, &test_error));
    assert_ok(close_pool());
    assert_ok(idmint_pool_dump(store, "orders", false, write_text, &dump, &test_error));
    idmint_store_close(store);
    FILE *file = fopen("pools.db", "rb");
    used_file.size = fread(used_file.bytes, 1, TEXT_SIZE, file);
    snprintf(first_file, sizeof first_file, "%s/pools.db", scratch_directory());
    assert_true(feof(file) && fclose(file) == 0 && rename("pools.db", first_file) == 0);
    remove_witnesses();
}

static void record_used(void)
{
    if (used_file.size == 0)
        make_used_file();
    record_values(order, USED);
    record_values(&order[USED + 2], 1);
    output.size = 0;
    *output.bytes = '\0';
}

static void copy_used_file(void)
{
    record_used();
    FILE *file = fopen("pools.db", "wb");
    assert_true(fwrite(used_file.bytes, used_file.size, 1, file) == 1 && fclose(file) == 0);
    store = NULL;
}

/* Into the file in which the pool was made, since any other would be a setback. */
static void rewind_used_file(void)
{
    if (used_file.size == 0)
        make_used_file();
    assert_int_equal(link(first_file, "pools.db"), 0);
    copy_used_file();
}

static void start_closed(void)
{
    rewind_used_file();
    start_empty();
}

static void start_open(void)
{
    start_closed();
    assert_ok(open_pool());
}

static void start_holding(void)
{
    start_open();
    for (int i = 0; i < 2; i++)
        assert_ok(draw(1));
}

/* A change that failed may have been made all the same. */
static void repeat_if_failed(idmint_status status, idmint_status (*act)(void),
                             idmint_status if_made)
{
    status = status == IDMINT_OK ? status : act();
    expect(status == IDMINT_OK || status == if_made);
}

static void check_create(idmint_status status)
{
    repeat_if_failed(status, create, IDMINT_EXISTS);
    finish(status);
}

static idmint_status open_both(void)
{
    idmint_status status = idmint_store_open(&store, &in_file, &test_error);
    return status == IDMINT_OK ? open_pool() : status;
}

static void check_open(idmint_status status)
{
    if (!store)
        start_empty();
    finish(status);
}

static idmint_status draw_several(void)
{
    return draw(5);
}

static idmint_status exclude(void)
{
    const int64_t values[] = {order[USED], order[USED + 7], order[USED + 5], OUTSIDE + 1};
    return idmint_pool_exclude(pool, values, 4, NULL, NULL, &test_error);
}

static void check_exclude(idmint_status status)
{
    idmint_pool_info info = look();
    bool is_made = info.excluded == 4 && info.outside == 2;
    expect(is_made || (status != IDMINT_OK && info.excluded == 1 && info.outside == 1));
    if (is_made)
        record_values((int64_t[]){order[USED], order[USED + 5], order[USED + 7]}, 3);
    finish(status);
}

static idmint_status extend(void)
{
    return idmint_pool_extend(pool, MAX + 1, 2 * MAX, &test_error);
}

static void check_extend(idmint_status status)
{
    repeat_if_failed(status, extend, IDMINT_REFUSED);
    idmint_pool_info info = look();
    expect(info.values == 2 * MAX && info.excluded == 2 && info.outside == 0);
    finish(status);
}

static idmint_status release(void)
{
    return idmint_pool_release(pool, &order[3], 2, &test_error);
}

static void check_release(idmint_status status)
{
    uint64_t released = look().released;
    expect(released == 3 || (released == 1 && status != IDMINT_OK));
    finish(status);
}

static idmint_status dump_pool(void)
{
    return idmint_pool_dump(store, "orders", false, write_text, &output, &test_error);
}

static void check_dump(idmint_status status)
{
    expect(status != IDMINT_OK || strcmp(output.bytes, dump.bytes) == 0);
    finish(status);
}

/* The backup lacks the draws of these values. */
static void start_in_copy(void)
{
    copy_used_file();
    record_values(&order[USED], 2);
    start_empty();
    assert_ok(open_pool());
}

static idmint_status draw_one(void)
{
    return draw(1);
}

static void check_set_back(idmint_status status)
{
    idmint_pool_info info = look();
    expect(info.setbacks == 1 && info.excluded == 1 && info.outside == 1 && info.released == 1 &&
           info.used <= USED);
    /* A draw that fails late gives its value back. */
    expect(info.returned == 2 || (info.returned == 3 && status != IDMINT_OK));
    finish(status);
}

static void start_with_dump(void)
{
    record_used();
    start_empty();
}

static idmint_status restore(void)
{
    dump.read = 0;
    return idmint_pool_restore(store, read_text, &dump, NULL, &test_error);
}

static void check_restore(idmint_status status)
{
    repeat_if_failed(status, restore, IDMINT_EXISTS);
    check_set_back(status);
}

static void start_dropped(void)
{
    start_closed();
    assert_ok(idmint_pool_drop(store, "orders", &test_error));
}

static idmint_status export_values(void)
{
    return idmint_pool_export(pool, 5, NULL, write_text, &output, &test_error);
}

static void check_export(idmint_status status)
{
    size_t rows = 0;
    const char *first_row = strchrnul(output.bytes, '\n');
    for (const char *comma = first_row; (comma = strchr(comma, ',')); rows++)
        record_values(&(int64_t){strtoll(++comma, NULL, 10)}, 1);
    expect(status != IDMINT_OK || rows == 5);
    finish(status);
}

static idmint_status drop(void)
{
    return idmint_pool_drop(store, "orders", &test_error);
}

static void check_drop(idmint_status status)
{
    idmint_status opening = open_pool();
    expect(opening == IDMINT_NOT_FOUND || (opening == IDMINT_OK && status != IDMINT_OK));
    if (opening == IDMINT_NOT_FOUND)
        expect_ok(create());
    finish(status);
}

/* From here on the pool is scoped, and `pool` is its scope "a", which has drawn and lain idle
 * through a setback. */
static idmint_pool *whole;

static void open_scope(void)
{
    assert_ok(idmint_pool_open(&whole, store, "orders", NULL, &test_error));
    assert_ok(idmint_scope_open(&pool, whole, "a", 0, &test_error));
}

static void close_scope(void)
{
    expect_ok(close_pool());
    expect_ok(idmint_pool_close(whole, &test_error));
}

static void start_scoped(void)
{
    idmint_pool_settings settings = IDMINT_POOL_SETTINGS(.scoped = true);
    start_empty();
    assert_ok(idmint_pool_create(store, "orders", 1, 4 * LAST_DRAW, &settings, &test_error));
    open_scope();
    assert_ok(draw(USED));
    assert_ok(idmint_pool_declare_setback(whole, &test_error));
    output.size = output.read = 0;
}

static void finish_scoped(idmint_status status)
{
    (void)status;
    while (draw(LAST_DRAW) == IDMINT_OK || draw(USED) == IDMINT_OK)
        continue;
    expect(look().remaining < USED);
    close_scope();
    idmint_store_close(store);
}

static void start_scoped_dropped(void)
{
    start_scoped();
    assert_ok(dump_pool());
    assert_ok(draw(USED));
    close_scope();
    assert_ok(drop());
}

static idmint_status restore_scoped(void)
{
    output.read = 0;
    return idmint_pool_restore(store, read_text, &output, NULL, &test_error);
}

static void check_restore_scoped(idmint_status status)
{
    repeat_if_failed(status, restore_scoped, IDMINT_EXISTS);
    open_scope();
    finish_scoped(status);
}

int main(void)
{
    static const scenario stories[] = {
        {"creating", start_empty, create, check_create},
        {"opening", rewind_used_file, open_both, check_open},
        {"drawing", start_open, draw_several, finish},
        {"closing", start_holding, close_pool, finish},
        {"excluding", start_open, exclude, check_exclude},
        {"extending", start_open, extend, check_extend},
        {"releasing", start_open, release, check_release},
        {"dumping", start_closed, dump_pool, check_dump},
        {"recovering", start_in_copy, draw_one, check_set_back},
        {"restoring", start_with_dump, restore, check_restore},
        {"restoring over a dropped pool", start_dropped, restore, check_restore},
        {"exporting", start_open, export_values, check_export},
        {"dropping", start_closed, drop, check_drop},
        {"drawing in a scope", start_scoped, draw_several, finish_scoped},
        {"restoring scopes over a dropped pool", start_scoped_dropped, restore_scoped,
         check_restore_scoped},
    };
    return sweep_all(stories, sizeof stories / sizeof stories[0]);
}
