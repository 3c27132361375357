#include "support/command.h"

#include "base/secrets.h"
#include "support/progress.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const command *running;

static void __attribute__((format(printf, 2, 0)))
report(const char *kind, const char *format, va_list arguments)
{
    char message[2048];
    vsnprintf(message, sizeof message, format, arguments);
    hide_secrets(message);
    /* Messages quote users' text, which must not steer the terminal. */
    for (char *next = message; *next; next++)
        if (iscntrl((unsigned char)*next) && *next != '\n')
            *next = '?';
    progress_clear();
    fprintf(stderr, "idmint: %s%s\n", kind, message);
}

int report_failure(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report("", format, arguments);
    va_end(arguments);
    return EXIT_FAILED;
}

int report_usage(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report("", format, arguments);
    va_end(arguments);
    fprintf(stderr, "Try 'idmint %s%s--help'.\n", running ? running->name : "", running ? " " : "");
    return EXIT_USAGE;
}

void report_warning(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report("warning: ", format, arguments);
    va_end(arguments);
}

void report_note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report("", format, arguments);
    va_end(arguments);
}

int report_error(const idmint_error *error)
{
    report_note("%s", error->message);
    if (error->status == IDMINT_INVALID)
        return EXIT_USAGE;
    return error->status == IDMINT_EXHAUSTED ? EXIT_EXHAUSTED : EXIT_FAILED;
}

static int print_help(poptContext context)
{
    char usage[256];
    snprintf(usage, sizeof usage, "%s %s\n\n%s.\n", running->name, running->usage,
             running->summary);
    poptSetOtherOptionHelp(context, usage);
    poptPrintHelp(context, stdout, 0);
    if (running->details)
        printf("\n%s", running->details);
    printf("\nExamples:\n%s", running->examples);
    return EXIT_DONE;
}

/* popt drops the text of an option that is given again. `seen` has a place for each text option. */
/* NOLINTNEXTLINE(misc-no-recursion): tables include only a few others. */
static char **free_replaced_texts(const struct poptOption *option, char **seen)
{
    for (; option->arg; option++) {
        if (option->argInfo == POPT_ARG_INCLUDE_TABLE) {
            seen = free_replaced_texts(option->arg, seen);
        } else if (option->argInfo == POPT_ARG_STRING) {
            char *text = *(char **)option->arg;
            free(*seen == text ? NULL : *seen);
            *seen++ = text;
        }
    }
    return seen;
}

/* Collects the arguments that are not options, among them negative numbers. */
static int read_arguments(poptContext context, char **arguments, int *count)
{
    char *texts[64] = {0};
    for (int next; (next = poptGetNextOpt(context)) != -1;) {
        if (next == TEXT_WAS_READ) {
            free_replaced_texts(running->options, texts);
            /* popt keeps a second copy, which it would lose at the next argument. Having none is
             * the only sign that it ran out of memory and dropped the option. */
            char *copy = poptGetOptArg(context);
            if (!copy)
                return report_failure("out of memory");
            free(copy);
            continue;
        }
        char *argument;
        const char *word = poptBadOption(context, POPT_BADOPTION_NOALIAS);
        if (next == 0)
            argument = poptGetOptArg(context);
        else if (next == POPT_ERROR_BADOPT && isdigit((unsigned char)word[1]))
            argument = strdup(word);
        else
            return report_usage("%.*s: %s", (int)strcspn(word, "="), word, poptStrerror(next));
        if (!argument)
            return report_failure("out of memory");
        arguments[(*count)++] = argument;
    }
    return EXIT_DONE;
}

static int run_with(int count, char **arguments)
{
    if (count < running->least_arguments)
        return report_usage("an argument is missing: idmint %s %s", running->name, running->usage);
    if (count > running->most_arguments)
        return report_usage("unexpected argument '%s'", arguments[running->most_arguments]);
    return running->run(count, arguments);
}

int command_run(const command *chosen, int argc, char **argv)
{
    static const struct poptOption none[] = {POPT_TABLEEND};
    int help = 0;
    const struct poptOption help_option[] = {
        {"help", 'h', POPT_ARG_NONE, &help, 0, "show this help", NULL}, POPT_TABLEEND};
    const struct poptOption options[] = {MORE_OPTIONS(chosen->options ? chosen->options : none),
                                         MORE_OPTIONS(help_option), POPT_TABLEEND};
    running = chosen;
    argv[0] = (char *)"idmint";
    char **arguments = calloc((size_t)argc, sizeof *arguments);
    if (!arguments)
        return report_failure("out of memory");
    /* With either of these, popt would take the options after a pool's name for arguments. */
    unsetenv("POSIXLY_CORRECT");
    unsetenv("POSIX_ME_HARDER");
    poptContext context =
        poptGetContext(NULL, argc, (const char **)argv, options, POPT_CONTEXT_ARG_OPTS);
    int count = 0;
    int status =
        context ? read_arguments(context, arguments, &count) : report_failure("out of memory");
    if (status == EXIT_DONE)
        status = help ? print_help(context) : run_with(count, arguments);
    for (int i = 0; i < count; i++)
        free(arguments[i]);
    free(arguments);
    poptFreeContext(context);
    return status;
}
