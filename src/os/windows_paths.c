/* Path rules, the environment, and the usual directories. */
#include "os/windows.h"

#include <shlobj.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#define LOCAL_PREFIX L"\\\\?\\"
#define NETWORK_PREFIX L"\\\\?\\UNC\\"

static os_cause conversion_cause(int length)
{
    os_cause cause = cause_unless(length > 0);
    return cause == ERROR_INSUFFICIENT_BUFFER ? ERROR_FILENAME_EXCED_RANGE : cause;
}

os_cause to_utf8(const wchar_t *text, char *out, size_t size)
{
    return conversion_cause(
        WideCharToMultiByte(CP_UTF8, WC_ERR_INVALID_CHARS, text, -1, out, (int)size, NULL, NULL));
}

static os_cause from_utf8(const char *text, wchar_t *out, int size)
{
    return conversion_cause(
        MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1, out, size));
}

/* `out` keeps room for a prefix. */
static os_cause full_path(const char *path, wide_path *out)
{
    wide_path given;
    os_cause cause = from_utf8(path, given.text, OS_PATH_SIZE);
    if (cause != OS_OK)
        return cause;
    for (wchar_t *slash = given.text; (slash = wcschr(slash, L'/'));)
        *slash = L'\\';
    const DWORD room = OS_PATH_SIZE - ARRAYSIZE(NETWORK_PREFIX);
    DWORD length = GetFullPathNameW(given.text, room, out->text, NULL);
    return length >= room ? ERROR_FILENAME_EXCED_RANGE : cause_unless(length > 0);
}

static void add_prefix(wide_path *path)
{
    wchar_t *text = path->text;
    if (wcsncmp(text, LOCAL_PREFIX, 4) == 0 || wcsncmp(text, L"\\\\.\\", 4) == 0)
        return;
    bool is_on_network = text[0] == L'\\';
    const wchar_t *prefix = is_on_network ? NETWORK_PREFIX : LOCAL_PREFIX;
    const wchar_t *rest = is_on_network ? text + 2 : text;
    wmemmove(text + wcslen(prefix), rest, wcslen(rest) + 1);
    wmemcpy(text, prefix, wcslen(prefix));
}

os_cause widen(const char *path, wide_path *out)
{
    os_cause cause = full_path(path, out);
    if (cause == OS_OK)
        add_prefix(out);
    return cause;
}

os_cause os_absolute_path(const char *path, char out[OS_PATH_SIZE], size_t *length)
{
    *length = strlen(path);
    if (*length >= OS_PATH_SIZE)
        return OS_OK;
    wide_path full;
    os_cause cause = full_path(path, &full);
    if (cause != OS_OK)
        return cause;
    /* SQLite adds no prefix of its own, and names other files by adding to the path. */
    if (wcslen(full.text) + sizeof "-journal" >= MAX_PATH)
        add_prefix(&full);
    cause = to_utf8(full.text, out, OS_PATH_SIZE);
    if (cause == OS_OK)
        *length = strlen(out);
    return cause;
}

static bool is_separator(char character)
{
    return character == '\\' || character == '/';
}

static bool has_drive(const char *path)
{
    return (path[0] | ' ') >= 'a' && (path[0] | ' ') <= 'z' && path[1] == ':';
}

bool os_is_absolute(const char *path)
{
    return has_drive(path) ? is_separator(path[2]) : is_separator(path[0]) && is_separator(path[1]);
}

/* The length of C:\, \\server\share\, \\?\C:\, \\?\UNC\server\share\ or the like. */
static size_t root_length(const char *path)
{
    if (has_drive(path))
        return is_separator(path[2]) ? 3 : 2;
    if (!os_is_absolute(path))
        return is_separator(path[0]);
    size_t length = 2;
    bool is_long_unc = path[2] == '?' && is_separator(path[3]) &&
                       _strnicmp(path + 4, "UNC", 3) == 0 && is_separator(path[7]);
    for (int names = is_long_unc ? 4 : 2; names > 0; names--) {
        length += strcspn(path + length, OS_SEPARATORS);
        length += path[length] != '\0';
    }
    return length;
}

size_t os_parent_length(const char *path, size_t length)
{
    size_t root = root_length(path);
    while (length > root && is_separator(path[length - 1]))
        length--;
    if (length <= root)
        return 0;
    while (length > root && !is_separator(path[length - 1]))
        length--;
    while (length > root && is_separator(path[length - 1]))
        length--;
    return length;
}

