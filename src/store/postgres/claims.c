/* Operations on host codes. */
#include "store/postgres/call.h"
#include "store/postgres/operations.h"

#include <stdlib.h>
#include <string.h>

static void read_claim(row_reader *row, claim_record *claim)
{
    claim->code = read_count(row);
    read_bytes(row, claim->holder, sizeof claim->holder);
    read_text(row, claim->hostname, sizeof claim->hostname);
    claim->from = read_integer(row);
    claim->until = read_integer(row);
    claim->revision = read_count(row);
}

idmint_status postgres_claims(store_connection *connection, const char *space,
                              claim_record **claims, size_t *count, idmint_error *error)
{
    arguments given = {0};
    add_text(&given, space);
    statement asked = {.query = "SELECT code, holder, hostname, span_from, span_until, revision "
                                "FROM idmint.claims(current_user, $1) ORDER BY code",
                       .repeatable = true};
    row_reader row;
    *claims = NULL;
    *count = 0;
    idmint_status status = call(connection, asked, &given, &row, error);
    if (status != IDMINT_OK)
        return status;
    size_t rows = (size_t)PQntuples(row.result);
    claim_record *found = allocate_rows(&row, sizeof *found);
    for (; found && (size_t)row.row < rows; next_row(&row))
        read_claim(&row, &found[row.row]);
    status = row_finish(&row, error);
    if (status != IDMINT_OK) {
        free(found);
        return status;
    }
    *claims = found;
    *count = rows;
    return IDMINT_OK;
}

idmint_status postgres_swap_claim(store_connection *connection, const char *space,
                                  const claim_record *claim, bool *stale, idmint_error *error)
{
    arguments given = {0};
    add_text(&given, space);
    add_count(&given, claim->code);
    add_bytes(&given, claim->holder, sizeof claim->holder);
    add_bytes(&given, claim->hostname, strnlen(claim->hostname, sizeof claim->hostname - 1));
    add_integer(&given, claim->from);
    add_integer(&given, claim->until);
    add_count(&given, claim->revision);
    statement asked = {.query =
                           "SELECT idmint.swap_claim(current_user, $1, $2, $3, $4, $5, $6, $7)"};
    return call_unless_stale(connection, asked, &given, stale, error);
}
