/* Reading, mapping and publishing files. */
#include "os/posix.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static os_file_facts facts_of(const struct stat *found)
{
    return (os_file_facts){.identity = {(uint64_t)found->st_dev, found->st_ino},
                           .size = (uint64_t)found->st_size,
                           .modified = found->st_mtime,
                           .kind = S_ISREG(found->st_mode)   ? OS_REGULAR_FILE
                                   : S_ISDIR(found->st_mode) ? OS_DIRECTORY
                                                             : OS_SPECIAL_FILE};
}

os_cause os_examine(const char *path, os_file_facts *out)
{
    struct stat found;
    os_cause cause = cause_unless(stat(path, &found) == 0);
    if (cause == OS_OK)
        *out = facts_of(&found);
    return cause;
}

os_cause os_probe_writable_file(const char *path)
{
    return cause_unless(faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) == 0);
}

os_cause os_open(const char *path, os_access access, os_file *out)
{
    DEFER_CANCELLING_UNTIL_RETURN;
    *out =
        open(path, (access == OS_READ ? O_RDONLY : O_RDWR) | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    return cause_unless(*out >= 0);
}

void os_close(os_file file)
{
    DEFER_CANCELLING_UNTIL_RETURN;
    close((int)file);
}

os_cause os_read(os_file file, void *out, size_t size, size_t *got, os_file_facts *facts)
{
    DEFER_CANCELLING_UNTIL_RETURN;
    struct stat found;
    ssize_t length = pread((int)file, out, size, 0);
    if (length < 0 || fstat((int)file, &found) != 0)
        return cause_unless(false);
    *got = (size_t)length;
    *facts = facts_of(&found);
    return OS_OK;
}

os_cause os_write(os_file file, const void *bytes, size_t size)
{
    DEFER_CANCELLING_UNTIL_RETURN;
    ssize_t length = pwrite((int)file, bytes, size, 0);
    return length < 0 ? cause_unless(false) : (size_t)length < size ? ENOSPC : OS_OK;
}

os_cause os_sync_file(os_file file)
{
    DEFER_CANCELLING_UNTIL_RETURN;
    return cause_unless(sync_to_disk((int)file) == 0);
}

os_cause os_create_private(const char *path)
{
    DEFER_CANCELLING_UNTIL_RETURN;
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    return cause_unless(file < 0 ? errno == EEXIST : close(file) == 0);
}

os_cause os_remove(const char *path)
{
    return cause_unless(unlink(path) == 0 || errno == ENOENT);
}

os_cause take_after(int file, const struct stat *model, mode_t mode)
{
    /* Root gives the file away, a member gives it to the group, and others may do neither. */
    uid_t owner = geteuid() == 0 ? model->st_uid : (uid_t)-1;
    return cause_unless(
        (fchown(file, owner, model->st_gid) == 0 || errno == EPERM || errno == EINVAL) &&
        fchmod(file, mode) == 0);
}

os_cause os_draft_start(os_draft *draft, const char *directory)
{
    DEFER_CANCELLING_UNTIL_RETURN;
    draft->directory = directory;
    snprintf(draft->path, sizeof draft->path, "%s/.draft-XXXXXX", directory);
    draft->file = mkostemp(draft->path, O_CLOEXEC);
    if (draft->file < 0)
        return cause_unless(false);
    /* The umask is no guide: it would shut out the group that shares the directory. */
    struct stat parent;
    os_cause cause = cause_unless(stat(directory, &parent) == 0);
    if (cause == OS_OK)
        cause = take_after((int)draft->file, &parent, 0600 | (parent.st_mode & 0066));
    if (cause != OS_OK)
        os_draft_discard(draft);
    return cause;
}

static bool write_and_sync(int file, const char *contents, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = write(file, contents + done, size - done);
        if (written < 0)
            return false;
        done += (size_t)written;
    }
    return sync_to_disk(file) == 0;
}

os_cause os_draft_publish(os_draft *draft, const char *path, const void *contents, size_t size,
                          os_publishing mode)
{
    DEFER_CANCELLING_UNTIL_RETURN;
    bool done = write_and_sync((int)draft->file, contents, size);
    if (done && mode != OS_KEEP_EXISTING)
        done = rename(draft->path, path) == 0;
    else if (done)
        done = link(draft->path, path) == 0 || errno == EEXIST;
    os_cause cause = cause_unless(done);
    os_draft_discard(draft);
    return cause == OS_OK ? os_sync_directory(draft->directory) : cause;
}

void os_draft_discard(os_draft *draft)
{
    os_close(draft->file);
    unlink(draft->path);
}

static os_cause map(int file, int flags, size_t size, void **out)
{
    *out = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | flags, file, 0);
    return cause_unless(*out != MAP_FAILED);
}

os_cause os_map(os_file file, size_t size, void **out)
{
    return map((int)file, 0, size, out);
}

os_cause os_map_anonymous(size_t size, void **out)
{
    return map(-1, MAP_ANONYMOUS, size, out);
}

void os_unmap(void *memory, size_t size)
{
    munmap(memory, size);
}
