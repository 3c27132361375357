#include "support/arguments.h"
#include "support/duration.h"
#include "support/output.h"
#include "support/state.h"
#include "support/zone.h"

#include <string.h>

enum { BATCH = 4096 };

static char *count_text, *host_code, *hostname, *at_text, *delimiter, *lead_text;

static const struct poptOption options[] = {
    TEXT_OPTION("count", 'n', &count_text, "N", "how many to make (default: 1)"),
    MORE_OPTIONS(layout_options),
    TEXT_OPTION("host", '\0', &host_code, "CODE", "the host field itself"),
    TEXT_OPTION("hostname", '\0', &hostname, "NAME", "derive the host field from this name"),
    TEXT_OPTION("at", '\0', &at_text, "TIME", "make them for this time, not for now"),
    MORE_OPTIONS(zone_options),
    TEXT_OPTION("delimiter", '\0', &delimiter, "TEXT", "between groups: - _ . : / or space"),
    TEXT_OPTION("max-lead", '\0', &lead_text, "DURATION", "fail if further ahead of the clock"),
    POPT_TABLEEND};

typedef struct {
    idmint_generator *generator;
    const idmint_layout *layout;
    idmint_instant at;
    uint64_t total;
} request;

static idmint_status print_ids(const idmint_layout *layout, const char *ids, size_t count,
                               idmint_error *error)
{
    static char lines[BATCH * IDMINT_GROUPED_SIZE];
    size_t length = idmint_layout_length(layout);
    char *end = lines;
    for (const char *id = ids; id < ids + count * length; id += length) {
        if (delimiter) {
            idmint_status status =
                idmint_format(layout, id, length, delimiter, end, IDMINT_GROUPED_SIZE, error);
            if (status != IDMINT_OK)
                return status;
            end += strlen(end);
        } else {
            end = mempcpy(end, id, length);
        }
        *end++ = '\n';
    }
    output_write(lines, (size_t)(end - lines));
    return IDMINT_OK;
}

static idmint_status make_ids(const request *asked, idmint_error *error)
{
    static char ids[BATCH * IDMINT_ID_SIZE];
    idmint_status status = IDMINT_OK;
    size_t count;
    for (uint64_t done = 0; done < asked->total && status == IDMINT_OK && !output_failed();
         done += count) {
        count = asked->total - done < BATCH ? (size_t)(asked->total - done) : BATCH;
        if (at_text)
            status = idmint_new_many_at(asked->generator, asked->at, ids, sizeof ids, asked->total,
                                        done, count, error);
        else
            status = idmint_new_many(asked->generator, ids, sizeof ids, count, error);
        if (status == IDMINT_OK)
            status = print_ids(asked->layout, ids, count, error);
    }
    return status;
}

static idmint_status warn_afterwards(idmint_generator *generator, idmint_error *error)
{
    idmint_state_info state = IDMINT_STATE_INFO;
    idmint_status status = idmint_generator_state(generator, &state, error);
    if (status == IDMINT_OK)
        warn_about_state(&state);
    return status;
}

static int run(int count, char **arguments)
{
    (void)count, (void)arguments;
    request asked = {.total = 1};
    idmint_generator_options chosen =
        IDMINT_GENERATOR_OPTIONS(.layout = layout_text, .host_code = host_code,
                                 .hostname = hostname);
    int status = count_argument("-n", count_text, &asked.total);
    if (status == EXIT_DONE)
        status = duration_argument("--max-lead", lead_text, &chosen.largest_lead_milliseconds);
    if (status == EXIT_DONE && at_text)
        status = time_argument("--at", at_text, &asked.at);
    if (status != EXIT_DONE)
        return status;

    idmint_error error;
    if (idmint_generator_open(&asked.generator, &chosen, &error) != IDMINT_OK)
        return report_error(&error);
    asked.layout = idmint_generator_layout(asked.generator);
    if (make_ids(&asked, &error) != IDMINT_OK ||
        (!at_text && warn_afterwards(asked.generator, &error) != IDMINT_OK))
        status = report_error(&error);
    idmint_generator_close(asked.generator);
    return status;
}

const command new_command = {
    .name = "new",
    .usage = "[-n N] [OPTION...]",
    .summary = "Make IDs that sort by time",
    .details = "The default ID has 24 characters and is safe on any number of machines. The\n"
               "short ID, --layout 16, never repeats among all who share a state directory\n"
               "('idmint state' names it), nor between hosts with different codes.\n",
    .examples = "  idmint new\n"
                "  idmint new --layout 16\n"
                "  idmint new -n 3 --layout spoken --delimiter -\n"
                "  idmint new --at 2012-05-21T15:24:08Z --host 6E\n"
                "  idmint new --max-lead 1m\n",
    .options = options,
    .run = run,
};
