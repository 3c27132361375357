#include "lists/items.h"

#include "support/output.h"

#include <string.h>
#include <unistd.h>

static char *file_text;

const struct poptOption item_list_options[] = {
    TEXT_OPTION("file", '\0', &file_text, "FILE", "read the list from a file"),
    MORE_OPTIONS(list_options), POPT_TABLEEND};

static int for_each_row(const item_kind *kind, item_action *action, const void *context)
{
    reader *input;
    int status = reader_open(&input, &(reader_request){
                                         .path = file_text,
                                         .columns = {{"--column", column_text, kind->judge}},
                                         .context = kind->judge_context,
                                         .commas = kind->commas,
                                         .may_hold_null = true,
                                     });
    if (status != EXIT_DONE)
        return status;
    idmint_error error;
    uint64_t rows = 0;
    for (const reader_field *row; !output_failed() && (row = reader_next(input)); rows++)
        if (action(context, row->text, row->length, &error) != IDMINT_OK)
            reader_refuse(input, error.message);
    bool skipped_all = rows == 0 && reader_line(input) > 0;
    status = reader_close(input);
    return status == EXIT_DONE && skipped_all ? report_failure("the list holds no %s", kind->plural)
                                              : status;
}

int for_each_item(const item_kind *kind, int count, char **arguments, item_action *action,
                  const void *context)
{
    if (count == 0 || (count == 1 && strcmp(arguments[0], "-") == 0))
        return for_each_row(kind, action, context);
    if (file_text)
        return report_usage("give %s or --file, not both", kind->plural);
    int status = EXIT_DONE;
    idmint_error error;
    for (int i = 0; i < count; i++)
        if (action(context, arguments[i], strlen(arguments[i]), &error) != IDMINT_OK)
            status =
                report_failure("%s%s", error.message,
                               access(arguments[i], F_OK) ? "" : "; to read a file, use --file");
    return status;
}
