/* A letter that chooses an operation, and then etcd's replies, one a line, each after its HTTP
 * status. Status 0 is a lost reply. Text within <> is sent in base 64, so that the fuzzer can
 * change what keys hold. libcurl is never asked to send, and the clock is simulated. */
#include "store/etcd/etcd.h"
#include "os/os.h"
#include "support/fuzz.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern const store_module idmint_store_module;

static struct {
    fuzz_input replies;
    FILE *stream;
    long http_status;
    int64_t now;
    bool is_swap, acknowledged; /* whether a reply has said that a swap succeeded */
} server;

CURLcode set_option(CURL *curl, CURLoption option, ...) REPLACES(curl_easy_setopt);
CURLcode get_info(CURL *curl, CURLINFO info, ...) REPLACES(curl_easy_getinfo);
CURLcode answer(CURL *curl) REPLACES(curl_easy_perform);
int64_t simulated_now(void) REPLACES(os_monotonic_nanoseconds);
bool simulated_pause(int64_t deadline, int64_t pause) REPLACES(back_off);

CURLcode set_option(CURL *curl, CURLoption option, ...)
{
    (void)curl;
    va_list arguments;
    va_start(arguments, option);
    if (option == CURLOPT_WRITEDATA)
        server.stream = va_arg(arguments, FILE *);
    if (option == CURLOPT_URL)
        server.is_swap = strstr(va_arg(arguments, char *), "kv/txn");
    /* A token from a reply must not add a header of its own. */
    if (option == CURLOPT_HTTPHEADER)
        for (struct curl_slist *header = va_arg(arguments, void *); header; header = header->next)
            require(!strpbrk(header->data, "\r\n"));
    va_end(arguments);
    return CURLE_OK;
}

CURLcode get_info(CURL *curl, CURLINFO info, ...)
{
    (void)curl;
    va_list arguments;
    va_start(arguments, info);
    *va_arg(arguments, long *) = info == CURLINFO_RESPONSE_CODE ? server.http_status : 0;
    va_end(arguments);
    return CURLE_OK;
}

/* Encodes the innermost <> a few times over, and frees what it was given. */
static char *encoded(char *text)
{
    char *start, *end;
    for (int i = 0;
         i < 12 && (end = strchr(text, '>')) && (start = memrchr(text, '<', (size_t)(end - text)));
         i++) {
        json_t *inside = base64_of(start + 1, (size_t)(end - start - 1));
        char *whole;
        require(asprintf(&whole, "%.*s%s%s", (int)(start - text), text, json_string_value(inside),
                         end + 1) >= 0);
        json_decref(inside);
        free(text);
        text = whole;
    }
    return text;
}

CURLcode answer(CURL *curl)
{
    (void)curl;
    server.now += 100000000;
    char *line = encoded(take_line(&server.replies)), *body;
    server.http_status = strtol(line, &body, 10);
    fputs(body, server.stream);
    json_t *reply = json_loads(body, 0, NULL);
    server.acknowledged |= server.is_swap && server.http_status == 200 &&
                           json_is_true(json_object_get(reply, "succeeded"));
    json_decref(reply);
    free(line);
    return server.http_status ? CURLE_OK : CURLE_OPERATION_TIMEDOUT;
}

int64_t simulated_now(void)
{
    return server.now;
}

bool simulated_pause(int64_t deadline, int64_t pause)
{
    server.now += pause;
    return server.now < deadline;
}

static void read_lists(store_connection *connection, bool of_claims)
{
    char(*names)[IDMINT_NAME_SIZE] = NULL;
    claim_record *claims = NULL;
    size_t count;
    if (!succeeds(of_claims
                      ? etcd_claims(connection, "hosts-36-2", &claims, &count, &fuzz_error)
                      : connection->operations->list(connection, &names, &count, &fuzz_error)))
        return;
    check_and_free_list(of_claims, names, claims, count);
}

/* Gives whether the store says that it wrote. */
static bool operate(store_connection *connection, uint64_t letter)
{
    static const pool_image image = {
        .record = {.reference = {.name = "orders", .identity = "an identity"},
                   .permutation_version = 1,
                   .range_count = 1,
                   .ranges = {{1, 1000}}},
        .contents.fresh.current = {0, 1000}};
    pool_record record;
    reservation taken;
    bool done = false, stale;
    if (letter == 'l' || letter == 'h') {
        read_lists(connection, letter == 'h');
    } else if (letter == 'c') {
        done = succeeds(ledger_create(connection, &image, POOL_NEW, &fuzz_error));
    } else if (letter == 'd') {
        done = succeeds(connection->operations->forget(connection, "orders", &fuzz_error));
    } else if (letter == 's') {
        done = succeeds(etcd_swap_claim(connection, "hosts-36-2", &(claim_record){.code = 7},
                                        &stale, &fuzz_error)) &&
               !stale;
    } else if (succeeds(ledger_load(connection, "orders", &record, NULL, &fuzz_error))) {
        done = succeeds(ledger_reserve(connection, &record.reference,
                                       &(reserve_request){.least = 5, .most = 5}, &taken,
                                       &fuzz_error));
        runs_free(&taken.indices);
        progress_free(&taken.report.progress);
    }
    return done;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    server.replies = (fuzz_input){data, size};
    server.acknowledged = false;
    uint64_t letter = take_number(&server.replies, 1);
    const char *location =
        letter == 'a' ? "etcd://user:secret@a.invalid" : "etcd://a.invalid,b.invalid";
    store_connection *connection;
    if (!succeeds(idmint_store_module.connect(&connection, location, 2000, &fuzz_error)))
        return 0;
    require(!operate(connection, letter) || server.acknowledged);
    connection->operations->close(connection, false);
    return 0;
}
