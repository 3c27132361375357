/* Items that a command handles one by one: its arguments, or else a list. */
#ifndef IDMINT_CLI_LISTS_ITEMS_H
#define IDMINT_CLI_LISTS_ITEMS_H

#include "reader/reader.h"

/* --file, --column and the reader's options. */
extern const struct poptOption item_list_options[];

typedef struct {
    const char *plural; /* for messages: "codes" */
    appearance (*judge)(const char *text, size_t length, const void *context);
    const void *judge_context;
    comma_meaning commas;
} item_kind;

/* `text` ends with a NUL, and may hold others. */
typedef idmint_status item_action(const void *context, const char *text, size_t length,
                                  idmint_error *error);

/* Reports each item that fails and goes on. Returns the exit status. */
int for_each_item(const item_kind *kind, int count, char **arguments, item_action *action,
                  const void *context);

#endif
