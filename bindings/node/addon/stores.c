/* A store, and the pools in it as wholes. */
#include "operation.h"

#include <string.h>

/* It only keeps the options, because connecting waits. */
OPERATION(name_store)
{
    fields *kept = &self->store_options;
    if (has_field(in, "location"))
        put_text(kept, "location", get_text(in, "location"));
    put_unsigned(kept, "timeLimitMs", get_unsigned(in, "timeLimitMs"));
    if (!kept->out_of_memory)
        return IDMINT_OK;
    fields_free(kept);
    return IDMINT_NO_MEMORY;
}

OPERATION(upgrade)
{
    idmint_upgrade_report report = IDMINT_UPGRADE_REPORT;
    idmint_status status =
        idmint_store_upgrade(self->store, get_flag(in, "dryRun"), &report, error);
    put_row(out);
    put_flag(out, "storeDue", report.store_due);
    put_flag(out, "editionDue", report.edition_due);
    return status;
}

OPERATION(create_pool)
{
    idmint_pool_settings settings = get_pool_settings(in);
    settings.if_not_exists = get_flag(in, "ifNotExists");
    uint8_t key[IDMINT_KEY_SIZE];
    idmint_status status = IDMINT_OK;
    if (has_field(in, "key")) {
        status = get_key(in, key, error);
        settings.key = key;
    }
    const char *name = get_text(in, "name"), *format = get_text(in, "format");
    idmint_range range = {get_signed(in, "min"), get_signed(in, "max")};
    if (status == IDMINT_OK)
        status =
            format ? idmint_code_pool_create(self->store, name, format, &range, &settings, error)
                   : idmint_pool_create(self->store, name, range.min, range.max, &settings, error);
    wipe(key, sizeof key);
    return status;
}

OPERATION(drop_pool)
{
    return idmint_pool_drop(self->store, get_text(in, "name"), error);
}

static void put_name(void *out, const char *name)
{
    put_row(out);
    put_text(out, "name", name);
}

OPERATION(list_pools)
{
    return idmint_pool_list(self->store, put_name, out, error);
}

OPERATION(dump_pool)
{
    if (!put_array(out, 0, 1))
        return IDMINT_NO_MEMORY;
    return idmint_pool_dump(self->store, get_text(in, "name"), get_flag(in, "retire"), put_more,
                            out, error);
}

typedef struct {
    const char *next;
    size_t left;
} unread_bytes;

static size_t read_dump(void *context, char *out, size_t size)
{
    unread_bytes *dump = context;
    size_t count = size < dump->left ? size : dump->left;
    memcpy(out, dump->next, count);
    dump->next += count;
    dump->left -= count;
    return count;
}

OPERATION(restore_pool)
{
    unread_bytes dump = {get_text(in, "dump"), get_size(in, "dump")};
    idmint_restore_report report = IDMINT_RESTORE_REPORT;
    idmint_status status = idmint_pool_restore(self->store, read_dump, &dump, &report, error);
    put_name(out, report.name);
    put_flag(out, "originalRetired", report.original_retired);
    return status;
}

const operation store_operations[] = {
    {"nameStore", name_store, HANDLE_EMPTY, HANDLE_STORE},
    {"upgrade", upgrade, HANDLE_STORE, HANDLE_EMPTY},
    {"createPool", create_pool, HANDLE_STORE, HANDLE_EMPTY},
    {"dropPool", drop_pool, HANDLE_STORE, HANDLE_EMPTY},
    {"listPools", list_pools, HANDLE_STORE, HANDLE_EMPTY},
    {"dumpPool", dump_pool, HANDLE_STORE, HANDLE_EMPTY},
    {"restorePool", restore_pool, HANDLE_STORE, HANDLE_EMPTY},
    {0},
};
