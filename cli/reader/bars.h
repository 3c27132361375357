/* Telling a table that is drawn with a border from rows whose first column is empty. */
#ifndef IDMINT_CLI_READER_BARS_H
#define IDMINT_CLI_READER_BARS_H

#include "reader/fields.h"

typedef enum {
    BARS_BETWEEN,  /* 7|100001 */
    BARS_AROUND,   /* | 7 | 100001 |, or tighter with a rule to show it */
    BARS_IN_DOUBT, /* |7|100001|, which psql -At also writes for NULLs on both sides */
} bar_form;

/* Judges by `line` and those that follow it together, and leaves `from` where it was. */
bar_form survey_bars(const reader_request *request, slice line, source *from);

#endif
