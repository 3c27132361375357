/* The IDs that a command is given: as arguments, in a file or on standard input. */
#ifndef IDMINT_CLI_LISTS_IDS_H
#define IDMINT_CLI_LISTS_IDS_H

#include "lists/items.h"

/* Gets text that may or may not be an ID, and prints its result. */
typedef idmint_status id_action(const idmint_layout *layout, const char *text, size_t length,
                                idmint_error *error);

/* Runs the action on each ID; a UUID stands for the ID that it holds. A bad one is reported
 * and the rest still run. Returns the exit status. */
int for_each_id(const idmint_layout *layout, int count, char **arguments, id_action *action);

#endif
