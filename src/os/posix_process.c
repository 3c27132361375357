/* Causes, clocks, the host's name, the environment and modules. */
#include "os/posix.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

bool os_is_missing(os_cause cause)
{
    return cause == ENOENT;
}

bool os_is_transient(os_cause cause)
{
    return cause == ENOSPC || cause == EDQUOT || cause == EMFILE || cause == ENFILE ||
           cause == ENOMEM || cause == EIO || cause == EINTR || cause == EAGAIN;
}

void os_read_clock(idmint_instant *out)
{
    /* With no copy this is one jump, which matters for a single ID. */
    _Static_assert(sizeof(struct timespec) == sizeof *out &&
                       offsetof(struct timespec, tv_nsec) == offsetof(idmint_instant, nanoseconds),
                   "an instant is laid out as a timespec");
    clock_gettime(CLOCK_REALTIME, (struct timespec *)out);
}

void os_read_coarse_clock(idmint_instant *out)
{
#ifdef CLOCK_REALTIME_COARSE
    clock_gettime(CLOCK_REALTIME_COARSE, (struct timespec *)out);
#else
    os_read_clock(out);
#endif
}

int64_t os_seconds(void)
{
#ifdef __GLIBC__
    return time(NULL); /* other C libraries read the exact clock for this */
#else
    idmint_instant now;
    os_read_coarse_clock(&now);
    return now.seconds;
#endif
}

uint64_t os_process_id(void)
{
    return (uint64_t)getpid();
}

int64_t os_monotonic_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

void os_sleep(int64_t nanoseconds)
{
    DEFER_CANCELLING_UNTIL_RETURN;
    nanosleep(&(struct timespec){nanoseconds / 1000000000, nanoseconds % 1000000000}, NULL);
}

os_cause os_hostname(char out[OS_HOSTNAME_SIZE])
{
    return cause_unless(gethostname(out, OS_HOSTNAME_SIZE) == 0);
}

/* The first and last groups of a UUID are wholly random. */
uint64_t number_of_uuid(const char text[UUID_LENGTH])
{
    char digits[17];
    snprintf(digits, sizeof digits, "%.8s%.8s", text, text + UUID_LENGTH - 8);
    return strtoull(digits, NULL, 16);
}

void os_allow_cancelling(void)
{
    pthread_testcancel();
}

const void *os_load_symbol(const char *path, const char *symbol, char *problem, size_t size)
{
    DEFER_CANCELLING_UNTIL_RETURN;
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const void *found = library ? dlsym(library, symbol) : NULL;
    if (!found)
        snprintf(problem, size, "%s", dlerror());
    return found;
}
