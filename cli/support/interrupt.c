#include "support/interrupt.h"

#include "support/command.h"
#include "support/progress.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

static volatile sig_atomic_t caught;
static int unwritable;

/* A flag alone could be set just after it is read, and leave a write waiting for ever. */
static void break_output(int number)
{
    int saved = errno;
    caught = number;
    dup2(unwritable, STDOUT_FILENO);
    errno = saved;
}

int defer_interrupts(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    unwritable = open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (unwritable < 0)
        return report_failure("cannot open /dev/null: %s", strerror(errno));
    for (size_t i = 0; i < sizeof numbers / sizeof numbers[0]; i++) {
        struct sigaction before, action = {.sa_handler = break_output, .sa_flags = SA_RESTART};
        /* One that is ignored, as under nohup, stays so. */
        if (sigaction(numbers[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(numbers[i], &action, NULL);
    }
    return EXIT_DONE;
}

void deliver_interrupt(void)
{
    if (!caught)
        return;
    progress_clear();
    signal(caught, SIG_DFL);
    raise(caught);
}
