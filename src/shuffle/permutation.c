/* FF1 with cycle walking; docs/internals/permutation.md has the definition. */
#include "base/bytes.h"
#include "base/error.h"
#include "base/hints.h"
#include "crypto/crypto.h"
#include "os/os.h"
#include "shuffle/kernel.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { LEAST_BITS = 20, LEAST_SCOPE_BITS = 2, MOST_TABLE_BITS = 24 };

const shuffle_kernel shuffle_kernels[] = {
#ifdef __x86_64__
    {"vaes", os_has_vaes, expand_key_aesni, round_vaes, single_aesni},
    {"aesni", os_has_aesni, expand_key_aesni, round_aesni, single_aesni},
#endif
    {"portable", always, NULL, round_portable, single_portable},
};
const size_t shuffle_kernel_count = sizeof shuffle_kernels / sizeof shuffle_kernels[0];

struct idmint_permutation {
    size_t size; /* with the tables */
    idmint_range range;
    uint64_t last_index;
    int low_bits;
    round_function *run;
    single_function *single;
    aes_key cipher;
    feistel_round rounds[FEISTEL_ROUNDS];
    uint16_t tables[];
};

static void prepare_rounds(idmint_permutation *permutation, int bits)
{
    int high_bits = bits - permutation->low_bits;
    /* FF1's block P: radix 2, ten rounds, and the lengths of the halves and the tweak. */
    uint8_t mac[AES_BYTES] = {1, 2, 1, 0, 0, 2, FEISTEL_ROUNDS};
    mac[7] = (uint8_t)high_bits;
    mac[11] = (uint8_t)bits;
    mac[15] = AES_BYTES;
    crypto_aes_encrypt(&permutation->cipher.aes, mac, sizeof mac);
    uint64_t tweak[] = {big_endian64((uint64_t)permutation->range.min),
                        big_endian64((uint64_t)permutation->range.max)};
    uint64_t halves[2];
    memcpy(halves, mac, sizeof mac);
    halves[0] ^= tweak[0];
    halves[1] ^= tweak[1];
    memcpy(mac, halves, sizeof mac);
    os_wipe(halves, sizeof halves);
    crypto_aes_encrypt(&permutation->cipher.aes, mac, sizeof mac);

    int half_bytes = (permutation->low_bits + 7) / 8;
    for (int i = 0; i < FEISTEL_ROUNDS; i++) {
        feistel_round *round = &permutation->rounds[i];
        memcpy(round->block, mac, sizeof mac);
        round->block[AES_BYTES - 1 - half_bytes] ^= (uint8_t)i;
        round->mask = UINT32_MAX >> (32 - (i % 2 ? permutation->low_bits : high_bits));
    }
    os_wipe(mac, sizeof mac);
}

idmint_status permutation_open_on(idmint_permutation **out, const uint8_t key[IDMINT_KEY_SIZE],
                                  idmint_range range, const shuffle_kernel *kernel, order_kind kind,
                                  idmint_error *error)
{
    *out = NULL;
    if (range.min > range.max)
        return fail(error, IDMINT_INVALID,
                    "the minimum, %" PRId64 ", is above the maximum, %" PRId64, range.min,
                    range.max);
    uint64_t last_index = (uint64_t)range.max - (uint64_t)range.min;
    int least = kind == ORDER_OF_SCOPE ? LEAST_SCOPE_BITS : LEAST_BITS;
    int bits = last_index >> least ? 64 - __builtin_clzll(last_index) : least;
    int low_bits = bits - bits / 2;
    bool tables = kind == ORDER_OF_POOL && bits <= MOST_TABLE_BITS;
    for (kernel = kernel ? kernel : shuffle_kernels; !kernel->supported();)
        kernel++;
    size_t size =
        sizeof(idmint_permutation) + (tables ? FEISTEL_ROUNDS * sizeof(uint16_t) << low_bits : 0);
    idmint_permutation *permutation = malloc(size);
    if (!permutation)
        return fail_memory(error);
    *permutation = (idmint_permutation){.size = size,
                                        .range = range,
                                        .last_index = last_index,
                                        .low_bits = low_bits,
                                        .run = kernel->run,
                                        .single = tables ? single_tables : kernel->single};
    crypto_aes_start(&permutation->cipher.aes, key);
    if (kernel->prepare)
        kernel->prepare(&permutation->cipher, key);
    prepare_rounds(permutation, bits);
    if (tables)
        tables_fill(permutation->tables, low_bits, kernel->run, &permutation->cipher,
                    permutation->rounds);
    *out = permutation;
    return IDMINT_OK;
}

idmint_status idmint_permutation_open(idmint_permutation **out, const uint8_t key[IDMINT_KEY_SIZE],
                                      int64_t min, int64_t max, idmint_error *error)
{
    return permutation_open_on(out, key, (idmint_range){min, max}, NULL, ORDER_OF_POOL, error);
}

void idmint_permutation_close(idmint_permutation *permutation)
{
    if (permutation)
        os_wipe(permutation, permutation->size);
    free(permutation);
}

/* The values that are being worked on, each as its two halves. */
typedef struct {
    _Alignas(32) uint32_t high[MOST_LANES], low[MOST_LANES];
    size_t place[MOST_LANES];
    size_t count;
} lanes;

static void run_rounds(const idmint_permutation *permutation, lanes *work, bool inverse)
{
    if (permutation->rounds[0].table) {
        tables_run(permutation->rounds, work->high, work->low, work->count, inverse);
        return;
    }
    for (int step = 0; step < FEISTEL_ROUNDS; step++) {
        int i = inverse ? FEISTEL_ROUNDS - 1 - step : step;
        permutation->run(&permutation->cipher, &permutation->rounds[i],
                         i % 2 ? work->high : work->low, i % 2 ? work->low : work->high,
                         work->count, inverse ? UINT32_MAX : 0);
    }
}

