/* What a store does for pools and host claims.
 *
 * A store knows indices, never the permutation. A pool's indices count from 0 through its ranges in
 * turn, and each is in one of these states:
 *
 *   fresh     not reached yet (see fresh.h), and not excluded
 *   excluded  its value was in use before the pool reached it; it is never reserved
 *   used      reserved by some handle, or known to have been before a setback
 *   returned  given back by a handle that never handed it out; reserved before fresh ones
 *   deferred  returned before a setback, so perhaps issued since; reserved after fresh ones
 *   released  declared free by the user; reserved when no other is left
 *
 * A pool with scopes has those states once for each scope, and a call concerns the scope that its
 * reference names. With none named, such a pool looks as one that nobody has drawn from.
 *
 * Each operation happens whole or not at all, and durably before it returns IDMINT_OK. After an
 * error it may still have happened, so a store never sends again what would be unsafe twice.
 * A pool that was dropped, or whose identity differs from the one given, is IDMINT_NOT_FOUND.
 * The caller serialises calls on one connection, and never uses it in a forked child.
 */
#ifndef IDMINT_STORE_STORE_H
#define IDMINT_STORE_STORE_H

#include "store/fresh.h"
#include "store/progress.h"
#include "text/label.h"

enum { IDENTITY_SIZE = 16 };

/* A scope, in the wide sense in which each period of a dated format is one. All zeros is none.
 * They sort by the text's bytes, and then by period. */
typedef struct {
    char text[IDMINT_SCOPE_SIZE];
    idmint_date period;
} scope_key;

static inline bool scope_is_set(const scope_key *scope)
{
    return *scope->text || scope->period;
}

typedef struct {
    char name[IDMINT_NAME_SIZE];
    uint8_t identity[IDENTITY_SIZE];
    uint64_t lineage; /* shared by all copies of a pool, those restored from its dumps too */
    /* The store withholds the key from this user, and applies the permutation itself. To the pool
     * code each range is then in ascending order, and it can only draw and read the counts. */
    bool keyless;
    scope_key scope; /* none in a record */
} pool_reference;

/* What seldom changes. */
typedef struct {
    pool_reference reference;
    uint8_t key[IDMINT_KEY_SIZE];
    uint32_t permutation_version;
    uint64_t warn_below; /* 0 for no warning */
    bool grows;
    int64_t grow_to;
    bool retired; /* it was dumped to move elsewhere: every change but drop is IDMINT_REFUSED */
    /* Rises with any change to this record or to the outside values. The pool code works out
     * indices from both, so exclude and extend take the revision that it saw. */
    uint64_t revision;
    size_t range_count;
    idmint_range ranges[IDMINT_MOST_RANGES];
    char format[IDMINT_CODE_FORMAT_SIZE]; /* empty for a pool of numbers; it never changes */
    bool scoped;                          /* each draw names a scope's text */
    bool has_scopes;                      /* it is scoped, or its format has a date */
    uint64_t setbacks;
    int64_t setback_seconds; /* since 1970: when the latest was noticed */
    idmint_setback_cause setback_cause;
} pool_record;

typedef struct {
    bool alarm;  /* warn_below */
    bool growth; /* grows and grow_to */
} setting_choice;

typedef struct {
    uint64_t excluded; /* reached or not */
    uint64_t outside;  /* excluded values that no range covers */
    uint64_t returned; /* and deferred */
    uint64_t released;
    uint64_t remaining; /* fresh, returned, deferred and released */
    uint64_t scopes;    /* of a whole pool, without the dropped ones */
} pool_counts;

/* Ascending and distinct. Whoever receives a filled one frees `items`. */
typedef struct {
    uint64_t *items;
    size_t count;
} index_list;
typedef struct {
    int64_t *items;
    size_t count;
} value_list;

/* The states of all indices of a pool or a scope. The runs that came back ascend. */
typedef struct {
    fresh_runs fresh;
    index_list excluded;
    value_list outside; /* a scope's may lie in a range that came later, until they are placed */
    run_list returned, deferred, released;
} pool_contents;

/* A scope as its last change left it. It catches up with its pool at its next use. */
typedef struct {
    char *text;
    idmint_date period;
    bool dropped;
    uint64_t moves,
        size; /* how many of the pool's moves it has made, and of its indices it knows */
    pool_contents contents;
} scope_image;

typedef struct {
    scope_image *items; /* in their order */
    size_t count;
} scope_list;

/* As strcmp. */
int scope_order(const scope_image *one, const scope_image *other);

/* All of a pool. */
typedef struct {
    pool_record record;
    pool_contents contents;
    uint64_t steps, reused; /* as in pool_progress */
    move_list moves;
    scope_list scopes;
} pool_image;

/* Which scopes to list. Dropped ones never are. */
typedef struct {
    scope_key after;
    idmint_date earliest_period;
    uint64_t remaining_below; /* UINT64_MAX for all; otherwise the others are not to be read */
    size_t most;
} scope_query;

typedef struct {
    scope_key key;
    uint64_t remaining;
} scope_row;

typedef struct {
    scope_row *items; /* in their order; the caller frees them */
    size_t count;
} scope_rows;

