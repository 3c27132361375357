/* The columns whose defaults draw from a pool. */
#ifndef IDMINT_STORE_SQLITE_DEFAULTS_H
#define IDMINT_STORE_SQLITE_DEFAULTS_H

#include <stdbool.h>

/* A query for the table, column and default of those that may. It takes the database's name as an
 * identifier and as a literal. */
#define DEFAULTS_QUERY(identifier, literal)                                                        \
    "SELECT t.name, c.name, c.dflt_value FROM " identifier ".sqlite_master AS t, "                 \
    "pragma_table_info(t.name, " literal ") AS c WHERE t.type = 'table' AND t.rootpage > 0 "       \
    "AND instr(lower(t.sql), 'idmint_draw') AND c.dflt_value NOT NULL"

typedef struct {
    const char *start, *end; /* of the call, within the default */
    /* The rest of the default is safe to evaluate whoever wrote the schema, and is of a kind that
     * keeps different values apart. */
    bool is_predictable;
} default_draw;

/* False if the default has no call that draws from the pool. */
bool find_default_draw(const char *expression, const char *pool, default_draw *out);

#endif
