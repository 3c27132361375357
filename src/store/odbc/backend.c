/* The swap protocol in tables. A pool's entry is its row in idmint_heads.
 *
 * Every statement is a transaction of its own, so a client that stalls holds no lock, and nothing
 * rests on an isolation level: what was read counts only once an UPDATE has found the row's
 * revision unchanged. Every change with pages first marks the row, which gives it page numbers that
 * nobody else will ever have. It inserts the pages, and then swaps in the head.
 */
#include "store/odbc/odbc.h"

#include "base/bytes.h"
#include "base/error.h"
#include "base/minmax.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* In hexadecimal and with its last page, a statement stays under 1 MiB. */
enum { BATCH_BYTES = 256 * 1024, BATCH_DELETIONS = 100 };
_Static_assert(BATCH_PAGES <= 1000, "SQL Server takes the rows in one statement");
_Static_assert(2 * 2 * 10 * (SWAP_PAGE_RUNS + 1) < LONGEST_CELL, "a page fits in a cell");

static idmint_status enter(swap_store *swap, idmint_error *error)
{
    odbc_store *store = (odbc_store *)swap;
    store->pool = stored_name_of(swap->name);
    return tables_enter(&store->link, swap->intent, &store->has_tables, error);
}

static idmint_status permit_mark(swap_store *swap, idmint_error *error)
{
    odbc_store *store = (odbc_store *)swap;
    return tables_examine(&store->link, true, &store->has_tables, error);
}

static idmint_status read_entry(swap_store *swap, stored_head *head, int64_t *mark,
                                idmint_error *error)
{
    odbc_store *store = (odbc_store *)swap;
    idmint_status status = row_read(store, &store->row, error);
    /* Once for the heads of a dump, and once for its pages. */
    for (int waits = 0; status == IDMINT_OK && swap->intent == LEDGER_CHANGE &&
                        store->row.too_young_by > 0 && waits < 2;
         waits++) {
        int64_t until = os_monotonic_nanoseconds() + store->row.too_young_by * MILLISECOND;
        while (back_off(until, 100 * MILLISECOND))
            continue;
        timer_start(swap->timer);
        status = row_read(store, &store->row, error);
    }
    swap->ledger.least_page = (uint64_t)store->row.next_page;
    *head = store->row.head;
    *mark = store->row.staged_from ? store->row.revision : 0;
    return status;
}

/* A page is missing because the pool is damaged, unless the head that led to it is out of date. */
static idmint_status explain_missing_page(odbc_store *store, idmint_error *error)
{
    head_row now;
    idmint_status status = row_read(store, &now, error);
    bool outdated = status == IDMINT_OK && now.revision != store->row.revision;
    return outdated ? swap_lose(&store->swap, error) : status;
}

static idmint_status read_page(swap_store *swap, uint64_t number, uint8_t **bytes, size_t *size,
                               idmint_error *error)
{
    odbc_store *store = (odbc_store *)swap;
    odbc_link *link = &store->link;
    idmint_status status = link_run(
        link, error, "SELECT contents FROM %sidmint_pages WHERE pool = '%s' AND page = %" PRId64,
        link->dialect->schema, store->pool.digits, (int64_t)number);
    if (status != IDMINT_OK)
        return status;
    if (link->reply.cells.count == 0)
        return explain_missing_page(store, error);
    const char *digits = link->reply.cells.items[0];
    *size = strlen(digits) / 2;
    *bytes = malloc(*size + 1);
    if (!*bytes)
        return fail_memory(error);
    if (!read_hexadecimal(digits, *bytes, *size))
        *size = 0;
    return IDMINT_OK;
}

static idmint_status insert_unsent(odbc_store *store, idmint_error *error)
{
    growing_text insert = {0};
    text_add(&insert, "INSERT INTO %sidmint_pages (pool, page, contents) VALUES ",
             store->link.dialect->schema);
    for (size_t i = 0; i < store->swap.unsent_count; i++) {
        const unsent_page *page = &store->swap.unsent[i];
        text_add(&insert, "%s('%s', %" PRIu64 ", '", i > 0 ? ", " : "", store->pool.digits,
                 page->number);
        text_add_hexadecimal(&insert, page->bytes, page->size);
        text_add(&insert, "')");
    }
    return link_run_text(&store->link, &insert, error);
}

static idmint_status stage(swap_store *swap, idmint_error *error)
{
    odbc_store *store = (odbc_store *)swap;
    head_row next = store->row;
    if (!swap->marked)
        next.staged_from = next.next_page;
    if (swap->unsent_count > 0)
        next.next_page = (int64_t)(swap->unsent[0].number + swap->unsent_count);
    idmint_status status = row_swap(store, next, error);
    swap->marked |= status == IDMINT_OK;
    return status == IDMINT_OK && swap->unsent_count > 0 ? insert_unsent(store, error) : status;
}

