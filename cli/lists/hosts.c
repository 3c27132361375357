#include "lists/hosts.h"

#include "base/array.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_HOSTS = 1000000, LONGEST_NAME = 255 };

/* Any word can be a host's name, so only the usual headings count as headings. */
static appearance judge_name(const char *text, size_t length, const void *context)
{
    static const char *const headings[] = {"host",       "hosts",     "hostname",
                                           "hostnames",  "host_name", "host name",
                                           "host names", "name",      "fqdn"};
    (void)context;
    for (size_t i = 0; i < sizeof headings / sizeof headings[0]; i++)
        if (strcasecmp(text, headings[i]) == 0)
            return LOOKS_LIKE_LABEL;
    return memchr(text, ' ', length) ? LOOKS_DOUBTFUL : LOOKS_LIKE_VALUE;
}

/* Anything else would be hashed into a code that no machine has. */
static bool is_name(const reader_field *field)
{
    const char *allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_";
    return field->length <= LONGEST_NAME && strspn(field->text, allowed) == field->length;
}

static bool add_host(fleet *all, const host *added)
{
    host *place = list_append(all);
    if (place)
        *place = *added;
    return place;
}

/* Gives false if the list could not be held. A bad name is only a fault of its line. */
static bool read_hosts(reader *input, const idmint_layout *layout, fleet *all)
{
    for (const reader_field *row; (row = reader_next(input));) {
        host next = {.line = reader_line(input)};
        if (!is_name(row) ||
            idmint_host_code(layout, row->text, next.code, CODE_SIZE, NULL) != IDMINT_OK) {
            reader_fault(input,
                         "'%.80s' is not a host name, which has up to %d ASCII letters, digits, "
                         "dots, hyphens and underscores",
                         row->text, LONGEST_NAME);
            continue;
        }
        if (all->count == MOST_HOSTS) {
            reader_fault(input, "a list may hold at most %d hosts", MOST_HOSTS);
            return false;
        }
        next.name = strdup(row->text);
        if (!next.name || !add_host(all, &next)) {
            free(next.name);
            reader_fault(input, "out of memory");
            return false;
        }
    }
    return true;
}

int read_fleet(fleet *all, const idmint_layout *layout, const char *path)
{
    const reader_request request = {
        .path = path, .columns = {{"--column", column_text, judge_name}}, .has_comments = true};
    reader *input;
    int status = reader_open(&input, &request);
    if (status != EXIT_DONE)
        return status;
    bool is_held = read_hosts(input, layout, all);
    all->lacks_lines = reader_close(input) != EXIT_DONE;
    return is_held ? EXIT_DONE : EXIT_FAILED;
}

void free_fleet(fleet *all)
{
    for (size_t i = 0; i < all->count; i++)
        free(all->items[i].name);
    free(all->items);
}
