/* usage: store_client LOCATION TIME_LIMIT_MILLISECONDS POOL
 *
 * Keeps one connection, and answers the opening and then each line of input with a line: "ok" and
 * a number, or "error", the status and the message. The lines are:
 *
 *   reserve COUNT | give FIRST COUNT | unuse INDEX | exclude COUNT STEP | claim CODE | fork | hog
 */
#include "store/fixture.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static pool_record record;

static idmint_status exclude_multiples(uint64_t count, uint64_t step, uint64_t *added)
{
    exclusion request = {.indices = {calloc(count, sizeof(uint64_t)), count}};
    exclusion_counts counts = {0};
    bool stale;
    if (!request.indices.items)
        return fail_memory(&test_error);
    for (uint64_t i = 0; i < count; i++)
        request.indices.items[i] = i * step;
    idmint_status status =
        CALL(exclude, &record.reference, record.revision, &request, &counts, &stale);
    free(request.indices.items);
    *added = counts.added;
    return status;
}

static idmint_status obey(const char *line, uint64_t *result)
{
    char *rest;
    uint64_t first = strtoull(line + strcspn(line, " "), &rest, 10),
             second = strtoull(rest, NULL, 10);
    bool stale = false;
    reservation taken = {0};
    idmint_status status;
    switch (line[0]) {
    case 'g':
        return CALL(
            give_back, &record.reference,
            &(give_back_request){.indices = &(run_list){&(index_run){first, second}, 1, second}});
    case 'u':
        return CALL(release, &record.reference, &(index_list){&first, 1}, &(uint64_t){UINT64_MAX});
    case 'e':
        return exclude_multiples(first, second, result);
    case 'c':
        status = CALL(swap_claim, "space", &(claim_record){.code = first}, &stale);
        *result = !stale;
        return status;
    default:
        test_error = (idmint_error){0};
        status = CALL(reserve, &record.reference, BETWEEN(first, first), &taken);
        *result = taken.indices.count ? taken.indices.items[0].first : 0;
        reservation_free(&taken);
        /* A try that failed must leave no message behind if a later one succeeded. */
        return status == IDMINT_OK ? test_error.status : status;
    }
}

static void reply(idmint_status status, uint64_t result)
{
    if (status == IDMINT_OK)
        printf("ok %" PRIu64 "\n", result);
    else
        printf("error %d %s\n", status, test_error.message);
    fflush(stdout);
}

static void serve(idmint_store *store, const char *line)
{
    uint64_t result = 0;
    idmint_status status = store_enter(store, &tested, &test_error);
    if (status == IDMINT_OK) {
        status = obey(line, &result);
        store_leave(store);
    }
    reply(status, result);
}

static void reserve_in_child(idmint_store *store)
{
    if (fork() == 0) {
        serve(store, "reserve 1");
        idmint_store_close(store);
        _exit(0);
    }
    wait(NULL);
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    idmint_store *store;
    idmint_store_options options =
        IDMINT_STORE_OPTIONS(.location = argv[1],
                             .time_limit_milliseconds = strtoull(argv[2], NULL, 10));
    idmint_status status = idmint_store_open(&store, &options, &test_error);
    if (status == IDMINT_OK && (status = store_enter(store, &tested, &test_error)) == IDMINT_OK) {
        status = CALL(load, argv[3], &record, NULL);
        store_leave(store);
    }
    reply(status, 0);
    for (char line[80]; status == IDMINT_OK && fgets(line, sizeof line, stdin);) {
        if (line[0] == 'f')
            reserve_in_child(store);
        else if (line[0] == 'h')
            while (status == IDMINT_OK)
                status = obey("reserve 1", &(uint64_t){0});
        else
            serve(store, line);
    }
    idmint_store_close(store);
    return 0;
}
