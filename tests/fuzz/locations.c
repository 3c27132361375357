/* A store's location. Nothing is opened: no file, no module and no connection. */
#include "base/error.h"
#include "store/etcd/address.h"
#include "store/handle.h"
#include "store/odbc/location.h"
#include "support/fuzz.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PASSWORD "correct-horse-battery"

static const char *given;

idmint_status note_store(idmint_store **out, store_connect *connect, const char *path,
                         uint64_t time_limit, idmint_error *error) REPLACES(store_make);
int find_any_file(const char *path, int mode) REPLACES(access);
char *resolve_path(const char *path, char *out) REPLACES(realpath);

/* A mistyped URL must never become a new file. */
idmint_status note_store(idmint_store **out, store_connect *connect, const char *path,
                         uint64_t time_limit, idmint_error *error)
{
    (void)out, (void)connect, (void)time_limit;
    const char *scheme_end = strstr(given, "://");
    require(!scheme_end || strchr(given, '/') < scheme_end);
    require(*path == '/' && strcmp(path + strlen(path) - strlen(given), given) == 0);
    return fail(error, IDMINT_REFUSED, "it would be opened");
}

int find_any_file(const char *path, int mode)
{
    (void)path, (void)mode;
    return 0;
}

/* Only the search for a module brings its own buffer, and it finds nothing. */
char *resolve_path(const char *path, char *out)
{
    errno = ENOENT;
    return !out && asprintf(&out, "/%s", path) > 0 ? out : NULL;
}

static void put_escaped(FILE *stream, const char *before, const char *text)
{
    fputs(before, stream);
    for (; *text; text++)
        fprintf(stream, "%%%02X", (unsigned char)*text);
}

static char *spell(const etcd_address *address)
{
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    fputs(strncmp(address->endpoints[0], "https", 5) == 0 ? "etcds://" : "etcd://", stream);
    if (address->user) {
        put_escaped(stream, "", address->user);
        put_escaped(stream, ":", address->password);
        fputc('@', stream);
    }
    for (size_t i = 0; i < address->endpoint_count; i++)
        fprintf(stream, "%s%s", i ? "," : "", strstr(address->endpoints[i], "://") + 3);
    fputs(address->prefix, stream);
    if (address->authority_file)
        put_escaped(stream, "?cacert=", address->authority_file);
    if (address->certificate_file)
        put_escaped(stream,
                    address->authority_file ? "&cert=" : "?cert=", address->certificate_file);
    if (address->key_file)
        put_escaped(stream, "&key=", address->key_file);
    require(fclose(stream) == 0);
    return text;
}

static void check_address(const char *location)
{
    etcd_address address = {0}, again = {0};
    if (succeeds(address_parse(&address, location, &fuzz_error))) {
        require(address.endpoint_count > 0 && !strchr(address.prefix, '@'));
        char *spelt = spell(&address);
        require(succeeds(address_parse(&again, spelt, &fuzz_error)));
        char *respelt = spell(&again);
        require(strcmp(spelt, respelt) == 0);
        free(spelt);
        free(respelt);
    }
    address_free(&address);
    address_free(&again);
}

/* Whatever a URL holds, the driver gets its settings and no others. */
static void check_odbc(const char *location)
{
    static odbc_location parsed, again;
    growing_text spelt = {0};
    text_add(&spelt, "odbc:");
    if (succeeds(location_parse(&parsed, location, &fuzz_error)) && !parsed.whole &&
        succeeds(location_spell(&parsed, "any", 1, &spelt, &fuzz_error)) &&
        spelt.length <= LONGEST_LOCATION && parsed.keyword_count + 6 <= MOST_KEYWORDS) {
        require(succeeds(location_parse(&again, spelt.bytes, &fuzz_error)));
        for (size_t i = 0; i < parsed.keyword_count; i++)
            require(strcmp(parsed.keywords[i].value, again.keywords[i + 1].value) == 0);
    }
    text_free(&spelt);
}

static void check_location(const char *location)
{
    idmint_store *store;
    idmint_store_options options = IDMINT_STORE_OPTIONS(.location = location);
    given = location;
    require(!succeeds(idmint_store_open(&store, &options, &fuzz_error)));
    if (strncmp(location, "etcd://", 7) == 0 || strncmp(location, "etcds://", 8) == 0)
        check_address(location);
    if (strncmp(location, "mysql://", 8) == 0 || strncmp(location, "sqlserver://", 12) == 0 ||
        strncmp(location, "odbc:", 5) == 0)
        check_odbc(location);
}

/* Whatever is wrong after a password, no message shows it. */
static void check_secrecy(const char *location)
{
    const char *scheme_end = strstr(location, "://");
    char *secret;
    if (!scheme_end || strstr(location, "horse"))
        return;
    require(asprintf(&secret, "%.*s://user:" PASSWORD "@%s", (int)(scheme_end - location), location,
                     scheme_end + 3) > 0);
    check_location(secret);
    require(!strstr(fuzz_error.message, PASSWORD));
    free(secret);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *location = strndup((const char *)data, size);
    check_location(location);
    check_secrecy(location);
    free(location);
    return 0;
}
