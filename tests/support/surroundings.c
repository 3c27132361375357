/* Scratch directories and the environment, on each system. */
#include "support/test.h"

#include "os/os.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SCRATCH_SIZE = 96 };

#ifdef _WIN32

#include "os/windows.h"

static bool remove_entry(void *directory, const char *name);

static void remove_tree(const char *path)
{
    wide_path wide;
    os_list_directory(path, remove_entry, (void *)path);
    if (widen(path, &wide) == OS_OK && !RemoveDirectoryW(wide.text))
        DeleteFileW(wide.text);
}

static bool remove_entry(void *directory, const char *name)
{
    char path[OS_PATH_SIZE];
    snprintf(path, sizeof path, "%s\\%s", (char *)directory, name);
    if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
        remove_tree(path);
    return true;
}

static void make_scratch(char *path)
{
    unsigned long long number;
    assert_int_equal(os_entropy(&number, sizeof number), OS_OK);
    snprintf(path, SCRATCH_SIZE, "%s\\idmint-test-%llx", os_environment("TEMP"), number);
    assert_int_equal(os_make_directory(path), OS_OK);
}

void set_variable(const char *name, const char *value)
{
    wide_path wide_name, wide_value;
    MultiByteToWideChar(CP_UTF8, 0, name, -1, wide_name.text, OS_PATH_SIZE);
    MultiByteToWideChar(CP_UTF8, 0, value ? value : "", -1, wide_value.text, OS_PATH_SIZE);
    SetEnvironmentVariableW(wide_name.text, value ? wide_value.text : NULL);
}

#else

#include <ftw.h>

static int remove_entry(const char *path, const struct stat *found, int kind, struct FTW *walk)
{
    (void)found, (void)kind, (void)walk;
    return remove(path);
}

static void remove_tree(const char *path)
{
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static void make_scratch(char *path)
{
    snprintf(path, SCRATCH_SIZE, "/tmp/idmint-test-XXXXXX");
    assert_non_null(mkdtemp(path));
}

void set_variable(const char *name, const char *value)
{
    assert_int_equal(value ? setenv(name, value, 1) : unsetenv(name), 0);
}

#endif

static char scratch[256][SCRATCH_SIZE];
static size_t scratch_count;
static pid_t scratch_owner;

static void remove_scratch(void)
{
    for (size_t i = 0; i < scratch_count && getpid() == scratch_owner; i++)
        remove_tree(scratch[i]);
}

const char *scratch_directory(void)
{
    if (scratch_count == 0) {
        scratch_owner = getpid();
        atexit(remove_scratch);
    }
    assert_true(scratch_count < sizeof scratch / sizeof scratch[0]);
    char *path = scratch[scratch_count++];
    make_scratch(path);
    return path;
}

void use_scratch_state(void)
{
    set_variable("IDMINT_STATE", scratch_directory());
}
