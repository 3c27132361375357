#include "store/postgres/location.h"

#include "base/error.h"

#include <libpq-fe.h>
#include <string.h>

/* libpq ends a password at the first '@' or '/', and takes the rest for a host or a database. */
static bool has_stray_at_sign(const char *location)
{
    const char *authority = strstr(location, "://") + 3;
    const char *last = strrchr(authority, '@');
    return last && last != authority + strcspn(authority, "@/?");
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
    if (!readable)
        return fail(error, IDMINT_INVALID,
                    "the PostgreSQL URI cannot be read; the form is "
                    "postgresql://USER:PASSWORD@HOST:PORT/DATABASE?OPTION=VALUE, with libpq's "
                    "options, a number as the port, and %%XX for special characters ('/' is %%2F)");
    return IDMINT_OK;
}
