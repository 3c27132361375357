#include "base/sized.h"

#include "base/error.h"

#include <string.h>

enum { LARGEST_STRUCT = 65536 };

static size_t size_of(const void *sized)
{
    size_t size;
    memcpy(&size, sized, sizeof size);
    return size;
}

idmint_status sized_validate(const void *theirs, idmint_error *error)
{
    if (theirs && (size_of(theirs) < sizeof(size_t) || size_of(theirs) > LARGEST_STRUCT))
        return fail(error, IDMINT_INVALID,
                    "a struct has size %zu; set it up with its IDMINT_ macro", size_of(theirs));
    return IDMINT_OK;
}

idmint_status sized_read(void *ours, size_t size, const void *theirs, idmint_error *error)
{
    memset(ours, 0, size);
    idmint_status status = sized_validate(theirs, error);
    if (status != IDMINT_OK || !theirs)
        return status;
    size_t their_size = size_of(theirs);
    for (size_t i = size; i < their_size; i++)
        if (((const unsigned char *)theirs)[i])
            return fail(error, IDMINT_TOO_NEW,
                        "an option is set that idmint " IDMINT_VERSION " does not know");
    memcpy(ours, theirs, their_size < size ? their_size : size);
    return IDMINT_OK;
}

void sized_write(void *theirs, const void *ours, size_t size)
{
    if (sized_validate(theirs, NULL) != IDMINT_OK)
        return;
    size_t their_size = size_of(theirs);
    memset(theirs, 0, their_size);
    memcpy(theirs, ours, their_size < size ? their_size : size);
    memcpy(theirs, &their_size, sizeof their_size);
}
