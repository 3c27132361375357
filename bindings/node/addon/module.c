/* The addon's start and end in each JavaScript thread, and its handles. */
#include "job.h"
#include "typed.h"

#include <stdlib.h>

#ifdef _WIN32
#include <windows.h>
#endif

/* Node unloads an addon with the last worker that used it, but the library keeps state for the
 * whole process. On other systems the linker sees to this. */
static void stay_loaded(void)
{
#ifdef _WIN32
    static const wchar_t inside = 0;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                       &inside, &(HMODULE){NULL});
#endif
}

/* This never waits: JavaScript keeps a store or a pool until a job has closed it. */
static void free_handle(napi_env env, void *held, void *hint)
{
    (void)env, (void)hint;
    idmint_handle_release(((handle *)held)->counted);
    free(held);
}

/* newHandle(store?): one for an operation to open */
static FUNCTION(new_handle)
{
    napi_value given, value;
    const instance *home = read_arguments(env, info, 1, &given);
    handle *held = home ? calloc(1, sizeof *held) : NULL;
    if (!held)
        return failure_value(env, &no_memory);
    const handle *store = handle_of(env, given);
    held->counted = idmint_handle_new(store ? store->counted : home->group);
    held->store = store ? store->counted : held->counted;
    if (held->counted && napi_create_external(env, held, free_handle, NULL, &value) == napi_ok)
        return value;
    free_handle(env, held, NULL);
    return failure_value(env, &no_memory);
}

/* release(handle): frees its object now. It must not be used again. */
static FUNCTION(release)
{
    napi_value given;
    handle *held = read_arguments(env, info, 1, &given) ? handle_of(env, given) : NULL;
    if (held) {
        idmint_handle_release(held->counted);
        *held = (handle){0};
    }
    return NULL;
}

static FUNCTION(ticket)
{
    (void)info;
    napi_value value = NULL;
    napi_create_bigint_uint64(env, idmint_ticket(), &value);
    return value;
}

/* Only this thread's blocks, since other workers go on. */
static void give_back(instance *home)
{
    job_wait(home, NULL);
    idmint_call(home->group, "exit", NULL, NULL, NULL);
}

/* For process.exit(), which runs no cleanup hook. */
static FUNCTION(prepare_exit)
{
    give_back(read_arguments(env, info, 0, NULL));
    return NULL;
}

static void end_instance(void *context)
{
    instance *home = context;
    give_back(home);
    idmint_call(home->group, "close", NULL, NULL, NULL);
    idmint_handle_release(home->group);
    napi_release_threadsafe_function(home->finished, napi_tsfn_abort);
}

static void free_instance(napi_env env, void *home, void *hint)
{
    (void)env, (void)hint;
    free(home);
}

static instance *new_instance(napi_env env)
{
    instance *home = calloc(1, sizeof *home);
    napi_value name;
    if (!home || napi_create_string_utf8(env, "idmint", NAPI_AUTO_LENGTH, &name) != napi_ok ||
        napi_create_threadsafe_function(env, NULL, NULL, name, 0, 1, home, free_instance, home,
                                        job_finish, &home->finished) != napi_ok) {
        free(home);
        return NULL;
    }
    home->group = idmint_handle_new(NULL);
    /* Hooks run newest first, so every job has ended before Node takes `finished` away. */
    bool ready = napi_unref_threadsafe_function(env, home->finished) == napi_ok && home->group &&
                 napi_add_env_cleanup_hook(env, end_instance, home) == napi_ok;
    return ready ? home : NULL;
}

NAPI_MODULE_INIT()
{
    stay_loaded();
    instance *home = new_instance(env);
    if (!home) {
        napi_throw_error(env, NULL, "idmint could not start");
        return NULL;
    }
    const napi_property_descriptor members[] = {
        {.utf8name = "newHandle", .method = new_handle, .data = home},
        {.utf8name = "release", .method = release, .data = home},
        {.utf8name = "call", .method = job_call, .data = home},
        {.utf8name = "draw", .method = job_draw, .data = home},
        {.utf8name = "ticket", .method = ticket},
        {.utf8name = "prepareExit", .method = prepare_exit, .data = home},
    };
    napi_define_properties(env, exports, sizeof members / sizeof members[0], members);
    typed_define(env, exports);
    return exports;
}
