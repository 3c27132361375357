/* A clock that a test sets. IDs then come from a second generator, whose mark is private, so that
 * no time that a test makes up can reach the mark that real IDs rest on. */
#include "id/generator/open.h"
#include "id/generator/terms.h"

static idmint_instant read_set_clock(void *context)
{
    const idmint_generator *generator = context;
    return instant_of(generator->set_nanoseconds);
}

static idmint_status make_twin(idmint_generator *generator, idmint_error *error)
{
    idmint_generator *made, *none = NULL;
    idmint_status status = generator_open_twin(&made, generator, read_set_clock, error);
    if (status == IDMINT_OK && !atomic_compare_exchange_strong(&generator->twin, &none, made))
        generator_close_twin(made);
    return status;
}

idmint_status generator_set_clock(idmint_generator *generator, const idmint_instant *time,
                                  idmint_error *error)
{
    if (!time) {
        generator->stand_in = NULL;
        return IDMINT_OK;
    }
    uint64_t era, tick;
    idmint_status status = require_clock(*time, error);
    if (status == IDMINT_OK)
        status = layout_tick(generator->layout, *time, &era, &tick, error);
    if (status == IDMINT_OK && !generator->twin)
        status = make_twin(generator, error);
    if (status != IDMINT_OK)
        return status;
    idmint_generator *twin = generator->twin;
    uint64_t nanoseconds = (uint64_t)nanoseconds_of(*time);
    /* A mark that stayed ahead would give IDs the time that was set before. */
    if (atomic_exchange(&generator->set_nanoseconds, nanoseconds) > nanoseconds)
        twin->terms->mark.file->next = 0;
    generator->stand_in = twin;
    return IDMINT_OK;
}
