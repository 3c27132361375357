#include "mark_count.h"

#include "id/state/choice.h"
#include "id/state/scale.h"

#include <string.h>

typedef struct {
    mark_scale own;
    mark_count *count;
} tally;

static idmint_status count_one(const state_directory *directory, const char *name, void *context,
                               idmint_error *error)
{
    (void)directory, (void)error;
    tally *so_far = context;
    mark_scale scale;
    so_far->count->all += scale_of_name(name, &scale);
    so_far->count->has_own |= strcmp(name, so_far->own.name) == 0;
    return IDMINT_OK;
}

idmint_status count_marks(const char *folder, const idmint_layout *layout, mark_count *out,
                          idmint_error *error)
{
    *out = (mark_count){0};
    state_directory directory;
    idmint_status status = choose_directory(&directory, folder, layout, true, error);
    if (status != IDMINT_OK)
        return status;
    return for_each_name(&directory, count_one, &(tally){scale_of_layout(layout), out}, error);
}
