/* Between numbers and the characters of an ID. Nothing here writes a NUL. */
#ifndef IDMINT_ID_FORMAT_TEXT_H
#define IDMINT_ID_FORMAT_TEXT_H

#include "id/format/layout.h"
#include "text/room.h"

#include <string.h>

/* With a constant `radix`, each division here is a multiplication, and none waits for another. */
INLINE void write_in_radix(const idmint_layout *layout, uint64_t radix, uint64_t value,
                           size_t width, char *out)
{
    uint64_t pair = radix * radix, weight = 1, rest = value;
#pragma GCC unroll 6
    for (size_t done = 0; done < WIDEST_FIELD; done += 2) {
        if (width <= done + 2) {
            if (width == done + 2)
                memcpy(out, layout->digit_pairs[rest], 2);
            else if (width)
                *out = layout->digit_pairs[rest][1];
            return;
        }
        weight *= pair;
        uint64_t above = value / weight;
        memcpy(out + width - done - 2, layout->digit_pairs[rest - above * pair], 2);
        rest = above;
    }
}

/* `value` must fit in `width` digits. */
INLINE void write_digits(const idmint_layout *layout, uint64_t value, size_t width, char *out)
{
    if (!UNLIKELY(layout->radix != 36))
        write_in_radix(layout, 36, value, width, out);
    else if (layout->radix == 32)
        write_in_radix(layout, 32, value, width, out);
    else
        write_in_radix(layout, 27, value, width, out);
}

/* The characters must be digits of the layout. */
uint64_t read_digits(const idmint_layout *layout, const char *text, size_t width);

/* The layout's length in characters, prefix and check too, with zeros for any tail. Each value must
 * fit its field. */
void id_write(const idmint_layout *layout, uint64_t era, uint64_t tick, uint64_t host,
              uint64_t random, char *out);

/* Gives such an ID another tail. */
void id_set_tail(const idmint_layout *layout, uint64_t tail, char *id);

/* As typed_characters, for an ID. It must have the layout's prefix, which is given as the layout
 * spells it. */
idmint_status id_characters(const idmint_layout *layout, const char *text, size_t length,
                            char out[LONGEST_ID], size_t *count, idmint_error *error);

/* The same, but takes all of 0-9A-Z after the prefix. */
idmint_status heard_characters(const idmint_layout *layout, const char *text, size_t length,
                               char out[LONGEST_ID], size_t *count, idmint_error *error);

/* As id_characters, and validates the length, the reserved text and the check character. */
idmint_status id_read(const idmint_layout *layout, const char *text, size_t length,
                      char out[LONGEST_ID], size_t *count, idmint_error *error);

/* For a message: "16", or "16 or 24" for a layout that reads short IDs too. */
typedef struct {
    char text[32];
} lengths_text;
lengths_text body_lengths(const idmint_layout *layout);

/* IDMINT_INVALID unless `size` bytes hold `count` IDs. */
idmint_status require_room_for_ids(const idmint_layout *layout, size_t size, size_t count,
                                   idmint_error *error);

#endif
