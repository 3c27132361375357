#include "fields.h"

#include <stdlib.h>
#include <string.h>

void wipe(void *bytes, size_t size)
{
    /* Through a volatile pointer, or the compiler drops a store that nobody reads. */
    static void *(*const volatile set)(void *, int, size_t) = memset;
    set(bytes, 0, size);
}

static void free_bytes(field *item)
{
    if (item->bytes)
        wipe(item->bytes, item->size);
    free(item->bytes);
}

void fields_free(fields *list)
{
    for (size_t i = 0; i < list->count; i++)
        free_bytes(&list->items[i]);
    free(list->items);
    *list = (fields){0};
}

static const field absent;

static const field *find(const fields *list, const char *name)
{
    for (size_t i = 0; i < list->count; i++) {
        if (strcmp(list->items[i].name, name) == 0)
            return &list->items[i];
    }
    return &absent;
}

bool has_field(const fields *list, const char *name)
{
    return find(list, name) != &absent;
}

bool get_flag(const fields *list, const char *name)
{
    return find(list, name)->number != 0;
}

int64_t get_signed(const fields *list, const char *name)
{
    return (int64_t)find(list, name)->number;
}

uint64_t get_unsigned(const fields *list, const char *name)
{
    return find(list, name)->number;
}

const void *get_bytes(const fields *list, const char *name)
{
    return find(list, name)->bytes;
}

const char *get_text(const fields *list, const char *name)
{
    return find(list, name)->bytes;
}

size_t get_size(const fields *list, const char *name)
{
    return find(list, name)->size;
}

idmint_instant get_instant(const fields *list, const char *name)
{
    idmint_instant instant = {0};
    const field *item = find(list, name);
    if (item->size == sizeof instant)
        memcpy(&instant, item->bytes, sizeof instant);
    return instant;
}

static void *note_memory(fields *list, void *memory)
{
    list->out_of_memory |= !memory;
    return memory;
}

static field *put(fields *list, const char *name, field_kind kind, uint64_t number)
{
    if (list->count == list->room) {
        size_t room = list->room * 2 + 8;
        field *items = note_memory(list, realloc(list->items, room * sizeof *items));
        if (!items)
            return NULL;
        list->items = items;
        list->room = room;
    }
    field *item = &list->items[list->count++];
    *item = (field){.kind = kind, .number = number};
    strncpy(item->name, name, sizeof item->name - 1);
    return item;
}

void put_row(fields *list)
{
    put(list, "", FIELD_ROW, 0);
}

void put_flag(fields *list, const char *name, bool value)
{
    put(list, name, FIELD_FLAG, value);
}

void put_signed(fields *list, const char *name, int64_t value)
{
    put(list, name, FIELD_SIGNED, (uint64_t)value);
}

void put_unsigned(fields *list, const char *name, uint64_t value)
{
    put(list, name, FIELD_UNSIGNED, value);
}

void put_real(fields *list, const char *name, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    put(list, name, FIELD_REAL, bits);
}

void put_instant(fields *list, const char *name, idmint_instant value)
{
    put(list, name, FIELD_DATE,
        (uint64_t)value.seconds * 1000 + (uint64_t)value.nanoseconds / 1000000);
}

void *put_room(fields *list, const char *name, field_kind kind, size_t size)
{
    field *item = put(list, name, kind, 0);
    if (!item)
        return NULL;
    item->bytes = note_memory(list, calloc(size + 1, 1));
    item->size = item->room = item->bytes ? size : 0;
    return item->bytes;
}

static void put_copy(fields *list, const char *name, field_kind kind, const void *bytes,
                     size_t size)
{
    void *room = put_room(list, name, kind, size);
    if (room && size > 0)
        memcpy(room, bytes, size);
}

void put_text(fields *list, const char *name, const char *text)
{
    put_copy(list, name, FIELD_TEXT, text, strlen(text));
}

void put_bytes(fields *list, const char *name, const void *bytes, size_t size)
{
    put_copy(list, name, FIELD_BYTES, bytes, size);
}

bool put_more(void *context, const char *bytes, size_t size)
{
    fields *list = context;
    if (list->out_of_memory)
        return false;
    field *item = &list->items[list->count - 1];
    if (size > item->room - item->size) {
        /* Not realloc, which would leave a dump's key in the old memory. */
        size_t room = 2 * item->size + size;
        char *moved = note_memory(list, calloc(room + 1, 1));
        if (!moved)
            return false;
        memcpy(moved, item->bytes, item->size);
        free_bytes(item);
        item->bytes = moved;
        item->room = room;
    }
    memcpy(item->bytes + item->size, bytes, size);
    item->size += size;
    return true;
}
