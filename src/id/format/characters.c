/* Finding the characters of an ID, and its prefix, in typed text. */
#include "id/format/prefix.h"
#include "id/format/text.h"

_Static_assert((int)LONGEST_ID == (int)MOST_TYPED, "typed_characters fills an ID's length");

static idmint_status gather(const idmint_layout *layout, const spelling *digits, const char *text,
                            size_t length, char out[LONGEST_ID], size_t *count, idmint_error *error)
{
    size_t skipped = 0;
    *count = layout ? layout->time_at : 0;
    if (*count) {
        idmint_status status = prefix_require(layout, text, length, error);
        if (status != IDMINT_OK)
            return status;
        memcpy(out, layout->prefix, *count);
        skipped = strlen(layout->prefix_letters);
    }
    return typed_characters(IDMINT_BAD_ID, digits, text, length, skipped, out, count, error);
}

idmint_status id_characters(const idmint_layout *layout, const char *text, size_t length,
                            char out[LONGEST_ID], size_t *count, idmint_error *error)
{
    return gather(layout, layout ? &(spelling){layout->alphabet, layout->digit_of} : NULL, text,
                  length, out, count, error);
}

idmint_status heard_characters(const idmint_layout *layout, const char *text, size_t length,
                               char out[LONGEST_ID], size_t *count, idmint_error *error)
{
    return gather(layout, NULL, text, length, out, count, error);
}
