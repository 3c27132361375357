#include "store/odbc/link.h"

#include "base/error.h"
#include "store/ledger/ledger.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The driver gives up a little after the caller, so that a worker that was left behind ends. */
static unsigned driver_seconds(const odbc_link *link)
{
    enum { DAY = 24 * 60 * 60 };
    int64_t seconds = link->timer.limit / (1000 * MILLISECOND) + 2;
    return seconds < DAY ? (unsigned)seconds : DAY;
}

idmint_status link_open(odbc_link *link, const char *location, uint64_t time_limit_milliseconds,
                        idmint_error *error)
{
    link->timer.limit = (int64_t)time_limit_milliseconds * MILLISECOND;
    idmint_status status = location_parse(&link->location, location, error);
    if (status != IDMINT_OK)
        return status;
    const char *database = link->location.database, *driver = link->location.driver;
    char installed[DRIVER_NAME_SIZE] = "";
    bool holds = os_hold_forks();
    if (database && !driver)
        client_pick_driver(&link->location, installed);
    if (holds)
        os_allow_forks();
    if (database)
        snprintf(link->label, sizeof link->label, "the database '%s'",
                 excerpt_of(database, strlen(database)).text);
    if (!database || !location_may_quote(&link->location, ""))
        snprintf(link->label, sizeof link->label, "the ODBC store");
    status = location_spell(&link->location, *installed ? installed : driver, driver_seconds(link),
                            &link->connection_string, error);
    return link->connection_string.spoilt ? fail_memory(error) : status;
}

void link_disconnect(odbc_link *link)
{
    if (link->worker)
        worker_end(link->worker, link->timer.deadline);
    link->worker = NULL;
}

void link_close(odbc_link *link, bool forked)
{
    timer_start(&link->timer);
    /* A child has no worker, and to free the driver's handles would end its parent's session. */
    if (!forked)
        link_disconnect(link);
    reply_clear(&link->reply);
    text_free(&link->connection_string);
    os_wipe(&link->location, sizeof link->location);
}

static bool state_starts(const odbc_link *link, const char *start)
{
    return link->reply.failed && strncmp(link->reply.state, start, strlen(start)) == 0;
}

bool link_lacked_table(const odbc_link *link)
{
    return state_starts(link, "42S02") || state_starts(link, "42P01");
}

static bool met_duplicate(const odbc_link *link)
{
    return state_starts(link, "23");
}

/* A deadlock, or a conflict of snapshots, for which some drivers have only numbers. */
static bool was_rolled_back(const odbc_link *link)
{
    return state_starts(link, "40001") || state_starts(link, "40P01") ||
           (state_starts(link, "HY000") &&
            (link->reply.code == 1020 || link->reply.code == 1213)) ||
           (state_starts(link, "42000") && link->reply.code == 3960);
}

/* A server may quote a statement or a row, and those hold a pool's key in hexadecimal. */
static void blank_out_data(char *message)
{
    enum { SHORTEST = 8 };
    while (*message) {
        size_t length = strspn(message, "0123456789abcdef");
        if (length >= SHORTEST)
            memset(message, '.', length);
        message += length ? length : 1;
    }
}

static idmint_status report(odbc_link *link, idmint_status status, const char *what,
                            idmint_error *error)
{
    odbc_reply *reply = &link->reply;
    if (state_starts(link, "HY001"))
        return fail_memory(error);
    const char *cause = reply->message;
    if (!location_may_quote(&link->location, cause))
        cause = "the reason is withheld, since it might quote the password";
    blank_out_data(reply->message);
    return fail(error, status, "%s %s: %.*s (SQLSTATE %s, error %ld)", what, link->label,
                (int)strcspn(cause, "\r\n"), cause, reply->state, reply->code);
}

static idmint_status ask(odbc_link *link, const char *request, idmint_error *error)
{
    reply_clear(&link->reply);
    if (link->worker && worker_ask(link->worker, request, link->timer.deadline, &link->reply))
        return IDMINT_OK;
    link->worker = NULL;
    return fail(error, IDMINT_UNAVAILABLE, "%s did not answer within %" PRId64 " ms", link->label,
                link->timer.limit / MILLISECOND);
}

static idmint_status run(odbc_link *link, const char *statement, idmint_error *error)
{
    if (link->packet_size && strlen(statement) + 2 > link->packet_size)
        return fail(error, IDMINT_REFUSED,
                    "a statement of %zu bytes is too long for %s; raise max_allowed_packet from "
                    "%" PRIu64 " to at least 1M",
                    strlen(statement), link->label, link->packet_size);
    idmint_status status;
    do
        status = ask(link, statement, error);
    while (was_rolled_back(link) && back_off(link->timer.deadline, 2 * MILLISECOND));
    if (!link->reply.failed)
        return status;
    /* Class 42 is rights, and tables that are not as expected. */
    if (!was_rolled_back(link) && (state_starts(link, "42") || met_duplicate(link)))
        return report(link, IDMINT_SYSTEM, "a statement was refused by", error);
    link_disconnect(link);
    return report(link, IDMINT_UNAVAILABLE, "a statement failed in", error);
}

