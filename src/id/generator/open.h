#ifndef IDMINT_ID_GENERATOR_OPEN_H
#define IDMINT_ID_GENERATOR_OPEN_H

#include <idmint.h>

/* As idmint_generator_open, with `default_name` in place of this machine's name. Unlike the option
 * `hostname`, it gives way to a claim. */
idmint_status generator_open_as(idmint_generator **out, const idmint_generator_options *options,
                                const char *default_name, idmint_error *error);

/* A generator that shares the layout, and has a private mark. Its clock's context is the original.
 */
idmint_status generator_open_twin(idmint_generator **out, idmint_generator *original,
                                  idmint_instant (*clock)(void *context), idmint_error *error);
void generator_close_twin(idmint_generator *twin);
/* Stops the generator's clock at a time, or with NULL gives it back the one that it had. */
idmint_status generator_set_clock(idmint_generator *generator, const idmint_instant *time,
                                  idmint_error *error);

#endif
