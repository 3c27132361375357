#include "support/lines.h"

#include "support/output.h"

#include <limits.h>

size_t write_whole_lines(const char *text, size_t size)
{
    size_t done = 0;
    while (done < size && !output_failed()) {
        /* A pipe takes a write of up to this size whole or not at all. */
        size_t piece = size - done < PIPE_BUF ? size - done : PIPE_BUF;
        size_t whole = piece;
        while (whole && text[done + whole - 1] != '\n')
            whole--;
        done += output_write(text + done, whole ? whole : piece);
    }
    return done;
}
