/* The terms on which a generator makes IDs: which mark, which host code, and which slots. */
#ifndef IDMINT_ID_GENERATOR_TERMS_H
#define IDMINT_ID_GENERATOR_TERMS_H

#include "id/generator/generator.h"
#include "id/state/claim_file.h"
#include "id/state/mark.h"

/* What the state directory said when it was last looked at. Terms never change, and are kept
 * until the generator closes, because another thread may still be reading them. */
struct id_terms {
    mark_handle mark;
    uint64_t fence;         /* it holds while the mark's fence has this value */
    uint64_t first, limit;  /* the slots that both the layout and the claim allow */
    char model[LONGEST_ID]; /* an ID of the first era, with the host code; then zeros */
    uint64_t host;
    saved_claim claim; /* CLAIM_HELD or CLAIM_NONE */
    struct id_terms *older;
};

/* The first terms of a generator, which take over the mark if this succeeds. */
idmint_status terms_start(idmint_generator *generator, const mark_handle *mark,
                          idmint_error *error);
/* Looks at the mark's file and the claim again. */
idmint_status terms_refresh(idmint_generator *generator, const id_terms **out, idmint_error *error);
/* Refreshes only if the fence has moved, or the terms were last verified in another second than
 * `now`. */
idmint_status terms_at(idmint_generator *generator, idmint_instant now, const id_terms **out,
                       idmint_error *error);
void terms_free_all(idmint_generator *generator);

#endif
