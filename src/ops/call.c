/* From a name and a request to an operation and its reply; and the one typed call, the draw. */
#include "base/minmax.h"
#include "base/sized.h"
#include "ops/operation.h"
#include "pool/draw/handle.h"

#include <string.h>

OPERATION(close_handle)
{
    return ops_close(call->handle, call->exchange, error);
}

OPERATION(prepare_exit)
{
    if (call->handle && call->handle->kind == IDMINT_KIND_POOL)
        return fail(error, IDMINT_INVALID, "'exit' is for a pool's store, not for the pool");
    ops_exit(call->handle);
    return IDMINT_OK;
}

OPERATION(after_snapshot)
{
    idmint_after_snapshot();
    return IDMINT_OK;
}

OPERATION(version)
{
    reply_text(out, "version", idmint_version());
    return IDMINT_OK;
}

static const operation_entry ops_for_all[] = {
    {"close", close_handle, .members = ""},
    {"exit", prepare_exit, .members = ""},
    {"after_snapshot", after_snapshot, .members = ""},
    {"version", version, .members = ""},
    {0},
};

static const operation_entry *find_operation(const char *name)
{
    static const operation_entry *const parts[] = {ops_for_ids,    ops_for_pools, ops_for_scopes,
                                                   ops_for_stores, ops_for_codes, ops_for_odds,
                                                   ops_for_all,    NULL};
    for (const operation_entry *const *part = parts; *part; part++)
        for (const operation_entry *entry = *part; entry->name; entry++)
            if (strcmp(entry->name, name) == 0)
                return entry;
    return NULL;
}

static idmint_status run_entered(const operation_entry *entry, operation_context *call,
                                 const request_members *in, wiped_buffer *out, idmint_error *error)
{
    idmint_handle *self = call->handle;
    /* Another thread may have opened it while this one waited for its turn. */
    idmint_status status =
        entry->opens && self->kind ? ops_require(self, IDMINT_KIND_NONE, error) : IDMINT_OK;
    if (status != IDMINT_OK)
        return status;
    if (entry->needs)
        call->object = (entry->opens ? self->parent : self)->object;
    idmint_pool *scope = NULL;
    if (in->scope.given || (in->date.given && entry->needs == IDMINT_KIND_POOL)) {
        status = idmint_scope_open(&scope, call->object, in->scope.text, in->date.date, error);
        call->object = scope;
    }
    if (status == IDMINT_OK)
        status = entry->run(call, in, out, error);
    idmint_pool_close(scope, NULL);
    if (entry->opens)
        (status == IDMINT_OK ? ops_adopt : ops_discard)(self, entry->opens, call->opened);
    return status;
}

static idmint_status run_on_handle(const operation_entry *entry, operation_context *call,
                                   const request_members *in, wiped_buffer *out,
                                   idmint_exchange *exchange, idmint_error *error)
{
    idmint_handle *subject = call->handle;
    if (!entry->opens && !entry->needs)
        return entry->run(call, in, out, error);
    if (!subject)
        return fail(error, IDMINT_INVALID, "'%s' needs a handle", entry->name);
    if (entry->opens && entry->needs)
        subject = subject->parent;
    idmint_status status = entry->needs ? ops_require(subject, entry->needs, error) : IDMINT_OK;
    if (entry->opens && status == IDMINT_OK)
        status = ops_require(call->handle, IDMINT_KIND_NONE, error);
    if (status != IDMINT_OK)
        return status;
    if (!entry->opens && entry->needs != IDMINT_KIND_STORE && entry->needs != IDMINT_KIND_POOL)
        return run_entered(entry, call, in, out, error);
    handle_call entered = {call->handle, entry->streams ? NULL : subject, .exchange = exchange};
    status = ops_enter(&entered, error);
    if (status == IDMINT_OK)
        status = run_entered(entry, call, in, out, error);
    ops_leave(&entered, status, error);
    return status;
}

static size_t read_input(void *context, char *out, size_t size)
{
    idmint_exchange *rest = context;
    size = smaller(size, rest->input_size);
    if (size) {
        memcpy(out, rest->input, size);
        rest->input = (const char *)rest->input + size;
        rest->input_size -= size;
    }
    return size;
}

