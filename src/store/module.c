#include "store/module.h"

#include "base/error.h"

#include <stdio.h>
#include <string.h>

/* A package's files may end up in one folder with those of others. */
#ifdef IDMINT_PACKAGED
#define MODULE_PREFIX "idmint-"
#else
#define MODULE_PREFIX ""
#endif
#ifndef MODULE_SUFFIX
#define MODULE_SUFFIX ".so"
#endif

os_cause find_module(const char *file, char path[MODULE_PATH_SIZE])
{
    char directory[OS_PATH_SIZE];
    os_file_facts found;
    path[0] = '\0';
    os_cause cause = os_module_directory(directory);
    if (cause != OS_OK)
        return cause;
#ifdef IDMINT_PACKAGED
    /* .NET flattens a package's folders. */
    snprintf(path, MODULE_PATH_SIZE, "%.*s/%s", (int)os_parent_length(directory, strlen(directory)),
             directory, file);
    if (os_examine(path, &found) == OS_OK)
        return OS_OK;
#endif
    snprintf(path, MODULE_PATH_SIZE, "%s/%s", directory, file);
    return os_examine(path, &found);
}

idmint_status load_module(const module_kind *kind, store_connect **connect, idmint_error *error)
{
#ifdef WITHOUT_MODULES
    (void)connect;
    return fail(error, IDMINT_SYSTEM, "the %s store is not available: " WITHOUT_MODULES,
                kind->name);
#else
#ifdef ONLY_MODULE
    if (strcmp(kind->name, ONLY_MODULE) != 0)
        return fail(error, IDMINT_SYSTEM,
                    "the %s store is not available: idmint has it only on Linux", kind->name);
#endif
    char file[32], path[MODULE_PATH_SIZE], problem[sizeof error->message];
    snprintf(file, sizeof file, MODULE_PREFIX "%s" MODULE_SUFFIX, kind->name);
    os_cause cause = find_module(file, path);
    if (!path[0])
        return fail_system(error, cause, "cannot look for the %s store's module beside the library",
                           kind->name);
    if (cause != OS_OK)
        return fail(error, IDMINT_SYSTEM,
                    "the %s store is not installed: there is no '%s'; install idmint with that "
                    "module",
                    kind->name, path);
    const store_module *module =
        os_load_symbol(path, "idmint_store_module", problem, sizeof problem);
    if (!module)
        return fail(error, IDMINT_SYSTEM,
                    "cannot load the %s store, which needs %s (install %s on Debian or Ubuntu, %s "
                    "on Alpine or Red Hat): %s",
                    kind->name, kind->needs, kind->debian_package, kind->usual_package, problem);
    if (strcmp(module->version, IDMINT_VERSION) != 0)
        return fail(error, IDMINT_SYSTEM,
                    "'%s' is from idmint %s and the library from %s; install both from one release",
                    path, module->version, IDMINT_VERSION);
    *connect = module->connect;
    return IDMINT_OK;
#endif
}