typedef enum {
    POOL_NEW,
    POOL_NEW_WITH_KEY, /* that the user chose */
    POOL_RESTORED,     /* from a dump, which is a setback */
} pool_origin;

/* Each leaves all zeros, and so wipes the key. */
void contents_free(pool_contents *contents);
void image_free(pool_image *image);

typedef struct store_connection store_connection;

/* What a handle knows of its pool from outside the store. */
typedef struct store_witness {
    pool_progress seen;
    uint64_t transaction; /* of the latest report */
    /* Brings `seen` up to date. A store calls it before it reads the pool, or, if it locks the
     * pool, once it has the lock. It then passes the pool's steps, and `transaction` as in a
     * report. */
    void (*refresh)(struct store_witness *witness, const store_connection *connection,
                    uint64_t steps, uint64_t transaction);
} store_witness;

/* What a call adds to a witness. The caller frees `progress`, which is all zeros if there is none.
 */
typedef struct {
    pool_progress progress;
    /* 0 if the call has committed. Otherwise it stands for the host's transaction. */
    uint64_t transaction;
} progress_report;

/* A reservation of more than was needed comes with a ticket, which the handle hands in at its next
 * visit. Of several copies of a process, only one can do that. An exclusion that meets used indices
 * voids all tickets, since a block that came back could bring those with it. 0 is no ticket. */
typedef uint32_t block_ticket;

typedef struct {
    uint64_t least, most;
    block_ticket ticket;
    store_witness *witness; /* may be NULL */
} reserve_request;

typedef struct {
    run_list indices;             /* in the order above; the caller frees them */
    uint64_t remaining, revision; /* afterwards; also set with IDMINT_EXHAUSTED */
    block_ticket ticket;
    progress_report report;
    bool behind; /* nothing was taken, and `recover` must come first */
    /* Nothing was taken: a range covers outside values of the scope, for `exclude` to place. */
    bool has_unplaced;
} reservation;

typedef struct {
    const run_list *indices; /* in any order */
    block_ticket ticket; /* the indices stay used if this is void, or has been handed in before */
} give_back_request;

typedef enum { RECOVERY_LOOK, RECOVERY_APPLY, RECOVERY_DECLARE } recovery_mode;

typedef struct {
    bool behind;
    idmint_setback_cause cause; /* none after a rollback, or a setback that is on record */
    uint64_t setbacks;          /* with this one, if there is a cause */
    /* What the witness takes out of the pool's counts. */
    uint64_t skipped, skipped_returned, skipped_released;
    progress_report report;
} recovery;

typedef struct {
    index_list indices;
    value_list outside;
    value_list placed; /* a scope's outside values to forget, since `indices` has them now */
} exclusion;

typedef struct {
    uint64_t added;   /* could be reserved until now, and are excluded from now on */
    uint64_t known;   /* indices and outside values that were excluded before */
    uint64_t outside; /* outside values that are new */
    uint64_t used;    /* left as they are */
} exclusion_counts;

typedef enum {
    INDEX_FRESH,
    INDEX_EXCLUDED,
    INDEX_USED,
    INDEX_RETURNED, /* or deferred */
    INDEX_RELEASED,
    INDEX_PASSED, /* excluded, and reached */
} index_state;

/* One host code of a code space, and its latest period of ID time, in microseconds since 1970. */
typedef struct {
    uint64_t code;
    uint8_t holder[IDENTITY_SIZE];
    char hostname[256];
    int64_t from, until; /* until is INT64_MAX for a claim that is for good */
    uint64_t revision;   /* 0 for a code that has no entry yet */
} claim_record;

