/* The IDs that a back-fill has given lately, to catch one that comes again in bounded memory. */
#ifndef IDMINT_CLI_RECENT_IDS_H
#define IDMINT_CLI_RECENT_IDS_H

#include <idmint.h>

/* Notes the ID that `layout` gives for a time and a key. False if it is among the last half a
 * million. */
bool note_new_id(const idmint_layout_info *layout, idmint_instant time, int64_t key);

#endif
