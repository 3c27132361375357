#include "support/output.h"
#include "support/pool_json.h"
#include "support/store.h"

#include <inttypes.h>

enum { BAR_WIDTH = 40 };

static int as_json, alarms_only;

static const struct poptOption options[] = {
    FLAG_OPTION("json", &as_json, "print one JSON object"),
    FLAG_OPTION("check", &alarms_only,
                "be silent, unless the pool is low: then say so, and exit with 4"),
    MORE_OPTIONS(store_options), POPT_TABLEEND};

/* The share that is gone, out of `whole`. It is 0 or all only when that is exactly so. */
static int share_gone(const idmint_pool_info *info, int whole)
{
    if (info->remaining == 0 || info->remaining == info->values)
        return info->remaining == 0 ? whole : 0;
    int share = (int)(whole * (double)(info->values - info->remaining) / (double)info->values);
    if (share == 0)
        return 1;
    return share < whole ? share : whole - 1;
}

static void print_bar(const idmint_pool_info *info)
{
    int filled = share_gone(info, BAR_WIDTH), tenths = share_gone(info, 1000);
    printf("%-12s[", "full");
    for (int i = 0; i < BAR_WIDTH; i++)
        putchar(i < filled ? '#' : '.');
    printf("] %d.%d%%\n", tenths / 10, tenths % 10);
}

/* `part` is shown after the count, unless it is zero. */
static void print_count(const char *label, uint64_t count, uint64_t part, const char *meaning)
{
    printf("%-12s%" PRIu64, label, count);
    if (part > 0)
        printf(" (%" PRIu64 " %s)", part, meaning);
    putchar('\n');
}

static void print_guess(double chance)
{
    if (chance == 0)
        printf("%-12shits no code yet\n", "a guess");
    else if (chance >= 0.1)
        printf("%-12shits a code in use %.0f times in 100\n", "a guess", 100 * chance);
    else
        printf(chance > 1e-9 ? "%-12shits a code in use once in %.0f\n"
                             : "%-12shits a code in use once in %.1e\n",
               "a guess", 1 / chance);
}

static void print_text(const idmint_pool_info *info)
{
    printf("%-12s%s%s\n", "pool", info->name, info->retired ? " (retired)" : "");
    if (*info->format)
        printf("%-12s%s\n", "format", info->format);
    for (size_t i = 0; i < info->range_count; i++)
        printf("%-12s%" PRId64 "..%" PRId64 "\n", "range", info->ranges[i].min,
               info->ranges[i].max);
    print_count("size", info->values, 0, "");
    print_count("used", info->used, 0, "");
    print_count("excluded", info->excluded, info->outside, "more outside the ranges");
    print_count("returned", info->returned, info->released, "of them released");
    print_count("remaining", info->remaining, info->room, "more by growing");
    if (info->grows)
        printf("%-12s%" PRId64 "\n", "grows to", info->grow_to);
    if (info->warn_below > 0)
        printf("%-12s%" PRIu64 "%s\n", "warn below", info->warn_below, info->low ? " (LOW)" : "");
    if (*info->format)
        print_guess(info->guess_chance);
    print_bar(info);
}

static int report_alarm(const idmint_pool_info *info)
{
    uint64_t left = info->remaining + info->room;
    if (info->retired)
        return report_failure("pool '%s' is retired: it was dumped to move to another store",
                              info->name);
    if (left == 0) {
        report_note("pool '%s' is exhausted", info->name);
        return EXIT_EXHAUSTED;
    }
    if (!info->low)
        return EXIT_DONE;
    report_note("pool '%s' is low: %" PRIu64 " left, and it warns below %" PRIu64, info->name, left,
                info->warn_below);
    return EXIT_LOW;
}

typedef struct {
    idmint_store *store;
    int status;
} survey;

/* A failure outweighs an exhausted pool, and that a low one. */
static void report_listed_alarm(void *context, const char *name)
{
    survey *all = context;
    idmint_pool_info info;
    int status = read_listed_pool(all->store, name, &info);
    /* A retired pool has moved, and has its alarm where it went. */
    if (status == EXIT_DONE && *info.name && !info.retired)
        status = report_alarm(&info);
    if (status != EXIT_DONE && (all->status == EXIT_DONE || status < all->status))
        all->status = status;
}

static int report_all_alarms(void)
{
    survey all;
    all.status = open_store(&all.store);
    if (all.status != EXIT_DONE)
        return all.status;
    idmint_error error;
    if (idmint_pool_list(all.store, report_listed_alarm, &all, &error) != IDMINT_OK)
        all.status = report_error(&error);
    idmint_store_close(all.store);
    return all.status;
}

static int run(int count, char **arguments)
{
    if (count == 0)
        return alarms_only && !as_json
                   ? report_all_alarms()
                   : report_usage("name a pool, or give only --check to check them all");
    opened_pool opened;
    idmint_pool_info info;
    int status = open_pool(&opened, arguments[0]);
    if (status != EXIT_DONE)
        return status;
    status = read_pool_info(opened.pool, &info);
    if (status == EXIT_DONE && as_json)
        output_json(json_pool(&info));
    else if (status == EXIT_DONE && !alarms_only)
        print_text(&info);
    return close_pool(&opened, status == EXIT_DONE && alarms_only ? report_alarm(&info) : status);
}

const command pool_status_command = {
    .name = "pool status",
    .usage = "[NAME] [--json] [--check]",
    .summary = "Show how full a pool is",
    .details = "The size is used + excluded + remaining; returned values are among the\n"
               "remaining. A pool is low when those and its room to grow come to less than its\n"
               "--warn-below. Once it is exhausted, --check exits with 3.\n"
               "With no NAME, --check checks every pool that is not retired.\n",
    .examples = "  idmint pool status customers\n"
                "  idmint pool status customers --json | jq -r .remaining\n"
                "  idmint pool status customers --check || idmint pool status customers\n",
    .options = options,
    .most_arguments = 1,
    .run = run,
};
