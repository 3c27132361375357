/* Eight blocks at a time, which fills the AES pipeline. */
#include "shuffle/kernel.h"

#include <immintrin.h>

static __m128i load(const void *bytes)
{
    return _mm_loadu_si128(bytes);
}

/* The half in one lane, as the last four bytes of a block. */
static __m128i spread(__m128i halves, int lane)
{
    return _mm_shuffle_epi8(halves, _mm_setr_epi32(-1, -1, -1, 0x00010203 + lane * 0x04040404));
}

/* Bytes 4 to 7 of four blocks, as numbers. */
static __m128i gather(const __m128i *blocks)
{
    __m128i words = _mm_unpackhi_epi64(_mm_unpacklo_epi32(blocks[0], blocks[1]),
                                       _mm_unpacklo_epi32(blocks[2], blocks[3]));
    return _mm_shuffle_epi8(words, _mm_set_epi64x(0x0C0D0E0F08090A0B, 0x0405060700010203));
}

void round_aesni(const aes_key *cipher, const feistel_round *round, const uint32_t *source,
                 uint32_t *target, size_t count, uint32_t flip)
{
    __m128i start = load(round->block) ^ load(cipher->round_keys[0]);
    __m128i mask = _mm_set1_epi32((int)round->mask), flips = _mm_set1_epi32((int)flip);
    for (size_t done = 0; done < count; done += 8) {
        __m128i blocks[8];
#pragma GCC unroll 8
        for (int i = 0; i < 8; i++)
            blocks[i] = spread(load(source + done + i / 4 * 4), i % 4) ^ start;
#pragma GCC unroll 10
        for (int step = 1; step < AES_ROUND_KEYS; step++) {
            __m128i key = load(cipher->round_keys[step]);
#pragma GCC unroll 8
            for (int i = 0; i < 8; i++)
                blocks[i] = step < AES_ROUND_KEYS - 1 ? _mm_aesenc_si128(blocks[i], key)
                                                      : _mm_aesenclast_si128(blocks[i], key);
        }
#pragma GCC unroll 2
        for (int i = 0; i < 8; i += 4) {
            __m128i sum = _mm_add_epi32(load(target + done + i) ^ flips, gather(blocks + i));
            _mm_storeu_si128((void *)(target + done + i), (sum ^ flips) & mask);
        }
    }
}

/* The halves stay in vector registers, since a move to or from one costs as much as an AES round.
 */
number_halves single_aesni(const aes_key *cipher, const feistel_round rounds[FEISTEL_ROUNDS],
                           number_halves number)
{
    __m128i target = _mm_cvtsi32_si128((int)number.high);
    __m128i source = _mm_cvtsi32_si128((int)number.low);
    for (int i = 0; i < FEISTEL_ROUNDS; i++) {
        __m128i block = spread(source, 0) ^ (load(rounds[i].block) ^ load(cipher->round_keys[0]));
#pragma GCC unroll 9
        for (int step = 1; step < AES_ROUND_KEYS - 1; step++)
            block = _mm_aesenc_si128(block, load(cipher->round_keys[step]));
        block = _mm_aesenclast_si128(block, load(cipher->round_keys[AES_ROUND_KEYS - 1]));
        __m128i sum = _mm_add_epi32(target, _mm_shuffle_epi8(block, _mm_set1_epi32(0x04050607)));
        target = source;
        source = sum & _mm_set1_epi32((int)rounds[i].mask);
    }
    return (number_halves){(uint32_t)_mm_cvtsi128_si32(target),
                           (uint32_t)_mm_cvtsi128_si32(source)};
}
