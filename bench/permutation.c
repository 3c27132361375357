/* The permutation against bulk AES, in ranges of each kind and on each kernel. */
#include "support/measure.h"

#include <nettle/aes.h>
#include <stdio.h>

enum { BATCH = 4096, ROUNDS = 31 };

static const char program[] = IDMINT_PROGRAM;
static const uint8_t key[IDMINT_KEY_SIZE] = "a benchmark key";

/* A batch cannot shrink, so a small run takes fewer rounds. */
static int rounds(size_t most)
{
    return (int)(scaled(most) < most ? scaled(most) : most);
}

static void encrypt_blocks(void *aes, size_t count)
{
    static uint8_t blocks[BATCH / 4][AES_BLOCK_SIZE];
    for (size_t done = 0; done < count; done += BATCH / 4)
        aes128_encrypt(aes, sizeof blocks, blocks[0], blocks[0]);
}

typedef struct {
    idmint_permutation *permutation;
    uint64_t size, next;
} walker;

static void permute_batches(void *context, size_t count)
{
    static int64_t values[BATCH];
    walker *range = context;
    for (size_t done = 0; done < count; done += BATCH) {
        range->next = range->next + 2 * BATCH <= range->size ? range->next + BATCH : 0;
        require(
            idmint_permutation_run(range->permutation, range->next, BATCH, values, &bench_error));
    }
}

/* Each index comes from the value before it, so that calls cannot overlap. */
static void permute_singly(void *context, size_t count)
{
    walker *range = context;
    for (size_t done = 0; done < count; done++) {
        int64_t value;
        require(idmint_permutation_value(range->permutation, range->next, &value, &bench_error));
        range->next = (uint64_t)value - 1;
    }
}

static void report_work(work ours, uint64_t size, work theirs, double target)
{
    walker range = {.size = size};
    require(idmint_permutation_open(&range.permutation, key, 1, (int64_t)size, &bench_error));
    ours.context = &range;
    report_at_most(ours, theirs, rounds(ROUNDS), target);
    idmint_permutation_close(range.permutation);
}

static void report_range(const char *name, uint64_t size, work aes, double target)
{
    report_work((work){name, permute_batches, NULL, 32 * BATCH}, size, aes, target);
}

static void shuffle_without(void *features, size_t count)
{
    char tunables[64], count_text[32];
    snprintf(tunables, sizeof tunables, "GLIBC_TUNABLES=glibc.cpu.hwcaps=%s", (char *)features);
    snprintf(count_text, sizeof count_text, "%zu", count);
    run_program((const char *[]){"env", tunables, program, "shuffle", "--min=1",
                                 "--max=1000000000000", "-n", count_text, NULL});
}

/* The library asks glibc what the processor can do, so hiding a feature picks a slower kernel. */
static void report_kernels(work aes)
{
    report_at_most((work){"a line of idmint shuffle, range 10^12", shuffle_without, "", 2000000},
                   aes, rounds(5), 0);
    report_at_most((work){"  without the VAES kernel", shuffle_without, "-AVX2", 2000000}, aes,
                   rounds(5), 0);
    report_at_most((work){"  on the portable kernel", shuffle_without, "-AVX2,-SSE4_1", 2000000},
                   aes, rounds(5), 0);
}

int main(int argc, char **argv)
{
    bench_start(argc, argv, "The permutation");
    struct aes128_ctx context;
    aes128_set_encrypt_key(&context, key);
    work aes = {"a Nettle AES block", encrypt_blocks, &context, 256 * BATCH};
    report_range("a value in a batch, range 10^6", 1000000, aes, 7);
    report_range("  range 10^4", 10000, aes, 0);
    report_range("  range 2^32", UINT64_C(1) << 32, aes, 0);
    report_range("  range 2^32 + 1", (UINT64_C(1) << 32) + 1, aes, 0);
    report_range("  range 10^12", 1000000000000, aes, 0);
    report_work((work){"one value a call, range 10^6", permute_singly, NULL, BATCH}, 1000000, aes,
                0);
    report_kernels(aes);
    return 0;
}
