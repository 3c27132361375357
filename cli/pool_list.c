#include "support/store.h"
#include "support/table.h"

#include <stdio.h>

static int as_json;

static const struct poptOption options[] = {
    FLAG_OPTION("json", &as_json, "print each pool as 'pool status --json' does"),
    MORE_OPTIONS(store_options), POPT_TABLEEND};

static int print_names(char *reply)
{
    short_text name;
    for (const char *at = member_in(reply, "names") + 1; take_text(&at, &name);)
        puts(name.text);
    return EXIT_DONE;
}

static int run(int count, char **arguments)
{
    (void)count, (void)arguments;
    return as_json ? visit_pools(print_reply) : call_store("pool.list", NULL, print_names);
}

const command pool_list_command = {
    .name = "pool list",
    .usage = "[--json]",
    .summary = "Name the pools of a store",
    .examples = "  idmint pool list\n"
                "  idmint pool list --json --store shop.db\n",
    .options = options,
    .run = run,
};
