#ifndef IDMINT_ID_GENERATOR_OPEN_H
#define IDMINT_ID_GENERATOR_OPEN_H

#include <idmint.h>

/* As idmint_generator_open, with `default_name` in place of this machine's name. Unlike the option
 * `hostname`, it gives way to a claim. */
idmint_status generator_open_as(idmint_generator **out, const idmint_generator_options *options,
                                const char *default_name, idmint_error *error);

#endif
