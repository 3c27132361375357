#include "scope.h"

#include "dates.h"
#include "permute.h"
#include "store_query.h"

#include "crypto/crypto.h"

#include <access/xact.h>
#include <catalog/pg_type_d.h>
#include <mb/pg_wchar.h>
#include <miscadmin.h>
#include <port/pg_bswap.h>
#include <utils/builtins.h>
#include <utils/date.h>

enum { DIGEST_SIZE = 32, NOTED_ROWS = 64 };
enum { POOL_ID, SCOPE, PERIOD, SIZE, SETBACKS, WARNING_DUE, RENEWAL, PLACE, ARGUMENT_COUNT };

/* The draws that warn or renew the page are left to the store. */
#define STEP(row)                                                                                  \
    {                                                                                              \
        .text = "UPDATE idmint.scope SET cursor = cursor + 1, gone = gone + 1 WHERE " row          \
                " AND cursor < coalesce(stop, mark) AND size = $4 AND setbacks = $5 "              \
                "AND gone <> $6 AND cursor % 1024 <> $7 RETURNING cursor - 1, ctid",               \
        .argument_count = ARGUMENT_COUNT,                                                          \
        .is_simple = true, .argument_types = {INT8OID, BYTEAOID, DATEOID, INT8OID,                 \
                                              INT8OID, INT8OID,  INT8OID, TIDOID},                 \
    }
static store_query step_by_key = STEP("pool_id = $1 AND name = $2 AND period = $3");
static store_query step_in_place =
    STEP("ctid = $8 AND (pool_id = $1 AND name = $2 AND period = $3) IS TRUE");
static store_query draw_in_store = {
    .text = "SELECT idmint.draw_in_scope(pg_get_userbyid($1), idmint.sound_page(pg_get_userbyid("
            "$1), $2, $3), CASE WHEN $4 THEN $5 END, nullif($6, '-infinity'))",
    .argument_count = 6,
    .is_simple = true,
    .argument_types = {OIDOID, TEXTOID, BOOLOID, BOOLOID, TEXTOID, DATEOID}};

/* Where this transaction left rows: the index leads through all the versions that it wrote. */
static ItemPointerData places[NOTED_ROWS];

void forget_scope_rows(void)
{
    memset(places, 0, sizeof places);
}

static Datum date_or_none(idmint_date date)
{
    return date ? date_datum(date) : DateADTGetDatum(DATEVAL_NOBEGIN);
}

static void derive_key(const pool_page *page, const char *name, idmint_date period,
                       uint8 digest[DIGEST_SIZE])
{
    uint32 number = pg_hton32((uint32)period);
    sha256_hash hash;
    crypto_sha256_start(&hash);
    crypto_sha256_add(&hash, VARDATA_ANY(page->key), VARSIZE_ANY_EXHDR(page->key));
    crypto_sha256_add(&hash, &number, sizeof number);
    crypto_sha256_add(&hash, name, strlen(name));
    crypto_sha256_finish(&hash, digest, DIGEST_SIZE);
}

/* Gives false if the scope has no row yet, or the draw is more than a step of its cursor. */
static bool take_step(Oid owner, const pool_page *page, const drawn_scope *scope, int64 *value)
{
    const char *name = scope->name ? text_to_cstring(scope->name) : "";
    name = pg_server_to_any(name, (int)strlen(name), PG_UTF8);
    uint8 digest[DIGEST_SIZE];
    derive_key(page, name, scope->period, digest);
    ItemPointer place = &places[digest[31] % NOTED_ROWS];
    Datum row[2], arguments[ARGUMENT_COUNT] = {
                      [POOL_ID] = Int64GetDatum(page->pool_id),
                      [SCOPE] = CStringGetTextDatum(name),
                      [PERIOD] = date_or_none(scope->period),
                      [SIZE] = Int64GetDatum(page->first),
                      [SETBACKS] = Int64GetDatum(page->setbacks),
                      [WARNING_DUE] = Int64GetDatum(page->left_over - page->warn_below),
                      [RENEWAL] = Int64GetDatum(digest[30] * 4 + digest[31] / NOTED_ROWS),
                      [PLACE] = PointerGetDatum(place)};
    if (!(ItemPointerIsValid(place) && run_store_query(&step_in_place, owner, arguments, row)) &&
        !run_store_query(&step_by_key, owner, arguments, row))
        return false;
    *place = *(ItemPointer)DatumGetPointer(row[1]);
    int64 index = DatumGetInt64(row[0]);
    int range = page->range_count - 1;
    while (range > 0 && page->starts[range] > index)
        range--;
    *value =
        permute(digest, page->mins[range], page->maxes[range], index - page->starts[range], true);
    return true;
}

int64 take_from_scope(Oid owner, const pool_page *page, const drawn_scope *scope)
{
    int64 value;
    bool is_named = scope->name && VARSIZE_ANY_EXHDR(scope->name) > 0;
    /* Serializable draws in different scopes would conflict by reading one page of the index. */
    if (page->key && (page->scoped ? is_named : !scope->name) && !IsolationIsSerializable() &&
        take_step(owner, page, scope, &value))
        return value;
    Datum drawn,
        arguments[] = {ObjectIdGetDatum(GetUserId()),
                       scope->pool,
                       BoolGetDatum(page->format != NULL),
                       BoolGetDatum(scope->name != NULL),
                       scope->name ? PointerGetDatum(scope->name) : CStringGetTextDatum(""),
                       date_or_none(scope->date)};
    run_store_query(&draw_in_store, owner, arguments, &drawn);
    return DatumGetInt64(drawn);
}
