/* The alphabets that have names. Each ascends in ASCII, so that text sorts as its number does. */
#ifndef IDMINT_TEXT_ALPHABETS_H
#define IDMINT_TEXT_ALPHABETS_H

#include <string.h>

#define ALPHABET_BASE36 "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define ALPHABET_CROCKFORD "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
/* No vowel, no Y, and no 0, 1 or 3, which read as vowels: it spells no word. */
#define ALPHABET_SAFE "2456789BCDFGHJKLMNPQRSTVWXZ"

/* The value of alphabet=, or NULL if it names none. */
static inline const char *alphabet_named(const char *name)
{
    return strcmp(name, "base36") == 0      ? ALPHABET_BASE36
           : strcmp(name, "crockford") == 0 ? ALPHABET_CROCKFORD
           : strcmp(name, "safe") == 0      ? ALPHABET_SAFE
                                            : NULL;
}

#endif
