#include "support/test.h"

#include "base/bytes.h"
#include "code/date.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static const uint8_t any_key[IDMINT_KEY_SIZE] = "a key for tests";

static idmint_code_format *open_format(const char *text)
{
    idmint_code_format *format;
    assert_ok(idmint_code_format_open(&format, text, &test_error));
    return format;
}

static uint64_t capacity_of(const idmint_code_format *format)
{
    idmint_code_format_info info = IDMINT_CODE_FORMAT_INFO;
    idmint_code_format_describe(format, &info);
    return info.capacity;
}

static int64_t value_of(const idmint_code_format *format, const char *code)
{
    int64_t value;
    assert_ok(idmint_code_read(format, code, strlen(code), &value, &test_error));
    return value;
}

static void check_hiding(const char *format, const char *key_text, int64_t number, const char *text)
{
    uint8_t key[IDMINT_KEY_SIZE];
    assert_ok(idmint_key_parse(key_text, strlen(key_text), key, &test_error));
    idmint_hider *hider;
    assert_ok(idmint_hider_open(&hider, format, key, &test_error));
    char code[IDMINT_CODE_SIZE];
    int64_t found;
    assert_ok(idmint_hide(hider, number, code, sizeof code, &test_error));
    assert_string_equal(code, text);
    assert_ok(idmint_reveal(hider, text, strlen(text), &found, &test_error));
    assert_int_equal(found, number);
    int64_t past = (int64_t)capacity_of(idmint_hider_format(hider));
    assert_fails(idmint_hide(hider, past, code, sizeof code, &test_error), IDMINT_OUT_OF_RANGE,
                 "does not fit");
    idmint_hider_close(hider);
}

static void check_recovery(const idmint_code_format *format, const char *text,
                           idmint_recovery expected, int64_t number)
{
    int64_t value = -1;
    idmint_recovery found;
    assert_ok(idmint_code_recover(format, text, strlen(text), &value, &found, &test_error));
    if (found != expected || value != number)
        fail_msg("'%s' is recovered as %d, %lld", text, (int)found, (long long)value);
    assert_int_equal(idmint_code_read(format, text, strlen(text), &value, NULL),
                     expected == IDMINT_RECOVERY_WHOLE ? IDMINT_OK : IDMINT_BAD_CODE);
}

static void assert_unquoted(const char *text)
{
    for (const char *run = text + strspn(text, "'GIFT"); strlen(run) >= 3; run++)
        assert_null(strstr(test_error.message, (char[]){run[0], run[1], run[2], 0}));
    assert_null(strstr(test_error.message, "it has '"));
}

static idmint_date date_of(const char *text)
{
    idmint_date date;
    assert_ok(idmint_date_parse(text, strlen(text), &date, &test_error));
    return date;
}

static void check_period(const idmint_code_format *format, const char *text, const char *expected)
{
    int64_t value;
    idmint_date period = -1;
    idmint_recovery found;
    assert_ok(idmint_code_recover_dated(format, text, strlen(text), &value, &period, &found,
                                        &test_error));
    assert_int_equal(period, *expected == '-' ? 0 : date_of(expected));
}

