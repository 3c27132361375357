/* What an open code format holds. docs/reference/code-format.md has the definition. */
#ifndef IDMINT_CODE_FORMAT_H
#define IDMINT_CODE_FORMAT_H

#include "base/divisor.h"

#include <idmint.h>

enum {
    LONGEST_CODE = IDMINT_CODE_SIZE - 1,
    MOST_PLACES = 64, /* a place is a letter or digit of a code; delimiters have none */
    LARGEST_ALPHABET = 36,
    MOST_CHECK_STATES = 97,
    NOT_A_SYMBOL = 0xFF,
};

/* The characters that may stand in a place. */
typedef struct {
    uint32_t size;
    char printed[LARGEST_ALPHABET + 1];
    uint8_t index_of[128]; /* in `printed`, of a character in upper case */
} symbol_set;

typedef enum { PLACE_FIXED, PLACE_VALUE, PLACE_RANDOM, PLACE_DATE, PLACE_CHECK } place_kind;

typedef struct {
    place_kind kind;
    uint32_t at;               /* in the printed code */
    const symbol_set *symbols; /* NULL for a fixed place */
} code_place;

/* A place that varies, for writing. An entry has the character in its low byte. Where the check is
 * a sum, it has the character's term of that sum from TERM_SHIFT up. */
enum { TERM_SHIFT = 16 };
typedef struct {
    uint32_t at, radix;
    uint32_t entries[LARGEST_ALPHABET];
} written_place;

typedef enum {
    CHECK_NONE,
    CHECK_OWN,
    CHECK_LUHN,
    CHECK_DAMM,
    CHECK_VERHOEFF,
    CHECK_MOD97
} check_scheme;

/* Every scheme is a machine that reads the characters at `at` from the left, starting in state 0.
 * The state in which it ends gives the check. */
typedef struct {
    uint32_t width; /* of the check: 0, 1 or 2 */
    /* For most schemes the last state is a sum of one term for each place, so that writing need
     * not wait for a step at a time. This is its modulus, or 0, and the fixed digits' part of it.
     */
    uint32_t modulus, fixed_term;
    uint32_t count;
    uint8_t at[MOST_PLACES];
    uint8_t next[128][MOST_CHECK_STATES];
    char ending[MOST_CHECK_STATES][2];
} check_machine;

struct idmint_code_format {
    uint64_t capacity;
    uint128 reciprocal; /* 2^128 / capacity, rounded up */
    uint32_t length, place_count, value_count, random_count, date_count;
    char
        model[IDMINT_CODE_SIZE]; /* the pattern, with # for a date's digit; codes start as copies */
    code_place places[MOST_PLACES];
    written_place value_places[MOST_PLACES], random_places[MOST_PLACES];
    symbol_set digits, alphabet;
    check_machine check;
    char text[IDMINT_CODE_FORMAT_SIZE];
    written_place date_places[MOST_PLACES];
    uint32_t date_weights[MOST_PLACES]; /* of each such place's digit, in an idmint_date */
};

enum { MONTH_WEIGHT = 100, YEAR_WEIGHT = 10000 };

static inline uint32_t date_digit(idmint_date date, uint32_t weight)
{
    return (uint32_t)date / weight % 10;
}

/* IDMINT_OUT_OF_RANGE, for a number that the format cannot hold. */
idmint_status fail_capacity(const idmint_code_format *format, int64_t number, idmint_error *error);

/* Builds the machine, once the places are known. `symbols` is the set of the check's places. */
void check_machine_build(idmint_code_format *format, check_scheme scheme,
                         const symbol_set *symbols);

/* The last state, for a code whose other places are as they are printed. */
static inline size_t check_state(const check_machine *check, const char *code)
{
    size_t state = 0;
    for (uint32_t i = 0; i < check->count; i++)
        state = check->next[(uint8_t)code[check->at[i]]][state];
    return state;
}

#endif
