/* The columns that a pool's values go to, each with a statement that looks for a value in it. */
#ifndef IDMINT_SQLITE_SURVEY_H
#define IDMINT_SQLITE_SURVEY_H

#include "extension.h"

typedef struct {
    /* It takes the drawn value and perhaps its scope, and gives the column's value that matches, or
     * no row, or NULL. Without an index it also gives whether the table is too large to be read for
     * each draw. */
    sqlite3_stmt *probe;
    char *label;
    bool is_computed;    /* the column holds an expression of the value */
    uint64_t last_match; /* for draw.c */
} drawn_column;

typedef struct {
    drawn_column *items;
    size_t count;
    sqlite3_stmt *sentinel; /* SQLite prepares it again after any change to the schemas */
    bool is_partial;
} survey;

/* The columns whose defaults or triggers use the call's pool. It holds until the
 * next call of this or of kept_end. */
idmint_status survey_for(const sql_call *call, survey **out);
void survey_close(void *closing);

#endif
