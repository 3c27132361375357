#include "support/test.h"

#include <string.h>
#include <time.h>

typedef struct {
    const char *text, *expected;
} example;

#define COUNT(array) (sizeof(array) / sizeof(array)[0])

static void assert_reads(const example *examples, size_t count, const idmint_zone *zone)
{
    for (const example *next = examples; next < examples + count; next++) {
        idmint_instant instant;
        char text[IDMINT_INSTANT_SIZE];
        assert_ok(idmint_instant_parse(next->text, strlen(next->text), zone,
                                       IDMINT_DATE_ORDER_UNKNOWN, &instant, &test_error));
        assert_ok(idmint_instant_format(instant, text, sizeof text, &test_error));
        if (strcmp(text, next->expected) != 0)
            fail_msg("'%s' was read as %s, not %s", next->text, text, next->expected);
    }
}

static void assert_refuses(const example *examples, size_t count, const idmint_zone *zone)
{
    for (const example *next = examples; next < examples + count; next++) {
        idmint_instant instant = {7, 7};
        assert_fails(idmint_instant_parse(next->text, strlen(next->text), zone,
                                          IDMINT_DATE_ORDER_UNKNOWN, &instant, &test_error),
                     IDMINT_INVALID, next->expected);
        assert_int_equal(instant.seconds, 7);
    }
}

static void reads_what_people_and_databases_write(void **state)
{
    (void)state;
    const char *day = "2012-05-21T00:00:00.000000Z", *minute = "2012-05-21T15:24:00.000000Z",
               *second = "2012-05-21T15:24:08.000000Z", *exact = "2012-05-21T15:24:08.821278Z";
    const example examples[] = {
        {"2012-05-21", day},
        {" 2012/5/21\r\n", day},
        {"2012.05.21", day},
        {"20120521", day},
        {"21.05.2012", day},
        {"5/21/2012", day},
        {"21-MAY-2012", day},
        {"Monday, May 21, 2012", day},
        {"2012-05-20 24:00:00", day},
        {"2012-05-21 12:00 AM", day},
        {"2012-05-21T15:24", minute},
        {"May 21 2012  3:24PM", minute},
        {"5/21/2012, 3:24\xE2\x80\xAFPM", minute},
        {"2012-05-21t15:24:08z", second},
        {"2012-05-21 15:24:08 UTC", second},
        {"2012-05-21 15:24:08 +0000 UTC", second},
        {"2012-05-21 20:54:08+0530", second},
        {"2012-05-21 16:17:36+00:53:28", second},
        {"2012-05-22T01:24:08+10:00", second},
        {"20120521T152408Z", second},
        {"20120521152408", second},
        {"Mon, 21 May 2012 15:24:08 GMT", second},
        {"Mon May 21 15:24:08 2012 UTC", second},
        {"2012-05-21 15:24:08.821278+00", exact},
        {"2012-05-21 08:24:08,821278-07", exact},
        {"2012-05-21 17:24:08.8212780 +02:00", exact},
        {"@1337613848.821278", exact},
        {"21 May 2012 15:24:08:821", "2012-05-21T15:24:08.821000Z"},
        {"2012-05-21 15:24:08.8212781", "2012-05-21T15:24:08.8212781Z"},
        {"2012-05-21 15:24:08.99999999999999999999999", "2012-05-21T15:24:08.999999999Z"},
        {"2016-12-31T15:59:60.5-08:00", "2016-12-31T23:59:59.999999999Z"},
        {"02/02/2024", "2024-02-02T00:00:00.000000Z"},
        {"2000-02-29", "2000-02-29T00:00:00.000000Z"},
        {"0044-03-15 12:00:00+00 BC", "-0043-03-15T12:00:00.000000Z"},
        {"294276-12-31 23:59:59", "294276-12-31T23:59:59.000000Z"},
    };
    assert_reads(examples, COUNT(examples), NULL);
}

