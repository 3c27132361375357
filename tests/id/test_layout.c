/* Layouts, host codes, and IDs as text. */
#include "support/ids.h"

#include "id/format/layout.h"

#include <stdio.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* 2012-05-21T15:24:08.821278Z, 6E and 3A2. */
static const idmint_fields example = {
    .time = {1337613848, 821278000}, .host = 6 * 36 + 14, .random = 3 * 1296 + 10 * 36 + 2};

static idmint_status parse_in(const char *settings, const char *text, size_t length,
                              idmint_fields *out)
{
    idmint_layout *layout = layout_of(settings);
    idmint_status status = idmint_parse(layout, text, length, out, &test_error);
    idmint_layout_close(layout);
    return status;
}

static idmint_status compose_in(const char *settings, idmint_instant time, id_text *out)
{
    idmint_layout *layout = layout_of(settings);
    idmint_status status = idmint_compose(layout, &(idmint_fields){.time = time}, out->text,
                                          sizeof out->text, &test_error);
    idmint_layout_close(layout);
    return status;
}

static void settings_shape_the_id(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"16", "D657-BHF6-ZI00-Z000"},
        {" 16 , host = 0 ", "D657-BHF6-ZIZ0-00"},
        {"20", "0D657-BHF6Z-I0000-00000"},
        {"25", "00D65-7BHF6-ZI000-00000-00000"},
        {"time=10", "D657B-HF6ZI"},
        {"16,reserved=ab,groups=10/2/2/3", "D657BHF6ZI-00-AB-000"},
        {"16,reserved=AB,era", "D657-BHF6-ZI00-Z000"},
        {"16,reserved=", "D657-BHF6-ZI00-000"},
        {"time=1,time=3,unit=day", "BY1"},
        {"time=2,unit=hour,epoch=2012-05-20", "13"},
        {"time=2,unit=minute,epoch=2012-05-21T17:00:00+02:00", "0O"},
        {"time=1,unit=s,epoch=2012-05-21T15:24:00.9Z", "7"},
        {"time=2,unit=ms,epoch=2012-05-21T15:24:08Z", "MT"},
        {"time=2,unit=100ns,epoch=2012-05-21T15:24:08.82127Z,alphabet=crockford", "2G"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        id_text id;
        char grouped[IDMINT_GROUPED_SIZE];
        assert_ok(compose_in(cases[i][0], example.time, &id));
        idmint_layout *layout = layout_of(cases[i][0]);
        assert_ok(idmint_format(layout, id.text, strlen(id.text), "-", grouped, sizeof grouped,
                                &test_error));
        assert_string_equal(grouped, cases[i][1]);
        idmint_layout_close(layout);
    }
}

static void bad_layouts_name_the_cause(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"", "empty"},
        {"16,", "empty"},
        {"17", "'17' is neither"},
        {"host=2", "no time field"},
        {"time=10,16", "must stand first"},
        {"time=0", "from 1 to 12"},
        {"16,random=13", "from 0 to 12, not '13'"},
        {"16,host=-1", "not '-1'"},
        {"16,host=4294967298", "not '4294967298'"},
        {"16,host", "needs '='"},
        {"16,check=no", "takes no value"},
        {"16,unit=week", "not 'week'"},
        {"16,epoch=2012-02-30", "epoch="},
        {"16,hash=md5", "not 'md5'"},
        {"16,alphabet=hex", "not 'hex'"},
        {"16,reserved=a-", "holds '-'"},
        {"spoken,reserved=U", "holds 'U'"},
        {"spoken,hash=funcular", "cannot go with"},
        {"public,hash=funcular", "cannot go with"},
        {"public,reserved=0", "holds '0'"},
        {"public,prefix=_cus", "must start with a letter or a digit"},
        {"public,prefix=c'", "position 2"},
        {"public,prefix=cus_,groups=4/20", "adds up to 24, and its IDs have 20 characters after"},
        {"25,prefix=0123456789012345678901234567890123456789", "65 characters with the prefix"},
        {"16,groups=4/4/4", "adds up to 12"},
        {"16,groups=4//4", "such as"},
        {"16,groups=0", "such as"},
        {"25,reserved=0123456789012345678901234567890123456789", "65 characters"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        idmint_layout *layout;
        assert_fails(idmint_layout_open(&layout, cases[i][0], &test_error), IDMINT_INVALID,
                     cases[i][1]);
        assert_null(layout);
    }
}

