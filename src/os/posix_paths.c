/* Path rules, and the usual directories. */
#include "os/posix.h"

#include <pwd.h>
#include <stdio.h>
#include <unistd.h>

bool os_is_absolute(const char *path)
{
    return path[0] == '/';
}

size_t os_parent_length(const char *path, size_t length)
{
    while (length > 0 && path[length - 1] == '/')
        length--;
    while (length > 0 && path[length - 1] != '/')
        length--;
    while (length > 1 && path[length - 1] == '/')
        length--;
    return length;
}

os_cause os_absolute_path(const char *path, char out[OS_PATH_SIZE], size_t *length)
{
    char current[OS_PATH_SIZE] = "";
    if (!os_is_absolute(path) && !getcwd(current, sizeof current))
        return cause_unless(false);
    *length = (size_t)snprintf(out, OS_PATH_SIZE, "%s%s%s", current, *current ? "/" : "", path);
    return OS_OK;
}

/* Only root can make it. */
os_cause os_probe_machine_directory(const char *path)
{
    return os_probe_writable_directory(path);
}

const char *os_machine_directory(void)
{
    return MACHINE_DIRECTORY;
}

static os_user_place user_place(const char *variable, const char *variables, const char *under_home)
{
    const char *base = os_environment(variable);
    if (base && os_is_absolute(base))
        return (os_user_place){base, "idmint", variables};
    return (os_user_place){os_environment("HOME"), under_home, variables};
}

os_user_place os_state_place(void)
{
    return user_place("XDG_STATE_HOME", "$XDG_STATE_HOME or $HOME", STATE_UNDER_HOME);
}

os_user_place os_former_data_place(void)
{
    return (os_user_place){0};
}

os_user_place os_data_place(void)
{
    return user_place("XDG_DATA_HOME", "$XDG_DATA_HOME or $HOME", DATA_UNDER_HOME);
}

static os_cause join(const char *base, const char *rest, char out[OS_PATH_SIZE])
{
    if (!base || !os_is_absolute(base))
        return OS_OK;
    return snprintf(out, OS_PATH_SIZE, "%s/%s", base, rest) < OS_PATH_SIZE ? OS_OK : ENAMETOOLONG;
}

static os_cause in_account_home(char out[OS_PATH_SIZE])
{
    DEFER_CANCELLING_UNTIL_RETURN;
    struct passwd account, *found = NULL;
    char strings[4 * OS_PATH_SIZE];
    os_cause cause = getpwuid_r(geteuid(), &account, strings, sizeof strings, &found);
    return found ? join(found->pw_dir, STATE_UNDER_HOME, out) : cause;
}

os_cause os_fallback_directory(os_fallback_kind kind, int rank, char out[OS_PATH_SIZE])
{
    out[0] = '\0';
    if (kind == OS_IN_HOME && rank == 0)
        return join(os_environment("HOME"), STATE_UNDER_HOME, out);
    if (kind == OS_IN_HOME)
        return rank == 1 ? in_account_home(out) : OS_OK;
    /* $TMPDIR is last, since it often differs between one user's processes. */
    const char *bases[OS_FALLBACK_RANKS] = {"/dev/shm", "/tmp", os_environment("TMPDIR")};
    char name[32];
    snprintf(name, sizeof name, "idmint-%lu", (unsigned long)geteuid());
    return join(bases[rank], name, out);
}

os_cause os_is_private_directory(const char *path, bool *out)
{
    struct stat found;
    os_cause cause = cause_unless(lstat(path, &found) == 0);
    *out = cause == OS_OK && S_ISDIR(found.st_mode) && found.st_uid == geteuid() &&
           (found.st_mode & 0077) == 0;
    return cause;
}
