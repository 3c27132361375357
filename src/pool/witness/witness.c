#include "pool/witness/witness.h"

#include "base/array.h"
#include "base/bytes.h"
#include "id/state/choice.h"
#include "pool/record.h"
#include "pool/witness/memory.h"
#include "store/backoff.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NAME_START "witness-"
/* A state directory that has the most loses those that were used longest ago. */
enum { WITNESSES_KEPT = MOST_WITNESSES * 3 / 4 };
/* Past all that a file holds, since a lock on Windows keeps readers out. */
enum { LOCKED_BYTE = 1 << 30 };
#define LONGEST_WAIT (250 * MILLISECOND)

static char *joined(const char *first, const char *second, const char *third)
{
    char *text = malloc(strlen(first) + strlen(second) + strlen(third) + 1);
    if (text)
        put_text(put_text(put_text(text, first), second), third);
    return text;
}

static char *path_beside(const store_connection *connection, const char *name)
{
    return connection->file ? joined(connection->file, "-idmint-", name) : NULL;
}

static void find_places(pool_witness *witness, const store_connection *connection)
{
    witness->has_places = true;
    witness->is_in_memory = connection->in_memory;
    state_directory directory;
    if (!connection->in_memory && choose_any_directory(&directory)) {
        char name[STATE_NAME_SIZE];
        snprintf(name, sizeof name, NAME_START "%016" PRIx64, witness->pool->lineage);
        witness->places[IN_STATE_DIRECTORY] =
            (witness_place){.path = joined(path_in(&directory, name).text, "", ""),
                            .model = joined(directory.path, "", "")};
    }
    if (connection->file)
        witness->places[BESIDE_STORE] =
            (witness_place){.path = path_beside(connection, witness->pool->name),
                            .model = joined(connection->file, "", "")};
}

typedef struct {
    int64_t modified;
    char name[sizeof NAME_START + 16];
} listed_witness;

typedef struct {
    listed_witness *items;
    size_t count;
} witness_list;

static bool list_witness(void *context, const char *name)
{
    if (strncmp(name, NAME_START, strlen(NAME_START)) != 0 ||
        strlen(name) != sizeof NAME_START + 15)
        return true;
    listed_witness *added = list_append((witness_list *)context);
    if (added)
        put_text(added->name, name);
    return added;
}

static int latest_first(const void *one, const void *other)
{
    int64_t left = ((const listed_witness *)one)->modified;
    int64_t right = ((const listed_witness *)other)->modified;
    return (left < right) - (left > right);
}

static void make_room_in(const char *path)
{
    witness_list found = {0};
    os_list_directory(path, list_witness, &found);
    if (found.count >= MOST_WITNESSES) {
        state_directory directory;
        put_text(directory.path, path);
        for (size_t i = 0; i < found.count; i++) {
            os_file_facts facts = {0};
            os_examine(path_in(&directory, found.items[i].name).text, &facts);
            found.items[i].modified = facts.modified;
        }
        qsort(found.items, found.count, sizeof *found.items, latest_first);
        for (size_t i = WITNESSES_KEPT; i < found.count; i++)
            os_remove(path_in(&directory, found.items[i].name).text);
    }
    free(found.items);
}

static bool open_to_write(witness_place *place, bool is_in_state_directory)
{
    if (!place->path || !place->model)
        return false;
    os_cause cause = os_open(place->path, OS_READ_WRITE, &place->file);
    if (!os_is_missing(cause))
        return cause == OS_OK;
    if (is_in_state_directory)
        make_room_in(place->model);
    if (os_open_lock_file(place->path, place->model, true, &place->file) != OS_OK)
        return false;
    os_close(place->file);
    return os_open(place->path, OS_READ_WRITE, &place->file) == OS_OK;
}

static void close_files(pool_witness *witness)
{
    for (int i = 0; i < WITNESS_PLACES; i++) {
        if (witness->places[i].is_open)
            os_close(witness->places[i].file);
        witness->places[i].is_open = false;
    }
}

static testimony testimony_of(pool_witness *witness)
{
    return (testimony){witness->pool->lineage, &witness->base.seen, &witness->ranges};
}

/* It takes no lock. A file that is being written fails its checksum, and its writer has just found
 * the store in order. */
static void refresh(store_witness *base, const store_connection *connection, uint64_t steps,
                    uint64_t transaction)
{
    pool_witness *witness = (pool_witness *)base;
    /* Within the transaction that took the latest step, nobody else can have drawn. */
    if (transaction && transaction == base->transaction && steps == base->seen.steps)
        return;
    if (!witness->has_places)
        find_places(witness, connection);
    close_files(witness);
    if (witness->is_in_memory)
        witness_memory_exchange(testimony_of(witness));
    for (int i = 0; i < WITNESS_PLACES; i++) {
        os_file file;
        const char *path = witness->places[i].path;
        if (path && os_open(path, OS_READ, &file) == OS_OK) {
            witness_file_read(file, testimony_of(witness));
            os_close(file);
        }
    }
}

