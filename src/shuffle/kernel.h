/* A kernel runs one Feistel round of FF1 over many values.
 *
 * With a 16-byte tweak and at most 64 bits, all that a round feeds to CBC-MAC is constant but its
 * last block, so a round is one AES block: the source half goes into its last bytes, and bytes 4 to
 * 7 of the result are added to the target half. Both are big-endian.
 */
#ifndef IDMINT_SHUFFLE_KERNEL_H
#define IDMINT_SHUFFLE_KERNEL_H

#include "base/aes.h"

#include <idmint.h>

enum {
    FEISTEL_ROUNDS = 10,
    MOST_LANES = 256, /* values in one call */
    LANE_GROUP = 16,  /* a kernel may read and write up to a multiple of this */
};

typedef struct {
    uint8_t block[AES_BYTES]; /* the AES input for a source half of zero */
    uint32_t mask;            /* the bits of the target half */
    const uint16_t *table;    /* the round's result for each source half, if they are few */
} feistel_round;

/* `flip` is 0 to add, and all ones to subtract, which undoes the round. */
typedef void round_function(const aes_key *cipher, const feistel_round *round,
                            const uint32_t *source, uint32_t *target, size_t count, uint32_t flip);

typedef struct {
    uint32_t high, low;
} number_halves;

/* All ten rounds forwards on one value, as soon as can be. */
typedef number_halves single_function(const aes_key *cipher,
                                      const feistel_round rounds[FEISTEL_ROUNDS],
                                      number_halves number);

typedef struct {
    const char *name;
    bool (*supported)(void);
    void (*prepare)(aes_key *cipher, const uint8_t key[IDMINT_KEY_SIZE]); /* may be NULL */
    round_function *run;
    single_function *single;
} shuffle_kernel;

round_function round_portable, round_aesni, round_vaes;
single_function single_portable, single_aesni, single_tables;

/* Gives each round its table, of 2^half_bits entries, in `tables`. */
void tables_fill(uint16_t *tables, int half_bits, round_function *run, const aes_key *cipher,
                 feistel_round rounds[FEISTEL_ROUNDS]);
/* All ten rounds over many values. Spare lanes must hold halves that are within the tables too. */
void tables_run(const feistel_round rounds[FEISTEL_ROUNDS], uint32_t *high, uint32_t *low,
                size_t count, bool inverse);

/* Fastest first. The last is the portable one. */
extern const shuffle_kernel shuffle_kernels[];
extern const size_t shuffle_kernel_count;

typedef enum {
    ORDER_OF_POOL,
    ORDER_OF_POOL_WITHOUT_TABLES,
    /* In the range's own width. It has no tables, as it is often opened for one value. */
    ORDER_OF_SCOPE,
} order_kind;

/* As idmint_permutation_open. `kernel` is NULL for the fastest. */
idmint_status permutation_open_on(idmint_permutation **out, const uint8_t key[IDMINT_KEY_SIZE],
                                  idmint_range range, const shuffle_kernel *kernel, order_kind kind,
                                  idmint_error *error);

#endif
