#include "id/format/kernels.h"

#include "base/hints.h"
#include "id/format/check.h"
#include "os/os.h"

idmint_status parse_portable(const idmint_layout *layout, const char *text, size_t length,
                             idmint_fields *out, idmint_error *error)
{
    char id[LONGEST_ID];
    size_t count;
    idmint_status status = id_read(layout, text, length, id, &count, error);
    if (status != IDMINT_OK)
        return status;
    bool is_short = count < layout->length;
    idmint_fields fields = {
        .is_short = is_short,
        .tail = is_short ? 0 : read_digits(layout, id + layout->tail_at, layout->tail_width),
        .host = read_digits(layout, id + layout->host_at, layout->host_width),
        .random = read_digits(layout, id + layout->random_at, layout->random_width),
        .era = layout->eras - 1 - read_digits(layout, id + layout->reserved_at, layout->has_era)};
    status = layout_instant(layout, fields.era,
                            read_digits(layout, id + layout->time_at, layout->time_width),
                            &fields.time, error);
    if (status == IDMINT_OK)
        *out = fields;
    return status;
}

void write_run_portable(const idmint_layout *layout, random_stream *random, const char *model,
                        uint64_t slot, size_t count, char *out)
{
    uint64_t model_sum = check_sum_of_model(layout, model);
    for (size_t i = 0; i < count; i++, out += layout->length) {
        copy_id(out, model, layout->length);
        write_slot(layout, slot + i, random, model_sum, out);
    }
}

static void adopt_portable(idmint_layout *layout)
{
    layout->write_run = write_run_portable;
    layout->parse = parse_portable;
}

const text_kernel text_kernels[] = {
    {"portable", always, adopt_portable},
#ifdef __x86_64__
    {"avx2 runs", os_has_avx2, adopt_run_avx2},
    {"avx2 parsing", os_has_avx2, adopt_parse_avx2},
#endif
};
const size_t text_kernel_count = sizeof text_kernels / sizeof text_kernels[0];

void choose_text_kernels(idmint_layout *layout)
{
    for (size_t i = 0; i < text_kernel_count; i++)
        if (text_kernels[i].supported())
            text_kernels[i].adopt(layout);
}
