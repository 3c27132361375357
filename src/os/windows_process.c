/* Causes, clocks, secrets, generations and threads. */
#include "os/windows.h"

#include <ntsecapi.h>
#include <stdio.h>
#include <string.h>

/* Older MinGW lacks these. */
#ifndef CREATE_WAITABLE_TIMER_HIGH_RESOLUTION
#define CREATE_WAITABLE_TIMER_HIGH_RESOLUTION 2
#endif
#ifndef ERROR_DISK_QUOTA_EXCEEDED
#define ERROR_DISK_QUOTA_EXCEEDED 1295
#endif

bool os_is_missing(os_cause cause)
{
    return cause == ERROR_FILE_NOT_FOUND || cause == ERROR_PATH_NOT_FOUND;
}

bool os_is_transient(os_cause cause)
{
    static const os_cause causes[] = {ERROR_DISK_FULL,           ERROR_HANDLE_DISK_FULL,
                                      ERROR_DISK_QUOTA_EXCEEDED, ERROR_NOT_ENOUGH_MEMORY,
                                      ERROR_OUTOFMEMORY,         ERROR_COMMITMENT_LIMIT,
                                      ERROR_NOT_ENOUGH_QUOTA,    ERROR_NO_SYSTEM_RESOURCES,
                                      ERROR_TOO_MANY_OPEN_FILES, ERROR_SHARING_VIOLATION,
                                      ERROR_LOCK_VIOLATION,      ERROR_DELETE_PENDING,
                                      ERROR_IO_DEVICE,           ERROR_CRC,
                                      ERROR_OPERATION_ABORTED};
    for (size_t i = 0; i < ARRAYSIZE(causes); i++)
        if (cause == causes[i])
            return true;
    return false;
}

void os_describe(os_cause cause, char *out, size_t size)
{
    wchar_t wide[256];
    DWORD length = FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS |
                                      FORMAT_MESSAGE_MAX_WIDTH_MASK,
                                  NULL, (DWORD)cause, 0, wide, ARRAYSIZE(wide), NULL);
    while (length > 0 && wcschr(L" .\r\n", wide[length - 1]))
        wide[--length] = L'\0';
    /* A text that is too long loses whole characters. */
    while (length > 0 && to_utf8(wide, out, size) != OS_OK)
        wide[--length] = L'\0';
    if (length == 0)
        snprintf(out, size, "Windows error %d", cause);
}

/* Windows counts tenths of a microsecond from the year 1601. */
static void convert_time(FILETIME time, idmint_instant *out)
{
    uint64_t count = (uint64_t)time.dwHighDateTime << 32 | time.dwLowDateTime;
    out->seconds = (int64_t)(count / 10000000) - INT64_C(11644473600);
    out->nanoseconds = (int64_t)(count % 10000000 * 100);
}

void os_read_clock(idmint_instant *out)
{
    FILETIME now;
    GetSystemTimePreciseAsFileTime(&now);
    convert_time(now, out);
}

void os_read_coarse_clock(idmint_instant *out)
{
    FILETIME now;
    GetSystemTimeAsFileTime(&now);
    convert_time(now, out);
}

int64_t os_seconds(void)
{
    idmint_instant now;
    os_read_coarse_clock(&now);
    return now.seconds;
}

uint64_t os_process_id(void)
{
    return GetCurrentProcessId();
}

int64_t os_monotonic_nanoseconds(void)
{
    LARGE_INTEGER count, rate;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&rate);
    return count.QuadPart / rate.QuadPart * 1000000000 +
           count.QuadPart % rate.QuadPart * 1000000000 / rate.QuadPart;
}

void os_sleep(int64_t nanoseconds)
{
    /* Sleep alone takes up to 16 ms longer, which is more than a whole turn in a store's queue. */
    HANDLE timer =
        CreateWaitableTimerExW(NULL, NULL, CREATE_WAITABLE_TIMER_HIGH_RESOLUTION, TIMER_ALL_ACCESS);
    LARGE_INTEGER from_now = {.QuadPart = -(nanoseconds / 100 + 1)};
    if (timer && SetWaitableTimer(timer, &from_now, 0, NULL, NULL, FALSE))
        WaitForSingleObject(timer, INFINITE);
    else
        Sleep((DWORD)(nanoseconds / MILLISECOND + 1));
    if (timer)
        CloseHandle(timer);
}

os_cause os_entropy(void *out, size_t size)
{
    return cause_unless(size <= ULONG_MAX && RtlGenRandom(out, (ULONG)size));
}

void os_wipe(void *memory, size_t size)
{
    SecureZeroMemory(memory, size);
}

/* Windows has neither forks nor cancelling. */
_Atomic uint64_t os_settled_generation = 1;

uint64_t os_generation(void)
{
    return os_settled_generation;
}

void os_new_generation(void)
{
    os_settled_generation++;
}

bool os_hold_forks(void)
{
    return true;
}

void os_allow_forks(void)
{
}

void os_allow_cancelling(void)
{
}

bool os_lock(os_mutex *mutex)
{
    AcquireSRWLockExclusive((SRWLOCK *)mutex->native);
    return true;
}

void os_unlock(os_mutex *mutex)
{
    ReleaseSRWLockExclusive((SRWLOCK *)mutex->native);
}