store_witness *witness_for(pool_witness *witness, const pool_reference *pool)
{
    witness->base.refresh = refresh;
    witness->pool = pool;
    return &witness->base;
}

static bool agree_on_ranges(const witnessed_ranges *seen, const pool_record *record)
{
    return memcmp(seen->items, record->ranges,
                  smaller(seen->count, record->range_count) * sizeof *seen->items) == 0;
}

static void note_ranges(witnessed_ranges *seen, const pool_record *record)
{
    if (record->range_count > seen->count || !agree_on_ranges(seen, record)) {
        seen->count = record->range_count;
        memcpy(seen->items, record->ranges, seen->count * sizeof *seen->items);
    }
}

/* A holder of the lock that has been stopped must not stop others, so the wait has an end. */
static bool write_place(pool_witness *witness, int which, const pool_record *record)
{
    witness_place *place = &witness->places[which];
    bool is_locked = false;
    if (!place->is_open) {
        if (!(place->is_open = open_to_write(place, which == IN_STATE_DIRECTORY)))
            return false;
        int64_t deadline = os_monotonic_nanoseconds() + LONGEST_WAIT;
        while (os_try_file_lock(place->file, LOCKED_BYTE) == OS_LOCK_BUSY &&
               back_off(deadline, MILLISECOND / 10))
            continue;
        is_locked = true;
        place->may_write = witness_file_read(place->file, testimony_of(witness));
        if (record)
            note_ranges(&witness->ranges, record);
    }
    if (place->may_write)
        witness_file_write(place->file, testimony_of(witness));
    if (is_locked)
        os_drop_file_lock(place->file, LOCKED_BYTE);
    return place->may_write;
}

idmint_status witness_note(pool_witness *witness, progress_report *report,
                           const pool_record *record, idmint_error *error)
{
    pool_progress *news = &report->progress;
    if (news->steps == 0)
        return IDMINT_OK;
    witness->pending = (pending_steps){0};
    if (report->transaction) {
        witness->pending = (pending_steps){news->steps, news->setbacks};
        news->setbacks = 0;
    } else {
        news->committed = news->steps;
    }
    witness->base.transaction = report->transaction;
    idmint_status status = progress_merge(&witness->base.seen, news, error);
    progress_free(news);
    note_ranges(&witness->ranges, record);
    /* Within a transaction one place is enough, and the other follows when that ends. */
    bool is_noted = write_place(witness, BESIDE_STORE, record);
    if (witness->is_in_memory)
        witness_memory_exchange(testimony_of(witness));
    else if (!is_noted || !witness->base.transaction)
        write_place(witness, IN_STATE_DIRECTORY, record);
    if (!witness->base.transaction)
        close_files(witness);
    return status;
}

/* The file beside the store is left alone: its next writer may be at work already, with no lock. */
void witness_settle(pool_witness *witness, bool committed)
{
    if (!witness->pending.steps)
        return;
    pool_progress *seen = &witness->base.seen;
    if (committed) {
        seen->committed = larger(seen->committed, witness->pending.steps);
        seen->setbacks = larger(seen->setbacks, witness->pending.setbacks);
    }
    witness->pending = (pending_steps){0};
    close_files(witness);
    if (witness->is_in_memory)
        witness_memory_exchange(testimony_of(witness));
    write_place(witness, IN_STATE_DIRECTORY, NULL);
    close_files(witness);
}

bool witness_lost_range(const pool_witness *witness, const pool_record *record, idmint_range *out)
{
    const witnessed_ranges *seen = &witness->ranges;
    uint64_t size = record_size(record);
    if (seen->count <= record->range_count || !agree_on_ranges(seen, record) ||
        !runs_overlap(&witness->base.seen.reached, (index_run){size, UINT64_MAX - size}))
        return false;
    *out = seen->items[record->range_count];
    return true;
}

void witness_close(pool_witness *witness)
{
    witness_settle(witness, false);
    close_files(witness);
    for (int i = 0; i < WITNESS_PLACES; i++) {
        free(witness->places[i].path);
        free(witness->places[i].model);
    }
    progress_free(&witness->base.seen);
}

void witness_remove(const store_connection *connection, const char *name)
{
    char *path = path_beside(connection, name);
    if (path)
        os_remove(path);
    free(path);
}
