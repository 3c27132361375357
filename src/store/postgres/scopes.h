/* Scopes, and the contents of a pool or a scope, as arguments and results. */
#ifndef IDMINT_STORE_POSTGRES_SCOPES_H
#define IDMINT_STORE_POSTGRES_SCOPES_H

#include "store/postgres/values.h"

/* The pool's name and identity, and then what SCOPE passes on. */
arguments scope_arguments(const pool_reference *pool);
#define SCOPE "nullif($3, ''), idmint.to_date($4)"

/* One text, as idmint.add_scopes takes it. */
void add_scopes(arguments *given, const scope_list *scopes);

/* The columns that read_contents takes, from an idmint.contents. */
#define CONTENTS(of)                                                                               \
    "(" of ").runs[:2], (" of ").runs[3:], (" of ").excluded, (" of ").outside, (" of              \
    ").returned, (" of ").deferred, (" of ").released"
void read_contents(row_reader *row, pool_contents *contents);
void read_scope(row_reader *row, scope_image *scope);
pool_counts read_pool_counts(row_reader *row);

#endif
