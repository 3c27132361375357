#include "reader/source.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

/* Past the longest row there is room for one read, however much converting swells it. */
enum { TEXT_SIZE = LONGEST_ROW + 16 * READ_SIZE, GARBLED_SAMPLE = 4096 };

int source_open(source *from, const char *path, const char *encoding)
{
    bool is_file = path && strcmp(path, "-") != 0;
    from->name = is_file ? path : "standard input";
    if (encoding) {
        from->converter = iconv_open("UTF-8", encoding);
        if ((intptr_t)from->converter == -1 && errno != EINVAL)
            return report_failure("cannot load the encoding '%s': %s", encoding, strerror(errno));
        if ((intptr_t)from->converter == -1)
            return report_usage("there is no encoding '%s'; 'iconv -l' lists them", encoding);
        from->encoding = encoding;
    }
    from->descriptor = is_file ? open(path, O_RDONLY | O_CLOEXEC) : STDIN_FILENO;
    if (from->descriptor < 0)
        return report_failure("cannot open %s: %s", path, strerror(errno));
    from->text = malloc(TEXT_SIZE);
    return from->text ? EXIT_DONE : report_failure("out of memory");
}

void source_close(source *from)
{
    if (from->encoding)
        iconv_close(from->converter);
    if (from->descriptor > STDIN_FILENO)
        close(from->descriptor);
    free(from->text);
}

bool source_fail(source *from, uint64_t line, const char *format, ...)
{
    char problem[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(problem, sizeof problem, format, arguments);
    va_end(arguments);
    if (!from->failed)
        report_note("%s, line %" PRIu64 ": %s", from->name, line, problem);
    from->failed = true;
    return false;
}

static size_t read_some(source *from, char *out, size_t size)
{
    ssize_t count;
    do
        count = read(from->descriptor, out, size);
    while (count < 0 && errno == EINTR);
    if (count < 0) {
        report_note("cannot read %s: %s", from->name, strerror(errno));
        from->failed = true;
    }
    from->ended = count <= 0;
    return count > 0 ? (size_t)count : 0;
}

static bool fail_encoding(source *from, uint64_t line)
{
    return source_fail(from, line, "this is not %s text; check --encoding", from->encoding);
}

/* Bad bytes fail only once nothing is left before them, so that the line number is theirs. */
static void read_converted(source *from)
{
    for (;;) {
        char *in = from->raw, *start = from->text + from->length, *out = start;
        size_t room = TEXT_SIZE - from->length;
        bool bad = iconv(from->converter, &in, &from->raw_length, &out, &room) == (size_t)-1 &&
                   errno != EINVAL;
        memmove(from->raw, in, from->raw_length);
        from->length += (size_t)(out - start);
        if (out > start)
            return;
        if (!bad)
            from->raw_length +=
                read_some(from, from->raw + from->raw_length, READ_SIZE - from->raw_length);
        if (bad || (from->ended && from->raw_length))
            fail_encoding(from, from->next.line + 1);
        /* Some converters hold a letter back, in case an accent follows. */
        if (from->ended && iconv(from->converter, NULL, NULL, &out, &room) != (size_t)-1)
            from->length += (size_t)(out - start);
        if (bad || from->ended)
            return;
    }
}

/* Read in an encoding of another width or byte order, any text is still valid. But it is one
 * endless line, and none of its digits or Latin letters is left. */
static bool is_garbled(const source *from)
{
    if (!from->encoding || from->begun || from->next.line || !from->length ||
        (!from->ended && from->length < GARBLED_SAMPLE))
        return false;
    for (size_t i = 0; i < from->length && i < GARBLED_SAMPLE; i++)
        if (isalnum((unsigned char)from->text[i]) || from->text[i] == '\n' || from->text[i] == '\r')
            return false;
    return !starts_with((slice){from->text, from->length}, BYTE_ORDER_MARK) ||
           from->length > strlen(BYTE_ORDER_MARK);
}

static void read_more(source *from)
{
    if (!from->holding && from->next.offset) {
        from->length -= from->next.offset;
        memmove(from->text, from->text + from->next.offset, from->length);
        from->next.offset = 0;
    }
    if (from->length > LONGEST_ROW)
        source_fail(from, from->next.line + 1, "a row may take at most %d MiB", LONGEST_ROW >> 20);
    else if (from->encoding)
        read_converted(from);
    else
        from->length += read_some(from, from->text + from->length, READ_SIZE);
    if (is_garbled(from))
        fail_encoding(from, 1);
}

bool starts_with(slice line, const char *prefix)
{
    return line.length >= strlen(prefix) && memcmp(line.text, prefix, strlen(prefix)) == 0;
}

static slice without_mark(slice text)
{
    size_t size = starts_with(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    return (slice){text.text + size, text.length - size};
}

static bool is_text(source *from, slice first_line)
{
    if (starts_with(first_line, "\xFF\xFE") || starts_with(first_line, "\xFE\xFF"))
        return source_fail(from, 1, "this is UTF-16 text; add --encoding UTF-16");
    if (memchr(first_line.text, '\0', first_line.length))
        return source_fail(from, 1,
                           "this is not plain text. For UTF-16 add --encoding UTF-16LE or "
                           "UTF-16BE; save a workbook as CSV; unpack a compressed file");
    return true;
}

bool source_line(source *from, slice *line)
{
    size_t length = 0, left;
    const char *start;
    for (;; read_more(from)) {
        if (from->failed)
            return false;
        start = from->text + from->next.offset;
        left = from->length - from->next.offset;
        while (length < left && start[length] != '\n' && start[length] != '\r')
            length++;
        /* The byte after a CR tells whether the line end is whole. */
        if (from->ended || (length < left && (start[length] == '\n' || length + 1 < left)))
            break;
    }
    if (!left)
        return false;
    bool is_pair = length + 1 < left && start[length] == '\r' && start[length + 1] == '\n';
    from->next.offset += length + (length < left) + is_pair;
    from->next.line++;
    from->lacks_line_end = length == left;
    /* On any line, since files get joined end to end. */
    *line = without_mark((slice){start, length});
    return from->next.line > 1 || is_text(from, *line);
}

size_t source_read(source *from, char *out, size_t size)
{
    size_t least = from->begun ? 1 : sizeof BYTE_ORDER_MARK;
    while (from->length - from->next.offset < least && !from->ended && !from->failed)
        read_more(from);
    slice rest = {from->text + from->next.offset, from->length - from->next.offset};
    if (from->failed || (!from->begun && !is_text(from, rest)))
        return 0;
    if (!from->begun)
        rest = without_mark(rest);
    from->begun = true;
    size_t count = rest.length < size ? rest.length : size;
    memcpy(out, rest.text, count);
    from->next.offset = (size_t)(rest.text - from->text) + count;
    return count;
}
