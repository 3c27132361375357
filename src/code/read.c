/* From a code, as someone typed it, to its number. */
#include "base/bytes.h"
#include "base/error.h"
#include "code/format.h"
#include "id/format/text.h"

_Static_assert((int)MOST_PLACES == (int)LONGEST_ID, "typed_characters fills an ID's length");

#define fail_code(why, ...)                                                                        \
    fail(error, IDMINT_BAD_CODE, "'%s' is not a code of the format '%s': " why,                    \
         excerpt_of(text, length).text, format->text, __VA_ARGS__)

/* Gives the code as it is printed, and its number. */
static idmint_status read_code(const idmint_code_format *format, const char *text, size_t length,
                               char code[IDMINT_CODE_SIZE], int64_t *number, idmint_error *error)
{
    char typed[MOST_PLACES];
    size_t count;
    idmint_status status =
        typed_characters(IDMINT_BAD_CODE, NULL, text, length, typed, &count, error);
    if (status != IDMINT_OK)
        return status;
    if (count != format->place_count)
        return fail_code("it has %zu letters and digits, and the format has %u", count,
                         format->place_count);
    memcpy(code, format->model, format->length + 1);
    uint64_t value = 0;
    for (uint32_t i = 0; i < count; i++) {
        const code_place *place = &format->places[i];
        if (place->kind == PLACE_FIXED) {
            if (typed[i] != upper_case(code[place->at]))
                return fail_code("it has '%c' at character %u, where the format has '%c'", typed[i],
                                 i + 1, code[place->at]);
            continue;
        }
        uint8_t index = place->symbols->index_of[(uint8_t)typed[i]];
        if (index == NOT_A_SYMBOL)
            return fail_code("it has '%c' at character %u, which takes one of %s", typed[i], i + 1,
                             place->symbols->printed);
        code[place->at] = place->symbols->printed[index];
        if (place->kind == PLACE_VALUE)
            value = value * place->symbols->size + index;
    }
    const check_machine *check = &format->check;
    if (memcmp(code + format->length - check->width, check->ending[check_state(check, code)],
               check->width) != 0)
        return fail_code("%s", "its check does not match, so a character is wrong or two are "
                               "swapped");
    *number = (int64_t)value;
    return IDMINT_OK;
}

idmint_status idmint_code_read(const idmint_code_format *format, const char *text, size_t length,
                               int64_t *out, idmint_error *error)
{
    char code[IDMINT_CODE_SIZE];
    return read_code(format, text, length, code, out, error);
}

idmint_status idmint_code_normalize(const idmint_code_format *format, const char *text,
                                    size_t length, char *out, size_t size, idmint_error *error)
{
    char code[IDMINT_CODE_SIZE];
    int64_t number;
    idmint_status status = require_room(size, format->length, error);
    if (status == IDMINT_OK)
        status = read_code(format, text, length, code, &number, error);
    if (status == IDMINT_OK)
        memcpy(out, code, format->length + 1);
    return status;
}
