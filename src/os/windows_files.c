/* Opening, reading and mapping files. */
#include "os/windows.h"

#include <string.h>

bool wait_for_others(os_cause cause, int *tries)
{
    /* A file that is in the middle of being replaced or removed denies access too, but that cause
     * is usually final, and so gets only the first few pauses. */
    int most = cause == ERROR_SHARING_VIOLATION || cause == ERROR_LOCK_VIOLATION ? 64
               : cause == ERROR_ACCESS_DENIED                                    ? 4
                                                                                 : 0;
    if (*tries >= most)
        return false;
    os_sleep(++*tries * MILLISECOND);
    return true;
}

os_cause open_path(const char *path, DWORD access, DWORD disposition, DWORD flags, os_file *out)
{
    wide_path wide;
    os_cause cause = widen(path, &wide);
    if (cause != OS_OK)
        return cause;
    int tries = 0;
    do {
        HANDLE file = CreateFileW(wide.text, access, SHARE_ALL, NULL, disposition, flags, NULL);
        cause = cause_unless(file != INVALID_HANDLE_VALUE);
        *out = (os_file)file;
    } while (wait_for_others(cause, &tries));
    return cause;
}

static os_cause find_facts(HANDLE file, os_file_facts *out)
{
    *out = (os_file_facts){.kind = OS_SPECIAL_FILE};
    if (GetFileType(file) != FILE_TYPE_DISK)
        return OS_OK;
    BY_HANDLE_FILE_INFORMATION found;
    if (!GetFileInformationByHandle(file, &found))
        return cause_unless(false);
    out->size = (uint64_t)found.nFileSizeHigh << 32 | found.nFileSizeLow;
    out->modified = ((int64_t)found.ftLastWriteTime.dwHighDateTime << 32 |
                     found.ftLastWriteTime.dwLowDateTime) /
                    10000000;
    out->kind = found.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? OS_DIRECTORY : OS_REGULAR_FILE;
    out->identity = (os_file_identity){found.dwVolumeSerialNumber,
                                       (uint64_t)found.nFileIndexHigh << 32 | found.nFileIndexLow};
    /* ReFS needs 128 bits to tell its files apart. FAT does not know this request. */
    FILE_ID_INFO longer;
    if (GetFileInformationByHandleEx(file, FileIdInfo, &longer, sizeof longer)) {
        uint64_t halves[2];
        memcpy(halves, &longer.FileId, sizeof halves);
        out->identity = (os_file_identity){longer.VolumeSerialNumber ^ halves[1], halves[0]};
    }
    return OS_OK;
}

os_cause os_examine(const char *path, os_file_facts *out)
{
    os_file file;
    os_cause cause =
        open_path(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, &file);
    if (cause != OS_OK)
        return cause;
    cause = find_facts(handle_of(file), out);
    os_close(file);
    return cause;
}

/* The time of creation is left out: a file that is renamed over another takes over that one's. The
 * number is enough, for NTFS counts in it how often its place has been used. */
static os_cause birth_of(os_cause cause, const os_file_facts *found, uint64_t out[OS_BIRTH_WORDS])
{
    out[0] = found->identity.number;
    out[1] = found->identity.device;
    out[2] = 0;
    return cause;
}

os_cause os_file_birth(os_file file, uint64_t out[OS_BIRTH_WORDS])
{
    os_file_facts found;
    return birth_of(find_facts(handle_of(file), &found), &found, out);
}

os_cause os_path_birth(const char *path, uint64_t out[OS_BIRTH_WORDS])
{
    os_file_facts found = {0};
    return birth_of(os_examine(path, &found), &found, out);
}

os_cause os_open(const char *path, os_access access, os_file *out)
{
    return open_path(path, access == OS_READ ? GENERIC_READ : GENERIC_READ | GENERIC_WRITE,
                     OPEN_EXISTING, FILE_FLAG_OPEN_REPARSE_POINT, out);
}

void os_close(os_file file)
{
    CloseHandle(handle_of(file));
}

static os_cause open_and_close(const char *path, DWORD disposition)
{
    os_file file;
    os_cause cause = open_path(path, GENERIC_WRITE, disposition, 0, &file);
    if (cause == OS_OK)
        os_close(file);
    return cause;
}

os_cause os_probe_writable_file(const char *path)
{
    return open_and_close(path, OPEN_EXISTING);
}

/* It inherits its directory's permissions, as the journal that SQLite puts beside it will. */
os_cause os_create_private(const char *path)
{
    os_cause cause = open_and_close(path, CREATE_NEW);
    return cause == ERROR_FILE_EXISTS ? OS_OK : cause;
}

os_cause os_read(os_file file, void *out, size_t size, size_t *got, os_file_facts *facts)
{
    DWORD length = 0;
    if (!ReadFile(handle_of(file), out, (DWORD)size, &length, &(OVERLAPPED){0}) &&
        GetLastError() != ERROR_HANDLE_EOF)
        return cause_unless(false);
    *got = length;
    return find_facts(handle_of(file), facts);
}

os_cause os_write(os_file file, const void *bytes, size_t size)
{
    DWORD length;
    return cause_unless(WriteFile(handle_of(file), bytes, (DWORD)size, &length, &(OVERLAPPED){0}));
}

os_cause os_sync_file(os_file file)
{
    return cause_unless(FlushFileBuffers(handle_of(file)));
}

os_cause os_remove(const char *path)
{
    wide_path wide;
    os_cause cause = widen(path, &wide);
    if (cause != OS_OK)
        return cause;
    int tries = 0;
    do
        cause = cause_unless(DeleteFileW(wide.text));
    while (wait_for_others(cause, &tries));
    return os_is_missing(cause) ? OS_OK : cause;
}

os_cause os_map(os_file file, size_t size, void **out)
{
    HANDLE section =
        CreateFileMappingW(handle_of(file), NULL, PAGE_READWRITE, 0, (DWORD)size, NULL);
    *out = section ? MapViewOfFile(section, FILE_MAP_WRITE, 0, 0, size) : NULL;
    os_cause cause = cause_unless(*out);
    if (section)
        CloseHandle(section);
    return cause;
}

os_cause os_map_anonymous(size_t size, void **out)
{
    return os_map((os_file)INVALID_HANDLE_VALUE, size, out);
}

void os_unmap(void *memory, size_t size)
{
    (void)size;
    UnmapViewOfFile(memory);
}

/* The view's flush only starts the writing. It fails while another is flushing the same page. */
os_cause os_flush(void *memory, size_t size, const char *path)
{
    os_cause cause;
    int tries = 0;
    do
        cause = cause_unless(FlushViewOfFile(memory, size));
    while (wait_for_others(cause, &tries));
    os_file file;
    if (cause == OS_OK)
        cause = os_open(path, OS_READ_WRITE, &file);
    /* A file that has just lost its name must not come back with older contents. */
    if (cause != OS_OK)
        return os_is_missing(cause) ? os_settle_directory_of(path) : cause;
    cause = cause_unless(FlushFileBuffers(handle_of(file)));
    os_close(file);
    return cause;
}

/* Windows lets nobody cut a mapped file short. */
bool os_probe(void *memory, size_t size)
{
    (void)memory, (void)size;
    return true;
}
