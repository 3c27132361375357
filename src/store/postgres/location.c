#include "store/postgres/location.h"

#include "base/error.h"

#include <libpq-fe.h>
#include <stdio.h>
#include <string.h>

/* libpq ends a password at the first '@' or '/', and takes the rest for a host or a database. */
static bool has_stray_at_sign(const char *location)
{
    const char *authority = strstr(location, "://") + 3;
    const char *last = strrchr(authority, '@');
    return last && last != authority + strcspn(authority, "@/?");
}

/* The '?' before the options, or the end. */
static size_t query_start(const char *location)
{
    const char *host = strstr(location, "://") + 3;
    size_t user = strcspn(host, "@/");
    host += host[user] == '@' ? user : 0;
    return (size_t)(host - location) + strcspn(host, "?");
}

/* These tune the connection pool of Prisma, SQLAlchemy or another client, or say where its own
 * tables are. None concerns which server is reached, or how safely. */
static bool is_for_another_client(const char *option)
{
    static const char *const names[] = {"schema=",
                                        "pgbouncer=",
                                        "connection_limit=",
                                        "pool_timeout=",
                                        "socket_timeout=",
                                        "statement_cache_size=",
                                        "prepared_statement_cache_size=",
                                        "max_connection_lifetime=",
                                        "max_idle_connection_lifetime=",
                                        "uselibpqcompat=",
                                        "supa=",
                                        NULL};
    for (const char *const *name = names; *name; name++)
        if (strncmp(option, *name, strlen(*name)) == 0)
            return true;
    return false;
}

void drop_others_options(char *location)
{
    char *query = location + query_start(location), *kept = query, *end = query + strlen(query);
    for (char *next = query; next < end;) {
        size_t length = 1 + strcspn(next + 1, "&");
        if (!is_for_another_client(next + 1)) {
            memmove(kept, next, length);
            *kept = kept == query ? '?' : '&';
            kept += length;
        }
        next += length;
    }
    memset(kept, 0, (size_t)(end - kept));
}

/* Names the first option that libpq refuses, unless that could be a piece of a password. */
static idmint_status validate_options(const char *location, idmint_error *error)
{
    for (const char *option = location + query_start(location); *option++;
         option += strcspn(option, "&")) {
        char alone[128];
        int name = (int)strspn(option, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_");
        snprintf(alone, sizeof alone, "postgresql://?%.*s=true", name, option);
        if (option[name] != '=' || name > 64 || strcasestr(alone, "password"))
            break;
        PQconninfoOption *parsed = PQconninfoParse(alone, NULL);
        PQconninfoFree(parsed);
        if (!parsed)
            return fail(error, IDMINT_INVALID,
                        "the PostgreSQL URI has the option '%.*s', which libpq does not know; "
                        "leave it out, or use libpq's own, such as sslmode",
                        name, option);
    }
    return IDMINT_OK;
}

idmint_status validate_location(const char *location, bool *quotable, idmint_error *error)
{
    /* libpq's own complaint would quote the URI. */
    PQconninfoOption *options = PQconninfoParse(location, NULL);
    bool readable = options != NULL;
    *quotable = !has_stray_at_sign(location);
    for (const PQconninfoOption *option = options; option && option->keyword; option++) {
        const char *value = option->val ? option->val : "";
        /* With the host left out, the password stands where a port would. */
        if (strcmp(option->keyword, "port") == 0 && value[strspn(value, "0123456789,")])
            readable = false;
        if (!strstr(option->keyword, "password") && strcasestr(value, "password="))
            *quotable = false;
    }
    PQconninfoFree(options);
    if (!options && *quotable && validate_options(location, error) != IDMINT_OK)
        return IDMINT_INVALID;
    if (!readable)
        return fail(error, IDMINT_INVALID,
                    "the PostgreSQL URI cannot be read; the form is "
                    "postgresql://USER:PASSWORD@HOST:PORT/DATABASE?OPTION=VALUE, with libpq's "
                    "options, a number as the port, and %%XX for special characters ('/' is %%2F)");
    return IDMINT_OK;
}
