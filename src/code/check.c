/* The check schemes, each as the table of a machine; docs/internals/formulas.md has the
 * definitions. */
#include "code/format.h"

#include <string.h>

/* What a scheme must know of the code. */
typedef struct {
    uint32_t radix; /* of the check's character */
    uint32_t count; /* of the characters before it */
} shape;

/* The symmetries of a polygon: the rotations are 0 to sides - 1, and the reflections follow. */
static uint32_t dihedral_product(uint32_t sides, uint32_t left, uint32_t right)
{
    uint32_t turn = left < sides ? left + right : left + sides - right % sides;
    return (left / sides ^ right / sides) * sides + turn % sides;
}

static uint32_t dihedral_inverse(uint32_t sides, uint32_t element)
{
    return element < sides ? (sides - element) % sides : element;
}

/* idmint's own, where the radix is odd or a multiple of four. A value is a number of bits and a
 * remainder of the radix's odd part. A step doubles the remainder and multiplies the bits by x,
 * modulo x^k + x + 1. Both maps, and both less the identity, can be undone, so no wrong character
 * and no swap cancels out. */
static uint32_t odd_part(uint32_t radix)
{
    return radix >> __builtin_ctz(radix);
}

static uint32_t linear_step(shape code, uint32_t state, uint32_t value)
{
    uint32_t odd = odd_part(code.radix), top = code.radix / odd;
    uint32_t bits = (state / odd ^ value / odd) << 1;
    return (bits & top ? bits ^ top ^ 3 : bits) * odd + 2 * (state + value) % odd;
}

static uint32_t linear_end(shape code, uint32_t state)
{
    uint32_t odd = odd_part(code.radix);
    return state / odd * odd + (odd - state % odd) % odd;
}

/* idmint's own, where the radix is twice an odd number and no such map exists. Values multiply as
 * symmetries, and at every second character the rotation r counts as 1 - r. */
static uint32_t twisted(uint32_t sides, uint32_t value, bool is_second)
{
    return is_second && value < sides ? (sides + 1 - value) % sides : value;
}

/* Half the radix is odd already. Saying so shows the analyser that it is not zero. */
static uint32_t sides_of(shape code)
{
    return code.radix / 2 | 1;
}

static uint32_t twisted_step(shape code, uint32_t state, uint32_t value)
{
    uint32_t sides = sides_of(code);
    bool is_second = state >= code.radix;
    return (is_second ? 0 : code.radix) +
           dihedral_product(sides, state % code.radix, twisted(sides, value, is_second));
}

static uint32_t twisted_end(shape code, uint32_t state)
{
    uint32_t sides = sides_of(code);
    return twisted(sides, dihedral_inverse(sides, state % code.radix), state >= code.radix);
}

/* For Luhn and Verhoeff, the tens of the state count the digits read, and its units are the sum. */
static uint32_t luhn_step(shape code, uint32_t state, uint32_t digit)
{
    uint32_t read = state / 10, term = (code.count + read) % 2 ? 2 * digit % 10 + digit / 5 : digit;
    return (read + 1) % 2 * 10 + (state + term) % 10;
}

static uint32_t luhn_end(shape code, uint32_t state)
{
    (void)code;
    return (10 - state % 10) % 10;
}

static uint32_t verhoeff_step(shape code, uint32_t state, uint32_t digit)
{
    uint32_t read = state / 10;
    for (uint32_t from_end = (code.count + 8 - read) % 8; from_end > 0; from_end--)
        digit = (uint32_t)("1576283094"[digit] - '0');
    return (read + 1) % 8 * 10 + dihedral_product(5, digit, state % 10);
}

static uint32_t verhoeff_end(shape code, uint32_t state)
{
    (void)code;
    return dihedral_inverse(5, state % 10);
}

static uint32_t damm_step(shape code, uint32_t state, uint32_t digit)
{
    static const char table[10][11] = {"0317598642", "7092154863", "4206871359", "1750983426",
                                       "6123045978", "3674209581", "5869720134", "8945362017",
                                       "9438617205", "2581436790"};
    (void)code;
    return (uint32_t)(table[state][digit] - '0');
}

static uint32_t damm_end(shape code, uint32_t state)
{
    (void)code;
    return state;
}

