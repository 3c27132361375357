/* What the fuzz targets share. */
#ifndef IDMINT_TESTS_FUZZ_H
#define IDMINT_TESTS_FUZZ_H

#include "store/store.h"

#include <idmint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Ends a declaration of the function that the linker puts in the place of `name`. */
#define REPLACES(name) __asm__("__wrap_" #name)

#define require(condition) ((condition) ? (void)0 : violated(#condition, __FILE__, __LINE__))
_Noreturn void violated(const char *condition, const char *file, int line);

/* Pass &fuzz_error to the call. This gives its status, and requires a message for a failure. */
extern idmint_error fuzz_error;
idmint_status outcome(idmint_status status);
#define succeeds(call) (outcome(call) == IDMINT_OK)

/* The input that is still to be used. Past its end, numbers are 0 and lines are empty. */
typedef struct {
    const uint8_t *data;
    size_t size;
} fuzz_input;

uint64_t take_number(fuzz_input *input, size_t bytes);
/* Without its line feed. The caller frees it. */
char *take_line(fuzz_input *input);

bool same_instant(idmint_instant one, idmint_instant other);

/* Requires that each name in a store's list, of claims or else of pools, has an end. */
void check_and_free_list(bool of_claims, char (*names)[IDMINT_NAME_SIZE], claim_record *claims,
                         size_t count);

/* A directory under $TMPDIR, emptied by each call and removed at exit. */
const char *empty_scratch(void);
void write_file(const char *path, const void *contents, size_t size);

/* Discards the command line's messages, but not libFuzzer's or the sanitizers'. */
void silence_reports(void);

#endif