/* Maps indices to values, or back. A result past the range stays in its lane for another step, and
 * new inputs take the other lanes, so the kernel is kept busy however long the walks are. */
static void walk_together(const idmint_permutation *permutation, const uint64_t *in, uint64_t *out,
                          size_t count, bool inverse)
{
    const uint64_t min = (uint64_t)permutation->range.min, last_index = permutation->last_index;
    const uint64_t in_base = inverse ? min : 0, out_base = inverse ? 0 : min;
    const int low_bits = permutation->low_bits;
    const uint32_t low_mask = permutation->rounds[1].mask;
    lanes work;
    size_t padded =
        count < MOST_LANES ? (count + LANE_GROUP - 1) / LANE_GROUP * LANE_GROUP : MOST_LANES;
    memset(work.high, 0, padded * sizeof *work.high);
    memset(work.low, 0, padded * sizeof *work.low);
    for (size_t next = 0, busy = 0; next < count || busy > 0;) {
        for (; busy < MOST_LANES && next < count; busy++, next++) {
            uint64_t number = in[next] - in_base;
            work.high[busy] = (uint32_t)(number >> low_bits);
            work.low[busy] = (uint32_t)number & low_mask;
            work.place[busy] = next;
        }
        work.count = busy;
        run_rounds(permutation, &work, inverse);
        busy = 0;
        for (size_t i = 0, filled = work.count; i < filled; i++) {
            /* With no branch, which could not be predicted: a later step overwrites `out`. */
            uint32_t high = work.high[i], low = work.low[i];
            size_t place = work.place[i];
            uint64_t number = (uint64_t)high << low_bits | low;
            work.high[busy] = high;
            work.low[busy] = low;
            work.place[busy] = place;
            out[place] = number + out_base;
            busy += number > last_index;
        }
    }
}

/* The same forwards for one index, where each step waits for the last and only latency counts. */
static uint64_t walk_alone(const idmint_permutation *permutation, uint64_t index)
{
    const int low_bits = permutation->low_bits;
    number_halves halves = {(uint32_t)(index >> low_bits),
                            (uint32_t)index & permutation->rounds[1].mask};
    uint64_t number;
    do {
        halves = permutation->single(&permutation->cipher, permutation->rounds, halves);
        number = (uint64_t)halves.high << low_bits | halves.low;
    } while (number > permutation->last_index);
    return number + (uint64_t)permutation->range.min;
}

static void walk(const idmint_permutation *permutation, const uint64_t *in, uint64_t *out,
                 size_t count, bool inverse)
{
    if (count == 1 && permutation->last_index == 0) /* which would walk a whole cycle */
        *out = inverse ? 0 : (uint64_t)permutation->range.min;
    else if (count == 1 && !inverse)
        *out = walk_alone(permutation, *in);
    else
        walk_together(permutation, in, out, count, inverse);
}

static idmint_status past_the_end(const idmint_permutation *permutation, uint64_t index,
                                  idmint_error *error)
{
    return fail(error, IDMINT_OUT_OF_RANGE,
                "index %" PRIu64 " is past the end of %" PRId64 "..%" PRId64
                ", whose last index is %" PRIu64,
                index, permutation->range.min, permutation->range.max, permutation->last_index);
}

idmint_status idmint_permutation_values(const idmint_permutation *permutation,
                                        const uint64_t *indices, size_t count, int64_t *out,
                                        idmint_error *error)
{
    for (size_t i = 0; i < count; i++)
        if (indices[i] > permutation->last_index)
            return past_the_end(permutation, indices[i], error);
    walk(permutation, indices, (uint64_t *)out, count, false);
    return IDMINT_OK;
}

idmint_status idmint_permutation_indices(const idmint_permutation *permutation,
                                         const int64_t *values, size_t count, uint64_t *out,
                                         idmint_error *error)
{
    idmint_range range = permutation->range;
    for (size_t i = 0; i < count; i++)
        if (values[i] < range.min || values[i] > range.max)
            return fail(error, IDMINT_OUT_OF_RANGE, "%" PRId64 " is outside %" PRId64 "..%" PRId64,
                        values[i], range.min, range.max);
    walk(permutation, (const uint64_t *)values, out, count, true);
    return IDMINT_OK;
}

idmint_status idmint_permutation_run(const idmint_permutation *permutation, uint64_t first,
                                     size_t count, int64_t *out, idmint_error *error)
{
    if (count == 0)
        return IDMINT_OK;
    if (first > permutation->last_index)
        return past_the_end(permutation, first, error);
    if (count - 1 > permutation->last_index - first)
        return fail(error, IDMINT_OUT_OF_RANGE,
                    "%zu values from index %" PRIu64 " pass the last index, %" PRIu64, count, first,
                    permutation->last_index);
    uint64_t *numbers = (uint64_t *)out;
    for (size_t i = 0; i < count; i++)
        numbers[i] = first + i;
    walk(permutation, numbers, numbers, count, false);
    return IDMINT_OK;
}

idmint_status idmint_permutation_value(const idmint_permutation *permutation, uint64_t index,
                                       int64_t *out, idmint_error *error)
{
    return idmint_permutation_values(permutation, &index, 1, out, error);
}

idmint_status idmint_permutation_index(const idmint_permutation *permutation, int64_t value,
                                       uint64_t *out, idmint_error *error)
{
    return idmint_permutation_indices(permutation, &value, 1, out, error);
}
