/* The library, the extension and the store are one body of code. Installing the library, or
 * restoring a dump, can leave them from different releases, and this is the one place that asks. */
#include "version.h"

#include <access/htup_details.h>
#include <catalog/namespace.h>
#include <catalog/pg_namespace.h>
#include <catalog/pg_proc.h>
#include <utils/builtins.h>
#include <utils/lsyscache.h>
#include <utils/syscache.h>

long code_version_in(const char *schema)
{
    HeapTuple row = SearchSysCache3(PROCNAMEARGSNSP, CStringGetDatum("code_version"),
                                    PointerGetDatum(buildoidvector(NULL, 0)),
                                    ObjectIdGetDatum(get_namespace_oid(schema, true)));
    if (!row)
        return 0;
    bool is_null;
    char *body = TextDatumGetCString(SysCacheGetAttr(PROCOID, row, Anum_pg_proc_prosrc, &is_null));
    ReleaseSysCache(row);
    return strtol(body + strcspn(body, "0123456789"), NULL, 10);
}

bool has_store(void)
{
    return OidIsValid(get_relname_relid("pool", get_namespace_oid("idmint", true)));
}

Oid store_owner(void)
{
    HeapTuple row = SearchSysCache1(NAMESPACENAME, CStringGetDatum("idmint"));
    if (!row)
        return InvalidOid;
    Oid owner = ((Form_pg_namespace)GETSTRUCT(row))->nspowner;
    ReleaseSysCache(row);
    return owner;
}

static void refuse_later(const char *what, long version)
{
    if (version > CODE_VERSION)
        ereport(ERROR, errcode(ERRCODE_TOO_NEW),
                errmsg("the %s idmint is from a later release than the library, which is %s", what,
                       idmint_version()),
                errhint("Install the later release of idmint on this server, and reconnect."));
}

static void require_current(const char *what, long version, const char *remedy)
{
    refuse_later(what, version);
    if (version < CODE_VERSION)
        ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
                errmsg("the %s idmint is from an earlier release; %s", what, remedy));
}

void require_known_version(void)
{
    refuse_later("extension", code_version_in("idmint_internal"));
}

Oid require_store(void)
{
    require_current("extension", code_version_in("idmint_internal"),
                    "have a superuser run ALTER EXTENSION idmint UPDATE");
    Oid owner = store_owner();
    if (!OidIsValid(owner) || !has_store())
        ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
                errmsg("this database has no pool and no hider yet"));
    require_current("schema", code_version_in("idmint"),
                    "have its owner run SELECT idmint_upgrade()");
    return owner;
}

SQL_FUNCTION(sql_version)
{
    (void)fcinfo;
    require_known_version();
    PG_RETURN_TEXT_P(cstring_to_text(idmint_version()));
}
