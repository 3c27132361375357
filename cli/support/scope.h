/* --scope and --date, and scopes in messages. */
#ifndef IDMINT_CLI_SCOPE_H
#define IDMINT_CLI_SCOPE_H

#include "support/command.h"

extern const struct poptOption scope_options[];
extern char *scope_text, *day_text;

typedef struct {
    char text[IDMINT_NAME_SIZE + IDMINT_SCOPE_SIZE + 40];
} scope_words;

/* With a ? for each control character, so that a scope cannot forge a line or steer a terminal. */
scope_words shown_scope(const char *scope);
/* As 2026-03-07, or empty for 0. */
scope_words shown_date(idmint_date date);
/* As in the library's messages. The scope and the date may be empty. */
scope_words scope_label(const char *pool, const char *scope, const char *date);

/* Takes out of a whole scoped pool's status the counts that only a scope has. Gives `status`. */
char *without_scope_counts(char *status);

#endif
