#include "support/zone.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { SECONDS_PER_DAY = 86400, REMEMBERED_DAYS = 16384 };

static char *zone_text;

const struct poptOption zone_options[] = {
    TEXT_OPTION("zone", '\0', &zone_text, "Z", "for times with no offset (default UTC)"),
    POPT_TABLEEND};

static int32_t look_up(int64_t seconds)
{
    struct tm local = {0};
    localtime_r(&(time_t){seconds}, &local);
    return (int32_t)local.tm_gmtoff;
}

/* localtime_r would cost more than all the rest of a back-filled row, so days on which the offset
 * does not change are remembered. */
static int32_t named_offset(void *context, int64_t seconds)
{
    static struct {
        int64_t day;
        int32_t offset;
        bool is_known, is_steady;
    } days[REMEMBERED_DAYS];
    (void)context;
    int64_t day = seconds / SECONDS_PER_DAY - (seconds % SECONDS_PER_DAY < 0);
    size_t place = (uint64_t)day % REMEMBERED_DAYS;
    if (!days[place].is_known || days[place].day != day) {
        days[place].day = day;
        days[place].offset = look_up(day * SECONDS_PER_DAY);
        days[place].is_known = true;
        days[place].is_steady = days[place].offset == look_up((day + 1) * SECONDS_PER_DAY);
    }
    return days[place].is_steady ? days[place].offset : look_up(seconds);
}

static int32_t fixed_offset(void *context, int64_t seconds)
{
    (void)seconds;
    return *(const int32_t *)context;
}

static int open_fixed_zone(const idmint_zone **out)
{
    static int32_t offset;
    static const idmint_zone zone = {fixed_offset, &offset};
    char text[64];
    int length = snprintf(text, sizeof text, "1970-01-01T00:00%s", zone_text);
    idmint_instant midnight;
    if ((size_t)length >= sizeof text ||
        idmint_instant_parse(text, (size_t)length, NULL, IDMINT_DATE_ORDER_UNKNOWN, &midnight,
                             NULL) != IDMINT_OK ||
        llabs(midnight.seconds) >= SECONDS_PER_DAY)
        return report_usage("--zone: '%s' is not an offset such as +01:00", zone_text);
    offset = (int32_t)-midnight.seconds;
    *out = &zone;
    return EXIT_DONE;
}

/* Leaves out paths, the machine's own zone, and the zones whose clocks count leap seconds. */
static bool is_zone_name(const char *name)
{
    return name[0] != '/' && !strchr(name, '.') && !strstr(name, "localtime") &&
           !strstr(name, "right/");
}

static bool is_zone_file(const char *path)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return false;
    char magic[4];
    bool found = fread(magic, sizeof magic, 1, file) == 1 && memcmp(magic, "TZif", 4) == 0;
    fclose(file);
    return found;
}

int open_zone(const idmint_zone **out)
{
    static const idmint_zone zone = {named_offset, NULL};
    *out = NULL;
    if (!zone_text || strcasecmp(zone_text, "UTC") == 0 || strcmp(zone_text, "Z") == 0)
        return EXIT_DONE;
    if (zone_text[0] == '+' || zone_text[0] == '-')
        return open_fixed_zone(out);

    const char *directory = getenv("TZDIR");
    if (!directory || directory[0] != '/')
        directory = "/usr/share/zoneinfo";
    char setting[PATH_MAX];
    int length = snprintf(setting, sizeof setting, ":%s/%s", directory, zone_text);
    /* The C library takes a zone that it cannot find or load for UTC, and says nothing. */
    errno = 0;
    bool exists =
        (size_t)length < sizeof setting && is_zone_name(zone_text) && is_zone_file(setting + 1);
    if (exists && setenv("TZ", setting, 1) == 0)
        tzset();
    if (errno == ENOMEM || errno == EIO)
        return report_failure("cannot load the zone '%s': %s", zone_text, strerror(errno));
    if (!exists)
        return report_usage("--zone: there is no zone '%s' in %s (from the package tzdata); give a "
                            "name such as Europe/Berlin or an offset such as +01:00",
                            zone_text, directory);
    *out = &zone;
    return EXIT_DONE;
}

int time_argument(const char *name, const char *text, idmint_instant *out)
{
    const idmint_zone *zone;
    int status = open_zone(&zone);
    idmint_error error;
    if (status == EXIT_DONE &&
        idmint_instant_parse(text, strlen(text), zone, IDMINT_DATE_ORDER_UNKNOWN, out, &error) !=
            IDMINT_OK)
        return report_usage("%s: %s", name, error.message);
    return status;
}
