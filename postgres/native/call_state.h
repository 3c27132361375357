/* What one call in a query keeps open from row to row. */
#ifndef IDMINT_POSTGRES_CALL_STATE_H
#define IDMINT_POSTGRES_CALL_STATE_H

#include "extension.h"

/* The state starts with a MemoryContextCallback, and is otherwise zero at first. `close` gets it
 * when the query ends. */
static inline void *call_state(FunctionCallInfo fcinfo, size_t size,
                               MemoryContextCallbackFunction close)
{
    FmgrInfo *call = fcinfo->flinfo;
    if (!call->fn_extra) {
        MemoryContextCallback *closing = MemoryContextAllocZero(call->fn_mcxt, size);
        *closing = (MemoryContextCallback){.func = close, .arg = closing};
        MemoryContextRegisterResetCallback(call->fn_mcxt, closing);
        call->fn_extra = closing;
    }
    return call->fn_extra;
}

static inline bool is_same_text(const text *given, const char *kept)
{
    size_t length = VARSIZE_ANY_EXHDR(given);
    return length == strlen(kept) && memcmp(VARDATA_ANY(given), kept, length) == 0;
}

#endif
