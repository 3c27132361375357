/* Running code that the store's owner can replace. */
#ifndef IDMINT_POSTGRES_RUN_AS_H
#define IDMINT_POSTGRES_RUN_AS_H

#include "extension.h"

typedef struct {
    Oid role;
    int security, settings;
} caller_state;

/* Takes on the role's rights. What runs from here on can leave nothing in the session that the
 * caller would later run or rely on: no temporary object, no deferred trigger, and no setting but
 * the few that a draw needs for its transaction. */
caller_state start_running_as(Oid role);
/* After an error, the server's abort does this. */
void stop_running_as(caller_state caller);

#endif
