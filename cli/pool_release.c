#include "lists/values.h"
#include "reader/code.h"
#include "reader/fields.h"
#include "support/arguments.h"
#include "support/store.h"

#include <string.h>
#include <unistd.h>

static int release(idmint_pool *pool, const listed_values *values)
{
    idmint_error error;
    idmint_status status = idmint_pool_release_dated(pool, values->items, values->periods.items,
                                                     values->count, &error);
    return status == IDMINT_OK ? EXIT_DONE : report_error(&error);
}

static int read_arguments(const idmint_pool *pool, size_t count, char **words,
                          listed_values *values)
{
    shown_text first = shown(words[0], strlen(words[0]));
    if (value_options_were_given())
        return report_usage("the options for a list go with a file, not with values; write a file "
                            "whose name is a value as ./%s",
                            first.text);
    if (count == 1 && access(words[0], F_OK) == 0)
        return report_usage("'%s' is a value and also a file here; write ./%s for the file, or "
                            "give the value on standard input",
                            first.text, first.text);
    int status = EXIT_DONE;
    for (size_t i = 0; i < count && status == EXIT_DONE; i++)
        status = value_argument(pool, words[i], values);
    return status;
}

static int release_list(idmint_pool *pool, const char *path, listed_values *values)
{
    int status = read_values(pool, path, LIST_WARY, values);
    if (status == EXIT_FAILED)
        report_note("nothing was released");
    if (status == EXIT_DONE)
        status = release(pool, values);
    if (status == EXIT_DONE && values->count)
        report_note("released %zu value%s", values->count, values->count == 1 ? "" : "s");
    else if (status == EXIT_DONE)
        report_warning("the input holds no values; did the export that made it fail?");
    return status;
}

/* A mistyped value is reported as one, rather than as a missing file, whose name is shown. */
static bool names_a_list(const idmint_pool *pool, const char *word)
{
    const idmint_code_format *format = idmint_pool_format(pool);
    bool exists = strcmp(word, "-") == 0 || access(word, F_OK) == 0;
    if (!format)
        return !is_whole_number(word) &&
               (exists || !strspn(word, "+-0123456789") || strpbrk(word, "./"));
    int64_t value;
    idmint_recovery found;
    if (idmint_code_recover(format, word, strlen(word), &value, &found, NULL) != IDMINT_OK)
        return exists;
    return found != IDMINT_RECOVERY_WHOLE &&
           (exists || (found == IDMINT_RECOVERY_MISFIT && !text_is_secret && strpbrk(word, "./")));
}

static int run(int count, char **arguments)
{
    opened_pool opened;
    int status = open_pool(&opened, arguments[0]);
    if (status != EXIT_DONE)
        return status;
    const idmint_code_format *format = idmint_pool_format(opened.pool);
    text_is_secret = format && code_column_of(format).info.random_places;
    listed_values values = {0};
    if (count == 1 || (count == 2 && names_a_list(opened.pool, arguments[1]))) {
        status = release_list(opened.pool, count > 1 ? arguments[1] : NULL, &values);
    } else {
        status = read_arguments(opened.pool, (size_t)count - 1, arguments + 1, &values);
        if (status == EXIT_DONE)
            status = release(opened.pool, &values);
    }
    free_values(&values);
    return close_pool(&opened, status);
}

static const struct poptOption options[] = {MORE_OPTIONS(value_options),
                                            MORE_OPTIONS(scope_options),
                                            MORE_OPTIONS(store_options), POPT_TABLEEND};

const command pool_release_command = {
    .name = "pool release",
    .usage = "NAME [VALUE... | [--column C] FILE]",
    .summary = "Give back values that are no longer in use",
    .details = "They are drawn again when no fresh value is left, so release only a value that\n"
               "you drew and that no row has. If one has not been drawn, or has been released\n"
               "already, none is released. Codes that print a date must all print the same.\n"
               "\n"
               "With no VALUE, reads one value a line, or a column of CSV or TSV, from FILE or\n"
               "standard input. If any line is in doubt, or could be a total, none is released.\n",
    .examples = "  idmint pool release customers 482913\n"
                "  idmint pool release customers --column customer_no closed.csv\n",
    .options = options,
    .least_arguments = 1,
    .most_arguments = ANY_NUMBER,
    .run = run,
};
