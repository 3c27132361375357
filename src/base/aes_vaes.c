/* As the AES-NI kernel, with two blocks in each register. */
#include "base/aes.h"

#include <immintrin.h>

void counter_vaes(const aes_key *key, uint64_t counter, uint64_t *words, size_t count)
{
    __m256i keys[AES_ROUND_KEYS],
        next = _mm256_set_epi64x(0, (int64_t)counter + 1, 0, (int64_t)counter);
#pragma GCC unroll 11
    for (int step = 0; step < AES_ROUND_KEYS; step++)
        keys[step] =
            _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)key->round_keys[step]));
    for (size_t done = 0; done < count; done += 4, next += _mm256_set_epi64x(0, 2, 0, 2)) {
        __m256i blocks = next ^ keys[0];
#pragma GCC unroll 9
        for (int step = 1; step < AES_ROUND_KEYS - 1; step++)
            blocks = _mm256_aesenc_epi128(blocks, keys[step]);
        _mm256_storeu_si256((void *)(words + done),
                            _mm256_aesenclast_epi128(blocks, keys[AES_ROUND_KEYS - 1]));
    }
}
