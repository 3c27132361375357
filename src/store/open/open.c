/* From a location to a store. A location may hold a password, so no message here repeats one. */
#include "base/error.h"
#include "base/paths.h"
#include "base/sized.h"
#include "os/os.h"
#include "store/handle.h"
#include "store/module.h"
#include "store/sqlite/file.h"

#include <stdlib.h>
#include <string.h>

enum { DEFAULT_TIME_LIMIT = 30000 };
/* Ten years is for ever, and still fits a clock that counts nanoseconds. */
static const uint64_t longest_time_limit = UINT64_C(3650) * 24 * 60 * 60 * 1000;

static const module_kind postgres = {"postgres", "libpq 14 or later", "libpq5", "libpq"};
static const module_kind etcd = {"etcd", "libcurl 7.87 or later", "libcurl4", "libcurl"};
static const module_kind odbc = {"odbc", "libodbc, from unixODBC", "libodbc2", "unixODBC"};

static const struct {
    const char *prefix;
    const module_kind *module;
} schemes[] = {
    {"postgresql://", &postgres}, {"postgres://", &postgres}, {"etcd://", &etcd},
    {"etcds://", &etcd},          {"mysql://", &odbc},        {"mariadb://", &odbc},
    {"sqlserver://", &odbc},      {"odbc:", &odbc},
};

static idmint_status refuse_location(const char *location, idmint_error *error)
{
    static const char kinds[] = "a store is an SQLite file's path, or starts with postgresql://, "
                                "mysql://, mariadb://, sqlserver://, odbc:, etcd:// or etcds://";
    size_t length = strcspn(location, ":=@");
    if (strncmp(location + length, "://", 3) == 0)
        return fail(error, IDMINT_INVALID, "'%s://' is no known kind of store; %s",
                    excerpt_of(location, length).text, kinds);
    return fail(error, IDMINT_INVALID,
                "the store's location is not understood; %s (put ./ before a file name that has "
                "':' or '=')",
                kinds);
}

static idmint_status open_file(idmint_store **out, const char *path, uint64_t time_limit,
                               idmint_error *error)
{
    char absolute[LONGEST_STORE_PATH + 1];
    idmint_status status = absolute_path(path, "store", absolute, sizeof absolute, error);
    if (status != IDMINT_OK)
        return status;
    return store_make(out, sqlite_file_connect, absolute, time_limit, error);
}

static idmint_status open_default(idmint_store **out, uint64_t time_limit, idmint_error *error)
{
    char own[OS_PATH_SIZE], path[LONGEST_STORE_PATH + 1];
    const char *directory = os_environment("IDMINT_STATE");
    idmint_status status = IDMINT_OK;
    if (!directory) {
        directory = own;
        status = own_store_directory(own, error);
    }
    if (status == IDMINT_OK)
        status = make_directories(directory, NULL, error);
    if (status != IDMINT_OK)
        return fail(error, status, "%s; name a store with --store or $IDMINT_STORE",
                    error ? error->message : "");
    status = default_store_path(directory, path, error);
    store_connect *connect = directory == own ? sqlite_file_connect : sqlite_state_connect;
    return status == IDMINT_OK ? store_make(out, connect, path, time_limit, error) : status;
}

static idmint_status open_location(idmint_store **out, const char *location, uint64_t time_limit,
                                   idmint_error *error)
{
    if (!location[0])
        return fail(error, IDMINT_INVALID, "the store's location is empty");
    for (size_t i = 0; i < sizeof schemes / sizeof schemes[0]; i++) {
        if (strncmp(location, schemes[i].prefix, strlen(schemes[i].prefix)) != 0)
            continue;
        store_connect *connect;
        idmint_status status = load_module(schemes[i].module, &connect, error);
        return status == IDMINT_OK ? store_make(out, connect, location, time_limit, error) : status;
    }
    /* A mistyped URL or a libpq "host=..." string must not quietly become a new local store. */
    if (!os_is_absolute(location) && strcspn(location, ":=") < strcspn(location, OS_SEPARATORS))
        return refuse_location(location, error);
    return open_file(out, location, time_limit, error);
}

/* SQLAlchemy names its own driver in the scheme, as in postgresql+psycopg://. */
static idmint_status open_without_driver(idmint_store **out, const char *location,
                                         uint64_t time_limit, idmint_error *error)
{
    size_t kind = strcspn(location, "+:/"), scheme = strcspn(location, ":/");
    if (kind == scheme || strncmp(location + scheme, "://", 3) != 0)
        return open_location(out, location, time_limit, error);
    size_t rest = strlen(location + scheme) + 1;
    char *plain = malloc(kind + rest);
    if (!plain)
        return fail_memory(error);
    memcpy(plain, location, kind);
    memcpy(plain + kind, location + scheme, rest);
    idmint_status status = open_location(out, plain, time_limit, error);
    os_wipe(plain, kind + rest);
    free(plain);
    return status;
}

idmint_status idmint_store_open(idmint_store **out, const idmint_store_options *options,
                                idmint_error *error)
{
    if (!out)
        return fail(error, IDMINT_INVALID, "idmint_store_open needs somewhere to put the store");
    *out = NULL;
    idmint_store_options given;
    idmint_status status = sized_read(&given, sizeof given, options, error);
    if (status != IDMINT_OK)
        return status;
    uint64_t limit =
        given.time_limit_milliseconds ? given.time_limit_milliseconds : DEFAULT_TIME_LIMIT;
    if (limit > longest_time_limit)
        limit = longest_time_limit;
    const char *location = given.location ? given.location : os_environment("IDMINT_STORE");
    return location ? open_without_driver(out, location, limit, error)
                    : open_default(out, limit, error);
}
