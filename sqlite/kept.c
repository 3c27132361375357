/* Statements that are kept between calls. sqlite3_close fails while there is one, but first it
 * disconnects the table idmint_pools, which finalizes them. */
#include "extension.h"

void kept_begin(extension_state *state)
{
    if (state->has_pools_table)
        return;
    sqlite3_stmt *connecting = NULL;
    sqlite3_prepare_v2(state->database, "SELECT 1 FROM main.idmint_pools", -1, &connecting, NULL);
    sqlite3_finalize(connecting);
}

void kept_end(extension_state *state)
{
    if (state->has_pools_table)
        return;
    cache_clear(&state->surveys);
    sqlite3_finalize(state->joining);
    state->joining = NULL;
}
