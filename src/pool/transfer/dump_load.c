/* From bytes to a JSON document. Jansson sets no limits, and takes up to 80 bytes of memory for a
 * byte of text, so the text is looked over on its way in. */
#include "pool/transfer/dump.h"

#include "base/error.h"
#include "base/minmax.h"
#include "os/os.h"

#include <errno.h>
#include <string.h>

enum {
    LONGEST_GAP = 1 << 16, /* from one quote to the next */
    /* The strings of a list, with 100 numbers each, have more bytes than this. */
    BYTES_FOR_AN_ITEM = 100,
    SPARE_ITEMS = 4096, /* for the ranges and the other members */
    ITEMS_FOR_A_SCOPE = 24,
};

typedef struct {
    idmint_read_function *read;
    void *context;
    idmint_status status;
    idmint_error *error;
    uint64_t bytes, items, scopes, gap;
    size_t matched; /* of the name of a scope's first member */
    bool in_string, after_backslash;
    size_t next, end;
    char text[4096];
} origin;

static void count_items(origin *from, char next)
{
    static const char member[] = "\"scope\"";
    from->matched = next == member[from->matched] ? from->matched + 1 : next == '"';
    if (!member[from->matched]) {
        from->scopes++;
        from->matched = 0;
    }
    from->items += !from->in_string && (next == ',' || next == '[' || next == '{');
    from->in_string ^= next == '"' && !from->after_backslash;
    from->after_backslash = next == '\\' && !from->after_backslash;
}

static idmint_status refill(origin *from)
{
    size_t count = from->read(from->context, from->text, sizeof from->text);
    if (count > sizeof from->text)
        return fail(from->error, IDMINT_SYSTEM, "the dump could not be read");
    from->next = 0;
    from->end = count;
    from->bytes += count;
    for (size_t i = 0; i < count; i++)
        count_items(from, from->text[i]);
    if (from->bytes > IDMINT_LARGEST_DUMP)
        return fail(from->error, IDMINT_OUT_OF_RANGE, "a dump may have at most %d GiB",
                    (int)(IDMINT_LARGEST_DUMP >> 30));
    if (from->items > SPARE_ITEMS + from->bytes / BYTES_FOR_AN_ITEM +
                          smaller(from->scopes, IDMINT_MOST_DUMPED_SCOPES) * ITEMS_FOR_A_SCOPE)
        return fail(from->error, IDMINT_DAMAGED,
                    "this is not a pool's dump: it has too many items for its size");
    return IDMINT_OK;
}

/* When an allocation fails, Jansson reports bad syntax or just drops a character. Only errno tells,
 * until the next number clears it; so each piece ends at a quote, and errno is read in between. */
static size_t next_piece(void *out, size_t size, void *context)
{
    origin *from = context;
    if (from->status == IDMINT_OK && errno == ENOMEM)
        from->status = fail_memory(from->error);
    if (from->status == IDMINT_OK && from->gap > LONGEST_GAP)
        from->status = fail(from->error, IDMINT_DAMAGED,
                            "this is not a pool's dump: it has a string or a gap of over %d KiB",
                            LONGEST_GAP >> 10);
    if (from->status == IDMINT_OK && from->next == from->end)
        from->status = refill(from);
    if (from->status != IDMINT_OK)
        return SIZE_MAX;
    size_t count = from->end - from->next < size ? from->end - from->next : size;
    const char *piece = from->text + from->next, *quote = memchr(piece, '"', count);
    if (quote)
        count = (size_t)(quote + 1 - piece);
    memcpy(out, piece, count);
    from->gap = quote ? 0 : from->gap + count;
    from->next += count;
    errno = 0;
    return count;
}

/* Jansson's messages end by quoting the text. */
static int length_before_quote(const char *message)
{
    const char *quote = strstr(message, " near ");
    return (int)(quote ? (size_t)(quote - message) : strlen(message));
}

static idmint_status explain(const json_error_t *problem, idmint_error *error)
{
    if (!problem->text[0] || json_error_code(problem) == json_error_out_of_memory)
        return fail_memory(error);
    if (json_error_code(problem) == json_error_premature_end_of_input)
        return fail(error, IDMINT_DAMAGED, "the dump is empty or cut short, at line %d",
                    problem->line);
    return fail(error, IDMINT_DAMAGED, "the dump is not valid JSON at line %d, column %d: %.*s",
                problem->line, problem->column, length_before_quote(problem->text), problem->text);
}

idmint_status dump_load(idmint_read_function *read, void *context, json_t **document,
                        idmint_error *error)
{
    origin from = {.read = read, .context = context, .error = error};
    json_error_t problem;
    errno = 0;
    *document = json_load_callback(next_piece, &from, JSON_REJECT_DUPLICATES, &problem);
    os_wipe(from.text, sizeof from.text);
    if (from.status != IDMINT_OK)
        return from.status;
    if (errno == ENOMEM)
        return fail_memory(error);
    return *document ? IDMINT_OK : explain(&problem, error);
}
