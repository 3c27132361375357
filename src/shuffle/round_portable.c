#include "base/bytes.h"
#include "crypto/crypto.h"
#include "shuffle/kernel.h"

#include <string.h>

void round_portable(const aes_key *cipher, const feistel_round *round, const uint32_t *source,
                    uint32_t *target, size_t count, uint32_t flip)
{
    uint32_t blocks[MOST_LANES][4];
    for (size_t i = 0; i < count; i++) {
        memcpy(blocks[i], round->block, AES_BYTES);
        blocks[i][3] ^= big_endian32(source[i]);
    }
    crypto_aes_encrypt(&cipher->aes, blocks, count * AES_BYTES);
    for (size_t i = 0; i < count; i++)
        target[i] = (((target[i] ^ flip) + big_endian32(blocks[i][1])) ^ flip) & round->mask;
}

number_halves single_portable(const aes_key *cipher, const feistel_round rounds[FEISTEL_ROUNDS],
                              number_halves number)
{
    for (int i = 0; i < FEISTEL_ROUNDS; i += 2) {
        round_portable(cipher, &rounds[i], &number.low, &number.high, 1, 0);
        round_portable(cipher, &rounds[i + 1], &number.high, &number.low, 1, 0);
    }
    return number;
}
