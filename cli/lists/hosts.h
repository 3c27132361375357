/* A list of host names, each with its code. */
#ifndef IDMINT_CLI_LISTS_HOSTS_H
#define IDMINT_CLI_LISTS_HOSTS_H

#include "reader/reader.h"

enum { CODE_SIZE = 13 };

typedef struct {
    char *name;
    uint64_t line;
    char code[CODE_SIZE];
    char proposal[CODE_SIZE]; /* empty if none is needed, or none is left */
    const char *holder;       /* the first name in the list with this code, if that is another */
} host;

typedef struct {
    host *items;
    size_t count;
    bool lacks_lines; /* some were reported as bad, and left out */
} fleet;

/* `all` is all zeros. Reports a failure and returns the exit status; free it either way. */
int read_fleet(fleet *all, const idmint_layout *layout, const char *path);
void free_fleet(fleet *all);

#endif
