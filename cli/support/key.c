#include "support/key.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

enum { LARGEST_KEY_FILE = 4096 };

static char *key_text, *key_file;

const struct poptOption key_options[] = {
    TEXT_OPTION("key-file", '\0', &key_file, "FILE",
                "a file or pipe with the secret key, as 32 hexadecimal digits"),
    TEXT_OPTION("key", '\0', &key_text, "HEX", "the digits themselves, as for a test"),
    POPT_TABLEEND};

bool key_was_given(void)
{
    return key_text || key_file;
}

static int parse_key_file(const char *text, size_t length, uint8_t key[IDMINT_KEY_SIZE])
{
    if (length > LARGEST_KEY_FILE)
        return report_failure("'%s' is no key file: it has over %d bytes", key_file,
                              LARGEST_KEY_FILE);
    if (memchr(text, '\0', length))
        return report_failure("'%s' is binary or UTF-16; save the key's 32 digits as UTF-8",
                              key_file);
    const char *end = text + length;
    if (length >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0)
        text += 3;
    while (text < end && isspace((unsigned char)*text))
        text++;
    while (text < end && isspace((unsigned char)end[-1]))
        end--;
    idmint_error error;
    if (idmint_key_parse(text, (size_t)(end - text), key, &error) != IDMINT_OK)
        return report_failure("'%s': %s", key_file, error.message);
    return EXIT_DONE;
}

static int read_key_file(uint8_t key[IDMINT_KEY_SIZE])
{
    FILE *file = fopen(key_file, "re");
    if (!file)
        return report_failure("cannot open '%s': %s", key_file, strerror(errno));
    char text[LARGEST_KEY_FILE + 1];
    size_t length = fread(text, 1, sizeof text, file);
    int status = ferror(file) ? report_failure("cannot read '%s': %s", key_file, strerror(errno))
                              : parse_key_file(text, length, key);
    fclose(file);
    wipe(text, sizeof text);
    return status;
}

int read_key(uint8_t key[IDMINT_KEY_SIZE])
{
    if (key_text && key_file)
        return report_usage("give --key or --key-file, not both");
    if (key_file)
        return read_key_file(key);
    idmint_error error;
    idmint_status status = key_text ? idmint_key_parse(key_text, strlen(key_text), key, &error)
                                    : idmint_key_new(key, &error);
    return status == IDMINT_OK ? EXIT_DONE : report_error(&error);
}
