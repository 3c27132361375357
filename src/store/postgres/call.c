#include "store/postgres/call.h"

#include "base/error.h"
#include "os/os.h"
#include "store/backoff.h"
#include "store/postgres/link.h"
#include "store/postgres/migrations.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ATTEMPTS = 3 };

/* What became of a transaction. */
typedef struct {
    PGresult *rows;   /* of its last query */
    char sqlstate[6]; /* if the server refused it */
} outcome;

static idmint_status status_of(const char *sqlstate)
{
    static const struct {
        const char *prefix;
        idmint_status status;
    } statuses[] = {
        {"42704", IDMINT_NOT_FOUND},   {"42710", IDMINT_EXISTS},       {"55000", IDMINT_REFUSED},
        {"22023", IDMINT_INVALID},     {"54000", IDMINT_OUT_OF_RANGE}, {"IDM01", IDMINT_TOO_NEW},
        {"42P01", IDMINT_DAMAGED},     {"42703", IDMINT_DAMAGED},      {"42883", IDMINT_DAMAGED},
        {"08", IDMINT_UNAVAILABLE},    {"25006", IDMINT_UNAVAILABLE},  {"40", IDMINT_UNAVAILABLE},
        {"53300", IDMINT_UNAVAILABLE}, {"55P03", IDMINT_UNAVAILABLE},  {"57", IDMINT_UNAVAILABLE},
        {"2200H", IDMINT_EXHAUSTED},
    };
    for (size_t i = 0; i < sizeof statuses / sizeof statuses[0]; i++)
        if (strncmp(sqlstate, statuses[i].prefix, strlen(statuses[i].prefix)) == 0)
            return statuses[i].status;
    return IDMINT_SYSTEM;
}

/* The detail is left out, for it can quote a row, and so a key. */
static idmint_status fail_refused(const PGresult *result, const char *sqlstate, idmint_error *error)
{
    const char *message = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
    const char *advice = "";
    if (strcmp(sqlstate, "42501") == 0 && !PQresultErrorField(result, PG_DIAG_MESSAGE_HINT))
        advice = "; a client must be able to create the schema idmint, or own it, or be named by "
                 "its owner in idmint.set_manager('ROLE', true); to draw, idmint_grant is enough";
    else if (strcmp(sqlstate, "57014") == 0)
        advice = "; an open transaction may be holding the pool";
    idmint_status status = status_of(sqlstate);
    return fail(error, status, "PostgreSQL store: %s%s", message ? message : sqlstate, advice);
}

/* Reads the results up to the end of the pipeline. */
static idmint_status collect(postgres_link *link, outcome *out, idmint_error *error)
{
    idmint_status refusal = IDMINT_OK;
    for (bool ended = false; !ended;) {
        idmint_status status = link_await_result(link, error);
        if (status != IDMINT_OK) {
            out->sqlstate[0] = '\0'; /* a fatal error may have come after the commit */
            return status;
        }
        PGresult *result = PQgetResult(link->server);
        ExecStatusType kind = result ? PQresultStatus(result) : PGRES_COMMAND_OK;
        const char *sqlstate = PQresultErrorField(result, PG_DIAG_SQLSTATE);
        ended = kind == PGRES_PIPELINE_SYNC;
        if (PQstatus(link->server) != CONNECTION_OK || (kind == PGRES_FATAL_ERROR && !sqlstate)) {
            PQclear(result);
            out->sqlstate[0] = '\0';
            return link_fail(link, error);
        }
        if (kind == PGRES_FATAL_ERROR && refusal == IDMINT_OK) {
            snprintf(out->sqlstate, sizeof out->sqlstate, "%s", sqlstate);
            refusal = fail_refused(result, sqlstate, error);
        }
        if (kind == PGRES_TUPLES_OK) {
            PQclear(out->rows);
            out->rows = result;
        } else {
            PQclear(result);
        }
    }
    return refusal;
}

static bool send_query(postgres_link *link, const char *query, const arguments *given, int count)
{
    int binary[MOST_ARGUMENTS];
    for (int i = 0; i < MOST_ARGUMENTS; i++)
        binary[i] = 1;
    return !query ||
           PQsendQueryParams(link->server, query, count, given->types,
                             (const char *const *)given->values, given->lengths, binary, 1);
}

static bool send_command(postgres_link *link, const char *command)
{
    return send_query(link, command, &(arguments){0}, 0);
}

/* After trouble with the server itself, a new connection may find a better one. */
static void roll_back(postgres_link *link, idmint_status refusal)
{
    outcome ignored = {0};
    if (refusal == IDMINT_UNAVAILABLE || !send_command(link, "ROLLBACK") ||
        !PQpipelineSync(link->server) || collect(link, &ignored, NULL) != IDMINT_OK)
        link_disconnect(link, false);
    PQclear(ignored.rows);
}

