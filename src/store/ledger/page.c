/* A page is its numbers and then their checksum, each in LEB128. */
#include "store/ledger/session.h"

#include "base/array.h"
#include "base/bytes.h"
#include "base/error.h"
#include "base/minmax.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_NUMBER = 10 };

/* Ties a page to its pool and its place. */
static uint64_t page_seed(const session *current, uint64_t number)
{
    uint64_t identity;
    memcpy(&identity, current->head.reference.identity, sizeof identity);
    return little_endian64(identity) ^ number;
}

static uint8_t *put_number(uint8_t *out, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        *out++ = (uint8_t)(number | 0x80);
    *out++ = (uint8_t)number;
    return out;
}

/* Gives how many there are, or 0 if one is too long or cut short. */
static size_t get_numbers(const uint8_t *bytes, size_t size, uint64_t *out)
{
    size_t count = 0;
    uint64_t number = 0;
    unsigned shift = 0;
    for (size_t i = 0; i < size && (shift < 63 || bytes[i] <= 1); i++) {
        number |= (uint64_t)(bytes[i] & 0x7F) << shift;
        shift += 7;
        if (bytes[i] < 0x80) {
            out[count++] = number;
            number = shift = 0;
        }
    }
    return shift == 0 ? count : 0;
}

idmint_status page_read(session *current, uint64_t number, uint64_t **words, size_t *count)
{
    uint8_t *bytes = NULL;
    size_t size = 0;
    idmint_status status =
        current->ledger->backend->read_page(current->ledger, number, &bytes, &size, current->error);
    if (status != IDMINT_OK)
        return status;
    uint64_t *numbers = array_resize(NULL, size + 1, sizeof *numbers);
    size_t found = numbers && bytes ? get_numbers(bytes, size, numbers) : 0;
    free(bytes);
    if (!numbers)
        return fail_memory(current->error);
    if (found < 2 ||
        numbers[found - 1] != checksum_of(page_seed(current, number), numbers, found - 1)) {
        free(numbers);
        session_damaged(current, "a page");
        return IDMINT_DAMAGED;
    }
    *words = numbers;
    *count = found - 1;
    return IDMINT_OK;
}

idmint_status page_overwrite(session *current, const uint64_t *words, size_t count, uint64_t number)
{
    current->changed = current->has_written_page = true;
    uint8_t *bytes = array_resize(NULL, count + 1, LONGEST_NUMBER);
    if (!bytes)
        return fail_memory(current->error);
    uint8_t *end = bytes;
    for (size_t i = 0; i < count; i++)
        end = put_number(end, words[i]);
    end = put_number(end, checksum_of(page_seed(current, number), words, count));
    idmint_status status = current->ledger->backend->write_page(
        current->ledger, number, bytes, (size_t)(end - bytes), current->error);
    free(bytes);
    return status;
}

idmint_status page_write(session *current, const uint64_t *words, size_t count, uint64_t *number)
{
    *number = larger(current->head.next_page, current->ledger->least_page);
    current->head.next_page = *number + 1;
    return page_overwrite(current, words, count, *number);
}

idmint_status page_discard(session *current, uint64_t number)
{
    current->changed = true;
    return runs_append(&current->dead_pages, number, 1, current->error);
}
