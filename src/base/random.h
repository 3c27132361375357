/* Each thread's own stream of random bytes: AES-CTR under a key from the kernel. */
#ifndef IDMINT_BASE_RANDOM_H
#define IDMINT_BASE_RANDOM_H

#include "base/hints.h"

#include <idmint.h>
#include <nettle/aes.h>
#include <string.h>

enum { RANDOM_BUFFERED_WORDS = 64 };

typedef struct random_stream {
    size_t bytes_left;
    int64_t second; /* of the clock, when it was keyed */
    bool keyed;
    uint64_t counter;
    uint64_t words[RANDOM_BUFFERED_WORDS];
    struct aes128_ctx cipher;
} random_stream;

/* A forked child finds its own wiped. */
extern _Thread_local random_stream thread_random __attribute__((visibility("hidden")));

/* Call before each use. A new key for each second of the clock parts the copies of a virtual
 * machine's memory, which no fork handler sees. */
idmint_status random_prepare(random_stream *stream, int64_t second, idmint_error *error);

static inline bool random_is_prepared(const random_stream *stream, int64_t second)
{
    return stream->keyed && stream->second == second;
}

/* `count` must be even. */
void random_fill(random_stream *stream, uint64_t *words, size_t count);

/* Sees to it that the buffer has `size` bytes left. */
static inline void random_top_up(random_stream *stream, size_t size)
{
    if (UNLIKELY(stream->bytes_left < size)) {
        random_fill(stream, stream->words, RANDOM_BUFFERED_WORDS);
        stream->bytes_left = sizeof stream->words;
    }
}

/* There must be one left. */
static inline uint8_t random_spare_byte(random_stream *stream)
{
    return ((const uint8_t *)stream->words)[--stream->bytes_left];
}

static inline uint64_t random_word(random_stream *stream)
{
    uint64_t word;
    random_top_up(stream, sizeof word);
    stream->bytes_left -= sizeof word;
    memcpy(&word, (const uint8_t *)stream->words + stream->bytes_left, sizeof word);
    return word;
}

#endif
