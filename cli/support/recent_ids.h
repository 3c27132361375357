/* The IDs that a back-fill has given lately, to catch one that comes again in bounded memory. */
#ifndef IDMINT_CLI_RECENT_IDS_H
#define IDMINT_CLI_RECENT_IDS_H

#include <idmint.h>

typedef struct recent_ids recent_ids;

/* NULL if there is no memory. Free it with free(). */
recent_ids *recent_ids_new(const idmint_layout *layout);

/* Notes the ID for a time and a key. False if it is among the last half a million. */
bool recent_ids_add(recent_ids *recent, idmint_instant time, int64_t key);

#endif
