#include "support/store.h"
#include "support/table.h"

#include <string.h>

static int confirmed, forgets;

static const struct poptOption options[] = {
    FLAG_OPTION("yes", &confirmed, "really drop it"),
    FLAG_OPTION("forget", &forgets, "also delete its key and position, for good"),
    MORE_OPTIONS(scope_options), MORE_OPTIONS(store_options), POPT_TABLEEND};

static int run(int count, char **arguments)
{
    (void)count;
    bool is_part = scope_text || day_text;
    const char *effect =
        is_part ? "takes it out of lists and alarms" : "stops all who draw from it";
    if (forgets)
        effect = is_part ? "with --forget deletes what it issued, for good"
                         : "with --forget deletes its key and what it issued, for good";
    idmint_date date = 0;
    idmint_error error;
    if (day_text && idmint_date_parse(day_text, strlen(day_text), &date, &error) != IDMINT_OK)
        return report_usage("%s", error.message);
    if (!confirmed)
        return report_usage("dropping %s %s; add --yes to go on",
                            scope_label(arguments[0], scope_text ? scope_text : "", date).text,
                            effect);
    member forget = {"forget", forgets ? "true" : NULL, true};
    if (is_part)
        return call_pool(arguments[0], "scope.drop",
                         REQUEST({"scope", .text = scope_text}, {"date", .text = day_text}, forget),
                         NULL);
    return call_store("pool.drop", REQUEST({"name", .text = arguments[0]}, forget), NULL);
}

const command pool_drop_command = {
    .name = "pool drop",
    .usage = "NAME [--scope TEXT] [--date YYYY-MM-DD] --yes [--forget]",
    .summary = "Take a pool, or one of its scopes, out of use",
    .details = "The store keeps its key and position. Created again with the same range and\n"
               "format, it goes on where it was; another range is refused. After --forget, a\n"
               "new pool of that name may issue the same values again.\n"
               "\n"
               "With --scope or --date, only that part is dropped. It leaves lists and alarms,\n"
               "and its next draw goes on where it was, or after --forget from the start.\n",
    .examples = "  idmint pool drop customers --yes\n"
                "  idmint pool drop trial --yes --forget\n",
    .options = options,
    .least_arguments = 1,
    .most_arguments = 1,
    .run = run,
};
