#include "store/postgres/migrations.h"

#include "base/error.h"
#include "store/postgres/call.h"
#include "store/postgres/operations.h"

#include <stdio.h>
#include <stdlib.h>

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
        "DO $install$ DECLARE versions record; BEGIN\n"
        "SELECT * INTO versions FROM (%s) AS found;\n"
        "IF versions.edition BETWEEN 1 AND %d THEN RAISE 'the database''s SQL functions are from "
        "an earlier release; run ALTER EXTENSION idmint UPDATE, or for the plain edition the "
        "script of ''idmint sql postgres''' USING ERRCODE = '55000';\n"
        "ELSIF %s AND versions.store BETWEEN 1 AND %d THEN RAISE 'the schema idmint is from an "
        "earlier release; its owner can run ''idmint store upgrade''' USING ERRCODE = '55000';\n"
        "END IF;\n%s; END $install$",
        (const char *)code_versions, CODE_VERSION - 1, upgrading ? "false" : "true",
        CODE_VERSION - 1, (const char *)install_block);
    return length < 0 ? NULL : query;
}

idmint_status postgres_upgrade(store_connection *connection, bool dry_run,
                               idmint_upgrade_report *report, idmint_error *error)
{
    statement asked = {
        .query = (const char *)code_versions, .repeatable = true, .any_version = true};
    row_reader row;
    idmint_status status = call(connection, asked, &(arguments){0}, &row, error);
    if (status != IDMINT_OK)
        return status;
    uint64_t store = read_count(&row), edition = read_count(&row);
    report->store_due = store > 0 && store < CODE_VERSION;
    report->edition_due = edition > 0 && edition < CODE_VERSION;
    status = row_finish(&row, error);
    if (status != IDMINT_OK || dry_run || store >= CODE_VERSION)
        return status;

    /* Not repeatable: a second try would find nothing to do, and so not wait for a standby. */
    char *query = install_query(true);
    if (!query)
        return fail_memory(error);
    status = call(connection, (statement){.query = query, .any_version = true}, &(arguments){0},
                  NULL, error);
    free(query);
    return status;
}
