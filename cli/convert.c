#include "lists/ids.h"
#include "support/arguments.h"

#include <stdio.h>
#include <string.h>

typedef idmint_status conversion(const idmint_layout *layout, const char *text, size_t length,
                                 char *out, size_t size, idmint_error *error);

static char *form_text, *delimiter_text;
static conversion *chosen;

static idmint_status to_plain(const idmint_layout *layout, const char *text, size_t length,
                              char *out, size_t size, idmint_error *error)
{
    return idmint_format(layout, text, length, NULL, out, size, error);
}

static idmint_status to_grouped(const idmint_layout *layout, const char *text, size_t length,
                                char *out, size_t size, idmint_error *error)
{
    const char *delimiter = delimiter_text ? delimiter_text : "-";
    return idmint_format(layout, text, length, delimiter, out, size, error);
}

static const struct {
    const char *name;
    conversion *convert;
} forms[] = {{"plain", to_plain},
             {"grouped", to_grouped},
             {"words", idmint_to_words},
             {"uuid", idmint_to_uuid}};

static idmint_status show(const idmint_layout *layout, const char *text, size_t length,
                          idmint_error *error)
{
    char converted[IDMINT_WORDS_SIZE];
    idmint_status status = chosen(layout, text, length, converted, sizeof converted, error);
    if (status == IDMINT_OK)
        puts(converted);
    return status;
}

/* A trial run, so that a fault of the layout or the delimiter is not blamed on every ID. */
static int validate_conversion(const idmint_layout *layout)
{
    idmint_layout_info info = IDMINT_LAYOUT_INFO;
    idmint_layout_describe(layout, &info);
    char id[IDMINT_ID_SIZE], converted[IDMINT_WORDS_SIZE];
    idmint_error error;
    if (idmint_floor(layout, info.epoch, id, sizeof id, &error) != IDMINT_OK ||
        chosen(layout, id, strlen(id), converted, sizeof converted, &error) != IDMINT_OK)
        return report_error(&error);
    return EXIT_DONE;
}

static int run(int count, char **arguments)
{
    if (!form_text)
        return report_usage("--to is required: plain, grouped, words or uuid");
    for (size_t i = 0; i < sizeof forms / sizeof forms[0]; i++)
        if (strcmp(form_text, forms[i].name) == 0)
            chosen = forms[i].convert;
    if (!chosen)
        return report_usage("--to must be plain, grouped, words or uuid, not '%s'", form_text);
    if (delimiter_text && chosen != to_grouped)
        return report_usage("--delimiter goes only with --to grouped");

    idmint_layout *layout;
    int status = open_layout(&layout);
    if (status != EXIT_DONE)
        return status;
    status = validate_conversion(layout);
    if (status == EXIT_DONE)
        status = for_each_id(layout, count, arguments, show);
    idmint_layout_close(layout);
    return status;
}

static const struct poptOption options[] = {
    TEXT_OPTION("to", '\0', &form_text, "FORM", "plain, grouped, words or uuid"),
    TEXT_OPTION("delimiter", '\0', &delimiter_text, "TEXT", "between groups (default -)"),
    MORE_OPTIONS(layout_options), MORE_OPTIONS(item_list_options), POPT_TABLEEND};

const command convert_command = {
    .name = "convert",
    .usage = "[--layout L] --to plain|grouped|words|uuid [ID...]",
    .summary = "Write IDs plain, in groups, as words or as UUIDs",
    .details = "With no ID, reads a list from standard input. A UUID that --to uuid made is\n"
               "read as its ID, so --to plain converts back. A bad ID is reported, the others\n"
               "still come out, and the exit status is 1.\n",
    .examples = "  idmint convert --to grouped d657bhf6zi6ez3a2\n"
                "  idmint convert --to words D657-BHF6-ZI6E-Z3A2\n"
                "  idmint new -n 3 | idmint convert --to uuid | idmint convert --to plain\n",
    .options = options,
    .most_arguments = ANY_NUMBER,
    .run = run,
};
