#include "text/room.h"

#include "base/error.h"

idmint_status require_room(size_t size, size_t length, idmint_error *error)
{
    if (size <= length)
        return fail(error, IDMINT_INVALID, "the buffer has %zu bytes, and %zu are needed", size,
                    length + 1);
    return IDMINT_OK;
}
