#include "reader/skipped.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_FOOTER = 63 };

static bool is_made_of(slice line, const char *characters)
{
    for (size_t i = 0; i < line.length; i++)
        if (!line.text[i] || !strchr(characters, line.text[i]))
            return false;
    return true;
}

static bool is_code_fence(slice line)
{
    return starts_with(line, "```") && is_made_of(line, "`abcdefghijklmnopqrstuvwxyz");
}

/* In a form, # is a number, and ~ a time or duration. */
static bool has_form(slice line, const char *form, uint64_t *number)
{
    const char *next = line.text, *end = next + line.length;
    for (*number = 0; *form; form++) {
        const char *start = next;
        if (*form == '#')
            for (; next < end && isdigit((unsigned char)*next); next++)
                *number = *number * 10 + (uint64_t)(*next - '0');
        else if (*form == '~')
            /* A comma is left out, since a column could follow it. */
            while (next < end && *next && strchr("0123456789.:+-TZ", *next))
                next++;
        else
            next += next < end && *next == *form;
        if (next == start)
            return false;
    }
    return next == end;
}

/* Only the clients' own wordings, and whole: "(922840 old)" is a value with a remark. */
static skipped_kind kind_of_footer(slice line, uint64_t *rows)
{
    static const char *const counts[] = {
        /* psql, and SQL Server's clients */
        "(# rows)", "(# row)", "(# rows affected)", "(# row affected)", "(# row(s) affected)",
        /* SQL*Plus, and Db2 */
        "# rows selected.", "# row selected.", "no rows selected", "# record(s) selected.",
        /* mysql */
        "Empty set", "Empty set (~ sec)"};
    static const char *const remarks[] = {
        "Completion time: ~", "Elapsed: ~",         "SQL> spool off",
        "SQL> SPOOL OFF",     "Time: ~ ms",         "Time: ~,~ ms",
        "Time: ~ ms (~)",     "Time: ~,~ ms (~,~)", "Run Time: real ~ user ~ sys ~"};
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++)
        if (has_form(line, counts[i], rows))
            return SKIPPED_ROW_COUNT;
    for (size_t i = 0; i < sizeof remarks / sizeof *remarks; i++)
        if (has_form(line, remarks[i], rows))
            return SKIPPED_REMARK;
    /* After these words, mysql may give warnings, minutes and seconds. */
    const char *words = memmem(line.text, line.length, " in set", strlen(" in set"));
    slice start = {line.text, words ? (size_t)(words - line.text) : 0};
    return has_form(start, "# rows", rows) || has_form(start, "# row", rows) ? SKIPPED_ROW_COUNT
                                                                             : NOT_SKIPPED;
}

skipped_kind kind_of_line(const reader_request *request, slice line, uint64_t *rows)
{
    line = trimmed(line);
    if (is_made_of(line, ",; \t"))
        return SKIPPED_EMPTY;
    if (request->has_comments && line.text[0] == '#')
        return SKIPPED_COMMENT;
    if (is_code_fence(line) || (is_made_of(line, "-=+|:,; \t") &&
                                (memchr(line.text, '-', line.length) || line.text[0] == '=')))
        return SKIPPED_RULE;
    /* This spares nearly every row of values the comparisons. */
    bool has_words =
        line.length <= LONGEST_FOOTER && memchr(line.text, ' ', line.length) &&
        (!isdigit((unsigned char)line.text[0]) || memmem(line.text, line.length, " r", 2));
    return has_words ? kind_of_footer(line, rows) : NOT_SKIPPED;
}

void skipped_add(skipped_lines skipped[SKIPPED_KINDS], skipped_kind kind, uint64_t line, slice text)
{
    if (skipped[kind].count++)
        return;
    text = trimmed(text);
    skipped[kind].first_line = line;
    skipped[kind].first_text = shown(text.text, text.length);
}

void skipped_report(const skipped_lines skipped[SKIPPED_KINDS], const char *file_name)
{
    static const struct {
        const char *noun;
        bool shows_text;
    } kinds[SKIPPED_KINDS] = {
        [SKIPPED_ON_REQUEST] = {"leading line", true},
        [SKIPPED_HEADER] = {"header", true},
        [SKIPPED_RULE] = {"rule", false},
        [SKIPPED_NULL] = {"NULL", false},
        [SKIPPED_EMPTY] = {"empty line", false},
        [SKIPPED_COMMENT] = {"comment", false},
        [SKIPPED_ROW_COUNT] = {"row count", true},
        [SKIPPED_REMARK] = {"client's remark", true},
    };
    char list[SKIPPED_KINDS * 200] = "";
    size_t length = 0;
    for (int kind = 0; kind < SKIPPED_KINDS; kind++) {
        const skipped_lines *lines = &skipped[kind];
        if (!lines->count)
            continue;
        bool several = lines->count > 1;
        length += (size_t)sprintf(list + length, "%s%" PRIu64 " %s%s (%sline %" PRIu64,
                                  length ? ", " : "", lines->count, kinds[kind].noun,
                                  several ? "s" : "", several ? "from " : "", lines->first_line);
        if (kinds[kind].shows_text)
            length += (size_t)sprintf(list + length, ": '%s'", lines->first_text.text);
        length += (size_t)sprintf(list + length, ")");
    }
    if (length)
        report_note("%s: skipped %s", file_name, list);
}
