#include "lists/values.h"
#include "support/output.h"
#include "support/pool_json.h"
#include "support/store.h"

#include <inttypes.h>

static int as_json;

static const struct poptOption options[] = {FLAG_OPTION("json", &as_json, "print one JSON object"),
                                            MORE_OPTIONS(store_options), POPT_TABLEEND};

static const char *const state_names[] = {
    [IDMINT_VALUE_OUTSIDE] = "outside",   [IDMINT_VALUE_FRESH] = "fresh",
    [IDMINT_VALUE_USED] = "used",         [IDMINT_VALUE_EXCLUDED] = "excluded",
    [IDMINT_VALUE_RETURNED] = "returned", [IDMINT_VALUE_RELEASED] = "released"};

static void print_json(int64_t value, const idmint_location *found)
{
    output_json(json_pack("{so ss sb sb so so}", "value", json_signed(value), "state",
                          state_names[found->state], "belongs", found->belongs, "reached",
                          found->reached, "position",
                          found->belongs ? json_unsigned(found->position) : json_null(), "range",
                          found->belongs ? json_range(found->range) : json_null()));
}

static void print_text(int64_t value, const idmint_location *found)
{
    printf("value     %" PRId64 "\nstate     %s\n", value, state_names[found->state]);
    if (!found->belongs) {
        printf("range     none\n");
        return;
    }
    printf("range     %" PRId64 "..%" PRId64 "\n", found->range.min, found->range.max);
    printf("position  %" PRIu64 "\nreached   %s\n", found->position, found->reached ? "yes" : "no");
}

static int locate(idmint_pool *pool, int64_t value)
{
    idmint_location found = IDMINT_LOCATION;
    idmint_error error;
    if (idmint_pool_locate(pool, value, &found, &error) != IDMINT_OK)
        return report_error(&error);
    (as_json ? print_json : print_text)(value, &found);
    return EXIT_DONE;
}

static int run(int count, char **arguments)
{
    (void)count;
    int64_t value;
    opened_pool opened;
    int status = open_pool(&opened, arguments[0]);
    if (status != EXIT_DONE)
        return status;
    status = value_argument(opened.pool, arguments[1], &value);
    return close_pool(&opened, status == EXIT_DONE ? locate(opened.pool, value) : status);
}

const command pool_locate_command = {
    .name = "pool locate",
    .usage = "NAME VALUE [--json]",
    .summary = "Say whether a value is in a pool, and where",
    .details = "A pool of codes takes a code, and pays no heed to its ? places. The position\n"
               "counts from 0 through the pool's order. The state is one of:\n"
               "  fresh     not reached yet\n"
               "  used      drawn, or reserved by a program that has not given it back\n"
               "  excluded  in use before the pool reached it\n"
               "  returned  reserved but never handed out; it is among the next to be drawn\n"
               "  released  given back with 'pool release'\n"
               "  outside   in none of the pool's ranges\n",
    .examples = "  idmint pool locate customers 482913\n",
    .options = options,
    .least_arguments = 2,
    .most_arguments = 2,
    .run = run,
};
