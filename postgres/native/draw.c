/* idmint_draw and idmint_draw_code: the twin of the store's idmint.draw. */
#include "call_state.h"
#include "dates.h"
#include "look.h"
#include "scope.h"
#include "store_query.h"

#include <access/xact.h>
#include <catalog/pg_collation_d.h>
#include <catalog/pg_type_d.h>
#include <miscadmin.h>
#include <utils/builtins.h>
#include <utils/guc.h>
#include <utils/memutils.h>

/* While this stays the same, a call holds the pool's gate, and its page stays sound. */
typedef struct {
    TimestampTz statement;
    SubTransactionId subtransaction;
    CommandId command;
    int64 role;
} draw_setting;

typedef struct {
    MemoryContextCallback closing;
    MemoryContext memory; /* of the page */
    draw_setting setting;
    NameData name;
    Oid owner;
    bool has_page, has_warned;
    pool_page page;
    List *indexes;
    bool needs_query; /* to look at a column that is not among those indexes */
    idmint_code_format *format;
} draw_state;

static store_query look_by_query = {
    .text = "SELECT idmint.finds($1, $2, $3, $4, $5) IS TRUE",
    .argument_count = 5,
    .argument_types = {TEXTOID, TEXTOID, INT8OID, TEXTOID, TEXTOID}};

static void close_format(void *context)
{
    draw_state *state = context;
    idmint_code_format_close(state->format);
    state->format = NULL;
}

static void enter_pool(draw_state *state, const text *name)
{
    draw_setting setting = {GetCurrentStatementStartTimestamp(), GetCurrentSubTransactionId(),
                            GetCurrentCommandId(false), GetUserId()};
    if (memcmp(&setting, &state->setting, sizeof setting) == 0 &&
        is_same_text(name, state->name.data))
        return;
    state->has_page = state->has_warned = false;
    state->setting = (draw_setting){0};
    state->owner = require_store();
    /* The lock that the store's idmint.gate names. */
    Datum gate = DirectFunctionCall2Coll(hashtextextended, C_COLLATION_OID, PointerGetDatum(name),
                                         Int64GetDatum(1));
    DirectFunctionCall1(pg_advisory_xact_lock_shared_int8, gate);
    text_to_cstring_buffer(name, state->name.data, NAMEDATALEN);
    state->setting = setting;
}

/* Gives false if the page names an index that has gone. */
static bool prepare_looks(draw_state *state)
{
    const ArrayType *named = state->page.indexes;
    int count = named ? ArrayGetNItems(ARR_NDIM(named), ARR_DIMS(named)) : 0;
    bool is_whole = true;
    state->indexes = NIL;
    state->needs_query = false;
    for (int i = 0; i < count; i++) {
        Oid index = ((const Oid *)ARR_DATA_PTR(named))[i];
        if (OidIsValid(index))
            is_whole &= add_index(&state->indexes, index);
        else
            state->needs_query = state->page.look;
    }
    return is_whole;
}

static void load_page(draw_state *state, Datum name, bool of_codes, bool may_share)
{
    state->has_page = false;
    MemoryContextReset(state->memory);
    MemoryContext callers = MemoryContextSwitchTo(state->memory);
    if (!may_share || !find_page(state->owner, name, of_codes, &state->page) ||
        !prepare_looks(state)) {
        make_page(state->owner, name, of_codes, &state->page);
        prepare_looks(state);
    }
    close_format(state);
    idmint_error error;
    if (of_codes)
        require(
            idmint_code_format_open(&state->format, text_to_cstring(state->page.format), &error),
            &error);
    MemoryContextSwitchTo(callers);
    state->has_page = true;
}

static bool is_taken(const draw_state *state, Datum name, int64 number, const char *code,
                     const text *scope)
{
    for (int i = 0; i < list_length(state->indexes); i++)
        if (is_in_index(list_nth(state->indexes, i), number, code, scope))
            return true;
    Datum found = BoolGetDatum(false);
    if (state->needs_query)
        run_store_query(&look_by_query, state->owner,
                        (Datum[]){name, PointerGetDatum(state->page.look), Int64GetDatum(number),
                                  CStringGetTextDatum(code ? code : ""),
                                  scope ? PointerGetDatum(scope) : CStringGetTextDatum("")},
                        &found);
    return DatumGetBool(found);
}

