#include "base/aes.h"

#include <immintrin.h>
#include <string.h>

void expand_key_aesni(aes_key *out, const uint8_t key[AES_BYTES])
{
    static const uint8_t constants[] = {1, 2, 4, 8, 16, 32, 64, 128, 0x1B, 0x36};
    __m128i words = _mm_loadu_si128((const void *)key);
    _mm_storeu_si128((void *)out->round_keys[0], words);
    for (int i = 1; i < AES_ROUND_KEYS; i++) {
        /* With four equal columns, a last round is just the S-box and the constant. */
        __m128i rotated = _mm_shuffle_epi8(words, _mm_set1_epi32(0x0C0F0E0D));
        __m128i mixed = _mm_aesenclast_si128(rotated, _mm_set1_epi32(constants[i - 1]));
        words ^= _mm_slli_si128(words, 4);
        words ^= _mm_slli_si128(words, 8) ^ mixed;
        _mm_storeu_si128((void *)out->round_keys[i], words);
    }
}

/* No block depends on another, so the processor overlaps them. */
void counter_aesni(const aes_key *key, uint64_t counter, uint64_t *words, size_t count)
{
    __m128i keys[AES_ROUND_KEYS], next = _mm_set_epi64x(0, (int64_t)counter);
    memcpy(keys, key->round_keys, sizeof keys);
    for (size_t done = 0; done < count; done += 2, next += _mm_set_epi64x(0, 1)) {
        __m128i block = next ^ keys[0];
#pragma GCC unroll 9
        for (int step = 1; step < AES_ROUND_KEYS - 1; step++)
            block = _mm_aesenc_si128(block, keys[step]);
        _mm_storeu_si128((void *)(words + done),
                         _mm_aesenclast_si128(block, keys[AES_ROUND_KEYS - 1]));
    }
}
