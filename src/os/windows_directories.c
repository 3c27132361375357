#include "os/windows.h"

#include <aclapi.h>
#include <sddl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static os_cause open_directory(const char *path, DWORD access, os_file *out)
{
    return open_path(path, access, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, out);
}

/* Every user may add files to a folder that another has made in ProgramData, but not change that
 * user's files. The right to delete the folder tells those who were given "Modify" from the rest.
 */
os_cause os_probe_writable_directory(const char *path)
{
    os_file_facts found;
    os_cause cause = os_examine(path, &found);
    if (cause != OS_OK || found.kind != OS_DIRECTORY)
        return cause != OS_OK ? cause : ERROR_DIRECTORY;
    wide_path wide;
    cause = widen(path, &wide);
    if (cause != OS_OK)
        return cause;
    HANDLE directory = CreateFileW(wide.text, FILE_ADD_FILE | DELETE, SHARE_ALL, NULL,
                                   OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, NULL);
    cause = cause_unless(directory != INVALID_HANDLE_VALUE);
    if (cause == OS_OK)
        CloseHandle(directory);
    /* It may be a program's current directory. Rights are checked before sharing is. */
    return cause == ERROR_SHARING_VIOLATION ? OS_OK : cause;
}

/* For the account, the system and the administrators, as a user's profile is. */
os_cause os_make_directory(const char *path)
{
    wide_path wide;
    char account[ACCOUNT_SIZE], rights[2 * ACCOUNT_SIZE + 64];
    os_cause cause = widen(path, &wide);
    if (cause == OS_OK)
        cause = account_name(account);
    if (cause != OS_OK)
        return cause;
    snprintf(rights, sizeof rights, "O:%sD:P(A;OICI;FA;;;%s)(A;OICI;FA;;;SY)(A;OICI;FA;;;BA)",
             account, account);
    SECURITY_ATTRIBUTES security = {.nLength = sizeof security};
    cause = cause_unless(ConvertStringSecurityDescriptorToSecurityDescriptorA(
                             rights, SDDL_REVISION_1, &security.lpSecurityDescriptor, NULL) &&
                         CreateDirectoryW(wide.text, &security));
    LocalFree(security.lpSecurityDescriptor);
    return cause == ERROR_ALREADY_EXISTS ? OS_OK : cause;
}

static bool is_trusted(PSID holder, PSID user)
{
    return EqualSid(holder, user) || IsWellKnownSid(holder, WinLocalSystemSid) ||
           IsWellKnownSid(holder, WinBuiltinAdministratorsSid);
}

static bool admits_only(PSID user, ACL *rights)
{
    for (DWORD i = 0; i < rights->AceCount; i++) {
        ACCESS_ALLOWED_ACE *entry;
        if (!GetAce(rights, i, (void **)&entry))
            return false;
        if (entry->Header.AceType != ACCESS_DENIED_ACE_TYPE &&
            (entry->Header.AceType != ACCESS_ALLOWED_ACE_TYPE ||
             !is_trusted(&entry->SidStart, user)))
            return false;
    }
    return true;
}

/* A link is judged by its own owner, not by that of what it points to. */
static os_cause judge_directory(const char *path, bool *has_trusted_owner, bool *is_private)
{
    *has_trusted_owner = *is_private = false;
    os_file directory;
    os_cause cause =
        open_path(path, READ_CONTROL | FILE_READ_ATTRIBUTES, OPEN_EXISTING,
                  FILE_FLAG_BACKUP_SEMANTICS | FILE_FLAG_OPEN_REPARSE_POINT, &directory);
    if (cause != OS_OK)
        return cause;
    char account[ACCOUNT_SIZE];
    BY_HANDLE_FILE_INFORMATION found;
    PSID user = NULL, owner;
    ACL *rights;
    PSECURITY_DESCRIPTOR security = NULL;
    cause = account_name(account);
    if (cause == OS_OK)
        cause = cause_unless(GetFileInformationByHandle(handle_of(directory), &found) &&
                             ConvertStringSidToSidA(account, &user));
    if (cause == OS_OK)
        cause = (os_cause)GetSecurityInfo(handle_of(directory), SE_FILE_OBJECT,
                                          OWNER_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION,
                                          &owner, NULL, &rights, NULL, &security);
    *has_trusted_owner = cause == OS_OK && owner && is_trusted(owner, user);
    *is_private = *has_trusted_owner && found.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY &&
                  !(found.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) &&
                  EqualSid(owner, user) && rights && admits_only(user, rights);
    LocalFree(security);
    LocalFree(user);
    os_close(directory);
    return cause;
}

os_cause os_is_private_directory(const char *path, bool *out)
{
    return judge_directory(path, &(bool){false}, out);
}

/* Any user can make a folder in ProgramData. */
os_cause os_probe_machine_directory(const char *path)
{
    bool has_trusted_owner;
    os_cause cause = judge_directory(path, &has_trusted_owner, &(bool){false});
    if (cause != OS_OK)
        return cause;
    return has_trusted_owner ? os_probe_writable_directory(path) : ERROR_INVALID_OWNER;
}

/* A flush needs either of two rights, and in C:\ a user has only the first. */
os_cause os_sync_directory(const char *path)
{
    os_file directory;
    os_cause cause = open_directory(path, FILE_ADD_SUBDIRECTORY, &directory);
    if (cause == ERROR_ACCESS_DENIED)
        cause = open_directory(path, FILE_ADD_FILE, &directory);
    if (cause != OS_OK)
        return cause;
    cause = cause_unless(FlushFileBuffers(handle_of(directory)));
    os_close(directory);
    /* Some file servers have no such operation. */
    return cause == ERROR_INVALID_FUNCTION || cause == ERROR_NOT_SUPPORTED ? OS_OK : cause;
}

os_cause os_settle_directory_of(const char *file)
{
    char directory[OS_PATH_SIZE];
    snprintf(directory, sizeof directory, "%.*s", (int)os_parent_length(file, strlen(file)), file);
    return os_sync_directory(directory);
}

typedef struct entry {
    struct entry *next;
    char name[3 * MAX_PATH];
} entry;

static os_cause read_entries(const char *path, entry **end)
{
    char pattern[OS_PATH_SIZE + 2];
    snprintf(pattern, sizeof pattern, "%s\\*", path);
    wide_path wide;
    os_cause cause = widen(pattern, &wide);
    if (cause != OS_OK)
        return cause;
    WIN32_FIND_DATAW found;
    HANDLE search = FindFirstFileW(wide.text, &found);
    if (search == INVALID_HANDLE_VALUE)
        return GetLastError() == ERROR_FILE_NOT_FOUND ? OS_OK : cause_unless(false);
    while (cause == OS_OK && (*end = calloc(1, sizeof **end))) {
        /* A name that is not Unicode is none of ours. */
        if (to_utf8(found.cFileName, (*end)->name, sizeof(*end)->name) != OS_OK)
            (*end)->name[0] = '\0';
        end = &(*end)->next;
        cause = cause_unless(FindNextFileW(search, &found));
    }
    FindClose(search);
    return cause == ERROR_NO_MORE_FILES ? OS_OK : cause == OS_OK ? ERROR_OUTOFMEMORY : cause;
}

os_cause os_list_directory(const char *path, bool (*visit)(void *context, const char *name),
                           void *context)
{
    entry *first = NULL;
    os_cause cause = read_entries(path, &first);
    bool going_on = cause == OS_OK;
    for (entry *next; first; first = next) {
        going_on = going_on && visit(context, first->name);
        next = first->next;
        free(first);
    }
    return cause;
}
