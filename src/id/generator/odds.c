/* How often a fleet repeats an ID. docs/internals/formulas.md explains the formulas. */
#include "base/error.h"
#include "base/sized.h"
#include "id/state/scale.h"
#include "os/os.h"

#include <math.h>

static const double SECONDS_PER_YEAR = 365.25 * 86400;

enum { DEFAULT_REPLAY_SECONDS = 3600, MOST_HOSTS_TO_MULTIPLY_OUT = 10000 };

static double tick_seconds(const idmint_layout *layout)
{
    return (double)layout->tick_nanoseconds / NANOSECONDS_PER_SECOND;
}

/* The IDs that one slot can become. */
static double slot_outcomes(const idmint_layout *layout)
{
    return (double)layout->slot_values * (double)layout->tail_values;
}

/* This and the next give the repeats a second between two hosts that share a code. */
static double steady_repeats(const idmint_layout *layout, double rate)
{
    double slot_in_use = fmin(1, rate * tick_seconds(layout) / (double)starting_slots(layout));
    return rate * slot_in_use / slot_outcomes(layout);
}

static double burst_repeats(const idmint_layout *layout, double rate, double burst)
{
    /* Bursts within one tick join into one run of slots. */
    double run = fmax(burst, rate * tick_seconds(layout));
    double starts = (double)starting_slots(layout);
    double shorter = fmin(run, starts), longer = fmax(run, starts);
    double share_in_common =
        (shorter * shorter * longer - (pow(shorter, 3) - shorter) / 3) / (starts * starts * run);
    return rate * share_in_common / slot_outcomes(layout);
}

/* The number of equally likely codes that would clash as often as the hash's codes do. */
static double effective_codes(const idmint_layout *layout)
{
    const double hashes = 0x1p40, codes = (double)layout->host_values;
    if (layout->hash != HASH_FUNCULAR || codes == 1)
        return codes;
    if (codes >= hashes)
        return hashes;
    /* Hashes of seven digits or fewer reach every code that does not start with 0. Those of eight
     * digits, which are most of them, reach only the lowest of these codes. */
    double each_of_longest = pow(36, 8) / codes;
    double each_of_others = (each_of_longest - 1) / 35;
    double lowest = hashes / each_of_longest - codes / 36, rest = codes * 35 / 36 - lowest;
    return hashes * hashes /
           (lowest * pow(each_of_longest + each_of_others, 2) + rest * pow(each_of_others, 2));
}

static double pairs_among(double count)
{
    return count * (count - 1) / 2;
}

/* The birthday problem, as a logarithm so that tiny chances survive. */
static double log_of_no_clash(uint64_t hosts, double codes)
{
    double count = (double)hosts;
    if (count - 1 >= codes)
        return -INFINITY;
    /* The series' later terms matter only when a clash is as good as certain. */
    if (hosts > MOST_HOSTS_TO_MULTIPLY_OUT)
        return -pairs_among(count) / codes * (1 + (2 * count - 1) / (6 * codes));
    double sum = 0;
    for (uint64_t taken = 1; taken < hosts; taken++)
        sum += log1p(-(double)taken / codes);
    return sum;
}

/* From the logarithm of the chance that it does not happen; never -0. */
static double chance_of(double log_of_not)
{
    return fabs(expm1(log_of_not));
}

/* With more hosts than codes, they are spread evenly. */
static double assigned_pairs(uint64_t hosts, uint64_t codes)
{
    uint64_t each = hosts / codes, fuller = hosts % codes;
    return (double)codes * pairs_among((double)each) + (double)fuller * (double)each;
}

typedef struct {
    double hashed_pairs, assigned_pairs; /* of hosts that share a code */
    double log_of_no_clash;
    double all_ids;
} sharing;

static idmint_risk assigned_risk(const sharing *fleet, double each_pair)
{
    double repeats = fleet->assigned_pairs * each_pair;
    return (idmint_risk){fmin(fleet->all_ids, repeats), chance_of(-repeats)};
}

/* A clash does harm only if that pair then repeats. Where a clash is certain, the expected number
 * of pairs stands in for the logarithm, and a hash does no better than an even spread. */
