#include "reader/bars.h"

#include "reader/skipped.h"

#include <string.h>

bar_form survey_bars(const reader_request *request, slice line, source *from)
{
    if (!starts_with(trimmed(line), "|"))
        return BARS_BETWEEN;
    source_place start = from->next;
    bool all_open = true, all_close = true, all_padded = true, has_rule = false;
    int seen = 0;
    do {
        uint64_t rows;
        skipped_kind kind = kind_of_line(request, line, &rows);
        slice bare = trimmed(line);
        has_rule |= kind == SKIPPED_RULE && (bare.text[0] == '|' || bare.text[0] == '+');
        if (kind != NOT_SKIPPED || !memchr(bare.text, '|', bare.length))
            continue;
        all_open = bare.text[0] == '|';
        all_close &= bare.text[bare.length - 1] == '|';
        /* Spaces before the bar may be a NULL that psql has padded. */
        all_padded &= starts_with(line, "| ");
    } while (all_open && ++seen < MOST_LEADING_LINES && source_line(from, &line));
    from->next = start;
    if (!all_open || (!all_close && !has_rule))
        return BARS_BETWEEN;
    return has_rule || all_padded ? BARS_AROUND : BARS_IN_DOUBT;
}
