#include "support/output.h"

#include "support/command.h"
#include "support/progress.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int write_error;

bool output_failed(void)
{
    if (!write_error && ferror(stdout))
        write_error = errno ? errno : EIO;
    return write_error != 0;
}

int output_make_private(void)
{
    struct stat file;
    if (fstat(STDOUT_FILENO, &file) == 0 &&
        (!S_ISREG(file.st_mode) || !(file.st_mode & (S_IRWXG | S_IRWXO)) ||
         fchmod(STDOUT_FILENO, file.st_mode & S_IRWXU) == 0))
        return EXIT_DONE;
    return report_failure("cannot keep other users from reading the output file: %s; give it mode "
                          "600 first, or write to a pipe",
                          strerror(errno));
}

size_t output_write(const void *data, size_t size)
{
    fflush(stdout);
    size_t done = 0;
    while (done < size && !output_failed()) {
        ssize_t written = write(STDOUT_FILENO, (const char *)data + done, size - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno != EINTR)
            write_error = errno;
    }
    return done;
}

void output_json(json_t *object)
{
    if (json_dumpf(object, stdout, JSON_COMPACT) != 0 && !output_failed())
        write_error = ENOMEM;
    putchar('\n');
    json_decref(object);
}

int output_finish(int status)
{
    progress_clear();
    fflush(stdout);
    if (!output_failed())
        return status;
    /* A reader such as head has left on purpose, and needs no message. */
    if (write_error != EPIPE)
        report_note("cannot write to standard output: %s", strerror(write_error));
    return EXIT_FAILED;
}
