#include "lists/values.h"

#include "base/array.h"
#include "lists/suspects.h"
#include "reader/code.h"
#include "reader/fields.h"
#include "reader/integer.h"
#include "support/arguments.h"
#include "support/progress.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static char *thousands;
static int force;

const struct poptOption value_options[] = {
    FLAG_OPTION("force", &force, "take numbers that look rounded, or like a total or header"),
    TEXT_OPTION("thousands", '\0', &thousands, "SIGN", "the sign in numbers such as 12,345"),
    MORE_OPTIONS(list_options), POPT_TABLEEND};

bool value_options_were_given(void)
{
    return thousands || list_options_were_given();
}

typedef struct {
    reader *input;
    list_manner manner;
    code_column codes; /* with no format for a list of numbers */
    listed_values *values;
    uint64_t padded, first_misfit;
    late_digits late;
    /* Of codes to release: */
    listed_values digits; /* each code's as one number, which is what a total adds up */
    uint64_t retyped;     /* how many are not as the format prints them */
    bool first_is_name, first_is_retyped_word;
} reading;

static bool take_number(reading *list, const reader_field *field, int64_t *out)
{
    const char *problem = read_integer(field, thousands, out);
    if (problem)
        reader_fault(list->input, "'%s' %s", shown(field->text, field->length).text, problem);
    else
        note_late_digits(&list->late, *out);
    return !problem;
}

static bool append(listed_values *values, int64_t value, idmint_date period)
{
    int64_t *added = list_append(values);
    idmint_date *dated = period ? list_append(&values->periods) : &period;
    if (added && dated) {
        *added = value;
        *dated = period;
    }
    return added && dated;
}

/* Notes what would show a code to be a header or a total. */
static void watch_code(reading *list, const reader_field *field)
{
    char code[IDMINT_CODE_SIZE] = "";
    idmint_code_normalize(list->codes.format, field->text, field->length, code, sizeof code, NULL);
    bool is_retyped = strcmp(code, field->text) != 0;
    list->retyped += is_retyped;
    if (!list->values->count) {
        list->first_is_name = is_column_name(&list->codes, field->text, field->length);
        list->first_is_retyped_word = is_retyped && strpbrk(field->text, "aeiouAEIOU") &&
                                      !count_where(isdigit, field->text, field->length);
    }
    uint64_t number = 0;
    for (const char *one = code; *one; one++)
        number = isdigit(*one) ? number * 10 + (uint64_t)(*one - '0') : number;
    if (!count_where(isalpha, code, strlen(code)) && !append(&list->digits, (int64_t)number, 0))
        reader_fault(list->input, "out of memory");
    if (strcasecmp(field->text, "NULL") == 0)
        reader_fault(list->input, "this could be a code or a missing value; remove it, or if it is "
                                  "a code, add --force");
}

/* Up to 18 digits of a code that a spreadsheet takes for a number, or else 0. */
static int64_t leading_number(const reader_field *field)
{
    int64_t number = 0;
    for (size_t i = 0; i < field->length; i++) {
        if (!isdigit((unsigned char)field->text[i]))
            return 0;
        if (number < 100000000000000000)
            number = number * 10 + (field->text[i] - '0');
    }
    return number;
}

static bool take_code(reading *list, const reader_field *typed, int64_t *out, idmint_date *period)
{
    const idmint_code_format *format = list->codes.format;
    reader_field field = *typed;
    char ungrouped[24];
    if (thousands &&
        idmint_code_read_dated(format, field.text, field.length, out, period, NULL) != IDMINT_OK &&
        !read_integer(typed, thousands, out)) {
        field.text = ungrouped;
        field.length = (size_t)snprintf(ungrouped, sizeof ungrouped, "%" PRId64, *out);
    }
    idmint_error problem;
    idmint_recovery found;
    if (idmint_code_recover_dated(format, field.text, field.length, out, period, &found,
                                  &problem) != IDMINT_OK) {
        reader_refuse(list->input, problem.message);
        return false;
    }
    if (found != IDMINT_RECOVERY_MISFIT)
        note_late_digits(&list->late, leading_number(&field));
    if (found == IDMINT_RECOVERY_WHOLE) {
        if (list->manner == LIST_WARY)
            watch_code(list, &field);
        return true;
    }
    if (list->manner != LIST_SKIPS_MISFITS) {
        idmint_code_read_dated(format, field.text, field.length, out, period, &problem);
        reader_refuse(list->input, problem.message);
        list->values->stopped_at_misfit = true;
        return false;
    }
    if (found == IDMINT_RECOVERY_PADDED)
        list->padded++;
    else if (list->values->misfits++ == 0)
        list->first_misfit = reader_line(list->input);
    return found == IDMINT_RECOVERY_PADDED;
}

