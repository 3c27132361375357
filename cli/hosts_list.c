#include "support/arguments.h"
#include "support/output.h"
#include "support/state.h"
#include "support/store.h"

#include <stdio.h>

static int as_json;

static const struct poptOption options[] = {
    MORE_OPTIONS(layout_options), MORE_OPTIONS(store_options),
    FLAG_OPTION("json", &as_json, "print one JSON object a line"), POPT_TABLEEND};

static void print_claim(void *context, const idmint_claim_info *given)
{
    (void)context;
    /* Another host chose this name, and it must not reach a terminal as control codes. */
    idmint_claim_info claim = *given;
    for (char *character = claim.hostname; *character; character++)
        if (*character < ' ' || *character > '~')
            *character = '?';

    time_text until = time_text_of(claim.until);
    if (as_json) {
        output_json(json_pack("{s:s, s:s, s:s, s:s?, s:b, s:b}", "host", claim.host_code,
                              "hostname", claim.hostname, "from", time_text_of(claim.from).text,
                              "until", claim.ends ? until.text : NULL, "expired", claim.expired,
                              "own", claim.own));
        return;
    }
    printf("%s  %s  ", claim.host_code, claim.hostname);
    if (claim.ends)
        printf("%s %s", claim.expired ? "free since" : "until", until.text);
    else
        printf("for good");
    puts(claim.own ? "  (own)" : "");
}

static int run(int count, char **arguments)
{
    (void)count, (void)arguments;
    idmint_store *store;
    int status = open_store(&store);
    if (status != EXIT_DONE)
        return status;
    idmint_claim_options chosen = IDMINT_CLAIM_OPTIONS(.layout = layout_text);
    idmint_error error;
    if (idmint_host_list(store, &chosen, print_claim, NULL, &error) != IDMINT_OK)
        status = report_error(&error);
    idmint_store_close(store);
    return status;
}

const command hosts_list_command = {
    .name = "hosts list",
    .usage = "[--layout L] [--store STORE] [--json]",
    .summary = "List the claimed host codes and their holders",
    .details = "Shows the latest claim on each code, also where it has ended.\n",
    .examples = "  idmint hosts list --store postgresql://db.example.com/app\n"
                "  idmint hosts list --layout 20 --json\n",
    .options = options,
    .run = run,
};
