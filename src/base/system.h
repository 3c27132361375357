/* What several parts need from the operating system. */
#ifndef IDMINT_BASE_SYSTEM_H
#define IDMINT_BASE_SYSTEM_H

#include <idmint.h>

idmint_status kernel_random(void *out, size_t size, idmint_error *error);

/* An environment variable, or NULL if it is unset or empty, or the program is set-user-ID. */
const char *environment_text(const char *name);

/* "$variable/idmint" if that is an absolute path, or else "~/under_home/idmint". */
idmint_status user_directory(const char *variable, const char *under_home, char *out, size_t size,
                             idmint_error *error);

/* A path that means the same after a change of directory. `name` is for the message if it is too
 * long. */
idmint_status absolute_path(const char *path, const char *name, char *out, size_t size,
                            idmint_error *error);

/* Creates a directory and its missing parents, private to the user, and syncs each new entry. */
idmint_status make_directories(const char *path, idmint_error *error);

/* Makes the entries of a directory outlast a power cut. */
idmint_status sync_directory(const char *path, idmint_error *error);

/* Whether an errno means a shortage or a fault that others, or a later try, may not meet. */
bool is_passing_failure(int cause);

int64_t monotonic_nanoseconds(void);

#endif
