#include "support/arguments.h"
#include "support/store.h"
#include "support/table.h"

static int confirmed;

static const struct poptOption options[] = {
    FLAG_OPTION("yes", &confirmed, "the code's holder will never make an ID again"),
    MORE_OPTIONS(layout_options), MORE_OPTIONS(store_options), POPT_TABLEEND};

static int report_end(char *claim)
{
    report_note("the claim of %s on %s %s at %s", text_in(claim, "hostname").text,
                text_in(claim, "host").text, flag_in(claim, "expired") ? "ended" : "ends",
                text_in(claim, "until").text);
    return EXIT_DONE;
}

static int run(int count, char **arguments)
{
    (void)count;
    if (!confirmed)
        return report_usage("a holder that still runs, or comes back, would go on using the code; "
                            "check that it is gone for good, and add --yes");
    return call_store("hosts.revoke",
                      REQUEST({"host_code", .text = arguments[0]}, {"layout", .text = layout_text}),
                      report_end);
}

const command hosts_revoke_command = {
    .name = "hosts revoke",
    .usage = "CODE --yes [--layout L] [--store STORE]",
    .summary = "Free the code of a host that is gone for good",
    .details = "Ends another host's claim a day from now. That host is not told: if it makes\n"
               "IDs after that, only chance keeps them apart from those of the next holder.\n"
               "On a host that still works, use 'idmint hosts release'.\n",
    .examples = "  idmint hosts revoke 6E --yes --store postgresql://db.example.com/app\n",
    .options = options,
    .least_arguments = 1,
    .most_arguments = 1,
    .run = run,
};
