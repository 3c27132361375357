#include "support/store.h"
#include "support/table.h"

static int confirmed;

static const struct poptOption options[] = {FLAG_OPTION("yes", &confirmed, "really drop it"),
                                            MORE_OPTIONS(store_options), POPT_TABLEEND};

static int run(int count, char **arguments)
{
    (void)count;
    if (!confirmed)
        return report_usage("dropping pool '%s' forgets its key and what it issued, for good; "
                            "add --yes to go on",
                            arguments[0]);
    return call_store("pool.drop", REQUEST({"name", .text = arguments[0]}), NULL);
}

const command pool_drop_command = {
    .name = "pool drop",
    .usage = "NAME --yes",
    .summary = "Delete a pool",
    .details = "A new pool over the same range issues the same values again.\n",
    .examples = "  idmint pool drop trial --yes\n",
    .options = options,
    .least_arguments = 1,
    .most_arguments = 1,
    .run = run,
};