/* As the store's idmint.warn_low. */
static void warn_low(const char *name, int64 left_over)
{
    const char *warned = GetConfigOption("idmint_session.warned", true, false);
    const char *mark = psprintf("\"%s\"", name);
    if (warned && strstr(warned, mark))
        return;
    ereport(WARNING, errmsg("pool '%s' is low: " INT64_FORMAT " values are left", name, left_over),
            errhint("Extend it with idmint_pool_extend."));
    set_config_option("idmint_session.warned", psprintf("%s%s", warned ? warned : "", mark),
                      PGC_USERSET, PGC_S_SESSION, GUC_ACTION_LOCAL, true, 0, false);
}

/* At the commit and not at the draw, so that no later setting escapes the wait. A prepared
 * transaction waits at PREPARE, since any session may commit it. */
static bool has_drawn;
static void commit_synchronously(XactEvent event, void *context)
{
    (void)context;
    if (has_drawn && (event == XACT_EVENT_PRE_COMMIT || event == XACT_EVENT_PRE_PREPARE) &&
        synchronous_commit <= SYNCHRONOUS_COMMIT_LOCAL_FLUSH)
        set_config_option("synchronous_commit", "on", PGC_USERSET, PGC_S_SESSION, GUC_ACTION_LOCAL,
                          true, 0, false);
    if (has_drawn)
        forget_scope_rows();
    has_drawn = false;
}

/* After the pool's name come a scope, a date, or both. */
static drawn_scope scope_of(FunctionCallInfo fcinfo, bool has_scope)
{
    int date_at = 1 + has_scope;
    return (drawn_scope){.pool = PointerGetDatum(PG_GETARG_TEXT_PP(0)),
                         .name = has_scope && !PG_ARGISNULL(1) ? PG_GETARG_TEXT_PP(1) : NULL,
                         .date = date_at < PG_NARGS() ? date_argument(fcinfo, date_at) : 0};
}

static int64 draw_in_scope(const draw_state *state, drawn_scope scope, char *code)
{
    const text *format = state->page.format;
    idmint_error error;
    if (!scope.date && format && memchr(VARDATA_ANY(format), '{', VARSIZE_ANY_EXHDR(format)))
        scope.date = transaction_date();
    if (code)
        require(idmint_code_period(state->format, scope.date, &scope.period, &error), &error);
    for (;;) {
        CHECK_FOR_INTERRUPTS();
        int64 number = take_from_scope(state->owner, &state->page, &scope);
        if (code)
            require(idmint_code_write_dated(state->format, number, scope.date, code,
                                            IDMINT_CODE_SIZE, &error),
                    &error);
        if (!is_taken(state, scope.pool, number, code, scope.name))
            return number;
    }
}

/* `code` is NULL for a pool of numbers. */
static int64 draw(FunctionCallInfo fcinfo, bool has_scope, char *code)
{
    static bool is_registered;
    if (!is_registered)
        RegisterXactCallback(commit_synchronously, NULL);
    is_registered = has_drawn = true;
    if (PG_ARGISNULL(0))
        ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT), errmsg("there is no pool named NULL"));
    PreventCommandDuringRecovery("idmint_draw()");
    const text *given = PG_GETARG_TEXT_PP(0);
    Datum name = PointerGetDatum(given);
    draw_state *state = call_state(fcinfo, sizeof *state, close_format);
    if (!state->memory)
        state->memory =
            AllocSetContextCreate(fcinfo->flinfo->fn_mcxt, "idmint page", ALLOCSET_DEFAULT_SIZES);
    enter_pool(state, given);
    drawn_scope scope = scope_of(fcinfo, has_scope);

    for (bool may_share = true;;) {
        CHECK_FOR_INTERRUPTS();
        bool is_new = !state->has_page;
        if (is_new)
            load_page(state, name, code, may_share);
        const pool_page *page = &state->page;
        if (page->key || scope.name || scope.date)
            return draw_in_scope(state, scope, code);
        int place = take_from_page(state->owner, page);
        state->has_page = place >= 0 && page->stops;
        may_share = !is_new || place >= 0;
        if (place < 0)
            continue;
        int64 number = page->numbers[place], left_over = page->left_over - place - 1;
        idmint_error error;
        if (code)
            require(idmint_code_write(state->format, number, code, IDMINT_CODE_SIZE, &error),
                    &error);
        if (is_taken(state, name, number, code, NULL))
            continue;
        if (left_over < page->warn_below && !state->has_warned) {
            warn_low(state->name.data, left_over);
            state->has_warned = true;
        }
        return number;
    }
}

SQL_FUNCTION(sql_draw)
{
    PG_RETURN_INT64(draw(fcinfo, PG_NARGS() == 2, NULL));
}

SQL_FUNCTION(sql_draw_code)
{
    char code[IDMINT_CODE_SIZE];
    draw(fcinfo, PG_NARGS() == 3, code);
    PG_RETURN_TEXT_P(cstring_to_text(code));
}
