#include "lists/values.h"
#include "support/store.h"
#include "support/table.h"

#include <inttypes.h>
#include <stdio.h>

static int as_json;

static const struct poptOption options[] = {FLAG_OPTION("json", &as_json, "print one JSON object"),
                                            MORE_OPTIONS(scope_options),
                                            MORE_OPTIONS(store_options), POPT_TABLEEND};

static int print_text(char *found)
{
    printf("value     %s\nstate     %s\n", text_in(found, "value").text,
           text_in(found, "state").text);
    if (flag_in(found, "belongs"))
        printf("range     %s..%s\nposition  %s\nreached   %s\n", text_in(found, "min").text,
               text_in(found, "max").text, text_in(found, "position").text,
               flag_in(found, "reached") ? "yes" : "no");
    else
        printf("range     none\n");
    return EXIT_DONE;
}

static int run(int count, char **arguments)
{
    (void)count;
    listed_values value = {0};
    idmint_handle *pool;
    int status = open_pool_handle(&pool, arguments[0]);
    const idmint_pool *typed = idmint_handle_object(pool, IDMINT_KIND_POOL);
    if (status == EXIT_DONE)
        status = value_argument(typed, arguments[1], &value);
    if (status == EXIT_DONE) {
        short_text number = printed("%" PRId64, value.items[0]);
        bool is_code = idmint_pool_format(typed);
        status = call_table(
            pool, "pool.locate",
            REQUEST({is_code ? "code" : "value", .text = is_code ? arguments[1] : number.text},
                    {"scope", .text = scope_text}, {"date", .text = day_text}),
            as_json ? print_reply : print_text);
    }
    free_values(&value);
    idmint_handle_release(pool);
    return status;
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
