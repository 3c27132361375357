#include "store/odbc/tables.h"

#include "base/bytes.h"
#include "base/error.h"
#include "base/random.h"
#include "store/shared_sql.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

/* Version 2 has the same tables as 1. It keeps out releases that would delete a dropped pool. */
enum { TABLES_VERSION = 2 };

stored_name stored_name_of(const char *name)
{
    stored_name stored;
    put_hexadecimal(stored.digits, (const uint8_t *)name, text_length(name, IDMINT_NAME_SIZE - 1));
    return stored;
}

bool cell_as_text(const char *cell, char *out, size_t size)
{
    size_t digits = strlen(cell);
    if (digits % 2 != 0 || digits / 2 >= size)
        return false;
    out[digits / 2] = '\0';
    return read_hexadecimal(cell, out, digits / 2);
}

bool cell_as_integer(const char *cell, int64_t *out)
{
    char *end;
    errno = 0;
    *out = strtoll(cell, &end, 10);
    return *cell && !*end && errno == 0;
}

idmint_status new_revision(int64_t *out, idmint_error *error)
{
    uint64_t bits = 0;
    idmint_status status = random_bytes(&bits, sizeof bits, error);
    *out = (int64_t)(bits >> 1 | 1);
    return status;
}

/* The reply is the format, which is empty if there is none, and the first hazard or -1. */
static idmint_status inquire(odbc_link *link, bool writing, bool of_tables, idmint_error *error)
{
    const sql_dialect *dialect = link->dialect;
    growing_text query = {0};
    text_add(&query, "SELECT %s, ", of_tables ? "MAX(version)" : "NULL");
    for (int i = 0; writing && dialect->hazards[i].condition; i++)
        text_add(&query, "%sWHEN %s THEN %d ", i == 0 ? "CASE " : "", dialect->hazards[i].condition,
                 i);
    text_add(&query, "%s", writing ? "ELSE -1 END" : "-1");
    if (of_tables)
        text_add(&query, " FROM %sidmint_format", dialect->schema);
    return link_run_text(link, &query, error);
}

static idmint_status add_version(odbc_link *link, idmint_error *error)
{
    bool first;
    return link_swap(link, &first, error, "INSERT INTO %sidmint_format (version) VALUES (%d)",
                     link->dialect->schema, TABLES_VERSION);
}

idmint_status tables_examine(odbc_link *link, bool writing, bool *present, idmint_error *error)
{
    idmint_status status = link_connect(link, error);
    if (status != IDMINT_OK)
        return status;
    status = inquire(link, writing, true, error);
    if (link_lacked_table(link))
        status = inquire(link, writing, false, error);
    if (status != IDMINT_OK)
        return status;
    const cell_list *row = &link->reply.cells;
    int64_t version = 0, found;
    if (row->count != 2 || !cell_as_integer(row->items[1], &found) ||
        (*row->items[0] && (!cell_as_integer(row->items[0], &version) || version < 1)))
        return fail(error, IDMINT_DAMAGED, "the table idmint_format in %s is damaged", link->label);
    if (version > TABLES_VERSION)
        return fail(error, IDMINT_TOO_NEW,
                    "the idmint_ tables in %s have format %" PRId64
                    " and this release reads up to %d; upgrade idmint",
                    link->label, version, TABLES_VERSION);
    *present = version > 0;
    for (const server_hazard *hazard = link->dialect->hazards; hazard->condition; hazard++) {
        if (hazard - link->dialect->hazards != found)
            continue;
        /* After a failover, the same name may lead to the new primary. */
        link_disconnect(link);
        return fail(error, hazard->status,
                    "idmint does not write to %s, as values could repeat: %s", link->label,
                    hazard->remedy);
    }
    return writing && *present && version < TABLES_VERSION ? add_version(link, error) : IDMINT_OK;
}

/* The columns come in two parts, with the dialect's type for long text between them. */
static const struct {
    const char *name, *columns, *after_long_text;
} tables[] = {
    {"idmint_heads",
     "pool VARCHAR(126) NOT NULL PRIMARY KEY, revision BIGINT NOT NULL, next_page BIGINT NOT NULL, "
     "staged_from BIGINT NOT NULL, ousted BIGINT NOT NULL, head VARCHAR(4000) NOT NULL",
     NULL},
    {"idmint_pages", "pool VARCHAR(126) NOT NULL, page BIGINT NOT NULL, contents ",
     " NOT NULL, PRIMARY KEY (pool, page)"},
    {"idmint_claims",
     "code_space VARCHAR(126) NOT NULL, code BIGINT NOT NULL, holder VARCHAR(32) NOT NULL, "
     "hostname VARCHAR(510) NOT NULL, valid_from BIGINT NOT NULL, valid_until BIGINT NOT NULL, "
     "revision BIGINT NOT NULL, PRIMARY KEY (code_space, code)",
     NULL},
    {"idmint_format", "version INT NOT NULL PRIMARY KEY", NULL},
};

/* Others may be doing the same, or may have stopped halfway. The format's row comes last. */
static idmint_status make_tables(odbc_link *link, idmint_error *error)
{
    const sql_dialect *dialect = link->dialect;
    for (size_t i = 0; i < sizeof tables / sizeof tables[0]; i++) {
        const char *rest = tables[i].after_long_text;
        growing_text create = {0};
        text_add(&create, "%sCREATE TABLE %s%s (%s%s%s) %s",
                 dialect->inherits_grants ? "DO $$ BEGIN " : "", dialect->schema, tables[i].name,
                 tables[i].columns, rest ? dialect->long_text : "", rest ? rest : "",
                 dialect->table_options);
        if (dialect->inherits_grants)
            text_add(&create, ";" MAKE_PRIVATE("'public.%s'") "END $$", tables[i].name,
                     tables[i].name);
        idmint_status status = link_run_text(link, &create, error);
        if (status != IDMINT_OK &&
            (!link->worker || link_run(link, NULL, "SELECT 1 FROM %s%s WHERE 1 = 0",
                                       dialect->schema, tables[i].name) != IDMINT_OK))
            return status;
    }
    return add_version(link, error);
}

idmint_status tables_enter(odbc_link *link, ledger_intent intent, bool *present,
                           idmint_error *error)
{
    bool writing = intent != LEDGER_READ, was_connected = link->worker;
    *present = false;
    timer_start(&link->timer);
    /* The caller's error stays untouched by failures that are got round. */
    idmint_error cause;
    idmint_status status = tables_examine(link, writing, present, &cause);
    /* The server may have closed the connection while it was idle. */
    if (status == IDMINT_UNAVAILABLE && was_connected &&
        os_monotonic_nanoseconds() < link->timer.deadline)
        status = tables_examine(link, writing, present, &cause);
    if (status == IDMINT_OK && !*present && intent == LEDGER_CREATE) {
        status = make_tables(link, &cause);
        /* MySQL may have put another engine in the place of the one asked for. */
        if (status == IDMINT_OK)
            status = tables_examine(link, true, present, &cause);
    }
    return status == IDMINT_OK ? status : fail(error, status, "%s", cause.message);
}
