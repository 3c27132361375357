#include "store/sqlite/defaults.h"

#include "base/bytes.h"

#include <string.h>

#define SPACES " \t\n\f\r"

typedef struct {
    const char *start, *end;
} token;

static const char *past(const char *text, const char *mark)
{
    const char *found = strstr(text, mark);
    return found ? found + strlen(mark) : text + strlen(text);
}

static bool is_in_word(unsigned char c)
{
    return c == '_' || c >= 0x80 || is_letter_or_digit((char)c);
}

/* Empty at the end. A doubled quote makes two tokens of one, which does no harm here. */
static token token_at(const char *text)
{
    for (text += strspn(text, SPACES); !strncmp(text, "--", 2) || !strncmp(text, "/*", 2);
         text += strspn(text, SPACES))
        text = past(text + 2, *text == '-' ? "\n" : "*/");
    if (*text && strchr("'\"`[", *text))
        return (token){text, past(text + 1, *text == '[' ? "]" : (char[]){*text, '\0'})};
    const char *end = text;
    while (is_in_word((unsigned char)*end))
        end++;
    return (token){text, end == text && *text ? end + 1 : end};
}

/* `words` has a space before and after each, and is in lower case. */
static bool is_among(token found, const char *words)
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

/* Where the call ends, or NULL if this is no draw from the pool. */
static const char *end_of_draw(token name, const char *pool)
{
    token open = token_at(name.end), argument = token_at(open.end), next = token_at(argument.end);
    size_t length = strlen(pool);
    if (!is_among(name, " idmint_draw idmint_draw_code ") || *open.start != '(' ||
        *argument.start != '\'' || (size_t)(argument.end - argument.start) != length + 2 ||
        memcmp(argument.start + 1, pool, length) != 0 || !is_among(next, " , ) "))
        return NULL;
    while (*next.start && *next.start != ')')
        next = token_at(next.end);
    return next.end;
}

static bool is_predictable(token found)
{
    return *found.start == '\'' || (*found.start >= '0' && *found.start <= '9') ||
           is_among(found, " ( ) , | + - * cast as text int integer bigint printf format concat "
                           "substr substring replace upper lower hex coalesce ifnull date strftime "
                           "idmint_code idmint_hide ");
}

bool find_default_draw(const char *expression, const char *pool, default_draw *out)
{
    *out = (default_draw){.is_predictable = true};
    for (token each = token_at(expression); *each.start; each = token_at(each.end)) {
        const char *end = out->start ? NULL : end_of_draw(each, pool);
        if (end) {
            out->start = each.start;
            out->end = each.end = end;
        } else if (!is_predictable(each)) {
            out->is_predictable = false;
        }
    }
    return out->start;
}
