/* A request, and the same bytes as a list of codes. A name that is accepted has no NUL in it. */
#include "ops/request.h"
#include "support/fuzz.h"

#include <stdlib.h>
#include <string.h>

static idmint_status check_item(void *context, const char *text, size_t length, idmint_error *error)
{
    (void)context, (void)error;
    require(text[length] == '\0');
    return IDMINT_OK;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *json = calloc(size + 1, 1);
    require(json);
    request_members in = {0};
    memcpy(json, data, size);
    if (succeeds(request_read(json, "name! force min count rate id time key", &in, &fuzz_error)))
        require(in.name.text && strlen(in.name.text) == in.name.length && !in.max.given);
    memcpy(json, data, size);
    outcome(request_read_strings(json, size, check_item, NULL, &fuzz_error));
    free(json);
    return 0;
}
