/* The state directory: where marks, claims and witnesses are kept. */
#ifndef IDMINT_ID_STATE_DIRECTORY_H
#define IDMINT_ID_STATE_DIRECTORY_H

#include "os/os.h"

enum { STATE_NAME_SIZE = 112 };

typedef struct {
    char
        path[OS_PATH_SIZE - STATE_NAME_SIZE]; /* absolute, since the program may change directory */
    idmint_scope scope;
} state_directory;

typedef struct {
    char text[OS_PATH_SIZE];
} state_path;

/* Makes the directory if it is missing. In a temporary directory, where another user may have got
 * there first, it must also be private. `cause`, which may be NULL, is set if the system refuses.
 */
idmint_status directory_make(const state_directory *directory, os_cause *cause,
                             idmint_error *error);

static inline bool is_on_disk(const state_directory *directory)
{
    return directory->scope != IDMINT_SCOPE_PROCESS && directory->scope != IDMINT_SCOPE_PRIVATE;
}

state_path path_in(const state_directory *directory, const char *name);

/* Stops at the first failure. */
typedef idmint_status name_visitor(const state_directory *directory, const char *name,
                                   void *context, idmint_error *error);
idmint_status for_each_name(const state_directory *directory, name_visitor *visit, void *context,
                            idmint_error *error);

/* Keeps resets and changes of claims apart, until `lock` is unlocked or the process ends.
 * Generators never take it. */
idmint_status directory_lock(const state_directory *directory, os_directory_lock *lock,
                             idmint_error *error);

#endif
