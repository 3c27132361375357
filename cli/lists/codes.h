/* What the commands on codes share: --code, and items from arguments or a list. */
#ifndef IDMINT_CLI_LISTS_CODES_H
#define IDMINT_CLI_LISTS_CODES_H

#include "lists/items.h"

/* --code. */
extern const struct poptOption code_options[];
extern char *code_text;

/* Each reports a failure, and returns the exit status. */
int open_code_format(idmint_code_format **out);
/* With the key from key_options, which must have been given. */
int open_hider(idmint_hider **out);

/* As for_each_item. */
int for_each_code(const idmint_code_format *format, int count, char **arguments,
                  item_action *action, const void *context);

#endif
