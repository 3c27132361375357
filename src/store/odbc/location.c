/* A password may have strayed into any part of a bad location, so no message quotes one. */
#include "store/odbc/location.h"

#include "base/bytes.h"
#include "base/error.h"
#include "store/url.h"

#include <strings.h>

bool mentions(const char *text, const char *word)
{
    for (; *text; text++)
        if (strncasecmp(text, word, strlen(word)) == 0)
            return true;
    return false;
}

bool is_among(const char *name, const char *const *names)
{
    while (*names && strcasecmp(name, *names) != 0)
        names++;
    return *names;
}

static idmint_status add_keyword(odbc_location *location, const char *name, const char *value,
                                 idmint_error *error)
{
    if (location->keyword_count == MOST_KEYWORDS)
        return fail(error, IDMINT_INVALID, "the store's location has more than %d settings",
                    MOST_KEYWORDS);
    location->keywords[location->keyword_count++] = (keyword){name, value};
    return IDMINT_OK;
}

/* ---- odbc:CONNECTION-STRING ---- It is read only to validate it and to find its passwords. */

/* As cut_field. Gives NULL if a brace is left open or something follows it. */
static char *cut_value(char **rest)
{
    char *value = *rest + strspn(*rest, " "), *from = value + 1, *to = value;
    *rest = value;
    if (*value != '{')
        return cut_field(rest, ';');
    for (; *from != '}' || from[1] == '}'; from += *from == '}' ? 2 : 1) {
        if (!*from)
            return NULL;
        *to++ = *from;
    }
    *to = '\0';
    *rest = from + 1 + strspn(from + 1, " ");
    return *cut_field(rest, ';') ? NULL : value;
}

static idmint_status read_connection_string(odbc_location *location, char *rest,
                                            idmint_error *error)
{
    static const char *const sources[] = {"DRIVER", "DSN", "FILEDSN", NULL};
    bool has_source = false;
    idmint_status status = IDMINT_OK;
    while (status == IDMINT_OK && rest && *(rest += strspn(rest, "; "))) {
        const char *name = cut_field(&rest, '='), *value = rest ? cut_value(&rest) : NULL;
        if (!value || !consists_of(name, LETTERS_AND_DIGITS "_- "))
            return fail(error, IDMINT_INVALID,
                        "setting %zu of the connection string is not NAME=VALUE; put a value that "
                        "has ';' in braces, and write '}' twice there",
                        location->keyword_count + 1);
        has_source |= is_among(name, sources);
        status = add_keyword(location, name, value, error);
    }
    /* Without one, the driver manager would take whichever data source is its default. */
    if (status == IDMINT_OK && !has_source)
        return fail(error, IDMINT_INVALID,
                    "the connection string after odbc: needs DSN=NAME or Driver={NAME}");
    return status;
}

/* ---- URLs ---- */

static idmint_status refuse_url(const char *problem, idmint_error *error)
{
    return fail(error, IDMINT_INVALID,
                "the store's URL %s; the form is "
                "SCHEME://USER:PASSWORD@HOST:PORT/DATABASE?NAME=VALUE, with %%XX for special "
                "characters ('/' is %%2F, '?' is %%3F, '@' is %%40 and '%%' is %%25)",
                problem);
}

static idmint_status add_escaped(odbc_location *location, const char *name, char *value,
                                 idmint_error *error)
{
    if (!value || !*value)
        return IDMINT_OK;
    return url_unescape(value) ? add_keyword(location, name, value, error)
                               : refuse_url("has a '%' that does not stand for a character", error);
}

static idmint_status read_settings(odbc_location *location, char *query, idmint_error *error)
{
    /* Drivers differ in which of two they take, and the wrong one would be another store. */
    static const char *const taken[] = {"DSN",  "FILEDSN", "SERVER",   "SERVERNAME", "ADDRESS",
                                        "ADDR", "PORT",    "DATABASE", "DB",         NULL};
    idmint_status status = IDMINT_OK;
    for (char *value; status == IDMINT_OK && (value = cut_field(&query, '&'));) {
        const char *name = cut_field(&value, '=');
        if (!value || !*value || !consists_of(name, LETTERS_AND_DIGITS "_-"))
            return refuse_url("has a setting that is not NAME=VALUE", error);
        if (is_among(name, taken))
            return refuse_url("names the server or the database among its settings", error);
        status = add_escaped(location, name, value, error);
        if (status == IDMINT_OK && strcasecmp(name, "driver") == 0)
            location->driver = location->keywords[--location->keyword_count].value;
    }
    return status;
}

static idmint_status read_url(odbc_location *location, char *text, idmint_error *error)
{
    url_parts url;
    if (!url_split(text, &url))
        return refuse_url("has '@' after a '/' or '?'", error);
    url_verdict server = url_split_server(url.hosts, &location->host, &location->port);
    if (server == URL_BAD_HOST)
        return refuse_url("needs one host, by name or address", error);
    if (server == URL_BAD_PORT)
        return refuse_url("needs a port from 1 to 65535", error);
    if (!url.path || !*url.path || strpbrk(url.path, "/;&="))
        return refuse_url("needs the name of a database after the host", error);
    location->database = url.path;
    idmint_status status = add_escaped(location, "DATABASE", url.path, error);
    if (status == IDMINT_OK)
        status = add_escaped(location, "UID", url.user, error);
    if (status == IDMINT_OK)
        status = add_escaped(location, "PWD", url.password, error);
    return status == IDMINT_OK ? read_settings(location, url.query, error) : status;
}

idmint_status location_parse(odbc_location *out, const char *text, idmint_error *error)
{
    *out = (odbc_location){0};
    const char *rest = strchr(text, ':') + 1;
    if (strlen(text) > LONGEST_LOCATION)
        return fail(error, IDMINT_INVALID, "the store's location is longer than %d bytes",
                    LONGEST_LOCATION);
    put_text(out->parts, rest);
    if (strncmp(text, "odbc:", strlen("odbc:")) == 0) {
        out->whole = rest;
        return read_connection_string(out, out->parts, error);
    }
    out->kind = strncmp(text, "sqlserver:", strlen("sqlserver:")) == 0 ? SQL_SERVER_URL : MYSQL_URL;
    return read_url(out, out->parts + strlen("//"), error);
}

bool location_may_quote(const odbc_location *location, const char *message)
{
    static const char *const secrets[] = {"pwd", "password", "secret", "token", NULL};
    for (size_t i = 0; i < location->keyword_count; i++) {
        keyword given = location->keywords[i];
        for (const char *const *word = secrets; *word; word++) {
            bool quoted =
                mentions(given.name, *word) && *given.value && strstr(message, given.value);
            /* As in "UID=me PWD=secret", which lacks a semicolon. */
            bool strayed = !mentions(given.name, *word) && mentions(given.value, *word) &&
                           strchr(given.value, '=');
            if (quoted || strayed)
                return false;
        }
    }
    return true;
}
