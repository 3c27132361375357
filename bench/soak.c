/* Four processes make short IDs, singly and in batches. Each one's must ascend, so merging the four
 * streams finds every repeat in constant memory. */
#include "support/measure.h"

#include <endian.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAKERS = 4, ID_LENGTH = 16, CHUNK = 4096, SINGLES = 512 };

typedef unsigned __int128 id_number;
#define NO_MORE (~(id_number)0)

typedef struct {
    FILE *pipe;
    uint64_t ids[CHUNK][2];
    size_t count, next;
    id_number head;
} stream;

/* For the control, whose makers must meet in the same slots however they are scheduled. */
static idmint_instant stopped_clock(void *context)
{
    (void)context;
    return (idmint_instant){1800000000, 0};
}

static _Noreturn void make_ids(int pipe, size_t count, bool shared)
{
    static char ids[CHUNK * ID_LENGTH + 1];
    idmint_generator_options options =
        IDMINT_GENERATOR_OPTIONS(.layout = "16", .private_mark = !shared,
                                 .clock = shared ? NULL : stopped_clock);
    idmint_generator *generator;
    require(idmint_generator_open(&generator, &options, &bench_error));
    FILE *out = fdopen(pipe, "w");
    while (out && count > 0) {
        size_t chunk = count < CHUNK ? count : CHUNK;
        for (size_t done = 0, step; done < chunk; done += step) {
            char *next = ids + done * ID_LENGTH;
            step = done < SINGLES ? 1 : 1 + (done * 31 + count) % (chunk - done);
            require(step == 1
                        ? idmint_new(generator, next, ID_LENGTH + 1, &bench_error)
                        : idmint_new_many(generator, next, step * ID_LENGTH, step, &bench_error));
        }
        if (fwrite(ids, ID_LENGTH, chunk, out) != chunk)
            _exit(1);
        count -= chunk;
    }
    _exit(!out || fclose(out) != 0);
}

static void advance(stream *from)
{
    if (from->next == from->count) {
        from->count = fread(from->ids, ID_LENGTH, CHUNK, from->pipe);
        from->next = 0;
    }
    id_number last = from->head;
    const uint64_t *id = from->ids[from->next++];
    from->head = from->count ? (id_number)be64toh(id[0]) << 64 | be64toh(id[1]) : NO_MORE;
    if (from->head <= last)
        errx(1, "the IDs of one process did not ascend");
}

static void start_maker(stream *from, size_t count, bool shared)
{
    int ends[2];
    pid_t child = pipe(ends) == 0 ? fork() : -1;
    if (child < 0)
        err(1, "cannot start a process");
    if (child == 0)
        make_ids(ends[1], count, shared);
    close(ends[1]);
    *from = (stream){.pipe = fdopen(ends[0], "r")};
    if (!from->pipe)
        err(1, "cannot read from a process");
}

static size_t count_repeats(size_t each, bool shared)
{
    static stream streams[MAKERS];
    double start = seconds_now();
    for (int i = 0; i < MAKERS; i++)
        start_maker(&streams[i], each, shared);
    for (int i = 0; i < MAKERS; i++)
        advance(&streams[i]);
    size_t seen = 0, repeats = 0;
    for (id_number last = 0;; seen++) {
        stream *least = streams;
        for (int i = 1; i < MAKERS; i++)
            least = streams[i].head < least->head ? &streams[i] : least;
        if (least->head == NO_MORE)
            break;
        repeats += least->head == last;
        last = least->head;
        advance(least);
    }
    for (int i = 0, status; i < MAKERS; i++)
        if (fclose(streams[i].pipe) != 0 || wait(&status) < 0 || status != 0)
            errx(1, "a process failed");
    if (seen != each * MAKERS)
        errx(1, "%zu IDs arrived, not %zu", seen, each * MAKERS);
    printf("  %-44s %zu repeats in %zu IDs, %.1f s\n",
           shared ? "one state directory" : "as a control, a mark each, a stopped clock", repeats,
           seen, seconds_now() - start);
    return repeats;
}

int main(int argc, char **argv)
{
    bench_start(argc, argv, "A soak of four processes");
    if (count_repeats(scaled(25000000), false) == 0)
        errx(1, "the control had no repeat, so the check proves nothing");
    return count_repeats(scaled(250000000), true) != 0;
}
