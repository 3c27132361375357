#include "id/format/prefix.h"

#include "base/error.h"
#include "text/utf8.h"

#include <string.h>

idmint_status prefix_set(idmint_layout *layout, const char *text, idmint_error *error)
{
    size_t length = strlen(text), letters = 0;
    if (length >= LONGEST_ID)
        return fail(error, IDMINT_INVALID, "prefix= has %zu characters, and an ID at most %d",
                    length, LONGEST_ID);
    for (size_t i = 0; i < length; i++) {
        char capital = capital_of((uint8_t)text[i]);
        if (capital)
            layout->prefix_letters[letters++] = capital;
        else if (!strchr("-_.:/", text[i]))
            return fail(error, IDMINT_INVALID,
                        "prefix= takes ASCII letters, digits and - _ . : /, and '%s' has something "
                        "else at position %zu",
                        excerpt_of(text, length).text, i + 1);
        /* An ID that began with - would be an option to a command, and a formula to a sheet. */
        else if (i == 0)
            return fail(error, IDMINT_INVALID,
                        "prefix= must start with a letter or a digit, not '%c'", text[i]);
    }
    layout->prefix_letters[letters] = '\0';
    memcpy(layout->prefix, text, length + 1);
    return IDMINT_OK;
}

static bool starts_with_letters(const char *letters, const char *text, size_t length)
{
    for (size_t at = 0; at < length && *letters;) {
        char capital = capital_of(next_character(text, length, &at));
        if (capital && capital != *letters++)
            return false;
    }
    return !*letters;
}

/* cust_ starts as cus_ does. It shows by a delimiter before a whole ID, in the wrong place. */
static bool ends_prefix_elsewhere(const idmint_layout *layout, const char *text, size_t length)
{
    size_t at = length, letters = 0;
    for (uint32_t wanted = body_length(layout); wanted && at;)
        wanted -= capital_of((uint8_t)text[--at]) != 0;
    for (size_t i = 0; i < at; i++)
        letters += capital_of((uint8_t)text[i]) != 0;
    return letters > strlen(layout->prefix_letters) && !capital_of((uint8_t)text[at - 1]);
}

idmint_status prefix_require(const idmint_layout *layout, const char *text, size_t length,
                             idmint_error *error)
{
    if (!starts_with_letters(layout->prefix_letters, text, length) ||
        ends_prefix_elsewhere(layout, text, length))
        return fail(error, IDMINT_BAD_ID,
                    "'%s' is not an ID: it does not have the layout's prefix, '%s'",
                    excerpt_of(text, length).text, layout->prefix);
    return IDMINT_OK;
}