static void says_why_a_time_is_refused(void **state)
{
    (void)state;
    const example examples[] = {
        {"", "empty"},
        {"01/02/2024", "write 2024-02-01 or 2024-01-02"},
        {"1.2.2024 10:00", "the day or the month"},
        {"21/05/12", "four-digit year"},
        {"12-05-21", "four-digit year"},
        {"1337613848", "Unix seconds"},
        {"2456069.14176", "a number may count"},
        {"2012-05-21 15:24:08 CST", "abbreviations such as CST"},
        {"2023-02-29", "2023-02 has days 1 to 28"},
        {"1900-02-29", "days 1 to 28"},
        {"2024-04-00", "days 1 to 30"},
        {"2024-13-01", "no month 13"},
        {"0000-00-00 00:00:00", "zero date"},
        {"2024-01-01 24:00:01", "no clock shows"},
        {"2024-01-01 10:60", "no clock shows"},
        {"2024-01-01 10:00:60", "second 60"},
        {"2024-01-01 10:00+24", "bad offset"},
        {"2024-01-01 13:00 PM", "not a time"},
        {"2024-01-01 10:00:00:5", "not a time"},
        {"2024-01-01 10:00:00.", "not a time"},
        {"2024-01-01 10:00 GMT+2", "not a time"},
        {"2024-01-01 10:00+01Z", "not a time"},
        {"2024-01-01-05", "not a time"},
        {"2024-01-011", "not a time"},
        {"2024-01-01T", "not a time"},
        {"2024-01", "not a time"},
        {"infinity", "not a time"},
    };
    assert_refuses(examples, COUNT(examples), NULL);
    idmint_instant instant;
    assert_fails(idmint_instant_parse("2024-01-01\0", 11, NULL, IDMINT_DATE_ORDER_UNKNOWN, &instant,
                                      &test_error),
                 IDMINT_INVALID, "'2024-01-01\\x00' is not");
}

/* Three hours behind UTC, and two from midnight on 2017-10-15 to midnight on 2018-02-18. */
static int32_t sao_paulo(void *context, int64_t seconds)
{
    (void)context;
    return seconds >= 1508036400 && seconds < 1518919200 ? -7200 : -10800;
}

static void a_zone_places_local_times(void **state)
{
    (void)state;
    const idmint_zone zone = {sao_paulo, NULL};
    const example good[] = {
        {"2017-10-14 23:59:59", "2017-10-15T02:59:59.000000Z"},
        {"2017-10-15", "2017-10-15T03:00:00.000000Z"},
        {"2017-10-15 01:00", "2017-10-15T03:00:00.000000Z"},
        {"2018-02-17 22:59:59", "2018-02-18T00:59:59.000000Z"},
        {"2018-02-17 23:30-02", "2018-02-18T01:30:00.000000Z"},
        {"2018-02-18 00:00", "2018-02-18T03:00:00.000000Z"},
        {"2018-02-18 00:00Z", "2018-02-18T00:00:00.000000Z"},
    };
    const example bad[] = {
        {"2017-10-15 00:00", "skip it as they go from -03:00 to -02:00"},
        {"2018-02-17 23:00", "add -02:00 for the first time or -03:00 for the second"},
    };
    assert_reads(good, COUNT(good), &zone);
    assert_refuses(bad, COUNT(bad), &zone);
}

static void the_calendar_agrees_with_the_c_library(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int i = 0; i < 50000; i++) {
        /* The years 1019 to 9891. */
        time_t seconds = (time_t)(seeded_next(&seed) % 280000000000) - 30000000000;
        struct tm parts;
        char expected[64], text[IDMINT_INSTANT_SIZE];
        strftime(expected, sizeof expected, "%FT%T.000000Z", gmtime_r(&seconds, &parts));
        assert_ok(idmint_instant_format((idmint_instant){seconds, 0}, text, sizeof text, NULL));
        assert_string_equal(text, expected);
        idmint_instant back;
        assert_ok(idmint_instant_parse(text, strlen(text), NULL, IDMINT_DATE_ORDER_UNKNOWN, &back,
                                       &test_error));
        assert_int_equal(back.seconds, seconds);
    }
}

static void every_instant_fits_the_stated_size(void **state)
{
    (void)state;
    char text[IDMINT_INSTANT_SIZE];
    assert_ok(idmint_instant_format((idmint_instant){INT64_MAX, 1}, text, sizeof text, NULL));
    assert_string_equal(text, "292277026596-12-04T15:30:07.000000001Z");
    assert_ok(idmint_instant_format((idmint_instant){INT64_MIN, 1}, text, sizeof text, NULL));
    assert_string_equal(text, "-292277022657-01-27T08:29:52.000000001Z");
    assert_fails(idmint_instant_format((idmint_instant){0, 0}, text, 27, &test_error),
                 IDMINT_INVALID, "needs 28 bytes");
    assert_fails(idmint_instant_format((idmint_instant){0, -1}, text, sizeof text, &test_error),
                 IDMINT_INVALID, "nanoseconds");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_what_people_and_databases_write),
        cmocka_unit_test(says_why_a_time_is_refused),
        cmocka_unit_test(a_zone_places_local_times),
        cmocka_unit_test(the_calendar_agrees_with_the_c_library),
        cmocka_unit_test(every_instant_fits_the_stated_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
