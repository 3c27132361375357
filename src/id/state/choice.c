#include "id/state/choice.h"

#include "base/error.h"
#include "base/paths.h"
#include "id/state/claim_file.h"

typedef struct {
    state_directory *directory;
    const idmint_layout *layout; /* NULL to ask only that the directory can be written to */
    mark_scale scale;
    mark_handle *mark;
    idmint_status status; /* once the search has ended */
    idmint_error *error;
    idmint_error *passed_over;
} search;

/* Fall back only if nobody else can be using the directory: it holds no claim and no mark that can
 * be written, and the failure is not one that may pass, such as a full disk. */
static bool may_fall_back(const search *self, os_cause cause)
{
    const state_directory *directory = self->directory;
    if (os_is_transient(cause))
        return false;
    /* What lies in a folder that is not private may be anybody's work. */
    if (!self->layout || !*directory->path || directory->scope == IDMINT_SCOPE_TEMPORARY)
        return true;
    os_file_facts facts;
    os_cause claim = os_examine(path_in(directory, code_space_of(self->layout).text).text, &facts);
    os_cause mark = os_probe_writable_file(path_in(directory, self->scale.name).text);
    return claim != OS_OK && mark != OS_OK && !os_is_transient(claim) && !os_is_transient(mark);
}

/* This and each try_ function say whether the search has ended, well or badly. */
static bool give_up_on(search *self, idmint_status status, os_cause cause,
                       const idmint_error *problem)
{
    if (status != IDMINT_SYSTEM || !may_fall_back(self, cause)) {
        self->status = fail(self->error, status, "%s", problem->message);
        return true;
    }
    if (!*self->passed_over->message)
        *self->passed_over = *problem;
    return false;
}

static bool fail_to_find(search *self, os_cause cause, const char *what)
{
    if (!os_is_transient(cause))
        return false;
    self->status = fail_system(self->error, cause, "cannot look up %s", what);
    return true;
}

static idmint_status set_path(state_directory *out, idmint_scope scope, const char *path,
                              idmint_error *error)
{
    out->scope = scope;
    return absolute_path(path, "state directory", out->path, sizeof out->path, error);
}

static idmint_status open_within(search *self, os_cause *cause, idmint_error *problem)
{
    if (self->layout)
        return mark_open(self->mark, self->directory, &self->scale, cause, problem);
    idmint_status status = directory_make(self->directory, cause, problem);
    if (status == IDMINT_OK && (*cause = os_probe_writable_directory(self->directory->path)))
        return fail_system(problem, *cause, "cannot write to '%s'", self->directory->path);
    return status;
}

static bool try_path(search *self, idmint_scope scope, const char *path)
{
    idmint_error problem;
    os_cause cause = OS_OK;
    idmint_status status = IDMINT_SYSTEM;
    if (set_path(self->directory, scope, path, &problem) == IDMINT_OK)
        status = open_within(self, &cause, &problem);
    else
        self->directory->path[0] = '\0';
    return status == IDMINT_OK || give_up_on(self, status, cause, &problem);
}

static bool try_machine(search *self)
{
    const char *path = os_machine_directory();
    os_cause cause = os_probe_machine_directory(path);
    return cause == OS_OK ? try_path(self, IDMINT_SCOPE_MACHINE, path)
                          : fail_to_find(self, cause, path);
}

static bool try_homes(search *self)
{
    char path[OS_PATH_SIZE];
    if (user_directory(os_state_place(), path, sizeof path, self->passed_over) == IDMINT_OK &&
        try_path(self, IDMINT_SCOPE_USER, path))
        return true;
    for (int rank = 0; rank < OS_FALLBACK_RANKS; rank++) {
        os_cause cause = os_fallback_directory(OS_IN_HOME, rank, path);
        if (cause != OS_OK ? fail_to_find(self, cause, "this account's home")
                           : *path && try_path(self, IDMINT_SCOPE_USER, path))
            return true;
    }
    return false;
}

static bool try_temporary(search *self, bool only_existing)
{
    for (int rank = 0; rank < OS_FALLBACK_RANKS; rank++) {
        char path[OS_PATH_SIZE];
        bool is_ours;
        if (os_fallback_directory(OS_IN_TEMPORARY, rank, path) != OS_OK || !*path)
            continue;
        if (only_existing && (os_is_private_directory(path, &is_ours) != OS_OK || !is_ours))
            continue;
        if (try_path(self, IDMINT_SCOPE_TEMPORARY, path))
            return true;
    }
    return false;
}

static bool try_defaults(search *self)
{
    /* A temporary folder that exists goes before a better one that does not: it may be in use. */
    return try_machine(self) || try_homes(self) || try_temporary(self, true) ||
           try_temporary(self, false);
}

static const char *named_or_set(const char *named)
{
    return named && *named ? named : os_environment("IDMINT_STATE");
}

idmint_status choose_mark(state_directory *directory, const char *named,
                          const idmint_layout *layout, mark_handle *out, idmint_error *passed_over,
                          idmint_error *error)
{
    search self = {directory, layout, scale_of_layout(layout), out, IDMINT_OK, error, passed_over};
    named = named_or_set(named);
    if (named) {
        idmint_status status = set_path(directory, IDMINT_SCOPE_NAMED, named, error);
        return status == IDMINT_OK ? mark_open(out, directory, &self.scale, NULL, error) : status;
    }
    if (try_defaults(&self))
        return self.status;
    directory->scope = IDMINT_SCOPE_PROCESS;
    return mark_open_process(out, &self.scale, error);
}

idmint_status choose_directory(state_directory *out, const char *named, const idmint_layout *layout,
                               bool must_last, idmint_error *error)
{
    named = named_or_set(named);
    if (named) {
        idmint_status status = set_path(out, IDMINT_SCOPE_NAMED, named, error);
        return status == IDMINT_OK ? directory_make(out, NULL, error) : status;
    }
    mark_handle mark;
    idmint_error passed_over = {0};
    idmint_status status = choose_mark(out, NULL, layout, &mark, &passed_over, error);
    if (status != IDMINT_OK && status != IDMINT_DAMAGED)
        return status;
    if (status == IDMINT_OK && is_on_disk(out))
        mark_close(&mark);
    if (!is_on_disk(out) || (must_last && out->scope == IDMINT_SCOPE_TEMPORARY))
        return fail(error, IDMINT_SYSTEM,
                    "there is no lasting state directory: %s; set IDMINT_STATE to one",
                    passed_over.message);
    return IDMINT_OK;
}

bool choose_any_directory(state_directory *out)
{
    idmint_error passed_over = {0};
    search self = {.directory = out, .passed_over = &passed_over};
    const char *named = named_or_set(NULL);
    if (named)
        return set_path(out, IDMINT_SCOPE_NAMED, named, NULL) == IDMINT_OK &&
               directory_make(out, NULL, NULL) == IDMINT_OK;
    return try_defaults(&self) && self.status == IDMINT_OK;
}
