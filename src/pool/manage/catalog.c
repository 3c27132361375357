/* Creating, configuring, listing and dropping pools. */
#include "base/bytes.h"
#include "base/error.h"
#include "base/random.h"
#include "base/sized.h"
#include "code/format.h"
#include "os/os.h"
#include "pool/call.h"
#include "pool/draw/handle.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static idmint_status apply_settings(pool_record *record, const idmint_code_format *format,
                                    const idmint_pool_settings *settings, idmint_error *error)
{
    if (settings->warn_below && settings->never_low)
        return fail(error, IDMINT_INVALID, "give warn_below or never_low, not both");
    if (settings->grows && settings->never_grows)
        return fail(error, IDMINT_INVALID, "give grows or never_grows, not both");
    /* A pool may have been extended past its limit, which need not stop other changes. */
    bool same_limit = record->grows && record->grow_to == settings->grow_to;
    int64_t highest = record_highest(record);
    if (settings->grows && !same_limit && settings->grow_to < highest)
        return fail(error, IDMINT_INVALID,
                    "pool '%s' cannot grow to %" PRId64 ", which is below its maximum of %" PRId64,
                    record->reference.name, settings->grow_to, highest);
    if (settings->warn_below > INT64_MAX)
        return fail(error, IDMINT_INVALID,
                    "the level to warn below is %" PRIu64 "; it can be at most %" PRId64,
                    settings->warn_below, INT64_MAX);
    record->warn_below = settings->warn_below;
    record->grows = settings->grows;
    record->grow_to = settings->grows ? settings->grow_to : 0;
    return validate_fits_format(format, (idmint_range){0, record->grow_to}, error);
}

static setting_choice named_in(const idmint_pool_settings *settings)
{
    return (setting_choice){.alarm = settings->warn_below || settings->never_low,
                            .growth = settings->grows || settings->never_grows};
}

/* At least 2, so that the smallest pools are low while a value is left. */
static uint64_t default_alarm(const pool_record *record)
{
    uint64_t tenth = (record_size(record) + record_room(record) + 9) / 10;
    return tenth > 2 ? tenth : 2;
}

static idmint_status new_record(pool_record *record, const char *name,
                                const idmint_code_format *format, idmint_range range,
                                const idmint_pool_settings *settings, idmint_error *error)
{
    idmint_status status = validate_pool_name(name, error);
    if (status != IDMINT_OK)
        return status;
    memcpy(record->reference.name, name, strlen(name) + 1);
    put_text(record->format, format ? format->text : "");
    record->scoped = settings->scoped;
    record->has_scopes = settings->scoped || format_is_dated(format);
    record->permutation_version = PERMUTATION_VERSION;
    status = validate_new_range(record, format, range, error);
    record->ranges[record->range_count++] = range;
    if (status == IDMINT_OK)
        status = apply_settings(record, format, settings, error);
    if (status == IDMINT_OK)
        status = random_bytes(record->reference.identity, IDENTITY_SIZE, error);
    if (status == IDMINT_OK)
        status = random_bytes(&record->reference.lineage, sizeof record->reference.lineage, error);
    if (status != IDMINT_OK)
        return status;
    if (!named_in(settings).alarm)
        record->warn_below = default_alarm(record);
    if (!settings->key)
        return idmint_key_new(record->key, error);
    memcpy(record->key, settings->key, sizeof record->key);
    return IDMINT_OK;
}

/* What the existing pool was made with that the wanted one is not, or NULL. */
static const char *difference_from(const pool_record *found, const pool_record *wanted,
                                   bool has_key)
{
    if (strcmp(found->format, wanted->format) != 0)
        return "with another format";
    if (found->scoped != wanted->scoped)
        return found->scoped ? "and is scoped" : "and is not scoped";
    if (memcmp(found->ranges, wanted->ranges, sizeof *found->ranges) != 0)
        return "with another range";
    return has_key && !found->reference.keyless &&
                   memcmp(found->key, wanted->key, sizeof found->key) != 0
               ? "with another key"
               : NULL;
}

static idmint_status compare_existing(idmint_store *store, const pool_record *wanted, bool has_key,
                                      idmint_error *error)
{
    pool_record found = {0};
    idmint_status status = call_store(store, error, load, wanted->reference.name, &found, NULL);
    const char *difference = status == IDMINT_OK ? difference_from(&found, wanted, has_key) : NULL;
    os_wipe(found.key, sizeof found.key);
    return difference ? fail(error, IDMINT_EXISTS, "pool '%s' already exists, %s",
                             wanted->reference.name, difference)
                      : status;
}

/* It looks first, so that a user who may only draw can make the call too. */
static idmint_status create_if_missing(idmint_store *store, const pool_image *image,
                                       pool_origin origin, idmint_error *error)
{
    bool has_key = origin == POOL_NEW_WITH_KEY;
    idmint_error cause;
    idmint_status status = compare_existing(store, &image->record, has_key, &cause);
    if (status == IDMINT_NOT_FOUND) {
        status = call_store(store, &cause, create, image, origin);
        if (status == IDMINT_EXISTS)
            status = compare_existing(store, &image->record, has_key, &cause);
    }
    return status == IDMINT_OK ? status : fail(error, status, "%s", cause.message);
}

