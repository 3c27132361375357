#include "support/arguments.h"
#include "support/output.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const double DEFAULT_RISK = 1e-6;

static char *hosts_text, *rate_text, *years_text, *burst_text, *replay_text, *risk_text;
static int as_json;

typedef struct {
    idmint_fleet fleet;
    double risk; /* the chance of any repeat that still counts as safe */
} question;

enum { HASHED, ASSIGNED, KINDS_OF_CODE };

typedef struct {
    idmint_odds odds;
    const char *weakness[KINDS_OF_CODE]; /* NULL if the layout is safe */
} assessment;

typedef struct {
    assessment asked;
    const char *preset[KINDS_OF_CODE]; /* the smallest that is safe, or NULL */
} answer;

/* A NULL text leaves `out`, the default, as it is. */
static int positive_argument(const char *name, const char *text, double *out)
{
    if (!text)
        return EXIT_DONE;
    char *end;
    *out = strtod(text, &end);
    if (*end || !isfinite(*out) || *out <= 0)
        return report_usage("%s must be a number above 0, such as 2500, 0.5 or 1e6, not '%s'", name,
                            text);
    return EXIT_DONE;
}

static int read_question(question *asked)
{
    if (!hosts_text || !rate_text || !years_text)
        return report_usage("--hosts, --rate and --years are required");
    int status = count_argument("--hosts", hosts_text, &asked->fleet.hosts);
    if (status == EXIT_DONE)
        status = count_argument("--burst", burst_text, &asked->fleet.burst);
    if (status == EXIT_DONE)
        status = positive_argument("--rate", rate_text, &asked->fleet.rate);
    if (status == EXIT_DONE)
        status = positive_argument("--years", years_text, &asked->fleet.years);
    if (status == EXIT_DONE)
        status = positive_argument("--replay", replay_text, &asked->fleet.replay_seconds);
    if (status == EXIT_DONE)
        status = positive_argument("--risk", risk_text, &asked->risk);
    if (status == EXIT_DONE && burst_text && asked->fleet.burst == 0)
        return report_usage("--burst must be 1 or more");
    if (status == EXIT_DONE && asked->risk >= 1)
        return report_usage("--risk is a probability, so it must be below 1, not %s", risk_text);
    return status;
}

/* Bursts that all hosts start in the same tick are the worst case, so they count only if asked. */
static const char *weakness(const question *asked, const assessment *found, idmint_risk steady,
                            idmint_risk bursts)
{
    if (found->odds.ordered_years_left < asked->fleet.years)
        return "it does not last that long";
    if (found->odds.capacity < asked->fleet.rate)
        return "the rate is above its capacity";
    if ((asked->fleet.burst ? bursts : steady).probability > asked->risk)
        return "a repeat is too likely";
    return NULL;
}

static int assess(const char *name, const question *asked, assessment *out)
{
    idmint_layout *layout;
    idmint_error error;
    if (idmint_layout_open(&layout, name, &error) != IDMINT_OK)
        return report_error(&error);
    *out = (assessment){.odds = IDMINT_ODDS};
    idmint_odds *odds = &out->odds;
    idmint_status status = idmint_layout_odds(layout, &asked->fleet, odds, &error);
    if (status == IDMINT_OK) {
        out->weakness[HASHED] = weakness(asked, out, odds->hashed_steady, odds->hashed_bursts);
        out->weakness[ASSIGNED] =
            weakness(asked, out, odds->assigned_steady, odds->assigned_bursts);
    }
    idmint_layout_close(layout);
    return status == IDMINT_OK ? EXIT_DONE : report_error(&error);
}

/* `spoken` and `public` are as long as `20` and hold less, so they are never the answer. */
static int find_presets(const question *asked, answer *out)
{
    static const char *const presets[] = {"16", "20", "24", "25"};
    for (size_t i = 0; i < sizeof presets / sizeof presets[0]; i++) {
        assessment found = {0};
        int status = assess(presets[i], asked, &found);
        if (status != EXIT_DONE)
            return status;
        for (int kind = 0; kind < KINDS_OF_CODE; kind++)
            if (!out->preset[kind] && !found.weakness[kind])
                out->preset[kind] = presets[i];
    }
    return EXIT_DONE;
}

static json_t *json_of_codes(const answer *given, int kind, idmint_risk steady, idmint_risk bursts)
{
    return json_pack("{sf sf sf sf sb ss?}", "steady_repeats", steady.repeats, "steady_probability",
                     steady.probability, "burst_repeats", bursts.repeats, "burst_probability",
                     bursts.probability, "safe", !given->asked.weakness[kind],
                     "smallest_safe_preset", given->preset[kind]);
}

