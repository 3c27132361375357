#include "store_query.h"

#include "run_as.h"

#include <catalog/pg_type_d.h>
#include <utils/acl.h>
#include <utils/builtins.h>
#include <utils/guc.h>

bool is_manager(Oid role, Oid owner)
{
    static store_query ask = {.text = "SELECT idmint.is_manager(pg_get_userbyid($1)) IS TRUE",
                              .argument_count = 1,
                              .argument_types = {OIDOID},
                              .reads_only = true};
    Datum asked = ObjectIdGetDatum(role), manages = BoolGetDatum(true);
    if (!has_privs_of_role(role, owner))
        run_store_query(&ask, owner, &asked, &manages);
    return DatumGetBool(manages);
}

static void pin(const char *setting, const char *value)
{
    set_config_option(setting, value, PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE, true, 0, false);
}

static void execute(store_query *query, Datum *arguments)
{
    if (!query->plan) {
        SPIPlanPtr plan =
            SPI_prepare_cursor(query->text, query->argument_count, query->argument_types,
                               query->is_simple ? CURSOR_OPT_GENERIC_PLAN : 0);
        if (!plan || SPI_keepplan(plan) != 0)
            elog(ERROR, "could not prepare \"%s\"", query->text);
        query->plan = plan;
    }
    if (SPI_execute_plan(query->plan, arguments, NULL, query->reads_only, 1) < 0 || !SPI_tuptable)
        elog(ERROR, "could not run \"%s\"", query->text);
}

static void copy_row(Datum *row)
{
    TupleDesc columns = SPI_tuptable->tupdesc;
    for (int i = 0; i < columns->natts; i++) {
        const FormData_pg_attribute *column = TupleDescAttr(columns, i);
        bool is_null;
        Datum value = SPI_getbinval(SPI_tuptable->vals[0], columns, i + 1, &is_null);
        if (is_null)
            ereport(ERROR, errcode(ERRCODE_DATA_CORRUPTED),
                    errmsg("the schema idmint is damaged: a pool lacks a value that it needs"));
        row[i] = SPI_datumTransfer(value, column->attbyval, column->attlen);
    }
}

bool run_store_query(store_query *query, Oid role, Datum *arguments, Datum *row)
{
    caller_state caller = start_running_as(role);
    pin("search_path", "pg_catalog, pg_temp");
    pin("debug_print_plan", "off"); /* a printed plan could show the key */
    if (query->is_simple)
        pin("enable_seqscan", "off");

    SPI_connect();
    execute(query, arguments);
    bool found = SPI_processed > 0;
    query->first_type = SPI_gettypeid(SPI_tuptable->tupdesc, 1);
    if (found)
        copy_row(row);
    SPI_finish();

    stop_running_as(caller);
    return found;
}
