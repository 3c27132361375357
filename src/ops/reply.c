#include "ops/reply.h"

#include "base/instant.h"
#include "os/os.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void wiped_free(char *bytes, size_t size)
{
    if (bytes)
        os_wipe(bytes, size);
    free(bytes);
}

bool wiped_append(void *buffer, const char *bytes, size_t size)
{
    wiped_buffer *out = buffer;
    if (size >= out->room - out->size) {
        /* Not realloc, which would leave a copy behind. */
        size_t room = 2 * out->size + size + 256;
        char *moved = malloc(room);
        if (!moved) {
            out->lacks_memory = true;
            return false;
        }
        if (out->bytes)
            memcpy(moved, out->bytes, out->size);
        wiped_free(out->bytes, out->size);
        out->bytes = moved;
        out->room = room;
    }
    memcpy(out->bytes + out->size, bytes, size);
    out->size += size;
    out->bytes[out->size] = '\0';
    return true;
}

static void append(wiped_buffer *out, const char *text)
{
    wiped_append(out, text, strlen(text));
}

void reply_end(wiped_buffer *out, char bracket)
{
    wiped_append(out, &bracket, 1);
}

void reply_literal(wiped_buffer *out, const char *name, const char *json)
{
    if (out->size && !strchr("{[", out->bytes[out->size - 1]))
        append(out, ",");
    if (name) {
        append(out, "\"");
        append(out, name);
        append(out, "\":");
    }
    append(out, json);
}

void reply_text(wiped_buffer *out, const char *name, const char *text)
{
    reply_literal(out, name, text ? "\"" : "null");
    if (!text)
        return;
    for (; *text; text++) {
        char escaped[8];
        if ((unsigned char)*text < ' ' || *text == '"' || *text == '\\')
            wiped_append(out, escaped, (size_t)snprintf(escaped, sizeof escaped, "\\u%04X", *text));
        else
            wiped_append(out, text, 1);
    }
    append(out, "\"");
}

void reply_flag(wiped_buffer *out, const char *name, bool value)
{
    reply_literal(out, name, value ? "true" : "false");
}

void reply_integer(wiped_buffer *out, const char *name, int64_t value)
{
    char text[24];
    snprintf(text, sizeof text, "\"%" PRId64 "\"", value);
    reply_literal(out, name, text);
}

void reply_count(wiped_buffer *out, const char *name, uint64_t value)
{
    char text[24];
    snprintf(text, sizeof text, "\"%" PRIu64 "\"", value);
    reply_literal(out, name, text);
}

void reply_real(wiped_buffer *out, const char *name, double value)
{
    char local[48], text[sizeof local + 4];
    snprintf(local, sizeof local, "%.17g", value);
    /* The program's locale chooses the decimal point. */
    size_t whole = strspn(local, "-0123456789");
    const char *rest = local + whole + strcspn(local + whole, "0123456789e");
    snprintf(text, sizeof text, "%.*s.%s%s", (int)whole, local, *rest && *rest != 'e' ? "" : "0",
             rest);
    reply_literal(out, name, isfinite(value) ? text : "null");
}

void reply_time(wiped_buffer *out, const char *name, const idmint_instant *time)
{
    reply_text(out, name, time ? instant_text_of(*time).text : NULL);
}
