/* A layout. One that is accepted can be spelt out, and makes IDs that ascend and can be read. */
#include "id/state/scale.h"
#include "support/fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const idmint_instant now = {1800000000, 123456789};

static idmint_instant frozen_clock(void *context)
{
    (void)context;
    return now;
}

/* Later settings override earlier ones, so stating again what a layout means changes nothing. */
static void check_spelling(const idmint_layout *layout, const char *text)
{
    char epoch[IDMINT_INSTANT_SIZE], *spelt;
    require(succeeds(idmint_instant_format(layout->epoch, epoch, sizeof epoch, &fuzz_error)));
    require(asprintf(&spelt, "%s,prefix=%s,time=%u,host=%u,random=%u,epoch=%s,%s%s", text,
                     layout->prefix, layout->time_width, layout->host_width, layout->random_width,
                     epoch, layout->has_era ? "era" : "reserved=", layout->reserved) > 0);
    idmint_layout *again;
    require(succeeds(idmint_layout_open(&again, spelt, &fuzz_error)));
    require(again->length == layout->length && again->group_starts == layout->group_starts);
    mark_scale scale = scale_of_layout(layout), named;
    require(strcmp(scale_of_layout(again).name, scale.name) == 0);
    require(scale_of_name(scale.name, &named) && named.shift == scale.shift);
    idmint_layout_close(again);
    free(spelt);
}

static void check_ids(const idmint_layout *layout, const char *ids, size_t count)
{
    char least[IDMINT_ID_SIZE], composed[IDMINT_ID_SIZE];
    idmint_fields fields, before;
    require(succeeds(idmint_backfill(layout, now, 0, least, sizeof least, &fuzz_error)));
    require(succeeds(idmint_parse(layout, least, layout->length, &before, &fuzz_error)));
    const char *previous = least;
    for (size_t i = 0; i < count; i++, previous = ids, ids += layout->length, before = fields) {
        require(succeeds(idmint_parse(layout, ids, layout->length, &fields, &fuzz_error)));
        require(succeeds(idmint_compose(layout, &fields, composed, sizeof composed, &fuzz_error)));
        require(memcmp(ids, composed, layout->length) == 0);
        require(fields.era > before.era || memcmp(previous, ids, layout->length) < (i == 0));
    }
}

static void check_generator(const idmint_layout *layout, const char *text)
{
    enum { COUNT = 40 };
    idmint_generator_options options =
        IDMINT_GENERATOR_OPTIONS(.layout = text, .hostname = "web-1", .private_mark = true,
                                 .clock = frozen_clock);
    idmint_generator *generator;
    char *ids = malloc(COUNT * layout->length);
    require(ids);
    idmint_status status = outcome(idmint_generator_open(&generator, &options, &fuzz_error));
    if (status == IDMINT_OK)
        status =
            outcome(idmint_new_many(generator, ids, COUNT * layout->length, COUNT, &fuzz_error));
    if (status == IDMINT_OK)
        check_ids(layout, ids, COUNT);
    else
        require(status == IDMINT_OUT_OF_RANGE);
    idmint_generator_close(generator);
    free(ids);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* Short enough to be spelt out within the limit. */
    char *text = strndup((const char *)data, size < 750 ? size : 750);
    idmint_layout *layout;
    idmint_status status = outcome(idmint_layout_open(&layout, text, &fuzz_error));
    require(status == IDMINT_OK || status == IDMINT_INVALID);
    if (status == IDMINT_OK) {
        require(layout->slots_per_tick * layout->slot_values == layout->random_values);
        check_spelling(layout, text);
        check_generator(layout, text);
    }
    idmint_layout_close(layout);
    free(text);
    return 0;
}
