/* Draws from a scope. The store's scope_draw.sql has the rules, and this only its usual case. */
#ifndef IDMINT_POSTGRES_SCOPE_H
#define IDMINT_POSTGRES_SCOPE_H

#include "page.h"

typedef struct {
    Datum pool;
    const text *name; /* or NULL */
    idmint_date date, period;
} drawn_scope;

/* Gives the scope's next value, or raises the store's error. */
int64 take_from_scope(Oid owner, const pool_page *page, const drawn_scope *scope);
/* At the end of a transaction. */
void forget_scope_rows(void);

#endif
