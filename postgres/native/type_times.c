#include "type_times.h"

#include "packed_id.h"

#include <nodes/nodeFuncs.h>
#include <nodes/supportnodes.h>

enum { LONGEST_TIME = 64 };

/* In a shape, 9 is a digit, 8 a digit or nothing, and - any of - / and the dot. Gives the rest of
 * the text, or NULL. */
static const char *after_shape(const char *shape, const char *text)
{
    for (; *shape; shape++) {
        bool fits = *shape == '9' || *shape == '8' ? *text >= '0' && *text <= '9'
                    : *shape == '-'                ? *text && strchr("-/.", *text)
                                                   : *text == *shape;
        if (!fits && *shape != '8')
            return NULL;
        text += fits;
    }
    return text;
}

/* It need not be a day of the calendar: 2026-02-30 is no more meant as an ID than 2026-02-28. */
static bool has_shape_of_time(const char *text)
{
    static const char *const shapes[] = {"9999-98-98", "98-98-9988", "9999-98",
                                         "98-9999",    "98:99",      "98:99:99"};
    text += strspn(text, " \t\r\n");
    for (size_t i = 0; i < lengthof(shapes); i++) {
        const char *rest = after_shape(shapes[i], text);
        if (rest && (strchr(" \t\r\n", *rest) || after_shape("T99:", rest)))
            return true;
    }
    return false;
}

static bool starts_with_year(const char *text)
{
    return after_shape("9999", text) &&
           (strncmp(text, "19", 2) == 0 || strncmp(text, "20", 2) == 0);
}

static bool is_month(const char *word, size_t length)
{
    static const char *const months[] = {"january",   "february", "march",    "april",
                                         "may",       "june",     "july",     "august",
                                         "september", "october",  "november", "december"};
    for (size_t i = 0; i < lengthof(months); i++)
        if ((length == 3 || length == strlen(months[i])) &&
            pg_strncasecmp(word, months[i], length) == 0)
            return true;
    return false;
}

/* As in 20-Dec-2026, or JavaScript's Sun Dec 20 2026 10:00:00 GMT+0000. */
static bool names_month_and_year(char *text)
{
    bool has_month = false, has_year = false;
    char *position;
    for (const char *word = strtok_r(text, " ,-/.", &position); word;
         word = strtok_r(NULL, " ,-/.", &position)) {
        size_t length = strlen(word);
        has_month |= is_month(word, length);
        has_year |= length == 4 && starts_with_year(word);
        /* An ID's groups mix letters with digits, and may spell a month by chance. */
        if (!strpbrk(word, ":+") && strpbrk(word, "0123456789") &&
            strspn(word, "0123456789") < length)
            return false;
    }
    return has_month && has_year;
}

bool is_written_time(const char *text, size_t length)
{
    if (length > LONGEST_TIME)
        return false;
    char copy[LONGEST_TIME + 1];
    memcpy(copy, text, length);
    copy[length] = '\0';
    return has_shape_of_time(copy) || names_month_and_year(copy);
}

/* 20261220 and YESTERDAY are valid IDs of some layout, so only their use gives them away. Beside a
 * column whose IDs have another length, so is any number, such as a year or Unix time. */
static bool is_bare_time(const char *id, int32 column_length)
{
    static const char *const words[] = {"NOW",      "TODAY", "YESTERDAY",
                                        "TOMORROW", "EPOCH", "INFINITY"};
    size_t length = strlen(id);
    if (column_length == (int32)length)
        return false;
    if (strspn(id, "0123456789") == length)
        return length >= 4 && *id != '0' &&
               (column_length >= 0 || (length == 8 && starts_with_year(id)));
    for (size_t i = 0; i < lengthof(words); i++)
        if (strcmp(id, words[i]) == 0)
            return true;
    return false;
}

static void refuse_bare_time(const Node *operand, const Node *other)
{
    if (!IsA(operand, Const) || IsA(other, Const) || ((const Const *)operand)->constisnull)
        return;
    char id[PACKED_LENGTH + 1];
    id[unpack_id(packed_id_of(((const Const *)operand)->constvalue), id)] = '\0';
    if (is_bare_time(id, exprTypmod(other)))
        ereport(ERROR, errcode(ERRCODE_INVALID_TEXT_REPRESENTATION),
                errmsg("cannot compare IDs with '%s', which looks like a date or a time", id),
                errhint(TIME_HINT));
}

/* The planner shows this each use of <, <=, > and >=, with its constants worked out. */
SQL_FUNCTION(sql_inspect_comparison)
{
    const Node *request = (const Node *)PG_GETARG_POINTER(0);
    if (IsA(request, SupportRequestSimplify)) {
        const List *operands = ((const SupportRequestSimplify *)request)->fcall->args;
        refuse_bare_time(linitial(operands), lsecond(operands));
        refuse_bare_time(lsecond(operands), linitial(operands));
    }
    PG_RETURN_POINTER(NULL);
}
