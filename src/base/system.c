#include "base/system.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

idmint_status kernel_random(void *out, size_t size, idmint_error *error)
{
    for (size_t done = 0; done < size;) {
        ssize_t got = getrandom((char *)out + done, size - done, 0);
        if (got < 0 && errno != EINTR)
            return fail_system(error, "cannot get random bytes from the kernel");
        done += got < 0 ? 0 : (size_t)got;
    }
    return IDMINT_OK;
}

const char *environment_text(const char *name)
{
    const char *value = secure_getenv(name);
    return value && *value ? value : NULL;
}

idmint_status user_directory(const char *variable, const char *under_home, char *out, size_t size,
                             idmint_error *error)
{
    const char *base = environment_text(variable);
    const char *home = environment_text("HOME");
    int length;
    if (base && base[0] == '/')
        length = snprintf(out, size, "%s/idmint", base);
    else if (home)
        length = snprintf(out, size, "%s/%s/idmint", home, under_home);
    else
        return fail(error, IDMINT_SYSTEM, "neither $%s nor $HOME names a directory", variable);
    if ((size_t)length >= size)
        return fail(error, IDMINT_SYSTEM, "the path in $%s or $HOME is too long", variable);
    return IDMINT_OK;
}

idmint_status absolute_path(const char *path, const char *name, char *out, size_t size,
                            idmint_error *error)
{
    char current[PATH_MAX] = "";
    if (path[0] != '/' && !getcwd(current, sizeof current))
        return fail_system(error, "cannot find the current directory");
    int length = snprintf(out, size, "%s%s%s", current, *current ? "/" : "", path);
    if ((size_t)length >= size)
        return fail(error, IDMINT_INVALID, "the %s's path has %d bytes; the limit is %zu", name,
                    length, size - 1);
    return IDMINT_OK;
}

idmint_status sync_directory(const char *path, idmint_error *error)
{
    int directory = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (directory < 0)
        return fail_system(error, "cannot open the directory '%s'", path);
    idmint_status status = IDMINT_OK;
    if (fsync(directory) != 0)
        status = fail_system(error, "cannot sync the directory '%s'", path);
    close(directory);
    return status;
}

static idmint_status make_directory(const char *path, idmint_error *error)
{
    struct stat found;
    if (stat(path, &found) == 0)
        return S_ISDIR(found.st_mode) ? IDMINT_OK
                                      : fail(error, IDMINT_SYSTEM, "'%s' is not a directory", path);
    if (mkdir(path, 0700) != 0 && errno != EEXIST)
        return fail_system(error, "cannot create the directory '%s'", path);
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    return sync_directory(dirname(copy), error);
}

idmint_status make_directories(const char *path, idmint_error *error)
{
    char prefix[PATH_MAX];
    int length = snprintf(prefix, sizeof prefix, "%s", path);
    if ((size_t)length >= sizeof prefix)
        return fail(error, IDMINT_INVALID, "a path has %d bytes; the limit is %d", length,
                    PATH_MAX - 1);
    for (int i = 1; i < length; i++) {
        if (prefix[i] != '/')
            continue;
        prefix[i] = '\0';
        idmint_status status = make_directory(prefix, error);
        if (status != IDMINT_OK)
            return status;
        prefix[i] = '/';
    }
    return make_directory(prefix, error);
}

bool is_passing_failure(int cause)
{
    return cause == ENOSPC || cause == EDQUOT || cause == EMFILE || cause == ENFILE ||
           cause == ENOMEM || cause == EIO || cause == EINTR || cause == EAGAIN;
}

int64_t monotonic_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}
