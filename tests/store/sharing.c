/* Conformance: several connections at once. */
#include "store/conformance.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { RIVALS = 4, SETTING_TURNS = 30 };

typedef struct {
    pool_image image;
    atomic_uchar *kept; /* how often each index was reserved and not given back */
    atomic_uint wins;
    atomic_bool finished;
    pthread_barrier_t start;
} contest;

typedef struct rival {
    contest *shared;
    link_to_store link;
    idmint_status (*play)(struct rival *self);
    uint64_t seed;
    idmint_status status;
    idmint_error error;
    pthread_t thread;
} rival;

#define RIVAL_CALL(operation, ...)                                                                 \
    CALL_ON(self->link.connection, operation, &self->error, __VA_ARGS__)

static void *run_rival(void *context)
{
    rival *self = context;
    pthread_barrier_wait(&self->shared->start);
    self->status = self->play(self);
    return NULL;
}

static void start_rivals(rival *rivals, contest *shared, idmint_status (*play)(rival *self))
{
    pthread_barrier_init(&shared->start, NULL, RIVALS + 1);
    for (size_t i = 0; i < RIVALS; i++) {
        rivals[i] =
            (rival){.shared = shared, .link = connect_to(test_location()), .play = play, .seed = i};
        assert_int_equal(pthread_create(&rivals[i].thread, NULL, run_rival, &rivals[i]), 0);
    }
    pthread_barrier_wait(&shared->start);
}

static void finish_rivals(rival *rivals, idmint_status expected)
{
    for (size_t i = 0; i < RIVALS; i++) {
        pthread_join(rivals[i].thread, NULL);
        idmint_store_close(rivals[i].link.store);
    }
    for (size_t i = 0; i < RIVALS; i++) {
        test_error = rivals[i].error;
        assert_fails(rivals[i].status, expected, "");
    }
}

static void play_together(contest *shared, idmint_status (*play)(rival *self),
                          idmint_status expected)
{
    rival rivals[RIVALS];
    start_rivals(rivals, shared, play);
    finish_rivals(rivals, expected);
}

static const pool_reference *start_pool(contest *shared, uint64_t size)
{
    shared->image = new_image(size);
    shared->kept = calloc(size, sizeof *shared->kept);
    assert_non_null(shared->kept);
    assert_ok(CALL(create, &shared->image, POOL_NEW));
    return &shared->image.record.reference;
}

static idmint_status keep_some(rival *self, uint64_t most, bool give_one_back)
{
    const pool_reference *pool = &self->shared->image.record.reference;
    reservation taken = {0};
    idmint_status status = RIVAL_CALL(reserve, pool, BETWEEN(1, most), &taken);
    if (status == IDMINT_OK && give_one_back) {
        index_run *last = &taken.indices.items[taken.indices.count - 1];
        last->count--;
        run_list returned = RUNS({last->first + last->count, 1});
        status = RIVAL_CALL(give_back, pool, &(give_back_request){.indices = &returned});
    }
    for (size_t i = 0; i < taken.indices.count; i++)
        for (uint64_t j = 0; j < taken.indices.items[i].count; j++)
            self->shared->kept[taken.indices.items[i].first + j]++;
    reservation_free(&taken);
    return status;
}

static idmint_status drain(rival *self)
{
    idmint_status status = IDMINT_OK;
    while (status == IDMINT_OK)
        status =
            keep_some(self, 1 + seeded_next(&self->seed) % 40, seeded_next(&self->seed) % 4 == 0);
    return status;
}

static idmint_status draw_until_finished(rival *self)
{
    idmint_status status = IDMINT_OK;
    do
        status = keep_some(self, 1, false);
    while (status == IDMINT_OK && !self->shared->finished);
    return status;
}

TEST(rivals_empty_a_pool_with_each_index_once)
{
    contest shared = {0};
    size_t size = test_size(3000);
    const pool_reference *pool = start_pool(&shared, size);
    exclude(pool, (exclusion){.indices = INDICES(0, 100, 200, 300)});
    play_together(&shared, drain, IDMINT_EXHAUSTED);
    for (size_t i = 0; i < size; i++)
        assert_int_equal(shared.kept[i], i > 300 || i % 100 != 0);
    assert_exhausted(pool);
    free(shared.kept);
}

TEST(a_large_exclusion_gets_through_while_rivals_draw)
{
    contest shared = {0};
    rival rivals[RIVALS];
    size_t count = test_size(400000);
    const pool_reference *pool = start_pool(&shared, 10 * count);
    index_list tenths = {calloc(count, sizeof(uint64_t)), count};
    assert_non_null(tenths.items);
    for (size_t i = 0; i < count; i++)
        tenths.items[i] = 10 * i;
    start_rivals(rivals, &shared, draw_until_finished);
    exclusion_counts report = exclude(pool, (exclusion){.indices = tenths});
    shared.finished = true;
    finish_rivals(rivals, IDMINT_OK);

    uint64_t kept = 0, kept_tenths = 0;
    for (size_t i = 0; i < 10 * count; i++) {
        assert_true(shared.kept[i] <= 1);
        kept += shared.kept[i];
        kept_tenths += i % 10 == 0 && shared.kept[i];
    }
    assert_report(report, .added = count - kept_tenths, .used = kept_tenths);
    assert_int_equal(counts_of(pool).remaining, 10 * count - kept - report.added);
    free(tenths.items);
    free(shared.kept);
}

