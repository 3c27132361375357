#include "base/error.h"

#include "base/secrets.h"
#include "os/os.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void describe_error(idmint_error *error, idmint_status status, const char *format, ...)
{
    if (!error)
        return;
    /* An argument may be the message that is being replaced. */
    idmint_error described = {.status = status};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(described.message, sizeof described.message, format, arguments);
    va_end(arguments);
    hide_secrets(described.message);
    *error = described;
}

void describe_system_error(idmint_error *error, os_cause cause, const char *format, ...)
{
    char action[384], reason[120];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(action, sizeof action, format, arguments);
    va_end(arguments);
    os_describe(cause, reason, sizeof reason);
    describe_error(error, IDMINT_SYSTEM, "%s: %s", action, reason);
}

excerpt excerpt_of(const char *text, size_t length)
{
    excerpt result = {{0}};
    size_t used = 0;
    for (size_t i = 0; i < length; i++) {
        if (used + sizeof "\\xNN..." > sizeof result.text) {
            memcpy(result.text + used, "...", sizeof "...");
            break;
        }
        unsigned char byte = (unsigned char)text[i];
        if (byte >= ' ' && byte <= '~')
            result.text[used++] = (char)byte;
        else
            used += (size_t)snprintf(result.text + used, sizeof "\\xNN", "\\x%02X", byte);
    }
    return result;
}
