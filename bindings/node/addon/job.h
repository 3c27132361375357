/* One operation or draw, at once or on a thread of its own. The threads are not libuv's, of which a
 * process has only four: a slow store would stop its file access and name look-ups. */
#ifndef IDMINT_NODE_JOB_H
#define IDMINT_NODE_JOB_H

#include "values.h"

/* The addon's state in one JavaScript thread, the main one or a worker. */
typedef struct {
    idmint_handle *group;              /* above all of its handles */
    napi_threadsafe_function finished; /* takes a job back to the JavaScript thread */
    struct job *running;               /* those whose threads have not been joined */
    size_t unsettled;                  /* while there are any, the event loop stays alive */
} instance;

/* Their data is the instance. Each gives [reply, output, left], the reply alone if that is all, or
 * a failure; with a ticket it runs on a thread, and gives a promise of that. A draw's output is its
 * values. */
FUNCTION(job_call); /* (handle?, ticket?, operation, request, input?) */
FUNCTION(job_draw); /* (pool, ticket?, count) */

/* Waits for the jobs of a store and its pools, or with NULL for all. Promises are settled later. */
void job_wait(instance *home, const idmint_handle *store);
/* Settles a job's promise and frees it. `env` is NULL if the instance has ended. */
void job_finish(napi_env env, napi_value unused, void *home, void *finished);

#endif
