#include "store/ledger/waiting.h"

#include <stdlib.h>

_Static_assert(sizeof(index_run) == 2 * sizeof(uint64_t), "the page is the runs as they are");

void enter_run(pool_head *head, index_run run)
{
    head->cursor = head->run_start = run.first;
    head->run_end = run_end(run);
    head->window_start = head->window_end = 0;
}

idmint_status waiting_read(session *current, fresh_runs *out)
{
    const pool_head *head = &current->head;
    *out = (fresh_runs){.current = current_run(head)};
    if (current->scope_waiting)
        return runs_push_all(&out->waiting, current->scope_waiting, current->error);
    if (!head->waiting_page)
        return IDMINT_OK;
    uint64_t *words;
    size_t count;
    idmint_status status = page_read(current, head->waiting_page, &words, &count);
    if (status != IDMINT_OK)
        return status;
    for (size_t i = 0; status == IDMINT_OK && i < count; i += 2)
        status = i + 1 < count && words[i] < head->size && words[i + 1] <= head->size - words[i]
                     ? runs_push(&out->waiting, (index_run){words[i], words[i + 1]}, current->error)
                     : session_damaged(current, "a page");
    free(words);
    return status;
}

idmint_status waiting_write(session *current, const fresh_runs *fresh)
{
    pool_head *head = &current->head;
    enter_run(head, fresh->current);
    current->changed = true;
    if (current->scope_waiting) {
        runs_free(current->scope_waiting);
        return runs_push_all(current->scope_waiting, &fresh->waiting, current->error);
    }
    idmint_status status =
        head->waiting_page ? page_discard(current, head->waiting_page) : IDMINT_OK;
    head->waiting_page = 0;
    if (status != IDMINT_OK || fresh->waiting.count == 0)
        return status;
    return page_write(current, (const uint64_t *)fresh->waiting.items, 2 * fresh->waiting.count,
                      &head->waiting_page);
}

idmint_status list_unreached(session *current, run_list *out)
{
    fresh_runs fresh;
    idmint_status status = waiting_read(current, &fresh);
    if (status == IDMINT_OK)
        status = fresh_indices(&fresh, out, current->error);
    runs_free(&fresh.waiting);
    return status;
}
