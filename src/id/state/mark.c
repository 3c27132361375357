#include "id/state/mark.h"

#include "base/error.h"
#include "base/paths.h"
#include "os/os.h"

#include <string.h>

#define REMEDY "'idmint state reset --yes' starts it again from the clock"

static const state_header mark_header = {"idmint mark", 1};

_Static_assert(sizeof(mark_file) == 72, "the file's format is fixed");
_Static_assert(ATOMIC_LLONG_LOCK_FREE == 2, "processes share these words");

/* After a power cut `next` may be stale, and only the ceiling is sure. */
static void enter_boot(mark_file *file)
{
    /* Read first: if the boot is still the old one afterwards, nobody of this boot has raised it.
     */
    uint64_t ceiling = file->wanted;
    uint64_t boot = os_boot_id();
    if (boot != OS_UNKNOWN_BOOT && file->boot == boot)
        return;
    raise_to(&file->next, ceiling);
    raise_to(&file->boot_slot, ceiling);
    file->boot = boot;
}

static bool is_sound(const mark_file *file)
{
    /* `wanted` is read last, as others may be raising all of them. */
    uint64_t next = file->next, synced = file->synced, boot_slot = file->boot_slot;
    uint64_t wanted = file->wanted;
    return memcmp(&file->header, &mark_header, sizeof mark_header) == 0 && next <= wanted &&
           synced <= wanted && boot_slot <= wanted && file->made_by_reset <= 1;
}

idmint_status require_usable(mark_file *file, const char *path, idmint_error *error)
{
    if (!os_probe(file, sizeof *file))
        return fail(error, IDMINT_SYSTEM,
                    "cannot write the state file '%s': its disk is full, read-only or failing",
                    path);
    if (!is_sound(file))
        return fail(error, IDMINT_DAMAGED,
                    "the state file '%s' is damaged: its contents do not agree; " REMEDY, path);
    return IDMINT_OK;
}

static idmint_status write_file(const state_directory *directory, const mark_scale *scale,
                                uint64_t next, os_publishing mode, os_cause *cause,
                                idmint_error *error)
{
    mark_file contents = {.header = mark_header,
                          .next = next,
                          .wanted = next,
                          .made_by_reset = mode == OS_REPLACE_MAPPED};
    os_draft draft;
    idmint_status status = draft_start(&draft, directory, cause, error);
    if (status != IDMINT_OK)
        return status;
    return draft_publish(&draft, path_in(directory, scale->name).text, &contents, sizeof contents,
                         mode, cause, error);
}

static idmint_status map_file(mark_handle *out, const char *path, os_cause *cause,
                              idmint_error *error)
{
    mark_file contents;
    state_file opened;
    idmint_status status = state_file_open(&opened, path, OS_READ_WRITE, &mark_header, REMEDY,
                                           &contents, sizeof contents, error);
    note_cause(cause, opened.cause);
    if (status != IDMINT_OK)
        return status;
    void *mapped;
    os_cause refusal = note_cause(cause, os_map(opened.file, sizeof contents, &mapped));
    /* No descriptor stays open for a daemon to close, or for PostgreSQL to account for. */
    os_close(opened.file);
    if (refusal != OS_OK)
        return fail_system(error, refusal, "cannot map the state file '%s'", path);
    *out = (mark_handle){mapped, opened.facts.identity};
    return IDMINT_OK;
}

static bool exists(const state_directory *directory)
{
    os_file_facts found;
    return os_examine(directory->path, &found) == OS_OK && found.kind == OS_DIRECTORY;
}

idmint_status mark_open(mark_handle *out, const state_directory *directory, const mark_scale *scale,
                        os_cause *cause, idmint_error *error)
{
    state_path path = path_in(directory, scale->name);
    /* Another user may have taken the name of a temporary folder since it was last verified. */
    bool is_temporary = directory->scope == IDMINT_SCOPE_TEMPORARY;
    idmint_status status = is_temporary ? directory_make(directory, cause, error) : IDMINT_OK;
    if (status == IDMINT_OK)
        status = map_file(out, path.text, cause, error);
    if (status == IDMINT_NOT_FOUND ||
        (status == IDMINT_SYSTEM && !is_temporary && !exists(directory))) {
        status = directory_make(directory, cause, error);
        if (status == IDMINT_OK)
            status = write_file(directory, scale, 0, OS_KEEP_EXISTING, cause, error);
        if (status == IDMINT_OK)
            status = map_file(out, path.text, cause, error);
    }
    if (status != IDMINT_OK)
        return status == IDMINT_NOT_FOUND ? IDMINT_SYSTEM : status;
    status = require_usable(out->file, path.text, error);
    if (status == IDMINT_OK)
        enter_boot(out->file);
    else
        mark_close(out);
    return status;
}

void mark_close(mark_handle *mark)
{
    os_unmap(mark->file, sizeof *mark->file);
    mark->file = NULL;
}

/* Moves all users of a deleted file to its successor, which goes on from where they stopped. */
static void hand_over(mark_file *from, mark_file *to)
{
    if (!os_probe(from, sizeof *from) || !is_sound(from))
        return;
    from->fence++;
    uint64_t next = from->next;
    raise_to(&to->wanted, next);
    raise_to(&to->next, next);
}

bool mark_is_current(const mark_handle *mark, const state_directory *directory,
                     const mark_scale *scale)
{
    os_file_facts found;
    return os_examine(path_in(directory, scale->name).text, &found) == OS_OK &&
           os_same_file(found.identity, mark->identity) && found.size == sizeof *mark->file;
}

idmint_status mark_follow(const mark_handle *mark, const state_directory *directory,
                          const mark_scale *scale, mark_handle *out, idmint_error *error)
{
    if (mark_is_current(mark, directory, scale)) {
        *out = *mark;
        return require_usable(mark->file, path_in(directory, scale->name).text, error);
    }
    idmint_status status = mark_open(out, directory, scale, NULL, error);
    if (status == IDMINT_OK && !out->file->made_by_reset)
        hand_over(mark->file, out->file);
    return status;
}

idmint_status mark_replace(const state_directory *directory, const mark_scale *scale, uint64_t next,
                           idmint_error *error)
{
    return write_file(directory, scale, next, OS_REPLACE_MAPPED, NULL, error);
}
