#include "store/url.h"

#include "base/bytes.h"

#include <stdlib.h>

#define HEXADECIMAL_DIGITS DIGITS "abcdefABCDEF"

bool consists_of(const char *text, const char *allowed)
{
    return *text && !text[strspn(text, allowed)];
}

bool url_split(char *text, url_parts *out)
{
    *out = (url_parts){.query = text};
    char *at = strrchr(text, '@');
    if (at && (size_t)(at - text) > strcspn(text, "/?"))
        return false;
    if (at) {
        *at = '\0';
        *out = (url_parts){.password = text, .query = at + 1};
        out->user = cut_field(&out->password, ':');
    }
    out->path = cut_field(&out->query, '?');
    out->hosts = cut_field(&out->path, '/');
    return true;
}

url_verdict url_split_server(char *text, const char **host, unsigned *port)
{
    bool bracketed = *text == '[';
    char *rest = text + bracketed;
    *host = cut_field(&rest, bracketed ? ']' : ':');
    if (!consists_of(*host, bracketed ? HEXADECIMAL_DIGITS ":." : LETTERS_AND_DIGITS ".-_") ||
        (bracketed && (!rest || *cut_field(&rest, ':'))))
        return URL_BAD_HOST;
    if (!rest)
        return URL_SERVER_SOUND;
    unsigned long number = consists_of(rest, DIGITS) ? strtoul(rest, NULL, 10) : 0;
    *port = (unsigned)number;
    return number >= 1 && number <= 65535 ? URL_SERVER_SOUND : URL_BAD_PORT;
}

bool url_unescape(char *text)
{
    bool sound = true;
    char *out = text;
    while (*text) {
        bool has_digits = *text == '%' && strspn(text + 1, HEXADECIMAL_DIGITS) >= 2;
        char meant = (char)(has_digits ? strtoul((char[]){text[1], text[2], '\0'}, NULL, 16) : 0);
        sound &= meant || *text != '%';
        *out++ = (char)(meant ? meant : *text);
        text += meant ? 3 : 1;
    }
    *out = '\0';
    return sound;
}
