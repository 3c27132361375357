/* The check character: start with 0, and for each digit add it and multiply by x.
 *
 * In base 36 the digit a + 6b stands for a + bx, with a and b modulo 6 and x^2 = x + 1: that ring
 * is GF(4) x GF(9). In base 32 a digit's bits are an element of GF(32), with x^5 = x^2 + 1. In
 * both, x, x - 1 and x + 1 have inverses, so no wrong digit and no swap of neighbours can cancel
 * out.
 *
 * In base 27 a digit is a number modulo 27, x is 2, and the result is negated, so that a whole ID
 * sums to 0. Then only x and x - 1 need inverses. A prefix is no part of the sum.
 *
 * The sum is linear, so a layout holds each digit's term for each place. A term has 12 bits for
 * each coefficient: terms add as plain integers, in any order, and are reduced once. */
#ifndef IDMINT_ID_FORMAT_CHECK_H
#define IDMINT_ID_FORMAT_CHECK_H

#include "id/format/layout.h"

enum { CHECK_COEFFICIENT_BITS = 12, CHECK_POLYNOMIAL = 0x25 };

void check_tabulate(idmint_layout *layout);

/* The terms of an ID's characters from `first` up to `end`, which must be digits. */
static inline uint64_t check_sum(const idmint_layout *layout, const char *id, size_t first,
                                 size_t end)
{
    uint64_t sum = 0;
    for (size_t i = first; i < end; i++)
        sum += layout->check_terms[i][layout->digit_of[(uint8_t)id[i]]];
    return sum;
}

static inline uint32_t check_reduce(const idmint_layout *layout, uint64_t sum)
{
    if (layout->radix == 36)
        return (uint32_t)(sum & 0xFFF) % 6 + (uint32_t)(sum >> CHECK_COEFFICIENT_BITS) % 6 * 6;
    if (layout->radix == 27)
        return (uint32_t)sum % 27;
    /* The product gathers the lowest bit of the five coefficients. */
    return (uint32_t)(((sum & 0x1001001001001) * 0x1002004008010) >> 48) & 31;
}

/* The character that ought to end this ID. */
static inline char check_character(const idmint_layout *layout, const char *id)
{
    return layout->alphabet[check_reduce(
        layout, check_sum(layout, id, layout->time_at, layout->length - 1))];
}

#endif
