#include "support/output.h"
#include "support/store.h"
#include "support/table.h"

#include <inttypes.h>
#include <stdio.h>

static int low_only, as_json;

static const struct poptOption options[] = {
    FLAG_OPTION("low", &low_only, "only those that are low"),
    FLAG_OPTION("json", &as_json, "print a JSON object for each, with its exact text"),
    MORE_OPTIONS(store_options), POPT_TABLEEND};

static bool print_scope(void *context, const idmint_scope_info *scope)
{
    (void)context;
    date_in_text date = scope->period ? date_text(scope->period) : (date_in_text){""};
    if (as_json)
        output_json(json_pack("{ss?ss?sssb}", "scope", *scope->scope ? scope->scope : NULL, "date",
                              scope->period ? date.text : NULL, "remaining",
                              printed("%" PRIu64, scope->remaining).text, "low", scope->low));
    else
        printf("%s\t%s\t%" PRIu64 "\t%s\n", shown_scope(scope->scope).text, date.text,
               scope->remaining, scope->low ? "low" : "ok");
    return !output_failed();
}

static int run(int count, char **arguments)
{
    (void)count;
    opened_pool opened;
    int status = open_pool(&opened, arguments[0]);
    if (status != EXIT_DONE)
        return status;
    idmint_error error;
    if (idmint_scope_list(opened.pool, low_only, print_scope, NULL, &error) != IDMINT_OK)
        status = report_error(&error);
    return close_pool(&opened, status);
}

const command pool_scopes_command = {
    .name = "pool scopes",
    .usage = "NAME [--low] [--json]",
    .summary = "List a pool's scopes and dates",
    .details = "Each line has a scope, a date, how many values remain, and 'low' or 'ok', with\n"
               "tabs between them. A control character in a scope is shown as ?. A date that is\n"
               "over is never low.\n",
    .examples = "  idmint pool scopes invoices --low\n",
    .options = options,
    .least_arguments = 1,
    .most_arguments = 1,
    .run = run,
};
