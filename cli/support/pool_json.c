#include "support/pool_json.h"

#include "support/output.h"

json_t *json_range(idmint_range range)
{
    return json_pack("{so so}", "min", json_signed(range.min), "max", json_signed(range.max));
}

static json_t *json_ranges(const idmint_pool_info *info)
{
    json_t *ranges = json_array();
    for (size_t i = 0; i < info->range_count; i++) {
        if (json_array_append_new(ranges, json_range(info->ranges[i])) != 0) {
            json_decref(ranges);
            return NULL;
        }
    }
    return ranges;
}

json_t *json_pool(const idmint_pool_info *info)
{
    const struct {
        const char *key;
        json_t *value;
    } fields[] = {
        {"name", json_string(info->name)},
        {"ranges", json_ranges(info)},
        {"size", json_unsigned(info->values)},
        {"used", json_unsigned(info->used)},
        {"excluded", json_unsigned(info->excluded)},
        {"remaining", json_unsigned(info->remaining)},
        {"returned", json_unsigned(info->returned)},
        {"released", json_unsigned(info->released)},
        {"outside", json_unsigned(info->outside)},
        {"grow_to", info->grows ? json_signed(info->grow_to) : json_null()},
        {"room", json_unsigned(info->room)},
        {"warn_below", json_unsigned(info->warn_below)},
        {"low", json_boolean(info->low)},
        {"retired", json_boolean(info->retired)},
    };
    json_t *object = json_object();
    int failed = 0;
    for (size_t i = 0; i < sizeof fields / sizeof fields[0]; i++)
        failed |= json_object_set_new(object, fields[i].key, fields[i].value);
    if (*info->format) {
        failed |= json_object_set_new(object, "format", json_string(info->format));
        failed |= json_object_set_new(object, "guess_chance", json_real(info->guess_chance));
    }
    if (!failed)
        return object;
    json_decref(object);
    return NULL;
}
