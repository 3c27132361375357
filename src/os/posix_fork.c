/* Noticing a fork, and the mutex that survives one.
 *
 * A program's own fork handlers may run before or after ours, so the child cannot wait for our
 * handler to tell it. But every handler that prepares for a fork runs before it. Ours withdraws the
 * settled generation, and until that is back, whoever asks finds out from the system which process
 * this is.
 */
#include "os/posix.h"

#include <sched.h>
#include <unistd.h>

#define UNSETTLED UINT64_MAX

_Atomic uint64_t os_settled_generation = UNSETTLED;
static _Atomic uint64_t generation;
static atomic_bool has_handlers;

/* ONE_HOLD for each thread that holds forks back, and FORKING while one waits or is under way. */
enum { FORKING = 1, ONE_HOLD = 2, LONGEST_WAIT_FOR_FORK = 1000 /* milliseconds */ };
static _Atomic unsigned gate;
static _Thread_local bool is_forking;
static atomic_bool was_caught_holding;

static void settle(void)
{
    uint64_t seen;
    do
        os_settled_generation = seen = generation;
    while (seen != generation);
}

/* Does nothing unless this is a new process. A program's handler may have started threads in it, so
 * several can get here. */
static void start_child(bool surely_new)
{
    static _Atomic pid_t starter;
    pid_t self = getpid();
    while (atomic_exchange(&starter, self) == self)
        sched_yield();
    if (surely_new ? os_settled_generation == UNSETTLED : is_another_process()) {
        generation += ONE_FORK;
        if (atomic_exchange(&gate, 0) >= ONE_HOLD)
            was_caught_holding = true;
        if (has_handlers)
            settle();
        remember_process();
    }
    starter = 0;
}

uint64_t os_generation(void)
{
    if (os_settled_generation == UNSETTLED && is_another_process())
        start_child(false);
    return generation;
}

void os_new_generation(void)
{
    os_generation();
    generation++;
    for (uint64_t settled; (settled = os_settled_generation) != UNSETTLED && settled != generation;)
        atomic_compare_exchange_weak(&os_settled_generation, &settled, generation);
}

static void before_fork(void)
{
    os_generation();
    while (atomic_fetch_or(&gate, FORKING) & FORKING)
        os_sleep(MILLISECOND / 10);
    while (gate != FORKING)
        os_sleep(MILLISECOND / 10);
    is_forking = true;
    prepare_for_child();
    remember_process();
    os_settled_generation = UNSETTLED;
}

static void after_fork_in_parent(void)
{
    settle();
    is_forking = false;
    gate &= ~(unsigned)FORKING;
}

static void after_fork_in_child(void)
{
    is_forking = false;
    start_child(true);
}

/* At load time, since a handler that is added during a fork is not run for it. Without handlers
 * nothing is ever settled, which is slow but right. The C library removes them at unloading. */
__attribute__((constructor(101))) static void watch_forks(void)
{
    os_generation();
    has_handlers = pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child) == 0;
    if (has_handlers)
        settle();
}

bool os_hold_forks(void)
{
    os_generation();
    if (was_caught_holding)
        return false;
    for (int waited = 0;;) {
        unsigned seen = gate;
        if (seen & FORKING && !is_forking && waited < LONGEST_WAIT_FOR_FORK) {
            /* While the fork itself still waits for others, there is no deadlock to suspect. */
            waited += os_settled_generation == UNSETTLED;
            os_sleep(MILLISECOND);
        } else if (atomic_compare_exchange_weak(&gate, &seen, seen + ONE_HOLD)) {
            return true;
        }
    }
}

void os_allow_forks(void)
{
    gate -= ONE_HOLD;
}

_Static_assert(sizeof(pthread_mutex_t) <= sizeof(((os_mutex *)0)->native), "the mutex fits");

/* The first thread of each process to come to a mutex makes it anew, since its holder may be gone.
 */
static pthread_mutex_t *native_mutex(os_mutex *mutex)
{
    pthread_mutex_t *native = (pthread_mutex_t *)mutex->native;
    const uint64_t ready = os_generation() / ONE_FORK * ONE_FORK, being_made = ready + 1;
    for (uint64_t seen; (seen = mutex->forks) != ready;) {
        if (seen != being_made &&
            atomic_compare_exchange_strong(&mutex->forks, &seen, being_made)) {
            pthread_mutex_init(native, NULL);
            mutex->forks = ready;
        } else {
            sched_yield();
        }
    }
    return native;
}

bool os_lock(os_mutex *mutex)
{
    int cancelling = defer_cancelling();
    pthread_mutex_lock(native_mutex(mutex));
    mutex->cancelling = cancelling;
    return !atomic_exchange(&mutex->held, true);
}

void os_unlock(os_mutex *mutex)
{
    int cancelling = mutex->cancelling;
    atomic_store_explicit(&mutex->held, false, memory_order_release);
    pthread_mutex_unlock((pthread_mutex_t *)mutex->native);
    restore_cancelling(&cancelling);
}
