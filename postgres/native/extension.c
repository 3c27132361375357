/* Loading the library, and its errors as the server's. */
#include "extension.h"

#include "host_code.h"

#include <utils/guc.h>

PG_MODULE_MAGIC;

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl*,readability-redundant-*): the server's */
void _PG_init(void);

void _PG_init(void)
{
    define_host_code_setting();
    MarkGUCPrefixReserved("idmint");
}

static int sqlstate_for(idmint_status status)
{
    switch (status) {
    case IDMINT_INVALID:
        return ERRCODE_INVALID_PARAMETER_VALUE;
    case IDMINT_BAD_ID:
    case IDMINT_BAD_CODE:
        return ERRCODE_INVALID_TEXT_REPRESENTATION;
    case IDMINT_OUT_OF_RANGE:
        return ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE;
    case IDMINT_DAMAGED:
        return ERRCODE_DATA_CORRUPTED;
    case IDMINT_TOO_NEW:
        return ERRCODE_TOO_NEW;
    case IDMINT_SYSTEM:
        return ERRCODE_IO_ERROR;
    case IDMINT_NO_MEMORY:
        return ERRCODE_OUT_OF_MEMORY;
    default:
        return ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE;
    }
}

void raise_error(const idmint_error *error)
{
    ereport(ERROR, errcode(sqlstate_for(error->status)), errmsg("%s", error->message));
    pg_unreachable();
}

void raise_secret_error(const idmint_error *error)
{
    ereport(ERROR, errcode(sqlstate_for(error->status)), errmsg("%s", error->message),
            errhidestmt(true), errhidecontext(true));
    pg_unreachable();
}
