#include "support/pool_settings.h"

#include "support/arguments.h"

char *warn_below_text, *grow_to_text;

const struct poptOption settings_options[] = {
    TEXT_OPTION("warn-below", '\0', &warn_below_text, "N",
                "warn when fewer than N values are left; 0 for never"),
    TEXT_OPTION("grow-to", '\0', &grow_to_text, "MAX",
                "add ranges as they are needed, up to this value"),
    POPT_TABLEEND};

int read_settings(idmint_pool_settings *settings)
{
    int status = count_argument("--warn-below", warn_below_text, &settings->warn_below);
    settings->never_low = warn_below_text && settings->warn_below == 0;
    if (status != EXIT_DONE || !grow_to_text)
        return status;
    settings->grows = true;
    return integer_argument("--grow-to", grow_to_text, &settings->grow_to);
}
