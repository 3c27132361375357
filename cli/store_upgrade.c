#include "support/store.h"
#include "support/table.h"

#include <stdio.h>

static int dry_run;

static const struct poptOption options[] = {
    FLAG_OPTION("check", &dry_run, "change nothing; exit with 4 if an upgrade is due"),
    MORE_OPTIONS(store_options), POPT_TABLEEND};

static int print_report(char *reply)
{
    bool store_due = flag_in(reply, "store_due"), edition_due = flag_in(reply, "edition_due");
    if (!dry_run)
        puts(store_due ? "the store was upgraded" : "the store is up to date");
    else if (store_due && !edition_due)
        puts("the store is from an earlier release; run 'idmint store upgrade'");
    if (edition_due)
        puts("the database's SQL functions are from an earlier release; run ALTER EXTENSION idmint "
             "UPDATE, or for the plain edition the script of 'idmint sql postgres'");
    return dry_run && (store_due || edition_due) ? EXIT_UPGRADE_DUE : EXIT_DONE;
}

static int run(int count, char **arguments)
{
    (void)count, (void)arguments;
    return call_store("store.upgrade", REQUEST({"dry_run", dry_run ? "true" : NULL, true}),
                      print_report);
}

const command store_upgrade_command = {
    .name = "store upgrade",
    .usage = "[--check] [--store STORE]",
    .summary = "Bring a PostgreSQL store's schema up to this release",
    .details = "Run it as the owner of the schema idmint. It keeps pools, claims and grants.\n"
               "Clients of earlier releases are refused afterwards. It waits for open\n"
               "transactions that have used a pool. In a database that has the extension or the\n"
               "plain SQL edition, upgrade that instead. Other stores need no upgrade.\n",
    .examples = "  idmint store upgrade --store postgresql://db.example.com/app\n"
                "  idmint store upgrade --check\n",
    .options = options,
    .run = run,
};
