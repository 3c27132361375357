#include "base/secrets.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

/* A key has 32 digits. One that has lost a digit or two is nearly as good, and a quotation that
 * is cut short may end in any part of one. */
enum { FEWEST_KEY_DIGITS = 30, FEWEST_CUT_DIGITS = 4, STARS = 3 };

/* Whether the text before `at` ends in `ending`, which is in lower case. */
static bool follows(const char *text, const char *at, const char *ending)
{
    size_t length = strlen(ending);
    if ((size_t)(at - text) < length)
        return false;
    for (at -= length; *ending; at++, ending++)
        if (*at != *ending && !(*at >= 'A' && *at <= 'Z' && *at - 'A' + 'a' == *ending))
            return false;
    return true;
}

static bool is_in_word(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '-';
}

/* The digits of a key at `at`, or 0. They are taken for a UUID where they name a folder, end a
 * longer name, or name the pool that a message is about, as in "pool '...' is low". */
static size_t key_length(const char *text, const char *at)
{
    size_t length = strspn(at, "0123456789abcdefABCDEF");
    bool is_subject = follows(text, at, "pool '") && at == text + strlen("pool '");
    size_t fewest = strncmp(at + length, "...'", 4) == 0 ? FEWEST_CUT_DIGITS : FEWEST_KEY_DIGITS;
    if (length < fewest || at[length] == '/' || is_subject)
        return 0;
    const char *word = at;
    while (word > text && is_in_word(word[-1]))
        word--;
    bool is_marked = follows(text, at, "0x") || follows(text, at, "\\x");
    return word == at || *word == '-' || is_marked ? length : 0;
}

/* An @ may well come after these, as in 10:30,al@example.com or C:\Users\al@corp. */
static bool is_in_time_or_drive(const char *text, const char *colon)
{
    if (colon[1] == '\\')
        return colon - text < 2 || !is_in_word(colon[-2]);
    return colon > text && isdigit((unsigned char)colon[-1]) &&
           strspn(colon + 1, "0123456789") == 2 && strchr(":.,;|\t+-Z", colon[3]);
}

/* USER:PASSWORD@HOST, or SCHEME://USER:PASS where that cannot be a host and its port. */
static bool is_before_password(const char *text, const char *colon)
{
    if (strncmp(colon, "://", 3) == 0 || strncmp(colon, ":PASSWORD@", 10) == 0)
        return false;
    const char *user = colon;
    while (user > text && !strchr(":/[ ", user[-1]))
        user--;
    bool has_scheme = follows(text, user, "://");
    if (colon[strcspn(colon, "@ ")] == '@')
        return has_scheme || !is_in_time_or_drive(text, colon);
    size_t digits = strspn(colon + 1, "0123456789");
    return has_scheme && !(digits && strchr("/,?:;)' ", colon[1 + digits]));
}

/* As in libpq's and ODBC's connection strings. */
static bool sets_password(const char *text, const char *equals)
{
    static const char *const names[] = {"password", "passphrase", "pwd", "secret", "token"};
    while (equals > text && equals[-1] == ' ')
        equals--;
    for (size_t i = 0; i < sizeof names / sizeof names[0]; i++)
        if (follows(text, equals, names[i]))
            return true;
    return false;
}

static bool starts_password(const char *text, const char *at)
{
    return at > text && ((at[-1] == ':' && is_before_password(text, at - 1)) ||
                         (at[-1] == '=' && sets_password(text, at - 1)));
}

/* A password may hold any character, so it runs to a quote that ends a word, past any @ that may
 * start a host. */
static size_t password_length(const char *at)
{
    const char *end = at;
    for (const char *next = at; *next; next++)
        end = *next == '@' && next[1] != '\'' ? next : end;
    for (; *end; end++)
        if (*end == '\'' && end[-1] != '\\' && strchr(" ", end[1 + strspn(end + 1, ":;,.)")]))
            break;
    return (size_t)(end - at);
}

char *find_secret(char *text)
{
    for (char *at = text; *at; at++)
        if (starts_password(text, at) || key_length(text, at))
            return at;
    return NULL;
}

void hide_secrets(char *message)
{
    for (char *at = message; *at; at++) {
        size_t length =
            starts_password(message, at) ? password_length(at) : key_length(message, at);
        size_t stars = length < STARS ? length : STARS;
        if (length) {
            memset(at, '*', stars);
            memmove(at + stars, at + length, strlen(at + length) + 1);
        }
    }
}
