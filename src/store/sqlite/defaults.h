/* The column defaults and triggers that draw from a pool. */
#ifndef IDMINT_STORE_SQLITE_DEFAULTS_H
#define IDMINT_STORE_SQLITE_DEFAULTS_H

#include <stdbool.h>

/* A query for those that may: a table, a column and its default; or a trigger, NULL and its SQL. It
 * takes the database's name as an identifier and as a literal. */
#define DEFAULTS_QUERY(identifier, literal)                                                        \
    "SELECT t.name, c.name, coalesce(c.dflt_value, t.sql) FROM " identifier ".sqlite_master AS t " \
    "LEFT JOIN pragma_table_info(CASE WHEN t.type = 'table' THEN t.name END, " literal ") AS c "   \
    "WHERE (t.rootpage > 0 OR t.type = 'trigger') AND instr(lower(t.sql), 'idmint_draw') "         \
    "AND (c.dflt_value NOT NULL OR t.type = 'trigger')"

/* With its quotes, if it has any. */
typedef struct {
    const char *start, *end;
} sql_token;

typedef struct {
    const char *start, *end; /* of the call, within the SQL */
    /* The rest of a default is safe to evaluate whoever wrote the schema, and is of a kind that
     * keeps different values apart. */
    bool is_predictable;
    sql_token scope;         /* a column or a literal; zeros if there is none */
    bool has_computed_scope; /* it is neither */
    sql_token table, column; /* zeros, but for UPDATE table SET column = the call WHERE */
} default_draw;

/* Finds the first call that draws from the pool, or gives false. */
bool find_default_draw(const char *sql, const char *pool, default_draw *out);

#endif
