/* The layouts and generators that this backend has open. */
#ifndef IDMINT_POSTGRES_LAYOUTS_H
#define IDMINT_POSTGRES_LAYOUTS_H

#include "extension.h"

/* Each result lasts until the next call of either function. */
const idmint_layout *layout_named(const text *name);
idmint_generator *generator_for(const text *name);

/* The folder of the marks, in the data directory. It is made if it is missing. */
char *state_directory(void);

/* Each opens again when it is next needed. */
void close_generators(void);

#endif
