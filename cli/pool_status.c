#include "support/store.h"
#include "support/table.h"

#include <inttypes.h>
#include <stdio.h>

enum { BAR_WIDTH = 40 };

static int as_json, alarms_only;

static const struct poptOption options[] = {
    FLAG_OPTION("json", &as_json, "print one JSON object"),
    FLAG_OPTION("check", &alarms_only,
                "be silent, unless the pool is low: then say so, and exit with 4"),
    MORE_OPTIONS(store_options), POPT_TABLEEND};

/* The share that is gone, out of `whole`. It is 0 or all only when that is exactly so. */
static int share_gone(const char *pool, int whole)
{
    uint64_t size = count_in(pool, "size"), remaining = count_in(pool, "remaining");
    if (remaining == 0 || remaining == size)
        return remaining == 0 ? whole : 0;
    int share = (int)(whole * (double)(size - remaining) / (double)size);
    if (share == 0)
        return 1;
    return share < whole ? share : whole - 1;
}

static void print_bar(const char *pool)
{
    int filled = share_gone(pool, BAR_WIDTH), tenths = share_gone(pool, 1000);
    printf("%-12s[", "full");
    for (int i = 0; i < BAR_WIDTH; i++)
        putchar(i < filled ? '#' : '.');
    printf("] %d.%d%%\n", tenths / 10, tenths % 10);
}

/* The member `part` is shown after the count, unless it is zero. */
static void print_count(const char *pool, const char *name, const char *part, const char *meaning)
{
    printf("%-12s%s", name, text_in(pool, name).text);
    if (part && count_in(pool, part) > 0)
        printf(" (%s %s)", text_in(pool, part).text, meaning);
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

static void print_text(const char *pool)
{
    printf("%-12s%s%s\n", "pool", text_in(pool, "name").text,
           flag_in(pool, "retired") ? " (retired)" : "");
    if (member_in(pool, "format"))
        printf("%-12s%s\n", "format", text_in(pool, "format").text);
    for (const char *at = pool; member_in(at, "min"); at = member_in(at, "max"))
        printf("%-12s%s..%s\n", "range", text_in(at, "min").text, text_in(at, "max").text);
    print_count(pool, "size", NULL, NULL);
    print_count(pool, "used", NULL, NULL);
    print_count(pool, "excluded", "outside", "more outside the ranges");
    print_count(pool, "returned", "released", "of them released");
    print_count(pool, "remaining", "room", "more by growing");
    if (*text_in(pool, "grow_to").text)
        printf("%-12s%s\n", "grows to", text_in(pool, "grow_to").text);
    if (count_in(pool, "warn_below") > 0)
        printf("%-12s%s%s\n", "warn below", text_in(pool, "warn_below").text,
               flag_in(pool, "low") ? " (LOW)" : "");
    if (count_in(pool, "setbacks") > 0)
        printf("%-12s%s (the latest: %s, %s)\n", "setbacks", text_in(pool, "setbacks").text,
               text_in(pool, "setback_cause").text, text_in(pool, "setback_time").text);
    if (member_in(pool, "format"))
        print_guess(real_in(pool, "guess_chance"));
    print_bar(pool);
}

static int report_alarm(const char *pool)
{
    uint64_t left = count_in(pool, "remaining") + count_in(pool, "room");
    short_text name = text_in(pool, "name");
    if (flag_in(pool, "retired"))
        return report_failure("pool '%s' is retired: it was dumped to move to another store",
                              name.text);
    if (left == 0) {
        report_note("pool '%s' is exhausted", name.text);
        return EXIT_EXHAUSTED;
    }
    if (!flag_in(pool, "low"))
        return EXIT_DONE;
    report_note("pool '%s' is low: %" PRIu64 " left, and it warns below %s", name.text, left,
                text_in(pool, "warn_below").text);
    return EXIT_LOW;
}

/* A retired pool has moved, and has its alarm where it went. */
static int report_listed_alarm(char *pool)
{
    return flag_in(pool, "retired") ? EXIT_DONE : report_alarm(pool);
}

static int show(char *pool)
{
    if (as_json)
        print_reply(pool);
    else if (!alarms_only)
        print_text(pool);
    return alarms_only ? report_alarm(pool) : EXIT_DONE;
}

static int run(int count, char **arguments)
{
    if (count == 0)
        return alarms_only && !as_json
                   ? visit_pools(report_listed_alarm)
                   : report_usage("name a pool, or give only --check to check them all");
    idmint_handle *pool;
    int status = open_pool_handle(&pool, arguments[0]);
    if (status == EXIT_DONE)
        status = call_table(pool, "pool.status", NULL, show);
    idmint_handle_release(pool);
    return status;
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
