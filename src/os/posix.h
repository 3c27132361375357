/* What the files for POSIX systems share. */
#ifndef IDMINT_OS_POSIX_H
#define IDMINT_OS_POSIX_H

#include "os/os.h"

#include <errno.h>
#include <pthread.h>
#include <sys/stat.h>

#ifdef __APPLE__
#define MACHINE_DIRECTORY "/Library/Application Support/idmint"
#define STATE_UNDER_HOME "Library/Application Support/idmint/state"
#define DATA_UNDER_HOME "Library/Application Support/idmint"
#else
#define MACHINE_DIRECTORY "/var/lib/idmint"
#define STATE_UNDER_HOME ".local/state/idmint"
#define DATA_UNDER_HOME ".local/share/idmint"
#endif

static inline os_cause cause_unless(bool succeeded)
{
    return succeeded ? OS_OK : errno ? errno : EIO;
}

static inline int defer_cancelling(void)
{
    int before;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &before);
    return before;
}

static inline void restore_cancelling(const int *before)
{
    int deferred;
    pthread_setcancelstate(*before, &deferred);
}

/* For a function that makes a system call at which POSIX lets a thread be cancelled. */
#define DEFER_CANCELLING_UNTIL_RETURN                                                              \
    __attribute__((cleanup(restore_cancelling), unused)) const int deferral = defer_cancelling()

/* Gives a file the owner of `model`, as far as this user may, and `mode`. */
os_cause take_after(int file, const struct stat *model, mode_t mode);

enum { UUID_LENGTH = 36 };
uint64_t number_of_uuid(const char text[UUID_LENGTH]);

/* Each system's own file has these. */
int sync_to_disk(int file);
/* Called before each fork, by one thread at a time. */
void prepare_for_child(void);
/* Notes which process this is, so that the next function is true in a child and false here. */
void remember_process(void);
bool is_another_process(void);

#endif
