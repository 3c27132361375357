#include "base/random.h"

#include "base/error.h"
#include "os/os.h"

_Thread_local random_stream thread_random;

idmint_status random_bytes(void *out, size_t size, idmint_error *error)
{
    os_cause cause = os_entropy(out, size);
    return cause == OS_OK ? IDMINT_OK
                          : fail_system(error, cause, "cannot get random bytes from the kernel");
}

idmint_status random_rekey(random_stream *stream, idmint_error *error)
{
    uint64_t generation = os_generation();
    uint8_t key[AES_BYTES];
    idmint_status status = random_bytes(key, sizeof key, error);
    if (status != IDMINT_OK)
        return status;
    const counter_kernel *kernel = counter_kernels;
    while (!kernel->supported())
        kernel++;
    kernel->prepare(&stream->key, key);
    stream->encrypt = kernel->run;
    os_wipe(key, sizeof key);
    stream->bytes_left = 0;
    stream->generation = generation;
    return IDMINT_OK;
}

idmint_status random_renew(random_stream *stream, idmint_instant now, idmint_error *error)
{
    if (stream->generation == os_generation() && random_age(stream, now) < RANDOM_KEY_LIFE)
        return IDMINT_OK;
    idmint_status status = random_rekey(stream, error);
    if (status == IDMINT_OK)
        stream->keyed_at = random_clock(now);
    return status;
}

void random_fill(random_stream *stream, uint64_t *words, size_t count)
{
    stream->encrypt(&stream->key, stream->counter, words, count);
    stream->counter += count / 2;
}
