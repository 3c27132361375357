#include "id/format/check.h"

static uint32_t times_x(uint32_t radix, uint32_t element)
{
    if (radix == 36)
        return element / 6 + (element % 6 + element / 6) % 6 * 6;
    if (radix == 27)
        return element * 2 % 27;
    return element << 1 ^ (element & 16 ? CHECK_POLYNOMIAL : 0);
}

static uint64_t term_of(uint32_t radix, uint32_t element)
{
    if (radix == 27)
        return (27 - element) % 27;
    uint32_t modulus = radix == 36 ? 6 : 2;
    uint64_t term = 0;
    for (int shift = 0; element; shift += CHECK_COEFFICIENT_BITS, element /= modulus)
        term |= (uint64_t)(element % modulus) << shift;
    return term;
}

void check_tabulate(idmint_layout *layout)
{
    for (uint32_t digit = 0; digit < layout->radix; digit++) {
        uint32_t element = digit;
        for (uint32_t place = layout->length - 1; place-- > layout->time_at;) {
            element = times_x(layout->radix, element);
            layout->check_terms[place][digit] = term_of(layout->radix, element);
        }
    }
}
