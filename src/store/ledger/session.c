#include "store/ledger/session.h"

#include "base/bytes.h"
#include "base/error.h"
#include "base/random.h"
#include "store/ledger/scope.h"

#include <inttypes.h>
#include <string.h>

enum {
    HEAD_WORDS = LEDGER_HEAD_SIZE / sizeof(uint64_t),
    OLD_HEAD_WORDS = LEDGER_OLD_HEAD_SIZE / sizeof(uint64_t),
    FIRST_TEXT_WORD = offsetof(pool_head, reference) / sizeof(uint64_t),
    END_OF_TEXT_WORDS = offsetof(pool_head, revision) / sizeof(uint64_t),
};
_Static_assert(sizeof(pool_head) == LEDGER_HEAD_SIZE, "the head is stored as it is laid out");
_Static_assert(offsetof(pool_head, dropped) == LEDGER_DROPPED_AT, "stores look there");

static uint64_t mix(uint64_t sum, uint64_t word)
{
    sum = (sum ^ word) * UINT64_C(0x9E3779B97F4A7C15);
    return sum << 32 | sum >> 32;
}

/* Each step is one-to-one, so a change within any one word always shows. The four lanes let the
 * multiplications overlap. */
uint64_t checksum_of(uint64_t seed, const uint64_t *words, size_t count)
{
    uint64_t first = seed + count, second = 1, third = 2, fourth = 3;
    for (; count >= 4; words += 4, count -= 4) {
        first = mix(first, words[0]);
        second = mix(second, words[1]);
        third = mix(third, words[2]);
        fourth = mix(fourth, words[3]);
    }
    for (size_t i = 0; i < count; i++)
        first = mix(first, words[i]);
    return mix(mix(mix(first, second), third), fourth);
}

uint64_t ledger_place(uint64_t place, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        place = mix(place, ((const uint8_t *)bytes)[i] + 1u);
    return place > PLACE_OF_A_DUMP ? place : PLACE_OF_A_DUMP + 1;
}

/* Turns words of the head to or from little-endian; on most processors this is no code at all. */
static void turn_words(session *current, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++)
        current->head_words[i] = little_endian64(current->head_words[i]);
}

/* Versions 1 and 2 have one run of fresh indices, and no home on record. */
static void complete_old_head(session *current)
{
    pool_head *head = &current->head;
    memset(&head->features, 0, sizeof *head - offsetof(pool_head, features));
    memcpy(&head->lineage, head->reference.identity, sizeof head->lineage);
    head->lineage = little_endian64(head->lineage);
    head->record_has_format = head->version == 2;
    head->run_end = head->size;
    head->version = LEDGER_VERSION;
}

/* Gives whether the checksum is right. The name and identity are turned only for its sake. */
static bool unpack_head(session *current)
{
    turn_words(current, 0, HEAD_WORDS);
    bool is_old = current->head.version < LEDGER_VERSION;
    size_t words = is_old ? OLD_HEAD_WORDS : HEAD_WORDS;
    bool sound = current->stored.size == words * sizeof(uint64_t) &&
                 current->head_words[words - 1] == checksum_of(0, current->head_words, words - 1);
    turn_words(current, FIRST_TEXT_WORD, END_OF_TEXT_WORDS);
    if (is_old)
        complete_old_head(current);
    return sound;
}

static void pack_head(session *current)
{
    turn_words(current, FIRST_TEXT_WORD, END_OF_TEXT_WORDS);
    current->head.checksum = checksum_of(0, current->head_words, HEAD_WORDS - 1);
    turn_words(current, 0, HEAD_WORDS);
    current->stored.size = LEDGER_HEAD_SIZE;
}

store_home ledger_recorded_home(const stored_head *head)
{
    store_home home = {0};
    if (head->size == LEDGER_HEAD_SIZE)
        memcpy(&home, head->bytes + offsetof(pool_head, home), sizeof home);
    return (store_home){little_endian64(home.place), little_endian64(home.age)};
}

idmint_status ledger_no_pool(const ledger_store *ledger, const char *name, idmint_error *error)
{
    return fail(error, IDMINT_NOT_FOUND, "there is no pool '%s' in %s", name, ledger->label);
}

static idmint_status report_damage(session *current, const char *name, const char *part)
{
    return fail(current->error, IDMINT_DAMAGED,
                "%s of pool '%s' in %s is damaged; restore a backup", part, name,
                current->ledger->label);
}

idmint_status session_damaged(session *current, const char *part)
{
    return report_damage(current, current->head.reference.name, part);
}

