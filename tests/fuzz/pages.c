/* Damage to a stored pool, in steps of a kind, a page (0 for the head), a place and a number.
 *
 * A pool whose bytes changed must be refused or read as before. Where the checksums are put right
 * too, its state is whatever the input says, but no operation may crash, hang or fall short. */
#include "pool/transfer/dump.h"
#include "store/ledger/session.h"
#include "support/fuzz.h"
#include "support/memory_store.h"

#include <stdlib.h>
#include <string.h>

#define LIST(type, ...)                                                                            \
    .items = (type[]){__VA_ARGS__}, .count = sizeof((type[]){__VA_ARGS__}) / sizeof(type)

static const pool_image plain = {
    .record = {.reference = {.name = "orders", .identity = "an identity"},
               .key = "a key",
               .permutation_version = 1,
               .range_count = 2,
               .ranges = {{1, 600}, {1001, 1400}}},
    .contents = {.fresh = {{600, 400}, {LIST(index_run, {100, 200}, {350, 250})}},
                 .deferred = {LIST(index_run, {30, 4})},
                 .excluded = {LIST(uint64_t, 3, 50, 51, 100, 102, 140, 141, 400, 700, 999)},
                 .outside = {LIST(int64_t, -5, 700, 702, 5000, 5002)},
                 .returned = {LIST(index_run, {10, 5}, {20, 1})},
                 .released = {LIST(index_run, {0, 2}, {60, 3})}}};

static pool_image original;
static pool_reference target;

/* The same contents as a scope's, among enough others for the tree to have a branch. */
static void use_scopes(void)
{
    enum { SCOPES = 5 };
    static char texts[SCOPES][IDMINT_SCOPE_SIZE];
    static scope_image scopes[SCOPES];
    static scope_move moves[] = {{600, 7}, {1000, 9}};
    for (size_t i = 0; i < SCOPES; i++) {
        memset(texts[i], 'a' + (int)i, IDMINT_SCOPE_SIZE - 1);
        scopes[i] = (scope_image){texts[i], .size = 600, .contents.fresh.current = {9, 591}};
    }
    scopes[1] = (scope_image){texts[1], .moves = 1, .size = 1000, .contents = plain.contents};
    memcpy(target.scope.text, texts[1], IDMINT_SCOPE_SIZE);
    original.record.scoped = original.record.has_scopes = true;
    original.contents = (pool_contents){.fresh.current = {0, 1000}};
    original.moves = (move_list){moves, 2};
    original.scopes = (scope_list){scopes, SCOPES};
}

enum { FLIP, CUT, FORGE, KINDS };

static void flip_or_cut(uint8_t *bytes, size_t *size, uint64_t kind, size_t place, uint64_t number)
{
    if (kind == CUT && place < *size)
        *size = place;
    else if (place < *size)
        bytes[place] ^= (uint8_t)number;
}

static idmint_status forge_head(session *current, void *words)
{
    memcpy(&current->head, words, sizeof current->head);
    current->changed = true;
    return IDMINT_OK;
}

static void forge(memory_store *memory, uint64_t page, size_t place, uint64_t number)
{
    session current = {.ledger = &memory->ledger};
    memcpy(&current.head, memory->head.bytes, sizeof current.head);
    uint64_t *words, head[LEDGER_HEAD_SIZE / sizeof(uint64_t)];
    size_t count = sizeof head / sizeof *head;
    if (page == 0) {
        memcpy(head, &current.head, sizeof head);
        head[place % count] = number;
        session_run(&memory->ledger.connection, (session_target){.name = "orders"}, forge_head,
                    head, NULL);
    } else if (page_read(&current, page, &words, &count) == IDMINT_OK) {
        if (place < count)
            words[place] = number;
        else
            count = 1 + place % count;
        current.head.next_page = page;
        require(page_write(&current, words, count, &page) == IDMINT_OK);
        free(words);
    }
}

/* Gives whether anything was forged. */
static bool damage(memory_store *memory, fuzz_input input)
{
    bool forged = false;
    while (input.size > 0) {
        uint64_t kind = take_number(&input, 1) % KINDS;
        uint64_t page = take_number(&input, 1) % memory->page_count;
        size_t place = take_number(&input, 2) % LEDGER_HEAD_SIZE;
        uint64_t number = take_number(&input, 8);
        forged |= kind == FORGE;
        if (kind == FORGE)
            forge(memory, page, place, number);
        else if (page == 0)
            flip_or_cut(memory->head.bytes, &memory->head.size, kind, place, number);
        else
            flip_or_cut(memory->pages[page].bytes, &memory->pages[page].size, kind, place, number);
    }
    return forged;
}

static void check_dump(store_connection *connection, bool forged)
{
    pool_record record;
    pool_counts counts;
    pool_image image;
    /* A dump lists every excluded value, which for billions is no quick matter. */
    if (!succeeds(ledger_load(connection, "orders", &record, &counts, &fuzz_error)) ||
        counts.excluded > 100000 || counts.outside > 100000 ||
        !succeeds(ledger_dump(connection, "orders", false, &image, &fuzz_error)))
        return;
    require(forged || same_image(&image, &original));
    image_free(&image);
}

static void check_reservation(store_connection *connection, uint64_t count)
{
    reservation taken;
    if (!succeeds(ledger_reserve(connection, &target,
                                 &(reserve_request){.least = count, .most = count}, &taken,
                                 &fuzz_error)))
        return;
    require(taken.has_unplaced || taken.indices.total == count);
    outcome(ledger_give_back(connection, &target, &(give_back_request){.indices = &taken.indices},
                             &fuzz_error));
    progress_free(&taken.report.progress);
    runs_free(&taken.indices);
}

static void change_pool(store_connection *connection)
{
    const pool_reference *pool = &target;
    pool_record record;
    index_state state;
    exclusion_counts counts;
    uint64_t refused;
    bool stale;
    if (!succeeds(ledger_load(connection, "orders", &record, NULL, &fuzz_error)))
        return;
    outcome(ledger_locate(connection, pool, 140, &state, &fuzz_error));
    outcome(ledger_release(connection, pool, &(index_list){LIST(uint64_t, 50, 70)}, &refused,
                           &fuzz_error));
    exclusion listed = {.indices = {LIST(uint64_t, 11, 61, 102, 103, 400)}};
    outcome(
        ledger_exclude(connection, pool, record.revision, &listed, &counts, &stale, &fuzz_error));
    outcome(ledger_extend(connection, pool, record.revision, (idmint_range){601, 701},
                          &(index_list){LIST(uint64_t, 1050)}, &stale, &fuzz_error));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    idmint_store *store;
    memory_store *memory = memory_store_open(&store);
    store_connection *connection = &memory->ledger.connection;
    original = plain;
    target = plain.record.reference;
    if (size % 2)
        use_scopes();
    require(succeeds(ledger_create(connection, &original, POOL_NEW, &fuzz_error)));
    check_dump(connection, damage(memory, (fuzz_input){data, size}));
    check_reservation(connection, 3);
    change_pool(connection);
    check_reservation(connection, 20);
    check_reservation(connection, 300);
    scope_rows rows;
    scope_query query = {.remaining_below = 900, .most = 3};
    if (size % 2 && succeeds(ledger_list_scopes(connection, &target, &query, &rows, &fuzz_error))) {
        free(rows.items);
        outcome(ledger_drop_scope(connection, &target, size % 4 == 1, &fuzz_error));
    }
    idmint_store_close(store);
    return 0;
}
