/* Random bytes from the system, and each thread's own faster stream: AES-CTR under such a key. */
#ifndef IDMINT_BASE_RANDOM_H
#define IDMINT_BASE_RANDOM_H

#include "base/aes.h"
#include "base/hints.h"
#include "os/os.h"

#include <idmint.h>
#include <string.h>

idmint_status random_bytes(void *out, size_t size, idmint_error *error);

/* The copies of a memory snapshot have one stream, and a program need not say that it has resumed.
 * So a key is used for less time than it takes to copy a process, in nanoseconds. */
enum { RANDOM_BUFFERED_WORDS = 128, RANDOM_KEY_LIFE = 250000 };

typedef struct random_stream {
    size_t bytes_left;
    uint64_t generation; /* of the process that keyed it; 0 until then */
    uint64_t keyed_at;   /* the clock, in nanoseconds */
    uint64_t counter;
    uint64_t words[RANDOM_BUFFERED_WORDS];
    counter_function *encrypt;
    aes_key key;
} random_stream;

extern _Thread_local random_stream thread_random __attribute__((visibility("hidden")));

idmint_status random_rekey(random_stream *stream, idmint_error *error);
/* The slow part of random_prepare. */
idmint_status random_renew(random_stream *stream, idmint_instant now, idmint_error *error);

static inline uint64_t random_clock(idmint_instant now)
{
    return (uint64_t)now.seconds * 1000000000 + (uint64_t)now.nanoseconds;
}

/* How long the stream's key has been in use. It is huge if the clock went back. */
static inline uint64_t random_age(const random_stream *stream, idmint_instant now)
{
    return random_clock(now) - stream->keyed_at;
}

/* Call this or random_rekey before each use, with the system's time. It takes a new key in a forked
 * child, and when the last one's life is over. */
static inline idmint_status random_prepare(random_stream *stream, idmint_instant now,
                                           idmint_error *error)
{
    if (UNLIKELY(random_age(stream, now) >= RANDOM_KEY_LIFE) ||
        UNLIKELY(!os_surely_in_generation(stream->generation)))
        return random_renew(stream, now, error);
    return IDMINT_OK;
}

/* `count` must be a multiple of COUNTER_GROUP. */
void random_fill(random_stream *stream, uint64_t *words, size_t count);

/* Sees to it that the buffer has `size` bytes left. */
static inline void random_top_up(random_stream *stream, size_t size)
{
    if (UNLIKELY(stream->bytes_left < size)) {
        random_fill(stream, stream->words, RANDOM_BUFFERED_WORDS);
        stream->bytes_left = sizeof stream->words;
    }
}

/* For this and the next, there must be one left. */
static inline uint8_t random_spare_byte(random_stream *stream)
{
    return ((const uint8_t *)stream->words)[--stream->bytes_left];
}

static inline uint64_t random_spare_word(random_stream *stream)
{
    uint64_t word;
    stream->bytes_left -= sizeof word;
    memcpy(&word, (const uint8_t *)stream->words + stream->bytes_left, sizeof word);
    return word;
}

static inline uint64_t random_word(random_stream *stream)
{
    random_top_up(stream, sizeof(uint64_t));
    return random_spare_word(stream);
}

#endif
