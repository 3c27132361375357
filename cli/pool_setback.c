#include "support/store.h"
#include "support/table.h"

static int of_all;

static const struct poptOption options[] = {
    FLAG_OPTION("all", &of_all, "every pool of the store that is not retired"),
    MORE_OPTIONS(store_options), POPT_TABLEEND};

static int declare(const char *name)
{
    int status = call_pool(name, "pool.setback", NULL, NULL);
    if (status == EXIT_DONE)
        report_note("declared a setback of pool '%s'; it goes on elsewhere in its order", name);
    return status;
}

static int declare_listed(char *pool)
{
    return flag_in(pool, "retired") ? EXIT_DONE : declare(text_in(pool, "name").text);
}

static int run(int count, char **arguments)
{
    if (count == of_all)
        return report_usage("name a pool, or give --all");
    return of_all ? visit_pools(declare_listed) : declare(arguments[0]);
}

const command pool_setback_command = {
    .name = "pool setback",
    .usage = "NAME | --all",
    .summary = "Declare that a store went back in time, where nothing shows it",
    .details = "idmint notices a store that was restored, copied or promoted by itself. This is\n"
               "for a whole machine that was put back to a snapshot: run it before anything\n"
               "draws. It loses no value, so it does no harm if you are in doubt.\n",
    .examples = "  idmint pool setback customers\n"
                "  idmint pool setback --all --store shop.db\n",
    .options = options,
    .most_arguments = 1,
    .run = run,
};
