/* The ledger in tables.
 *
 * Every statement is a transaction of its own, so a client that stalls holds no lock, and nothing
 * rests on an isolation level: what was read counts only once an UPDATE has found the row's
 * revision unchanged.
 *
 * A change with pages first marks the row, which gives it page numbers that nobody else will ever
 * have. It inserts the pages, and then swaps in the head. Others wait while the mark keeps being
 * renewed; once it stands still they clear it, and that very swap shuts out its owner. The clock
 * thus decides only who goes first, never what is safe.
 */
#include "store/odbc/odbc.h"

#include "base/error.h"
#include "base/minmax.h"
#include "store/backoff.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define RENEWAL (250 * MILLISECOND)
#define ABANDONED_AFTER (3000 * MILLISECOND)

/* With its last page a statement stays under 1 MiB, and SQL Server takes 1,000 rows in one. */
enum { BULK_PAGE_RUNS = 8192, BATCH_PAGES = 60, BATCH_LENGTH = 512 * 1024, BATCH_DELETIONS = 100 };
_Static_assert(2 * 2 * 10 * (BULK_PAGE_RUNS + 1) < LONGEST_CELL, "a page fits in a cell");

/* A read that has gone through this many pages in vain marks the row before it tries again, or
 * writers would take pages from under it for ever. A change does so after half as many. */
enum { PAGES_WORTH_A_MARK = 8 };

void pages_delete(odbc_store *store, const index_run *runs, size_t count)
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
            link_renew_deadline(link);
        link_run_text(link, &statement, NULL);
    }
}

static void delete_staged(odbc_store *store, const head_row *row)
{
    index_run staged = {(uint64_t)row->staged_from, (uint64_t)(row->next_page - row->staged_from)};
    pages_delete(store, &staged, staged.count > 0);
}

static idmint_status clear_mark(odbc_store *store, idmint_error *error)
{
    head_row before = store->row, next = before;
    next.staged_from = 0;
    if (!store->marked)
        next.ousted = before.revision;
    store->marked = false;
    idmint_status status = row_swap(store, next, error);
    if (status == IDMINT_OK)
        delete_staged(store, &before);
    return status;
}

static idmint_status wait_for_turn(odbc_store *store, idmint_error *error)
{
    int64_t patience = (int64_t)smaller((uint64_t)store->link.time_limit / 2, ABANDONED_AFTER);
    int64_t watched = 0, since = 0, pause = MILLISECOND;
    idmint_status status = IDMINT_OK;
    while (status == IDMINT_OK && store->row.staged_from != 0) {
        if (store->row.revision != watched) {
            watched = store->row.revision;
            since = os_monotonic_nanoseconds();
        } else if (os_monotonic_nanoseconds() - since > patience) {
            return clear_mark(store, error);
        }
        pause += pause < 20 * MILLISECOND ? pause : 0;
        if (!back_off(store->link.deadline, pause))
            return fail(error, IDMINT_UNAVAILABLE,
                        "pool '%s' in %s is busy with another client's change, which did not end "
                        "within the time limit",
                        store->name, store->link.label);
        status = row_read(store, &store->row, error);
    }
    return status;
}

/* Sets or renews the mark, and sends the pages so far. */
static idmint_status stage(odbc_store *store, idmint_error *error)
{
    head_row next = store->row;
    if (!store->marked)
        next.staged_from = next.next_page;
    if (store->unsent_count > 0)
        next.next_page = (int64_t)(store->first_unsent + store->unsent_count);
    idmint_status status = row_swap(store, next, error);
    store->marked |= status == IDMINT_OK;
    if (status != IDMINT_OK || store->unsent_count == 0)
        return status;
    store->unsent_count = 0;
    return link_run_text(&store->link, &store->unsent, error);
}

static idmint_status touch_page(odbc_store *store, idmint_error *error)
{
    /* Work on millions of values may take longer than the limit, so long as it gets further. */
    if (++store->pages_touched >= store->furthest + BATCH_PAGES) {
        store->furthest = store->pages_touched;
        link_renew_deadline(&store->link);
    }
    bool due = store->marked && os_monotonic_nanoseconds() - store->last_swap > RENEWAL;
    return due ? stage(store, error) : IDMINT_OK;
}

