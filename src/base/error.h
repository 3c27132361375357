/* Filling in an idmint_error. */
#ifndef IDMINT_BASE_ERROR_H
#define IDMINT_BASE_ERROR_H

#include "os/os.h"

/* Each of these takes a NULL error and gives the status, to be returned. They are macros so that
 * the compiler and the analyser see which status that is; `status` is evaluated twice.
 * Passwords and keys are hidden: put users' text in single quotes, which end what is hidden. */
#define fail(error, status, ...)                                                                   \
    (describe_error(error, status, __VA_ARGS__), (idmint_status)(status))
/* Appends the text for an os_cause. */
#define fail_system(error, cause, ...)                                                             \
    (describe_system_error(error, cause, __VA_ARGS__), (idmint_status)IDMINT_SYSTEM)
#define fail_memory(error) fail(error, IDMINT_NO_MEMORY, "out of memory")

void describe_error(idmint_error *error, idmint_status status, const char *format, ...)
    __attribute__((cold, format(printf, 3, 4)));
void describe_system_error(idmint_error *error, os_cause cause, const char *format, ...)
    __attribute__((cold, format(printf, 3, 4)));

/* Users' text made fit for a message: cut short, with control bytes and non-ASCII as \xNN. */
typedef struct {
    char text[96];
} excerpt;
excerpt excerpt_of(const char *text, size_t length);

#endif
