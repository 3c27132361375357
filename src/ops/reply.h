/* Writing JSON into memory that is wiped, since it may hold a key. The command reads it in place,
 * and counts on there being no spaces between tokens, and no escape but \u00XX. */
#ifndef IDMINT_OPS_REPLY_H
#define IDMINT_OPS_REPLY_H

#include <idmint.h>

/* All zeros is empty. A NUL follows any bytes. */
typedef struct {
    char *bytes;
    size_t size, room;
    bool lacks_memory;
} wiped_buffer;

/* It is an idmint_write_function. */
bool wiped_append(void *buffer, const char *bytes, size_t size);
void wiped_free(char *bytes, size_t size);

/* Each adds a member, or with a NULL name an item of an array. */
void reply_literal(wiped_buffer *out, const char *name, const char *json);
void reply_text(wiped_buffer *out, const char *name, const char *text); /* NULL is null */
void reply_flag(wiped_buffer *out, const char *name, bool value);
void reply_integer(wiped_buffer *out, const char *name, int64_t value);
void reply_count(wiped_buffer *out, const char *name, uint64_t value);
void reply_real(wiped_buffer *out, const char *name, double value);
void reply_time(wiped_buffer *out, const char *name, const idmint_instant *time); /* or null */
/* Ends what began with the literal "{" or "[". */
void reply_end(wiped_buffer *out, char bracket);

#endif
