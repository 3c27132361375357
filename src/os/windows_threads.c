/* Starting a thread. */
#include "os/windows.h"

static DWORD WINAPI run_task(void *context)
{
    const os_task *task = context;
    task->run(task->context);
    return 0;
}

os_cause os_start_task(os_task *task)
{
    HANDLE thread =
        CreateThread(NULL, 8 << 20, run_task, task, STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    return cause_unless(thread && CloseHandle(thread));
}
