#include "support/store.h"

#include "support/duration.h"

#include <inttypes.h>
#include <string.h>

char *store_text, *scope_text, *day_text;
static char *time_limit_text;

const struct poptOption store_options[] = {
    TEXT_OPTION("store", '\0', &store_text, "STORE",
                "an SQLite file, or a postgresql, mysql, sqlserver or etcd URL, or odbc:...; else "
                "$IDMINT_STORE, or a file of your own"),
    TEXT_OPTION("time-limit", '\0', &time_limit_text, "T",
                "how long to wait for the store, such as 500ms or 2m; 30s by default"),
    POPT_TABLEEND};

const struct poptOption scope_options[] = {
    TEXT_OPTION("scope", '\0', &scope_text, "TEXT",
                "the scope, such as a tenant, in a scoped pool"),
    TEXT_OPTION("date", '\0', &day_text, "YYYY-MM-DD", "the date, for codes that print one"),
    POPT_TABLEEND};

int read_time_limit(uint64_t *milliseconds)
{
    return duration_argument("--time-limit", time_limit_text, milliseconds);
}

int open_store(idmint_store **out)
{
    idmint_store_options options = IDMINT_STORE_OPTIONS(.location = store_text);
    int status = read_time_limit(&options.time_limit_milliseconds);
    if (status != EXIT_DONE)
        return status;
    idmint_error error;
    return idmint_store_open(out, &options, &error) == IDMINT_OK ? EXIT_DONE : report_error(&error);
}

static void warn_low(void *context, const char *name, const char *scope, idmint_date period,
                     uint64_t left)
{
    (void)context;
    report_warning("%s is low, with %" PRIu64 " left; see 'idmint pool extend --help'",
                   scope_label(name, scope, period).text, left);
}

static void warn_of_setback(void *context, const char *name, const char *message)
{
    (void)context, (void)name;
    report_warning("%s", message);
}

static idmint_status narrow(opened_pool *opened, idmint_date date, bool today, idmint_error *error)
{
    const idmint_code_format *format = idmint_pool_format(opened->pool);
    if (format && (date || today) &&
        idmint_code_period(format, date, &opened->period, NULL) == IDMINT_OK)
        date = opened->period;
    if (!scope_text && !date)
        return IDMINT_OK;
    opened->whole = opened->pool;
    return idmint_scope_open(&opened->pool, opened->whole, scope_text, date, error);
}

static int open_narrowed(opened_pool *out, const char *name, bool today)
{
    *out = (opened_pool){0};
    idmint_date date = 0;
    idmint_error error;
    if (day_text && idmint_date_parse(day_text, strlen(day_text), &date, &error) != IDMINT_OK)
        return report_error(&error);
    int status = open_store(&out->store);
    if (status != EXIT_DONE)
        return status;
    /* A command knows how many values it needs, so it has no use for a block. */
    idmint_pool_options options = IDMINT_POOL_OPTIONS(.largest_block = 1, .on_low_in = warn_low,
                                                      .on_setback = warn_of_setback);
    if (idmint_pool_open(&out->pool, out->store, name, &options, &error) != IDMINT_OK ||
        narrow(out, date, today, &error) != IDMINT_OK)
        return close_pool(out, report_error(&error));
    return EXIT_DONE;
}

int open_pool(opened_pool *out, const char *name)
{
    return open_narrowed(out, name, false);
}

int open_pool_today(opened_pool *out, const char *name)
{
    return open_narrowed(out, name, true);
}

int close_pool(opened_pool *opened, int status)
{
    idmint_error error;
    int closed =
        idmint_pool_close(opened->pool, &error) == IDMINT_OK ? EXIT_DONE : report_error(&error);
    idmint_pool_close(opened->whole, NULL);
    idmint_store_close(opened->store);
    *opened = (opened_pool){0};
    return status != EXIT_DONE ? status : closed;
}
