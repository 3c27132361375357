/* Operations for pools that have scopes. */
#include "pool/manage/scopes.h"
#include "base/array.h"
#include "ops/operation.h"
#include "pool/draw/scope.h"

#include <string.h>

enum { MOST_LOW_SCOPES = 100 }; /* that a status names */

void reply_scope(wiped_buffer *out, const char *scope, idmint_date period)
{
    reply_text(out, "scope", *scope ? scope : NULL);
    reply_text(out, "date", period ? date_text(period).text : NULL);
}

typedef struct {
    wiped_buffer *out;
    uint64_t room;
} scope_array;

static bool add_scope(void *context, const idmint_scope_info *scope)
{
    scope_array *array = context;
    reply_literal(array->out, NULL, "{");
    reply_scope(array->out, scope->scope, scope->period);
    reply_count(array->out, "remaining", scope->remaining);
    reply_flag(array->out, "low", scope->low);
    reply_end(array->out, '}');
    return --array->room > 0 && !array->out->lacks_memory;
}

idmint_status reply_low_scopes(wiped_buffer *out, idmint_pool *pool, const idmint_pool_info *info,
                               idmint_error *error)
{
    scope_array array = {out, MOST_LOW_SCOPES};
    idmint_status status = IDMINT_OK;
    reply_literal(out, "low_scopes", "[");
    if (info->low)
        status =
            pool_list_scopes(pool, info->warn_below, info->room, true, add_scope, &array, error);
    reply_end(out, ']');
    return status;
}

OPERATION(list_scopes)
{
    reply_literal(out, "scopes", "[");
    idmint_status status = idmint_scope_list(call->object, in->low_only.flag, add_scope,
                                             &(scope_array){out, UINT64_MAX}, error);
    reply_end(out, ']');
    return status;
}

OPERATION(drop_scope)
{
    return idmint_scope_drop(call->object, in->forget.flag, error);
}

static idmint_status reply_values(const operation_context *call, const request_members *in,
                                  const idmint_pool *pool, const int64_t *values, size_t count,
                                  wiped_buffer *out, idmint_error *error)
{
    idmint_status status = IDMINT_OK;
    bool codes = in->codes.flag;
    reply_scope(out, pool->reference.scope.text, pool->reference.scope.period);
    reply_literal(out, "values", "[");
    for (size_t i = 0; status == IDMINT_OK && i < count; i++) {
        char code[IDMINT_CODE_SIZE] = "";
        if (codes)
            status = idmint_code_write_dated(pool->format, values[i], pool->reference.scope.period,
                                             code, sizeof code, error);
        if (!in->packed.flag && codes)
            reply_text(out, NULL, code);
        else if (!in->packed.flag)
            reply_integer(out, NULL, values[i]);
        else if (!call->write(call->write_context, codes ? code : (const char *)&values[i],
                              codes ? strlen(code) : sizeof *values))
            status = fail(error, IDMINT_SYSTEM, "the values could not be written");
    }
    reply_end(out, ']');
    return status;
}

/* A scope's draw always goes to the store, so it needs no typed call. */
OPERATION(draw)
{
    idmint_pool *pool = call->object, *today = NULL;
    uint64_t count = in->count.given ? in->count.count : 1;
    if (in->codes.flag && !pool->format)
        return idmint_draw_code(pool, NULL, 0, error);
    idmint_status status =
        in->codes.flag && pool_lacks_date(pool) ? pool_open_today(&today, pool, error) : IDMINT_OK;
    pool = today ? today : pool;
    idmint_batch *batch = NULL;
    if (status == IDMINT_OK)
        status = idmint_batch_open(&batch, pool, count, error);
    int64_t *values = status == IDMINT_OK ? array_resize(NULL, count + 1, sizeof *values) : NULL;
    if (status == IDMINT_OK)
        status = values ? idmint_batch_read(batch, values, count, error) : fail_memory(error);
    if (status == IDMINT_OK)
        status = reply_values(call, in, pool, values, count, out, error);
    const idmint_exchange *exchange = call->exchange;
    if (status == IDMINT_OK && exchange->keep && !exchange->keep(exchange->context))
        status = fail_cancelled(error);
    /* What was written may have reached the caller. */
    bool is_used = in->packed.flag || (status == IDMINT_OK && !out->lacks_memory);
    idmint_batch_close(batch, is_used && values ? count : 0, NULL);
    idmint_pool_close(today, NULL);
    free(values);
    return status;
}

const operation_entry ops_for_scopes[] = {
    {"pool.draw", draw, "count codes scope date packed", .needs = IDMINT_KIND_POOL},
    {"scope.list", list_scopes, "low_only", .needs = IDMINT_KIND_POOL},
    {"scope.drop", drop_scope, "scope date forget", .needs = IDMINT_KIND_POOL},
    {0},
};
