/* A code format on the first line, a typed code on the second, and then a number. What is written
 * is read back, what is read is written alike, and a list's reader agrees. */
#include "reader/code.h"
#include "support/fuzz.h"

#include <stdlib.h>
#include <string.h>

static int64_t read_back(const idmint_code_format *format, const char *code)
{
    int64_t number;
    char again[IDMINT_CODE_SIZE];
    require(succeeds(idmint_code_read(format, code, strlen(code), &number, &fuzz_error)));
    require(succeeds(
        idmint_code_normalize(format, code, strlen(code), again, sizeof again, &fuzz_error)));
    require(strcmp(code, again) == 0);
    return number;
}

static void check_typed(const idmint_code_format *format, const char *typed)
{
    char code[IDMINT_CODE_SIZE];
    size_t length = strlen(typed);
    idmint_status status =
        outcome(idmint_code_normalize(format, typed, length, code, sizeof code, &fuzz_error));
    require(status == IDMINT_OK || status == IDMINT_BAD_CODE);
    int64_t listed;
    idmint_recovery found = IDMINT_RECOVERY_MISFIT;
    idmint_status recovered =
        outcome(idmint_code_recover(format, typed, length, &listed, &found, &fuzz_error));
    require(recovered == IDMINT_OK || recovered == IDMINT_BAD_CODE);
    require((status == IDMINT_OK) == (found == IDMINT_RECOVERY_WHOLE));
    code_column column = code_column_of(format);
    appearance looks = judge_code(typed, length, &column);
    require(found == IDMINT_RECOVERY_MISFIT || looks == LOOKS_LIKE_VALUE);
    require(status != IDMINT_OK || read_back(format, code) == listed);
}

static void check_number(const idmint_code_format *format, uint64_t seed)
{
    idmint_code_format_info info = IDMINT_CODE_FORMAT_INFO;
    idmint_code_format_describe(format, &info);
    int64_t number = (int64_t)(seed % info.capacity), revealed;
    char code[IDMINT_CODE_SIZE];
    idmint_date date = info.date_places ? (idmint_date)(seed >> 37) : 0, period, shown;
    if (outcome(idmint_code_period(format, date, &period, &fuzz_error)) != IDMINT_OK ||
        (info.date_places && !date))
        period = date = 20000101;
    require(
        succeeds(idmint_code_write_dated(format, number, date, code, sizeof code, &fuzz_error)));
    require(strlen(code) == info.length && read_back(format, code) == number);
    require(succeeds(
        idmint_code_read_dated(format, code, info.length, &revealed, &shown, &fuzz_error)));
    require(shown == period);

    idmint_hider *hider;
    const uint8_t key[IDMINT_KEY_SIZE] = {1};
    bool can_hide = !info.random_places && !info.date_places;
    require(succeeds(idmint_hider_open(&hider, info.text, key, &fuzz_error)) == can_hide);
    if (!can_hide)
        return;
    require(succeeds(idmint_hide(hider, number, code, sizeof code, &fuzz_error)));
    require(succeeds(idmint_reveal(hider, code, info.length, &revealed, &fuzz_error)));
    require(revealed == number);
    idmint_hider_close(hider);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_input input = {data, size};
    char *text = take_line(&input), *typed = take_line(&input);
    idmint_code_format *format;
    idmint_status status = outcome(idmint_code_format_open(&format, text, &fuzz_error));
    require(status == IDMINT_OK || status == IDMINT_INVALID);
    if (status == IDMINT_OK) {
        check_typed(format, typed);
        check_number(format, take_number(&input, 8));
    }
    idmint_code_format_close(format);
    free(text);
    free(typed);
    return 0;
}
