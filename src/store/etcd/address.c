/* A password may have strayed into any part of a bad location, so no message quotes one. */
#include "store/etcd/address.h"

#include "base/bytes.h"
#include "base/error.h"
#include "store/url.h"

#include <curl/curl.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static idmint_status read_credentials(etcd_address *address, url_parts url, idmint_error *error)
{
    if (!url.password || !*url.user)
        return fail(error, IDMINT_INVALID, "in an etcd location, USER:PASSWORD comes before the @");
    url_unescape(url.user);
    url_unescape(url.password);
    address->user = url.user;
    address->password = url.password;
    return IDMINT_OK;
}

static bool spell_endpoint(char *out, const char *scheme, char *endpoint)
{
    bool bracketed = *endpoint == '[';
    const char *host;
    unsigned port = 2379;
    if (url_split_server(endpoint, &host, &port) != URL_SERVER_SOUND ||
        snprintf(out, ENDPOINT_SIZE, bracketed ? "%s://[%s]:%u" : "%s://%s:%u", scheme, host,
                 port) >= ENDPOINT_SIZE)
        return false;
    CURLU *url = curl_url();
    bool valid = url && curl_url_set(url, CURLUPART_URL, out, 0) == CURLUE_OK;
    curl_url_cleanup(url);
    return valid;
}

static idmint_status read_endpoints(etcd_address *address, const char *scheme, char *list,
                                    idmint_error *error)
{
    for (char *endpoint; (endpoint = cut_field(&list, ','));) {
        if (address->endpoint_count == MOST_ENDPOINTS)
            return fail(error, IDMINT_INVALID, "an etcd location has at most %d endpoints",
                        MOST_ENDPOINTS);
        if (!spell_endpoint(address->endpoints[address->endpoint_count++], scheme, endpoint))
            return fail(error, IDMINT_INVALID,
                        "endpoint %zu of the etcd location is not HOST or HOST:PORT; write it like "
                        "etcd://10.0.0.1:2379,10.0.0.2:2379",
                        address->endpoint_count);
    }
    return IDMINT_OK;
}

static idmint_status read_prefix(etcd_address *address, const char *path, idmint_error *error)
{
    size_t length = strlen(path);
    if (length > PREFIX_SIZE - 2 || strspn(path, LETTERS_AND_DIGITS "-_./") < length)
        return fail(
            error, IDMINT_INVALID,
            "the key prefix of an etcd location is up to %d ASCII letters, digits, '-', '_', "
            "'.' or '/'; endpoints come before it, with only commas between them",
            PREFIX_SIZE - 2);
    while (length > 0 && path[length - 1] == '/')
        length--;
    if (length == 0)
        strcpy(address->prefix, "/idmint");
    else
        snprintf(address->prefix, PREFIX_SIZE, "/%.*s", (int)length, path);
    return IDMINT_OK;
}

/* The path becomes absolute, because the file is read again for each new connection. */
static idmint_status find_file(char **out, const char *setting, char *path, idmint_error *error)
{
    url_unescape(path);
    *out = path[0] == '/' ? strdup(path) : realpath(path, NULL);
    if (!*out || access(*out, R_OK) != 0)
        return fail_system(error, errno, "cannot read the file '%s' in the etcd setting %s",
                           excerpt_of(path, strlen(path)).text, setting);
    return IDMINT_OK;
}

static idmint_status read_settings(etcd_address *address, char *query, idmint_error *error)
{
    for (char *value; (value = cut_field(&query, '&'));) {
        const char *name = cut_field(&value, '=');
        char **file = strcmp(name, "cacert") == 0 ? &address->authority_file
                      : strcmp(name, "cert") == 0 ? &address->certificate_file
                      : strcmp(name, "key") == 0  ? &address->key_file
                                                  : NULL;
        if (!file || *file || !value)
            return fail(error, IDMINT_INVALID,
                        "the settings of an etcd location are cacert=FILE, cert=FILE and key=FILE, "
                        "each once at most");
        idmint_status status = find_file(file, name, value, error);
        if (status != IDMINT_OK)
            return status;
    }
    if (address->key_file && !address->certificate_file)
        return fail(error, IDMINT_INVALID, "the etcd setting key needs cert as well");
    return IDMINT_OK;
}

idmint_status address_parse(etcd_address *out, const char *location, idmint_error *error)
{
    bool secure = strncmp(location, "etcds:", strlen("etcds:")) == 0;
    out->parts = strdup(location + strlen(secure ? "etcds://" : "etcd://"));
    if (!out->parts)
        return fail_memory(error);
    out->parts_length = strlen(out->parts);
    url_parts url;
    if (!url_split(out->parts, &url))
        return fail(
            error, IDMINT_INVALID,
            "in an etcd location, write '/' and '?' in a password as %%2F and %%3F, and '@' "
            "in a file name as %%40");
    if (url.query && !secure)
        return fail(error, IDMINT_INVALID, "etcd:// takes no settings; for TLS, write etcds://");
    idmint_status status = read_endpoints(out, secure ? "https" : "http", url.hosts, error);
    if (status == IDMINT_OK && url.user)
        status = read_credentials(out, url, error);
    if (status == IDMINT_OK)
        status = read_prefix(out, url.path ? url.path : "", error);
    return status == IDMINT_OK ? read_settings(out, url.query, error) : status;
}

void address_free(etcd_address *address)
{
    if (address->parts)
        explicit_bzero(address->parts, address->parts_length);
    free(address->parts);
    free(address->authority_file);
    free(address->certificate_file);
    free(address->key_file);
}
