#include "support/store.h"
#include "support/table.h"

static int confirmed, forgets;

static const struct poptOption options[] = {
    FLAG_OPTION("yes", &confirmed, "really drop it"),
    FLAG_OPTION("forget", &forgets, "also delete its key and position, for good"),
    MORE_OPTIONS(store_options), POPT_TABLEEND};

static int run(int count, char **arguments)
{
    (void)count;
    if (!confirmed)
        return report_usage("dropping pool '%s' %s; add --yes to go on", arguments[0],
                            forgets ? "with --forget deletes its key and what it issued, for good"
                                    : "stops all who draw from it");
    return call_store(
        "pool.drop",
        REQUEST({"name", .text = arguments[0]}, {"forget", forgets ? "true" : NULL, true}), NULL);
}

const command pool_drop_command = {
    .name = "pool drop",
    .usage = "NAME --yes [--forget]",
    .summary = "Take a pool out of use",
    .details = "The store keeps its key and position. Created again with the same range and\n"
               "format, it goes on where it was; another range is refused. After --forget, a\n"
               "new pool of that name may issue the same values again.\n",
    .examples = "  idmint pool drop customers --yes\n"
                "  idmint pool drop trial --yes --forget\n",
    .options = options,
    .least_arguments = 1,
    .most_arguments = 1,
    .run = run,
};
