#include "base/aes.h"

#include "base/hints.h"
#include "os/os.h"

#include <string.h>

static void prepare_portable(aes_key *out, const uint8_t key[AES_BYTES])
{
    crypto_aes_start(&out->aes, key);
}

static void counter_portable(const aes_key *key, uint64_t counter, uint64_t *words, size_t count)
{
    /* Whole blocks, so that the cipher's loads are served from single stores. */
    typedef uint64_t block __attribute__((vector_size(AES_BYTES)));
    block next = {counter, 0};
    for (size_t i = 0; i < count; i += 2, next += (block){1, 0})
        memcpy(words + i, &next, sizeof next);
    crypto_aes_encrypt(&key->aes, words, count * sizeof *words);
}

const counter_kernel counter_kernels[] = {
#ifdef __x86_64__
    {os_has_vaes, expand_key_aesni, counter_vaes},
    {os_has_aesni, expand_key_aesni, counter_aesni},
#endif
    {always, prepare_portable, counter_portable},
};
const size_t counter_kernel_count = sizeof counter_kernels / sizeof counter_kernels[0];
