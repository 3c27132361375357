/* The frozen IDs of vectors.tsv, through every kernel. */
#include "support/ids.h"

#include "base/bytes.h"
#include "id/format/kernels.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    const char *call, *layout, *text, *key, *result;
} vector;

static idmint_status answer(const idmint_layout *layout, const vector *row, char *out, size_t size)
{
    size_t length = strlen(row->text);
    if (strcmp(row->call, "at") == 0) {
        idmint_instant time;
        assert_ok(idmint_instant_parse(row->text, length, NULL, IDMINT_DATE_ORDER_UNKNOWN, &time,
                                       &test_error));
        return idmint_backfill(layout, time, strtoull(row->key, NULL, 10), out, size, NULL);
    }
    if (strcmp(row->call, "time") == 0) {
        idmint_fields fields;
        idmint_status status = idmint_parse(layout, row->text, length, &fields, NULL);
        return status == IDMINT_OK ? idmint_instant_format(fields.time, out, size, NULL) : status;
    }
    if (strcmp(row->call, "format") == 0)
        return idmint_format(layout, row->text, length, "-", out, size, NULL);
    if (strcmp(row->call, "words") == 0)
        return idmint_to_words(layout, row->text, length, out, size, NULL);
    if (strcmp(row->call, "to_uuid") == 0)
        return idmint_to_uuid(layout, row->text, length, out, size, NULL);
    assert_string_equal(row->call, "from_uuid");
    return idmint_from_uuid(layout, row->text, length, out, size, NULL);
}

static void check_row(const vector *row, const text_kernel *kernel)
{
    char out[IDMINT_WORDS_SIZE];
    idmint_layout *layout;
    idmint_status status = idmint_layout_open(&layout, row->layout, NULL);
    if (status == IDMINT_OK) {
        layout->parse = parse_portable;
        kernel->adopt(layout);
        status = answer(layout, row, out, sizeof out);
    }
    idmint_layout_close(layout);
    const char *found = status == IDMINT_OK ? out : "-";
    if (strcmp(found, row->result) != 0)
        fail_msg("%s of '%s' in %s gives %s, not %s", row->call, row->text, row->layout, found,
                 row->result);
}

static void every_vector_passes(void **state)
{
    (void)state;
    FILE *file = fopen("tests/id/vectors.tsv", "r");
    assert_non_null(file);
    char line[1024];
    size_t rows = 0;
    assert_non_null(fgets(line, sizeof line, file));
    for (; fgets(line, sizeof line, file); rows++) {
        char *rest = line;
        vector row;
        row.call = cut_field(&rest, '\t');
        row.layout = cut_field(&rest, '\t');
        row.text = cut_field(&rest, '\t');
        row.key = cut_field(&rest, '\t');
        row.result = cut_field(&rest, '\n');
        for (size_t i = 0; i < text_kernel_count; i++)
            if (text_kernels[i].supported())
                check_row(&row, &text_kernels[i]);
    }
    fclose(file);
    assert_true(rows > 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_vector_passes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
