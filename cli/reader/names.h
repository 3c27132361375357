/* Finding a column by its name. */
#ifndef IDMINT_CLI_READER_NAMES_H
#define IDMINT_CLI_READER_NAMES_H

#include "reader/fields.h"

/* How many fields have the name, and where the last of them is. Case does not matter, and a space
 * stands for an underscore, so that "Customer No" answers to customer_no. */
size_t find_name(const fields *row, const char *name, size_t *place);

#endif
