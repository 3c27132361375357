/* Reading whole pools and whole lists. */
#include "store/ledger/image.h"

#include "base/array.h"
#include "base/bytes.h"
#include "base/error.h"
#include "store/ledger/record.h"
#include "store/ledger/scope.h"
#include "store/ledger/set.h"
#include "store/ledger/waiting.h"

#include <stdlib.h>
#include <string.h>

static idmint_status list_members(void *list, interval members, bool *stop, idmint_error *error)
{
    (void)stop;
    for (uint64_t i = 0; i < interval_length(members); i++) {
        uint64_t *added = list_append((index_list *)list);
        if (!added)
            return fail_memory(error);
        *added = members.first + i;
    }
    return IDMINT_OK;
}

/* Each of these two fills `out` even if it fails. */
static idmint_status list_numbers(session *current, const page_set *set, interval_list within,
                                  index_list *out)
{
    *out = (index_list){0};
    return set_visit(current, set, within, list_members, out);
}

static idmint_status list_outside(session *current, interval_list within, value_list *out)
{
    index_list numbers;
    idmint_status status = list_numbers(current, &current->head.outside, within, &numbers);
    *out = (value_list){(int64_t *)numbers.items, numbers.count};
    for (size_t i = 0; i < numbers.count; i++)
        out->items[i] = value_of_number(numbers.items[i]);
    return status;
}

typedef struct {
    idmint_range within;
    value_list *values;
} outside_request;

static idmint_status outside(session *current, void *context)
{
    outside_request *request = context;
    free(request->values->items);
    return list_outside(current, interval_of_range(request->within), request->values);
}

idmint_status ledger_outside(store_connection *connection, const pool_reference *pool,
                             idmint_range within, value_list *values, idmint_error *error)
{
    *values = (value_list){0};
    idmint_status status = session_run(connection, target_of(pool, LEDGER_READ), outside,
                                       &(outside_request){within, values}, error);
    if (status != IDMINT_OK) {
        free(values->items);
        *values = (value_list){0};
    }
    return status;
}

idmint_status contents_read(session *current, pool_contents *out)
{
    pool_head *head = &current->head;
    interval_list all = one_interval(0, UINT64_MAX);
    idmint_status status = waiting_read(current, &out->fresh);
    if (status == IDMINT_OK)
        status = list_numbers(current, &head->excluded, all, &out->excluded);
    if (status == IDMINT_OK)
        status = list_outside(current, all, &out->outside);
    if (status == IDMINT_OK)
        status = set_gather(current, &head->returned, all, UINT64_MAX, &out->returned);
    if (status == IDMINT_OK)
        status = set_gather(current, &head->deferred, all, UINT64_MAX, &out->deferred);
    if (status == IDMINT_OK)
        status = set_gather(current, &head->released, all, UINT64_MAX, &out->released);
    return status;
}

idmint_status sets_discard(session *current)
{
    pool_head *head = &current->head;
    idmint_status status = IDMINT_OK;
    page_set *sets[] = {&head->excluded, &head->outside, &head->returned, &head->deferred,
                        &head->released};
    for (size_t i = 0; status == IDMINT_OK && i < sizeof sets / sizeof sets[0]; i++)
        status = set_remove(current, sets[i], one_interval(0, UINT64_MAX));
    return status;
}

static idmint_status read_scope(session *current, void *scopes, const tree_entry *entry, bool *stop)
{
    (void)stop;
    scope_key key = {0};
    idmint_status status = entry_key_read(current, entry->key, &key);
    if (status != IDMINT_OK)
        return status;
    scope_image *added = list_append((scope_list *)scopes);
    if (added)
        *added = (scope_image){.text = malloc(strlen(key.text) + 1), .period = key.period};
    if (!added || !added->text)
        return fail_memory(current->error);
    put_text(added->text, key.text);
    uint64_t size = current->head.size;
    scope_state state;
    status = entry_read(current, entry->value, &state);
    added->dropped = state.dropped;
    added->moves = state.moves;
    added->size = current->head.size;
    current->scope_waiting = &state.waiting;
    if (status == IDMINT_OK)
        status = contents_read(current, &added->contents);
    current->scope_waiting = NULL;
    head_leave_scope(&current->head, size);
    runs_free(&state.waiting);
    return status;
}

idmint_status image_read(session *current, pool_image *image)
{
    image->steps = current->head.steps;
    image->reused = current->head.reused;
    idmint_status status = record_read(current, &image->record);
    if (status == IDMINT_OK)
        status = contents_read(current, &image->contents);
    if (status == IDMINT_OK)
        status = moves_read(current, current->head.size, &image->moves);
    return status == IDMINT_OK ? tree_visit(current, (word_span){0}, 0, read_scope, &image->scopes)
                               : status;
}

typedef struct {
    bool retire;
    pool_image *image;
} dump_request;

static idmint_status dump(session *current, void *context)
{
    dump_request *request = context;
    idmint_status status = IDMINT_OK;
    image_free(request->image);
    /* Even if it is retired already: whoever did that may have been killed before its sync. */
    current->changed = request->retire;
    if (request->retire && !current->head.retired) {
        current->head.retired = true;
        status = session_raise_revision(current);
    }
    return status == IDMINT_OK ? image_read(current, request->image) : status;
}

idmint_status ledger_dump(store_connection *connection, const char *name, bool retire,
                          pool_image *image, idmint_error *error)
{
    *image = (pool_image){0};
    session_target target = {name, NULL, retire ? LEDGER_CHANGE : LEDGER_READ, true, NULL};
    idmint_status status =
        session_run(connection, target, dump, &(dump_request){retire, image}, error);
    if (status != IDMINT_OK)
        image_free(image);
    return status;
}