static uint32_t mod97_step(shape code, uint32_t state, uint32_t digit)
{
    (void)code;
    return (state * 10 + digit) % 97;
}

static uint32_t mod97_end(shape code, uint32_t state)
{
    (void)code;
    return 98 - state * 100 % 97;
}

typedef struct {
    uint32_t states, width, modulus;
    uint32_t (*step)(shape code, uint32_t state, uint32_t value);
    uint32_t (*end)(shape code, uint32_t state);
} rules;

static rules rules_of(check_scheme scheme, uint32_t radix)
{
    switch (scheme) {
    case CHECK_LUHN:
        return (rules){20, 1, 10, luhn_step, luhn_end};
    case CHECK_DAMM:
        return (rules){10, 1, 0, damm_step, damm_end};
    case CHECK_VERHOEFF:
        return (rules){80, 1, 0, verhoeff_step, verhoeff_end};
    case CHECK_MOD97:
        return (rules){97, 2, 97, mod97_step, mod97_end};
    default:
        return radix % 4 == 2 ? (rules){2 * radix, 1, 0, twisted_step, twisted_end}
                              : (rules){radix, 1, radix % 2 ? radix : 0, linear_step, linear_end};
    }
}

static bool is_decimal(char character)
{
    return character >= '0' && character <= '9';
}

/* `code` has a zero in each place. A character's term is what it alone adds to the last state. */
static void find_terms(check_machine *check, char *code, written_place *places, uint32_t count)
{
    for (written_place *place = places; place < places + count; place++) {
        char zero = code[place->at];
        for (uint32_t i = 0; i < place->radix; i++) {
            code[place->at] = (char)place->entries[i];
            size_t term = check_state(check, code) + check->modulus - check->fixed_term;
            place->entries[i] |= (uint32_t)(term % check->modulus) << TERM_SHIFT;
        }
        code[place->at] = zero;
    }
}

static void make_sum(idmint_code_format *format, char zero)
{
    check_machine *check = &format->check;
    char code[IDMINT_CODE_SIZE];
    memcpy(code, format->model, sizeof code);
    for (uint32_t i = 0; i < format->place_count; i++)
        if (format->places[i].kind != PLACE_FIXED)
            code[format->places[i].at] = zero;
    check->fixed_term = (uint32_t)(check_state(check, code) % check->modulus);
    find_terms(check, code, format->value_places, format->value_count);
    find_terms(check, code, format->random_places, format->random_count);
    find_terms(check, code, format->date_places, format->date_count);
}

void check_machine_build(idmint_code_format *format, check_scheme scheme, const symbol_set *symbols)
{
    check_machine *check = &format->check;
    for (const code_place *place = format->places; place->kind != PLACE_CHECK; place++)
        if (place->kind != PLACE_FIXED ||
            (scheme != CHECK_OWN && is_decimal(format->model[place->at])))
            check->at[check->count++] = (uint8_t)place->at;

    shape code = {symbols->size, check->count};
    if (code.radix < 3) /* the parser has refused it */
        __builtin_unreachable();
    rules chosen = rules_of(scheme, code.radix);
    check->width = chosen.width;
    check->modulus = chosen.modulus;
    for (uint32_t state = 0; state < chosen.states; state++) {
        for (uint32_t value = 0; value < code.radix; value++)
            check->next[(uint8_t)symbols->printed[value]][state] =
                (uint8_t)chosen.step(code, state, value);
        uint32_t end = chosen.end(code, state);
        for (uint32_t i = chosen.width; i-- > 0; end /= code.radix)
            check->ending[state][i] = symbols->printed[end % code.radix];
    }

    /* A # may hold a digit that the alphabet lacks. Each such digit counts as a letter of its own,
     * which a # cannot hold, so that a character has one value wherever it is swapped to. */
    const char *letter = symbols->printed;
    for (const char *digit = format->digits.printed; *digit; digit++) {
        letter += strspn(letter, format->digits.printed);
        if (*letter && symbols->index_of[(uint8_t)*digit] == NOT_A_SYMBOL)
            memcpy(check->next[(uint8_t)*digit], check->next[(uint8_t)*letter++], chosen.states);
    }
    if (check->modulus)
        make_sum(format, symbols->printed[0]);
}
