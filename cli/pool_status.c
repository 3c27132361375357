#include "support/store.h"
#include "support/table.h"

#include <inttypes.h>
#include <string.h>

enum { BAR_WIDTH = 40, MOST_LOW_SCOPES = 100 /* in a status */ };

static int as_json, alarms_only;

static const struct poptOption options[] = {
    FLAG_OPTION("json", &as_json, "print one JSON object"),
    FLAG_OPTION("check", &alarms_only,
                "be silent, unless the pool is low: then say so, and exit with 4"),
    MORE_OPTIONS(scope_options), MORE_OPTIONS(store_options), POPT_TABLEEND};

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

/* The entry of `low_scopes` after `at`, or the first for NULL. It ends in its member `low`. */
static const char *next_low_scope(const char *pool, const char *at)
{
    at = at ? member_in(at, "low") : member_in(pool, "low_scopes");
    return at && member_in(at, "scope") ? at : NULL;
}

/* `part` is the pool's status itself, or an entry of its `low_scopes`. */
static pool_label label_in(const char *pool, const char *part)
{
    short_text day = text_in(part, "date");
    idmint_date period = 0;
    idmint_date_parse(day.text, strlen(day.text), &period, NULL);
    return scope_label(text_in(pool, "name").text, text_in(part, "scope").text, period);
}

static void print_scopes(const char *pool)
{
    if (*text_in(pool, "scope").text)
        printf("%-12s%s\n", "scope", shown_scope(text_in(pool, "scope").text).text);
    if (*text_in(pool, "date").text)
        printf("%-12s%s\n", "date", text_in(pool, "date").text);
    if (member_in(pool, "low_scopes"))
        print_count(pool, "scopes", NULL, NULL);
    for (const char *at = NULL; (at = next_low_scope(pool, at));)
        printf("%-12s%s: %s remaining\n", "low", label_in(pool, at).text,
               text_in(at, "remaining").text);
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
    print_scopes(pool);
    bool has_counts = member_in(pool, "used");
    if (has_counts) {
        print_count(pool, "used", NULL, NULL);
        print_count(pool, "excluded", "outside", "more outside the ranges");
        print_count(pool, "returned", "released", "of them released");
        print_count(pool, "remaining", "room", "more by growing");
    }
    if (*text_in(pool, "grow_to").text)
        printf("%-12s%s\n", "grows to", text_in(pool, "grow_to").text);
    if (count_in(pool, "warn_below") > 0)
        printf("%-12s%s%s\n", "warn below", text_in(pool, "warn_below").text,
               flag_in(pool, "low") ? " (LOW)" : "");
    if (count_in(pool, "setbacks") > 0)
        printf("%-12s%s (the latest: %s, %s)\n", "setbacks", text_in(pool, "setbacks").text,
               text_in(pool, "setback_cause").text, text_in(pool, "setback_time").text);
    if (has_counts && member_in(pool, "format"))
        print_guess(real_in(pool, "guess_chance"));
    if (has_counts)
        print_bar(pool);
}

static int report_level(const char *pool, const char *part)
{
    bool has_counts = member_in(part, "remaining");
    uint64_t left = count_in(part, has_counts ? "remaining" : "size") + count_in(pool, "room");
    if (left == 0) {
        report_note("%s is exhausted", label_in(pool, part).text);
        return EXIT_EXHAUSTED;
    }
    if (!flag_in(part, "low"))
        return EXIT_DONE;
    report_note("%s is low: %" PRIu64 " left, and it warns below %s", label_in(pool, part).text,
                left, text_in(pool, "warn_below").text);
    return EXIT_LOW;
}

static int report_alarm(const char *pool)
{
    if (flag_in(pool, "retired"))
        return report_failure("pool '%s' is retired: it was dumped to move to another store",
                              text_in(pool, "name").text);
    int worst = EXIT_LOW, named = 0;
    for (const char *at = NULL; (at = next_low_scope(pool, at)); named++)
        if (report_level(pool, at) == EXIT_EXHAUSTED)
            worst = EXIT_EXHAUSTED;
    if (named == MOST_LOW_SCOPES)
        report_note("more may be low; see 'idmint pool scopes %s --low'",
                    text_in(pool, "name").text);
    return named ? worst : report_level(pool, pool);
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
        return alarms_only && !as_json && !scope_text && !day_text
                   ? visit_pools(report_listed_alarm)
                   : report_usage("name a pool, or give only --check to check them all");
    return call_pool(arguments[0], "pool.status",
                     REQUEST({"scope", .text = scope_text}, {"date", .text = day_text},
                             {"own_counts", "true", true}),
                     show);
}

const command pool_status_command = {
    .name = "pool status",
    .usage = "[NAME] [--scope TEXT] [--date YYYY-MM-DD] [--json] [--check]",
    .summary = "Show how full a pool is",
    .details = "The size is used + excluded + remaining; returned values are among the\n"
               "remaining. A pool is low when those and its room to grow come to less than its\n"
               "--warn-below. Once it is exhausted, --check exits with 3.\n"
               "With no NAME, --check checks every pool that is not retired.\n"
               "\n"
               "A scoped pool has counts only for each --scope. Without one, its first 100 low\n"
               "scopes are named. With no --date, the counts of dated codes are today's.\n",
    .examples = "  idmint pool status customers\n"
                "  idmint pool status customers --json | jq -r .remaining\n"
                "  idmint pool status customers --check || idmint pool status customers\n",
    .options = options,
    .most_arguments = 1,
    .run = run,
};
