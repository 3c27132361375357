#include "store/odbc/odbc.h"

#include "base/bytes.h"
#include "base/error.h"
#include "base/minmax.h"

#include <inttypes.h>

/* A head that is not hexadecimal reads as one byte, which the ledger reports as damage. */
static void read_head(const char *cell, stored_head *head)
{
    size_t digits = strlen(cell);
    head->size = digits / 2;
    if (digits % 2 != 0 ||
        !read_hexadecimal(cell, head->bytes, smaller(head->size, sizeof head->bytes)))
        head->size = 1;
}

idmint_status row_read(odbc_store *store, head_row *out, idmint_error *error)
{
    odbc_link *link = &store->link;
    *out = (head_row){.next_page = 1};
    if (!store->has_tables)
        return IDMINT_OK;
    /* In one statement, so that no restore comes between the head and the signals. */
    idmint_status status =
        link_run(link, error,
                 "SELECT revision, next_page, staged_from, ousted, head, %s, %s, %s "
                 "FROM (SELECT 1 AS one) AS one_row LEFT JOIN %sidmint_heads ON pool = '%s'",
                 link->signals[SIGNAL_SERVER], link->signals[SIGNAL_BIRTH],
                 link->signals[SIGNAL_CLOCK], link->dialect->schema, store->pool.digits);
    if (status != IDMINT_OK)
        return status;
    char **cells = link->reply.cells.items;
    bool is_one_row = link->reply.cells.count == 5 + SIGNAL_COUNT;
    if (is_one_row) {
        read_head(cells[4], &out->head);
        out->too_young_by = home_note(store, cells + 5, &out->head);
        if (!*cells[0])
            return IDMINT_OK;
    }
    if (!is_one_row || !cell_as_integer(cells[0], &out->revision) ||
        !cell_as_integer(cells[1], &out->next_page) ||
        !cell_as_integer(cells[2], &out->staged_from) || !cell_as_integer(cells[3], &out->ousted) ||
        out->revision == 0 || out->next_page < 1 || out->next_page > INT64_MAX / 2 ||
        out->staged_from < 0 || out->staged_from > out->next_page)
        return fail(error, IDMINT_DAMAGED, "the row of pool '%s' in idmint_heads of %s is damaged",
                    store->swap.name, link->label);
    return IDMINT_OK;
}

idmint_status row_swap(odbc_store *store, head_row next, idmint_error *error)
{
    odbc_link *link = &store->link;
    idmint_status status = new_revision(&next.revision, error);
    if (status != IDMINT_OK)
        return status;
    /* A mark leaves the head alone, which may be longer than the part that was read. */
    bool new_head = next.head.size != store->row.head.size ||
                    memcmp(next.head.bytes, store->row.head.bytes, LEDGER_HEAD_SIZE) != 0;
    char head[2 * LEDGER_HEAD_SIZE + 1] = "";
    if (new_head)
        put_hexadecimal(head, next.head.bytes, next.head.size);
    bool won;
    int64_t started = os_monotonic_nanoseconds();
    if (store->row.revision == 0)
        status =
            link_swap(link, &won, error,
                      "INSERT INTO %sidmint_heads (pool, revision, next_page, staged_from, "
                      "ousted, head) VALUES ('%s', %" PRId64 ", %" PRId64 ", %" PRId64 ", 0, '%s')",
                      link->dialect->schema, store->pool.digits, next.revision, next.next_page,
                      next.staged_from, head);
    else
        status = link_swap(link, &won, error,
                           "UPDATE %sidmint_heads SET revision = %" PRId64 ", next_page = %" PRId64
                           ", staged_from = %" PRId64 ", ousted = %" PRId64 "%s%s%s"
                           " WHERE pool = '%s' AND revision = %" PRId64,
                           link->dialect->schema, next.revision, next.next_page, next.staged_from,
                           next.ousted, new_head ? ", head = '" : "", head, new_head ? "'" : "",
                           store->pool.digits, store->row.revision);
    if (won)
        store->row = next;
    return swap_ended(&store->swap, started, status, won, error);
}
