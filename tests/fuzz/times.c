/* A text to read as a time, in UTC and in a zone, and as a duration. */
#include "support/duration.h"
#include "support/fuzz.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WINTER = 3600, SUMMER = 7200 };

/* Clocks change every week, so that many inputs fall near a change. */
static int32_t offset_at(void *context, int64_t seconds)
{
    (void)context;
    return (uint64_t)seconds / (7 * 86400) % 2 ? SUMMER : WINTER;
}

static void check_round_trip(idmint_instant time)
{
    char text[IDMINT_INSTANT_SIZE];
    idmint_instant again;
    require(time.nanoseconds >= 0 && time.nanoseconds < 1000000000);
    require(succeeds(idmint_instant_format(time, text, sizeof text, &fuzz_error)));
    require(succeeds(idmint_instant_parse(text, strlen(text), NULL, IDMINT_DATE_ORDER_UNKNOWN,
                                          &again, &fuzz_error)));
    require(same_instant(time, again));
}

static void check_time(const char *text, size_t length)
{
    idmint_instant utc, local;
    idmint_status status = outcome(
        idmint_instant_parse(text, length, NULL, IDMINT_DATE_ORDER_UNKNOWN, &utc, &fuzz_error));
    require(status == IDMINT_OK || status == IDMINT_INVALID);
    if (status == IDMINT_OK)
        check_round_trip(utc);
    /* What needs no order of day and month reads the same in at least one. */
    bool agrees = false;
    for (idmint_date_order order = IDMINT_DAY_FIRST; order <= IDMINT_MONTH_FIRST; order++)
        if (succeeds(idmint_instant_parse(text, length, NULL, order, &local, &fuzz_error)))
            agrees |= status == IDMINT_OK && same_instant(utc, local);
    require(agrees == (status == IDMINT_OK));
    const idmint_zone zone = {offset_at, NULL};
    if (succeeds(idmint_instant_parse(text, length, &zone, IDMINT_DATE_ORDER_UNKNOWN, &local,
                                      &fuzz_error)) &&
        status == IDMINT_OK) {
        int64_t offset = utc.seconds - local.seconds;
        require(offset == 0 || offset == WINTER || offset == SUMMER);
    }
}

static void check_duration(const char *text)
{
    uint64_t milliseconds = 0, again = 0;
    if (duration_argument("--for", text, &milliseconds) != EXIT_DONE)
        return;
    char plain[32];
    snprintf(plain, sizeof plain, "%" PRIu64 "ms", milliseconds);
    require(duration_argument("--for", plain, &again) == EXIT_DONE && again == milliseconds);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    silence_reports();
    check_time((const char *)data, size);
    char *text = take_line(&(fuzz_input){data, size});
    check_duration(text);
    free(text);
    return 0;
}
