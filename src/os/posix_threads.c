/* Starting a thread. */
#include "os/posix.h"

#include <signal.h>

static void *run_task(void *context)
{
    const os_task *task = context;
    task->run(task->context);
    return NULL;
}

os_cause os_start_task(os_task *task)
{
    pthread_t thread;
    pthread_attr_t attributes;
    sigset_t all, before;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    /* musl's default is too small for SQLite and libpq. */
    pthread_attr_setstacksize(&attributes, 8 << 20);
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    os_cause cause = pthread_create(&thread, &attributes, run_task, task);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return cause;
}