static void print_json(const question *asked, const answer *given)
{
    const idmint_odds *odds = &given->asked.odds;
    output_json(json_pack(
        "{sf sf sf sf so sf sf so sf so so s{sf sf sf}}", "lifespan_years", odds->lifespan_years,
        "era_years", odds->era_years, "ordered_years_left", odds->ordered_years_left,
        "capacity_per_second", odds->capacity, "host_codes", json_unsigned(odds->host_codes),
        "host_clash_probability", odds->host_clash_probability, "shared_code_repeats_per_second",
        odds->shared_code_rate, "burst", json_unsigned(odds->burst), "risk", asked->risk, "hashed",
        json_of_codes(given, HASHED, odds->hashed_steady, odds->hashed_bursts), "assigned",
        json_of_codes(given, ASSIGNED, odds->assigned_steady, odds->assigned_bursts),
        "clock_failure", "seconds", odds->replay_seconds, "steady_repeats", odds->replay_steady,
        "burst_repeats", odds->replay_bursts));
}

static void print_risks(const char *codes, idmint_risk steady, idmint_risk bursts)
{
    printf("  %-29s%-18.3g%.3g\n", codes, steady.repeats, bursts.repeats);
    printf("    %-27s%-18.3g%.3g\n", "chance of any", steady.probability, bursts.probability);
}

static void print_verdict(const answer *given, int kind, const char *codes)
{
    const char *why = given->asked.weakness[kind], *preset = given->preset[kind];
    printf("With %s codes this layout is %s%s.\n", codes, why ? "not safe: " : "safe",
           why ? why : "");
    printf("  Smallest safe preset: %s\n", preset ? preset : "none");
}

static void print_report(const question *asked, const answer *given)
{
    const idmint_odds *odds = &given->asked.odds;
    printf("Lifespan    %.6g years from the epoch; in order for %.5g more years\n",
           odds->lifespan_years, odds->ordered_years_left);
    printf("Capacity    %.3g IDs a second on each host\n", odds->capacity);
    printf("Host codes  %" PRIu64 "; the chance that two hosts hash to one is %.3g\n",
           odds->host_codes, odds->host_clash_probability);
    printf("            all on one code, they would repeat %.3g times a second\n\n",
           odds->shared_code_rate);
    printf("%-31s%-18sbursts of %" PRIu64 "\n", "Expected repeats", "steady traffic", odds->burst);
    print_risks("hashed codes", odds->hashed_steady, odds->hashed_bursts);
    print_risks("assigned codes", odds->assigned_steady, odds->assigned_bursts);
    printf("  %-29s%-18.3g%.3g\n", "each clock failure", odds->replay_steady, odds->replay_bursts);
    printf("    (%g s back, state lost)\n\n", odds->replay_seconds);
    printf("Safe means a chance of at most %g of any repeat in %g years, %s.\n", asked->risk,
           asked->fleet.years, asked->fleet.burst ? "in bursts" : "in steady traffic");
    print_verdict(given, HASHED, "hashed");
    print_verdict(given, ASSIGNED, "assigned");
}

static int run(int count, char **arguments)
{
    (void)count, (void)arguments;
    question asked = {.fleet = IDMINT_FLEET(.hosts = 0), .risk = DEFAULT_RISK};
    answer given = {0};
    int status = read_question(&asked);
    if (status == EXIT_DONE)
        status = assess(layout_text, &asked, &given.asked);
    if (status == EXIT_DONE)
        status = find_presets(&asked, &given);
    if (status == EXIT_DONE)
        (as_json ? print_json : print_report)(&asked, &given);
    return status;
}

static const struct poptOption options[] = {
    TEXT_OPTION("hosts", '\0', &hosts_text, "N", "machines or containers that make IDs"),
    TEXT_OPTION("rate", '\0', &rate_text, "PER_SECOND", "IDs a second on each host, on average"),
    TEXT_OPTION("years", '\0', &years_text, "Y", "for how long, from now"),
    TEXT_OPTION("burst", '\0', &burst_text, "N", "IDs that all hosts make at the same moment"),
    TEXT_OPTION("replay", '\0', &replay_text, "SECONDS", "how far a failed clock goes back (3600)"),
    TEXT_OPTION("risk", '\0', &risk_text, "P", "the chance of a repeat that is safe (1e-6)"),
    FLAG_OPTION("json", &as_json, "print one JSON object"),
    MORE_OPTIONS(layout_options),
    POPT_TABLEEND};

const command odds_command = {
    .name = "odds",
    .usage = "--hosts N --rate PER_SECOND --years Y [OPTION...]",
    .summary = "Work out whether a layout is enough for a fleet",
    .details = "Hashed codes come from host names, and may clash. Assigned codes come from\n"
               "'idmint hosts claim' or --host. Bursts are shown for a second's worth of IDs\n"
               "unless --burst is given, and only then do they decide what is safe.\n",
    .examples = "  idmint odds --hosts 100 --rate 100 --years 10\n"
                "  idmint odds --layout 16 --hosts 500 --rate 20 --burst 5000 --years 30 --json\n",
    .options = options,
    .run = run,
};
