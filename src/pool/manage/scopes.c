#include "pool/manage/scopes.h"

#include "base/error.h"
#include "pool/call.h"
#include "pool/draw/scope.h"

#include <stdlib.h>

/* So many are read at a time, and the store is free in between. */
enum { ROWS_AT_ONCE = 1000 };

idmint_status pool_list_scopes(idmint_pool *pool, uint64_t warn_below, uint64_t room, bool low_only,
                               bool (*visit)(void *context, const idmint_scope_info *scope),
                               void *context, idmint_error *error)
{
    idmint_status status = IDMINT_OK;
    uint64_t low_below = warn_below - smaller(warn_below, room);
    idmint_date earliest_live = pool_earliest_live(pool);
    scope_query query = {.earliest_period = low_only ? earliest_live : 0,
                         .remaining_below = low_only ? low_below : UINT64_MAX,
                         .most = ROWS_AT_ONCE};
    for (bool more = query.remaining_below > 0; status == IDMINT_OK && more;) {
        scope_rows rows = {0};
        status = call_store(pool->store, error, list_scopes, &pool->reference, &query, &rows);
        for (size_t i = 0; more && i < rows.count; i++) {
            const scope_row *row = &rows.items[i];
            query.after = row->key;
            more = visit(context, &(idmint_scope_info){sizeof(idmint_scope_info), row->key.text,
                                                       row->key.period, row->remaining,
                                                       row->remaining < low_below &&
                                                           row->key.period >= earliest_live});
        }
        more = more && rows.count == query.most;
        free(rows.items);
    }
    return status;
}

idmint_status idmint_scope_list(idmint_pool *pool, bool low_only,
                                bool (*visit)(void *context, const idmint_scope_info *scope),
                                void *context, idmint_error *error)
{
    if (!pool_has_scopes(pool))
        return fail(error, IDMINT_INVALID, "there are no scopes in pool '%s'",
                    pool->reference.name);
    pool_order order = {0};
    idmint_status status = pool_load(pool, &order, NULL, error);
    uint64_t warn_below = order.record.warn_below;
    uint64_t room = status == IDMINT_OK ? record_room(&order.record) : 0;
    order_close(&order);
    return status == IDMINT_OK
               ? pool_list_scopes(pool, warn_below, room, low_only, visit, context, error)
               : status;
}

idmint_status idmint_scope_drop(idmint_pool *scope, bool forget, idmint_error *error)
{
    if (scope->scoped ? !*scope->reference.scope.text : !scope->reference.scope.period)
        return fail(error, IDMINT_INVALID, "name the %s of pool '%s' that is to be dropped",
                    scope->dated && !scope->scoped ? "date" : "scope", scope->reference.name);
    return call_store(scope->store, error, drop_scope, &scope->reference, forget);
}
