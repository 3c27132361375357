#include "lists/codes.h"
#include "support/key.h"

#include <inttypes.h>
#include <stdio.h>

static idmint_status print_revealed(const void *hider, const char *text, size_t length,
                                    idmint_error *error)
{
    int64_t number;
    idmint_status status = idmint_reveal(hider, text, length, &number, error);
    if (status == IDMINT_OK)
        printf("%" PRId64 "\n", number);
    return status;
}

static int run(int count, char **arguments)
{
    idmint_hider *hider = NULL;
    int status = open_hider(&hider);
    if (status == EXIT_DONE)
        status = for_each_code(idmint_hider_format(hider), count, arguments, print_revealed, hider);
    idmint_hider_close(hider);
    return status;
}

static const struct poptOption options[] = {MORE_OPTIONS(code_options), MORE_OPTIONS(key_options),
                                            MORE_OPTIONS(item_list_options), POPT_TABLEEND};

const command reveal_command = {
    .name = "reveal",
    .usage = "--code FORMAT --key-file F [CODE... | --file FILE]",
    .summary = "Give the integer key that a code from 'hide' stands for",
    .details = "Case and delimiters do not matter. With no CODE, reads a list from FILE or\n"
               "standard input.\n",
    .examples =
        "  idmint reveal --code 'cus_********,lower,check' --key-file hide.key --file codes.txt\n",
    .options = options,
    .most_arguments = ANY_NUMBER,
    .run = run,
};
