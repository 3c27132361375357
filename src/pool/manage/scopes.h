/* Listing and dropping scopes. */
#ifndef IDMINT_POOL_MANAGE_SCOPES_H
#define IDMINT_POOL_MANAGE_SCOPES_H

#include <idmint.h>

/* As idmint_scope_list, for a caller that has just read the pool's level and its room to grow. */
idmint_status pool_list_scopes(idmint_pool *pool, uint64_t warn_below, uint64_t room, bool low_only,
                               bool (*visit)(void *context, const idmint_scope_info *scope),
                               void *context, idmint_error *error);

#endif
