#include "store/ledger/scope_entry.h"

#include "base/minmax.h"

#include <string.h>

/* The words of a value. The waiting runs follow, and then the sets, without the zeros at their end.
 */
enum {
    AT_DROPPED,
    AT_MOVES,
    AT_SIZE,
    AT_CURSOR,
    AT_RUN_END,
    AT_FRESH,
    AT_WAITING_COUNT,
    AT_WAITING
};
enum { SETS = 5, SET_WORDS = SETS * sizeof(page_set) / sizeof(uint64_t) };

word_span entry_key(const char *text, idmint_date period, uint64_t room[LONGEST_KEY])
{
    size_t count = 0;
    do
        room[count] = (uint8_t)text[count];
    while (text[count++]);
    room[count++] = (uint64_t)period;
    return (word_span){room, *text || period ? count : 0};
}

idmint_status entry_key_read(session *current, word_span words, scope_key *out)
{
    if (words.count < 2 || words.words[words.count - 2] != 0)
        return session_damaged(current, "a scope");
    for (size_t i = 0; i < words.count - 1; i++)
        out->text[i] = (char)words.words[i];
    out->period = (idmint_date)words.words[words.count - 1];
    return IDMINT_OK;
}

static void set_figures(pool_head *head, uint64_t size, index_run run, uint64_t fresh,
                        const page_set sets[SETS])
{
    head->size = size;
    head->cursor = head->run_start = run.first;
    head->run_end = run_end(run);
    head->fresh = fresh;
    head->window_start = head->window_end = head->reused = head->last_resort = 0;
    head->excluded = sets[0];
    head->released = sets[1];
    head->outside = sets[2];
    head->returned = sets[3];
    head->deferred = sets[4];
}

/* Nobody draws from the pool itself, so all its indices are fresh. */
void head_leave_scope(pool_head *head, uint64_t size)
{
    set_figures(head, size, (index_run){0, size}, size, (page_set[SETS]){0});
}

idmint_status entry_read(session *current, word_span value, scope_state *out)
{
    static const uint64_t new_scope[AT_WAITING];
    const uint64_t *words = value.count ? value.words : new_scope;
    size_t count = value.count ? value.count : AT_WAITING;
    pool_head *head = &current->head;
    *out = (scope_state){0};
    if (count < AT_WAITING || words[AT_WAITING_COUNT] > (count - AT_WAITING) / 2 ||
        words[AT_SIZE] > head->size || words[AT_MOVES] > head->move_count)
        return session_damaged(current, "a scope");
    *out = (scope_state){.dropped = words[AT_DROPPED], .moves = words[AT_MOVES]};
    size_t at_sets = AT_WAITING + 2 * words[AT_WAITING_COUNT];
    page_set sets[SETS] = {0};
    memcpy(sets, words + at_sets, smaller(count - at_sets, SET_WORDS) * sizeof *words);
    set_figures(head, words[AT_SIZE],
                (index_run){words[AT_CURSOR], words[AT_RUN_END] - words[AT_CURSOR]},
                words[AT_FRESH], sets);
    idmint_status status =
        head_adds_up(head, at_sets > AT_WAITING) ? IDMINT_OK : session_damaged(current, "a scope");
    for (size_t i = AT_WAITING; status == IDMINT_OK && i < at_sets; i += 2)
        status = words[i] < head->size && words[i + 1] <= head->size - words[i]
                     ? runs_push(&out->waiting, (index_run){words[i], words[i + 1]}, current->error)
                     : session_damaged(current, "a scope");
    return status;
}

idmint_status entry_make(session *current, word_span key, const scope_state *state,
                         word_buffer *room, tree_entry *out)
{
    const pool_head *head = &current->head;
    const uint64_t figures[AT_WAITING] = {state->dropped,      state->moves,  head->size,
                                          head->cursor,        head->run_end, head->fresh,
                                          state->waiting.count};
    const union {
        page_set sets[SETS];
        uint64_t words[SET_WORDS];
    } tail = {{head->excluded, head->released, head->outside, head->returned, head->deferred}};
    size_t tail_count = SET_WORDS;
    while (tail_count > 0 && tail.words[tail_count - 1] == 0)
        tail_count--;
    const word_span parts[] = {{figures, AT_WAITING},
                               {(const uint64_t *)state->waiting.items, 2 * state->waiting.count},
                               {tail.words, tail_count}};
    idmint_status status = IDMINT_OK;
    room->count = 0;
    for (size_t i = 0; status == IDMINT_OK && i < sizeof parts / sizeof parts[0]; i++)
        status = words_add(room, parts[i], current->error);
    *out = (tree_entry){
        key, {room->words, room->count}, state->dropped ? 0 : head->size - head_remaining(head)};
    return status;
}

bool entry_is_dropped(const tree_entry *entry)
{
    return entry->value.count > AT_DROPPED && entry->value.words[AT_DROPPED];
}
