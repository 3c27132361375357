/* Telling codes from the headers above them. The library reads the codes. */
#ifndef IDMINT_CLI_READER_CODE_H
#define IDMINT_CLI_READER_CODE_H

#include "reader/reader.h"

typedef struct {
    const idmint_code_format *format;
    idmint_code_format_info info;
    bool skips_names; /* a header such as "code" is one even if it reads as C0DE */
} code_column;

/* From here on, no message shows a line's text if the format has ? places. */
code_column code_column_of(const idmint_code_format *format);

/* Whether it is letters that end in a word which often names a column of codes. */
bool is_column_name(const code_column *column, const char *text, size_t length);

/* For reader_column.judge, with a code_column as the context. */
appearance judge_code(const char *text, size_t length, const void *context);

#endif
