#include "base/bytes.h"
#include "base/error.h"
#include "base/random.h"

idmint_status idmint_key_new(uint8_t key[IDMINT_KEY_SIZE], idmint_error *error)
{
    return random_bytes(key, IDMINT_KEY_SIZE, error);
}

idmint_status idmint_key_parse(const char *text, size_t length, uint8_t key[IDMINT_KEY_SIZE],
                               idmint_error *error)
{
    if (length != 2 * IDMINT_KEY_SIZE)
        return fail(error, IDMINT_INVALID,
                    "a key is 32 hexadecimal digits, and this one has %zu characters", length);
    for (size_t i = 0; i < length; i++)
        if (hexadecimal_value(text[i]) < 0)
            return fail(error, IDMINT_INVALID,
                        "character %zu of the key is not a hexadecimal digit", i + 1);
    read_hexadecimal(text, key, IDMINT_KEY_SIZE);
    return IDMINT_OK;
}
