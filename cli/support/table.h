/* Running the library's operations; the tables in src/ops list them. Each call reports a failure,
 * and returns the exit status. */
#ifndef IDMINT_CLI_TABLE_H
#define IDMINT_CLI_TABLE_H

#include "support/reply.h"

typedef struct {
    const char *name, *text; /* a NULL text leaves the member out */
    bool is_bare;            /* a real number or a flag; all else goes as a string */
} member;
#define REQUEST(...) ((const member[]){__VA_ARGS__, {0}})

/* A number, for a member's text. */
__attribute__((format(printf, 1, 2))) short_text printed(const char *format, ...);

/* In all these, `request` and `use` may be NULL. `use` gets the reply, and gives the status. */
int call_table(idmint_handle *handle, const char *operation, const member *request,
               reply_reader *use);
/* Release the handle even if this fails. */
int open_handle(idmint_handle **out, idmint_handle *parent, const char *operation,
                const member *request);

/* These work in the store that --store names. */
int call_store(const char *operation, const member *request, reply_reader *use);
int call_pool(const char *name, const char *operation, const member *request, reply_reader *use);
int open_pool_handle(idmint_handle **out, const char *name);
/* `use` gets each pool's status. It goes on after a failure, which outweighs an exhausted pool, as
 * that does a low one. */
int visit_pools(reply_reader *use);

#endif
