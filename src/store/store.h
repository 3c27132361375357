/* What a store does for pools and host claims.
 *
 * A store knows indices, never the permutation. A pool's indices count from 0 through its ranges in
 * turn, and each is in one of these states:
 *
 *   fresh     at or past the cursor, and not excluded
 *   excluded  its value was in use before the pool reached it; it is never reserved
 *   used      reserved by some handle, or skipped by an advance
 *   returned  given back by a handle that never handed it out; reserved before fresh ones
 *   released  declared free by the user; reserved when no other is left
 *
 * Each operation happens whole or not at all, and durably before it returns IDMINT_OK. After an
 * error it may still have happened, so a store never sends again what would be unsafe twice.
 * A pool that was dropped, or whose identity differs from the one given, is IDMINT_NOT_FOUND.
 * The caller serialises calls on one connection, and never uses it in a forked child.
 */
#ifndef IDMINT_STORE_STORE_H
#define IDMINT_STORE_STORE_H

#include "store/runs.h"

enum { IDENTITY_SIZE = 16 };

typedef struct {
    char name[IDMINT_NAME_SIZE];
    uint8_t identity[IDENTITY_SIZE];
    /* The store withholds the key from this user, and applies the permutation itself. To the pool
     * code each range is then in ascending order, and it can only draw and read the counts. */
    bool keyless;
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
    /* Empty for a pool of numbers. It never changes, and a store keeps a pool that has one in a
     * form that 0.1.0 refuses as too new. */
    char format[IDMINT_CODE_FORMAT_SIZE];
} pool_record;

typedef struct {
    bool alarm;  /* warn_below */
    bool growth; /* grows and grow_to */
} setting_choice;

typedef struct {
    uint64_t cursor;
    uint64_t excluded; /* on both sides of the cursor */
    uint64_t outside;  /* excluded values that no range covers */
    uint64_t returned, released;
    uint64_t remaining; /* fresh, returned and released */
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

/* All of a pool. Runs ascend. */
typedef struct {
    pool_record record;
    uint64_t cursor;
    index_list excluded;
    value_list outside;
    run_list returned, released;
} pool_image;

/* Wipes the key too, and leaves all zeros. */
void image_free(pool_image *image);

typedef struct {
    run_list indices;             /* returned, then fresh, then released; the caller frees them */
    uint64_t remaining, revision; /* afterwards; also set with IDMINT_EXHAUSTED */
} reservation;

typedef struct {
    index_list indices;
    value_list outside;
    /* Also skip all fresh, returned and released indices below the highest of the listed ones that
     * was not excluded before. Those that were lie all over the pool, and tell nothing of how far
     * it had got. */
    bool advance;
} exclusion;

typedef struct {
    uint64_t added;   /* fresh, returned or released until now, and excluded from now on */
    uint64_t known;   /* indices and outside values that were excluded before */
    uint64_t outside; /* outside values that are new */
    uint64_t used;    /* left as they are */
    uint64_t skipped; /* other indices that an advance took out of use */
} exclusion_counts;

typedef enum {
    INDEX_FRESH,
    INDEX_EXCLUDED,
    INDEX_USED,
    INDEX_RETURNED,
    INDEX_RELEASED
} index_state;

/* One host code of a code space, and its latest period of ID time, in microseconds since 1970. */
typedef struct {
    uint64_t code;
    uint8_t holder[IDENTITY_SIZE];
    char hostname[256];
    int64_t from, until; /* until is INT64_MAX for a claim that is for good */
    uint64_t revision;   /* 0 for a code that has no entry yet */
} claim_record;

typedef struct store_connection store_connection;

/* Where an operation has `stale`, it sets that and changes nothing if the revision has moved on. */
typedef struct {
    /* `forked`: free the memory, but leave the files, locks and sockets of the parent alone. */
    void (*close)(store_connection *connection, bool forked);

    /* Makes a new or a restored pool, or gives IDMINT_EXISTS. The store picks the revision. */
    idmint_status (*create)(store_connection *connection, const pool_image *image,
                            idmint_error *error);
    /* `counts` may be NULL. */
    idmint_status (*load)(store_connection *connection, const char *name, pool_record *record,
                          pool_counts *counts, idmint_error *error);
    /* The names, in byte order; the caller frees them. */
    idmint_status (*list)(store_connection *connection, char (**names)[IDMINT_NAME_SIZE],
                          size_t *count, idmint_error *error);
    idmint_status (*drop)(store_connection *connection, const char *name, idmint_error *error);
    /* With `retire`, nothing is reserved after the image is taken. A retired pool can be dumped. */
    idmint_status (*dump)(store_connection *connection, const char *name, bool retire,
                          pool_image *image, idmint_error *error);
    /* Takes the chosen settings from the record, and keeps the others as they are in the store. */
    idmint_status (*configure)(store_connection *connection, const pool_record *record,
                               setting_choice chosen, idmint_error *error);

    /* Takes from `least` to `most` indices, or none with IDMINT_EXHAUSTED. It takes released ones
     * only to make up `least`, and chooses those at random. */
    idmint_status (*reserve)(store_connection *connection, const pool_reference *pool,
                             uint64_t least, uint64_t most, reservation *out, idmint_error *error);
    /* Used indices become returned, and others stay as they are; the runs come in any order. */
    idmint_status (*give_back)(store_connection *connection, const pool_reference *pool,
                               const run_list *indices, idmint_error *error);
    /* Used indices, and excluded ones that the cursor has passed, become released. If one is in
     * another state: IDMINT_REFUSED, with that index in `refused`. */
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
};

typedef idmint_status store_connect(store_connection **out, const char *location,
                                    uint64_t time_limit_milliseconds, idmint_error *error);

/* A store that is loaded on demand exports one of these, named idmint_store_module. */
typedef struct {
    const char *version; /* IDMINT_VERSION: a module serves only the release it was built with */
    store_connect *connect;
} store_module;

/* The pool and claim code reach a store between these two calls. Entering waits for other threads,
 * and connects afresh in a forked child. Leave only after entering has succeeded. */
idmint_status store_enter(idmint_store *store, store_connection **out, idmint_error *error);
void store_leave(idmint_store *store);

/* A store over a connection that an extension made on its host's own; closing it closes both.
 * If this fails the connection is still the caller's. A forked child cannot enter such a store. */
idmint_status store_wrap(idmint_store **out, store_connection *connection, idmint_error *error);

#endif
