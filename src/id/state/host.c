#include "id/state/host.h"

#include "base/bytes.h"
#include "base/error.h"
#include "crypto/crypto.h"
#include "id/format/text.h"
#include "os/os.h"

static uint64_t big_endian(const uint8_t *bytes, size_t count)
{
    uint64_t value = 0;
    for (size_t i = 0; i < count; i++)
        value = value << 8 | bytes[i];
    return value;
}

static uint64_t hash_sha256(const char *name, uint64_t codes)
{
    sha256_hash hash;
    crypto_sha256_start(&hash);
    for (; *name; name++) {
        char lower = lower_case(*name);
        crypto_sha256_add(&hash, &lower, 1);
    }
    uint8_t digest[8];
    crypto_sha256_finish(&hash, digest, sizeof digest);
    return big_endian(digest, sizeof digest) % codes;
}

static uint64_t hash_funcular(const char *name, uint64_t codes)
{
    uint8_t digest[SHA1_BYTES];
    crypto_sha1(name, strlen(name), digest);
    uint64_t leading = big_endian(digest, 5);
    while (leading >= codes)
        leading /= 36;
    return leading;
}

idmint_status this_hostname(char out[OS_HOSTNAME_SIZE], idmint_error *error)
{
    os_cause cause = os_hostname(out);
    return cause == OS_OK ? IDMINT_OK
                          : fail_system(error, cause, "cannot read this machine's name");
}

idmint_status host_of_name(const idmint_layout *layout, const char *hostname, uint64_t *out,
                           idmint_error *error)
{
    char own[OS_HOSTNAME_SIZE];
    if (!hostname) {
        idmint_status status = this_hostname(own, error);
        if (status != IDMINT_OK)
            return status;
        hostname = own;
    } else if (!*hostname) {
        return fail(error, IDMINT_INVALID, "the host name is empty");
    }
    *out = layout->hash == HASH_FUNCULAR ? hash_funcular(hostname, layout->host_values)
                                         : hash_sha256(hostname, layout->host_values);
    return IDMINT_OK;
}

idmint_status host_of_code(const idmint_layout *layout, const char *code, uint64_t *out,
                           idmint_error *error)
{
    size_t length = strlen(code);
    for (size_t i = 0; i < length; i++)
        if (layout->digit_of[(uint8_t)code[i]] == NOT_A_DIGIT)
            return fail(error, IDMINT_INVALID,
                        "the host code '%s' holds '%s', which is not in the alphabet",
                        excerpt_of(code, length).text, excerpt_of(code + i, 1).text);
    if (length != layout->host_width)
        return fail(error, IDMINT_INVALID,
                    "the host code '%s' has %zu characters, and the layout's host field has %u",
                    excerpt_of(code, length).text, length, layout->host_width);
    *out = read_digits(layout, code, length);
    return IDMINT_OK;
}

idmint_status idmint_host_code(const idmint_layout *layout, const char *hostname, char *out,
                               size_t size, idmint_error *error)
{
    uint64_t host;
    idmint_status status = require_room(size, layout->host_width, error);
    if (status == IDMINT_OK)
        status = host_of_name(layout, hostname, &host, error);
    if (status != IDMINT_OK)
        return status;
    write_digits(layout, host, layout->host_width, out);
    out[layout->host_width] = '\0';
    return IDMINT_OK;
}
