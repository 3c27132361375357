/* Seeded random steps on three handles, against a model that keeps one state for each value. */
#include "pool/fixture.h"

#include "pool/draw/handle.h"

#include <inttypes.h>
#include <string.h>

/* The values 0..VALUES - 1, in sections that become the pool's ranges in any order. */
enum { SECTION = 3000, SECTIONS = 4, VALUES = SECTION * SECTIONS, HANDLES = 3, STEPS = 150 };

typedef enum { FREE, OUT, EXCLUDED, RELEASED } value_state;

static const uint64_t largest_blocks[HANDLES] = {0, 1, 20};

static struct {
    uint64_t seed, random, setbacks;
    int step;
    const char *name;
    idmint_pool *handles[HANDLES];
    bool covered[SECTIONS];
    value_state states[VALUES];
    int holders[VALUES]; /* the handle, from 1, in whose block a value is */
} model;

static int64_t values[VALUES + 1];

#define expect(condition)                                                                          \
    ((condition) ? (void)0                                                                         \
                 : fail_msg("seed %" PRIu64 ", step %d: %s", model.seed, model.step, #condition))

static size_t below(size_t bound)
{
    return seeded_next(&model.random) % bound;
}

/* The size of a block is the handle's own choice, so the model looks at what it took. */
static void look_at_block(int handle)
{
    static int64_t held[VALUES];
    for (size_t value = 0; value < VALUES; value++)
        if (model.holders[value] == handle + 1)
            model.holders[value] = 0;
    const pool_state *state = &model.handles[handle]->state;
    pool_order order = {.record = state->order.record};
    index_block block = state->block;
    /* Settling would keep the next draw from finding values ready. */
    block_skip(&block, state->ready.window % READY_FIELD);
    assert_ok(block_values(&block, &order, held, block.left, &test_error));
    order_close(&order);
    for (size_t i = 0; i < block.left; i++) {
        expect(model.states[held[i]] == FREE && model.holders[held[i]] == 0);
        model.holders[held[i]] = handle + 1;
    }
}

static bool held_elsewhere(int64_t value, int handle)
{
    return model.holders[value] != 0 && model.holders[value] != handle + 1;
}

static size_t count_within_reach(int handle, value_state state)
{
    size_t count = 0;
    for (int64_t value = 0; value < VALUES; value++)
        count += model.covered[value / SECTION] && model.states[value] == state &&
                 !held_elsewhere(value, handle);
    return count;
}

static size_t count_drawable(int handle)
{
    return count_within_reach(handle, FREE) + count_within_reach(handle, RELEASED);
}

/* Marks the first `used` of the values that a draw gave as out; the others went back. */
static void note_drawn(int handle, size_t count, size_t used)
{
    size_t free_before = count_within_reach(handle, FREE), released = 0;
    for (size_t i = 0; i < count; i++) {
        int64_t value = values[i];
        expect(value >= 0 && value < VALUES && model.covered[value / SECTION]);
        expect(model.states[value] == FREE || model.states[value] == RELEASED);
        expect(!held_elsewhere(value, handle));
        released += model.states[value] == RELEASED;
        model.states[value] = OUT;
    }
    expect(released == count - smaller(count, free_before));
    for (size_t i = used; i < count; i++)
        model.states[values[i]] = FREE;
}

/* Mostly a few, and now and then close to all that are left. */
static size_t some_count(int handle)
{
    return below(12) ? 1 + below(below(3) ? 10 : 300)
                     : larger(count_drawable(handle), 20) + 2 - below(20);
}

static void draw(int handle)
{
    size_t count = some_count(handle);
    idmint_status status = idmint_draw_many(model.handles[handle], values, count, NULL);
    expect(status == (count <= count_drawable(handle) ? IDMINT_OK : IDMINT_EXHAUSTED));
    if (status == IDMINT_OK)
        note_drawn(handle, count, count);
}

static void stream(int handle)
{
    size_t count = smaller(some_count(handle), count_drawable(handle)), used = below(count + 1);
    idmint_batch *batch;
    assert_ok(idmint_batch_open(&batch, model.handles[handle], count, &test_error));
    assert_ok(idmint_batch_read(batch, values, count, &test_error));
    assert_ok(idmint_batch_close(batch, used, &test_error));
    note_drawn(handle, count, used);
}

static void reopen(int handle)
{
    close_pool(model.handles[handle]);
    model.handles[handle] = open_pool(model.name, largest_blocks[handle]);
}

static void crash(int handle)
{
    for (size_t value = 0; value < VALUES; value++)
        if (model.holders[value] == handle + 1)
            model.states[value] = OUT;
    pool_settle(model.handles[handle]);
    block_free(&model.handles[handle]->state.block);
    reopen(handle);
}

static void exclude(int handle)
{
    static bool listed[VALUES];
    memset(listed, 0, sizeof listed);
    idmint_exclude_report expected = IDMINT_EXCLUDE_REPORT, found = IDMINT_EXCLUDE_REPORT;
    size_t count = below(200);
    for (size_t i = 0; i < count; i++) {
        int64_t value = values[i] = (int64_t)below(VALUES);
        if (listed[value]) {
            expected.repeated++;
        } else if (model.states[value] == EXCLUDED) {
            expected.known++;
        } else if (model.states[value] == OUT || held_elsewhere(value, handle)) {
            expected.issued++;
        } else {
            ++*(model.covered[value / SECTION] ? &expected.added : &expected.outside);
            model.states[value] = EXCLUDED;
        }
        listed[value] = true;
    }
    assert_ok(idmint_pool_exclude(model.handles[handle], values, count, NULL, &found, &test_error));
    expect(memcmp(&found, &expected, sizeof found) == 0);
    /* Whether the others draw their blocks or lose them now depends on the clock. */
    for (int other = 0; found.issued + found.outside > 0 && other < HANDLES; other++) {
        if (other != handle) {
            crash(other);
            look_at_block(other);
        }
    }
}

static void release_one(int handle, int64_t value)
{
    idmint_pool *pool = model.handles[handle];
    bool allowed = model.states[value] == OUT ||
                   (model.states[value] == EXCLUDED && location_of(pool, value).reached);
    expect(idmint_pool_release(pool, &value, 1, NULL) == (allowed ? IDMINT_OK : IDMINT_REFUSED));
    if (allowed)
        model.states[value] = RELEASED;
}

static void release(int handle)
{
    for (int i = 0; i < 4; i++) {
        int64_t value = (int64_t)below(VALUES);
        if (!held_elsewhere(value, handle))
            release_one(handle, value);
    }
}

static void extend(int handle)
{
    int64_t section = (int64_t)below(SECTIONS), min = section * SECTION;
    idmint_status status = idmint_pool_extend(model.handles[handle], min, min + SECTION - 1, NULL);
    expect(status == (model.covered[section] ? IDMINT_REFUSED : IDMINT_OK));
    model.covered[section] = true;
}

static void set_back(int handle)
{
    assert_ok(idmint_pool_declare_setback(model.handles[handle], &test_error));
    model.setbacks++;
}

static void check_figures(int handle)
{
    idmint_pool_info info = info_of(model.handles[handle]);
    expect(info.remaining == count_drawable(handle));
    expect(info.setbacks == model.setbacks);
    expect(info.released == count_within_reach(handle, RELEASED));
    expect(info.excluded == count_within_reach(handle, EXCLUDED));
}

static void take_steps(void)
{
    static void (*const actions[])(int) = {draw,    draw,    draw,    draw,   draw,
                                           draw,    draw,    stream,  reopen, crash,
                                           exclude, release, release, extend, set_back};
    for (model.step = 0; model.step < STEPS; model.step++) {
        int handle = (int)below(HANDLES);
        actions[below(COUNT_OF(actions))](handle);
        look_at_block(handle);
        if (below(2))
            check_figures(handle);
    }
}

static void run_seed(uint64_t seed)
{
    memset(&model, 0, sizeof model);
    model.seed = model.random = seed;
    uint8_t key[IDMINT_KEY_SIZE] = {(uint8_t)seed};
    model.name = create_pool(SECTION, 2 * SECTION - 1,
                             &(idmint_pool_settings)IDMINT_POOL_SETTINGS(.key = key));
    model.covered[1] = true;
    for (int handle = 0; handle < HANDLES; handle++)
        model.handles[handle] = open_pool(model.name, largest_blocks[handle]);
    take_steps();

    for (int handle = 1; handle < HANDLES; handle++)
        close_pool(model.handles[handle]);
    memset(model.holders, 0, sizeof model.holders);
    size_t rest = count_drawable(0);
    draw_the_rest(model.handles[0], values, rest);
    note_drawn(0, rest, rest);
    close_pool(model.handles[0]);
}

static void the_pool_follows_the_model(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= (is_sanitized() ? 2 : 8); seed++)
        run_seed(seed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_pool_follows_the_model)};
    return cmocka_run_group_tests(tests, NULL, close_test_store);
}