static void check_vector(char *line)
{
    const char *kind = cut_field(&line, '\t'), *format_text = cut_field(&line, '\t');
    const char *key_or_date = cut_field(&line, '\t');
    int64_t number = strtoll(cut_field(&line, '\t'), NULL, 10), found;
    const char *text = cut_field(&line, '\t'), *result = cut_field(&line, '\n');
    idmint_code_format *format;
    if (strcmp(kind, "bad_format") == 0) {
        assert_fails(idmint_code_format_open(&format, format_text, &test_error), IDMINT_INVALID,
                     result);
        assert_null(format);
        return;
    }
    format = open_format(format_text);
    char code[IDMINT_CODE_SIZE];
    idmint_recovery how;
    if (strcmp(kind, "write") == 0 && *key_or_date != '-') {
        idmint_date date = date_of(key_or_date), period, shown;
        assert_ok(idmint_code_write_dated(format, number, date, code, sizeof code, &test_error));
        assert_string_equal(code, text);
        assert_ok(idmint_code_read_dated(format, text, strlen(text), &found, &shown, &test_error));
        assert_ok(idmint_code_period(format, date, &period, &test_error));
        assert_int_equal(found, number);
        assert_int_equal(shown, date_of(result));
        assert_int_equal(period, shown);
    } else if (strcmp(kind, "write") == 0) {
        assert_ok(idmint_code_write(format, number, code, sizeof code, &test_error));
        assert_string_equal(code, text);
        assert_int_equal(value_of(format, text), number);
    } else if (strcmp(kind, "range") == 0) {
        assert_fails(idmint_code_write(format, number, code, sizeof code, &test_error),
                     IDMINT_OUT_OF_RANGE, "does not fit");
    } else if (strcmp(kind, "read") == 0) {
        assert_int_equal(value_of(format, text), number);
        check_recovery(format, text, IDMINT_RECOVERY_WHOLE, number);
        check_period(format, text, key_or_date);
        assert_ok(
            idmint_code_normalize(format, text, strlen(text), code, sizeof code, &test_error));
        assert_string_equal(code, result);
    } else if (strcmp(kind, "bad_code") == 0) {
        assert_fails(idmint_code_read(format, text, strlen(text), &found, &test_error),
                     IDMINT_BAD_CODE, result);
    } else if (strcmp(kind, "padded") == 0) {
        check_recovery(format, text, IDMINT_RECOVERY_PADDED, number);
        check_period(format, text, key_or_date);
        assert_int_equal(value_of(format, result), number);
    } else if (strcmp(kind, "misfit") == 0) {
        check_recovery(format, text, IDMINT_RECOVERY_MISFIT, -1);
    } else if (strcmp(kind, "lost") == 0) {
        assert_fails(idmint_code_recover(format, text, strlen(text), &found, &how, &test_error),
                     IDMINT_BAD_CODE, result);
    } else if (strcmp(kind, "secret") == 0) {
        assert_fails(idmint_code_read(format, text, strlen(text), &found, &test_error),
                     IDMINT_BAD_CODE, result);
        assert_unquoted(text);
        if (idmint_code_recover(format, text, strlen(text), &found, &how, &test_error) != IDMINT_OK)
            assert_unquoted(text);
    } else {
        assert_string_equal(kind, "hide");
        check_hiding(format_text, key_or_date, number, text);
    }
    idmint_code_format_close(format);
}

static int check_vectors(const char *path)
{
    FILE *file = fopen(path, "r");
    assert_non_null(file);
    char line[512];
    int rows = 0;
    assert_non_null(fgets(line, sizeof line, file));
    for (; fgets(line, sizeof line, file); rows++)
        check_vector(line);
    fclose(file);
    return rows;
}

static void the_vectors_hold(void **state)
{
    (void)state;
    assert_true(check_vectors("tests/code/vectors.tsv") > 200);
    assert_true(check_vectors("tests/code/dates.tsv") > 100);
}

static void assert_refused(const idmint_code_format *format, const char *code)
{
    int64_t value;
    if (idmint_code_read(format, code, strlen(code), &value, NULL) != IDMINT_BAD_CODE)
        fail_msg("the slip %s passes", code);
}

static void try_slips(const idmint_code_format *format, char *code, const char *characters)
{
    for (char *place = code; *place; place++) {
        const char right = *place;
        for (const char *wrong = characters; *wrong; wrong++) {
            *place = *wrong;
            if (*wrong != right)
                assert_refused(format, code);
        }
        if (place[1] && place[1] != right) {
            *place = place[1];
            place[1] = right;
            assert_refused(format, code);
            place[1] = *place;
        }
        *place = right;
    }
}

static void try_every_code(const char *pattern, const char *characters, size_t size)
{
    char text[IDMINT_CODE_FORMAT_SIZE], code[IDMINT_CODE_SIZE], slips[64];
    snprintf(text, sizeof text, "%s,check,chars=%.*s", pattern, (int)size, characters);
    snprintf(slips, sizeof slips, "%.*s%s", (int)size, characters,
             strchr(pattern, '#') ? "0123456789" : "");
    idmint_code_format *format = open_format(text);
    for (int64_t value = 0, end = (int64_t)capacity_of(format); value < end; value++) {
        assert_ok(idmint_code_write(format, value, code, sizeof code, &test_error));
        assert_int_equal(value_of(format, code), value);
        try_slips(format, code, slips);
    }
    idmint_code_format_close(format);
}

