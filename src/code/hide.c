/* Showing an integer key as a code. */
#include "base/bytes.h"
#include "base/error.h"
#include "code/format.h"
#include "crypto/crypto.h"

#include <stdlib.h>

struct idmint_hider {
    idmint_code_format *format;
    idmint_permutation *permutation;
};

/* The fixed letters and digits go into the key, so that cus_ and ord_ codes are unrelated. */
static idmint_status open_permutation(idmint_hider *hider, const uint8_t key[IDMINT_KEY_SIZE],
                                      idmint_error *error)
{
    const idmint_code_format *format = hider->format;
    if (format->date_count)
        return fail(error, IDMINT_INVALID,
                    "the format '%s' cannot hide a number: its date would give it many codes",
                    format->text);
    if (format->random_count)
        return fail(error, IDMINT_INVALID,
                    "the format '%s' cannot hide a number: the ? at position %u would give it many "
                    "codes; use * or #",
                    format->text, format->random_places[0].at + 1);
    sha256_hash hash;
    crypto_sha256_start(&hash);
    crypto_sha256_add(&hash, key, IDMINT_KEY_SIZE);
    for (uint32_t i = 0; i < format->place_count; i++) {
        char letter = upper_case(format->model[format->places[i].at]);
        if (format->places[i].kind == PLACE_FIXED)
            crypto_sha256_add(&hash, &letter, 1);
    }
    uint8_t own_key[IDMINT_KEY_SIZE];
    crypto_sha256_finish(&hash, own_key, sizeof own_key);
    idmint_status status = idmint_permutation_open(&hider->permutation, own_key, 0,
                                                   (int64_t)format->capacity - 1, error);
    os_wipe(own_key, sizeof own_key);
    os_wipe(&hash, sizeof hash);
    return status;
}

idmint_status idmint_hider_open(idmint_hider **out, const char *format,
                                const uint8_t key[IDMINT_KEY_SIZE], idmint_error *error)
{
    *out = NULL;
    idmint_hider *hider = calloc(1, sizeof *hider);
    if (!hider)
        return fail_memory(error);
    idmint_status status = idmint_code_format_open(&hider->format, format, error);
    if (status == IDMINT_OK)
        status = open_permutation(hider, key, error);
    if (status == IDMINT_OK)
        *out = hider;
    else
        idmint_hider_close(hider);
    return status;
}

void idmint_hider_close(idmint_hider *hider)
{
    if (hider) {
        idmint_permutation_close(hider->permutation);
        idmint_code_format_close(hider->format);
    }
    free(hider);
}

const idmint_code_format *idmint_hider_format(const idmint_hider *hider)
{
    return hider->format;
}

idmint_status idmint_hide(const idmint_hider *hider, int64_t number, char *out, size_t size,
                          idmint_error *error)
{
    if ((uint64_t)number >= hider->format->capacity)
        return fail_capacity(hider->format, number, error);
    int64_t value;
    idmint_status status =
        idmint_permutation_value(hider->permutation, (uint64_t)number, &value, error);
    return status == IDMINT_OK ? idmint_code_write(hider->format, value, out, size, error) : status;
}

idmint_status idmint_reveal(const idmint_hider *hider, const char *text, size_t length,
                            int64_t *out, idmint_error *error)
{
    int64_t value;
    uint64_t number;
    idmint_status status = idmint_code_read(hider->format, text, length, &value, error);
    if (status == IDMINT_OK)
        status = idmint_permutation_index(hider->permutation, value, &number, error);
    if (status == IDMINT_OK)
        *out = (int64_t)number;
    return status;
}
