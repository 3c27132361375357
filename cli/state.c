#include "support/state.h"
#include "support/arguments.h"
#include "support/duration.h"
#include "support/table.h"

#include <jansson.h>
#include <stdio.h>

static int as_json;

static const struct poptOption options[] = {MORE_OPTIONS(layout_options),
                                            FLAG_OPTION("json", &as_json, "print one JSON object"),
                                            POPT_TABLEEND};

static const char *const sharers[] = {
    [IDMINT_SCOPE_NAMED] = "all who name this directory",
    [IDMINT_SCOPE_MACHINE] = "all users who may write to this directory",
    [IDMINT_SCOPE_USER] = "this user's processes",
    [IDMINT_SCOPE_PROCESS] = "only one process and its children",
    [IDMINT_SCOPE_TEMPORARY] = "this user's processes that have no home to write to",
};

static int print_json(char *reply)
{
    /* The cause may quote any path, and cut it short. */
    make_printable(member_in(reply, "fallback_cause"));
    json_t *checked = json_string(reply);
    int status = checked
                     ? print_reply(reply)
                     : report_failure("the state directory's path is not UTF-8, as JSON must be");
    json_decref(checked);
    return status;
}

static int print_text(const idmint_state_info *state)
{
    printf("directory  %s\n", *state->directory ? state->directory : "none");
    printf("mark       %s\n", *state->mark_name ? state->mark_name : "in memory");
    printf("shared by  %s\n", sharers[state->scope]);
    printf("lead       %s\n",
           state->lead_microseconds ? duration_text_of(state->lead_microseconds).text : "none");
    if (state->claim_ends)
        printf("host       %s, claimed until %s\n", state->host_code,
               time_text_of(state->claimed_until).text);
    else if (*state->host_code)
        printf("host       %s, %s\n", state->host_code,
               state->claimed ? "claimed for good" : "from the host's name");
    return EXIT_DONE;
}

static int show(idmint_handle *generator)
{
    idmint_state_info state = IDMINT_STATE_INFO;
    idmint_error error;
    if (idmint_generator_state(idmint_handle_object(generator, IDMINT_KIND_GENERATOR), &state,
                               &error) != IDMINT_OK)
        return report_error(&error);
    int status =
        as_json ? call_table(generator, "generator.state", NULL, print_json) : print_text(&state);
    warn_about_state(&state);
    return status;
}

static int run(int count, char **arguments)
{
    (void)count, (void)arguments;
    idmint_handle *generator;
    int status =
        open_handle(&generator, NULL, "generator.open", REQUEST({"layout", .text = layout_text}));
    if (status == EXIT_DONE)
        status = show(generator);
    idmint_handle_release(generator);
    return status;
}

const command state_command = {
    .name = "state",
    .usage = "[--layout L] [--json]",
    .summary = "Show the state directory, the host code and any lead",
    .details = "The mark, a small file in the state directory, keeps IDs from repeating. Its\n"
               "lead is how far the newest ID is ahead of the clock, as after the clock was set\n"
               "back. 'idmint state reset' gives up a lead.\n",
    .examples = "  idmint state\n"
                "  IDMINT_STATE=/srv/app/idmint idmint state --layout 20 --json\n",
    .options = options,
    .run = run,
};