/* Each step of the check can be undone, and looks only at whether its place is odd. So these short
 * codes hold every case that a longer one has. */
static void the_check_catches_every_slip_in_alphabets_of_every_size(void **state)
{
    (void)state;
    const char *characters = "Z2Y4X5W6V7U8T9SRQPONMLKJIHGFEDCBA013";
    for (size_t size = 3; size <= 36; size++) {
        try_every_code("*", characters, size);
        try_every_code("**", characters, size);
        if (size <= 18)
            try_every_code("***", characters, size);
        if (size >= 10) {
            try_every_code("#*", characters, size);
            try_every_code("*#", characters, size);
        }
    }
    try_every_code("***", "2456789BCDFGHJKLMNPQRSTVWXZ", 27);
    try_every_code("####", "0123456789", 10);
}

static void the_check_covers_long_codes_and_random_places(void **state)
{
    (void)state;
    const char *characters = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";
    uint64_t seed = 1;
    for (int size = 10; size <= 36; size++) {
        char text[IDMINT_CODE_FORMAT_SIZE], code[IDMINT_CODE_SIZE];
        snprintf(text, sizeof text, "G7**#?{yy}##*X*????????{dd}?*#,check,chars=%s",
                 characters + 36 - size);
        idmint_code_format *format = open_format(text);
        for (int i = 0; i < 20; i++) {
            int64_t value = (int64_t)(seeded_next(&seed) % capacity_of(format));
            assert_ok(idmint_code_write_dated(format, value, 20100101 + i * 10001, code,
                                              sizeof code, &test_error));
            assert_int_equal(value_of(format, code), value);
            try_slips(format, code, characters);
        }
        idmint_code_format_close(format);
    }
}

/* Formats whose own codes look like fractions, negative numbers, exponents and dates. */
static void a_code_is_read_as_itself_whatever_it_looks_like(void **state)
{
    (void)state;
    const char *formats[] = {"###.##",
                             "##.000",
                             ".####",
                             "-####",
                             "-#.###",
                             "#.#E-##",
                             "####.",
                             "#/#/20##",
                             " ##.#0,check",
                             "#.#-#.#",
                             "A-##.#",
                             "##E##",
                             "*.**,alphabet=base36,lower"};
    for (size_t i = 0; i < sizeof formats / sizeof formats[0]; i++) {
        idmint_code_format *format = open_format(formats[i]);
        for (int64_t value = 0, end = (int64_t)capacity_of(format); value < end; value++) {
            char code[IDMINT_CODE_SIZE], quoted[IDMINT_CODE_SIZE + 2];
            assert_ok(idmint_code_write(format, value, code, sizeof code, &test_error));
            snprintf(quoted, sizeof quoted, "'%s'", code);
            check_recovery(format, code, IDMINT_RECOVERY_WHOLE, value);
            check_recovery(format, quoted, IDMINT_RECOVERY_WHOLE, value);
        }
        idmint_code_format_close(format);
    }
}

/* The ways to print a float, less those that give a code exactly as the format prints it. */
static void a_code_that_became_a_number_is_never_another_and_never_a_misfit(void **state)
{
    (void)state;
    const char *formats[] = {"####",  "##-##", "###,check=luhn", "##.##",
                             "-####", "#E##",  "#.###",          "*****,chars=012E"};
    for (size_t i = 0; i < sizeof formats / sizeof formats[0]; i++) {
        idmint_code_format *format = open_format(formats[i]);
        for (int64_t value = 0, end = (int64_t)capacity_of(format); value < end; value++) {
            char code[IDMINT_CODE_SIZE], text[400], read[IDMINT_CODE_SIZE], *rest;
            assert_ok(idmint_code_write(format, value, code, sizeof code, &test_error));
            if (code[2] == '-')
                memmove(code + 2, code + 3, 3);
            double number = strtod(code, &rest);
            for (int decimals = -2; !*rest && decimals <= 4; decimals++) {
                size_t length =
                    (size_t)(decimals == -2 ? snprintf(text, sizeof text, "%.2E", number)
                             : decimals == -1
                                 ? snprintf(text, sizeof text, "%g", number)
                                 : snprintf(text, sizeof text, "%.*f", decimals, number));
                int64_t found = -1;
                idmint_recovery how;
                if (idmint_code_recover(format, text, length, &found, &how, NULL) != IDMINT_OK ||
                    found == value || length >= IDMINT_CODE_SIZE)
                    continue;
                if (idmint_code_normalize(format, text, length, read, sizeof read, NULL) ||
                    strcmp(read, text) != 0)
                    fail_msg("%s, saved as %s, is recovered as %lld", code, text, (long long)found);
            }
        }
        idmint_code_format_close(format);
    }
}

