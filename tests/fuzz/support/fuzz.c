#include "support/fuzz.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

idmint_error fuzz_error;

void violated(const char *condition, const char *file, int line)
{
    dprintf(STDERR_FILENO, "%s:%d: ERROR: not true: %s\nThe latest message: %s\n", file, line,
            condition, fuzz_error.message);
    abort();
}

idmint_status outcome(idmint_status status)
{
    if (status != IDMINT_OK)
        require(fuzz_error.status != IDMINT_OK && fuzz_error.message[0]);
    fuzz_error.status = IDMINT_OK;
    return status;
}

uint64_t take_number(fuzz_input *input, size_t bytes)
{
    uint64_t number = 0;
    for (size_t i = 0; i < bytes && input->size > 0; i++, input->size--)
        number |= (uint64_t)*input->data++ << 8 * i;
    return number;
}

char *take_line(fuzz_input *input)
{
    const uint8_t *end = memchr(input->data, '\n', input->size);
    size_t length = end ? (size_t)(end - input->data) : input->size;
    char *line = strndup((const char *)input->data, length);
    require(line);
    input->data += length + (end != NULL);
    input->size -= length + (end != NULL);
    return line;
}

bool same_instant(idmint_instant one, idmint_instant other)
{
    return one.seconds == other.seconds && one.nanoseconds == other.nanoseconds;
}

static char scratch[PATH_MAX];

static void remove_files(void)
{
    DIR *directory = opendir(scratch);
    require(directory);
    for (const struct dirent *entry; (entry = readdir(directory));)
        unlinkat(dirfd(directory), entry->d_name, 0);
    closedir(directory);
}

static void remove_scratch(void)
{
    remove_files();
    rmdir(scratch);
}

const char *empty_scratch(void)
{
    if (!*scratch) {
        const char *parent = getenv("TMPDIR");
        snprintf(scratch, sizeof scratch, "%s/idmint-fuzz-XXXXXX", parent ? parent : "/tmp");
        require(mkdtemp(scratch));
        atexit(remove_scratch);
    }
    remove_files();
    return scratch;
}

void write_file(const char *path, const void *contents, size_t size)
{
    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    require(file >= 0 && write(file, contents, size) == (ssize_t)size && close(file) == 0);
}

void silence_reports(void)
{
    static FILE *nowhere;
    if (!nowhere)
        stderr = nowhere = fopen("/dev/null", "w");
    require(nowhere);
}

void check_and_free_list(bool of_claims, char (*names)[IDMINT_NAME_SIZE], claim_record *claims,
                         size_t count)
{
    for (size_t i = 0; i < count; i++)
        require(of_claims ? memchr(claims[i].hostname, 0, sizeof claims[i].hostname)
                          : memchr(names[i], 0, sizeof names[i]));
    free(names);
    free(claims);
}
