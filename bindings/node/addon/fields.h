/* The arguments and results of a call, as named values in plain memory that any thread may use. */
#ifndef IDMINT_NODE_FIELDS_H
#define IDMINT_NODE_FIELDS_H

#include <idmint.h>

typedef enum {
    FIELD_ROW, /* results are a list of objects, and this begins the next */
    FIELD_FLAG,
    FIELD_SIGNED,
    FIELD_UNSIGNED,
    FIELD_REAL, /* a double's bits */
    FIELD_DATE, /* milliseconds since 1970 */
    FIELD_TEXT,
    FIELD_BYTES,
} field_kind;

enum { FIELD_NAME_SIZE = 32 };

typedef struct {
    char name[FIELD_NAME_SIZE];
    field_kind kind;
    uint64_t number;
    char *bytes; /* a NUL follows them */
    size_t size, room;
} field;

/* All zeros is an empty list. */
typedef struct {
    field *items;
    size_t count, room;
    bool out_of_memory; /* something could not be put */
} fields;

void wipe(void *bytes, size_t size);
/* Wipes the bytes, which may hold a key or a password. */
void fields_free(fields *list);

/* A field that is absent reads as zero or NULL, which the library takes for the default. */
bool has_field(const fields *list, const char *name);
bool get_flag(const fields *list, const char *name);
int64_t get_signed(const fields *list, const char *name);
uint64_t get_unsigned(const fields *list, const char *name);
const void *get_bytes(const fields *list, const char *name);
const char *get_text(const fields *list, const char *name);
size_t get_size(const fields *list, const char *name);
/* An instant comes as the bytes of its struct. */
idmint_instant get_instant(const fields *list, const char *name);

void put_row(fields *list);
void put_flag(fields *list, const char *name, bool value);
void put_signed(fields *list, const char *name, int64_t value);
void put_unsigned(fields *list, const char *name, uint64_t value);
void put_real(fields *list, const char *name, double value);
/* It becomes a Date, rounded down to a millisecond. */
void put_instant(fields *list, const char *name, idmint_instant value);
void put_text(fields *list, const char *name, const char *text);
void put_bytes(fields *list, const char *name, const void *bytes, size_t size);
/* Gives `size` zeros to write over, or NULL. */
void *put_room(fields *list, const char *name, field_kind kind, size_t size);
/* Adds to the bytes of the last field. It is an idmint_write_function. */
bool put_more(void *list, const char *bytes, size_t size);

#endif
