#include "lists/ids.h"

#include "reader/fields.h"

#include <ctype.h>
#include <string.h>

enum { UUID_DIGITS = 32 };

/* An ID that fits in a UUID reaches 32 characters only by its prefix, and is then read as an ID. */
static bool is_uuid(const idmint_layout *layout, const char *text, size_t length)
{
    return length >= UUID_DIGITS && count_where(isalnum, text, length) == UUID_DIGITS &&
           count_where(isxdigit, text, length) == UUID_DIGITS && idmint_fits_uuid(layout) &&
           idmint_parse(layout, text, length, &(idmint_fields){0}, NULL) != IDMINT_OK;
}

typedef struct {
    const idmint_layout *layout;
    id_action *action;
} id_job;

static idmint_status act(const void *job, const char *text, size_t length, idmint_error *error)
{
    const idmint_layout *layout = ((const id_job *)job)->layout;
    id_action *action = ((const id_job *)job)->action;
    if (!is_uuid(layout, text, length))
        return action(layout, text, length, error);
    char id[IDMINT_ID_SIZE];
    idmint_status status = idmint_from_uuid(layout, text, length, id, sizeof id, error);
    return status == IDMINT_OK ? action(layout, id, strlen(id), error) : status;
}

/* Capitals and digits, about as many as an ID has. Where IDs have a prefix, any may go before. */
static bool is_near_miss(const idmint_layout *layout, const idmint_layout_info *info,
                         const char *text, size_t length)
{
    size_t start = length;
    while (start &&
           (isupper((unsigned char)text[start - 1]) || isdigit((unsigned char)text[start - 1])))
        start--;
    size_t prefix = strlen(info->prefix), found = prefix + length - start;
    return found + 1 >= info->short_length &&
           (prefix || (start == 0 && found <= idmint_layout_length(layout) + 1));
}

static int is_underscore(int character)
{
    return character == '_';
}

/* A header such as "customer_reference" can have an ID's length, but IDs nearly always have a
 * digit, and headers nearly never have two. */
static appearance judge(const char *text, size_t length, const void *layout)
{
    size_t digits = count_where(isdigit, text, length);
    idmint_layout_info info = IDMINT_LAYOUT_INFO;
    idmint_layout_describe(layout, &info);
    idmint_fields parsed;
    if (idmint_parse(layout, text, length, &parsed, NULL) == IDMINT_OK) {
        bool has_words = count_where(is_underscore, text, length) >
                         count_where(is_underscore, info.prefix, strlen(info.prefix));
        return digits || !has_words ? LOOKS_LIKE_VALUE : LOOKS_LIKE_LABEL;
    }
    if (is_uuid(layout, text, length))
        return LOOKS_LIKE_VALUE;
    bool is_label = digits < 2 && count_where(isalpha, text, length) > 0 &&
                    !is_near_miss(layout, &info, text, length);
    return is_label ? LOOKS_LIKE_LABEL : LOOKS_DOUBTFUL;
}

int for_each_id(const idmint_layout *layout, int count, char **arguments, id_action *action)
{
    return for_each_item(&(item_kind){"IDs", judge, layout, COMMAS_SEPARATE}, count, arguments, act,
                         &(id_job){layout, action});
}
