/* Finds the command that the first words name. */
#include "base/secrets.h"
#include "support/command.h"
#include "support/output.h"
#include "support/store.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

extern const command new_command, parse_command, convert_command, candidates_command,
    bounds_command, backfill_command, odds_command, hosts_check_command, hosts_claim_command,
    hosts_release_command, hosts_revoke_command, hosts_list_command, state_command,
    state_reset_command, speed_command, shuffle_command, code_command, hide_command, reveal_command,
    pool_create_command, pool_draw_command, pool_status_command, pool_scopes_command,
    pool_set_command, pool_extend_command, pool_exclude_command, pool_release_command,
    pool_locate_command, pool_export_command, pool_list_command, pool_dump_command,
    pool_restore_command, pool_setback_command, pool_drop_command, store_upgrade_command,
    sql_postgres_command;

static const command *const commands[] = {
    &new_command,          &parse_command,         &convert_command,       &candidates_command,
    &bounds_command,       &backfill_command,      &odds_command,          &hosts_check_command,
    &hosts_claim_command,  &hosts_release_command, &hosts_revoke_command,  &hosts_list_command,
    &state_command,        &state_reset_command,   &speed_command,         &shuffle_command,
    &code_command,         &hide_command,          &reveal_command,        &pool_create_command,
    &pool_draw_command,    &pool_status_command,   &pool_scopes_command,   &pool_set_command,
    &pool_extend_command,  &pool_exclude_command,  &pool_release_command,  &pool_locate_command,
    &pool_export_command,  &pool_list_command,     &pool_dump_command,     &pool_restore_command,
    &pool_setback_command, &pool_drop_command,     &store_upgrade_command, &sql_postgres_command};

enum { COMMAND_COUNT = sizeof commands / sizeof commands[0] };

/* What follows `word` in a command's name: "" if that is the whole name, NULL if it starts
 * otherwise. */
static const char *after_word(const command *candidate, const char *word)
{
    size_t length = strcspn(candidate->name, " ");
    if (strlen(word) != length || strncmp(candidate->name, word, length) != 0)
        return NULL;
    return candidate->name + length + (candidate->name[length] == ' ');
}

/* Lists the commands that start with `group`, or all for NULL. */
static void print_overview(FILE *stream, const char *group)
{
    fprintf(stream,
            "Usage: idmint COMMAND [OPTION...]\n\n"
            "Makes keys for rows: time-ordered IDs, and numbers and codes that never repeat.\n\n");
    for (size_t i = 0; i < COMMAND_COUNT; i++)
        if (!group || after_word(commands[i], group))
            fprintf(stream, "  %-15s%s\n", commands[i]->name, commands[i]->summary);
    fprintf(stream,
            "\nExamples:\n"
            "  idmint new --delimiter -\n"
            "  idmint pool create customers --min 100000 --max 999999\n"
            "  idmint pool draw customers -n 3\n\n"
            "'idmint COMMAND --help' describes a command; 'idmint --version' names the release.\n"
            "Exit status: 0 done, 1 failed or bad data, 2 bad usage, 3 pool exhausted,\n"
            "4 pool low or upgrade due (with --check).\n");
}

static bool asks_for_help(const char *word)
{
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0;
}

static int dispatch(int argc, char **argv)
{
    if (argc < 2) {
        print_overview(stderr, NULL);
        return EXIT_USAGE;
    }
    if (strcmp(argv[1], "--version") == 0) {
        printf("idmint %s\n", idmint_version());
        return EXIT_DONE;
    }
    if (asks_for_help(argv[1])) {
        print_overview(stdout, NULL);
        return EXIT_DONE;
    }

    const command *one_word = NULL;
    bool is_group = false;
    for (size_t i = 0; i < COMMAND_COUNT; i++) {
        const char *rest = after_word(commands[i], argv[1]);
        if (!rest)
            continue;
        if (!*rest)
            one_word = commands[i];
        else if (argc > 2 && strcmp(rest, argv[2]) == 0)
            return command_run(commands[i], argc - 2, argv + 2);
        else
            is_group = true;
    }
    if (one_word)
        return command_run(one_word, argc - 1, argv + 1);
    if (!is_group)
        return report_usage("there is no command '%s'", argv[1]);
    if (argc > 2 && !asks_for_help(argv[2]))
        return report_usage("there is no command '%s %s'", argv[1], argv[2]);
    print_overview(argc > 2 ? stdout : stderr, argv[1]);
    return argc > 2 ? EXIT_DONE : EXIT_USAGE;
}

/* --store may also come before the command. */
static int dispatch_after_store(int argc, char **argv)
{
    static const char joined[] = "--store=";
    bool apart = argc > 2 && strcmp(argv[1], "--store") == 0;
    if (!apart && (argc < 2 || strncmp(argv[1], joined, strlen(joined)) != 0))
        return dispatch(argc, argv);
    store_text = apart ? argv[2] : argv[1] + strlen(joined);
    int taken = apart ? 2 : 1;
    return dispatch(argc - taken, argv + taken);
}

/* A state file that took the number of a closed standard stream would be written over by output.
 * Opened the wrong way round, the stand-in still fails each use. */
static void occupy_closed_streams(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0)
            open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

/* Other users can read a process's arguments, as ps does. The command goes on with a copy. */
static bool move_secrets_out(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        char *secret = find_secret(argv[i]);
        if (!secret)
            continue;
        argv[i] = strdup(argv[i]);
        wipe(secret, strlen(secret));
        if (!argv[i])
            return false;
    }
    return true;
}

int main(int argc, char **argv)
{
    if (!move_secrets_out(argc, argv))
        return report_failure("out of memory");
    occupy_closed_streams();
    /* As errors, these let a command give back the values that it could not write. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    return output_finish(dispatch_after_store(argc, argv));
}
