#include "claim/relay.h"

#include "os/os.h"
#include "store/store.h"
#include "support/test.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

idmint_store *real_store, *store;
relay_fault fault;
void (*before_write)(void);
size_t occupied;

static void add_occupied(claim_record **claims, size_t *count)
{
    claim_record *all = calloc(occupied + *count, sizeof *all);
    assert_non_null(all);
    for (size_t code = 0; code < occupied; code++)
        all[code] = (claim_record){.code = code, .holder = {1}, .until = INT64_MAX, .revision = 1};
    for (size_t i = 0; i < *count; i++)
        all[occupied + i] = (*claims)[i];
    free(*claims);
    *claims = all;
    *count += occupied;
}

static idmint_status relay_claims(store_connection *relay, const char *space, claim_record **claims,
                                  size_t *count, idmint_error *error)
{
    store_connection *real = relay;
    idmint_status status = store_enter(real_store, &real, error);
    if (status != IDMINT_OK)
        return status;
    status = real->operations->claims(real, space, claims, count, error);
    store_leave(real_store);
    if (status == IDMINT_OK && occupied)
        add_occupied(claims, count);
    return status;
}

static idmint_status relay_swap(store_connection *relay, const char *space,
                                const claim_record *claim, bool *stale, idmint_error *error)
{
    void (*interloper)(void) = before_write;
    before_write = NULL;
    if (interloper)
        interloper();
    store_connection *real = relay;
    idmint_status status = store_enter(real_store, &real, error);
    if (status != IDMINT_OK)
        return status;
    if (fault != LOSE_WRITE)
        status = real->operations->swap_claim(real, space, claim, stale, error);
    store_leave(real_store);
    if (fault == NO_FAULT)
        return status;
    fault = NO_FAULT;
    return fail(error, IDMINT_UNAVAILABLE, "timed out");
}

static void relay_close(store_connection *relay, bool forked)
{
    (void)relay, (void)forked;
}

int open_stores(void **state)
{
    (void)state;
    static const store_operations relaying = {
        .close = relay_close, .claims = relay_claims, .swap_claim = relay_swap};
    static store_connection relay = {.operations = &relaying};
    char location[PATH_MAX];
    const char *named = os_environment("IDMINT_TEST_STORE");
    snprintf(location, sizeof location, "%s%s", named ? named : scratch_directory(),
             named ? "" : "/claims.db");
    idmint_store_options options = IDMINT_STORE_OPTIONS(.location = location);
    assert_ok(idmint_store_open(&real_store, &options, &test_error));
    assert_ok(store_wrap(&store, &relay, &test_error));
    return 0;
}

int close_stores(void **state)
{
    (void)state;
    idmint_store_close(store);
    idmint_store_close(real_store);
    return 0;
}
