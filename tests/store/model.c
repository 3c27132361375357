/* A pool as one state for each index, beside the same pool in the store. */
#include "store/conformance.h"

#include <stdlib.h>
#include <string.h>

/* Values count from 1, so the value v has the index v - 1 once a range covers it. */
enum { FIRST_SIZE = 3000, MOST = 9000 };

typedef struct {
    pool_reference pool;
    uint64_t seed, size;
    uint64_t end_of_reached;
    bool reached[MOST], deferred[MOST];
    index_state states[MOST]; /* past the size, INDEX_EXCLUDED stands for an outside value */
    uint64_t listed[MOST];
    int64_t values[MOST];
} model;

static uint64_t below(model *twin, uint64_t bound)
{
    return seeded_next(&twin->seed) % bound;
}

/* Mostly small, and now and then up to the bound. */
static uint64_t some(model *twin, uint64_t bound)
{
    return 1 + below(twin, below(twin, 3) ? 12 : bound);
}

static uint64_t count_in(const model *twin, index_state state, uint64_t first, uint64_t end)
{
    uint64_t count = 0;
    for (uint64_t i = first; i < end; i++)
        count += twin->states[i] == state;
    return count;
}

static uint64_t count_of(const model *twin, index_state state)
{
    return count_in(twin, state, 0, twin->size);
}

static uint64_t count_deferred(const model *twin)
{
    uint64_t count = 0;
    for (uint64_t i = 0; i < twin->size; i++)
        count += twin->states[i] == INDEX_RETURNED && twin->deferred[i];
    return count;
}

static uint64_t remaining(const model *twin)
{
    return count_of(twin, INDEX_FRESH) + count_of(twin, INDEX_RETURNED) +
           count_of(twin, INDEX_RELEASED);
}

static bool is_available(index_state state)
{
    return state != INDEX_USED && state != INDEX_EXCLUDED;
}

/* A dense or sparse choice from a stretch that starts below `end`. */
static index_list choose(model *twin, uint64_t end, uint64_t longest)
{
    index_list chosen = {twin->listed, 0};
    uint64_t first = below(twin, end), length = some(twin, longest), spread = 1 + below(twin, 4);
    for (uint64_t i = first; i < first + length && i < end; i++)
        if (i == first || below(twin, spread) == 0)
            chosen.items[chosen.count++] = i;
    return chosen;
}

static void step_reserve(model *twin)
{
    uint64_t least = some(twin, 900), most = least + below(twin, 2) * some(twin, 300);
    reservation taken = {0};
    idmint_status status = CALL(reserve, &twin->pool, BETWEEN(least, most), &taken);
    assert_fails(status, least <= remaining(twin) ? IDMINT_OK : IDMINT_EXHAUSTED, "");
    assert_in_range(taken.indices.total, status == IDMINT_OK ? least : 0,
                    status == IDMINT_OK ? most : 0);
    uint64_t deferred = count_deferred(twin), returned = count_of(twin, INDEX_RETURNED) - deferred,
             fresh = count_of(twin, INDEX_FRESH), place = 0;
    for (size_t i = 0; i < taken.indices.count; i++) {
        index_run run = taken.indices.items[i];
        assert_true(run.first + run.count <= twin->size);
        for (uint64_t index = run.first; index < run.first + run.count; index++, place++) {
            index_state due = place < returned                      ? INDEX_RETURNED
                              : place < returned + fresh            ? INDEX_FRESH
                              : place < returned + fresh + deferred ? INDEX_RETURNED
                                                                    : INDEX_RELEASED;
            assert_true(due != INDEX_RETURNED || twin->deferred[index] == (place >= returned));
            assert_int_equal(twin->states[index], due);
            assert_true(due != INDEX_RELEASED || place < least);
            twin->states[index] = INDEX_USED;
        }
    }
    assert_int_equal(taken.remaining, remaining(twin));
    reservation_free(&taken);
}

