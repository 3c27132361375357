/* A half of 12 bits or fewer has so few values that each round's AES is worked out in advance. */
#include "base/hints.h"
#include "shuffle/kernel.h"

enum { TOGETHER = 4 }; /* values whose halves fit in registers */

/* Tables never change once filled, and watching each look-up makes a small range take seconds. */
#define UNWATCHED __attribute__((no_sanitize("thread")))

void tables_fill(uint16_t *tables, int half_bits, round_function *run, const aes_key *cipher,
                 feistel_round rounds[FEISTEL_ROUNDS])
{
    for (int i = 0; i < FEISTEL_ROUNDS; i++) {
        rounds[i].table = tables;
        for (uint32_t first = 0; first >> half_bits == 0; first += MOST_LANES) {
            uint32_t source[MOST_LANES], target[MOST_LANES] = {0};
            for (uint32_t lane = 0; lane < MOST_LANES; lane++)
                source[lane] = first + lane;
            run(cipher, &rounds[i], source, target, MOST_LANES, 0);
            for (uint32_t lane = 0; lane < MOST_LANES; lane++)
                *tables++ = (uint16_t)target[lane];
        }
    }
}

/* Inlined with constant `width` and `inverse`, so that it unrolls into straight code. */
INLINE void look_up(const feistel_round *rounds, uint32_t *highs, uint32_t *lows, int width,
                    bool inverse)
{
    size_t halves[2][TOGETHER]; /* as wide as an address, which saves a move at each look-up */
    const size_t masks[] = {rounds[0].mask, rounds[1].mask};
#pragma GCC unroll 4
    for (int lane = 0; lane < width; lane++)
        halves[0][lane] = highs[lane], halves[1][lane] = lows[lane];
#pragma GCC unroll 10
    for (int step = 0; step < FEISTEL_ROUNDS; step++) {
        int i = inverse ? FEISTEL_ROUNDS - 1 - step : step;
#pragma GCC unroll 4
        for (int lane = 0; lane < width; lane++) {
            size_t found = rounds[i].table[halves[1 - i % 2][lane]], *half = &halves[i % 2][lane];
            *half = (inverse ? *half - found : *half + found) & masks[i % 2];
        }
    }
#pragma GCC unroll 4
    for (int lane = 0; lane < width; lane++)
        highs[lane] = (uint32_t)halves[0][lane], lows[lane] = (uint32_t)halves[1][lane];
}

UNWATCHED void tables_run(const feistel_round rounds[FEISTEL_ROUNDS], uint32_t *high, uint32_t *low,
                          size_t count, bool inverse)
{
    for (size_t done = 0; done < count; done += TOGETHER) {
        if (inverse)
            look_up(rounds, high + done, low + done, TOGETHER, true);
        else
            look_up(rounds, high + done, low + done, TOGETHER, false);
    }
}

UNWATCHED number_halves single_tables(const aes_key *cipher,
                                      const feistel_round rounds[FEISTEL_ROUNDS],
                                      number_halves number)
{
    (void)cipher;
    look_up(rounds, &number.high, &number.low, 1, false);
    return number;
}
