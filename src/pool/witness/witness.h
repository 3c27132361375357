/* A witness: how far a pool has come, kept where a restore of its store does not reach. That is in
 * the handle, in the state directory, and beside a store that is a file. One thread uses it at a
 * time. */
#ifndef IDMINT_POOL_WITNESS_WITNESS_H
#define IDMINT_POOL_WITNESS_WITNESS_H

#include "pool/witness/file.h"
#include "store/store.h"

typedef struct {
    char *path;  /* NULL if the store has no such place */
    char *model; /* the file takes its owner and permissions from this */
    os_file file;
    bool is_open, may_write;
    witness_ceiling ceiling;
} witness_place;

enum { IN_STATE_DIRECTORY, BESIDE_STORE, WITNESS_PLACES };

typedef struct {
    uint64_t steps, setbacks;
} pending_steps;

/* All zeros knows nothing. */
typedef struct {
    store_witness base;
    const pool_reference *pool;
    witnessed_ranges ranges;
    witness_place places[WITNESS_PLACES];
    bool has_places, is_in_memory, has_scopes;
    bool needs_ceiling;       /* a power cut may undo what the store has given */
    uint64_t boot, own_steps; /* the latter as of this handle's latest report */
    /* The pool in the base's transaction, until it is settled. The files stay open so long. */
    pending_steps pending;
    /* For the host: the first such report that still stands, and the savepoints open around it. */
    pending_steps first;
    int first_depth;
} pool_witness;

/* For a call to the store. */
store_witness *witness_for(pool_witness *witness, const pool_reference *pool);
/* Takes the report of that call, and frees it. Call this before any of its values is handed out.
 * `record` must be as the call found it, or later. `taken` is NULL if the call took none. */
idmint_status witness_note(pool_witness *witness, progress_report *report, const reservation *taken,
                           const pool_record *record, idmint_error *error);
/* Tells whether the host's transaction has committed the latest step. If that is not known, say no:
 * its loss then counts as a rollback. */
void witness_settle(pool_witness *witness, bool committed);
/* The range that would come next in the record, if the witness has seen it or a later one in use.
 */
bool witness_lost_range(const pool_witness *witness, const pool_record *record, idmint_range *out);
void witness_close(pool_witness *witness);

/* Removes the witness beside the store, for a pool that is forgotten. */
void witness_remove(const store_connection *connection, const char *name);

#endif
