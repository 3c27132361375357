#include "store/odbc/worker.h"

#include "base/error.h"
#include "os/os.h"

#include <stdlib.h>

#ifdef _WIN32
#include <windows.h>
typedef HANDLE thread_handle;
#else
#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>
typedef pthread_t thread_handle;
#endif

/* All but `turn` belongs to the side whose turn it is. Whoever comes last frees it. */
enum { CALLERS_TURN, WORKERS_TURN, LEFT_BEHIND };

struct odbc_worker {
    _Atomic int turn;
    thread_handle thread;
    growing_text request; /* empty to close */
    odbc_reply reply;
    odbc_client client;
};

static void serve(odbc_worker *worker);

#ifdef _WIN32

static void sleep_during(_Atomic int *turn, int value, int64_t nanoseconds)
{
    WaitOnAddress((void *)turn, &value, sizeof value, (DWORD)(nanoseconds / MILLISECOND + 1));
}

static void wake(_Atomic int *turn)
{
    WakeByAddressAll((void *)turn);
}

static DWORD WINAPI enter_thread(void *worker)
{
    serve(worker);
    return 0;
}

static os_cause start_thread(odbc_worker *worker)
{
    worker->thread = CreateThread(NULL, 0, enter_thread, worker, 0, NULL);
    return worker->thread ? OS_OK : (os_cause)GetLastError();
}

static void let_go(thread_handle thread, bool ending)
{
    (void)ending;
    CloseHandle(thread);
}

#else

/* Unlike a condition variable, this needs no lock, and is no point at which to cancel a thread. */
static void sleep_during(_Atomic int *turn, int value, int64_t nanoseconds)
{
    struct timespec length = {nanoseconds / 1000000000, nanoseconds % 1000000000};
    syscall(SYS_futex, turn, FUTEX_WAIT_PRIVATE, value, &length, NULL, 0);
}

static void wake(_Atomic int *turn)
{
    syscall(SYS_futex, turn, FUTEX_WAKE_PRIVATE, INT32_MAX, NULL, NULL, 0);
}

static void *enter_thread(void *worker)
{
    serve(worker);
    return NULL;
}

static os_cause start_thread(odbc_worker *worker)
{
    pthread_attr_t attributes;
    sigset_t all, before;
    pthread_attr_init(&attributes);
    /* musl's default is too small for a driver and its TLS library. */
    pthread_attr_setstacksize(&attributes, 2 << 20);
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    os_cause cause = pthread_create(&worker->thread, &attributes, enter_thread, worker);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return cause;
}

/* A TLS library cleans up after a thread as it ends, which must not meet its clean-up at exit. */
static void let_go(thread_handle thread, bool ending)
{
    if (ending)
        pthread_join(thread, NULL);
    else
        pthread_detach(thread);
}

#endif

#define LONGEST_SLEEP (3600000 * MILLISECOND)

static void free_worker(odbc_worker *worker)
{
    text_free(&worker->request);
    reply_clear(&worker->reply);
    free(worker);
}

/* Gives false if the other side has changed the turn first. */
static bool end_workers_turn(odbc_worker *worker, int next)
{
    _Atomic int *turn = &worker->turn;
    int expected = WORKERS_TURN;
    bool ended = atomic_compare_exchange_strong(turn, &expected, next);
    wake(turn);
    return ended;
}

static void serve(odbc_worker *worker)
{
    for (bool first = true;; first = false) {
        while (worker->turn == CALLERS_TURN)
            sleep_during(&worker->turn, CALLERS_TURN, LONGEST_SLEEP);
        if (!worker->request.bytes || worker->turn == LEFT_BEHIND)
            break;
        (first ? client_connect : client_run)(&worker->client, worker->request.bytes,
                                              &worker->reply);
        text_free(&worker->request);
        if (!end_workers_turn(worker, CALLERS_TURN))
            break;
    }
    client_close(&worker->client);
    if (!end_workers_turn(worker, CALLERS_TURN))
        free_worker(worker);
}

idmint_status worker_start(odbc_worker **out, unsigned seconds, idmint_error *error)
{
    odbc_worker *worker = calloc(1, sizeof *worker);
    if (!worker)
        return fail_memory(error);
    worker->client.seconds = seconds;
    os_cause cause = start_thread(worker);
    if (cause != OS_OK) {
        free(worker);
        return fail_system(error, cause, "cannot start a thread for the ODBC store");
    }
    *out = worker;
    return IDMINT_OK;
}

/* Gives whether the turn came back in time. */
static bool lend_turn(odbc_worker *worker, int64_t deadline)
{
    thread_handle thread = worker->thread;
    worker->turn = WORKERS_TURN;
    wake(&worker->turn);
    while (worker->turn == WORKERS_TURN) {
        int64_t left = deadline - os_monotonic_nanoseconds();
        if (left > 0) {
            sleep_during(&worker->turn, WORKERS_TURN, left < LONGEST_SLEEP ? left : LONGEST_SLEEP);
        } else if (end_workers_turn(worker, LEFT_BEHIND)) {
            let_go(thread, false);
            return false;
        }
    }
    return true;
}

/* Every call of unixODBC takes a lock of the whole process, which a child would find held. */
static bool give_turn(odbc_worker *worker, int64_t deadline)
{
    bool holds = os_hold_forks(), came_back = lend_turn(worker, deadline);
    if (holds)
        os_allow_forks();
    return came_back;
}

bool worker_ask(odbc_worker *worker, const char *request, int64_t deadline, odbc_reply *reply)
{
    text_add(&worker->request, "%s", request);
    if (worker->request.spoilt) {
        text_free(&worker->request);
        *reply = (odbc_reply){.failed = true, .state = "HY001"};
        return true;
    }
    if (!give_turn(worker, deadline))
        return false;
    *reply = worker->reply;
    worker->reply = (odbc_reply){0};
    return true;
}

void worker_end(odbc_worker *worker, int64_t deadline)
{
    if (!give_turn(worker, deadline))
        return;
    let_go(worker->thread, true);
    free_worker(worker);
}
