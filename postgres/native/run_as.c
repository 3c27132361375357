#include "run_as.h"

#include <miscadmin.h>
#include <utils/guc.h>

/* What the store's SQL sets for the rest of the transaction. */
static const char *const lasting[] = {"synchronous_commit"};

static const char *setting(const char *name)
{
    const char *value = GetConfigOption(name, true, false);
    return value ? value : "";
}

caller_state start_running_as(Oid role)
{
    caller_state caller;
    GetUserIdAndSecContext(&caller.role, &caller.security);
    SetUserIdAndSecContext(role, caller.security | SECURITY_LOCAL_USERID_CHANGE |
                                     SECURITY_RESTRICTED_OPERATION);
    caller.settings = NewGUCNestLevel();
    return caller;
}

void stop_running_as(caller_state caller)
{
    char *values[lengthof(lasting)];
    for (size_t i = 0; i < lengthof(lasting); i++)
        values[i] = pstrdup(setting(lasting[i]));
    AtEOXact_GUC(false, caller.settings);
    SetUserIdAndSecContext(caller.role, caller.security);
    for (size_t i = 0; i < lengthof(lasting); i++) {
        if (strcmp(values[i], setting(lasting[i])) != 0)
            set_config_option(lasting[i], values[i], PGC_USERSET, PGC_S_SESSION, GUC_ACTION_LOCAL,
                              true, 0, false);
        pfree(values[i]);
    }
}
