/* Reading an operation's reply in place. It has no spaces between tokens and no quote inside a
 * string, so a search finds a member. Jansson would refuse a name that is not UTF-8. */
#ifndef IDMINT_CLI_REPLY_H
#define IDMINT_CLI_REPLY_H

#include "support/command.h"

typedef int reply_reader(char *reply);
/* For --json. */
reply_reader print_reply;

typedef struct {
    char text[IDMINT_CODE_FORMAT_SIZE]; /* or a host's name, which is no longer */
} short_text;

/* Where the value of the first member of that name begins, at any depth; or NULL. */
char *member_in(const char *json, const char *name);
short_text text_in(const char *json, const char *name); /* empty if it is null or absent */
uint64_t count_in(const char *json, const char *name);
double real_in(const char *json, const char *name);
bool flag_in(const char *json, const char *name);

/* Moves past a string and its comma. False if no string is next, as at the end of an array. */
bool take_text(const char **at, short_text *out);

/* Puts a ? for each byte of a string that is not printable ASCII. */
void make_printable(char *json);

#endif
