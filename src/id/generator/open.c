/* Opening and closing a generator. */
#include "id/generator/open.h"
#include "base/error.h"
#include "base/sized.h"
#include "id/generator/terms.h"
#include "id/state/choice.h"
#include "id/state/host.h"
#include "os/os.h"

#include <stdlib.h>

static idmint_status choose_host(idmint_generator *generator,
                                 const idmint_generator_options *options, const char *default_name,
                                 idmint_error *error)
{
    if (options->host_code && options->hostname)
        return fail(error, IDMINT_INVALID, "give a host code or a host name, not both");
    generator->host_is_given = options->host_code || options->hostname;
    if (options->host_code)
        return host_of_code(generator->layout, options->host_code, &generator->own_host, error);
    return host_of_name(generator->layout, options->hostname ? options->hostname : default_name,
                        &generator->own_host, error);
}

static idmint_instant read_coarse_clock(void *context)
{
    (void)context;
    idmint_instant now;
    os_read_coarse_clock(&now);
    return now;
}

static void choose_clock(idmint_generator *generator, const idmint_generator_options *options)
{
    generator->clock_is_coarse = options->coarse_clock && !options->clock;
    generator->clock = generator->clock_is_coarse ? read_coarse_clock : options->clock;
    generator->clock_context = options->clock_context;
}

static void measure_ticks(idmint_generator *generator, uint64_t largest_lead_milliseconds)
{
    const idmint_layout *layout = generator->layout;
    uint64_t slots = layout->slots_per_tick;
    generator->scale = scale_of_layout(layout);
    generator->start_slots = starting_slots(layout);
    generator->tick_offset =
        (uint64_t)((time_of_slot(&generator->scale, 0) - nanoseconds_of(layout->epoch)) /
                   layout->tick_nanoseconds);
    uint128 ticks =
        (uint128)largest_lead_milliseconds * 1000000 / (uint64_t)layout->tick_nanoseconds;
    uint128 lead = (ticks + 1) * slots;
    generator->largest_lead =
        largest_lead_milliseconds && lead < UINT64_MAX ? (uint64_t)lead : UINT64_MAX;
}

static idmint_status open_mark(idmint_generator *generator, const idmint_generator_options *options,
                               mark_handle *out, idmint_error *error)
{
    if (options->private_mark) {
        generator->directory.scope = IDMINT_SCOPE_PRIVATE;
        return mark_open_private(out, error);
    }
    return choose_mark(&generator->directory, options->state_directory, generator->layout, out,
                       &generator->fallback_cause, error);
}

/* The generator has its layout and its host. */
static idmint_status start(idmint_generator *generator, const idmint_generator_options *options,
                           idmint_error *error)
{
    static _Atomic uint64_t last_serial;
    generator->serial = ++last_serial;
    generator->verified_second = INT64_MIN;
    choose_clock(generator, options);
    measure_ticks(generator, options->largest_lead_milliseconds);

    mark_handle mark;
    idmint_status status = open_mark(generator, options, &mark, error);
    if (status != IDMINT_OK)
        return status;
    status = terms_start(generator, &mark, error);
    if (status != IDMINT_OK && generator->directory.scope != IDMINT_SCOPE_PROCESS)
        mark_close(&mark);
    return status;
}

idmint_status generator_open_as(idmint_generator **out, const idmint_generator_options *options,
                                const char *default_name, idmint_error *error)
{
    *out = NULL;
    idmint_generator_options chosen;
    idmint_status status = sized_read(&chosen, sizeof chosen, options, error);
    if (status != IDMINT_OK)
        return status;
    idmint_generator *generator = calloc(1, sizeof *generator);
    if (!generator)
        return fail_memory(error);
    status = idmint_layout_open(&generator->layout, chosen.layout, error);
    if (status == IDMINT_OK)
        status = choose_host(generator, &chosen, default_name, error);
    if (status == IDMINT_OK)
        status = start(generator, &chosen, error);
    if (status == IDMINT_OK)
        *out = generator;
    else
        idmint_generator_close(generator);
    return status;
}

idmint_status idmint_generator_open(idmint_generator **out, const idmint_generator_options *options,
                                    idmint_error *error)
{
    return generator_open_as(out, options, NULL, error);
}

idmint_status generator_open_twin(idmint_generator **out, idmint_generator *original,
                                  idmint_instant (*clock)(void *context), idmint_error *error)
{
    idmint_generator *twin = *out = calloc(1, sizeof *twin);
    if (!twin)
        return fail_memory(error);
    twin->layout = original->layout;
    twin->own_host = original->own_host;
    idmint_generator_options options =
        IDMINT_GENERATOR_OPTIONS(.private_mark = true, .clock = clock, .clock_context = original);
    idmint_status status = start(twin, &options, error);
    if (status != IDMINT_OK)
        free(twin);
    return status;
}

void generator_close_twin(idmint_generator *twin)
{
    if (twin)
        terms_free_all(twin);
    free(twin);
}

void idmint_generator_close(idmint_generator *generator)
{
    if (!generator)
        return;
    generator_close_twin(generator->twin);
    terms_free_all(generator);
    idmint_layout_close(generator->layout);
    free(generator);
}

const idmint_layout *idmint_generator_layout(const idmint_generator *generator)
{
    return generator->layout;
}
