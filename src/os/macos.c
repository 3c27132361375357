/* What macOS does in its own way. */
#define __STDC_WANT_LIB_EXT1__ 1 /* NOLINT: the standard's way to ask for memset_s */
#include "os/posix.h"

#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <mach-o/dyld.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/sysctl.h>
#include <unistd.h>
#include <uuid/uuid.h>

void os_describe(os_cause cause, char *out, size_t size)
{
    strerror_r(cause, out, size);
}

os_cause os_entropy(void *out, size_t size)
{
    enum { MOST = 256 };
    for (size_t done = 0; done < size; done += MOST)
        if (getentropy((char *)out + done, size - done < MOST ? size - done : MOST) != 0)
            return cause_unless(false);
    return OS_OK;
}

void os_wipe(void *memory, size_t size)
{
    memset_s(memory, size, 0, size);
}

const char *os_environment(const char *name)
{
    const char *value = issetugid() ? NULL : getenv(name);
    return value && *value ? value : NULL;
}

/* A sandbox may hide it. */
os_cause os_machine_id(uint8_t out[OS_MACHINE_ID_SIZE], size_t *size)
{
    *size = gethostuuid(out, &(struct timespec){.tv_sec = 5}) == 0 ? sizeof(uuid_t) : 0;
    return cause_unless(*size > 0 || errno == EPERM);
}

uint64_t os_boot_id(void)
{
    char text[UUID_LENGTH + 1];
    size_t size = sizeof text;
    bool is_known = sysctlbyname("kern.bootsessionuuid", text, &size, NULL, 0) == 0;
    return is_known && size >= UUID_LENGTH ? number_of_uuid(text) : OS_UNKNOWN_BOOT;
}

/* A copy may be given the same time of birth, but not the same number. */
static os_cause birth_of(int result, const struct stat *found, uint64_t out[OS_BIRTH_WORDS])
{
    if (result != 0)
        return cause_unless(false);
    out[0] = found->st_ino;
    out[1] = (uint64_t)found->st_birthtimespec.tv_sec;
    out[2] = (uint64_t)found->st_birthtimespec.tv_nsec;
    return OS_OK;
}

os_cause os_file_birth(os_file file, uint64_t out[OS_BIRTH_WORDS])
{
    struct stat found;
    return birth_of(fstat((int)file, &found), &found, out);
}

os_cause os_path_birth(const char *path, uint64_t out[OS_BIRTH_WORDS])
{
    struct stat found;
    return birth_of(stat(path, &found), &found, out);
}

/* fsync leaves the data in the drive's cache, but is all that some file servers have. */
int sync_to_disk(int file)
{
    if (fcntl(file, F_FULLFSYNC) == 0)
        return 0;
    return errno == ENOTSUP || errno == ENOTTY || errno == EINVAL ? fsync(file) : -1;
}

/* So does msync. */
os_cause os_flush(void *memory, size_t size, const char *path)
{
    DEFER_CANCELLING_UNTIL_RETURN;
    os_file file;
    os_cause cause = cause_unless(msync(memory, size, MS_SYNC) == 0);
    if (cause != OS_OK || (cause = os_open(path, OS_READ_WRITE, &file)) != OS_OK)
        return os_is_missing(cause) ? os_settle_directory_of(path) : cause;
    cause = cause_unless(sync_to_disk((int)file) == 0);
    os_close(file);
    return cause;
}

os_cause os_settle_directory_of(const char *file)
{
    char directory[OS_PATH_SIZE];
    snprintf(directory, sizeof directory, "%.*s", (int)os_parent_length(file, strlen(file)), file);
    return os_sync_directory(directory);
}

bool os_probe(void *memory, size_t size)
{
    (void)memory, (void)size;
    return true;
}

static _Atomic pid_t remembered_pid;

void prepare_for_child(void)
{
}

void remember_process(void)
{
    remembered_pid = getpid();
}

bool is_another_process(void)
{
    return getpid() != remembered_pid;
}

os_cause os_module_directory(char out[OS_PATH_SIZE])
{
    Dl_info own;
    if (!dladdr((const void *)os_module_directory, &own))
        return ENOENT;
    snprintf(out, OS_PATH_SIZE, "%.*s/idmint",
             (int)os_parent_length(own.dli_fname, strlen(own.dli_fname)), own.dli_fname);
    return OS_OK;
}

/* Constants are in the segment that starts with the header. */
static bool holds_text(const struct mach_header_64 *header, const char *text)
{
    const struct segment_command_64 *part = (const void *)(header + 1);
    for (uint32_t i = 0; i < header->ncmds; i++) {
        if (part->cmd == LC_SEGMENT_64 && strcmp(part->segname, SEG_TEXT) == 0)
            return memmem(header, part->filesize, text, strlen(text)) != NULL;
        part = (const void *)((const char *)part + part->cmdsize);
    }
    return false;
}

/* Each library calls the copy that it was linked with, so none takes another's place. The system's
 * hundreds of libraries all use the one that has the name. */
bool os_has_other_copy(const char *text, void (*own)(void), const char *name)
{
    Dl_info owner = {0};
    dladdr((const void *)own, &owner);
    const char *path;
    for (uint32_t i = 0; (path = _dyld_get_image_name(i)); i++) {
        const void *header = _dyld_get_image_header(i);
        bool is_system = strncmp(path, "/usr/lib/", 9) == 0 || strncmp(path, "/System/", 8) == 0;
        if (header && header != owner.dli_fbase && (!is_system || strstr(path, name)) &&
            holds_text(header, text))
            return true;
    }
    return false;
}

os_cause os_is_open_here(os_file_identity file, bool *out, size_t *examined)
{
    DEFER_CANCELLING_UNTIL_RETURN;
    *out = false;
    *examined = 0;
    DIR *descriptors = opendir("/dev/fd");
    if (!descriptors)
        return cause_unless(!os_is_transient(errno));
    for (const struct dirent *entry; !*out && (entry = readdir(descriptors)); ++*examined) {
        struct stat found;
        *out = entry->d_name[0] != '.' &&
               fstat((int)strtol(entry->d_name, NULL, 10), &found) == 0 &&
               os_same_file(file, (os_file_identity){(uint64_t)found.st_dev, found.st_ino});
    }
    closedir(descriptors);
    return OS_OK;
}
