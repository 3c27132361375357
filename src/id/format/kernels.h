/* The two loops over IDs that are worth tuning for a processor: writing a run, and parsing. */
#ifndef IDMINT_ID_FORMAT_KERNELS_H
#define IDMINT_ID_FORMAT_KERNELS_H

#include "base/random.h"
#include "id/format/check.h"
#include "id/format/text.h"

typedef struct {
    const char *name;
    bool (*supported)(void);
    /* Sets the layout's write_run and parse, each only if it can serve that layout. */
    void (*adopt)(idmint_layout *layout);
} text_kernel;

/* From the slowest, which serves every layout, to the fastest. */
extern const text_kernel text_kernels[];
extern const size_t text_kernel_count;

void choose_text_kernels(idmint_layout *layout);

run_writer write_run_portable;
id_parser parse_portable;
void adopt_run_avx2(idmint_layout *layout);
void adopt_parse_avx2(idmint_layout *layout);

/* The check terms of all that comes before the random field. */
static inline uint64_t check_sum_of_model(const idmint_layout *layout, const char *model)
{
    return layout->has_check ? check_sum(layout, model, layout->time_at, layout->random_at) : 0;
}

static inline void copy_id(char *out, const char *id, size_t length)
{
    /* Two moves that overlap cover the usual lengths without a call. */
    if (length < 16 || length > 32) {
        memcpy(out, id, length);
        return;
    }
    memcpy(out, id, 16);
    memcpy(out + length - 16, id + length - 16, 16);
}

/* Fills an ID's random field with one of the values that belong to a slot of its tick, and adds the
 * tail and the check character. `model_sum` is from check_sum_of_model. */
INLINE void write_slot(const idmint_layout *layout, uint64_t slot, random_stream *random,
                       uint64_t model_sum, char *restrict id)
{
    uint64_t within_slot = multiply_high(random_word(random), layout->slot_values);
    write_digits(layout, slot * layout->slot_values + within_slot, layout->random_width,
                 id + layout->random_at);
    if (layout->tail_width)
        write_digits(layout, multiply_high(random_word(random), layout->tail_values),
                     layout->tail_width, id + layout->tail_at);
    if (UNLIKELY(layout->has_check)) {
        uint64_t sum = model_sum + check_sum(layout, id, layout->random_at, layout->length - 1);
        id[layout->length - 1] = layout->alphabet[check_reduce(layout, sum)];
    }
}

#endif
