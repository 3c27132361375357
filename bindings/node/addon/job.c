#include "job.h"

#include "convert.h"
#include "thread.h"

#include <stdlib.h>

typedef struct job {
    const operation *wanted;
    handle *subject;
    fields in, out;
    idmint_error error;

    napi_threadsafe_function finished;
    napi_deferred promise;
    thread worker;
    bool joined;
} job;

static void perform(job *self)
{
    run_operation(self->wanted, self->subject, &self->in, &self->out, &self->error);
}

static napi_value outcome(napi_env env, const job *self)
{
    if (self->error.status != IDMINT_OK)
        return failure_value(env, &self->error);
    napi_value rows = rows_value(env, &self->out), thrown;
    if (rows)
        return rows;
    napi_get_and_clear_last_exception(env, &thrown);
    return failure_value(env, &no_memory);
}

static void free_fields(job *self)
{
    fields_free(&self->in);
    fields_free(&self->out);
}

static void free_job(job *self)
{
    free_fields(self);
    free(self);
}

void job_wait(handle *owner)
{
    if (!owner->running)
        return;
    thread_join(&owner->running->worker);
    owner->running->joined = true;
    owner->running = NULL;
}

napi_value job_run(napi_env env, const operation *wanted, handle *subject, napi_value arguments)
{
    job self = {.wanted = wanted, .subject = subject};
    job_wait(subject->owner);
    if (read_fields(env, arguments, &self.in))
        perform(&self);
    else
        self.error = no_memory;
    napi_value result = outcome(env, &self);
    free_fields(&self);
    return result;
}

static void work(void *context)
{
    job *self = context;
    perform(self);
    napi_call_threadsafe_function(self->finished, self, napi_tsfn_nonblocking);
}

static void settle(napi_env env, job *self)
{
    napi_value result = outcome(env, self);
    if (result)
        napi_resolve_deferred(env, self->promise, result);
}

napi_value job_start(napi_env env, instance *home, const operation *wanted, handle *subject,
                     napi_value arguments)
{
    job *self = malloc(sizeof *self);
    if (!self)
        return failure_value(env, &no_memory);
    *self = (job){.wanted = wanted,
                  .subject = subject,
                  .finished = home->finished,
                  .worker = {.work = work, .context = self}};
    napi_value promise;
    if (!read_fields(env, arguments, &self->in) ||
        napi_create_promise(env, &self->promise, &promise) != napi_ok) {
        free_job(self);
        return failure_value(env, &no_memory);
    }
    job_wait(subject->owner);
    if (!thread_start(&self->worker)) {
        self->error = (idmint_error){IDMINT_SYSTEM, "cannot start a thread to wait for the store"};
        settle(env, self);
        free_job(self);
        return promise;
    }
    subject->owner->running = self;
    if (home->jobs++ == 0)
        napi_ref_threadsafe_function(env, home->finished);
    return promise;
}

void job_finish(napi_env env, napi_value unused, void *context, void *finished)
{
    (void)unused;
    instance *home = context;
    job *self = finished;
    if (!self->joined)
        job_wait(self->subject->owner);
    if (env) {
        if (--home->jobs == 0)
            napi_unref_threadsafe_function(env, home->finished);
        settle(env, self);
    }
    free_job(self);
}
