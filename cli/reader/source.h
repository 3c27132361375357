/* A file's lines, in UTF-8 if an encoding is named and otherwise as they are. */
#ifndef IDMINT_CLI_READER_SOURCE_H
#define IDMINT_CLI_READER_SOURCE_H

#include "support/command.h"

#include <iconv.h>

#define ENCODING_OPTION(variable)                                                                  \
    TEXT_OPTION("encoding", '\0', variable, "E", "the input's, if not UTF-8: UTF-16, CP1252")

#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
/* So that short inputs cross the ends of reads. */
enum { LONGEST_ROW = 1 << 13, READ_SIZE = 32 };
#else
enum { LONGEST_ROW = 16 << 20, READ_SIZE = 1 << 16 };
#endif

typedef struct {
    const char *text;
    size_t length;
} slice;

bool starts_with(slice line, const char *prefix);

typedef struct {
    size_t offset;
    uint64_t line; /* how many lines lie before it */
} source_place;

typedef struct {
    const char *name, *encoding;
    int descriptor;
    iconv_t converter; /* if there is an encoding */
    char raw[READ_SIZE];
    size_t raw_length;
    char *text;
    size_t length;
    /* While `holding`, nothing is dropped: `next` may be put back to an earlier place, and lines
     * stay valid. Otherwise a line is valid until the next is read. */
    source_place next;
    bool holding, begun, ended, failed;
    bool lacks_line_end; /* the last line that was given */
} source;

/* `from` is all zeros. Reports a failure and returns the exit status; close it either way. */
int source_open(source *from, const char *path, const char *encoding);
void source_close(source *from);

/* Without its line end or byte-order mark. False at the end, or with `failed`, once reported. */
bool source_line(source *from, slice *line);

/* For a text that is not read by lines: up to `size` bytes; 0 at the end, or with `failed`. */
size_t source_read(source *from, char *out, size_t size);

/* Reports "FILE, line N: problem" and sets `failed`. Gives false. */
bool source_fail(source *from, uint64_t line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#endif
