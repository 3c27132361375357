/* What Linux does in its own way. */
#include "os/posix.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The kernel's number, which glibc names only from 2.35 on. */
#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif

void os_describe(os_cause cause, char *out, size_t size)
{
    errno = cause;
    snprintf(out, size, "%m");
}

os_cause os_entropy(void *out, size_t size)
{
    DEFER_CANCELLING_UNTIL_RETURN;
    for (size_t done = 0; done < size;) {
        ssize_t got = getrandom((char *)out + done, size - done, 0);
        if (got < 0 && errno != EINTR)
            return cause_unless(false);
        done += got < 0 ? 0 : (size_t)got;
    }
    return OS_OK;
}

void os_wipe(void *memory, size_t size)
{
    explicit_bzero(memory, size);
}

const char *os_environment(const char *name)
{
    const char *value = secure_getenv(name);
    return value && *value ? value : NULL;
}

static os_cause read_small_file(const char *path, void *out, size_t size, size_t *got)
{
    DEFER_CANCELLING_UNTIL_RETURN;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = file < 0 ? -1 : read(file, out, size);
    os_cause cause = cause_unless(length >= 0);
    *got = length < 0 ? 0 : (size_t)length;
    if (file >= 0)
        close(file);
    return cause;
}

os_cause os_machine_id(uint8_t out[OS_MACHINE_ID_SIZE], size_t *size)
{
    os_cause cause = read_small_file("/etc/machine-id", out, OS_MACHINE_ID_SIZE, size);
    return cause == ENOENT || cause == EACCES || cause == EPERM || cause == EISDIR ? OS_OK : cause;
}

uint64_t os_boot_id(void)
{
    char text[UUID_LENGTH];
    size_t got;
    read_small_file("/proc/sys/kernel/random/boot_id", text, sizeof text, &got);
    return got == sizeof text ? number_of_uuid(text) : OS_UNKNOWN_BOOT;
}

/* The device number is left out, since a restart can change it. */
static os_cause birth_at(int file, const char *path, uint64_t out[OS_BIRTH_WORDS])
{
    struct statx found;
    /* musl has no function for it before 1.2.5. */
    if (syscall(SYS_statx, file, path, AT_EMPTY_PATH, STATX_INO | STATX_BTIME, &found) != 0) {
        struct stat plain;
        if (errno != ENOSYS || fstatat(file, path, &plain, AT_EMPTY_PATH) != 0)
            return cause_unless(false);
        found = (struct statx){.stx_ino = plain.st_ino};
    }
    bool has_time = found.stx_mask & STATX_BTIME;
    out[0] = found.stx_ino;
    out[1] = has_time ? (uint64_t)found.stx_btime.tv_sec : 0;
    out[2] = has_time ? found.stx_btime.tv_nsec : 0;
    return OS_OK;
}

os_cause os_file_birth(os_file file, uint64_t out[OS_BIRTH_WORDS])
{
    return birth_at((int)file, "", out);
}

os_cause os_path_birth(const char *path, uint64_t out[OS_BIRTH_WORDS])
{
    return birth_at(AT_FDCWD, path, out);
}

/* To try each slot is several times as quick as to list /proc/self/fd. */
os_cause os_is_open_here(os_file_identity file, bool *out, size_t *examined)
{
    DEFER_CANCELLING_UNTIL_RETURN;
    static const char label[] = "\nFDSize:";
    char status[1024];
    size_t length;
    os_cause cause = read_small_file("/proc/self/status", status, sizeof status - 1, &length);
    status[length] = '\0';
    const char *line = strstr(status, label);
    size_t slots = line ? strtoul(line + strlen(label), NULL, 10) : 0;
    *out = false;
    for (*examined = 0; !*out && *examined < slots; ++*examined) {
        struct stat found;
        /* Not fstat: ThreadSanitizer takes that, on another thread's descriptor, for a race. */
        *out = fstatat((int)*examined, "", &found, AT_EMPTY_PATH) == 0 &&
               os_same_file(file, (os_file_identity){(uint64_t)found.st_dev, found.st_ino});
    }
    return os_is_transient(cause) ? cause : OS_OK;
}

int sync_to_disk(int file)
{
    return fsync(file);
}

os_cause os_flush(void *memory, size_t size, const char *path)
{
    DEFER_CANCELLING_UNTIL_RETURN;
    (void)path;
    return cause_unless(msync(memory, size, MS_SYNC) == 0);
}

os_cause os_settle_directory_of(const char *file)
{
    (void)file;
    return OS_OK;
}

/* Kernels before 5.14 do not know this request. */
bool os_probe(void *memory, size_t size)
{
    return madvise(memory, size, MADV_POPULATE_WRITE) == 0 || errno != EFAULT;
}

/* A child in a new PID namespace can have its parent's process ID, so there is also a page that the
 * kernel empties in a child. Emulators and kernels before 4.14 leave it as it is. */
static _Atomic pid_t remembered_pid;
static _Atomic(atomic_bool *) witness;

void prepare_for_child(void)
{
    if (witness)
        return;
    atomic_bool *page =
        mmap(NULL, sizeof *page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (page == MAP_FAILED)
        return;
    madvise(page, sizeof *page, MADV_WIPEONFORK);
    *page = true;
    witness = page;
}

void remember_process(void)
{
    if (witness)
        *witness = true;
    remembered_pid = getpid();
}

bool is_another_process(void)
{
    return getpid() != remembered_pid || (witness && !*witness);
}
