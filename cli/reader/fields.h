/* Splitting a row into its fields. */
#ifndef IDMINT_CLI_READER_FIELDS_H
#define IDMINT_CLI_READER_FIELDS_H

#include "reader/reader.h"
#include "reader/source.h"

enum { MOST_FIELDS = 16384, MOST_LEADING_LINES = 100 };

/* Separators that are no character of a line. */
enum { NO_SEPARATOR = '\n', BORDERED_BARS = '\r' };

typedef struct {
    reader_field items[MOST_FIELDS];
    size_t count;
    const char *problem; /* why the row could not be split, or NULL */
    bool null_is_text;   /* the word NULL is a value like any other */
    size_t used;
    char text[LONGEST_ROW + MOST_FIELDS];
} fields;

/* Splits the row that begins with `line`. If a quoted field holds a line break, the rest comes from
 * `more`, which may be NULL. */
void fields_split(fields *row, slice line, char separator, source *more);

/* Without spaces, tabs, no-break spaces and wide spaces at either end. */
slice trimmed(slice text);

/* The field with ASCII for its full-width characters, which keyboards for Chinese and Japanese
 * type. One that is too long for `room` is given as it is. */
enum { NARROWED_SIZE = 512 };
reader_field narrowed(const reader_field *field, char room[NARROWED_SIZE]);

/* Users' text made fit for a message, or only "..." while it is secret. */
extern bool text_is_secret;
typedef struct {
    char text[80];
} shown_text;
shown_text shown(const char *text, size_t length);

/* `test` is such as isdigit. */
static inline size_t count_where(int (*test)(int), const char *text, size_t length)
{
    size_t count = 0;
    for (size_t i = 0; i < length; i++)
        count += test((unsigned char)text[i]) != 0;
    return count;
}

#endif
