#include "job.h"

#include "thread.h"

#include <stdlib.h>
#include <string.h>

typedef struct job {
    handle subject;     /* a copy, with a reference of its own */
    char operation[32]; /* empty for a draw */
    char *request;
    void *bytes; /* an operation's input, or a draw's values */
    size_t request_size, size;
    idmint_exchange exchange;
    idmint_error error;

    napi_threadsafe_function finished;
    napi_deferred promise;
    thread worker;
    struct job *next;
} job;

/* A request or a dump may hold a key or a password. */
static void wipe_and_free(void *bytes, size_t size)
{
    /* Through a volatile pointer, or the compiler drops a store that nobody reads. */
    static void *(*const volatile set)(void *, int, size_t) = memset;
    if (bytes)
        set(bytes, 0, size);
    free(bytes);
}

static void free_job(job *self)
{
    wipe_and_free(self->request, self->request_size);
    wipe_and_free(self->bytes, self->size);
    idmint_exchange_clear(&self->exchange);
    idmint_handle_release(self->subject.counted);
    free(self);
}

static void perform(job *self)
{
    idmint_handle *subject = self->subject.counted;
    self->error.status =
        *self->operation
            ? idmint_call(subject, self->operation, self->request, &self->exchange, &self->error)
            : idmint_handle_draw(subject, self->bytes, self->size / sizeof(int64_t),
                                 &self->exchange, &self->error);
}

static napi_value result_of(napi_env env, const job *self)
{
    if (self->error.status != IDMINT_OK)
        return failure_value(env, &self->error);
    const idmint_exchange *got = &self->exchange;
    const void *output = *self->operation ? got->output : self->bytes;
    size_t size = *self->operation ? got->output_size : self->size;
    napi_value items[3] = {NULL}, thrown;
    if ((!got->reply ||
         napi_create_string_utf8(env, got->reply, got->reply_size, &items[0]) == napi_ok) &&
        (!output || napi_create_buffer_copy(env, size, output, NULL, &items[1]) == napi_ok) &&
        (!got->low || napi_create_bigint_uint64(env, got->left, &items[2]) == napi_ok))
        return output || got->low || *got->setback ? array_value(env, 3, items) : items[0];
    napi_get_and_clear_last_exception(env, &thrown);
    return failure_value(env, &no_memory);
}

/* A call that failed may have noticed a setback too. */
static napi_value outcome(napi_env env, const job *self)
{
    napi_value result = result_of(env, self), message;
    const char *setback = self->exchange.setback;
    if (result && *setback &&
        napi_create_string_utf8(env, setback, NAPI_AUTO_LENGTH, &message) == napi_ok)
        napi_set_named_property(env, result, "setback", message);
    return result;
}

void job_wait(instance *home, const idmint_handle *store)
{
    for (job **link = &home->running, *each; (each = *link);) {
        if (store && each->subject.store != store) {
            link = &each->next;
            continue;
        }
        thread_join(&each->worker);
        *link = each->next;
    }
}

static void work(void *context)
{
    job *self = context;
    perform(self);
    napi_call_threadsafe_function(self->finished, self, napi_tsfn_nonblocking);
}

/* lib/resource.js starts a store's next job only after this, so no other is waited for. */
void job_finish(napi_env env, napi_value unused, void *home, void *finished)
{
    (void)unused;
    job *self = finished;
    if (env) {
        job_wait(home, self->subject.store);
        if (--((instance *)home)->unsettled == 0)
            napi_unref_threadsafe_function(env, self->finished);
        napi_value result = outcome(env, self);
        if (result)
            napi_resolve_deferred(env, self->promise, result);
    }
    free_job(self);
}

static bool start(napi_env env, instance *home, job *self)
{
    self->finished = home->finished;
    self->worker = (thread){.work = work, .context = self};
    if (!thread_start(&self->worker))
        return false;
    self->next = home->running;
    home->running = self;
    if (home->unsettled++ == 0)
        napi_ref_threadsafe_function(env, home->finished);
    return true;
}

/* It takes the job over. `given` has the handle and the ticket. */
static napi_value run(napi_env env, instance *home, job *self, bool is_ready,
                      const napi_value *given)
{
    const handle *held = handle_of(env, given[0]);
    if (held) {
        self->subject = *held;
        idmint_handle_retain(held->counted);
        job_wait(home, held->store);
    }
    self->exchange.size = sizeof self->exchange;
    napi_value result = NULL;
    if (!is_ready) {
        result = failure_value(env, &no_memory);
    } else if (napi_get_value_bigint_uint64(env, given[1], &self->exchange.ticket, &(bool){0}) !=
               napi_ok) {
        perform(self);
        result = outcome(env, self);
    } else if (napi_create_promise(env, &self->promise, &result) == napi_ok) {
        static const idmint_error no_thread = {IDMINT_SYSTEM,
                                               "cannot start a thread to wait for the store"};
        if (start(env, home, self))
            return result;
        napi_value failure = failure_value(env, &no_thread);
        if (failure)
            napi_resolve_deferred(env, self->promise, failure);
    }
    free_job(self);
    return result;
}

static bool copy_input(napi_env env, napi_value given, job *self)
{
    void *bytes;
    if (napi_get_typedarray_info(env, given, NULL, &self->size, &bytes, NULL, NULL) != napi_ok ||
        !self->size)
        return true;
    self->exchange.input = self->bytes = malloc(self->size);
    self->exchange.input_size = self->size;
    return self->bytes && memcpy(self->bytes, bytes, self->size);
}

FUNCTION(job_call)
{
    napi_value given[5];
    instance *home = read_arguments(env, info, 5, given);
    job *self = home ? calloc(1, sizeof *self) : NULL;
    if (!self)
        return failure_value(env, &no_memory);
    self->request = copy_text(env, given[3], &self->request_size);
    bool is_ready = self->request && copy_input(env, given[4], self) &&
                    napi_get_value_string_latin1(env, given[2], self->operation,
                                                 sizeof self->operation, NULL) == napi_ok;
    return run(env, home, self, is_ready, given);
}

FUNCTION(job_draw)
{
    napi_value given[3];
    instance *home = read_arguments(env, info, 3, given);
    uint32_t count;
    if (!home || napi_get_value_uint32(env, given[2], &count) != napi_ok)
        return NULL;
    job *self = calloc(1, sizeof *self);
    if (!self)
        return failure_value(env, &no_memory);
    self->size = count * sizeof(int64_t);
    self->bytes = malloc(self->size + 1);
    return run(env, home, self, self->bytes != NULL, given);
}