/* For pages that no head can refer to any more. A failure only leaves them taking up room. */
static void pages_delete(odbc_store *store, const index_run *runs, size_t count)
{
    odbc_link *link = &store->link;
    for (size_t done = 0; done < count && link->worker; done += BATCH_DELETIONS) {
        growing_text statement = {0};
        text_add(&statement, "DELETE FROM %sidmint_pages WHERE pool = '%s' AND (",
                 link->dialect->schema, store->pool.digits);
        for (size_t i = done; i < smaller(count, done + BATCH_DELETIONS); i++)
            text_add(&statement, "%spage BETWEEN %" PRIu64 " AND %" PRIu64, i > done ? " OR " : "",
                     runs[i].first, runs[i].first + runs[i].count - 1);
        text_add(&statement, ")");
        if (done > 0)
            timer_start(&link->timer);
        link_run_text(link, &statement, NULL);
    }
}

static idmint_status clear(swap_store *swap, idmint_error *error)
{
    odbc_store *store = (odbc_store *)swap;
    head_row next = store->row;
    index_run staged = {(uint64_t)next.staged_from, (uint64_t)(next.next_page - next.staged_from)};
    next.staged_from = 0;
    if (!swap->marked)
        next.ousted = next.revision;
    /* A writer that has lost has no mark left. But its pages may have gone in after the one who
     * cleared the mark had deleted the others. */
    idmint_status status = swap->lost ? IDMINT_OK : row_swap(store, next, error);
    if (status == IDMINT_OK)
        pages_delete(store, &staged, staged.count > 0);
    return status;
}

/* A proxy that sends a statement twice makes a swap that won look lost. To give values back or
 * release them twice is unsafe, so such a change starts over only if another writer has recorded
 * that it cleared the mark. Without pages, a second try costs a gap at worst. */
static idmint_status confirm_ousting(odbc_store *store, idmint_error *error)
{
    head_row now;
    idmint_status status = row_read(store, &now, error);
    if (status == IDMINT_OK && now.ousted == store->row.revision)
        return swap_lose(&store->swap, error);
    store->swap.lost = store->swap.marked = false;
    if (status != IDMINT_OK)
        return status;
    return fail(error, IDMINT_UNAVAILABLE,
                "it is not known whether the change to pool '%s' in %s was made", store->swap.name,
                store->link.label);
}

static idmint_status commit(swap_store *swap, const stored_head *head, const run_list *dead_pages,
                            idmint_error *error)
{
    odbc_store *store = (odbc_store *)swap;
    idmint_status status = swap->unsent_count > 0 ? stage(swap, error) : IDMINT_OK;
    if (status != IDMINT_OK)
        return status;
    head_row next = store->row;
    next.head = *head;
    next.staged_from = 0;
    status = row_swap(store, next, error);
    if (swap->lost && swap->marked)
        return confirm_ousting(store, error);
    swap->marked = false;
    if (status == IDMINT_OK)
        pages_delete(store, dead_pages->items, dead_pages->count);
    return status;
}

static idmint_status confirm(swap_store *swap, idmint_error *error)
{
    odbc_store *store = (odbc_store *)swap;
    return row_swap(store, store->row, error);
}

static idmint_status forget(swap_store *swap, idmint_error *error)
{
    odbc_store *store = (odbc_store *)swap;
    head_row *row = &store->row;
    idmint_status status = row_read(store, row, error);
    if (status != IDMINT_OK)
        return status;
    if (row->head.size == 0)
        return ledger_no_pool(&swap->ledger, swap->name, error);
    head_row dropped = {.next_page = row->next_page,
                        .ousted = row->staged_from ? row->revision : row->ousted};
    status = row_swap(store, dropped, error);
    if (status == IDMINT_OK)
        pages_delete(store, &(index_run){0, (uint64_t)row->next_page}, 1);
    return status;
}

/* A swap that loses writes nothing, so the pause stays shorter than with etcd. */
static int64_t longest_pause(const swap_store *swap, unsigned round)
{
    uint64_t longest = (uint64_t)(swap->swap_time + MILLISECOND) << smaller(round + 1, 5);
    return (int64_t)smaller(longest, (uint64_t)swap->timer->limit / 30);
}

const swap_server odbc_server = {
    .enter = enter,
    .read = read_entry,
    .read_page = read_page,
    .stage = stage,
    .clear = clear,
    .commit = commit,
    .forget = forget,
    .longest_pause = longest_pause,
    .permit_mark = permit_mark,
    .confirm = confirm,
    .batch_bytes = BATCH_BYTES,
    .marked_change = "another client's change",
};
