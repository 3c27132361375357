#include "support/pool_settings.h"
#include "support/store.h"

static int stops_growing;

static const struct poptOption own_options[] = {
    FLAG_OPTION("no-grow", &stops_growing, "add no more ranges"), POPT_TABLEEND};

static const struct poptOption options[] = {MORE_OPTIONS(settings_options),
                                            MORE_OPTIONS(own_options), MORE_OPTIONS(store_options),
                                            POPT_TABLEEND};

static int run(int count, char **arguments)
{
    (void)count;
    if (!warn_below_text && !grow_to_text && !stops_growing)
        return report_usage("say what to change: --warn-below, --grow-to or --no-grow");
    if (grow_to_text && stops_growing)
        return report_usage("give --grow-to or --no-grow, not both");
    idmint_pool_settings settings = IDMINT_POOL_SETTINGS(.never_grows = stops_growing);
    opened_pool opened;
    int status = read_settings(&settings);
    if (status == EXIT_DONE)
        status = open_pool(&opened, arguments[0]);
    if (status != EXIT_DONE)
        return status;
    idmint_error error;
    if (idmint_pool_configure(opened.pool, &settings, &error) != IDMINT_OK)
        status = report_error(&error);
    return close_pool(&opened, status);
}

const command pool_set_command = {
    .name = "pool set",
    .usage = "NAME [--warn-below N] [--grow-to MAX | --no-grow]",
    .summary = "Change when a pool warns and how far it grows",
    .details = "A setting that is not named stays as it is.\n",
    .examples = "  idmint pool set customers --warn-below 50000\n"
                "  idmint pool set orders --grow-to 2147483647\n",
    .options = options,
    .least_arguments = 1,
    .most_arguments = 1,
    .run = run,
};
