#include "operation.h"

#include <string.h>

OPERATION(after_snapshot)
{
    idmint_after_snapshot();
    return IDMINT_OK;
}

OPERATION(close_any)
{
    return handle_close(self, error);
}

static const operation general_operations[] = {
    {"afterSnapshot", after_snapshot, HANDLE_EMPTY, HANDLE_EMPTY},
    {"close", close_any, HANDLE_EMPTY, HANDLE_EMPTY},
    {0},
};

const operation *find_operation(const char *name)
{
    static const operation *const lists[] = {
        pool_operations,  layout_operations, generator_operations, permutation_operations,
        store_operations, claim_operations,  code_operations,      general_operations,
    };
    for (size_t i = 0; i < sizeof lists / sizeof lists[0]; i++) {
        for (const operation *entry = lists[i]; entry->name; entry++) {
            if (strcmp(entry->name, name) == 0)
                return entry;
        }
    }
    return NULL;
}

static idmint_status run_on_handle(const operation *wanted, handle *self, const fields *in,
                                   fields *out, idmint_error *error)
{
    idmint_status status = IDMINT_OK;
    if (wanted->needs != HANDLE_EMPTY) {
        /* A pool is opened through its store. */
        handle *needed = wanted->needs == HANDLE_STORE ? self->owner : self;
        if (needed->kind != wanted->needs) {
            *error = (idmint_error){IDMINT_INVALID, "it was closed before this call had its turn"};
            return error->status;
        }
        status = handle_connect(needed, error);
    }
    if (status == IDMINT_OK)
        status = wanted->run(self, in, out, error);
    if (status == IDMINT_OK && wanted->opens != HANDLE_EMPTY)
        self->kind = wanted->opens;
    return status;
}

void run_operation(const operation *wanted, handle *self, const fields *in, fields *out,
                   idmint_error *error)
{
    error->status = run_on_handle(wanted, self, in, out, error);
    if (out->out_of_memory || error->status == IDMINT_NO_MEMORY)
        *error = (idmint_error){IDMINT_NO_MEMORY, "out of memory"};
}

void *put_array(fields *out, size_t count, size_t size)
{
    put_row(out);
    return put_room(out, "bytes", FIELD_BYTES, count * size);
}

idmint_status get_key(const fields *in, uint8_t key[IDMINT_KEY_SIZE], idmint_error *error)
{
    return idmint_key_parse(get_text(in, "key"), get_size(in, "key"), key, error);
}

idmint_pool_settings get_pool_settings(const fields *in)
{
    idmint_pool_settings settings =
        IDMINT_POOL_SETTINGS(.warn_below = get_unsigned(in, "warnBelow"),
                             .grows = has_field(in, "growTo"), .grow_to = get_signed(in, "growTo"),
                             .never_grows = get_flag(in, "neverGrows"));
    settings.never_low = has_field(in, "warnBelow") && settings.warn_below == 0;
    return settings;
}
