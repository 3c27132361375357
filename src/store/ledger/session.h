/* One operation on one pool: its head, its pages, and starting over after a lost race. */
#ifndef IDMINT_STORE_LEDGER_SESSION_H
#define IDMINT_STORE_LEDGER_SESSION_H

#include "store/ledger/ledger.h"

/* A set of numbers, as a tree of pages. All zeros is empty. */
typedef struct {
    uint64_t page, height, total;
} page_set;

enum { WINDOW_WORDS = 4, WINDOW_SIZE = WINDOW_WORDS * 64 };
enum { MOST_TICKETS = 256 };
enum { FEATURE_HAS_SCOPES = 1, FEATURE_SCOPED = 2, KNOWN_FEATURES = 3 };
/* No store has this place, so a pool that has it on record has moved. */
enum { PLACE_OF_A_DUMP = 1 };

/* This is the stored form too, with every uint64_t little-endian. */
typedef struct {
    uint64_t version;
    struct {
        char name[IDMINT_NAME_SIZE];
        uint8_t identity[IDENTITY_SIZE];
    } reference; /* not a pool_reference, since this is stored as it is */
    uint64_t revision, retired;
    uint64_t record_page, next_page;
    uint64_t size, cursor, fresh; /* the cursor is the first index of the current run */
    /* Nothing is excluded from the cursor up to window_start, and the window has a bit for each of
     * the indices from there to window_end. It spares small reservations a visit to the excluded
     * set; whatever changes that set sets both ends to 0. */
    uint64_t window_start, window_end, window[WINDOW_WORDS];
    page_set excluded, outside, returned, released;

    /* Versions 1 and 2 end here, with their checksum. */
    uint64_t features; /* bits for what changes the meaning of the rest */
    uint64_t dropped, lineage;
    uint64_t record_has_format; /* as that of a pool of codes has */
    uint64_t run_end;           /* of the current run */
    uint64_t run_start;         /* where the cursor stood when the waiting runs were written */
    uint64_t waiting_page;
    page_set deferred;
    store_home home;
    uint64_t steps, reused, last_resort; /* as in pool_progress */
    uint64_t setbacks, setback_seconds, setback_cause;
    page_set scopes; /* a scope_tree; its total leaves out the dropped ones */
    uint64_t moves_page, move_count;
    block_ticket tickets[MOST_TICKETS]; /* in no order, and 0 where there is none */
    uint64_t checksum;
} pool_head;

typedef struct {
    ledger_store *ledger;
    ledger_intent intent;
    idmint_error *error;
    /* The head is read, changed and written in place: copying it would show in the cost of a draw.
     */
    union {
        pool_head head;
        stored_head stored;
        uint64_t head_words[LEDGER_HEAD_SIZE / sizeof(uint64_t)];
    };
    bool changed; /* set it to have the head written */
    bool has_written_page;
    run_list dead_pages;
    /* While the head stands for a scope: its waiting runs, which have no page. Otherwise NULL. */
    run_list *scope_waiting;
    pool_progress seen; /* what `consult` gives for a pool with scopes */
} session;

typedef idmint_status session_work(session *current, void *request);

typedef struct {
    const char *name;
    const uint8_t *identity; /* NULL for whichever pool has the name */
    ledger_intent intent;
    bool even_if_retired;
    const scope_key *scope; /* may be NULL */
} session_target;

/* `work` may run more than once, and must then discard what it gathered before. */
idmint_status session_run(store_connection *connection, session_target target, session_work *work,
                          void *request, idmint_error *error);

static inline session_target whole_of(const pool_reference *pool, ledger_intent intent)
{
    return (session_target){.name = pool->name, .identity = pool->identity, .intent = intent};
}

static inline session_target target_of(const pool_reference *pool, ledger_intent intent)
{
    return (session_target){pool->name, pool->identity, intent, false, &pool->scope};
}

static inline uint64_t head_remaining(const pool_head *head)
{
    return head->fresh + head->returned.total + head->deferred.total + head->released.total;
}

static inline bool head_has_scopes(const pool_head *head)
{
    return head->features & FEATURE_HAS_SCOPES;
}

static inline pool_counts head_counts(const pool_head *head)
{
    return (pool_counts){.excluded = head->excluded.total,
                         .outside = head->outside.total,
                         .returned = head->returned.total + head->deferred.total,
                         .released = head->released.total,
                         .remaining = head_remaining(head),
                         .scopes = head->scopes.total};
}

/* Whether the ticket was still out. */
static inline bool head_take_ticket(pool_head *head, block_ticket ticket)
{
    for (size_t i = 0; ticket && i < MOST_TICKETS; i++) {
        if (head->tickets[i] == ticket) {
            head->tickets[i] = 0;
            return true;
        }
    }
    return false;
}

/* Whether the head's figures could be those of a pool, with or without waiting runs. */
bool head_adds_up(const pool_head *head, bool has_waiting);
/* Gives IDMINT_INVALID unless the index is one of the pool's. */
idmint_status session_validate_index(session *current, uint64_t index);
idmint_status session_raise_revision(session *current);
idmint_status session_damaged(session *current, const char *part);

/* A page is a list of numbers. The caller frees `words`. */
idmint_status page_read(session *current, uint64_t number, uint64_t **words, size_t *count);
idmint_status page_write(session *current, const uint64_t *words, size_t count, uint64_t *number);
/* Only where the store locks, and the page is right whether or not the head is then written. */
idmint_status page_overwrite(session *current, const uint64_t *words, size_t count,
                             uint64_t number);
idmint_status page_discard(session *current, uint64_t number);

uint64_t checksum_of(uint64_t seed, const uint64_t *words, size_t count);

#endif