static void step_give_back(model *twin)
{
    index_list chosen = choose(twin, twin->end_of_reached + 1, 1500);
    run_list runs = {0};
    for (size_t i = chosen.count; i-- > 0;) {
        index_state *state = &twin->states[chosen.items[i]];
        if (*state == INDEX_USED) {
            *state = INDEX_RETURNED;
            twin->deferred[chosen.items[i]] = false;
            assert_ok(runs_append(&runs, chosen.items[i], 1, &test_error));
        }
    }
    give_back(&twin->pool, runs);
    runs_free(&runs);
}

static bool can_release(const model *twin, uint64_t index)
{
    return twin->reached[index] && !is_available(twin->states[index]);
}

static void step_release(model *twin)
{
    bool careless = below(twin, 4) == 0, allowed = true;
    index_list chosen = choose(twin, careless ? twin->size : twin->end_of_reached + 1, 1500);
    size_t kept = 0;
    for (size_t i = 0; i < chosen.count; i++) {
        if (careless || can_release(twin, chosen.items[i])) {
            allowed &= can_release(twin, chosen.items[i]);
            chosen.items[kept++] = chosen.items[i];
        }
    }
    chosen.count = kept;
    uint64_t refused = UINT64_MAX;
    assert_fails(CALL(release, &twin->pool, &chosen, &refused),
                 allowed ? IDMINT_OK : IDMINT_REFUSED, "");
    assert_true(allowed || (refused < twin->size && !can_release(twin, refused)));
    for (size_t i = 0; allowed && i < chosen.count; i++)
        twin->states[chosen.items[i]] = INDEX_RELEASED;
}

static void step_exclude(model *twin)
{
    index_list chosen = choose(twin, MOST, 1000);
    exclusion request = {{twin->listed, 0}, {twin->values, 0}, {0}};
    exclusion_counts expected = {0};
    for (size_t i = 0; i < chosen.count; i++) {
        uint64_t index = chosen.items[i];
        index_state *state = &twin->states[index];
        bool inside = index < twin->size;
        if (inside)
            request.indices.count++;
        else
            request.outside.items[request.outside.count++] = (int64_t)index + 1;
        expected.known += *state == INDEX_EXCLUDED;
        expected.used += *state == INDEX_USED;
        if (is_available(*state)) {
            ++*(inside ? &expected.added : &expected.outside);
            *state = INDEX_EXCLUDED;
        }
    }
    assert_same_report(exclude(&twin->pool, request), expected);
}

static void step_extend(model *twin)
{
    uint64_t end = twin->size + some(twin, 1500);
    if (end >= MOST || record_of(&twin->pool).range_count == IDMINT_MOST_RANGES)
        return;
    idmint_range range = {(int64_t)twin->size + 1, (int64_t)end};
    value_list outside = {0};
    assert_ok(CALL(outside, &twin->pool, range, &outside));
    assert_int_equal(outside.count, count_in(twin, INDEX_EXCLUDED, twin->size, end));
    for (size_t i = 0; i < outside.count; i++)
        twin->listed[i] = (uint64_t)outside.items[i] - 1;
    extend(&twin->pool, range, (index_list){twin->listed, outside.count});
    twin->size = end;
    free(outside.items);
}

static void step_set_back(model *twin)
{
    set_back(&twin->pool);
    memset(twin->deferred, true, sizeof twin->deferred);
}

static void assert_runs_are(const model *twin, run_list runs, index_state state, uint64_t total)
{
    assert_int_equal(runs.total, total);
    for (size_t i = 0; i < runs.count; i++) {
        index_run run = runs.items[i];
        assert_true(i == 0 || run.first >= runs.items[i - 1].first + runs.items[i - 1].count);
        assert_int_equal(count_in(twin, state, run.first, run.first + run.count), run.count);
    }
}