/* `format` is NULL for a pool of numbers. */
static idmint_status create(idmint_store *store, const char *name, const idmint_code_format *format,
                            idmint_range range, const idmint_pool_settings *settings,
                            idmint_error *error)
{
    idmint_pool_settings chosen;
    pool_image image = {0};
    idmint_status status = sized_read(&chosen, sizeof chosen, settings, error);
    if (status == IDMINT_OK)
        status = new_record(&image.record, name, format, range, &chosen, error);
    if (status == IDMINT_OK) {
        pool_origin origin = chosen.key ? POOL_NEW_WITH_KEY : POOL_NEW;
        image.contents.fresh.current.count = range_size(range);
        status = chosen.if_not_exists ? create_if_missing(store, &image, origin, error)
                                      : call_store(store, error, create, &image, origin);
    }
    os_wipe(image.record.key, sizeof image.record.key);
    return status;
}

idmint_status idmint_pool_create(idmint_store *store, const char *name, int64_t min, int64_t max,
                                 const idmint_pool_settings *settings, idmint_error *error)
{
    return create(store, name, NULL, (idmint_range){min, max}, settings, error);
}

idmint_status idmint_code_pool_create(idmint_store *store, const char *name, const char *format,
                                      const idmint_range *range,
                                      const idmint_pool_settings *settings, idmint_error *error)
{
    idmint_code_format *opened;
    idmint_status status = idmint_code_format_open(&opened, format, error);
    if (status != IDMINT_OK)
        return status;
    idmint_range all = {0, (int64_t)opened->capacity - 1};
    status = create(store, name, opened, range ? *range : all, settings, error);
    idmint_code_format_close(opened);
    return status;
}

idmint_status idmint_pool_configure(idmint_pool *pool, const idmint_pool_settings *settings,
                                    idmint_error *error)
{
    idmint_pool_settings chosen;
    pool_order order = {0};
    idmint_status status = sized_read(&chosen, sizeof chosen, settings, error);
    if (status == IDMINT_OK && chosen.key)
        status = fail(error, IDMINT_REFUSED,
                      "the key of pool '%s' cannot change, since values would repeat",
                      pool->reference.name);
    if (status == IDMINT_OK && chosen.scoped && !pool->scoped)
        status =
            fail(error, IDMINT_REFUSED, "pool '%s' cannot become scoped, since values would repeat",
                 pool->reference.name);
    if (status == IDMINT_OK && chosen.grow_to && !named_in(&chosen).growth)
        status = fail(error, IDMINT_INVALID, "give grows with grow_to, or never_grows to stop");
    if (status == IDMINT_OK)
        status = pool_load(pool, &order, NULL, error);
    if (status == IDMINT_OK)
        status = apply_settings(&order.record, pool->format, &chosen, error);
    if (status == IDMINT_OK)
        status = call_store(pool->store, error, configure, &order.record, named_in(&chosen));
    order_close(&order);
    return status;
}

static void visit_and_free(char (*names)[IDMINT_NAME_SIZE], size_t count,
                           void (*visit)(void *context, const char *name), void *context)
{
    for (size_t i = 0; i < count; i++)
        visit(context, names[i]);
    free(names);
}

idmint_status idmint_pool_list(idmint_store *store, void (*visit)(void *context, const char *name),
                               void *context, idmint_error *error)
{
    char(*names)[IDMINT_NAME_SIZE] = NULL;
    size_t count = 0;
    idmint_status status = call_store(store, error, list, &names, &count);
    if (status == IDMINT_OK)
        visit_and_free(names, count, visit, context);
    return status;
}

idmint_status idmint_pool_drawers(idmint_store *store, const char *name,
                                  void (*visit)(void *context, const char *role), void *context,
                                  idmint_error *error)
{
    char(*roles)[IDMINT_NAME_SIZE] = NULL;
    size_t count = 0;
    store_connection *connection;
    idmint_status status = validate_pool_name(name, error);
    if (status == IDMINT_OK)
        status = store_enter(store, &connection, error);
    if (status != IDMINT_OK)
        return status;
    if (connection->operations->drawers)
        status = connection->operations->drawers(connection, name, &roles, &count, error);
    store_leave(store);
    if (status == IDMINT_OK)
        visit_and_free(roles, count, visit, context);
    return status;
}

idmint_status idmint_pool_drop(idmint_store *store, const char *name, idmint_error *error)
{
    idmint_status status = validate_pool_name(name, error);
    return status == IDMINT_OK ? call_store(store, error, drop, name) : status;
}

idmint_status idmint_pool_forget(idmint_store *store, const char *name, idmint_error *error)
{
    store_connection *connection;
    idmint_status status = validate_pool_name(name, error);
    if (status == IDMINT_OK)
        status = store_enter(store, &connection, error);
    if (status != IDMINT_OK)
        return status;
    status = connection->operations->forget(connection, name, error);
    if (status == IDMINT_OK)
        witness_remove(connection, name);
    store_leave(store);
    return status;
}
