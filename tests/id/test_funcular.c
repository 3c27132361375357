/* IDs and host hashes that Funcular.IdGenerators made. The files lie outside the repository. */
#include "support/ids.h"

#include <stdio.h>
#include <unistd.h>

#define VECTORS "../shared/vectors/"

enum { MOST_COLUMNS = 10 };

/* Calls `check` for each row after the header, and counts them. */
static size_t for_each_row(const char *path, size_t column_count, void (*check)(char **columns))
{
    FILE *file = fopen(path, "r");
    assert_non_null(file);
    char line[1024];
    size_t rows = 0;
    assert_non_null(fgets(line, sizeof line, file));
    for (; fgets(line, sizeof line, file); rows++) {
        char *columns[MOST_COLUMNS], *rest = line;
        for (size_t i = 0; i < column_count; i++)
            assert_non_null(columns[i] = strsep(&rest, "\t\r\n"));
        check(columns);
    }
    fclose(file);
    return rows;
}

static void check_host(char **columns)
{
    const char *hash = columns[1];
    for (int width = 1; width <= 12; width++) {
        char settings[64], code[16], padded[32];
        snprintf(settings, sizeof settings, "time=1,hash=funcular,host=%d", width);
        idmint_layout *layout = layout_of(settings);
        assert_ok(idmint_host_code(layout, columns[0], code, sizeof code, &test_error));
        int zeros = width - (int)strlen(hash);
        snprintf(padded, sizeof padded, "%.*s%.*s", zeros > 0 ? zeros : 0, "000000000000", width,
                 hash);
        assert_string_equal(code, padded);
        idmint_layout_close(layout);
    }
}

static void check_id(char **columns)
{
    enum { TIME, HOST, RESERVED, RANDOM, POSITIONS, HOSTNAME, HOST_FIELD, CREATED, PLAIN, GROUPED };
    char settings[128], time[IDMINT_INSTANT_SIZE];
    snprintf(settings, sizeof settings, "time=%s,host=%s,reserved=%s,random=%s,hash=funcular",
             columns[TIME], columns[HOST], columns[RESERVED], columns[RANDOM]);
    idmint_generator *generator;
    idmint_generator_options options =
        IDMINT_GENERATOR_OPTIONS(.layout = settings, .hostname = columns[HOSTNAME],
                                 .private_mark = true);
    assert_ok(idmint_generator_open(&generator, &options, &test_error));
    assert_string_equal(state_of(generator).host_code, columns[HOST_FIELD]);

    const idmint_layout *layout = idmint_generator_layout(generator);
    idmint_fields fields = fields_of(generator, columns[PLAIN]), grouped;
    assert_ok(
        idmint_parse(layout, columns[GROUPED], strlen(columns[GROUPED]), &grouped, &test_error));
    assert_memory_equal(&fields, &grouped, sizeof fields);
    assert_ok(idmint_instant_format(fields.time, time, sizeof time, &test_error));
    assert_string_equal(time, columns[CREATED]);
    id_text ours;
    assert_ok(idmint_new_at(generator, fields.time, ours.text, sizeof ours.text, &test_error));
    assert_int_equal(fields_of(generator, ours.text).host, fields.host);
    idmint_generator_close(generator);
}

static void host_names_hash_alike(void **state)
{
    (void)state;
    assert_true(for_each_row(VECTORS "funcular-hosts.tsv", 2, check_host) > 100);
}

static void ids_parse_to_their_time_and_host(void **state)
{
    (void)state;
    assert_true(for_each_row(VECTORS "funcular-ids.tsv", MOST_COLUMNS, check_id) > 100);
}

int main(void)
{
    if (access(VECTORS "funcular-ids.tsv", R_OK) != 0) {
        puts("skipped: the Funcular vectors are not in " VECTORS);
        return 77; /* see tests/CMakeLists.txt */
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(host_names_hash_alike),
        cmocka_unit_test(ids_parse_to_their_time_and_host),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