static idmint_risk hashed_risk(const sharing *fleet, double each_pair)
{
    double clashes = isinf(fleet->log_of_no_clash) ? fleet->hashed_pairs : -fleet->log_of_no_clash;
    double repeats = fleet->hashed_pairs * each_pair;
    double chance = fmax(chance_of(-clashes * chance_of(-each_pair)),
                         assigned_risk(fleet, each_pair).probability);
    return (idmint_risk){fmin(fleet->all_ids, repeats), fmin(chance, repeats)};
}

static double ordered_years_left(const idmint_layout *layout, double era_years)
{
    idmint_instant clock;
    os_read_clock(&clock);
    int64_t now = clock.seconds;
    double age = fmax(0, (double)(now - layout->epoch.seconds) / SECONDS_PER_YEAR);
    if (age >= era_years * layout->eras)
        return 0;
    return fmin(era_years - fmod(age, era_years),
                (double)(LAST_CLOCK_SECOND - now) / SECONDS_PER_YEAR);
}

static idmint_status validate_fleet(const idmint_fleet *fleet, idmint_error *error)
{
    const struct {
        const char *name;
        double value, most;
    } limits[] = {{"hosts", (double)fleet->hosts, 1e12},
                  {"rate", fleet->rate, 1e12},
                  {"years", fleet->years, 1e6},
                  {"replay", fleet->replay_seconds, 1e12}};
    for (size_t i = 0; i < sizeof limits / sizeof limits[0]; i++)
        if (!(limits[i].value > 0 && limits[i].value <= limits[i].most))
            return fail(error, IDMINT_INVALID, "%s must be above 0 and at most %.0f, not %g",
                        limits[i].name, limits[i].most, limits[i].value);
    return IDMINT_OK;
}

static idmint_odds odds_for(const idmint_layout *layout, const idmint_fleet *fleet)
{
    double hosts = (double)fleet->hosts, seconds = fleet->years * SECONDS_PER_YEAR;
    double codes = effective_codes(layout);
    sharing shared = {.hashed_pairs = pairs_among(hosts) / codes,
                      .assigned_pairs = assigned_pairs(fleet->hosts, layout->host_values),
                      .log_of_no_clash = log_of_no_clash(fleet->hosts, codes),
                      .all_ids = hosts * fleet->rate * seconds};
    double steady = steady_repeats(layout, fleet->rate);
    double bursts = burst_repeats(layout, fleet->rate, (double)fleet->burst);
    double era_years = (double)layout->time_values * tick_seconds(layout) / SECONDS_PER_YEAR;
    return (idmint_odds){
        .lifespan_years = era_years * layout->eras,
        .era_years = era_years,
        .ordered_years_left = ordered_years_left(layout, era_years),
        .capacity = (double)layout->slots_per_tick / tick_seconds(layout),
        .host_codes = layout->host_values,
        .host_clash_probability = chance_of(shared.log_of_no_clash),
        .shared_code_rate = fmin(pairs_among(hosts) * steady, (hosts - 1) * fleet->rate),
        .hashed_steady = hashed_risk(&shared, steady * seconds),
        .hashed_bursts = hashed_risk(&shared, bursts * seconds),
        .assigned_steady = assigned_risk(&shared, steady * seconds),
        .assigned_bursts = assigned_risk(&shared, bursts * seconds),
        .replay_steady = steady * fleet->replay_seconds,
        .replay_bursts = bursts * fleet->replay_seconds,
        .burst = fleet->burst,
        .replay_seconds = fleet->replay_seconds,
    };
}

idmint_status idmint_layout_odds(const idmint_layout *layout, const idmint_fleet *fleet,
                                 idmint_odds *out, idmint_error *error)
{
    idmint_fleet given;
    idmint_status status = sized_read(&given, sizeof given, fleet, error);
    if (given.replay_seconds == 0)
        given.replay_seconds = DEFAULT_REPLAY_SECONDS;
    if (status == IDMINT_OK)
        status = sized_validate(out, error);
    if (status == IDMINT_OK)
        status = validate_fleet(&given, error);
    if (status != IDMINT_OK)
        return status;
    if (given.burst == 0)
        given.burst = (uint64_t)ceil(given.rate);
    idmint_odds odds = odds_for(layout, &given);
    sized_write(out, &odds, sizeof odds);
    return IDMINT_OK;
}
