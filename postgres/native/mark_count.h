/* Counting mark files. Names in the library's state headers clash with the server's, so this part
 * is compiled without the server's headers. */
#ifndef IDMINT_POSTGRES_MARK_COUNT_H
#define IDMINT_POSTGRES_MARK_COUNT_H

#include <idmint.h>

typedef struct {
    int all;
    bool has_own; /* the layout's is among them */
} mark_count;

idmint_status count_marks(const char *folder, const idmint_layout *layout, mark_count *out,
                          idmint_error *error);

#endif
