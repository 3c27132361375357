/* Generators, resets and claims while calls fail. The clock stands still unless a scenario moves
 * it, and the layout has one ID to a slot, so a slot that is used twice is a repeat. */
#include "sweep.h"

#include <stdio.h>
#include <string.h>

#define LAYOUT "time=10,host=2"

enum { START = 1800000000, DAY = 86400, LENGTH = 12, IDS_A_CALL = 3 };

static int64_t now;

static idmint_instant test_clock(void *context)
{
    (void)context;
    return (idmint_instant){now, 0};
}

static const idmint_generator_options options =
    IDMINT_GENERATOR_OPTIONS(.layout = LAYOUT, .state_directory = "var/state", .clock = test_clock);
static const idmint_claim_options claim_options =
    IDMINT_CLAIM_OPTIONS(.layout = LAYOUT, .state_directory = "var/state",
                         .duration_milliseconds = DAY * 1000, .clock = test_clock);

static idmint_generator *running;
static idmint_store *store;
static char newest[LENGTH + 1];

static idmint_status make_ids(idmint_generator *generator)
{
    char ids[IDS_A_CALL][LENGTH];
    idmint_status status = idmint_new_many(generator, *ids, sizeof ids, IDS_A_CALL, &test_error);
    for (size_t i = 0; status == IDMINT_OK && i < IDS_A_CALL; i++) {
        record_issued(ids[i], LENGTH);
        memcpy(newest, ids[i], LENGTH);
    }
    return status;
}

static idmint_status open_and_make_ids(void)
{
    idmint_generator *generator;
    idmint_status status = idmint_generator_open(&generator, &options, &test_error);
    if (status == IDMINT_OK)
        status = make_ids(generator);
    idmint_generator_close(generator);
    return status;
}

static void start_empty(void)
{
    now = START;
    running = NULL;
    store = NULL;
}

static void start_running(void)
{
    start_empty();
    assert_ok(idmint_generator_open(&running, &options, &test_error));
    assert_ok(make_ids(running));
}

static void check_generators(idmint_status status)
{
    (void)status;
    expect_ok(open_and_make_ids());
    if (running)
        expect_ok(make_ids(running));
    expect_ok(open_and_make_ids());
    idmint_generator_close(running);
    idmint_store_close(store);
}

static idmint_status pass_the_ceiling(void)
{
    now += DAY;
    return make_ids(running);
}

static void delete_the_mark(void)
{
    start_running();
    idmint_state_info state = IDMINT_STATE_INFO;
    assert_ok(idmint_generator_state(running, &state, &test_error));
    char path[256];
    snprintf(path, sizeof path, "var/state/%s", state.mark_name);
    assert_int_equal(remove(path), 0);
}

static void check_successor(idmint_status status)
{
    /* Until the running generator has found the new mark, nothing can tell others of the old. */
    expect_ok(make_ids(running));
    check_generators(status);
}

static void run_ahead(void)
{
    start_running();
    assert_ok(pass_the_ceiling());
    now = START + 60;
}

static idmint_status reset(void)
{
    return idmint_state_reset(&options, NULL, &test_error);
}

static void check_reset(idmint_status status)
{
    expect_ok(make_ids(running));
    expect_ok(open_and_make_ids());
    if (status != IDMINT_OK)
        expect_ok(reset());
    now++;
    idmint_state_info state = IDMINT_STATE_INFO;
    expect_ok(idmint_generator_state(running, &state, &test_error));
    expect(state.lead_microseconds < 5000000);
    check_generators(status);
}

static idmint_status claim(void)
{
    return idmint_host_claim(store, &claim_options, NULL, &test_error);
}

static idmint_status release(void)
{
    return idmint_host_release(store, &claim_options, &test_error);
}

static void start_unclaimed(void)
{
    start_running();
    idmint_store_options in_file = IDMINT_STORE_OPTIONS(.location = "hosts.db");
    assert_ok(idmint_store_open(&store, &in_file, &test_error));
}

static void start_claimed(void)
{
    start_unclaimed();
    assert_ok(claim());
    assert_ok(make_ids(running));
    now += 60;
}

typedef struct {
    size_t count;
    idmint_claim_info last;
} claim_list;

static void note_claim(void *context, const idmint_claim_info *found)
{
    claim_list *claims = context;
    claims->count++;
    claims->last = *found;
}

/* The newest ID lies within the one claim that the store knows. */
static claim_list expect_covered(void)
{
    claim_list claims = {0};
    idmint_fields id;
    expect_ok(idmint_host_list(store, &claim_options, note_claim, &claims, &test_error));
    expect_ok(idmint_parse(idmint_generator_layout(running), newest, LENGTH, &id, &test_error));
    idmint_instant until = claims.last.until;
    expect(claims.count == 1 && strcmp(claims.last.host_code, newest + 10) == 0);
    expect(id.time.seconds < until.seconds ||
           (id.time.seconds == until.seconds && id.time.nanoseconds < until.nanoseconds));
    return claims;
}

static void check_claim(idmint_status status)
{
    if (status != IDMINT_OK)
        expect_ok(claim());
    now++;
    expect_ok(make_ids(running));
    claim_list claims = expect_covered();
    expect(claims.last.own && claims.last.until.seconds >= now - 1 + DAY);
    check_generators(status);
}

static void check_release(idmint_status status)
{
    idmint_status making = make_ids(running);
    expect(making == IDMINT_REFUSED || (making == IDMINT_OK && status != IDMINT_OK));
    expect_covered();
    if (status != IDMINT_OK) {
        idmint_status again = release();
        expect(again == IDMINT_OK || again == IDMINT_NOT_FOUND);
    }
    expect(expect_covered().last.until.seconds <= now + 5);
    expect_ok(claim());
    check_generators(status);
}

static void check_claimed_ids(idmint_status status)
{
    expect_covered();
    check_generators(status);
}

int main(void)
{
    static const scenario stories[] = {
        {"a new state directory", start_empty, open_and_make_ids, check_generators},
        {"an existing state directory", start_running, open_and_make_ids, check_generators},
        {"raising the ceiling", start_running, pass_the_ceiling, check_generators},
        {"following a deleted mark", delete_the_mark, pass_the_ceiling, check_successor},
        {"a reset", run_ahead, reset, check_reset},
        {"claiming", start_unclaimed, claim, check_claim},
        {"renewing a claim", start_claimed, claim, check_claim},
        {"using a claim", start_claimed, open_and_make_ids, check_claimed_ids},
        {"releasing a claim", start_claimed, release, check_release},
    };
    return sweep_all(stories, sizeof stories / sizeof stories[0]);
}
