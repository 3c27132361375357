/* Instants as numbers, and in messages. */
#ifndef IDMINT_BASE_INSTANT_H
#define IDMINT_BASE_INSTANT_H

#include "base/divisor.h"

#include <idmint.h>

enum { NANOSECONDS_PER_SECOND = 1000000000 };

static inline int128 nanoseconds_of(idmint_instant time)
{
    return (int128)time.seconds * NANOSECONDS_PER_SECOND + time.nanoseconds;
}

/* The seconds must fit. */
idmint_instant instant_of(int128 nanoseconds);

/* A time for a message. */
typedef struct {
    char text[IDMINT_INSTANT_SIZE];
} instant_text;
instant_text instant_text_of(idmint_instant time);

#endif
