/* As the AES-NI kernel, with two blocks in each register. */
#include "shuffle/kernel.h"

#include <immintrin.h>

static __m256i load(const uint32_t *halves)
{
    return _mm256_loadu_si256((const void *)halves);
}

static __m256i twice(const uint8_t block[AES_BYTES])
{
    return _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)block));
}

static __m256i spread(__m256i halves, int lane)
{
    __m128i selector = _mm_setr_epi32(-1, -1, -1, 0x00010203 + lane * 0x04040404);
    return _mm256_shuffle_epi8(halves, _mm256_set_m128i(selector, selector));
}

static __m256i gather(const __m256i *blocks)
{
    __m128i swap = _mm_set_epi64x(0x0C0D0E0F08090A0B, 0x0405060700010203);
    __m256i words = _mm256_unpackhi_epi64(_mm256_unpacklo_epi32(blocks[0], blocks[1]),
                                          _mm256_unpacklo_epi32(blocks[2], blocks[3]));
    return _mm256_shuffle_epi8(words, _mm256_set_m128i(swap, swap));
}

void round_vaes(const aes_key *cipher, const feistel_round *round, const uint32_t *source,
                uint32_t *target, size_t count, uint32_t flip)
{
    __m256i start = twice(round->block) ^ twice(cipher->round_keys[0]);
    __m256i mask = _mm256_set1_epi32((int)round->mask), flips = _mm256_set1_epi32((int)flip);
    for (size_t done = 0; done < count; done += 16) {
        __m256i blocks[8];
#pragma GCC unroll 8
        for (int i = 0; i < 8; i++)
            blocks[i] = spread(load(source + done + i / 4 * 8), i % 4) ^ start;
#pragma GCC unroll 10
        for (int step = 1; step < AES_ROUND_KEYS; step++) {
            __m256i key = twice(cipher->round_keys[step]);
#pragma GCC unroll 8
            for (int i = 0; i < 8; i++)
                blocks[i] = step < AES_ROUND_KEYS - 1 ? _mm256_aesenc_epi128(blocks[i], key)
                                                      : _mm256_aesenclast_epi128(blocks[i], key);
        }
#pragma GCC unroll 2
        for (int i = 0; i < 8; i += 4) {
            uint32_t *halves = target + done + i * 2;
            __m256i sum = _mm256_add_epi32(load(halves) ^ flips, gather(blocks + i));
            _mm256_storeu_si256((void *)halves, (sum ^ flips) & mask);
        }
    }
}