/* Where an operation has `stale`, it sets that and changes nothing if the revision has moved on. */
typedef struct {
    /* `forked`: free the memory, but leave the files, locks and sockets of the parent alone. */
    void (*close)(store_connection *connection, bool forked);

    /* Makes a pool, or gives IDMINT_EXISTS. The store picks the revision. A dropped pool of that
     * name goes on with the image's settings if it is the same pool, and is otherwise
     * IDMINT_REFUSED. */
    idmint_status (*create)(store_connection *connection, const pool_image *image,
                            pool_origin origin, idmint_error *error);
    /* `counts` may be NULL. */
    idmint_status (*load)(store_connection *connection, const char *name, pool_record *record,
                          pool_counts *counts, idmint_error *error);
    /* The names, in byte order; the caller frees them. */
    idmint_status (*list)(store_connection *connection, char (**names)[IDMINT_NAME_SIZE],
                          size_t *count, idmint_error *error);
    /* Hides a pool, and keeps it for `create`. */
    idmint_status (*drop)(store_connection *connection, const char *name, idmint_error *error);
    /* Deletes a pool, even one that was dropped or is damaged. */
    idmint_status (*forget)(store_connection *connection, const char *name, idmint_error *error);
    /* With `retire`, nothing is reserved after the image is taken. A retired pool can be dumped. */
    idmint_status (*dump)(store_connection *connection, const char *name, bool retire,
                          pool_image *image, idmint_error *error);
    /* Takes the chosen settings from the record, and keeps the others as they are in the store. */
    idmint_status (*configure)(store_connection *connection, const pool_record *record,
                               setting_choice chosen, idmint_error *error);

    /* Takes from `least` to `most` indices, or none with IDMINT_EXHAUSTED. It takes released ones
     * only to make up `least`, and chooses those at random. */
    idmint_status (*reserve)(store_connection *connection, const pool_reference *pool,
                             const reserve_request *request, reservation *out, idmint_error *error);
    /* Takes out what the witness has seen, and after a setback records it and goes on elsewhere.
     * RECOVERY_LOOK changes nothing, and RECOVERY_DECLARE finds a setback in any case. */
    idmint_status (*recover)(store_connection *connection, const pool_reference *pool,
                             store_witness *witness, recovery_mode mode, recovery *out,
                             idmint_error *error);
    /* Used indices become returned, and others stay as they are. */
    idmint_status (*give_back)(store_connection *connection, const pool_reference *pool,
                               const give_back_request *request, idmint_error *error);
    /* Used indices, and excluded ones that have been reached, become released. If one is in
     * another state: IDMINT_REFUSED, with that index in `refused`. After another error, a store
     * that knows that nothing was released puts the first there. There is at least one. */
    idmint_status (*release)(store_connection *connection, const pool_reference *pool,
                             const index_list *indices, uint64_t *refused, idmint_error *error);
    idmint_status (*locate)(store_connection *connection, const pool_reference *pool,
                            uint64_t index, index_state *state, idmint_error *error);

    idmint_status (*exclude)(store_connection *connection, const pool_reference *pool,
                             uint64_t revision, const exclusion *request, exclusion_counts *counts,
                             bool *stale, idmint_error *error);
    /* The outside values within a range. */
    idmint_status (*outside)(store_connection *connection, const pool_reference *pool,
                             idmint_range within, value_list *values, idmint_error *error);
    /* Appends a range, forgets the outside values within it, and excludes their indices. */
    idmint_status (*extend)(store_connection *connection, const pool_reference *pool,
                            uint64_t revision, idmint_range range, const index_list *excluded,
                            bool *stale, idmint_error *error);

    /* These three are for a pool with scopes. `recover`, `extend` and all that take a name concern
     * the whole pool, whatever scope is named. */
    /* One scope, as it is once it has caught up. Each result may be NULL. The counts take unplaced
     * values as excluded. */
    idmint_status (*load_scope)(store_connection *connection, const pool_reference *pool,
                                pool_counts *counts, pool_contents *contents, idmint_error *error);
    idmint_status (*list_scopes)(store_connection *connection, const pool_reference *pool,
                                 const scope_query *query, scope_rows *out, idmint_error *error);
    /* Hides a scope until its next change, or deletes it. With no period named, that is done to all
     * that have the text. If there is none: IDMINT_NOT_FOUND. */
    idmint_status (*drop_scope)(store_connection *connection, const pool_reference *pool,
                                bool forget, idmint_error *error);

    /* The entries of a code space, which is named as a pool is, by code; the caller frees them. */
    idmint_status (*claims)(store_connection *connection, const char *space, claim_record **claims,
                            size_t *count, idmint_error *error);
    /* Writes an entry if its revision is still the one in `claim`. Entries are never deleted. */
    idmint_status (*swap_claim)(store_connection *connection, const char *space,
                                const claim_record *claim, bool *stale, idmint_error *error);

    /* As `list`, for idmint_pool_drawers. NULL for a store that has no such right. */
    idmint_status (*drawers)(store_connection *connection, const char *name,
                             char (**names)[IDMINT_NAME_SIZE], size_t *count, idmint_error *error);

    /* As idmint_store_upgrade. NULL for a store that keeps no code of its own. */
    idmint_status (*upgrade)(store_connection *connection, bool dry_run,
                             idmint_upgrade_report *report, idmint_error *error);
} store_operations;

/* The first member of each store's own connection. */
struct store_connection {
    const store_operations *operations;
    const char *file; /* of a store that is one file, beside which a witness can lie; or NULL */
    bool in_memory;   /* it ends with the process, so its pools need no lasting witness */
    bool is_borrowed; /* its host decides when a change is committed, and whether that is synced */
};

typedef idmint_status store_connect(store_connection **out, const char *location,
                                    uint64_t time_limit_milliseconds, idmint_error *error);

/* A store that is loaded on demand exports one of these, named idmint_store_module. */
typedef struct {
    const char *version; /* IDMINT_VERSION: a module serves only the release it was built with */
    store_connect *connect;
} store_module;

static inline pool_label label_of(const pool_reference *pool)
{
    return scope_label(pool->name, pool->scope.text, pool->scope.period);
}

/* The pool and claim code reach a store between these two calls. Entering waits for other threads,
 * and connects afresh in a forked child. Leave only after entering has succeeded. */
idmint_status store_enter(idmint_store *store, store_connection **out, idmint_error *error);
void store_leave(idmint_store *store);

/* A store over a connection that an extension made on its host's own; closing it closes both.
 * If this fails the connection is still the caller's. A forked child cannot enter such a store. */
idmint_status store_wrap(idmint_store **out, store_connection *connection, idmint_error *error);

#endif
