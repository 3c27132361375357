#include "support/command.h"
#include "support/output.h"

static const unsigned char script[] = {
#include "plain/edition.sql.inc"
};

static int replace_extension;

static const struct poptOption options[] = {
    FLAG_OPTION("replace-extension", &replace_extension,
                "for a superuser: take the extension's place"),
    POPT_TABLEEND};

static int run(int count, char **arguments)
{
    (void)count;
    (void)arguments;
    static const char consent[] = "SET idmint_script.replace_extension = on;\n";
    if (replace_extension && output_write(consent, sizeof consent - 1) != sizeof consent - 1)
        return EXIT_FAILED;
    return output_write(script, sizeof script) == sizeof script ? EXIT_DONE : EXIT_FAILED;
}

const command sql_postgres_command = {
    .name = "sql postgres",
    .usage = "[--replace-extension]",
    .summary = "Print the plain SQL edition, for PostgreSQL servers that load no C",
    .details = "The script installs idmint_new(), idmint_draw() and the other SQL functions in\n"
               "PostgreSQL 15 or later. It needs pgcrypto and the right to create a schema,\n"
               "but no superuser. Running it again is harmless, keeps the pools, and upgrades\n"
               "what an earlier release installed.\n",
    .examples = "  idmint sql postgres | psql -v ON_ERROR_STOP=1 shop\n"
                "  idmint sql postgres > migrations/001_idmint.sql\n",
    .options = options,
    .run = run,
};
