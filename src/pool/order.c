#include "pool/order.h"

#include "base/bytes.h"
#include "base/error.h"
#include "crypto/crypto.h"
#include "os/os.h"
#include "shuffle/kernel.h"

#include <inttypes.h>
#include <string.h>

void order_set(pool_order *order, const pool_record *record)
{
    /* Ranges are only ever appended, but a rollback can take one away and another take its place.
     */
    for (size_t i = 0; i < order->record.range_count; i++) {
        idmint_range ours = order->record.ranges[i];
        if (i < record->range_count && ours.min == record->ranges[i].min &&
            ours.max == record->ranges[i].max)
            continue;
        idmint_permutation_close(order->permutations[i]);
        order->permutations[i] = NULL;
    }
    order->record = *record;
}

void order_close(pool_order *order)
{
    for (size_t i = 0; i < order->record.range_count; i++)
        idmint_permutation_close(order->permutations[i]);
    os_wipe(order, sizeof *order);
}

static bool part_with_index(const pool_record *record, uint64_t index, order_part *out)
{
    uint64_t start = 0;
    for (size_t i = 0; i < record->range_count; i++) {
        *out = (order_part){i, start, range_size(record->ranges[i])};
        if (index - start < out->size)
            return true;
        start += out->size;
    }
    return false;
}

bool part_with_value(const pool_record *record, int64_t value, order_part *out)
{
    uint64_t start = 0;
    for (size_t i = 0; i < record->range_count; i++) {
        *out = (order_part){i, start, range_size(record->ranges[i])};
        if (value >= record->ranges[i].min && value <= record->ranges[i].max)
            return true;
        start += out->size;
    }
    return false;
}

static idmint_status open_for_scope(const pool_order *order, idmint_range range,
                                    idmint_permutation **out, idmint_error *error)
{
    uint32_t period = big_endian32((uint32_t)order->scope.period);
    uint8_t key[IDMINT_KEY_SIZE];
    sha256_hash hash;
    crypto_sha256_start(&hash);
    crypto_sha256_add(&hash, order->record.key, sizeof key);
    crypto_sha256_add(&hash, &period, sizeof period);
    crypto_sha256_add(&hash, order->scope.text, strlen(order->scope.text));
    crypto_sha256_finish(&hash, key, sizeof key);
    idmint_status status = permutation_open_on(out, key, range, NULL, ORDER_OF_SCOPE, error);
    os_wipe(&hash, sizeof hash);
    os_wipe(key, sizeof key);
    return status;
}

static idmint_status open_part(pool_order *order, order_part part, idmint_error *error)
{
    if (order->permutations[part.number])
        return IDMINT_OK;
    if (order->record.reference.keyless)
        return fail(error, IDMINT_REFUSED,
                    "that needs the key of pool '%s', and the store gives it only to managers",
                    order->record.reference.name);
    idmint_range range = order->record.ranges[part.number];
    idmint_permutation **out = &order->permutations[part.number];
    return scope_is_set(&order->scope)
               ? open_for_scope(order, range, out, error)
               : idmint_permutation_open(out, order->record.key, range.min, range.max, error);
}

idmint_status order_values(pool_order *order, int64_t *items, size_t count, idmint_error *error)
{
    uint64_t *indices = (uint64_t *)items;
    for (size_t first = 0, end = 0; first < count; first = end) {
        order_part part;
        if (!part_with_index(&order->record, indices[first], &part))
            return fail(error, IDMINT_DAMAGED,
                        "pool '%s' is damaged: position %" PRIu64 " is past its last range",
                        order->record.reference.name, indices[first]);
        for (; end < count && indices[end] - part.start < part.size; end++)
            indices[end] -= part.start;
        if (order->record.reference.keyless) {
            for (size_t i = first; i < end; i++)
                indices[i] += (uint64_t)order->record.ranges[part.number].min;
            continue;
        }
        idmint_status status = open_part(order, part, error);
        if (status == IDMINT_OK)
            status = idmint_permutation_values(order->permutations[part.number], indices + first,
                                               end - first, items + first, error);
        if (status != IDMINT_OK)
            return status;
    }
    return IDMINT_OK;
}

idmint_status order_indices(pool_order *order, order_part part, const int64_t *values, size_t count,
                            uint64_t *out, idmint_error *error)
{
    idmint_status status = open_part(order, part, error);
    if (status == IDMINT_OK)
        status =
            idmint_permutation_indices(order->permutations[part.number], values, count, out, error);
    for (size_t i = 0; status == IDMINT_OK && i < count; i++)
        out[i] += part.start;
    return status;
}
