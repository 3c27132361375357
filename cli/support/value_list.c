#include "support/value_list.h"

#include "base/array.h"
#include "reader/code.h"
#include "reader/fields.h"
#include "reader/integer.h"
#include "support/arguments.h"
#include "support/progress.h"
#include "support/suspects.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static char *thousands;

const struct poptOption value_list_options[] = {
    TEXT_OPTION("thousands", '\0', &thousands, "SIGN", "the sign in numbers such as 12,345"),
    MORE_OPTIONS(list_options), POPT_TABLEEND};

bool value_list_options_were_given(void)
{
    return thousands || list_options_were_given();
}

typedef struct {
    reader *input;
    list_manner manner;
    code_column codes; /* with no format for a list of numbers */
    value_list *values;
    uint64_t padded, first_misfit;
} reading;

static bool take_number(reading *list, const reader_field *field, int64_t *out)
{
    const char *problem = read_integer(field, thousands, out);
    if (problem)
        reader_fault(list->input, "'%s' %s", shown(field->text, field->length).text, problem);
    return !problem;
}

static bool take_code(reading *list, const reader_field *field, int64_t *out)
{
    idmint_error problem;
    code_verdict verdict = read_code(&list->codes, field, thousands, out, &problem);
    if (verdict == FIELD_IS_CODE)
        return true;
    if (verdict == FIELD_IS_MANGLED || list->manner != LIST_SKIPS_MISFITS) {
        reader_fault(list->input, "%s", problem.message);
        list->values->misfits = verdict != FIELD_IS_MANGLED;
        return false;
    }
    if (verdict == FIELD_LACKS_ZEROS)
        list->padded++;
    else if (list->values->misfits++ == 0)
        list->first_misfit = reader_line(list->input);
    return verdict == FIELD_LACKS_ZEROS;
}

static void add_value(reading *list, const reader_field *field)
{
    int64_t value;
    if (!(list->codes.format ? take_code : take_number)(list, field, &value))
        return;
    if (list->values->count == IDMINT_MOST_LISTED) {
        reader_fault(list->input,
                     "'%s' is past the 100,000,000 values that one run takes; split the file",
                     shown(field->text, field->length).text);
        return;
    }
    int64_t *added = list_append(list->values);
    if (added)
        *added = value;
    else
        reader_fault(list->input, "out of memory");
}

static void report_leniency(const reading *list, const char *name)
{
    if (list->first_misfit)
        report_note("%s: skipped %" PRIu64
                    " that did not fit the format (the first is line %" PRIu64 ")",
                    name, list->values->misfits, list->first_misfit);
    if (list->padded)
        report_warning("%s: %" PRIu64 " had too few digits, and got leading zeros", name,
                       list->padded);
}

static int check_ends(const value_list *values, const reader_summary *file)
{
    const int64_t *items = values->items;
    if (!file->has_header && first_may_be_header(items, values->count))
        return report_failure("%s, line %" PRIu64 ": %" PRId64 " could be a header; if so add "
                              "--skip %" PRIu64 ", and if it is a value, --force",
                              file->name, file->first_line, items[0], file->first_line);
    const char *doubt = doubt_about_last(items, values->count, file->lacks_last_line_end);
    if (!doubt)
        return EXIT_DONE;
    return report_failure("%s, line %" PRIu64 ": %" PRId64 " %s; if it is a value, add --force",
                          file->name, file->last_line, items[values->count - 1], doubt);
}

int read_value_list(const idmint_pool *pool, const char *path, list_manner manner,
                    value_list *values)
{
    if (thousands && (strlen(thousands) != 1 || !strchr(",.' _", *thousands)))
        return report_usage("--thousands must be one of , . ' _ or a space, not '%s'", thousands);
    const idmint_code_format *format = idmint_pool_format(pool);
    reading list = {.manner = manner, .values = values};
    if (format)
        list.codes = code_column_of(format);
    bool may_group = !format || list.codes.is_numeric;
    const reader_request request = {
        .path = path,
        .columns = {{"--column", column_text, format ? judge_code : judge_integer}},
        .context = &list.codes,
        .stops_at_fault = true,
        .allows_bare_header = true,
        .is_wary = manner == LIST_WARY,
        .commas = may_group ? commas_of(thousands) : COMMAS_SEPARATE};
    int status = reader_open(&list.input, &request);
    if (status != EXIT_DONE)
        return status;
    progress_start("reading values", 0);
    for (const reader_field *field; (field = reader_next(list.input));) {
        add_value(&list, field);
        if (values->count % 65536 == 0)
            progress_update(values->count);
    }
    reader_summary file = reader_summarise(list.input);
    status = reader_close(list.input);
    if (status != EXIT_DONE)
        return status;
    report_leniency(&list, file.name);
    /* A total or a stump has not the length of a code. */
    return manner == LIST_WARY && !format && values->count ? check_ends(values, &file) : status;
}

int value_argument(const idmint_pool *pool, const char *text, int64_t *out)
{
    const idmint_code_format *format = idmint_pool_format(pool);
    idmint_error error;
    if (!format)
        return integer_argument("VALUE", text, out);
    return idmint_code_read(format, text, strlen(text), out, &error) == IDMINT_OK
               ? EXIT_DONE
               : report_error(&error);
}
