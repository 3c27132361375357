/* The rule for going on after a setback, against a model that only notes what was issued. */
#include "store/fresh.h"
#include "support/test.h"

#include <stdlib.h>
#include <string.h>

enum { SIZE = 30000, HISTORIES = 200 };

typedef struct {
    fresh_runs fresh;
    bool issued[SIZE];
    uint64_t repeats, setbacks, seed;
} history;

static history *start(uint64_t seed)
{
    history *made = calloc(1, sizeof *made);
    assert_non_null(made);
    made->fresh.current.count = SIZE;
    made->seed = seed;
    return made;
}

static void finish(history *past)
{
    runs_free(&past->fresh.waiting);
    free(past);
}

static uint64_t left(const history *past)
{
    return past->fresh.current.count + past->fresh.waiting.total;
}

static uint64_t up_to(history *past, uint64_t most)
{
    return seeded_next(&past->seed) % (most + 1);
}

static void draw(history *past, uint64_t count)
{
    for (index_run *run = &past->fresh.current; count > 0; count--, run->first++, run->count--) {
        if (run->count == 0)
            fresh_move_on(&past->fresh);
        past->repeats += past->issued[run->first];
        past->issued[run->first] = true;
    }
}

static void draw_until(history *past, uint64_t rest)
{
    draw(past, left(past) > rest ? left(past) - rest : 0);
}

/* Takes a backup, draws, and puts the backup back. */
static void lose(history *past, uint64_t count)
{
    fresh_runs backup = {.current = past->fresh.current};
    assert_ok(runs_push_all(&backup.waiting, &past->fresh.waiting, &test_error));
    draw(past, count);
    runs_free(&past->fresh.waiting);
    past->fresh = backup;
    assert_ok(fresh_set_back(&past->fresh, seeded_next(&past->seed), &(bool){0}, &test_error));
    past->setbacks++;
}

static void a_pool_that_was_never_set_back_ascends(void **state)
{
    (void)state;
    history *past = start(1);
    past->fresh.current.count = 100;
    assert_ok(fresh_extend(&past->fresh, (index_run){100, 50}, false, &test_error));
    for (uint64_t index = 0; index < 150; index++) {
        assert_int_equal(past->fresh.current.first, index);
        draw(past, 1);
    }
    assert_int_equal(left(past), 0);
    finish(past);
}

static void a_fifth_can_be_lost_and_a_fifth_drawn(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= HISTORIES; seed++) {
        history *past = start(seed);
        draw(past, seed % 2 ? SIZE / 2 : up_to(past, SIZE / 2));
        lose(past, SIZE / 5);
        draw(past, SIZE / 5);
        assert_int_equal(past->repeats, 0);
        finish(past);
    }
}

static void ten_small_losses_leave_half_of_the_pool_safe(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= HISTORIES; seed++) {
        history *past = start(seed);
        for (int i = 0; i < 10; i++)
            lose(past, SIZE / 1000);
        draw(past, SIZE / 2);
        assert_int_equal(past->repeats, 0);
        finish(past);
    }
}

/* Half of the backups are taken just before a run ends, so that the lost draws go on in another. */
static void nothing_repeats_within_the_formula(void **state)
{
    (void)state;
    uint64_t repeats_beyond = 0;
    for (uint64_t seed = 1; seed <= 5 * HISTORIES; seed++) {
        history *past = start(seed);
        uint64_t setbacks = 1 + up_to(past, seed % 4 ? 4 : 31);
        uint64_t loss = 1 + up_to(past, SIZE / 20 / setbacks);
        uint64_t least = (5 * loss * (2 * setbacks - 1) + 1) / 2;
        while (past->setbacks < setbacks && left(past) >= least) {
            uint64_t spare = left(past) - least, run = past->fresh.current.count;
            uint64_t nearly_all = run - up_to(past, run < loss ? run : loss);
            draw(past, up_to(past, 1) && nearly_all <= spare ? nearly_all : up_to(past, spare / 8));
            lose(past, loss);
        }
        draw_until(past, least);
        assert_int_equal(past->repeats, 0);
        draw_until(past, 0);
        repeats_beyond += past->repeats > 0;
        finish(past);
    }
    /* The model does see repeats: with no witness, what was lost comes again at the very end. */
    assert_int_equal(repeats_beyond, 5 * HISTORIES);
}

static void false_alarms_lose_nothing_and_leave_few_runs(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= 20; seed++) {
        history *past = start(seed);
        for (int i = 0; i < 1000; i++) {
            draw(past, up_to(past, seed));
            lose(past, 0);
            assert_in_range(past->fresh.waiting.count, 1, MOST_WAITING);
        }
        draw_until(past, 0);
        assert_int_equal(past->repeats, 0);
        assert_null(memchr(past->issued, false, SIZE));
        finish(past);
    }
}

static void a_loss_after_many_false_alarms_comes_late(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= HISTORIES; seed++) {
        history *past = start(seed);
        for (int i = 0; i < 200; i++) {
            draw(past, up_to(past, 10));
            lose(past, 0);
        }
        lose(past, SIZE / 1000);
        draw(past, SIZE / 2);
        assert_int_equal(past->repeats, 0);
        finish(past);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pool_that_was_never_set_back_ascends),
        cmocka_unit_test(a_fifth_can_be_lost_and_a_fifth_drawn),
        cmocka_unit_test(ten_small_losses_leave_half_of_the_pool_safe),
        cmocka_unit_test(nothing_repeats_within_the_formula),
        cmocka_unit_test(false_alarms_lose_nothing_and_leave_few_runs),
        cmocka_unit_test(a_loss_after_many_false_alarms_comes_late),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
