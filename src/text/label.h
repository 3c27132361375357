/* Dates and scopes as messages show them. All inline, so that the command has them too. */
#ifndef IDMINT_TEXT_LABEL_H
#define IDMINT_TEXT_LABEL_H

#include <idmint.h>
#include <stdio.h>

typedef struct {
    char text[sizeof "2026-03-07"];
} date_in_text;

static inline date_in_text date_text(idmint_date date)
{
    date_in_text out = {"####-##-##"};
    uint32_t rest = (uint32_t)date;
    for (size_t at = sizeof out.text - 1; at-- > 0;)
        if (out.text[at] == '#') {
            out.text[at] = (char)('0' + rest % 10);
            rest /= 10;
        }
    return out;
}

typedef struct {
    char text[IDMINT_NAME_SIZE + IDMINT_SCOPE_SIZE + 40];
} pool_label;

/* With a ? for each control character, so that a scope cannot forge a line or steer a terminal. */
static inline pool_label shown_scope(const char *scope)
{
    pool_label out = {0};
    const unsigned char *one = (const unsigned char *)scope;
    for (size_t i = 0; *one && i + 1 < IDMINT_SCOPE_SIZE; i++) {
        bool is_wide_control = one[0] == 0xC2 && one[1] >= 0x80 && one[1] < 0xA0;
        out.text[i] = (char)(is_wide_control || *one < ' ' || *one == 0x7F ? '?' : *one);
        one += 1 + is_wide_control;
    }
    return out;
}

/* "pool 'orders'", or "scope 'acme' of pool 'orders' for 2026-01-01". */
static inline pool_label scope_label(const char *pool, const char *scope, idmint_date period)
{
    pool_label out;
    snprintf(out.text, sizeof out.text, "%s%.200s%spool '%.63s'%s%s", *scope ? "scope '" : "",
             shown_scope(scope).text, *scope ? "' of " : "", pool, period ? " for " : "",
             period ? date_text(period).text : "");
    return out;
}

#endif
