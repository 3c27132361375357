#include "reader/skipped.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool is_made_of(span line, const char *characters)
{
    for (size_t i = 0; i < line.length; i++)
        if (!line.text[i] || !strchr(characters, line.text[i]))
            return false;
    return true;
}

static bool is_code_fence(span line)
{
    return starts_with(line, "```") && is_made_of(line, "`abcdefghijklmnopqrstuvwxyz");
}

/* Only the clients' own wordings: "(922840 old)" is a value with a remark. */
static bool is_row_count(span line, uint64_t *rows)
{
    static const char *const bracketed[] = {" rows)", " row)", " rows affected)", " row affected)",
                                            " row(s) affected)"};
    static const char *const bare[] = {" rows in set", " row in set"};
    char text[64] = "", *rest;
    if (line.length >= sizeof text)
        return false;
    memcpy(text, line.text, line.length);
    bool has_bracket = text[0] == '(';
    if (!isdigit((unsigned char)text[has_bracket]))
        return false;
    *rows = strtoull(text + has_bracket, &rest, 10);
    for (size_t i = 0; has_bracket && i < sizeof bracketed / sizeof *bracketed; i++)
        if (strcmp(rest, bracketed[i]) == 0)
            return true;
    for (size_t i = 0; !has_bracket && i < sizeof bare / sizeof *bare; i++)
        if (strncmp(rest, bare[i], strlen(bare[i])) == 0)
            return true;
    return false;
}

skipped_kind kind_of_line(const reader_request *request, span line, uint64_t *rows)
{
    line = trimmed(line);
    if (is_made_of(line, ",; \t"))
        return SKIPPED_EMPTY;
    if (request->has_comments && line.text[0] == '#')
        return SKIPPED_COMMENT;
    if (is_code_fence(line) || (is_made_of(line, "-=+|:,; \t") &&
                                (memchr(line.text, '-', line.length) || line.text[0] == '=')))
        return SKIPPED_RULE;
    if (memchr(line.text, 'w', line.length) && is_row_count(line, rows))
        return SKIPPED_ROW_COUNT;
    return NOT_SKIPPED;
}

void skipped_add(skipped_lines skipped[SKIPPED_KINDS], skipped_kind kind, uint64_t line, span text)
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
