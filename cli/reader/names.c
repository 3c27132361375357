#include "reader/names.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

enum { LONGEST_NAME = 256 };

/* Bytes that are not UTF-8 give false. */
static bool fold_name(wchar_t out[LONGEST_NAME], const char *name)
{
    size_t length = mbstowcs(out, name, LONGEST_NAME);
    for (size_t i = 0; length < LONGEST_NAME && i < length; i++)
        out[i] = out[i] == L' ' ? L'_' : (wchar_t)towlower((wint_t)out[i]);
    return length < LONGEST_NAME;
}

size_t find_name(const fields *row, const char *name, size_t *place)
{
    /* Names are compared as UTF-8, whatever the user's locale. Without it, as ASCII. */
    static locale_t unicode;
    if (!unicode)
        unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    locale_t usual = uselocale(unicode);
    wchar_t wanted[LONGEST_NAME], found[LONGEST_NAME];
    bool folds = fold_name(wanted, name);
    size_t matches = 0;
    for (size_t i = 0; i < row->count; i++)
        if (strcmp(row->items[i].text, name) == 0 ||
            (folds && fold_name(found, row->items[i].text) && wcscmp(wanted, found) == 0)) {
            *place = i;
            matches++;
        }
    uselocale(usual);
    return matches;
}
