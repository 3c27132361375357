/* AES-128 on the processor's own instructions, where a call for each block would cost too much. */
#ifndef IDMINT_BASE_AES_H
#define IDMINT_BASE_AES_H

#include "crypto/crypto.h"

enum { AES_ROUND_KEYS = 11, COUNTER_GROUP = 4 };

/* A kernel prepares the part that it needs. */
typedef struct {
    aes_cipher aes;
    uint8_t round_keys[AES_ROUND_KEYS][AES_BYTES]; /* for the AES instructions */
} aes_key;

void expand_key_aesni(aes_key *out, const uint8_t key[AES_BYTES]);

/* Encrypts the blocks that hold the 64-bit numbers from `counter` on, each followed by zeros.
 * `count` is in words, two for a block, and must be a multiple of COUNTER_GROUP. */
typedef void counter_function(const aes_key *key, uint64_t counter, uint64_t *words, size_t count);
counter_function counter_aesni, counter_vaes;

typedef struct {
    bool (*supported)(void);
    void (*prepare)(aes_key *out, const uint8_t key[AES_BYTES]);
    counter_function *run;
} counter_kernel;

/* Fastest first. The last is the portable one. */
extern const counter_kernel counter_kernels[];
extern const size_t counter_kernel_count;

#endif
