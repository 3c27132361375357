#include "store/ledger/scope.h"

#include "base/array.h"
#include "base/error.h"
#include "store/ledger/record.h"
#include "store/ledger/set.h"
#include "store/ledger/waiting.h"

_Static_assert(sizeof(scope_move) == 2 * sizeof(uint64_t), "the page is the moves as they are");

idmint_status moves_read(session *current, uint64_t pool_size, move_list *out)
{
    const pool_head *head = &current->head;
    uint64_t *words = NULL;
    size_t count = 0;
    idmint_status status =
        head->moves_page ? page_read(current, head->moves_page, &words, &count) : IDMINT_OK;
    *out = (move_list){(scope_move *)words, count / 2};
    bool is_sound = out->count == head->move_count;
    for (size_t i = 0; i < out->count; i++)
        is_sound = is_sound && out->items[i].size <= pool_size;
    return status != IDMINT_OK || is_sound ? status : session_damaged(current, "a page");
}

idmint_status moves_write(session *current, const move_list *moves)
{
    pool_head *head = &current->head;
    idmint_status status = head->moves_page ? page_discard(current, head->moves_page) : IDMINT_OK;
    head->moves_page = 0;
    head->move_count = moves->count;
    return status == IDMINT_OK && moves->count > 0
               ? page_write(current, (const uint64_t *)moves->items, 2 * moves->count,
                            &head->moves_page)
               : status;
}

idmint_status moves_add(session *current, uint64_t missed, uint64_t chance)
{
    move_list moves;
    idmint_status status = moves_read(current, current->head.size, &moves);
    size_t count = moves.count + smaller(missed, MOST_WAITING) + 1;
    scope_move *items =
        status == IDMINT_OK ? array_resize(moves.items, count, sizeof *items) : NULL;
    if (!items) {
        free(moves.items);
        return status == IDMINT_OK ? fail_memory(current->error) : status;
    }
    for (size_t i = moves.count; i < count; i++)
        items[i] = (scope_move){current->head.size, i + 1 < count ? MOVE_TO_MIDDLE : chance >> 1};
    status = moves_write(current, &(move_list){items, count});
    free(items);
    return status;
}

idmint_status scope_catch_up(session *current, scope_state *state, const move_list *moves,
                             uint64_t pool_size)
{
    pool_head *head = &current->head;
    uint64_t size = head->size;
    head->fresh += pool_size - size;
    head->size = pool_size;
    bool is_set_back = state->moves < moves->count;
    fresh_runs fresh = {current_run(head), state->waiting};
    idmint_status status =
        fresh_catch_up(&fresh, size, state->moves, moves, pool_size, current->error);
    enter_run(head, fresh.current);
    state->waiting = fresh.waiting;
    state->moves = head->move_count;
    /* No reader tells the two sets apart. */
    return status == IDMINT_OK && is_set_back && current->intent != LEDGER_READ
               ? set_move(current, &head->returned, one_interval(0, UINT64_MAX), &head->deferred)
               : status;
}

static idmint_status put_scope(session *current, const tree_path *path, word_span key,
                               scope_state *state)
{
    current->head.scopes.total += state->dropped || path->found.key.count == 0;
    state->dropped = false;
    word_buffer value = {0};
    tree_entry entry;
    idmint_status status = entry_make(current, key, state, &value, &entry);
    if (status == IDMINT_OK)
        status = tree_put(current, path, &entry);
    free(value.words);
    return status;
}

idmint_status within_scope(session *current, const scope_key *scope, session_work *work,
                           void *request)
{
    pool_head *head = &current->head;
    if (!head_has_scopes(head))
        return fail(current->error, IDMINT_INVALID, "there are no scopes in pool '%s'",
                    head->reference.name);
    uint64_t size = head->size, words[LONGEST_KEY];
    word_span key = entry_key(scope->text, scope->period, words);
    scope_state state = {0};
    tree_path path;
    idmint_status status = tree_find(current, key, &path);
    if (status == IDMINT_OK)
        status = entry_read(current, path.found.value, &state);
    move_list moves = {NULL, head->move_count};
    if (status == IDMINT_OK && state.moves < moves.count)
        status = moves_read(current, size, &moves);
    if (status == IDMINT_OK)
        status = scope_catch_up(current, &state, &moves, size);
    free(moves.items);
    current->scope_waiting = &state.waiting;
    if (status == IDMINT_OK)
        status = work(current, request);
    current->scope_waiting = NULL;
    if (status == IDMINT_OK && current->changed)
        status = put_scope(current, &path, key, &state);
    head_leave_scope(head, size);
    runs_free(&state.waiting);
    tree_path_free(&path);
    return status;
}

idmint_status scope_count_unplaced(session *current, uint64_t *count)
{
    *count = 0;
    if (!current->scope_waiting || current->head.outside.total == 0)
        return IDMINT_OK;
    pool_record record = {0};
    idmint_status status = record_read(current, &record);
    os_wipe(record.key, sizeof record.key);
    for (size_t i = 0; status == IDMINT_OK && i < record.range_count; i++) {
        uint64_t covered = 0;
        status = set_count(current, &current->head.outside, interval_of_range(record.ranges[i]),
                           &covered);
        *count += covered;
    }
    return status;
}
