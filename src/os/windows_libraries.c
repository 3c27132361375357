/* Where this library is, and loading others. */
#include "os/windows.h"

#include <stdio.h>
#include <string.h>

/* Beside the library, or in ..\lib for a program that has the library inside. */
os_cause os_module_directory(char out[OS_PATH_SIZE])
{
    static const wchar_t within_library[] = L"";
    HMODULE own;
    wide_path wide;
    char path[OS_PATH_SIZE - sizeof "\\..\\lib\\idmint"];
    os_cause cause =
        cause_unless(GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS |
                                            GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
                                        within_library, &own) &&
                     GetModuleFileNameW(own, wide.text, OS_PATH_SIZE));
    if (cause == OS_OK)
        cause = to_utf8(wide.text, path, sizeof path);
    if (cause == OS_OK)
        snprintf(out, OS_PATH_SIZE, "%.*s%s\\idmint", (int)os_parent_length(path, strlen(path)),
                 path, own == GetModuleHandleW(NULL) ? "\\..\\lib" : "");
    return cause;
}

const void *os_load_symbol(const char *path, const char *symbol, char *problem, size_t size)
{
    wide_path wide;
    FARPROC found = NULL;
    os_cause cause = widen(path, &wide);
    if (cause == OS_OK) {
        /* What it needs in turn is not looked for in the current directory or the PATH. */
        HMODULE library = LoadLibraryExW(wide.text, NULL, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
        found = library ? GetProcAddress(library, symbol) : NULL;
        cause = cause_unless(found);
    }
    if (!found) {
        char reason[256];
        os_describe(cause, reason, sizeof reason);
        snprintf(problem, size, "'%s': %s", path, reason);
    }
    return (const void *)found;
}

/* A lock belongs to the handle that took it, so two copies of a library exclude each other as two
 * processes do. */
os_cause os_is_open_here(os_file_identity file, bool *out, size_t *examined)
{
    (void)file;
    *examined = 0;
    *out = false;
    return OS_OK;
}

bool os_has_other_copy(const char *text, void (*own)(void), const char *name)
{
    (void)text, (void)own, (void)name;
    return false;
}
