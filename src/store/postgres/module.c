/* The PostgreSQL store. Its rules are in the schema (see postgres/sql/schema), which column
 * defaults use too; this side only carries calls there. */
#include "base/error.h"
#include "store/postgres/link.h"
#include "store/postgres/location.h"
#include "store/postgres/operations.h"

#include <stdlib.h>
#include <string.h>

static void postgres_close(store_connection *connection, bool forked)
{
    postgres_link *link = (postgres_link *)connection;
    link_disconnect(link, forked);
    hosts_free(link->host_lists);
    explicit_bzero(link->location, strlen(link->location));
    free(link->location);
    free(link);
}

static const store_operations operations = {
    .close = postgres_close,
    .create = postgres_create,
    .load = postgres_load,
    .list = postgres_list,
    .drop = postgres_drop,
    .forget = postgres_forget,
    .dump = postgres_dump,
    .configure = postgres_configure,
    .reserve = postgres_reserve,
    .recover = postgres_recover,
    .give_back = postgres_give_back,
    .release = postgres_release,
    .locate = postgres_locate,
    .exclude = postgres_exclude,
    .outside = postgres_outside,
    .extend = postgres_extend,
    .load_scope = postgres_load_scope,
    .list_scopes = postgres_list_scopes,
    .drop_scope = postgres_drop_scope,
    .claims = postgres_claims,
    .swap_claim = postgres_swap_claim,
    .drawers = postgres_drawers,
    .upgrade = postgres_upgrade,
};

static idmint_status postgres_connect(store_connection **out, const char *location,
                                      uint64_t time_limit_milliseconds, idmint_error *error)
{
    postgres_link *link = malloc(sizeof *link);
    char *copy = strdup(location);
    if (!link || !copy) {
        free(link);
        free(copy);
        return fail_memory(error);
    }
    *link = (postgres_link){.base = {.operations = &operations},
                            .location = copy,
                            .time_limit_milliseconds = time_limit_milliseconds};
    drop_others_options(copy);
    idmint_status status = validate_location(copy, &link->quotable, error);
    link_start_call(link, 0);
    if (status == IDMINT_OK)
        status = link_connect(link, error);
    if (status != IDMINT_OK) {
        postgres_close(&link->base, false);
        return status;
    }
    *out = &link->base;
    return IDMINT_OK;
}

IDMINT_API const store_module idmint_store_module = {IDMINT_VERSION, postgres_connect};