static void the_largest_formats_give_every_digit_exactly(void **state)
{
    (void)state;
    const char *formats[] = {"##################", "*************", "************,alphabet=base36",
                             "#################**,chars=ABCDEFGHI"};
    uint64_t seed = 2;
    for (size_t i = 0; i < sizeof formats / sizeof formats[0]; i++) {
        idmint_code_format *format = open_format(formats[i]);
        uint64_t capacity = capacity_of(format);
        for (uint64_t round = 0; round < 30000; round++) {
            uint64_t choices[] = {round, capacity - 1 - round, seeded_next(&seed) % capacity};
            int64_t value = (int64_t)choices[round % 3];
            char code[IDMINT_CODE_SIZE];
            assert_ok(idmint_code_write(format, value, code, sizeof code, &test_error));
            assert_int_equal(value_of(format, code), value);
        }
        idmint_code_format_close(format);
    }
}

static void random_places_are_even_and_independent(void **state)
{
    (void)state;
    enum { PLACES = 16, PAIRS = 9, EXPECTED = 2000, TEN_DEVIATIONS = 422 };
    idmint_code_format *format = open_format("#????????????????,chars=012");
    int counts[PLACES][PAIRS] = {{0}};
    for (int i = 0; i < PAIRS * EXPECTED; i++) {
        char code[IDMINT_CODE_SIZE];
        assert_ok(idmint_code_write(format, 7, code, sizeof code, &test_error));
        for (int place = 0; place < PLACES; place++)
            counts[place][(code[1 + place] - '0') * 3 + code[1 + (place + 1) % PLACES] - '0']++;
    }
    for (int i = 0; i < PLACES * PAIRS; i++)
        assert_true(abs(counts[i / PAIRS][i % PAIRS] - EXPECTED) < TEN_DEVIATIONS);
    idmint_code_format_close(format);
}

static void a_code_with_a_date_is_read_as_itself_on_every_day(void **state)
{
    (void)state;
    const char *formats[] = {"{yyyy}-{mm}-##", "{dd}/{mm}/##", "{yy}{mm}{dd}#",
                             "{mm}.{dd}#",     "-{dd}E#",      "{dd}.{mm}.{yyyy} #:00"};
    for (size_t i = 0; i < sizeof formats / sizeof formats[0]; i++) {
        idmint_code_format *format = open_format(formats[i]);
        int days = 0;
        for (idmint_date date = 20280000, period; date < 20290000; date++) {
            char code[IDMINT_CODE_SIZE], quoted[IDMINT_CODE_SIZE + 2];
            if (idmint_code_period(format, date, &period, NULL) != IDMINT_OK)
                continue;
            int64_t value = days++ % (int64_t)capacity_of(format);
            assert_ok(idmint_code_write_dated(format, value, date, code, sizeof code, &test_error));
            snprintf(quoted, sizeof quoted, "'%s'", code);
            check_recovery(format, quoted, IDMINT_RECOVERY_WHOLE, value);
            check_period(format, code, date_text(period).text);
        }
        assert_int_equal(days, 366);
        idmint_code_format_close(format);
    }
}

static idmint_date date_at(time_t seconds)
{
    const struct tm *parts = gmtime(&seconds);
    return (parts->tm_year + 1900) * 10000 + (parts->tm_mon + 1) * 100 + parts->tm_mday;
}

