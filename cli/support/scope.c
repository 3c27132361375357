#include "support/scope.h"

#include "support/reply.h"

#include <stdio.h>
#include <string.h>

char *scope_text, *day_text;

const struct poptOption scope_options[] = {
    TEXT_OPTION("scope", '\0', &scope_text, "TEXT",
                "the scope, such as a tenant, in a scoped pool"),
    TEXT_OPTION("date", '\0', &day_text, "YYYY-MM-DD", "the date, for codes that print one"),
    POPT_TABLEEND};

scope_words shown_scope(const char *scope)
{
    scope_words out = {0};
    const unsigned char *one = (const unsigned char *)scope;
    for (size_t i = 0; *one && i + 1 < IDMINT_SCOPE_SIZE; i++) {
        bool is_wide_control = one[0] == 0xC2 && one[1] >= 0x80 && one[1] < 0xA0;
        out.text[i] = (char)(is_wide_control || *one < ' ' || *one == 0x7F ? '?' : *one);
        one += 1 + is_wide_control;
    }
    return out;
}

scope_words shown_date(idmint_date date)
{
    scope_words out = {0};
    if (date)
        snprintf(out.text, sizeof out.text, "%04d-%02d-%02d", date / 10000, date / 100 % 100,
                 date % 100);
    return out;
}

scope_words scope_label(const char *pool, const char *scope, const char *date)
{
    scope_words out;
    snprintf(out.text, sizeof out.text, "%s%.200s%spool '%.63s'%s%.10s", *scope ? "scope '" : "",
             shown_scope(scope).text, *scope ? "' of " : "", pool, *date ? " for " : "", date);
    return out;
}

char *without_scope_counts(char *status)
{
    static const char *const names[] = {"used",     "excluded", "remaining",   "returned",
                                        "released", "outside",  "guess_chance"};
    if (!member_in(status, "low_scopes") || !flag_in(status, "scoped"))
        return status;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        char *value = member_in(status, names[i]), *next = value ? strchr(value, ',') + 1 : NULL;
        if (value)
            memmove(value - strlen(names[i]) - strlen("'':"), next, strlen(next) + 1);
    }
    return status;
}