static void ids_are_read_as_people_write_them(void **state)
{
    (void)state;
    static const char *const spellings[] = {
        "D657BHF6ZI6EZ3A2",
        "d657bhf6zi6ez3a2",
        "D657-BHF6-ZI6E-Z3A2",
        " \tD657_BHF6.ZI6E:Z3/A2\r\n",
        "{D657 BHF6 ZI6E Z3A2}",
        "\"{D657BHF6ZI6EZ3A2}\"",
        "\uFEFF\u201CD657\u2013BHF6\u00A0ZI6E\u2011Z3A2\u201D",
    };
    for (size_t i = 0; i < COUNT(spellings); i++) {
        idmint_fields fields;
        assert_ok(parse_in("16", spellings[i], strlen(spellings[i]), &fields));
        assert_memory_equal(&fields, &example, offsetof(idmint_fields, is_short));
    }
    idmint_fields fields;
    assert_ok(parse_in("time=1,random=4,alphabet=crockford", "0oOIl", 5, &fields));
    assert_int_equal(fields.random, 33);
}

static void bad_ids_name_the_cause(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"16", ",,,,,,,,,,,,,,,,", "',' at position 1"},
        {"16", "", "it has 0 characters"},
        {"16", "D657BHF6ZI6EZ3A2!", "'!' at position 17"},
        {"16", "D657BHF6ZI6EZ3A\xFF", "the byte 0xFF at position 16"},
        {"16", "D657BHF6ZI6EZ3A2\xE2\x80", "the byte 0xE2 at position 17"},
        {"16", "D657\u2013BHF6Z\u01306EZ3A2", "U+0130 at position 11"},
        {"16", "D657BHF6ZI6EZ3A22", "it has 17 characters, and the layout has 16"},
        {"16", "{D657BHF6ZI6EZ3A2", "not closed"},
        {"16", "D657BHF6ZI6EZ3A2}", "'}' at position 17"},
        {"16", "{D657BHF6}ZI6EZ3A2", "follows the closing"},
        {"16,reserved=Y", "D657BHF6ZI6EZ3A2", "'Z' at character 13"},
        {"16,alphabet=crockford", "D657BHF6ZU6EZ3A2", "'U' at position 10"},
    };
    idmint_fields fields;
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_fails(parse_in(cases[i][0], cases[i][1], strlen(cases[i][1]), &fields),
                     IDMINT_BAD_ID, cases[i][2]);
    assert_fails(parse_in("16", "D657BHF6\0I6EZ3A2", 16, &fields), IDMINT_BAD_ID,
                 "the byte 0x00 at position 9");
    char long_text[1000];
    memset(long_text, 'A', sizeof long_text);
    assert_fails(parse_in("16", long_text, sizeof long_text, &fields), IDMINT_BAD_ID, "1000 char");
}

static void the_time_field_has_edges(void **state)
{
    (void)state;
    /* 36^10 microseconds. */
    idmint_instant full = {3656158440, 62976000}, last = {full.seconds, full.nanoseconds - 1};
    id_text id;
    assert_fails(compose_in("16", (idmint_instant){-1, 999999000}, &id), IDMINT_OUT_OF_RANGE,
                 "before the layout's epoch");
    assert_ok(compose_in("16", (idmint_instant){0, 0}, &id));
    assert_string_equal(id.text, "000000000000Z000");
    assert_ok(compose_in("16", last, &id));
    assert_string_equal(id.text, "ZZZZZZZZZZ00Z000");
    assert_ok(compose_in("16", full, &id));
    assert_string_equal(id.text, "000000000000Y000");
    assert_fails(compose_in("16,reserved=Z", full, &id), IDMINT_OUT_OF_RANGE, "is full");
    assert_fails(compose_in("time=8,host=2,random=3", SOME_TIME, &id), IDMINT_OUT_OF_RANGE,
                 "is full");
    assert_fails(compose_in("time=1,era,unit=s", (idmint_instant){1296, 0}, &id),
                 IDMINT_OUT_OF_RANGE, "last era");
    assert_fails(compose_in("16", (idmint_instant){INT64_MAX, 0}, &id), IDMINT_OUT_OF_RANGE, "era");
    assert_fails(compose_in("16", (idmint_instant){0, -1}, &id), IDMINT_INVALID, "nanoseconds");
}