bool head_adds_up(const pool_head *head, bool has_waiting)
{
    const page_set *sets[] = {&head->excluded, &head->outside, &head->returned, &head->deferred,
                              &head->released};
    for (size_t i = 0; i < sizeof sets / sizeof sets[0]; i++)
        if ((sets[i]->page == 0) != (sets[i]->total == 0))
            return false;
    uint64_t reached = head->size - head->fresh;
    return head->size <= INT64_MAX && head->cursor <= head->run_end &&
           head->run_end <= head->size && head->run_start <= head->cursor &&
           head->fresh <= (has_waiting ? head->size : head->run_end - head->cursor) &&
           head->returned.total <= reached && head->deferred.total <= reached &&
           head->released.total <= reached && head->setback_cause <= IDMINT_SETBACK_DECLARED &&
           head->window_start <= head->window_end &&
           head->window_end - head->window_start <= WINDOW_SIZE;
}

static idmint_status read_head(session *current, const char *name)
{
    if (current->stored.size == 0)
        return ledger_no_pool(current->ledger, name, current->error);
    const pool_head *head = &current->head;
    bool sound = unpack_head(current);
    /* Every version will keep its number and the name where they are. */
    if (current->stored.size < offsetof(pool_head, revision) ||
        strncmp(head->reference.name, name, IDMINT_NAME_SIZE) != 0)
        return report_damage(current, name, "the head");
    if (head->version > LEDGER_VERSION)
        return fail(current->error, IDMINT_TOO_NEW,
                    "pool '%s' in %s has format %" PRIu64 " and this release reads up to %d; "
                    "upgrade idmint",
                    name, current->ledger->label, head->version, LEDGER_VERSION);
    if (!sound || !head_adds_up(head, head->waiting_page))
        return report_damage(current, name, "the head");
    if (head->features & ~(uint64_t)KNOWN_FEATURES)
        return fail(current->error, IDMINT_TOO_NEW,
                    "pool '%s' in %s is of a kind that this release does not know; upgrade idmint",
                    name, current->ledger->label);
    return IDMINT_OK;
}

static idmint_status admit(session *current, session_target target)
{
    const char *label = current->ledger->label;
    if (target.intent == LEDGER_CREATE && current->stored.size == 0) {
        current->head = (pool_head){.next_page = 1};
        return IDMINT_OK;
    }
    idmint_status status = read_head(current, target.name);
    if (target.intent == LEDGER_CREATE)
        return status == IDMINT_OK && current->head.dropped
                   ? IDMINT_OK
                   : fail(current->error, IDMINT_EXISTS, "pool '%s' already exists in %s",
                          target.name, label);
    if (status != IDMINT_OK)
        return status;
    if (current->head.dropped)
        return fail(current->error, IDMINT_NOT_FOUND, "there is no pool '%s' in %s: it was dropped",
                    target.name, label);
    if (target.identity &&
        memcmp(target.identity, current->head.reference.identity, IDENTITY_SIZE) != 0)
        return fail(current->error, IDMINT_NOT_FOUND,
                    "pool '%s' in %s was dropped, and another has taken its name", target.name,
                    label);
    if (current->head.retired && target.intent == LEDGER_CHANGE && !target.even_if_retired)
        return fail(current->error, IDMINT_REFUSED,
                    "pool '%s' in %s was retired when it was dumped; use the restored pool",
                    target.name, label);
    return IDMINT_OK;
}

idmint_status session_run(store_connection *connection, session_target target, session_work *work,
                          void *request, idmint_error *error)
{
    ledger_store *ledger = (ledger_store *)connection;
    for (unsigned attempt = 0;; attempt++) {
        /* Only the last try's failure is the caller's. */
        idmint_error cause = {0};
        session current = {.ledger = ledger, .intent = target.intent, .error = &cause};
        idmint_status status = ledger->backend->begin(ledger, target.name, target.intent, attempt,
                                                      &current.stored, &cause);
        if (status == IDMINT_OK)
            status = admit(&current, target);
        if (status == IDMINT_OK)
            status = target.scope && scope_is_set(target.scope)
                         ? within_scope(&current, target.scope, work, request)
                         : work(&current, request);
        if (status == IDMINT_OK && current.changed) {
            pack_head(&current);
            status = ledger->backend->commit(ledger, &current.stored, &current.dead_pages, &cause);
        }
        runs_free(&current.dead_pages);
        bool again = false;
        status = ledger->backend->end(ledger, status, &again, &cause);
        if (!again)
            return status == IDMINT_OK ? status : fail(error, status, "%s", cause.message);
    }
}

idmint_status session_validate_index(session *current, uint64_t index)
{
    if (index < current->head.size)
        return IDMINT_OK;
    return fail(current->error, IDMINT_INVALID, "pool '%s' has no position %" PRIu64,
                current->head.reference.name, index);
}

/* By a random step: after a rollback or a restored backup, a revision that a handle remembers must
 * not come to stand for other ranges. */
idmint_status session_raise_revision(session *current)
{
    uint32_t step = 0;
    idmint_status status = random_bytes(&step, sizeof step, current->error);
    current->head.revision += (uint64_t)step + 1;
    current->changed = true;
    return status;
}
