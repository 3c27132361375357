#include "lists/codes.h"
#include "support/arguments.h"
#include "support/key.h"
#include "support/pool_settings.h"
#include "support/store.h"

#include <string.h>

static char *min_text, *max_text;
static int if_not_exists, scoped;

static const struct poptOption options[] = {
    TEXT_OPTION("min", '\0', &min_text, "A", "the lowest value"),
    TEXT_OPTION("max", '\0', &max_text, "B", "the highest value"),
    MORE_OPTIONS(code_options),
    FLAG_OPTION("scoped", &scoped, "give each scope, such as a tenant, the whole range"),
    FLAG_OPTION("if-not-exists", &if_not_exists,
                "leave the pool as it is, if it was made in the same way"),
    MORE_OPTIONS(key_options),
    MORE_OPTIONS(settings_options),
    MORE_OPTIONS(store_options),
    POPT_TABLEEND};

static int create(const char *name, idmint_range range, const idmint_pool_settings *settings)
{
    idmint_store *store;
    int status = open_store(&store);
    if (status != EXIT_DONE)
        return status;
    idmint_error error;
    idmint_status made =
        code_text ? idmint_code_pool_create(store, name, code_text, &range, settings, &error)
                  : idmint_pool_create(store, name, range.min, range.max, settings, &error);
    if (made != IDMINT_OK)
        status = report_error(&error);
    idmint_store_close(store);
    return status;
}

static int read_range(idmint_range *range)
{
    if (code_text) {
        idmint_code_format *format;
        int status = open_code_format(&format);
        if (status != EXIT_DONE)
            return status;
        idmint_code_format_info info = IDMINT_CODE_FORMAT_INFO;
        idmint_code_format_describe(format, &info);
        *range = (idmint_range){0, (int64_t)info.capacity - 1};
        idmint_code_format_close(format);
    }
    int status =
        min_text || !code_text ? integer_argument("--min", min_text, &range->min) : EXIT_DONE;
    if (status == EXIT_DONE && (max_text || !code_text))
        status = integer_argument("--max", max_text, &range->max);
    return status;
}

static int run(int count, char **arguments)
{
    (void)count;
    idmint_range range = {0};
    uint8_t key[IDMINT_KEY_SIZE];
    idmint_pool_settings settings =
        IDMINT_POOL_SETTINGS(.key = key_was_given() ? key : NULL, .if_not_exists = if_not_exists,
                             .scoped = scoped);
    int status = read_range(&range);
    if (status == EXIT_DONE)
        status = read_settings(&settings);
    if (status == EXIT_DONE && settings.key)
        status = read_key(key);
    if (status == EXIT_DONE)
        status = create(arguments[0], range, &settings);
    wipe(key, sizeof key);
    return status;
}

const command pool_create_command = {
    .name = "pool create",
    .usage = "NAME (--min A --max B | --code FORMAT) [OPTION...]",
    .summary = "Make a pool that issues each integer of a range, or each code, once",
    .details = "The order follows from a secret key, which is kept in the store. Give a key only\n"
               "to get the same order again, as in a test.\n"
               "\n"
               "Without --warn-below, the pool is low once less than a tenth of it is left,\n"
               "counting its room to grow.\n"
               "\n"
               "With --code, the pool issues codes; 'idmint code --help' describes formats.\n"
               "--min and --max then narrow the number that the # and * places hold.\n",
    .examples = "  idmint pool create customers --min 100000 --max 999999 --warn-below 50000\n"
                "  idmint pool create orders --min 1 --max 1000000 --grow-to 2147483647\n"
                "  idmint pool create invoices --scoped --code 'INV-{yyyy}-#####'\n"
                "  idmint pool create gifts --code 'GIFT-****-****-???????,check'\n",
    .options = options,
    .least_arguments = 1,
    .most_arguments = 1,
    .run = run,
};
