#include "support/id_list.h"

#include "reader/reader.h"
#include "support/output.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

enum { UUID_DIGITS = 32 };

static char *file_text;

const struct poptOption id_list_options[] = {
    TEXT_OPTION("file", '\0', &file_text, "FILE", "read the IDs from a file"),
    MORE_OPTIONS(list_options), POPT_TABLEEND};

static size_t count_where(int (*test)(int), const char *text, size_t length)
{
    size_t count = 0;
    for (size_t i = 0; i < length; i++)
        count += test((unsigned char)text[i]) != 0;
    return count;
}

/* An ID that fits in a UUID reaches 32 characters only by its prefix, and is then read as an ID. */
static bool is_uuid(const idmint_layout *layout, const char *text, size_t length)
{
    return length >= UUID_DIGITS && count_where(isalnum, text, length) == UUID_DIGITS &&
           count_where(isxdigit, text, length) == UUID_DIGITS && idmint_fits_uuid(layout) &&
           idmint_parse(layout, text, length, &(idmint_fields){0}, NULL) != IDMINT_OK;
}

static idmint_status act(const idmint_layout *layout, const char *text, size_t length,
                         id_action *action, idmint_error *error)
{
    if (!is_uuid(layout, text, length))
        return action(layout, text, length, error);
    char id[IDMINT_ID_SIZE];
    idmint_status status = idmint_from_uuid(layout, text, length, id, sizeof id, error);
    return status == IDMINT_OK ? action(layout, id, strlen(id), error) : status;
}

/* Capitals and digits, about as many as an ID has. Where IDs have a prefix, any may go before. */
static bool is_near_miss(const idmint_layout *layout, const char *prefix, const char *text,
                         size_t length)
{
    size_t start = length;
    while (start &&
           (isupper((unsigned char)text[start - 1]) || isdigit((unsigned char)text[start - 1])))
        start--;
    size_t found = length - start, wanted = idmint_layout_length(layout) - strlen(prefix);
    return found + 1 >= wanted && (*prefix || (start == 0 && found <= wanted + 1));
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
    idmint_fields fields;
    if (idmint_parse(layout, text, length, &fields, NULL) == IDMINT_OK) {
        bool has_words = count_where(is_underscore, text, length) >
                         count_where(is_underscore, info.prefix, strlen(info.prefix));
        return digits || !has_words ? LOOKS_LIKE_VALUE : LOOKS_LIKE_LABEL;
    }
    if (is_uuid(layout, text, length))
        return LOOKS_LIKE_VALUE;
    bool is_label = digits < 2 && count_where(isalpha, text, length) > 0 &&
                    !is_near_miss(layout, info.prefix, text, length);
    return is_label ? LOOKS_LIKE_LABEL : LOOKS_DOUBTFUL;
}

static int for_each_row(const idmint_layout *layout, id_action *action)
{
    reader *input;
    int status = reader_open(&input, &(reader_request){
                                         .path = file_text,
                                         .columns = {{"--column", column_text, judge}},
                                         .context = layout,
                                     });
    if (status != EXIT_DONE)
        return status;
    idmint_error error;
    uint64_t rows = 0;
    for (const reader_field *row; !output_failed() && (row = reader_next(input)); rows++)
        if (act(layout, row->text, row->length, action, &error) != IDMINT_OK)
            reader_fault(input, "%s", error.message);
    bool skipped_all = rows == 0 && reader_line(input) > 0;
    status = reader_close(input);
    return status == EXIT_DONE && skipped_all ? report_failure("the list holds no IDs") : status;
}

int for_each_id(const idmint_layout *layout, int count, char **arguments, id_action *action)
{
    if (count == 0 || (count == 1 && strcmp(arguments[0], "-") == 0))
        return for_each_row(layout, action);
    if (file_text)
        return report_usage("give IDs or --file, not both");
    int status = EXIT_DONE;
    idmint_error error;
    for (int i = 0; i < count; i++)
        if (act(layout, arguments[i], strlen(arguments[i]), action, &error) != IDMINT_OK)
            status =
                report_failure("%s%s", error.message,
                               access(arguments[i], F_OK) ? "" : "; to read a file, use --file");
    return status;
}
