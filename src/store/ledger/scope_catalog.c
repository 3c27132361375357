/* Looking at scopes, listing them and dropping them. */
#include "base/array.h"
#include "base/error.h"
#include "store/ledger/image.h"
#include "store/ledger/scope.h"

#include <string.h>

typedef struct {
    pool_counts *counts;
    pool_contents *contents;
} load_request;

static idmint_status load(session *current, void *context)
{
    const load_request *request = context;
    uint64_t unplaced;
    idmint_status status = scope_count_unplaced(current, &unplaced);
    if (request->counts) {
        *request->counts = head_counts(&current->head);
        request->counts->excluded += unplaced;
        request->counts->outside -= unplaced;
        request->counts->remaining -= unplaced;
    }
    if (status != IDMINT_OK || !request->contents)
        return status;
    contents_free(request->contents);
    return contents_read(current, request->contents);
}

idmint_status ledger_load_scope(store_connection *connection, const pool_reference *pool,
                                pool_counts *counts, pool_contents *contents, idmint_error *error)
{
    if (contents)
        *contents = (pool_contents){0};
    idmint_status status = session_run(connection, target_of(pool, LEDGER_READ), load,
                                       &(load_request){counts, contents}, error);
    if (status != IDMINT_OK && contents)
        contents_free(contents);
    return status;
}

typedef struct {
    const scope_query *query;
    scope_rows *out;
} list_request;

static idmint_status add_row(session *current, void *context, const tree_entry *entry, bool *stop)
{
    const list_request *request = context;
    scope_row row = {.remaining = current->head.size - entry->weight};
    idmint_status status = entry_key_read(current, entry->key, &row.key);
    if (status != IDMINT_OK || entry_is_dropped(entry) ||
        row.key.period < request->query->earliest_period)
        return status;
    scope_row *added = list_append(request->out);
    if (!added)
        return fail_memory(current->error);
    *added = row;
    *stop = request->out->count == request->query->most;
    return IDMINT_OK;
}

static idmint_status list(session *current, void *context)
{
    const list_request *request = context;
    const scope_query *query = request->query;
    uint64_t words[LONGEST_KEY], size = current->head.size;
    free(request->out->items);
    *request->out = (scope_rows){0};
    return tree_visit(current, entry_key(query->after.text, query->after.period, words),
                      query->remaining_below > size ? 0 : size - query->remaining_below + 1,
                      add_row, context);
}

idmint_status ledger_list_scopes(store_connection *connection, const pool_reference *pool,
                                 const scope_query *query, scope_rows *out, idmint_error *error)
{
    *out = (scope_rows){0};
    idmint_status status = session_run(connection, whole_of(pool, LEDGER_READ), list,
                                       &(list_request){query, out}, error);
    if (status != IDMINT_OK) {
        free(out->items);
        *out = (scope_rows){0};
    }
    return status;
}

static idmint_status drop_one(session *current, word_span key, bool forget)
{
    uint64_t size = current->head.size;
    scope_state state = {0};
    word_buffer value = {0};
    tree_entry entry;
    tree_path path;
    idmint_status status = tree_find(current, key, &path);
    if (status == IDMINT_OK)
        status = entry_read(current, path.found.value, &state);
    current->head.scopes.total -= !state.dropped;
    state.dropped = true;
    if (status == IDMINT_OK)
        status = forget ? sets_discard(current) : entry_make(current, key, &state, &value, &entry);
    head_leave_scope(&current->head, size);
    if (status == IDMINT_OK)
        status = tree_put(current, &path, forget ? NULL : &entry);
    free(value.words);
    runs_free(&state.waiting);
    tree_path_free(&path);
    return status;
}

typedef struct {
    const pool_reference *pool;
    bool forget;
    word_buffer periods; /* those to drop */
} drop_request;

static idmint_status add_period(session *current, void *context, const tree_entry *entry,
                                bool *stop)
{
    drop_request *request = context;
    const scope_key *wanted = &request->pool->scope;
    scope_key key = {0};
    idmint_status status = entry_key_read(current, entry->key, &key);
    *stop = strcmp(key.text, wanted->text) != 0 || (wanted->period && key.period > wanted->period);
    if (status != IDMINT_OK || *stop || (wanted->period && key.period < wanted->period) ||
        (entry_is_dropped(entry) && !request->forget))
        return status;
    return words_add(&request->periods, (word_span){&(uint64_t){(uint64_t)key.period}, 1},
                     current->error);
}

static idmint_status drop(session *current, void *context)
{
    drop_request *request = context;
    const char *text = request->pool->scope.text;
    uint64_t words[LONGEST_KEY];
    /* Without its period, a key comes before all of its text. */
    word_span start = entry_key(text, 1, words);
    start.count--;
    request->periods.count = 0;
    idmint_status status = tree_visit(current, start, 0, add_period, request);
    if (status == IDMINT_OK && request->periods.count == 0)
        return fail(current->error, IDMINT_NOT_FOUND, "%s has never been used, or was dropped",
                    label_of(request->pool).text);
    for (size_t i = 0; status == IDMINT_OK && i < request->periods.count; i++)
        status = drop_one(current, entry_key(text, (idmint_date)request->periods.words[i], words),
                          request->forget);
    return status;
}

idmint_status ledger_drop_scope(store_connection *connection, const pool_reference *pool,
                                bool forget, idmint_error *error)
{
    drop_request request = {.pool = pool, .forget = forget};
    idmint_status status =
        session_run(connection, whole_of(pool, LEDGER_CHANGE), drop, &request, error);
    free(request.periods.words);
    return status;
}
