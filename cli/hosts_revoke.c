#include "support/arguments.h"
#include "support/state.h"
#include "support/store.h"

static int confirmed;

static const struct poptOption options[] = {
    FLAG_OPTION("yes", &confirmed, "the code's holder will never make an ID again"),
    MORE_OPTIONS(layout_options), MORE_OPTIONS(store_options), POPT_TABLEEND};

static int run(int count, char **arguments)
{
    (void)count;
    if (!confirmed)
        return report_usage("a holder that still runs, or comes back, would go on using the code; "
                            "check that it is gone for good, and add --yes");
    idmint_store *store;
    int status = open_store(&store);
    if (status != EXIT_DONE)
        return status;
    idmint_claim_options chosen = IDMINT_CLAIM_OPTIONS(.layout = layout_text);
    idmint_claim_info claim = IDMINT_CLAIM_INFO;
    idmint_error error;
    if (idmint_host_revoke(store, &chosen, arguments[0], &claim, &error) == IDMINT_OK)
        report_note("the claim of %s on %s %s at %s", claim.hostname, claim.host_code,
                    claim.expired ? "ended" : "ends", time_text_of(claim.until).text);
    else
        status = report_error(&error);
    idmint_store_close(store);
    return status;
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