static idmint_status run(const operation_entry *entry, idmint_handle *handle, const char *request,
                         idmint_exchange *exchange, idmint_error *error)
{
    wiped_buffer json = {0}, reply = {0}, output = {0};
    request_members in = {0};
    idmint_exchange unread = *exchange;
    operation_context call = {.handle = handle,
                              .read = exchange->read ? exchange->read : read_input,
                              .read_context = exchange->read ? exchange->context : &unread,
                              .write = exchange->write ? exchange->write : wiped_append,
                              .write_context = exchange->write ? exchange->context : &output,
                              .exchange = exchange};
    reply_literal(&reply, NULL, "{");
    idmint_status status = reply.bytes && wiped_append(&json, request, strlen(request))
                               ? request_read(json.bytes, entry->members, &in, error)
                               : fail_memory(error);
    if (status == IDMINT_OK)
        status = run_on_handle(entry, &call, &in, &reply, exchange, error);
    reply_end(&reply, '}');
    if (reply.lacks_memory || output.lacks_memory)
        status = fail_memory(error);
    wiped_free(json.bytes, json.size);
    os_wipe(&in, sizeof in);
    exchange->reply = reply.bytes;
    exchange->reply_size = reply.size;
    exchange->output = output.bytes;
    exchange->output_size = output.size;
    return status;
}

void idmint_exchange_clear(idmint_exchange *exchange)
{
    wiped_free(exchange->reply, exchange->reply_size);
    wiped_free(exchange->output, exchange->output_size);
    exchange->reply = exchange->output = NULL;
    exchange->reply_size = exchange->output_size = 0;
}

static idmint_status begin_exchange(idmint_exchange *ours, const idmint_exchange *theirs,
                                    idmint_error *error)
{
    idmint_status status = sized_read(ours, sizeof *ours, theirs, error);
    size_t results = offsetof(idmint_exchange, reply);
    memset((char *)ours + results, 0, sizeof *ours - results);
    return status;
}

static idmint_status end_exchange(idmint_exchange *ours, idmint_exchange *theirs,
                                  idmint_status status, const idmint_error *cause,
                                  idmint_error *error)
{
    if (status != IDMINT_OK || !theirs)
        idmint_exchange_clear(ours);
    if (theirs)
        sized_write(theirs, ours, sizeof *ours);
    if (status != IDMINT_OK && error)
        *error = *cause;
    return status;
}

idmint_status idmint_call(idmint_handle *handle, const char *operation, const char *request,
                          idmint_exchange *exchange, idmint_error *error)
{
    idmint_exchange ours;
    idmint_error cause;
    idmint_status status = begin_exchange(&ours, exchange, error);
    if (status != IDMINT_OK)
        return status;
    const operation_entry *entry = find_operation(operation);
    status = entry ? run(entry, handle, request ? request : "{}", &ours, &cause)
                   : fail(&cause, IDMINT_INVALID, "there is no operation '%s'",
                          excerpt_of(operation, strlen(operation)).text);
    return end_exchange(&ours, exchange, status, &cause, error);
}

/* A batch can give its values back after they were read. If that fails, they are a gap. */
static idmint_status draw_if_kept(idmint_pool *pool, int64_t *out, size_t count,
                                  const idmint_exchange *exchange, idmint_error *error)
{
    idmint_batch *batch;
    idmint_status status = idmint_batch_open(&batch, pool, count, error);
    if (status == IDMINT_OK)
        status = idmint_batch_read(batch, out, count, error);
    bool is_kept = status == IDMINT_OK && exchange->keep(exchange->context);
    idmint_batch_close(batch, is_kept ? count : 0, NULL);
    return status == IDMINT_OK && !is_kept ? fail_cancelled(error) : status;
}

idmint_status idmint_handle_draw(idmint_handle *pool, int64_t *out, size_t count,
                                 idmint_exchange *exchange, idmint_error *error)
{
    idmint_exchange ours;
    idmint_error cause;
    idmint_status status = begin_exchange(&ours, exchange, error);
    if (status != IDMINT_OK)
        return status;
    status = ops_require(pool, IDMINT_KIND_POOL, &cause);
    /* A few values that are ready need no turn and no lock. */
    if (status == IDMINT_OK && (ours.keep || !pool_try_draw_many(pool->object, out, count))) {
        handle_call entered = {pool, pool, .draws = count, .exchange = &ours};
        status = ops_enter(&entered, &cause);
        if (status == IDMINT_OK)
            status = ours.keep ? draw_if_kept(pool->object, out, count, &ours, &cause)
                               : idmint_draw_many(pool->object, out, count, &cause);
        ops_leave(&entered, status, &cause);
    }
    return end_exchange(&ours, exchange, status, &cause, error);
}
