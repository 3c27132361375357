/* A row for each host code. */
#include "store/odbc/odbc.h"

#include "base/bytes.h"
#include "base/error.h"

#include <inttypes.h>
#include <stdlib.h>

enum { COLUMNS = 6 };

static bool read_claim(char **cells, claim_record *claim)
{
    return cell_as_integer(cells[0], (int64_t *)&claim->code) &&
           strlen(cells[1]) == 2 * IDENTITY_SIZE &&
           read_hexadecimal(cells[1], claim->holder, IDENTITY_SIZE) &&
           cell_as_text(cells[2], claim->hostname, sizeof claim->hostname) &&
           cell_as_integer(cells[3], &claim->from) && cell_as_integer(cells[4], &claim->until) &&
           cell_as_integer(cells[5], (int64_t *)&claim->revision) && claim->revision != 0;
}

idmint_status odbc_claims(store_connection *connection, const char *space, claim_record **claims,
                          size_t *count, idmint_error *error)
{
    odbc_link *link = &((odbc_store *)connection)->link;
    bool has_tables;
    *claims = NULL;
    *count = 0;
    idmint_status status = tables_enter(link, LEDGER_READ, &has_tables, error);
    if (status != IDMINT_OK || !has_tables)
        return status;
    status = link_run(link, error,
                      "SELECT code, holder, hostname, valid_from, valid_until, revision "
                      "FROM %sidmint_claims WHERE code_space = '%s' ORDER BY code",
                      link->dialect->schema, stored_name_of(space).digits);
    size_t rows = link->reply.cells.count / COLUMNS;
    if (status != IDMINT_OK || rows == 0)
        return status;
    claim_record *found = calloc(rows, sizeof *found);
    if (!found)
        return fail_memory(error);
    for (size_t i = 0; i < rows; i++) {
        if (!read_claim(link->reply.cells.items + i * COLUMNS, &found[i])) {
            free(found);
            return fail(error, IDMINT_DAMAGED, "a host claim in %s is damaged", link->label);
        }
    }
    *claims = found;
    *count = rows;
    return IDMINT_OK;
}

idmint_status odbc_swap_claim(store_connection *connection, const char *space,
                              const claim_record *claim, bool *stale, idmint_error *error)
{
    odbc_link *link = &((odbc_store *)connection)->link;
    char holder[2 * IDENTITY_SIZE + 1], hostname[2 * sizeof claim->hostname];
    put_hexadecimal(holder, claim->holder, IDENTITY_SIZE);
    put_hexadecimal(hostname, (const uint8_t *)claim->hostname,
                    text_length(claim->hostname, sizeof claim->hostname - 1));
    bool has_tables, won;
    int64_t revision;
    *stale = false;
    idmint_status status = new_revision(&revision, error);
    if (status == IDMINT_OK)
        status = tables_enter(link, LEDGER_CREATE, &has_tables, error);
    if (status != IDMINT_OK)
        return status;
    if (claim->revision == 0)
        status =
            link_swap(link, &won, error,
                      "INSERT INTO %sidmint_claims (holder, hostname, valid_from, valid_until, "
                      "revision, code_space, code) VALUES ('%s', '%s', %" PRId64 ", %" PRId64
                      ", %" PRId64 ", '%s', %" PRId64 ")",
                      link->dialect->schema, holder, hostname, claim->from, claim->until, revision,
                      stored_name_of(space).digits, (int64_t)claim->code);
    else
        status =
            link_swap(link, &won, error,
                      "UPDATE %sidmint_claims SET holder = '%s', hostname = '%s', "
                      "valid_from = %" PRId64 ", valid_until = %" PRId64 ", revision = %" PRId64
                      " WHERE code_space = '%s' AND code = %" PRId64 " AND revision = %" PRId64,
                      link->dialect->schema, holder, hostname, claim->from, claim->until, revision,
                      stored_name_of(space).digits, (int64_t)claim->code, (int64_t)claim->revision);
    *stale = status == IDMINT_OK && !won;
    return status;
}
