/* A cluster that is restored under its old names and token has its old ID. But it keeps its
 * revision and starts a new Raft log, so two numbers fall that otherwise never do: the term, and
 * the log's lead over the revision, as no entry adds more than one revision. An age holds both.
 */
#include "store/etcd/cluster.h"

#include "base/error.h"
#include "base/minmax.h"
#include "store/etcd/keys.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A restore ends every connection, except one to a proxy. */
#define STATUS_LASTS (2000 * MILLISECOND)

/* Each rise of the lead on record makes all other clients ask for the status again. */
enum { LEAD_BITS = 44, LEAST_RISE = 1024 };
#define LEAD_MASK ((UINT64_C(1) << LEAD_BITS) - 1)

/* From the middle of its bits, since a restored cluster's is negative. */
static uint64_t lead_of(int64_t index, int64_t revision)
{
    return (LEAD_MASK / 2 + (uint64_t)index - (uint64_t)revision) & LEAD_MASK;
}

/* Some releases show it only to root, and it is then all zeros. */
static idmint_status read_status(gateway *link, idmint_error *error)
{
    json_t *reply;
    idmint_error cause;
    idmint_status status =
        gateway_request(link, "maintenance/status", json_object(), &reply, &cause);
    if (status != IDMINT_OK && status != IDMINT_SYSTEM)
        return fail(error, status, "%s", cause.message);
    const char *release = json_string_value(json_object_get(reply, "version"));
    link->member = (member_status){.index = reply_number(reply, "raftIndex"),
                                   .revision = reply_revision(reply),
                                   .lasts_until = os_monotonic_nanoseconds() + STATUS_LASTS};
    snprintf(link->member.release, sizeof link->member.release, "%s", release ? release : "");
    json_decref(reply);
    return IDMINT_OK;
}

/* The least releases that etcd recommends, after its reports of lost and twice-applied writes. */
static bool can_lose_writes(const char *release)
{
    if (strncmp(release, "3.", 2) != 0)
        return false;
    char *rest;
    long minor = strtol(release + 2, &rest, 10), patch = *rest ? strtol(rest + 1, NULL, 10) : 0;
    return minor < 4 || (minor == 4 && patch < 22) || (minor == 5 && patch < 6);
}

idmint_status cluster_permit_write(gateway *link, idmint_error *error)
{
    idmint_status status = link->member.lasts_until ? IDMINT_OK : read_status(link, error);
    const char *release = link->member.release;
    if (status != IDMINT_OK || !can_lose_writes(release))
        return status;
    link->member.lasts_until = 0;
    return fail(error, IDMINT_REFUSED,
                "idmint does not write to etcd %s at %s, which can lose a write, so that values "
                "could repeat; upgrade it to 3.4.22, 3.5.6 or a later release of its series",
                excerpt_of(release, strlen(release)).text, link->address.endpoints[link->endpoint]);
}

/* A status may count entries that are yet to be applied, so its lead is an upper bound. A record
 * needs a lower one, from a revision that is read afterwards. */
static idmint_status find_least_lead(gateway *link, uint64_t *out, idmint_error *error)
{
    etcd_key key = key_of(link, "pools", NULL);
    etcd_entry entry;
    idmint_status status = key_read(link, &key, 0, &entry, error);
    free(entry.bytes);
    *out = lead_of(link->member.index, entry.version.seen);
    return status;
}

idmint_status cluster_find_home(gateway *link, store_home recorded, store_home *out,
                                idmint_error *error)
{
    const member_status *member = &link->member;
    uint64_t place = ledger_place(0, link->cluster_id, strlen(link->cluster_id));
    uint64_t age = place == recorded.place ? recorded.age : 0;
    uint64_t term = smaller((uint64_t)link->term, UINT64_MAX >> LEAD_BITS), lead = age & LEAD_MASK;
    idmint_status status = IDMINT_OK;
    /* Only a status that is newer than the head can show that the lead has fallen. */
    bool asks = os_monotonic_nanoseconds() > member->lasts_until ||
                (member->index && (!lead || lead_of(member->index, member->revision) < lead));
    if (asks)
        status = read_status(link, error);
    uint64_t most = member->index ? lead_of(member->index, member->revision) : lead;
    bool has_fallen = most < lead || term < age >> LEAD_BITS;
    if (has_fallen) {
        term = smaller(term, age >> LEAD_BITS);
        lead = 0;
    }
    if (status == IDMINT_OK && member->index && (has_fallen || (asks && most > lead + LEAST_RISE)))
        status = find_least_lead(link, &lead, error);
    *out = (store_home){place, term << LEAD_BITS | lead};
    return status;
}
