/* The library in a program that has set a Turkish locale, where i and I are different letters. */
#include "support/ids.h"

#include <ctype.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Few machines have the locale installed, so this builds it. */
static int turn_turkish(void **state)
{
    (void)state;
    const char *directory = scratch_directory();
    char path[128];
    snprintf(path, sizeof path, "%s/tr_TR.ISO-8859-9", directory);
    if (fork() == 0)
        _exit(execlp("localedef", "localedef", "-i", "tr_TR", "-f", "ISO-8859-9", path, NULL));
    await_children();
    assert_int_equal(setenv("LOCPATH", directory, 1), 0);
    assert_non_null(setlocale(LC_ALL, "tr_TR.ISO-8859-9"));
    assert_int_not_equal(toupper('i'), 'I');
    assert_int_not_equal(tolower('I'), 'i');
    return 0;
}

static void assert_reads_as(const char *settings, const char *typed, const char *expected)
{
    idmint_layout *layout = layout_of(settings);
    idmint_fields fields;
    id_text id;
    assert_ok(idmint_parse(layout, typed, strlen(typed), &fields, &test_error));
    assert_ok(idmint_compose(layout, &fields, id.text, sizeof id.text, &test_error));
    assert_string_equal(id.text, expected);
    idmint_layout_close(layout);
}

static void ids_and_layouts_are_read_in_any_case(void **state)
{
    (void)state;
    assert_reads_as("16", "d657bhf6zi6ez3a2", "D657BHF6ZI6EZ3A2");
    assert_reads_as("16", "d657-bhf6-zi6e-z3a2", "D657BHF6ZI6EZ3A2");
    assert_reads_as("16,reserved=i", "D657BHF6ZI6EI3A2", "D657BHF6ZI6EI3A2");
}

static void a_host_name_keeps_its_code(void **state)
{
    (void)state;
    idmint_layout *layout = layout_of("25");
    id_text upper, lower;
    assert_ok(idmint_host_code(layout, "IZMIR", upper.text, sizeof upper.text, &test_error));
    assert_ok(idmint_host_code(layout, "izmir", lower.text, sizeof lower.text, &test_error));
    assert_string_equal(upper.text, lower.text);
    idmint_layout_close(layout);
}

int main(void)
{
    if (access("/usr/share/i18n/locales/tr_TR", R_OK) != 0) {
        puts("the locale sources (Debian's locales) are not installed");
        return EXIT_FAILURE;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ids_and_layouts_are_read_in_any_case),
        cmocka_unit_test(a_host_name_keeps_its_code),
    };
    return cmocka_run_group_tests(tests, turn_turkish, NULL);
}
