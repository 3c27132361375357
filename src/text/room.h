/* Callers' buffers for text. */
#ifndef IDMINT_TEXT_ROOM_H
#define IDMINT_TEXT_ROOM_H

#include <idmint.h>

/* IDMINT_INVALID unless a buffer of `size` bytes holds `length` characters and a NUL. */
idmint_status require_room(size_t size, size_t length, idmint_error *error);

#endif
