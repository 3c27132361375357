#include "layouts.h"

#include "host_code.h"
#include "id/generator/open.h"
#include "mark_count.h"

#include <access/xlog.h>
#include <miscadmin.h>
#include <storage/fd.h>
#include <utils/builtins.h>
#include <utils/memutils.h>

enum { MOST_OPEN = 8, LONGEST_NAME = 1024, MOST_MARKS = 64 };

typedef struct {
    char *name;
    size_t name_length;
    idmint_layout *layout;
    idmint_generator *generator; /* NULL until an ID is made */
    TimeLineID timeline;         /* of the generator; 0 on a standby */
} open_layout;

/* A ring: the next layout to be opened takes the place of the oldest. */
static open_layout open_layouts[MOST_OPEN];
static size_t oldest;

static void close_generator(open_layout *entry)
{
    idmint_generator_close(entry->generator);
    entry->generator = NULL;
}

static open_layout *add_layout(const char *name, size_t length)
{
    if (length > LONGEST_NAME)
        ereport(
            ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
            errmsg("a layout has at most %d characters, and this has %zu", LONGEST_NAME, length));
    open_layout *entry = &open_layouts[oldest];
    close_generator(entry);
    idmint_layout_close(entry->layout);
    entry->layout = NULL;
    if (!entry->name)
        entry->name = MemoryContextAlloc(TopMemoryContext, LONGEST_NAME + 1);
    memcpy(entry->name, name, length);
    entry->name[length] = '\0';
    entry->name_length = length;

    idmint_error error;
    require(idmint_layout_open(&entry->layout, entry->name, &error), &error);
    oldest = (oldest + 1) % MOST_OPEN;
    return entry;
}

static open_layout *find_layout(const text *name)
{
    size_t length = VARSIZE_ANY_EXHDR(name);
    for (open_layout *entry = open_layouts; entry < open_layouts + MOST_OPEN; entry++)
        if (entry->layout && entry->name_length == length &&
            memcmp(entry->name, VARDATA_ANY(name), length) == 0)
            return entry;
    return add_layout(VARDATA_ANY(name), length);
}

const idmint_layout *layout_named(const text *name)
{
    return find_layout(name)->layout;
}

/* Made here, so that it has the access mode that the server gives to its own folders. */
char *state_directory(void)
{
    char *directory = psprintf("%s/idmint", DataDir);
    if (MakePGDirectory(directory) == 0)
        fsync_fname(DataDir, true);
    else if (errno != EEXIST)
        ereport(ERROR, errcode_for_file_access(),
                errmsg("could not create directory \"%s\": %m", directory));
    return directory;
}

/* Any role can name layouts, and a mark is never removed. The presets are exempt, so that no role
 * can use up the room that others need for them. */
static void require_room_for_mark(const open_layout *entry, const char *directory)
{
    if (!strchr(entry->name, '=') || superuser())
        return;
    mark_count marks;
    idmint_error error;
    require(count_marks(directory, entry->layout, &marks, &error), &error);
    if (!marks.has_own && marks.all >= MOST_MARKS)
        ereport(
            ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
            errmsg("layout '%s' needs a new mark file, and the server has reached its limit of %d",
                   entry->name, MOST_MARKS),
            errhint("A superuser can add the file by making one ID of this layout."));
}

static void open_generator(open_layout *entry)
{
    require_known_version();
    idmint_generator_options options =
        IDMINT_GENERATOR_OPTIONS(.layout = entry->name,
                                 .host_code = host_code_for(entry->layout, entry->name),
                                 .state_directory = state_directory());
    require_room_for_mark(entry, options.state_directory);
    idmint_error error;
    require(generator_open_as(&entry->generator, &options, server_name(entry->timeline), &error),
            &error);
}

idmint_generator *generator_for(const text *name)
{
    open_layout *entry = find_layout(name);
    TimeLineID timeline = RecoveryInProgress() ? 0 : GetWALInsertionTimeLine();
    if (!entry->generator || entry->timeline != timeline) {
        close_generator(entry);
        entry->timeline = timeline;
        open_generator(entry);
    }
    return entry->generator;
}

void close_generators(void)
{
    for (size_t i = 0; i < MOST_OPEN; i++)
        close_generator(&open_layouts[i]);
}
