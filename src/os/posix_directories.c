#include "os/posix.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

os_cause os_probe_writable_directory(const char *path)
{
    /* The slash makes anything but a directory fail. */
    char inside[OS_PATH_SIZE + 1];
    snprintf(inside, sizeof inside, "%s/", path);
    return cause_unless(faccessat(AT_FDCWD, inside, W_OK | X_OK, AT_EACCESS) == 0);
}

os_cause os_make_directory(const char *path)
{
    return cause_unless(mkdir(path, 0700) == 0 || errno == EEXIST);
}

os_cause os_sync_directory(const char *path)
{
    DEFER_CANCELLING_UNTIL_RETURN;
    int directory = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    os_cause cause = cause_unless(directory >= 0 && sync_to_disk(directory) == 0);
    if (directory >= 0)
        close(directory);
    return cause;
}

os_cause os_list_directory(const char *path, bool (*visit)(void *context, const char *name),
                           void *context)
{
    DEFER_CANCELLING_UNTIL_RETURN;
    struct dirent **entries;
    int count = scandir(path, &entries, NULL, NULL);
    if (count < 0)
        return cause_unless(false);
    bool going_on = true;
    for (int i = 0; i < count; i++) {
        going_on = going_on && visit(context, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    return OS_OK;
}
