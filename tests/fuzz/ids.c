/* A layout on the first line, and then a text to read as an ID and as a UUID. */
#include "id/format/kernels.h"
#include "support/fuzz.h"

#include <stdlib.h>

static bool same_fields(const idmint_fields *one, const idmint_fields *other)
{
    return same_instant(one->time, other->time) && one->host == other->host &&
           one->random == other->random && one->era == other->era && one->tail == other->tail &&
           one->is_short == other->is_short;
}

static idmint_status parse_with_each_kernel(idmint_layout *layout, const char *text, size_t length,
                                            idmint_fields *fields)
{
    idmint_status status = outcome(parse_portable(layout, text, length, fields, &fuzz_error));
    idmint_error expected = fuzz_error;
    for (size_t i = 0; i < text_kernel_count; i++) {
        if (!text_kernels[i].supported())
            continue;
        text_kernels[i].adopt(layout);
        idmint_fields found;
        require(outcome(idmint_parse(layout, text, length, &found, &fuzz_error)) == status);
        require(status == IDMINT_OK ? same_fields(fields, &found)
                                    : strcmp(expected.message, fuzz_error.message) == 0);
    }
    return status;
}

static void check_forms(const idmint_layout *layout, const char *text, size_t length,
                        const idmint_fields *fields)
{
    char plain[IDMINT_ID_SIZE], again[IDMINT_ID_SIZE], form[IDMINT_WORDS_SIZE];
    require(succeeds(idmint_format(layout, text, length, NULL, plain, sizeof plain, &fuzz_error)));
    require(succeeds(idmint_compose(layout, fields, again, sizeof again, &fuzz_error)));
    require(strcmp(plain, again) == 0);

    idmint_fields found;
    require(succeeds(
        idmint_format(layout, text, length, " -- ", form, IDMINT_GROUPED_SIZE, &fuzz_error)));
    require(succeeds(idmint_parse(layout, form, strlen(form), &found, &fuzz_error)));
    require(same_fields(fields, &found));
    require(succeeds(idmint_to_words(layout, text, length, form, sizeof form, &fuzz_error)));

    /* A long ID of 24 has a UUID in its first seven eras. */
    if (!idmint_fits_uuid(layout) ||
        (reads_short_ids(layout) && !fields->is_short && fields->era >= 7))
        return;
    require(succeeds(idmint_to_uuid(layout, text, length, form, IDMINT_UUID_SIZE, &fuzz_error)));
    require(
        succeeds(idmint_from_uuid(layout, form, strlen(form), again, sizeof again, &fuzz_error)));
    require(strcmp(plain, again) == 0);
}

/* No two UUIDs may stand for one ID. */
static void check_uuid(const idmint_layout *layout, const char *text, size_t length)
{
    char id[IDMINT_ID_SIZE], uuid[IDMINT_UUID_SIZE];
    if (!succeeds(idmint_from_uuid(layout, text, length, id, sizeof id, &fuzz_error)))
        return;
    require(succeeds(idmint_to_uuid(layout, id, strlen(id), uuid, sizeof uuid, &fuzz_error)));
    const char *digit = uuid;
    for (size_t i = 0; i < length; i++) {
        digit += *digit == '-';
        digit += *digit && (text[i] | 0x20) == *digit;
    }
    require(!*digit);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_input input = {data, size};
    char *settings = take_line(&input);
    idmint_layout *layout;
    if (succeeds(idmint_layout_open(&layout, settings, &fuzz_error))) {
        const char *text = (const char *)input.data;
        idmint_fields fields;
        if (parse_with_each_kernel(layout, text, input.size, &fields) == IDMINT_OK)
            check_forms(layout, text, input.size, &fields);
        check_uuid(layout, text, input.size);
        idmint_layout_close(layout);
    }
    free(settings);
    return 0;
}
