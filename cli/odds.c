#include "support/arguments.h"
#include "support/table.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static char *hosts_text, *rate_text, *years_text, *burst_text, *replay_text, *risk_text;
static int as_json;

static idmint_fleet fleet;
static double risk; /* the chance of any repeat that still counts as safe */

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

static int read_question(void)
{
    if (!hosts_text || !rate_text || !years_text)
        return report_usage("--hosts, --rate and --years are required");
    int status = count_argument("--hosts", hosts_text, &fleet.hosts);
    if (status == EXIT_DONE)
        status = count_argument("--burst", burst_text, &fleet.burst);
    if (status == EXIT_DONE)
        status = positive_argument("--rate", rate_text, &fleet.rate);
    if (status == EXIT_DONE)
        status = positive_argument("--years", years_text, &fleet.years);
    if (status == EXIT_DONE)
        status = positive_argument("--replay", replay_text, &fleet.replay_seconds);
    if (status == EXIT_DONE)
        status = positive_argument("--risk", risk_text, &risk);
    if (status == EXIT_DONE && burst_text && fleet.burst == 0)
        return report_usage("--burst must be 1 or more");
    if (status == EXIT_DONE && risk >= 1)
        return report_usage("--risk is a probability, so it must be below 1, not %s", risk_text);
    return status;
}

static void print_risks(const char *label, const char *codes)
{
    printf("  %-29s%-18.3g%.3g\n", label, real_in(codes, "steady_repeats"),
           real_in(codes, "burst_repeats"));
    if (member_in(codes, "steady_probability"))
        printf("    %-27s%-18.3g%.3g\n", "chance of any", real_in(codes, "steady_probability"),
               real_in(codes, "burst_probability"));
}

static void print_verdict(const char *odds, const char *kind)
{
    const char *codes = member_in(odds, kind);
    short_text preset = text_in(codes, "smallest_safe_preset");
    printf("With %s codes this layout is %s%s.\n", kind,
           flag_in(codes, "safe") ? "safe" : "not safe: ", text_in(codes, "weakness").text);
    printf("  Smallest safe preset: %s\n", *preset.text ? preset.text : "none");
}

static int print_report(char *odds)
{
    printf("Lifespan    %.6g years from the epoch; in order for %.5g more years\n",
           real_in(odds, "lifespan_years"), real_in(odds, "ordered_years_left"));
    printf("Capacity    %.3g IDs a second on each host\n", real_in(odds, "capacity_per_second"));
    printf("Host codes  %s; the chance that two hosts hash to one is %.3g\n",
           text_in(odds, "host_codes").text, real_in(odds, "host_clash_probability"));
    printf("            all on one code, they would repeat %.3g times a second\n\n",
           real_in(odds, "shared_code_repeats_per_second"));
    printf("%-31s%-18sbursts of %s\n", "Expected repeats", "steady traffic",
           text_in(odds, "burst").text);
    print_risks("hashed codes", member_in(odds, "hashed"));
    print_risks("assigned codes", member_in(odds, "assigned"));
    print_risks("each clock failure", member_in(odds, "clock_failure"));
    printf("    (%g s back, state lost)\n\n", real_in(odds, "seconds"));
    printf("Safe means a chance of at most %g of any repeat in %g years, %s.\n",
           real_in(odds, "risk"), fleet.years, fleet.burst ? "in bursts" : "in steady traffic");
    print_verdict(odds, "hashed");
    print_verdict(odds, "assigned");
    return EXIT_DONE;
}

static int run(int count, char **arguments)
{
    (void)count, (void)arguments;
    int status = read_question();
    if (status != EXIT_DONE)
        return status;
    return call_table(NULL, "odds",
                      REQUEST({"layout", .text = layout_text},
                              {"hosts", .text = printed("%" PRIu64, fleet.hosts).text},
                              {"burst", .text = printed("%" PRIu64, fleet.burst).text},
                              {"rate", printed("%.17g", fleet.rate).text, true},
                              {"years", printed("%.17g", fleet.years).text, true},
                              {"replay_seconds", printed("%.17g", fleet.replay_seconds).text, true},
                              {"risk", risk_text ? printed("%.17g", risk).text : NULL, true}),
                      as_json ? print_reply : print_report);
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
