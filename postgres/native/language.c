/* The language idmint_plpgsql: PL/pgSQL that a superuser or a manager runs as the store's owner.
 *
 * The store's owner must own its tables, or row security would keep that role from dumping them.
 * So it can put code there, and with the caller's rights it could take over any superuser who so
 * much as read idmint_pools. SECURITY DEFINER cannot prevent that: a function that runs as the
 * owner is one that the owner can replace. */
#include "run_as.h"
#include "store_query.h"
#include "version.h"

#include <access/htup_details.h>
#include <catalog/pg_database.h>
#include <catalog/pg_proc_d.h>
#include <commands/extension.h>
#include <miscadmin.h>
#include <utils/acl.h>
#include <utils/lsyscache.h>
#include <utils/syscache.h>

static store_query install = {.text = "SELECT idmint_internal.install_store() IS NULL"};

static Oid database_owner(void)
{
    HeapTuple row = SearchSysCache1(DATABASEOID, ObjectIdGetDatum(MyDatabaseId));
    Oid owner = ((Form_pg_database)GETSTRUCT(row))->datdba;
    ReleaseSysCache(row);
    return owner;
}

/* Another session may make the schema at any moment, so a superuser does not even make it. */
static Oid installer_for(Oid caller)
{
    Oid owner = store_owner();
    if (!OidIsValid(owner))
        return superuser_arg(caller) ? database_owner() : caller;
    return has_privs_of_role(caller, owner) ? owner : caller;
}

/* Others keep their own role, and the functions refuse them or show them only their pools. */
static Oid role_for(Oid caller)
{
    Oid owner = require_store();
    return is_manager(caller, owner) ? owner : caller;
}

static Datum call_as(Oid role, FunctionCallInfo fcinfo)
{
    static PGFunction plpgsql;
    if (!plpgsql)
        plpgsql = (PGFunction)load_external_function("$libdir/plpgsql", "plpgsql_call_handler",
                                                     true, NULL);
    caller_state caller = start_running_as(role);
    /* The store belongs to no extension, even when an extension's script upgrades it. */
    bool in_script = creating_extension;
    Datum result;
    creating_extension = false;
    PG_TRY();
    {
        result = plpgsql(fcinfo);
    }
    PG_FINALLY();
    {
        creating_extension = in_script;
    }
    PG_END_TRY();
    stop_running_as(caller);
    return result;
}

SQL_FUNCTION(sql_language_handler)
{
    Oid function = fcinfo->flinfo->fn_oid, caller = GetUserId();
    /* The functions of an earlier extension check the store themselves. */
    if (code_version_in("idmint_internal") < CODE_VERSION ||
        strcmp(get_func_name(function), "install_store") == 0)
        return call_as(installer_for(caller), fcinfo);

    if (!has_store() && func_volatile(function) == PROVOLATILE_VOLATILE) {
        Datum ignored;
        run_store_query(&install, caller, NULL, &ignored);
    } else if (!has_store() && fcinfo->flinfo->fn_retset && fcinfo->resultinfo) {
        ((ReturnSetInfo *)fcinfo->resultinfo)->isDone = ExprEndResult;
        PG_RETURN_NULL();
    }
    return call_as(role_for(caller), fcinfo);
}
