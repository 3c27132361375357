#include "store/postgres/migrations.h"

#include "base/error.h"
#include "store/postgres/call.h"
#include "store/postgres/operations.h"

#include <stdio.h>
#include <stdlib.h>

/* The code version of release 0.2.0, which first had all that the client's statements name. */
enum { OLDEST_USABLE = 2 };

static const unsigned char install_block[] = {
#include "schema/install.sql.inc"
    0};
static const unsigned char code_versions[] = {
#include "schema/code_versions.sql.inc"
    0};

char *install_query(bool upgrading)
{
    char *query;
    int length = asprintf(
        &query,
        "DO $install$ DECLARE upgrading constant boolean := %s; BEGIN\n"
        "IF NOT upgrading AND (SELECT store > 0 AND store < %d FROM (%s) AS versions) THEN\n"
        "RAISE 'this release needs a later version of the schema idmint; its owner can run "
        "''idmint store upgrade''' USING ERRCODE = 'object_not_in_prerequisite_state';\n"
        "END IF;\n%s; END $install$",
        upgrading ? "true" : "false", OLDEST_USABLE, (const char *)code_versions,
        (const char *)install_block);
    return length < 0 ? NULL : query;
}

idmint_status postgres_upgrade(store_connection *connection, bool dry_run,
                               idmint_upgrade_report *report, idmint_error *error)
{
    statement asked = {.query = (const char *)code_versions, .repeatable = true};
    row_reader row;
    idmint_status status = call(connection, asked, &(arguments){0}, &row, error);
    if (status != IDMINT_OK)
        return status;
    uint64_t store = read_count(&row), edition = read_count(&row);
    report->store_due = store < CODE_VERSION;
    report->edition_due = edition > 0 && edition < CODE_VERSION;
    status = row_finish(&row, error);
    if (status != IDMINT_OK || dry_run || !report->store_due)
        return status;

    /* Not repeatable: a second try would find nothing to do, and so not wait for a standby. */
    char *query = install_query(true);
    if (!query)
        return fail_memory(error);
    status = call(connection, (statement){.query = query}, &(arguments){0}, NULL, error);
    free(query);
    return status;
}