static idmint_status begin(ledger_store *ledger, const char *name, ledger_intent intent,
                           unsigned attempt, stored_head *head, idmint_error *error)
{
    odbc_store *store = (odbc_store *)ledger;
    store->attempt = attempt;
    store->lost = store->committed = false;
    store->pages_in_vain += store->pages_touched;
    store->pages_touched = 0;
    idmint_status status = IDMINT_OK;
    if (attempt == 0) {
        store->pages_in_vain = store->furthest = 0;
        status = row_enter(store, name, intent, error);
    }
    bool writing = intent != LEDGER_READ;
    bool marking = store->pages_in_vain << writing >= PAGES_WORTH_A_MARK;
    if (marking && !writing)
        status = tables_examine(&store->link, true, &store->has_tables, error);
    if (status == IDMINT_OK)
        status = row_read(store, &store->row, error);
    if (status == IDMINT_OK && (writing || marking))
        status = wait_for_turn(store, error);
    if (status == IDMINT_OK && marking)
        status = stage(store, error);
    ledger->least_page = (uint64_t)store->row.next_page;
    *head = store->row.head;
    return status;
}

/* A page is missing because the pool is damaged, unless the head that led to it is out of date. */
static idmint_status explain_missing_page(odbc_store *store, idmint_error *error)
{
    head_row now;
    idmint_status status = row_read(store, &now, error);
    return status == IDMINT_OK && now.revision != store->row.revision ? row_lose(store) : status;
}

static idmint_status read_page(ledger_store *ledger, uint64_t number, uint8_t **bytes, size_t *size,
                               idmint_error *error)
{
    odbc_store *store = (odbc_store *)ledger;
    odbc_link *link = &store->link;
    idmint_status status = touch_page(store, error);
    if (status == IDMINT_OK && number - store->first_unsent < store->unsent_count)
        status = stage(store, error);
    if (status == IDMINT_OK)
        status =
            link_run(link, error,
                     "SELECT contents FROM %sidmint_pages WHERE pool = '%s' AND page = %" PRId64,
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

static idmint_status write_page(ledger_store *ledger, uint64_t number, const uint8_t *bytes,
                                size_t size, idmint_error *error)
{
    odbc_store *store = (odbc_store *)ledger;
    growing_text *insert = &store->unsent;
    if (store->unsent_count++ == 0) {
        store->first_unsent = number;
        text_add(insert, "INSERT INTO %sidmint_pages (pool, page, contents) VALUES ",
                 store->link.dialect->schema);
    }
    text_add(insert, "%s('%s', %" PRIu64 ", '", store->unsent_count > 1 ? ", " : "",
             store->pool.digits, number);
    text_add_hexadecimal(insert, bytes, size);
    text_add(insert, "')");
    idmint_status status = touch_page(store, error);
    bool full = store->unsent_count == BATCH_PAGES || insert->length >= BATCH_LENGTH;
    return status == IDMINT_OK && full ? stage(store, error) : status;
}

/* A proxy that sends a statement twice makes a swap that won look lost. To give values back or
 * release them twice is unsafe, so such a change starts over only if another writer has recorded
 * that it cleared the mark. Without pages, a second try costs a gap at worst. */
static idmint_status confirm_ousting(odbc_store *store, idmint_error *error)
{
    head_row now;
    idmint_status status = row_read(store, &now, error);
    if (status == IDMINT_OK && now.ousted == store->row.revision)
        return row_lose(store);
    store->lost = store->marked = false;
    if (status != IDMINT_OK)
        return status;
    return fail(error, IDMINT_UNAVAILABLE,
                "it is not known whether the change to pool '%s' in %s was made", store->name,
                store->link.label);
}

static idmint_status commit(ledger_store *ledger, const stored_head *head,
                            const run_list *dead_pages, idmint_error *error)
{
    odbc_store *store = (odbc_store *)ledger;
    idmint_status status = store->unsent_count > 0 ? stage(store, error) : IDMINT_OK;
    if (status != IDMINT_OK)
        return status;
    head_row next = store->row;
    next.head = *head;
    next.staged_from = 0;
    store->committed = true;
    status = row_swap(store, next, error);
    if (store->lost && store->marked)
        return confirm_ousting(store, error);
    store->marked = false;
    if (status == IDMINT_OK)
        pages_delete(store, dead_pages->items, dead_pages->count);
    return status;
}

static idmint_status end(ledger_store *ledger, idmint_status status, bool *again,
                         idmint_error *error)
{
    odbc_store *store = (odbc_store *)ledger;
    text_free(&store->unsent);
    store->unsent_count = 0;
    /* A change that found nothing to do may have read a row that is yet to be rolled back. */
    if (status == IDMINT_OK && store->intent != LEDGER_READ && !store->committed)
        status = row_swap(store, store->row, error);
    bool lost = store->lost;
    /* Pages may have gone in after the one who cleared the mark had deleted the others. */
    if (store->marked && lost)
        delete_staged(store, &store->row);
    /* Should this fail, the next writer does it. */
    else if (store->marked && store->link.worker)
        clear_mark(store, NULL);
    store->marked = false;
    *again = lost && row_may_retry(store, store->attempt, error);
    return status;
}

const ledger_backend odbc_backend = {begin, read_page, write_page, commit, end, BULK_PAGE_RUNS};
