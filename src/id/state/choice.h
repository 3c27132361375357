/* Choosing the state directory. Generators, claims and resets all choose here, and so agree. */
#ifndef IDMINT_ID_STATE_CHOICE_H
#define IDMINT_ID_STATE_CHOICE_H

#include "id/state/mark.h"

/* Takes the named directory, or else the first default in which the layout's mark opens. With none,
 * the scope is IDMINT_SCOPE_PROCESS. `passed_over` says why the user's own could not be used. */
idmint_status choose_mark(state_directory *directory, const char *named,
                          const idmint_layout *layout, mark_handle *out, idmint_error *passed_over,
                          idmint_error *error);

/* The same directory, even if its mark is damaged. To find none is an error, and so is finding only
 * a temporary one if it `must_last`. */
idmint_status choose_directory(state_directory *out, const char *named, const idmint_layout *layout,
                               bool must_last, idmint_error *error);

/* The same search, for a file that is no mark. False if it finds none. */
bool choose_any_directory(state_directory *out);

#endif
