#include "store/sqlite/file_library.h"

#if !defined(IDMINT_PACKAGED) || defined(LINKED_SQLITE)

#ifdef LINKED_SQLITE
/* NOLINTNEXTLINE(bugprone-macro-parentheses): a member's name takes none */
#define ADDRESS_OF(name) .name = sqlite3_##name,
sqlite_functions loaded_sqlite = {EACH_SQLITE_FUNCTION(ADDRESS_OF)};
#endif

idmint_status load_sqlite(idmint_error *error)
{
    (void)error;
    return IDMINT_OK;
}

#else

#include "base/error.h"
#include "store/module.h"

#include <stdio.h>
#include <string.h>

/* That of the oldest systems with glibc 2.28. */
enum { OLDEST_SQLITE = 3026000 };

sqlite_functions loaded_sqlite;

static bool load_function(const char *library, const char *name, void *pointer, char *problem,
                          size_t size)
{
    const void *address = os_load_symbol(library, name, problem, size);
    memcpy(pointer, &address, sizeof address);
    return address != NULL;
}

static bool load_from(const char *library, char *problem, size_t size)
{
    int (*version)(void), (*has_threads)(void);
    if (!load_function(library, "sqlite3_libversion_number", &version, problem, size) ||
        !load_function(library, "sqlite3_threadsafe", &has_threads, problem, size))
        return false;
    if (version() < OLDEST_SQLITE || !has_threads()) {
        snprintf(problem, size, "'%s' is %s", library,
                 has_threads() ? "older than 3.26" : "built without threads");
        return false;
    }
#define AND_LOAD(name)                                                                             \
    &&load_function(library, "sqlite3_" #name, &loaded_sqlite.name, problem, size)
    return true EACH_SQLITE_FUNCTION(AND_LOAD);
}

/* The system's comes first, since the program and other libraries then share it with this one.
 * Asking for it by name gives the one that the process has loaded already, if there is one. */
static idmint_status load_best(idmint_error *error)
{
    char problem[sizeof error->message] = "the system has none";
#ifdef SYSTEM_SQLITE
    if (load_from(SYSTEM_SQLITE, problem, sizeof problem))
        return IDMINT_OK;
#endif
#ifdef SHIPPED_SQLITE
    char path[MODULE_PATH_SIZE];
    if (find_module(SHIPPED_SQLITE, path) != OS_OK)
        return fail(error, IDMINT_SYSTEM,
                    "cannot load SQLite: %s, and " SHIPPED_SQLITE
                    " is not beside the library; install the package again",
                    problem);
    if (load_from(path, problem, sizeof problem))
        return IDMINT_OK;
#endif
    return fail(error, IDMINT_SYSTEM, "cannot load SQLite: %s", problem);
}

idmint_status load_sqlite(idmint_error *error)
{
    static os_mutex loading;
    static bool is_loaded;
    os_lock(&loading);
    idmint_status status = is_loaded ? IDMINT_OK : load_best(error);
    is_loaded = status == IDMINT_OK;
    os_unlock(&loading);
    return status;
}

#endif
