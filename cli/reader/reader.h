/* Reads a list as users save it: one value a line, or columns of CSV, TSV or a database client's
 * output. It streams in constant memory. The rules are in docs/reference/input-files.md.
 *
 *     reader *input;
 *     int status = reader_open(&input, &request);
 *     if (status != EXIT_DONE)
 *         return status;
 *     for (const reader_field *row; (row = reader_next(input));)
 *         if (!use(row[0].text, row[0].length))
 *             reader_fault(input, "'%s' is no good", row[0].text);
 *     return reader_close(input);
 */
#ifndef IDMINT_CLI_READER_H
#define IDMINT_CLI_READER_H

#include "support/command.h"

/* --encoding, --separator and --skip. */
extern const struct poptOption reader_options[];
/* The same and --column, for a command that reads one column. */
extern const struct poptOption list_options[];
extern char *column_text;
bool list_options_were_given(void);

/* Asked only of the first lines, to find where the values start. Whatever is not skipped comes out
 * of reader_next, to be judged by the caller. */
typedef enum {
    LOOKS_LIKE_LABEL, /* surely no value, not even a mistyped one: a header or a title */
    LOOKS_DOUBTFUL,   /* skipped only if a header follows it, or a rule underlines it */
    LOOKS_LIKE_VALUE, /* a value, perhaps mistyped: never skipped */
} appearance;

typedef struct {
    const char *option; /* for messages: "--column" */
    const char *choice; /* a name, or a number from 1; NULL for the only column of a list */
    appearance (*judge)(const char *text, size_t length, const void *context);
} reader_column;

typedef enum {
    COMMAS_SEPARATE,
    COMMAS_IN_DOUBT,     /* values are numbers, so rows such as 12,345 need a header or an option */
    COMMAS_GROUP_DIGITS, /* they separate only if a named column or the user says so */
} comma_meaning;

enum { READER_MOST_COLUMNS = 2 };

typedef struct {
    const char *path;                           /* NULL or "-" for standard input */
    reader_column columns[READER_MOST_COLUMNS]; /* the second may be left out */
    const void *context;                        /* for `judge` */
    bool stops_at_fault;                        /* or else the rows after a bad one still come */
    bool keeps_nulls;                           /* or else rows with a NULL are skipped */
    bool may_hold_null;                         /* the word NULL is a value, if it looks like one */
    bool misses_nothing;     /* a later copy of the header is a row, if it looks like a value */
    bool allows_bare_header; /* a label with nothing under it is an empty list, not a bad value */
    bool has_comments;       /* lines that start with # */
    bool is_wary; /* a row that may be a total, or a wrong row count, is a fault; the command has
                     --force */
    comma_meaning commas;
} reader_request;

/* Without quotes and padding. It ends with a NUL, and may hold others. */
typedef struct {
    const char *text;
    size_t length;
    bool is_null; /* empty, NULL or \N */
} reader_field;

typedef struct reader reader;

/* Opens the input and reads up to its first value. Reports a failure; returns the exit status. */
int reader_open(reader **out, const reader_request *request);

/* The next row, one field for each column asked for, valid until the next call; NULL at the end.
 * A row of the wrong shape is reported as a fault here, and does not come out. */
const reader_field *reader_next(reader *input);

/* The line of the file, from 1, on which the last row began. */
uint64_t reader_line(const reader *input);

/* Reports a fault in the last row, as "FILE, line N: ...". */
void reader_fault(reader *input, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* The same for a row that holds no value. For the first row, it says how to skip a header. */
void reader_refuse(reader *input, const char *problem);

typedef struct {
    const char *name;
    uint64_t first_line, last_line; /* of the rows that came out */
    bool has_header;                /* one was found, or --skip left lines out */
    bool lacks_last_line_end;       /* the file ends inside the last of those rows */
} reader_summary;

reader_summary reader_summarise(const reader *input);

/* Reports what was skipped. Gives EXIT_FAILED after any fault or failed read. */
int reader_close(reader *input);

#endif
