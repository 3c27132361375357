#include "lists/codes.h"
#include "reader/fields.h"
#include "reader/integer.h"
#include "support/key.h"

#include <stdio.h>

static idmint_status print_hidden(const void *hider, const char *text, size_t length,
                                  idmint_error *error)
{
    int64_t number;
    if (read_integer(&(reader_field){.text = text, .length = length}, NULL, &number)) {
        snprintf(error->message, sizeof error->message, "'%s' is not a whole number of 64 bits",
                 shown(text, length).text);
        return error->status = IDMINT_INVALID;
    }
    char code[IDMINT_CODE_SIZE];
    idmint_status status = idmint_hide(hider, number, code, sizeof code, error);
    if (status == IDMINT_OK)
        puts(code);
    return status;
}

static int run(int count, char **arguments)
{
    static const item_kind numbers = {"numbers", judge_integer, NULL, COMMAS_SEPARATE};
    idmint_hider *hider = NULL;
    int status = open_hider(&hider);
    if (status == EXIT_DONE)
        status = for_each_item(&numbers, count, arguments, print_hidden, hider);
    idmint_hider_close(hider);
    return status;
}

static const struct poptOption options[] = {MORE_OPTIONS(code_options), MORE_OPTIONS(key_options),
                                            MORE_OPTIONS(item_list_options), POPT_TABLEEND};

const command hide_command = {
    .name = "hide",
    .usage = "--code FORMAT --key-file F [NUMBER... | --file FILE]",
    .summary = "Show a row's integer key as a code",
    .details = "Each number has exactly one code, which 'idmint reveal' turns back. Keep the key\n"
               "and the format for good: with others, the same code stands for another row.\n"
               "Hiding is no access check. 'idmint code --help' describes formats; one for\n"
               "hiding has no ?. With no NUMBER, reads a list from FILE or standard input.\n",
    .examples = "  openssl rand -hex 16 > hide.key\n"
                "  idmint hide --code 'cus_********,lower,check' --key-file hide.key 42\n",
    .options = options,
    .most_arguments = ANY_NUMBER,
    .run = run,
};