static void add_value(reading *list, const reader_field *field)
{
    int64_t value;
    idmint_date period = 0;
    if (!(list->codes.format ? take_code(list, field, &value, &period)
                             : take_number(list, field, &value)))
        return;
    if (list->values->count == IDMINT_MOST_LISTED)
        reader_fault(list->input,
                     "'%s' is past the 100,000,000 values that one run takes; split the file",
                     shown(field->text, field->length).text);
    else if (!append(list->values, value, period))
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

static bool starts_with_header(const reading *list, const listed_values *numbers)
{
    if (list->first_is_name ||
        (list->first_is_retyped_word && list->retyped == 1 && list->values->count > 1))
        return true;
    /* No header is 0000 or 002024. */
    return numbers && first_may_be_header(numbers->items, numbers->count) &&
           (!list->codes.format || list->codes.info.places == (numbers->items[0] ? 4 : 1));
}

static int validate_ends(const reading *list, const reader_summary *file)
{
    const listed_values *numbers = list->values;
    if (list->codes.format)
        numbers = list->digits.count == numbers->count ? &list->digits : NULL;
    if (!file->has_header && starts_with_header(list, numbers))
        return report_failure("%s, line %" PRIu64 ": this could be a header; if so add "
                              "--skip %" PRIu64 ", and if it is a value, --force",
                              file->name, file->first_line, file->first_line);
    /* The stump of a code is no code. */
    bool may_be_cut = file->lacks_last_line_end && !list->codes.format;
    const char *doubt =
        numbers ? doubt_about_last(numbers->items, numbers->count, may_be_cut) : NULL;
    return doubt ? report_failure("%s, line %" PRIu64 ": this %s; if it is a value, add --force",
                                  file->name, file->last_line, doubt)
                 : EXIT_DONE;
}

int read_values(const idmint_pool *pool, const char *path, list_manner manner,
                listed_values *values)
{
    if (thousands && (strlen(thousands) != 1 || !strchr(",.' _", *thousands)))
        return report_usage("--thousands must be one of , . ' _ or a space, not '%s'", thousands);
    const idmint_code_format *format = idmint_pool_format(pool);
    if (force && manner == LIST_WARY)
        manner = LIST_FORCED;
    reading list = {.manner = manner, .values = values};
    if (format)
        list.codes = code_column_of(format);
    const reader_request request = {
        .path = path,
        .columns = {{"--column", column_text, format ? judge_code : judge_integer}},
        .context = &list.codes,
        .stops_at_fault = true,
        .may_hold_null = true,
        .misses_nothing = manner == LIST_TO_EXCLUDE || manner == LIST_SKIPS_MISFITS,
        .allows_bare_header = true,
        .is_wary = manner == LIST_WARY,
        .commas = commas_of(thousands)};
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
    if (status == EXIT_DONE)
        report_leniency(&list, file.name);
    if (status == EXIT_DONE && !force && look_rounded(list.late))
        status =
            report_failure("%s: the long numbers all end in zeros, as from a spreadsheet, which "
                           "keeps only 15 digits; export them as text, or if they are right, "
                           "add --force",
                           file.name);
    if (status == EXIT_DONE && manner == LIST_WARY && values->count)
        status = validate_ends(&list, &file);
    free(list.digits.items);
    return status;
}

int value_argument(const idmint_pool *pool, const char *text, listed_values *values)
{
    const idmint_code_format *format = idmint_pool_format(pool);
    int64_t value = 0;
    idmint_date period = 0;
    idmint_error error;
    int status = format ? EXIT_DONE : integer_argument("VALUE", text, &value);
    if (format &&
        idmint_code_read_dated(format, text, strlen(text), &value, &period, &error) != IDMINT_OK)
        status = report_error(&error);
    if (status == EXIT_DONE && !append(values, value, period))
        status = report_failure("out of memory");
    return status;
}

void free_values(listed_values *values)
{
    free(values->items);
    free(values->periods.items);
}
