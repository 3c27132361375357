#include "store/sqlite/defaults.h"

#include "base/bytes.h"

#include <string.h>

#define SPACES " \t\n\f\r"

static const char *past(const char *text, const char *mark)
{
    const char *found = strstr(text, mark);
    return found ? found + strlen(mark) : text + strlen(text);
}

static bool is_in_word(unsigned char c)
{
    return c == '_' || c >= 0x80 || is_letter_or_digit((char)c);
}

/* Empty at the end. */
static sql_token token_at(const char *text)
{
    for (text += strspn(text, SPACES); !strncmp(text, "--", 2) || !strncmp(text, "/*", 2);
         text += strspn(text, SPACES))
        text = past(text + 2, *text == '-' ? "\n" : "*/");
    const char *end = text;
    if (*text && strchr("'\"`[", *text)) {
        do
            end = past(end + 1, *text == '[' ? "]" : (char[]){*text, '\0'});
        while (*end == *text); /* a doubled quote */
        return (sql_token){text, end};
    }
    while (is_in_word((unsigned char)*end))
        end++;
    return (sql_token){text, end == text && *text ? end + 1 : end};
}

/* `words` has a space before and after each, and is in lower case. */
static bool is_among(sql_token found, const char *words)
{
    char word[32] = " ";
    size_t quotes = *found.start && strchr("\"`[", *found.start), length = 1;
    for (const char *c = found.start + quotes; c < found.end - quotes; c++) {
        if (length == sizeof word - 2 || *c == ' ')
            return false;
        word[length++] = lower_case(*c);
    }
    word[length] = ' ';
    return strstr(words, word);
}

static void read_scope(sql_token scope, default_draw *out)
{
    if (is_among(scope, " new ") && *token_at(scope.end).start == '.')
        scope = token_at(token_at(scope.end).end);
    out->has_computed_scope = !is_among(token_at(scope.end), " , ) ");
    if (!is_among(scope, " null "))
        out->scope = scope;
}

/* False if this is no draw from the pool. */
static bool read_draw(sql_token name, const char *pool, default_draw *out)
{
    sql_token open = token_at(name.end), argument = token_at(open.end);
    sql_token next = token_at(argument.end);
    size_t length = strlen(pool);
    if (!is_among(name, " idmint_draw idmint_draw_code ") || *open.start != '(' ||
        *argument.start != '\'' || (size_t)(argument.end - argument.start) != length + 2 ||
        memcmp(argument.start + 1, pool, length) != 0 || !is_among(next, " , ) "))
        return false;
    if (*next.start == ',')
        read_scope(token_at(next.end), out);
    for (int depth = 1; *next.start; next = token_at(next.end))
        if ((depth += (*next.start == '(') - (*next.start == ')')) == 0)
            break;
    out->start = name.start;
    out->end = next.end;
    return true;
}

static void read_update(sql_token update, const char *pool, default_draw *out)
{
    sql_token table = token_at(update.end), set = token_at(table.end), column = token_at(set.end);
    sql_token equals = token_at(column.end);
    default_draw draw = {.table = table, .column = column};
    if (is_among(set, " set ") && read_draw(token_at(equals.end), pool, &draw) &&
        is_among(token_at(draw.end), " where "))
        *out = draw;
}

static bool is_predictable(sql_token found)
{
    return *found.start == '\'' || (*found.start >= '0' && *found.start <= '9') ||
           is_among(found, " ( ) , | + - * cast as text int integer bigint printf format concat "
                           "substr substring replace upper lower hex coalesce ifnull date strftime "
                           "idmint_code idmint_hide ");
}

bool find_default_draw(const char *sql, const char *pool, default_draw *out)
{
    *out = (default_draw){.is_predictable = true};
    for (sql_token each = token_at(sql); *each.start; each = token_at(each.end)) {
        if (!out->start && is_among(each, " update "))
            read_update(each, pool, out);
        if (!out->start && read_draw(each, pool, out))
            each.end = out->end;
        else if (!is_predictable(each))
            out->is_predictable = false;
    }
    return out->start;
}
