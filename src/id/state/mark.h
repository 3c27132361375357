/* The mark: the first slot that nobody has used, in memory that processes share.
 *
 * Every number in the file only rises, and neither `next` nor `synced` ever passes `wanted`. A
 * mark is never lowered: a reset puts another file in its place. */
#ifndef IDMINT_ID_STATE_MARK_H
#define IDMINT_ID_STATE_MARK_H

#include "id/state/file.h"
#include "id/state/scale.h"
#include "os/os.h"

#include <stdatomic.h>

typedef struct {
    state_header header;
    _Atomic uint64_t next;
    /* The ceiling. Slots are used only below `synced`, and a `wanted` at least as high is on disk.
     * IDs with a long tail may use a slot again after a power cut, so they go up to `wanted`. */
    _Atomic uint64_t synced, wanted;
    /* Rises to make generators look at the directory again. Each reads it after taking slots, so
     * whoever raises it and then reads `next` sees every slot that is used on the old terms. */
    _Atomic uint64_t fence;
    _Atomic uint64_t boot;      /* the boot in which `next` can be trusted */
    _Atomic uint64_t boot_slot; /* where that boot started */
    uint64_t made_by_reset;     /* if so, the lead of the file before is not to be carried over */
} mark_file;

static inline void raise_to(_Atomic uint64_t *word, uint64_t value)
{
    /* Writes even an unchanged value: that dirties a page which a failed sync left clean. */
    uint64_t old = *word;
    while (!atomic_compare_exchange_weak(word, &old, old > value ? old : value))
        continue;
}

typedef struct {
    mark_file *file;
    os_file_identity identity;
} mark_handle;

/* Maps the file, which is created if need be, and skips whatever an earlier boot may have used.
 * `cause`, which may be NULL, is set if the system refuses. */
idmint_status mark_open(mark_handle *out, const state_directory *directory, const mark_scale *scale,
                        os_cause *cause, idmint_error *error);
/* A mark with no file, which forked children inherit. */
idmint_status mark_open_private(mark_handle *out, idmint_error *error);
/* The same, but one for each scale in the process. It is never closed. */
idmint_status mark_open_process(mark_handle *out, const mark_scale *scale, idmint_error *error);
void mark_close(mark_handle *mark);

/* That the mapped file can be written, and is not damaged. */
idmint_status require_usable(mark_file *file, const char *path, idmint_error *error);

/* Whether the mapped file is still whole, and the one that has the name. */
bool mark_is_current(const mark_handle *mark, const state_directory *directory,
                     const mark_scale *scale);

/* Verifies a file that has been mapped for a while. If it was deleted or replaced, `out` is its
 * successor, newly opened; otherwise it is a copy of `mark`. */
idmint_status mark_follow(const mark_handle *mark, const state_directory *directory,
                          const mark_scale *scale, mark_handle *out, idmint_error *error);

/* Raises `wanted` past `end`, and some seconds past the clock so that the next time is not soon.
 * Gives that ceiling. */
uint64_t mark_want_ceiling(const mark_handle *mark, const mark_scale *scale, idmint_instant now,
                           uint64_t end);
/* Waits for the disk, and then raises `synced` to such a ceiling. */
idmint_status mark_sync_ceiling(const mark_handle *mark, const state_directory *directory,
                                const mark_scale *scale, uint64_t ceiling, idmint_error *error);

/* Puts a file that starts at `next` in the place of the scale's mark. */
idmint_status mark_replace(const state_directory *directory, const mark_scale *scale, uint64_t next,
                           idmint_error *error);

/* Stops at the first failure. */
typedef idmint_status mark_visitor(const state_directory *directory, const mark_scale *scale,
                                   void *context, idmint_error *error);
idmint_status for_each_mark(const state_directory *directory, mark_visitor *visit, void *context,
                            idmint_error *error);

#endif
