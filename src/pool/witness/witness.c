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
/* A restart costs at most this share of what a pool has left. There may be one each day. */
enum { SHARE = 256 };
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
    witness->needs_ceiling = connection->is_borrowed && !connection->in_memory;
    witness->boot = os_boot_id();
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

static testimony testimony_of(pool_witness *witness, witness_ceiling *ceiling)
{
    return (testimony){witness->pool->lineage, &witness->base.seen, &witness->ranges, witness->boot,
                       ceiling};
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
        witness_memory_exchange(testimony_of(witness, NULL));
    for (int i = 0; i < WITNESS_PLACES; i++) {
        os_file file;
        const char *path = witness->places[i].path;
        if (path && os_open(path, OS_READ, &file) == OS_OK) {
            witness_file_read(file, testimony_of(witness, &(witness_ceiling){0}));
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

/* What is to be written, besides what the witness has seen. */
typedef struct {
    const pool_record *record; /* may be NULL */
    witness_ceiling need;      /* of a draw that must outlast a power cut, if it has steps */
    uint64_t room;
    bool is_last; /* no draw is to follow under the ceiling */
} witness_entry;

static bool sync_place(witness_place *place)
{
    if (!place->ceiling.has_lasting_name) {
        char directory[OS_PATH_SIZE];
        size_t length = larger(os_parent_length(place->path, strlen(place->path)), 1);
        snprintf(directory, sizeof directory, "%.*s", (int)length, place->path);
        place->ceiling.has_lasting_name = os_sync_directory(directory) == OS_OK;
    }
    return os_sync_file(place->file) == OS_OK;
}

static void write_locked(pool_witness *witness, witness_place *place, const witness_entry *entry)
{
    witness_ceiling *ceiling = &place->ceiling;
    testimony known = testimony_of(witness, ceiling);
    if (!(place->may_write = witness_file_read(place->file, known)))
        return;
    if (entry->record)
        note_ranges(&witness->ranges, entry->record);
    /* Whoever has taken a later step may be drawing under the ceiling, with no lock. */
    bool may_move = witness->has_scopes || witness->base.seen.steps == witness->own_steps;
    if (!may_move && !entry->record && entry->is_last)
        return; /* closing has no news */
    bool is_short = entry->need.steps && !ceiling_covers(ceiling, &entry->need);
    if (may_move && is_short)
        ceiling_raise(ceiling, &entry->need, entry->room);
    else if (may_move && entry->is_last)
        *ceiling = (witness_ceiling){witness->boot, .has_lasting_name = ceiling->has_lasting_name};
    witness_file_write(place->file, known);
    if (is_short && (ceiling->is_synced = sync_place(place)))
        witness_file_write(place->file, known);
}

/* A holder of the lock that has been stopped must not stop others, so the wait has an end. */
static void lock_and_write(pool_witness *witness, witness_place *place, const witness_entry *entry)
{
    int64_t deadline = os_monotonic_nanoseconds() + LONGEST_WAIT;
    while (os_try_file_lock(place->file, LOCKED_BYTE) == OS_LOCK_BUSY &&
           back_off(deadline, MILLISECOND / 10))
        continue;
    write_locked(witness, place, entry);
    os_drop_file_lock(place->file, LOCKED_BYTE);
}

static bool write_place(pool_witness *witness, int which, const witness_entry *entry)
{
    witness_place *place = &witness->places[which];
    /* The host's transaction keeps other writers out, but for one that is late with its note. */
    if (place->is_open && (!entry->need.steps || ceiling_covers(&place->ceiling, &entry->need))) {
        if (place->may_write && !witness->has_scopes)
            witness_file_write(place->file, testimony_of(witness, &place->ceiling));
        return place->may_write;
    }
    if (!place->is_open && !(place->is_open = open_to_write(place, which == IN_STATE_DIRECTORY)))
        return false;
    lock_and_write(witness, place, entry);
    return place->may_write;
}

/* One place is enough for a ceiling, and for a transaction until it ends. */
static void write_places(pool_witness *witness, witness_entry entry, bool is_in_transaction)
{
    if (witness->is_in_memory)
        witness_memory_exchange(testimony_of(witness, NULL));
    bool is_noted = write_place(witness, BESIDE_STORE, &entry);
    if (is_noted)
        entry.need.steps = 0;
    if (!is_noted || !is_in_transaction)
        write_place(witness, IN_STATE_DIRECTORY, &entry);
    if (!is_in_transaction)
        close_files(witness);
}

static witness_ceiling need_of(const pool_witness *witness, uint64_t steps)
{
    const pool_progress *seen = &witness->base.seen;
    return (witness_ceiling){.boot = witness->boot,
                             .steps = witness->needs_ceiling ? steps : 0,
                             .committed = witness->has_scopes ? steps : 0,
                             .shape = seen->setbacks + seen->last_resort + witness->ranges.count,
                             .period = ceiling_period()};
}

idmint_status witness_note(pool_witness *witness, progress_report *report, const reservation *taken,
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
    witness->own_steps = news->steps;
    witness->has_scopes = record->has_scopes;
    idmint_status status = progress_merge(&witness->base.seen, news, error);
    note_ranges(&witness->ranges, record);
    witness_entry entry = {record, .room = UINT64_MAX, .is_last = !witness->needs_ceiling};
    /* A scope's value is issued when it commits, and any other at once. */
    if (record->has_scopes) {
        entry.need = need_of(witness, news->committed);
    } else if (taken && witness->needs_ceiling) {
        entry.need = need_of(witness, news->steps);
        entry.room = taken->remaining / SHARE;
        if (news->recent.total == 0) {
            entry.need.fresh = taken->indices.items[0];
            entry.room = smaller(entry.room, record_size(record) - run_end(entry.need.fresh));
        } else if (news->last_resort < news->reused) {
            entry.need.reused = news->reused;
        }
    }
    progress_free(news);
    write_places(witness, entry, report->transaction);
    return status;
}

void witness_settle(pool_witness *witness, bool committed)
{
    pending_steps ended = witness->pending;
    if (!ended.steps)
        return;
    pool_progress *seen = &witness->base.seen;
    if (committed) {
        seen->committed = larger(seen->committed, ended.steps);
        seen->setbacks = larger(seen->setbacks, ended.setbacks);
    }
    witness->pending = (pending_steps){0};
    close_files(witness);
    if (witness->has_scopes && committed) {
        witness_entry entry = {.need = need_of(witness, ended.steps), .room = UINT64_MAX};
        write_places(witness, entry, false);
        return;
    }
    /* The file beside the store is left alone: its next writer may be at work, with no lock. */
    if (witness->is_in_memory)
        witness_memory_exchange(testimony_of(witness, NULL));
    write_place(witness, IN_STATE_DIRECTORY, &(witness_entry){0});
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
        /* So that an ordinary restart costs nothing. */
        witness_place *place = &witness->places[i];
        if (place->ceiling.steps && os_open(place->path, OS_READ_WRITE, &place->file) == OS_OK) {
            lock_and_write(witness, place, &(witness_entry){.is_last = true});
            os_close(place->file);
        }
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
