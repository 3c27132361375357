#include "support/arguments.h"
#include "support/duration.h"
#include "support/store.h"
#include "support/table.h"

#include <inttypes.h>
#include <stdio.h>

static char *duration;

static const struct poptOption options[] = {
    TEXT_OPTION("for", '\0', &duration, "DURATION", "such as 30m, 24h or 7d (default: for good)"),
    MORE_OPTIONS(layout_options), MORE_OPTIONS(store_options), POPT_TABLEEND};

static int print_claim(char *claim)
{
    puts(text_in(claim, "host").text);
    if (*text_in(claim, "until").text)
        report_note("claimed until %s; claim again before then", text_in(claim, "until").text);
    else if (duration)
        report_warning("the code was claimed for good, and stays so; release it to use --for");
    return EXIT_DONE;
}

static int run(int count, char **arguments)
{
    (void)count, (void)arguments;
    uint64_t milliseconds = 0;
    int status = duration_argument("--for", duration, &milliseconds);
    short_text length = printed("%" PRIu64, milliseconds);
    const member *request = REQUEST({"layout", .text = layout_text},
                                    {"duration_ms", .text = duration ? length.text : NULL});
    return status == EXIT_DONE ? call_store("hosts.claim", request, print_claim) : status;
}

const command hosts_claim_command = {
    .name = "hosts claim",
    .usage = "[--for DURATION] [--layout L] [--store STORE]",
    .summary = "Get a host code that no other claimant has, or renew it",
    .details = "Prints the code, and saves it in the state directory. New IDs then carry it, also\n"
               "in programs that are running, and never need the store. Past the end of a claim\n"
               "they fail, so claim again in good time. Every host must claim from one store.\n",
    .examples = "  idmint hosts claim --store postgresql://db.example.com/app\n"
                "  idmint hosts claim --for 24h --store etcd://etcd1:2379,etcd2:2379\n",
    .options = options,
    .run = run,
};
