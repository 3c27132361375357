#include "support/arguments.h"
#include "support/store.h"
#include "support/table.h"

#include <stdio.h>
#include <string.h>

static int as_json;

static const struct poptOption options[] = {
    MORE_OPTIONS(layout_options), MORE_OPTIONS(store_options),
    FLAG_OPTION("json", &as_json, "print one JSON object a line"), POPT_TABLEEND};

static void print_text(const char *claim)
{
    printf("%s  %s  ", text_in(claim, "host").text, text_in(claim, "hostname").text);
    short_text until = text_in(claim, "until");
    if (*until.text)
        printf("%s %s", flag_in(claim, "expired") ? "free since" : "until", until.text);
    else
        printf("for good");
    puts(flag_in(claim, "own") ? "  (own)" : "");
}

static int print_claims(char *reply)
{
    /* Other hosts chose their names, which must not reach a terminal as control codes. */
    make_printable(reply);
    for (char *claim = member_in(reply, "claims") + 1, *end; *claim == '{'; claim = end + 1) {
        end = strchr(member_in(claim, "own"), '}') + 1;
        *end = '\0';
        if (as_json)
            print_reply(claim);
        else
            print_text(claim);
    }
    return EXIT_DONE;
}

static int run(int count, char **arguments)
{
    (void)count, (void)arguments;
    return call_store("hosts.list", REQUEST({"layout", .text = layout_text}), print_claims);
}

const command hosts_list_command = {
    .name = "hosts list",
    .usage = "[--layout L] [--store STORE] [--json]",
    .summary = "List the claimed host codes and their holders",
    .details = "Shows the latest claim on each code, also where it has ended.\n",
    .examples = "  idmint hosts list --store postgresql://db.example.com/app\n"
                "  idmint hosts list --layout 20 --json\n",
    .options = options,
    .run = run,
};
