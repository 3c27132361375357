/* The lines that hold no value: telling them, counting them, and reporting them. */
#ifndef IDMINT_CLI_READER_SKIPPED_H
#define IDMINT_CLI_READER_SKIPPED_H

#include "reader/fields.h"

typedef enum {
    SKIPPED_ON_REQUEST,
    SKIPPED_HEADER,
    SKIPPED_RULE,
    SKIPPED_NULL,
    SKIPPED_EMPTY,
    SKIPPED_COMMENT,
    SKIPPED_ROW_COUNT,
    SKIPPED_REMARK,
    SKIPPED_KINDS,
    SKIPPED_TITLE, /* not counted: any text can be one, so each is shown */
    NOT_SKIPPED
} skipped_kind;

typedef struct {
    uint64_t count, first_line;
    shown_text first_text;
} skipped_lines;

/* Tells empty lines, comments, rules, clients' remarks, and row counts, whose number goes in
 * `rows`. */
skipped_kind kind_of_line(const reader_request *request, slice line, uint64_t *rows);

void skipped_add(skipped_lines skipped[SKIPPED_KINDS], skipped_kind kind, uint64_t line,
                 slice text);
void skipped_report(const skipped_lines skipped[SKIPPED_KINDS], const char *file_name);

#endif
