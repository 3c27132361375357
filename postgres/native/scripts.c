/* What the scripts that switch and upgrade need, and SQL has no command for. */
#include "extension.h"

#include <commands/extension.h>
#include <executor/spi.h>
#include <miscadmin.h>
#include <utils/builtins.h>
#include <utils/inval.h>

/* Sessions cache the expressions of indexes and partition keys with functions' bodies inlined. */
SQL_FUNCTION(sql_refresh_caches)
{
    (void)fcinfo;
    if (!superuser())
        ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
                errmsg("only a superuser can replace the extension idmint"));
    CacheInvalidateRelcacheAll();
    PG_RETURN_VOID();
}

/* Only for the extension's script, whose failure resets the flag too. */
SQL_FUNCTION(sql_run_outside_extension)
{
    bool in_script = creating_extension;
    creating_extension = false;
    SPI_connect();
    SPI_execute(text_to_cstring(PG_GETARG_TEXT_PP(0)), false, 0);
    SPI_finish();
    creating_extension = in_script;
    PG_RETURN_VOID();
}
