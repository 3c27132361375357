#include "code/mangled.h"

#include "base/bytes.h"
#include "text/utf8.h"

static const char digits[] = "0123456789";

static char next_plain(const char *text, size_t length, size_t *at)
{
    uint32_t one = next_character(text, length, at);
    if ((one >= 0x2010 && one <= 0x2015) || one == 0x2212 || one == 0xFE63 || one == 0x30FC)
        return '-';
    bool is_kept =
        one > ' ' && one <= 'z' && (is_letter_or_digit((char)one) || strchr("-+.,/:#", (int)one));
    return (char)(is_kept ? upper_case((char)one) : ' ');
}

outline outline_of(const char *text, size_t length)
{
    outline out;
    size_t count = 0, end = 0;
    for (size_t at = 0; at < length;) {
        char one = next_plain(text, length, &at);
        bool may_end = is_letter_or_digit(one) || one == '#';
        if (count < sizeof out.text - 1 && (count || one != ' '))
            out.text[count++] = one;
        else if (may_end)
            return (outline){""};
        end = may_end ? count : end;
    }
    out.text[end] = '\0';
    return out;
}

static bool is_among(char one, const char *set, size_t size)
{
    char class = (char)(one >= '0' && one <= '9' ? 'd' : one >= 'A' ? 'a' : one);
    return one && (memchr(set, one, size) || memchr(set, class, size));
}

/* Matches all of `text` with a regular expression that has only [sets], ? * and +. In it, d is a
 * digit, a is a letter, and a point is itself. */
static bool matches(const char *text, const char *shape) /* NOLINT(misc-no-recursion) */
{
    if (!*shape)
        return !*text;
    bool is_set = *shape == '[';
    const char *set = shape + is_set;
    size_t size = is_set ? strcspn(set, "]") : 1;
    const char *rest = set + size + is_set;
    bool may_lack = *rest == '?' || *rest == '*', may_repeat = *rest == '+' || *rest == '*';
    rest += may_lack || may_repeat;
    if (may_lack && matches(text, rest))
        return true;
    while (is_among(*text++, set, size)) {
        if (matches(text, rest))
            return true;
        if (!may_repeat)
            break;
    }
    return false;
}

size_t before_zero_fraction(const char *plain)
{
    return matches(plain, "[-+,/:# ad]*d.0+") ? strcspn(plain, ".") : strlen(plain);
}

static bool has_one_point(const idmint_code_format *format)
{
    const char *point = strchr(format->model, '.');
    return point && !strchr(point + 1, '.');
}

static bool has_delimiter_at_point(const idmint_code_format *format, const char *plain)
{
    size_t after = strlen(strchr(plain, '.') + 1), count = format->place_count;
    return after < count &&
           format->places[count - after].at > format->places[count - after - 1].at + 1;
}

/* Whether a code can be a number. An E after the first place can start an exponent. */
static bool may_be_number(const idmint_code_format *format, bool *has_exponent)
{
    *has_exponent = false;
    for (uint32_t i = 0; i < format->place_count; i++) {
        const code_place *place = &format->places[i];
        char fixed = upper_case(format->model[place->at]);
        if (place->symbols ? place->symbols->index_of['E'] != NOT_A_SYMBOL : fixed == 'E' && i)
            *has_exponent = true;
        else if (!place->symbols && fixed > '9')
            return *has_exponent = false;
    }
    return true;
}

bool is_sure_integer(const idmint_code_format *format, const char *plain)
{
    size_t end = strspn(plain, digits), start = strspn(plain, "0");
    if (!end || end != before_zero_fraction(plain))
        return false;
    bool has_exponent;
    may_be_number(format, &has_exponent);
    if (((plain[end] || has_exponent) && end - start > FLOAT_DIGITS) || matches(plain, "dd?d?.000"))
        return false;
    while (end > start && plain[end - 1] == '0')
        end--;
    /* 12000 is also what becomes of the code 0012E3. */
    return !has_exponent || end - start + 2 > format->place_count;
}

/* A code that prints a date is so often one that the rarer ways to show it count too. */
static bool is_any_date(const char *plain)
{
    return matches(plain, "dd?[-./][ad][ad]?a?[-./]ddd?d?") ||
           matches(plain, "[12]ddd[-./]dd?[-./]dd?") ||
           matches(plain, "[-./ad]+[ T]dd?:dd[-+.: ad]*");
}

/* A spreadsheet takes 01-02-03 or 03-1945 for a date, but not 010203. */
static bool is_date(const idmint_code_format *format, const char *plain)
{
    char pattern[IDMINT_CODE_SIZE];
    *(char *)put_bytes(pattern, format->model, format->length - format->check.width) = '\0';
    return matches(pattern, "[d#]+[-./][-./d#]+") &&
           (matches(plain, "dd?[-./]dd?[-./]dddd") || matches(plain, "[12]ddd-dd-dd") ||
            matches(plain, "dd?-aaa") || matches(plain, "aaa-dd") ||
            (format->date_count && is_any_date(plain)));
}

static bool is_fraction(const idmint_code_format *format, const char *plain)
{
    bool is_number = matches(plain, "[d ]*.d+");
    if (plain[before_zero_fraction(plain)])
        return is_number || !has_delimiter_at_point(format, plain);
    bool is_grouped = matches(plain, "ddd.ddd") || matches(plain, "[123456789]d?.ddd");
    return is_number && !has_delimiter_at_point(format, plain) &&
           (!is_grouped || has_one_point(format));
}

const char *other_meaning(const idmint_code_format *format, const char *plain, const char *code)
{
    if (strcmp(plain, outline_of(code, format->length).text) == 0)
        return NULL;
    if (matches(plain, "-[d.][d. ]*") || matches(plain, "-[d.]+E-?d+"))
        return "a number with a minus sign";
    if (matches(plain, "d*.d+E-?d+") || matches(plain, "dE-d+"))
        return "a number in scientific notation";
    if (is_fraction(format, plain))
        return "a number with a fraction";
    return is_date(format, plain) ? "a date" : NULL;
}

const char *lost_form(const idmint_code_format *format, const char *plain)
{
    bool has_exponent;
    if (!may_be_number(format, &has_exponent))
        return NULL;
    size_t count = 0, places = format->place_count;
    for (const char *one = plain; *one; one++)
        count += is_letter_or_digit(*one);
    if (is_sure_integer(format, plain)) {
        if (has_one_point(format) && strspn(plain + strspn(plain, "0"), digits) <= places)
            return "a number that has lost its point";
        return strchr(plain, '.') && count == places && has_delimiter_at_point(format, plain)
                   ? "a number with a fraction"
                   : NULL;
    }
    if (matches(plain, "d+") || matches(plain, "[-+]?[d.,]*dE[-+]?d+"))
        return "a number from scientific notation";
    if ((matches(plain, "-d+") && format->model[0] != '-') ||
        (matches(plain, "[d ]+") && count > places))
        return NULL;
    if (matches(plain, "[-+]?[d., ]*d"))
        return "a number with a fraction, a sign or groups";
    if (matches(plain, "#+") || matches(plain, "INF") || matches(plain, "INFINITY"))
        return "a number that was too large";
    return is_date(format, plain) ? "a date" : NULL;
}
