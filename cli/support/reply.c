#include "support/reply.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int print_reply(char *reply)
{
    puts(reply);
    return EXIT_DONE;
}

char *member_in(const char *json, const char *name)
{
    char quoted[64];
    int length = snprintf(quoted, sizeof quoted, "\"%s\":", name);
    char *found = strstr(json, quoted);
    return found ? found + length : NULL;
}

/* The only escape in a reply is \u00XX. */
static char take_byte(const char **at)
{
    const char *first = *at;
    *at += *first == '\\' ? 6 : 1;
    return (char)(*first == '\\' ? strtol((char[]){first[4], first[5], 0}, NULL, 16) : *first);
}

bool take_text(const char **at, short_text *out)
{
    *out = (short_text){0};
    if (!*at || **at != '"')
        return false;
    ++*at;
    for (size_t length = 0; **at != '"' && length + 1 < sizeof out->text; length++)
        out->text[length] = take_byte(at);
    *at = strchr(*at, '"') + 1;
    *at += **at == ',';
    return true;
}

short_text text_in(const char *json, const char *name)
{
    short_text result;
    take_text(&(const char *){member_in(json, name)}, &result);
    return result;
}

uint64_t count_in(const char *json, const char *name)
{
    return strtoull(text_in(json, name).text, NULL, 10);
}

double real_in(const char *json, const char *name)
{
    const char *value = member_in(json, name);
    return *value == 'n' ? INFINITY : strtod(value, NULL);
}

bool flag_in(const char *json, const char *name)
{
    return *member_in(json, name) == 't';
}

void make_printable(char *json)
{
    for (const char *at = json; *at; json++) {
        bool is_control = !strncmp(at, "\\u000", 5) || !strncmp(at, "\\u001", 5);
        *json = (char)(is_control || (unsigned char)*at > '~' ? '?' : *at);
        at += is_control ? 6 : 1;
    }
    *json = '\0';
}
