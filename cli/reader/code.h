/* Codes as they stand in users' files. */
#ifndef IDMINT_CLI_READER_CODE_H
#define IDMINT_CLI_READER_CODE_H

#include "reader/reader.h"

typedef struct {
    const idmint_code_format *format;
    size_t places;   /* the letters and digits of a code */
    bool is_numeric; /* a spreadsheet or an integer column can take its codes for numbers */
} code_column;

code_column code_column_of(const idmint_code_format *format);

/* For reader_column.judge, with a code_column as the context. */
appearance judge_code(const char *text, size_t length, const void *context);

typedef enum {
    FIELD_IS_CODE,
    FIELD_LACKS_ZEROS, /* it is a code once it has leading zeros */
    FIELD_IS_MANGLED,  /* it may have been a code before it was written as a number */
    FIELD_IS_MISFIT,   /* the pool can never issue it */
} code_verdict;

/* Sets `out` for the first two verdicts, and `problem` for all but the first. */
code_verdict read_code(const code_column *column, const reader_field *field, const char *thousands,
                       int64_t *out, idmint_error *problem);

#endif
