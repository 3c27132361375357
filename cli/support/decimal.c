#include "support/decimal.h"

#include <string.h>

enum { PIECE = 100000000, PIECE_DIGITS = 8 };

/* The four digits of each number below 10,000, one in each byte, the first in the lowest. */
static uint32_t four_digits[10000];

static void fill_four_digits(void)
{
    for (uint32_t pair = 0; pair < 100; pair++)
        four_digits[pair] = (pair / 10 | pair % 10 << 8) << 16;
    for (uint32_t upper = 1; upper < 100; upper++)
        for (uint32_t lower = 0; lower < 100; lower++)
            four_digits[upper * 100 + lower] = four_digits[upper] >> 16 | four_digits[lower];
}

static uint64_t eight_digits(uint32_t number)
{
    return four_digits[number / 10000] | (uint64_t)four_digits[number % 10000] << 32;
}

/* Writes at least `least` digits, from 1 to 8, and up to seven spare bytes after them. */
static inline char *write_piece(char *out, uint64_t number, int least)
{
    uint64_t digits = eight_digits((uint32_t)number);
    int zeros = __builtin_ctzll(digits | UINT64_C(1) << 8 * (PIECE_DIGITS - least)) / 8;
    uint64_t text = (digits + 0x3030303030303030) >> 8 * zeros;
    if (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)
        text = __builtin_bswap64(text);
    memcpy(out, &text, sizeof text);
    return out + PIECE_DIGITS - zeros;
}

static int at_least_one(int width)
{
    return width > 1 ? width : 1;
}

size_t decimal_lines(char *out, const int64_t *values, size_t count, int width)
{
    if (!four_digits[1])
        fill_four_digits();
    char *next = out;
    for (size_t i = 0; i < count; i++) {
        *next = '-';
        next += values[i] < 0;
        uint64_t number = values[i] < 0 ? -(uint64_t)values[i] : (uint64_t)values[i];
        int least = at_least_one(width);
        if (number >= PIECE || width > PIECE_DIGITS) {
            uint64_t upper = number / PIECE;
            least = at_least_one(width - PIECE_DIGITS);
            if (upper >= PIECE || least > PIECE_DIGITS) {
                next = write_piece(next, upper / PIECE, at_least_one(least - PIECE_DIGITS));
                least = PIECE_DIGITS;
            }
            next = write_piece(next, upper % PIECE, least);
            number %= PIECE;
            least = PIECE_DIGITS;
        }
        next = write_piece(next, number, least);
        *next++ = '\n';
    }
    return (size_t)(next - out);
}
