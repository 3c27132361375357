#include "lists/codes.h"

#include "reader/code.h"
#include "support/key.h"

#include <string.h>

char *code_text;

const struct poptOption code_options[] = {
    TEXT_OPTION("code", '\0', &code_text, "FORMAT", "a code format, such as 'INV-######'"),
    POPT_TABLEEND};

int open_code_format(idmint_code_format **out)
{
    idmint_error error;
    if (!code_text)
        return report_usage("--code is missing");
    return idmint_code_format_open(out, code_text, &error) == IDMINT_OK ? EXIT_DONE
                                                                        : report_error(&error);
}

int open_hider(idmint_hider **out)
{
    if (!code_text)
        return report_usage("--code is missing");
    if (!key_was_given())
        return report_usage("give --key-file; 'openssl rand -hex 16' makes a key");
    uint8_t key[IDMINT_KEY_SIZE];
    idmint_error error;
    int status = read_key(key);
    if (status == EXIT_DONE && idmint_hider_open(out, code_text, key, &error) != IDMINT_OK)
        status = report_error(&error);
    wipe(key, sizeof key);
    return status;
}

int for_each_code(const idmint_code_format *format, int count, char **arguments,
                  item_action *action, const void *context)
{
    code_column column = code_column_of(format);
    column.skips_names = true;
    return for_each_item(&(item_kind){"codes", judge_code, &column, COMMAS_SEPARATE}, count,
                         arguments, action, context);
}
