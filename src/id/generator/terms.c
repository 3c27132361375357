/* Keeping a generator in step with its state directory. */
#include "id/generator/terms.h"
#include "base/error.h"
#include "id/format/text.h"

#include <stdlib.h>

/* `before` is the claim that the generator has used so far. */
static idmint_status read_claim(const idmint_generator *generator, const saved_claim *before,
                                saved_claim *out, idmint_error *error)
{
    const idmint_layout *layout = generator->layout;
    *out = (saved_claim){.standing = CLAIM_NONE};
    if (!is_on_disk(&generator->directory) || generator->host_is_given || layout->host_width == 0)
        return IDMINT_OK;
    idmint_status status = claim_file_read(&generator->directory, layout, out, error);
    if (status != IDMINT_OK || out->standing == CLAIM_HELD)
        return status;

    const char *path = generator->directory.path;
    if (out->standing == CLAIM_COPIED)
        return fail(error, IDMINT_REFUSED,
                    "the host claim in '%s' was copied from another host or directory, or this "
                    "host was renamed; run 'idmint hosts claim' for a code of its own",
                    path);
    if (out->standing == CLAIM_SUSPENDED)
        return fail(error, IDMINT_REFUSED,
                    "the host claim in '%s' is being released or replaced; if that was cut short, "
                    "run 'idmint hosts release' or 'idmint hosts claim' again",
                    path);
    /* Its host's hashed code may well be someone else's claim. */
    if (before->standing == CLAIM_HELD)
        return fail(error, IDMINT_REFUSED,
                    "the host claim in '%s' was released or deleted while this generator used it; "
                    "run 'idmint hosts claim', or open the generator again",
                    path);
    *out = (saved_claim){.standing = CLAIM_NONE};
    return IDMINT_OK;
}

static void set_terms(const idmint_generator *generator, id_terms *terms)
{
    const idmint_layout *layout = generator->layout;
    int128 from = nanoseconds_of(layout->epoch);
    int128 until = from + (int128)layout->time_values * layout->eras * layout->tick_nanoseconds;
    terms->host = generator->own_host;
    if (terms->claim.standing == CLAIM_HELD) {
        int128 claim_from = (int128)terms->claim.from * 1000;
        int128 claim_until = (int128)terms->claim.until * 1000;
        from = claim_from > from ? claim_from : from;
        until = claim_until < until ? claim_until : until;
        terms->host = terms->claim.code;
    }
    terms->first = slot_from(&generator->scale, from);
    terms->limit = slot_from(&generator->scale, until);
    id_write(layout, 0, 0, terms->host, 0, terms->model);
}

/* `out` is `older` itself if nothing has changed. */
static idmint_status read_terms(const idmint_generator *generator, id_terms *older,
                                const mark_handle *mark, id_terms **out, idmint_error *error)
{
    /* The fence before the claim: whoever changes the claim raises the fence afterwards. */
    id_terms terms = {.mark = *mark, .fence = mark->file->fence, .older = older};
    idmint_status status =
        read_claim(generator, older ? &older->claim : &(saved_claim){0}, &terms.claim, error);
    if (status != IDMINT_OK)
        return status;
    *out = older;
    if (older && older->mark.file == mark->file && older->fence == terms.fence &&
        memcmp(&older->claim, &terms.claim, sizeof terms.claim) == 0)
        return IDMINT_OK;
    /* A reset may have replaced the file, and raised its fence, just before the fence was read.
     * Terms with a fence that has passed are refreshed before any ID rests on them. */
    if (older && !mark_is_current(mark, &generator->directory, &generator->scale))
        terms.fence--;
    *out = malloc(sizeof **out);
    if (!*out)
        return fail_memory(error);
    set_terms(generator, &terms);
    **out = terms;
    return IDMINT_OK;
}

idmint_status terms_start(idmint_generator *generator, const mark_handle *mark, idmint_error *error)
{
    id_terms *first;
    idmint_status status = read_terms(generator, NULL, mark, &first, error);
    if (status == IDMINT_OK)
        generator->terms = first;
    return status;
}

idmint_status terms_refresh(idmint_generator *generator, const id_terms **out, idmint_error *error)
{
    for (;;) {
        id_terms *older = generator->terms, *newer = NULL;
        *out = older;
        if (!is_on_disk(&generator->directory))
            return IDMINT_OK;
        mark_handle mark;
        idmint_status status =
            mark_follow(&older->mark, &generator->directory, &generator->scale, &mark, error);
        if (status != IDMINT_OK)
            return status;
        bool newly_mapped = mark.file != older->mark.file;
        status = read_terms(generator, older, &mark, &newer, error);
        if (status == IDMINT_OK &&
            (newer == older || atomic_compare_exchange_strong(&generator->terms, &older, newer))) {
            *out = newer;
            return IDMINT_OK;
        }
        free(newer);
        if (newly_mapped)
            mark_close(&mark);
        if (status != IDMINT_OK)
            return status;
    }
}

idmint_status terms_at(idmint_generator *generator, idmint_instant now, const id_terms **out,
                       idmint_error *error)
{
    idmint_status status = require_clock(now, error);
    if (status != IDMINT_OK)
        return status;
    bool verified = generator->verified_second == now.seconds;
    *out = generator->terms;
    if (verified && (*out)->mark.file->fence == (*out)->fence)
        return IDMINT_OK;
    status = terms_refresh(generator, out, error);
    generator->verified_second = status == IDMINT_OK ? now.seconds : INT64_MIN;
    return status;
}

void terms_free_all(idmint_generator *generator)
{
    for (id_terms *terms = generator->terms, *older; terms; terms = older) {
        older = terms->older;
        bool mapped_it = !older || older->mark.file != terms->mark.file;
        if (mapped_it && generator->directory.scope != IDMINT_SCOPE_PROCESS)
            mark_close(&terms->mark);
        free(terms);
    }
}