TEST(nothing_is_reserved_after_the_image_of_a_retiring_pool)
{
    contest shared = {0};
    rival rivals[RIVALS];
    enum { SIZE = 1000000 };
    const pool_reference *pool = start_pool(&shared, SIZE);
    start_rivals(rivals, &shared, draw_until_finished);
    while (cursor_of(pool) < 10)
        continue;
    pool_image image = {0};
    assert_ok(CALL(dump, pool->name, true, &image));
    finish_rivals(rivals, IDMINT_REFUSED);
    for (size_t i = 0; i < SIZE; i++)
        assert_int_equal(shared.kept[i], i < image.contents.fresh.current.first);
    image_free(&image);
    free(shared.kept);
}

static idmint_status try_to_create(rival *self)
{
    pool_image image = self->shared->image;
    image.record.reference.identity[0] = (uint8_t)self->seed;
    idmint_status status = RIVAL_CALL(create, &image, POOL_NEW);
    self->shared->wins += status == IDMINT_OK;
    return status == IDMINT_EXISTS ? IDMINT_OK : status;
}

static idmint_status try_to_extend(rival *self)
{
    const pool_record *record = &self->shared->image.record;
    bool stale = false;
    idmint_status status = RIVAL_CALL(extend, &record->reference, record->revision,
                                      (idmint_range){11, 20}, &(index_list){0}, &stale);
    self->shared->wins += !stale;
    return status;
}

static idmint_status try_to_release(rival *self)
{
    uint64_t refused;
    idmint_status status =
        RIVAL_CALL(release, &self->shared->image.record.reference, &INDICES(0), &refused);
    self->shared->wins += status == IDMINT_OK;
    return status == IDMINT_REFUSED ? IDMINT_OK : status;
}

static idmint_status try_to_claim(rival *self)
{
    bool stale = false;
    idmint_status status = RIVAL_CALL(swap_claim, self->shared->image.record.reference.name,
                                      &(claim_record){.code = 7}, &stale);
    self->shared->wins += !stale;
    return status;
}

static void assert_one_wins(contest *shared, idmint_status (*play)(rival *self))
{
    shared->wins = 0;
    play_together(shared, play, IDMINT_OK);
    assert_int_equal(shared->wins, 1);
}

TEST(one_rival_wins_each_race)
{
    for (int round = 0; round < 2; round++) {
        contest shared = {.image = new_image(10)};
        const pool_reference *pool = &shared.image.record.reference;
        assert_one_wins(&shared, try_to_create);
        shared.image.record = record_of(pool);
        assert_one_wins(&shared, try_to_extend);
        issue(pool, 1);
        assert_one_wins(&shared, try_to_release);
        assert_one_wins(&shared, try_to_claim);
        assert_int_equal(counts_of(pool).remaining, 20);
    }
}

/* Two rivals own a setting each, and must always read back what they last stored. */
static idmint_status change_own_setting(rival *self)
{
    if (self->seed >= 2)
        return IDMINT_OK;
    setting_choice own = {.alarm = self->seed == 0, .growth = self->seed == 1};
    pool_record sent = self->shared->image.record, found;
    idmint_status status = IDMINT_OK;
    for (int turn = 1; turn <= SETTING_TURNS && status == IDMINT_OK; turn++) {
        sent.warn_below = own.alarm ? (uint64_t)turn : 0;
        sent.grows = own.growth;
        sent.grow_to = 100 + turn;
        status = RIVAL_CALL(configure, &sent, own);
        if (status == IDMINT_OK)
            status = RIVAL_CALL(load, sent.reference.name, &found, NULL);
        if (status == IDMINT_OK)
            self->shared->wins +=
                own.alarm ? found.warn_below == sent.warn_below : found.grow_to == sent.grow_to;
    }
    return status;
}

TEST(changes_of_different_settings_do_not_undo_each_other)
{
    contest shared = {.image = new_image(10)};
    assert_ok(CALL(create, &shared.image, POOL_NEW));
    play_together(&shared, change_own_setting, IDMINT_OK);
    assert_int_equal(shared.wins, 2 * SETTING_TURNS);
    pool_record found = record_of(&shared.image.record.reference);
    assert_int_equal(found.warn_below, SETTING_TURNS);
    assert_int_equal(found.grow_to, 100 + SETTING_TURNS);
}

int check_sharing(void)
{
    const struct CMUnitTest sharing[] = {
        cmocka_unit_test(rivals_empty_a_pool_with_each_index_once),
        cmocka_unit_test(a_large_exclusion_gets_through_while_rivals_draw),
        cmocka_unit_test(nothing_is_reserved_after_the_image_of_a_retiring_pool),
        cmocka_unit_test(one_rival_wins_each_race),
        cmocka_unit_test(changes_of_different_settings_do_not_undo_each_other),
    };
    return cmocka_run_group_tests(sharing, NULL, NULL);
}