static void the_greatest_ids_give_exact_times(void **state)
{
    (void)state;
    idmint_fields fields;
    assert_ok(parse_in("16", "ZZZZZZZZZZZZZZZZ", 16, &fields));
    assert_int_equal(fields.time.seconds, 3656158440);
    assert_int_equal(fields.time.nanoseconds, 62975000);
    /* 36^13 - 1 ticks pass 64 bits. */
    assert_ok(parse_in("time=12,era,random=3", "ZZZZZZZZZZZZ0ZZZ", 16, &fields));
    assert_int_equal(fields.time.seconds, 170581728179578);
    assert_int_equal(fields.time.nanoseconds, 208255000);
    assert_fails(parse_in("time=12,random=4,unit=day", "ZZZZZZZZZZZZZZZZ", 16, &fields),
                 IDMINT_OUT_OF_RANGE, "2^63 seconds");
}

static void host_codes_come_from_names(void **state)
{
    (void)state;
    /* SHA-256 of "abc" starts with BA7816BF8F01CFEA. */
    idmint_layout *layout = layout_of("time=1,host=12,alphabet=crockford");
    id_text code;
    assert_ok(idmint_host_code(layout, "aBC", code.text, sizeof code.text, &test_error));
    assert_string_equal(code.text, "MY0PQY7G3KZA");
    assert_fails(idmint_host_code(layout, "", code.text, 13, &test_error), IDMINT_INVALID, "empty");
    assert_fails(idmint_host_code(layout, "a", code.text, 12, &test_error), IDMINT_INVALID, "13");
    idmint_layout_close(layout);
}

static void bad_arguments_write_nothing(void **state)
{
    (void)state;
    idmint_layout *layout = layout_of("16");
    char out[20] = "untouched";
    const char *id = "D657BHF6ZI6EZ3A2";
    assert_fails(idmint_format(layout, id, 16, "-", out, 19, &test_error), IDMINT_INVALID, "20");
    assert_fails(idmint_format(layout, id, 16, ",", out, 20, &test_error), IDMINT_INVALID, "','");
    assert_fails(idmint_compose(layout, &example, out, 16, &test_error), IDMINT_INVALID, "17");
    assert_fails(idmint_compose(layout, &(idmint_fields){.host = 1296}, out, 20, &test_error),
                 IDMINT_OUT_OF_RANGE, "host field");
    assert_fails(idmint_compose(layout, &(idmint_fields){.random = 46656}, out, 20, &test_error),
                 IDMINT_OUT_OF_RANGE, "random field");
    assert_string_equal(out, "untouched");
    assert_ok(idmint_time_field(layout, example.time, out, 11, &test_error));
    assert_string_equal(out, "D657BHF6ZI");
    idmint_layout_close(layout);
}

static void dividing_by_a_reciprocal_is_exact(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (uint64_t i = 1; i < 200000; i++) {
        uint64_t value = i < 2000 ? i : (seeded_next(&seed) >> i % 64) | UINT64_C(1) << (i % 7);
        uint64_t top = (UINT64_MAX - 1) / value * value;
        uint64_t numbers[] = {
            0, value - 1, top, top ? top - 1 : 0, UINT64_MAX - 1, seeded_next(&seed) / 2};
        for (size_t n = 0; n < COUNT(numbers); n++)
            assert_int_equal(divide(numbers[n], divisor_of(value)), numbers[n] / value);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(settings_shape_the_id),
        cmocka_unit_test(bad_layouts_name_the_cause),
        cmocka_unit_test(ids_are_read_as_people_write_them),
        cmocka_unit_test(bad_ids_name_the_cause),
        cmocka_unit_test(the_time_field_has_edges),
        cmocka_unit_test(the_greatest_ids_give_exact_times),
        cmocka_unit_test(host_codes_come_from_names),
        cmocka_unit_test(bad_arguments_write_nothing),
        cmocka_unit_test(dividing_by_a_reciprocal_is_exact),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