static void step_dump(model *twin)
{
    pool_image image = {0};
    assert_ok(CALL(dump, twin->pool.name, false, &image));
    uint64_t deferred = count_deferred(twin);
    assert_runs_are(twin, image.contents.returned, INDEX_RETURNED,
                    count_of(twin, INDEX_RETURNED) - deferred);
    assert_runs_are(twin, image.contents.deferred, INDEX_RETURNED, deferred);
    assert_runs_are(twin, image.contents.released, INDEX_RELEASED, count_of(twin, INDEX_RELEASED));
    assert_int_equal(image.contents.excluded.count, count_of(twin, INDEX_EXCLUDED));
    assert_int_equal(image.contents.outside.count,
                     count_in(twin, INDEX_EXCLUDED, twin->size, MOST));
    for (size_t index = 0, inside = 0, outside = 0; index < MOST; index++) {
        if (twin->states[index] == INDEX_EXCLUDED && index < twin->size)
            assert_int_equal(image.contents.excluded.items[inside++], index);
        else if (twin->states[index] == INDEX_EXCLUDED)
            assert_int_equal(image.contents.outside.items[outside++], index + 1);
    }
    uint64_t way = below(twin, 3);
    if (way == 0) {
        assert_ok(CALL(forget, twin->pool.name));
        assert_ok(CALL(create, &image, POOL_NEW));
    } else if (way == 1) {
        assert_ok(CALL(drop, twin->pool.name));
        assert_ok(CALL(create, &image, POOL_RESTORED));
        step_set_back(twin);
    }
    image_free(&image);
}

/* Which excluded indices are reached is the store's choice, but none goes back to being fresh. */
static void look_at_fresh(model *twin)
{
    pool_image image = {0};
    run_list fresh = {0};
    assert_ok(CALL(dump, twin->pool.name, false, &image));
    assert_ok(fresh_indices(&image.contents.fresh, &fresh, &test_error));
    assert_int_equal(fresh.total,
                     image.contents.fresh.current.count + image.contents.fresh.waiting.total);
    for (uint64_t i = 0; i < twin->size; i++) {
        bool reached = !runs_overlap(&fresh, (index_run){i, 1});
        if (twin->states[i] == INDEX_EXCLUDED ? twin->reached[i] && !reached
                                              : reached == (twin->states[i] == INDEX_FRESH))
            fail_msg("index %zu is %s", (size_t)i, reached ? "reached" : "not reached");
        twin->reached[i] = reached;
        twin->end_of_reached = reached ? i + 1 : twin->end_of_reached;
    }
    runs_free(&fresh);
    image_free(&image);
}

static void check_counts(model *twin)
{
    look_at_fresh(twin);
    pool_counts counts = counts_of(&twin->pool);
    assert_int_equal(counts.excluded, count_of(twin, INDEX_EXCLUDED));
    assert_int_equal(counts.outside, count_in(twin, INDEX_EXCLUDED, twin->size, MOST));
    assert_int_equal(counts.returned, count_of(twin, INDEX_RETURNED));
    assert_int_equal(counts.released, count_of(twin, INDEX_RELEASED));
    assert_int_equal(counts.remaining, remaining(twin));
    uint64_t index = below(twin, twin->size);
    bool passed = twin->states[index] == INDEX_EXCLUDED && twin->reached[index];
    assert_int_equal(state_of(&twin->pool, index), passed ? INDEX_PASSED : twin->states[index]);
}

pool_reference compare_with_model(uint64_t seed, size_t steps)
{
    static void (*const choices[])(model * twin) = {
        step_reserve,   step_reserve,   step_reserve, step_reserve, step_reserve,
        step_give_back, step_give_back, step_release, step_release, step_exclude,
        step_exclude,   step_exclude,   step_extend,  step_dump,    step_set_back};
    static model twin;
    twin = (model){.pool = new_pool(FIRST_SIZE), .seed = seed, .size = FIRST_SIZE};
    for (size_t i = 0; i < steps; i++) {
        choices[below(&twin, sizeof choices / sizeof choices[0])](&twin);
        check_counts(&twin);
    }
    step_dump(&twin);
    return twin.pool;
}
