/* Operations on keys, permutations, code formats and hiders. */
#include "code/date.h"
#include "ops/operation.h"

#include <stdio.h>

OPERATION(new_key)
{
    uint8_t key[IDMINT_KEY_SIZE] = {0};
    char text[2 * sizeof key + 1];
    idmint_status status = idmint_key_new(key, error);
    for (size_t i = 0; i < sizeof key; i++)
        snprintf(text + 2 * i, 3, "%02x", key[i]);
    reply_text(out, "key", text);
    os_wipe(key, sizeof key);
    os_wipe(text, sizeof text);
    return status;
}

OPERATION(open_permutation)
{
    idmint_permutation *permutation;
    idmint_status status =
        idmint_permutation_open(&permutation, in->key.key, in->min.integer, in->max.integer, error);
    call->opened = permutation;
    return status;
}

OPERATION(open_code_format)
{
    idmint_code_format *format;
    idmint_status status = idmint_code_format_open(&format, in->format.text, error);
    if (status != IDMINT_OK)
        return status;
    call->opened = format;
    idmint_code_format_info info = IDMINT_CODE_FORMAT_INFO;
    idmint_code_format_describe(format, &info);
    reply_text(out, "alphabet", info.alphabet);
    reply_count(out, "length", info.length);
    reply_count(out, "capacity", info.capacity);
    reply_real(out, "variants", info.variants);
    return IDMINT_OK;
}

OPERATION(write_dated)
{
    char code[IDMINT_CODE_SIZE] = "";
    idmint_status status = idmint_code_write_dated(call->object, in->value.integer, in->date.date,
                                                   code, sizeof code, error);
    reply_text(out, "text", code);
    return status;
}

OPERATION(read_date)
{
    idmint_date period = 0;
    idmint_status status = idmint_code_read_dated(call->object, in->code.text, in->code.length,
                                                  &(int64_t){0}, &period, error);
    reply_text(out, "date", period ? date_text(period).text : NULL);
    return status;
}

OPERATION(set_today)
{
    code_set_today(in->time.given ? &in->time.time : NULL);
    return IDMINT_OK;
}

OPERATION(open_hider)
{
    idmint_hider *hider;
    idmint_status status = idmint_hider_open(&hider, in->format.text, in->key.key, error);
    call->opened = hider;
    return status;
}

const operation_entry ops_for_codes[] = {
    {"key.new", new_key, .members = ""},
    {"permutation.open", open_permutation, "key! min! max!", .opens = IDMINT_KIND_PERMUTATION},
    {"code_format.open", open_code_format, "format!", .opens = IDMINT_KIND_CODE_FORMAT},
    {"code_format.write", write_dated, "value! date!", .needs = IDMINT_KIND_CODE_FORMAT},
    {"code_format.date", read_date, "code!", .needs = IDMINT_KIND_CODE_FORMAT},
    {"code.set_today", set_today, .members = "time"},
    {"hider.open", open_hider, "format! key!", .opens = IDMINT_KIND_HIDER},
    {0},
};
