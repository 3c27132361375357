#include "support/arguments.h"
#include "support/store.h"
#include "support/table.h"

static const struct poptOption options[] = {MORE_OPTIONS(layout_options),
                                            MORE_OPTIONS(store_options), POPT_TABLEEND};

static int run(int count, char **arguments)
{
    (void)count, (void)arguments;
    int status = call_store("hosts.release", REQUEST({"layout", .text = layout_text}), NULL);
    if (status == EXIT_DONE)
        report_note("released; further IDs from here would take their code from the host's name");
    return status;
}

const command hosts_release_command = {
    .name = "hosts release",
    .usage = "[--layout L] [--store STORE]",
    .summary = "Give this host's code back",
    .details = "Running programs that use the code fail from their next ID on. Another host can\n"
               "then claim it, for the time after the last ID made here.\n",
    .examples = "  idmint hosts release --store postgresql://db.example.com/app\n",
    .options = options,
    .run = run,
};
