/* Operations on a store, on its pools as wholes, and on its host claims. */
#include "ops/operation.h"

enum { DEFAULT_TIME_LIMIT = 30000 };

OPERATION(open_store)
{
    wiped_buffer location = {0};
    if (in->location.given && !wiped_append(&location, in->location.text, in->location.length))
        return fail_memory(error);
    call->handle->location = location.bytes;
    call->handle->in_memory = in->in_memory.flag;
    call->handle->time_limit_milliseconds =
        in->time_limit_ms.count ? in->time_limit_ms.count : DEFAULT_TIME_LIMIT;
    return in->lazy.flag ? IDMINT_OK : ops_connect(call->handle, &call->opened, error);
}

OPERATION(upgrade)
{
    idmint_upgrade_report report = IDMINT_UPGRADE_REPORT;
    idmint_status status = idmint_store_upgrade(call->object, in->dry_run.flag, &report, error);
    reply_flag(out, "store_due", report.store_due);
    reply_flag(out, "edition_due", report.edition_due);
    return status;
}

OPERATION(drop_pool)
{
    return (in->forget.flag ? idmint_pool_forget : idmint_pool_drop)(call->object, in->name.text,
                                                                     error);
}

static void reply_name(void *out, const char *name)
{
    reply_text(out, NULL, name);
}

OPERATION(list_pools)
{
    reply_literal(out, "names", "[");
    idmint_status status = idmint_pool_list(call->object, reply_name, out, error);
    reply_end(out, ']');
    return status;
}

OPERATION(dump_pool)
{
    return idmint_pool_dump(call->object, in->name.text, in->retire.flag, call->write,
                            call->write_context, error);
}

OPERATION(restore_pool)
{
    idmint_restore_report report = IDMINT_RESTORE_REPORT;
    idmint_status status =
        idmint_pool_restore(call->object, call->read, call->read_context, &report, error);
    reply_text(out, "name", report.name);
    reply_flag(out, "original_retired", report.original_retired);
    return status;
}

#define CLAIMANT(in)                                                                               \
    &(idmint_claim_options)IDMINT_CLAIM_OPTIONS(.layout = (in)->layout.text,                       \
                                                .state_directory = (in)->state_directory.text,     \
                                                .duration_milliseconds = (in)->duration_ms.count)

static void reply_claim(wiped_buffer *out, const idmint_claim_info *claim)
{
    reply_text(out, "host", claim->host_code);
    reply_text(out, "hostname", claim->hostname);
    reply_time(out, "from", &claim->from);
    reply_time(out, "until", claim->ends ? &claim->until : NULL);
    reply_flag(out, "expired", claim->expired);
    reply_flag(out, "own", claim->own);
}

OPERATION(claim_host)
{
    /* The library would take zero for a claim that never ends. */
    if (in->duration_ms.given && !in->duration_ms.count)
        return fail(error, IDMINT_INVALID,
                    "a claim's duration must be above zero; leave it out to claim for good");
    idmint_claim_info claim = IDMINT_CLAIM_INFO;
    idmint_status status = idmint_host_claim(call->object, CLAIMANT(in), &claim, error);
    reply_claim(out, &claim);
    return status;
}

OPERATION(release_host)
{
    return idmint_host_release(call->object, CLAIMANT(in), error);
}

OPERATION(revoke_host)
{
    idmint_claim_info claim = IDMINT_CLAIM_INFO;
    idmint_status status =
        idmint_host_revoke(call->object, CLAIMANT(in), in->host_code.text, &claim, error);
    reply_claim(out, &claim);
    return status;
}

static void reply_listed_claim(void *out, const idmint_claim_info *claim)
{
    reply_literal(out, NULL, "{");
    reply_claim(out, claim);
    reply_end(out, '}');
}

OPERATION(list_hosts)
{
    reply_literal(out, "claims", "[");
    idmint_status status =
        idmint_host_list(call->object, CLAIMANT(in), reply_listed_claim, out, error);
    reply_end(out, ']');
    return status;
}

const operation_entry ops_for_stores[] = {
    {"store.open", open_store, "location time_limit_ms lazy in_memory", .opens = IDMINT_KIND_STORE},
    {"store.upgrade", upgrade, "dry_run", .needs = IDMINT_KIND_STORE},
    {"pool.drop", drop_pool, "name! forget", .needs = IDMINT_KIND_STORE},
    {"pool.list", list_pools, "", .needs = IDMINT_KIND_STORE},
    {"pool.dump", dump_pool, "name! retire", .needs = IDMINT_KIND_STORE, .streams = true},
    {"pool.restore", restore_pool, "", .needs = IDMINT_KIND_STORE, .streams = true},
    {"hosts.claim", claim_host, "layout state_directory duration_ms", .needs = IDMINT_KIND_STORE},
    {"hosts.release", release_host, "layout state_directory", .needs = IDMINT_KIND_STORE},
    {"hosts.revoke", revoke_host, "host_code! layout state_directory", .needs = IDMINT_KIND_STORE},
    {"hosts.list", list_hosts, "layout state_directory", .needs = IDMINT_KIND_STORE},
    {0},
};