idmint_status link_run_text(odbc_link *link, growing_text *statement, idmint_error *error)
{
    reply_clear(&link->reply);
    idmint_status status =
        statement->spoilt ? fail_memory(error) : run(link, statement->bytes, error);
    text_free(statement);
    return status;
}

idmint_status link_run(odbc_link *link, idmint_error *error, const char *format, ...)
{
    growing_text statement = {0};
    va_list values;
    va_start(values, format);
    text_add_list(&statement, format, values);
    va_end(values);
    return link_run_text(link, &statement, error);
}

idmint_status link_swap(odbc_link *link, bool *won, idmint_error *error, const char *format, ...)
{
    growing_text statement = {0};
    idmint_error cause;
    va_list values;
    va_start(values, format);
    text_add_list(&statement, format, values);
    va_end(values);
    idmint_status status = link_run_text(link, &statement, &cause);
    *won = status == IDMINT_OK && link->reply.changed_rows == 1;
    if (status == IDMINT_OK && !*won && link->reply.changed_rows != 0)
        return fail(error, IDMINT_SYSTEM,
                    "%s reports %" PRId64 " changed rows for a statement that changes one at most; "
                    "take any triggers off the idmint_ tables, and keep their primary keys",
                    link->label, link->reply.changed_rows);
    return status == IDMINT_OK || met_duplicate(link) ? IDMINT_OK
                                                      : fail(error, status, "%s", cause.message);
}

/* A signal is only a help, so an account that may not read one does without it. */
static idmint_status try_signals(odbc_link *link, idmint_error *error)
{
    const sql_dialect *dialect = link->dialect;
    const cell_list *cells = &link->reply.cells;
    idmint_status status = IDMINT_OK;
    for (size_t i = 0; status == IDMINT_OK && i < SIGNAL_COUNT; i++) {
        const char *signal = dialect->signals[i];
        char query[512];
        if (signal && snprintf(query, sizeof query, "SELECT %s", signal) > 0)
            status = ask(link, query, error);
        link->signals[i] = signal && !link->reply.failed ? signal : "NULL";
    }
    link->cluster = 0;
    for (size_t i = 0; status == IDMINT_OK && i < 2 && dialect->clusters[i]; i++) {
        status = ask(link, dialect->clusters[i], error);
        if (cells->count == 2 && *cells->items[1])
            link->cluster = ledger_place(0, cells->items[1], strlen(cells->items[1]));
    }
    return status;
}

static idmint_status start_session(odbc_link *link, idmint_error *error)
{
    idmint_status status = ask(link, link->connection_string.bytes, error);
    if (status != IDMINT_OK)
        return status;
    /* Class IM is the driver manager's own; unixODBC gives 01000 for a driver it cannot load. */
    if (state_starts(link, "IM") || state_starts(link, "01000"))
        return report(link, IDMINT_SYSTEM, "cannot find the driver or data source for", error);
    /* 2026 is any failure of TLS, which the URL need not have asked for. */
    if (link->reply.failed && link->reply.code == 2026)
        return report(
            link, IDMINT_UNAVAILABLE,
            "without ?sslca=FILE to trust, or ?sslverify=0 to do without TLS, cannot reach", error);
    if (link->reply.failed)
        return report(link, IDMINT_UNAVAILABLE, "cannot reach", error);
    const char *product = link->reply.cells.items[0];
    const sql_dialect *dialect = dialect_of(product);
    if (!dialect)
        return fail(error, IDMINT_REFUSED,
                    "%s is in '%s', and idmint can check that commits last only in MySQL, MariaDB, "
                    "SQL Server and PostgreSQL",
                    link->label, excerpt_of(product, strlen(product)).text);
    link->dialect = dialect;
    link->packet_size = 0;
    status = run(link, dialect->session, error);
    if (status == IDMINT_OK && dialect->packet_size)
        status = run(link, dialect->packet_size, error);
    if (status == IDMINT_OK && link->reply.cells.count == 1)
        link->packet_size = strtoull(link->reply.cells.items[0], NULL, 10);
    return status == IDMINT_OK ? try_signals(link, error) : status;
}

idmint_status link_connect(odbc_link *link, idmint_error *error)
{
    if (link->worker)
        return IDMINT_OK;
    idmint_status status = worker_start(&link->worker, driver_seconds(link), error);
    if (status == IDMINT_OK)
        status = start_session(link, error);
    if (status != IDMINT_OK)
        link_disconnect(link);
    return status;
}