static idmint_status transact(postgres_link *link, const char *opening, statement asked,
                              const arguments *given, outcome *out, idmint_error *error)
{
    link->unreplicated = false;
    if (!send_command(link, "BEGIN ISOLATION LEVEL READ COMMITTED") ||
        !send_command(link, opening) || !send_query(link, asked.prelude, given, 1) ||
        !send_query(link, asked.query, given, given->count) || !send_command(link, "COMMIT") ||
        !PQpipelineSync(link->server))
        return link_fail(link, error);
    idmint_status status = collect(link, out, error);
    if (status == IDMINT_OK && link->unreplicated)
        status = fail(error, IDMINT_UNAVAILABLE,
                      "the PostgreSQL store stopped waiting for its synchronous standby");
    else if (status != IDMINT_OK && link->server)
        roll_back(link, status);
    if (status != IDMINT_OK) {
        PQclear(out->rows);
        out->rows = NULL;
    }
    return status;
}

static idmint_status install(postgres_link *link, idmint_error *error)
{
    char *query = install_query(false);
    if (!query)
        return fail_memory(error);
    outcome out = {0};
    idmint_status status =
        transact(link, NULL, (statement){.query = query}, &(arguments){0}, &out, error);
    free(query);
    PQclear(out.rows);
    return status;
}

/* The server gives up a little before the client, which then learns that nothing happened. */
static idmint_status attempt(postgres_link *link, statement asked, const arguments *given,
                             outcome *out, idmint_error *error)
{
    int64_t milliseconds = (link->deadline - os_monotonic_nanoseconds()) / MILLISECOND * 9 / 10;
    int limit = (int)(milliseconds < 1 ? 1 : milliseconds > INT32_MAX ? INT32_MAX : milliseconds);
    char opening[96];
    /* The stores of 0.1.0 and 0.2.0 would let a later client in, but lack this argument's name. */
    if (asked.any_version)
        snprintf(opening, sizeof opening, "SET LOCAL statement_timeout = %d", limit);
    else
        snprintf(opening, sizeof opening,
                 "SELECT idmint.begin_call(code_version => %d, milliseconds => %d)", CODE_VERSION,
                 limit);
    *out = (outcome){0};
    return transact(link, opening, asked, given, out, error);
}

/* Or a function or table of it, as that of an earlier release may. */
static bool lacks_schema(const outcome *out)
{
    return strcmp(out->sqlstate, "3F000") == 0 || strcmp(out->sqlstate, "42883") == 0 ||
           strcmp(out->sqlstate, "42P01") == 0;
}

static bool is_worth_repeating(statement asked, const outcome *out, idmint_status status)
{
    bool rolled_back = strcmp(out->sqlstate, "40P01") == 0 || strcmp(out->sqlstate, "25006") == 0;
    bool connection_broke = status == IDMINT_UNAVAILABLE && !out->sqlstate[0];
    return rolled_back || (connection_broke && asked.repeatable);
}

static idmint_status run(postgres_link *link, statement asked, const arguments *given, outcome *out,
                         idmint_error *error)
{
    link_start_call(link, given->elements);
    for (int attempts = 1;; attempts++) {
        idmint_status status = link_connect(link, error);
        if (status != IDMINT_OK)
            return status;
        status = attempt(link, asked, given, out, error);
        if (attempts == MOST_ATTEMPTS || os_monotonic_nanoseconds() >= link->deadline)
            return status;
        if (link->server && lacks_schema(out))
            status = install(link, error);
        else if (is_worth_repeating(asked, out, status))
            status = IDMINT_OK;
        else
            return status;
        if (status != IDMINT_OK)
            return status;
    }
}

idmint_status call(store_connection *connection, statement asked, arguments *given, row_reader *row,
                   idmint_error *error)
{
    outcome out = {0};
    idmint_error cause; /* the caller's stays untouched if a later attempt succeeds */
    idmint_status status;
    if (given->status == IDMINT_NO_MEMORY)
        status = fail_memory(&cause);
    else if (given->status != IDMINT_OK)
        status = fail(&cause, IDMINT_OUT_OF_RANGE,
                      "the PostgreSQL store takes at most %d values in one call", MOST_ELEMENTS);
    else
        status = run((postgres_link *)connection, asked, given, &out, &cause);
    arguments_free(given);
    if (status != IDMINT_OK)
        return fail(error, status, "%s", cause.message);
    if (row)
        *row = (row_reader){.result = out.rows};
    else
        PQclear(out.rows);
    return IDMINT_OK;
}
