#include "base/random.h"

#include "base/error.h"
#include "base/system.h"

#include <pthread.h>
#include <stdatomic.h>

_Thread_local random_stream thread_random;

static void wipe_in_child(void)
{
    explicit_bzero(&thread_random, sizeof thread_random);
}

idmint_status random_prepare(random_stream *stream, int64_t second, idmint_error *error)
{
    if (random_is_prepared(stream, second))
        return IDMINT_OK;

    /* Racing threads may each add the handler, which does no harm. The C library removes it when
     * this one is unloaded. */
    static atomic_bool watching_forks;
    if (!watching_forks) {
        if (pthread_atfork(NULL, NULL, wipe_in_child) != 0)
            return fail_memory(error);
        watching_forks = true;
    }

    uint8_t key[AES128_KEY_SIZE];
    idmint_status status = kernel_random(key, sizeof key, error);
    if (status != IDMINT_OK)
        return status;
    aes128_set_encrypt_key(&stream->cipher, key);
    explicit_bzero(key, sizeof key);
    stream->bytes_left = 0;
    stream->second = second;
    stream->keyed = true;
    return IDMINT_OK;
}

void random_fill(random_stream *stream, uint64_t *words, size_t count)
{
    /* Whole blocks, so that the cipher's loads are served from single stores. */
    typedef uint64_t block __attribute__((vector_size(AES_BLOCK_SIZE)));
    block counter = {stream->counter, 0};
    for (size_t i = 0; i < count; i += 2, counter += (block){1, 0})
        memcpy(words + i, &counter, sizeof counter);
    stream->counter = counter[0];
    aes128_encrypt(&stream->cipher, count * sizeof *words, (uint8_t *)words, (uint8_t *)words);
}