static void the_date_is_today_by_default_and_yesterday_is_not_over(void **state)
{
    (void)state;
    idmint_code_format *daily = open_format("{yyyy}{mm}{dd}#"),
                       *monthless = open_format("{yyyy}{dd}#"), *yearless = open_format("{mm}#");
    char code[IDMINT_CODE_SIZE];
    time_t before = time(NULL);
    assert_ok(idmint_code_write_dated(daily, 0, 0, code, sizeof code, &test_error));
    idmint_date live = code_earliest_live_period(daily),
                live_year = code_earliest_live_period(monthless);
    time_t after = time(NULL) + 1;
    assert_in_range(strtol(code, NULL, 10) / 10, date_at(before), date_at(after));
    assert_in_range(live, date_at(before - 86400), date_at(after - 86400));
    assert_in_range(live_year / 10000, date_at(before - 86400) / 10000,
                    date_at(after - 86400) / 10000);
    assert_int_equal(live_year % 10000, 101);
    assert_int_equal(code_earliest_live_period(yearless), 0);
    idmint_code_format_close(daily);
    idmint_code_format_close(monthless);
    idmint_code_format_close(yearless);
}

static void bad_dates_are_refused(void **state)
{
    (void)state;
    const char *texts[] = {"",           "2026-3-7",   "2026/03/07", "20260307",   "2026-03-07 ",
                           "+026-03-07", "2026-03-0x", "2026-02-29", "0000-01-01", "2026-13-01"};
    idmint_date date;
    for (size_t i = 0; i < sizeof texts / sizeof texts[0]; i++)
        assert_fails(idmint_date_parse(texts[i], strlen(texts[i]), &date, &test_error),
                     IDMINT_INVALID, i < 7 ? "is not a date" : "does not exist");
    idmint_code_format *dated = open_format("{yy}#"), *undated = open_format("#");
    const idmint_date dates[] = {INT32_MIN, -20260307, 101,      20260230,
                                 20260100,  100000101, INT32_MAX};
    char code[IDMINT_CODE_SIZE];
    for (size_t i = 0; i < sizeof dates / sizeof dates[0]; i++)
        assert_fails(idmint_code_write_dated(dated, 1, dates[i], code, sizeof code, &test_error),
                     IDMINT_INVALID, "is not a date");
    assert_fails(idmint_code_write_dated(undated, 1, 20260307, code, sizeof code, &test_error),
                 IDMINT_INVALID, "has no {yyyy}");
    idmint_code_format_close(dated);
    idmint_code_format_close(undated);
    idmint_hider *hider;
    assert_fails(idmint_hider_open(&hider, "{yy}***", any_key, &test_error), IDMINT_INVALID,
                 "its date");
}

static void misuse_is_refused(void **state)
{
    (void)state;
    idmint_code_format *format = open_format("INV-####");
    char code[8] = "", text[IDMINT_CODE_FORMAT_SIZE + 1] = "";
    assert_fails(idmint_code_write(format, 1, code, sizeof code, &test_error), IDMINT_INVALID, "9");
    assert_fails(idmint_code_normalize(format, "inv1234", 7, code, sizeof code, &test_error),
                 IDMINT_INVALID, "9");
    assert_string_equal(code, "");
    idmint_code_format_close(format);
    memset(text, '#', IDMINT_CODE_FORMAT_SIZE);
    assert_fails(idmint_code_format_open(&format, text, &test_error), IDMINT_INVALID, "over 255");
    idmint_hider *hider;
    assert_fails(idmint_hider_open(&hider, "x_***?", any_key, &test_error), IDMINT_INVALID,
                 "position 6");
    assert_null(hider);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_vectors_hold),
        cmocka_unit_test(the_check_catches_every_slip_in_alphabets_of_every_size),
        cmocka_unit_test(the_check_covers_long_codes_and_random_places),
        cmocka_unit_test(a_code_is_read_as_itself_whatever_it_looks_like),
        cmocka_unit_test(a_code_that_became_a_number_is_never_another_and_never_a_misfit),
        cmocka_unit_test(the_largest_formats_give_every_digit_exactly),
        cmocka_unit_test(random_places_are_even_and_independent),
        cmocka_unit_test(a_code_with_a_date_is_read_as_itself_on_every_day),
        cmocka_unit_test(the_date_is_today_by_default_and_yesterday_is_not_over),
        cmocka_unit_test(bad_dates_are_refused),
        cmocka_unit_test(misuse_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