/* A copy that lasts as long as the process, and is made once for each text. */
static const char *lasting(const char *text)
{
    typedef struct kept {
        struct kept *older;
        char text[];
    } kept;
    static kept *newest;
    static os_mutex mutex;
    os_lock(&mutex);
    kept *found = newest;
    while (found && strcmp(found->text, text) != 0)
        found = found->older;
    if (!found && (found = malloc(sizeof *found + strlen(text) + 1))) {
        memcpy(found->text, text, strlen(text) + 1);
        found->older = newest;
        newest = found;
    }
    os_unlock(&mutex);
    return found ? found->text : NULL;
}

/* No path may hold '|'. So a value that cannot be read makes its user fail, where to take it for
 * unset would quietly choose another directory or store. */
static const char unreadable[] = "|unreadable|";

/* The C library's copy of the environment is neither UTF-8 nor kept up to date by .NET or Node. */
const char *os_environment(const char *name)
{
    wchar_t wide_name[64], wide[OS_PATH_SIZE];
    char value[OS_PATH_SIZE];
    if (from_utf8(name, wide_name, ARRAYSIZE(wide_name)) != OS_OK)
        return NULL;
    DWORD length = GetEnvironmentVariableW(wide_name, wide, ARRAYSIZE(wide));
    if (length == 0)
        return NULL;
    bool is_read = length < ARRAYSIZE(wide) && to_utf8(wide, value, sizeof value) == OS_OK;
    const char *kept = is_read ? lasting(value) : NULL;
    return kept ? kept : unreadable;
}

static const char *known_folder(int folder)
{
    wchar_t wide[MAX_PATH];
    char path[OS_PATH_SIZE];
    if (SHGetFolderPathW(NULL, folder, NULL, SHGFP_TYPE_CURRENT, wide) != S_OK ||
        to_utf8(wide, path, sizeof path) != OS_OK)
        return NULL;
    return lasting(path);
}

static const char *usual_folder(const char *variable, int folder)
{
    const char *named = os_environment(variable);
    return named && os_is_absolute(named) ? named : known_folder(folder);
}

static const char *program_data(void)
{
    const char *base = usual_folder("ProgramData", CSIDL_COMMON_APPDATA);
    return base ? base : "C:\\ProgramData";
}

const char *os_machine_directory(void)
{
    char path[OS_PATH_SIZE];
    snprintf(path, sizeof path, "%s\\idmint", program_data());
    const char *kept = lasting(path);
    return kept ? kept : unreadable;
}

os_user_place os_former_data_place(void)
{
    return (os_user_place){usual_folder("LOCALAPPDATA", CSIDL_LOCAL_APPDATA), "idmint",
                           "%LOCALAPPDATA%"};
}

/* AppData\LocalLow. Of AppData\Local, each app from the Microsoft Store has a private copy, and the
 * rest of a profile may be copied to each machine that the user logs on to. */
os_user_place os_data_place(void)
{
    os_user_place place = os_former_data_place();
    place.rest = "..\\LocalLow\\idmint";
    return place;
}

/* One that an earlier release made stays in use, for its mark and its claim, if it came first. */
static const char *state_within(const char *local)
{
    static const char *const places[] = {"..\\LocalLow\\idmint\\state", "idmint\\state"};
    for (size_t i = 0; i < 2; i++) {
        char path[OS_PATH_SIZE];
        snprintf(path, sizeof path, "%s\\%s", local ? local : "", places[i]);
        if (!os_is_missing(os_examine(path, &(os_file_facts){0})))
            return places[i];
    }
    return places[0];
}

os_user_place os_state_place(void)
{
    os_user_place place = os_former_data_place();
    place.rest = state_within(place.base);
    return place;
}

static os_cause join(const char *base, const char *rest, char out[OS_PATH_SIZE])
{
    if (!base || !os_is_absolute(base))
        return OS_OK;
    return snprintf(out, OS_PATH_SIZE, "%s\\%s", base, rest) < OS_PATH_SIZE
               ? OS_OK
               : ERROR_FILENAME_EXCED_RANGE;
}

os_cause os_fallback_directory(os_fallback_kind kind, int rank, char out[OS_PATH_SIZE])
{
    out[0] = '\0';
    if (kind == OS_IN_HOME) {
        const char *local = known_folder(CSIDL_LOCAL_APPDATA);
        return rank == 0 ? join(local, state_within(local), out) : OS_OK;
    }
    char account[ACCOUNT_SIZE], name[ACCOUNT_SIZE + sizeof "idmint-"];
    os_cause cause = account_name(account);
    if (cause != OS_OK)
        return cause;
    snprintf(name, sizeof name, "idmint-%s", account);
    /* Any account may make a folder in ProgramData, even a service that has no profile. */
    const char *bases[OS_FALLBACK_RANKS] = {program_data(), os_environment("TEMP")};
    return join(bases[rank], name, out);
}
