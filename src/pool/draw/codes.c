/* What a pool of codes adds to a pool of numbers. */
#include "base/error.h"
#include "base/hints.h"
#include "code/format.h"
#include "pool/draw/scope.h"
#include "text/room.h"

#include <inttypes.h>
#include <stdio.h>

const idmint_code_format *idmint_pool_format(const idmint_pool *pool)
{
    return pool->format;
}

INLINE idmint_status draw_and_write(idmint_pool *pool, char *out, size_t size, idmint_error *error)
{
    int64_t value;
    idmint_status status = idmint_draw(pool, &value, error);
    return status == IDMINT_OK
               ? idmint_code_write_dated(pool->format, value, pool->reference.scope.period, out,
                                         size, error)
               : status;
}

static NOINLINE idmint_status draw_today(idmint_pool *pool, char *out, size_t size,
                                         idmint_error *error)
{
    idmint_pool *today;
    idmint_status status = pool_open_today(&today, pool, error);
    if (status == IDMINT_OK)
        status = draw_and_write(today, out, size, error);
    idmint_pool_close(today, NULL);
    return status;
}

idmint_status idmint_draw_code(idmint_pool *pool, char *out, size_t size, idmint_error *error)
{
    if (UNLIKELY(!pool->format))
        return fail(error, IDMINT_INVALID, "pool '%s' has no code format: it issues numbers",
                    pool->reference.name);
    if (UNLIKELY(size <= pool->format->length))
        return require_room(size, pool->format->length, error);
    return UNLIKELY(pool_lacks_date(pool)) ? draw_today(pool, out, size, error)
                                           : draw_and_write(pool, out, size, error);
}

const char *idmint_pool_name_value(const idmint_pool *pool, int64_t value,
                                   char out[IDMINT_CODE_SIZE])
{
    const idmint_code_format *format = pool->format;
    if (!format || idmint_code_write_dated(format, value, pool->reference.scope.period, out,
                                           IDMINT_CODE_SIZE, NULL) != IDMINT_OK) {
        snprintf(out, IDMINT_CODE_SIZE, "%" PRId64, value);
        return out;
    }
    for (uint32_t i = 0; format->random_count && i < format->place_count; i++)
        if (format->places[i].kind == PLACE_RANDOM || format->places[i].kind == PLACE_CHECK)
            out[format->places[i].at] = '?';
    return out;
}
