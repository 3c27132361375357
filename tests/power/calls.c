/* A function that is defined here takes the place of the C library's, also for the shared SQLite.
 * That is beneath SQLite's VFS, so the directory syncs that the VFS adds, or omits, count too. */
#include "power/calls.h"

#include "os/os.h"
#include "power/disk.h"
#include "power/scenarios.h"

#include <execinfo.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sqlite3.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

/* NOLINTBEGIN: the linker and glibc choose the names of these functions and their parameters */
#define EXPORTED __attribute__((visibility("default")))

extern const char __executable_start[], etext[];

void (*on_step)(bool is_sync);

static enum { NO_CALLER, CALLER, TAKEN_OUT } __attribute__((packed)) places[16 << 20];
static const char *sqlite_level;

void take_out_syncs_from(uintptr_t place)
{
    if (place >= sizeof places)
        give_up("no such place");
    places[place] = TAKEN_OUT;
}

void weaken_sqlite(const char *level)
{
    sqlite_level = level;
}

void print_sync_callers(void)
{
    for (size_t place = 0; place < sizeof places; place++)
        if (places[place] == CALLER)
            printf("caller %#zx\n", place);
}

static bool is_taken_out(void)
{
    void *frames[64];
    bool taken_out = false;
    for (int i = backtrace(frames, 64); i-- > 0;) {
        /* A frame holds the address after its call. */
        uintptr_t address = (uintptr_t)frames[i] - 1;
        uintptr_t place = address - (uintptr_t)__executable_start;
        if (address >= (uintptr_t)etext || place >= sizeof places)
            continue;
        if (places[place] == TAKEN_OUT)
            taken_out = true;
        else
            places[place] = CALLER;
    }
    return taken_out;
}

static void step(void)
{
    if (on_step)
        on_step(false);
}

static int sync_node(size_t node)
{
    on_step(true);
    if (!is_taken_out())
        disk_sync(node);
    return 0;
}

EXPORTED int fsync(int file)
{
    return on_step ? sync_node(disk_node_of(file)) : 0;
}

EXPORTED int fdatasync(int file)
{
    return fsync(file);
}

static struct {
    void *address;
    size_t size, node;
} mappings[16];
static size_t mapping_count;

void *mmap(void *address, size_t size, int protection, int flags, int file, off_t offset)
{
    void *mapped = mmap64(address, size, protection, flags, file, offset);
    if (on_step && file >= 0) {
        size_t i = mapping_count++ % 16;
        mappings[i].address = mapped;
        mappings[i].size = size;
        mappings[i].node = disk_node_of(file);
    }
    return mapped;
}

int msync(void *address, size_t size, int flags)
{
    for (size_t age = 1; on_step && (flags & MS_SYNC) && size > 0 && age <= 16; age++) {
        size_t i = (mapping_count - age) % 16;
        if (mappings[i].address == address)
            return sync_node(size >= mappings[i].size ? mappings[i].node : NO_NODE);
    }
    return 0;
}

EXPORTED ssize_t write(int file, const void *bytes, size_t size)
{
    step();
    return syscall(SYS_write, file, bytes, size);
}

EXPORTED ssize_t pwrite64(int file, const void *bytes, size_t size, off64_t offset)
{
    step();
    return pwritev(file, &(struct iovec){(void *)bytes, size}, 1, offset);
}

EXPORTED int ftruncate64(int file, off64_t size)
{
    step();
    return ftruncate(file, size);
}

EXPORTED int mkdir(const char *path, mode_t mode)
{
    step();
    return mkdirat(AT_FDCWD, path, mode);
}

EXPORTED int link(const char *from, const char *to)
{
    step();
    return linkat(AT_FDCWD, from, AT_FDCWD, to, 0);
}

EXPORTED int rename(const char *from, const char *to)
{
    step();
    return renameat(AT_FDCWD, from, AT_FDCWD, to);
}

EXPORTED int unlink(const char *path)
{
    step();
    return unlinkat(AT_FDCWD, path, 0);
}

/* The linker's --wrap leads the library's calls to these. */
__typeof__(os_boot_id) __wrap_os_boot_id;
__typeof__(os_seconds) __wrap_os_seconds;
__typeof__(os_file_birth) __wrap_os_file_birth;
__typeof__(os_path_birth) __wrap_os_path_birth;
__typeof__(os_has_other_copy) __wrap_os_has_other_copy;
__typeof__(sqlite3_exec) __wrap_sqlite3_exec, __real_sqlite3_exec;

uint64_t __wrap_os_boot_id(void)
{
    return disk.boot;
}

int64_t __wrap_os_seconds(void)
{
    return promised.clock;
}

os_cause __wrap_os_file_birth(os_file file, uint64_t out[OS_BIRTH_WORDS])
{
    memset(out, 0, OS_BIRTH_WORDS * sizeof *out);
    out[0] = disk_node_of((int)file);
    return OS_OK;
}

os_cause __wrap_os_path_birth(const char *path, uint64_t out[OS_BIRTH_WORDS])
{
    int file = open(path, O_PATH);
    os_cause cause = __wrap_os_file_birth(file, out);
    close(file);
    return cause;
}

/* This program has one SQLite, and searching for a second would take most of its time. */
bool __wrap_os_has_other_copy(const char *text, void (*own)(void), const char *name)
{
    (void)text, (void)own, (void)name;
    return false;
}

int __wrap_sqlite3_exec(sqlite3 *database, const char *script,
                        int (*callback)(void *, int, char **, char **), void *context, char **error)
{
    char weaker[256];
    const char *level = sqlite_level ? strstr(script, "EXTRA") : NULL;
    if (level)
        snprintf(weaker, sizeof weaker, "%.*s%s%s", (int)(level - script), script, sqlite_level,
                 level + strlen("EXTRA"));
    return __real_sqlite3_exec(database, level ? weaker : script, callback, context, error);
}
/* NOLINTEND */
