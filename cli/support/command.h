/* What a command is, and how it reports. */
#ifndef IDMINT_CLI_COMMAND_H
#define IDMINT_CLI_COMMAND_H

#include <idmint.h>
#include <limits.h>
#include <popt.h>
#include <string.h>

enum { EXIT_DONE = 0, EXIT_FAILED = 1, EXIT_USAGE = 2, EXIT_EXHAUSTED = 3, EXIT_LOW = 4 };
enum { EXIT_UPGRADE_DUE = EXIT_LOW }; /* either is what a --check found */

typedef struct {
    const char *name;    /* "pool draw" */
    const char *usage;   /* what follows the name: "NAME [-n N] [--pad]" */
    const char *summary; /* one line, no full stop */
    const char *details; /* paragraphs, each line ending in a newline; may be NULL */
    const char *examples;
    const struct poptOption *options; /* may be NULL */
    int least_arguments, most_arguments;
    /* Gets the arguments that are not options, and returns the exit status. */
    int (*run)(int count, char **arguments);
} command;

#define ANY_NUMBER INT_MAX

enum { TEXT_WAS_READ = 1 };

/* Entries of an options table. A text option that is not given stays NULL. */
#define TEXT_OPTION(name, letter, variable, placeholder, help)                                     \
    {                                                                                              \
        name, letter, POPT_ARG_STRING, variable, TEXT_WAS_READ, help, placeholder                  \
    }
#define FLAG_OPTION(name, variable, help)                                                          \
    {                                                                                              \
        name, '\0', POPT_ARG_NONE, variable, 0, help, NULL                                         \
    }
#define MORE_OPTIONS(table)                                                                        \
    {                                                                                              \
        NULL, '\0', POPT_ARG_INCLUDE_TABLE, (void *)(table), 0, NULL, NULL                         \
    }

/* Reads the options in argv, from argv[1], and runs the command or prints its help. */
int command_run(const command *chosen, int argc, char **argv);

/* Each writes a line to standard error. Those that return give the exit status. */
int report_error(const idmint_error *error);
int report_failure(const char *format, ...) __attribute__((format(printf, 1, 2)));
int report_usage(const char *format, ...) __attribute__((format(printf, 1, 2)));
void report_warning(const char *format, ...) __attribute__((format(printf, 1, 2)));
void report_note(const char *format, ...) __attribute__((format(printf, 1, 2)));

#ifdef __APPLE__
#define mempcpy __builtin_mempcpy
#endif

/* A plain memset of what is not read again would be left out. */
static inline void wipe(void *secret, size_t size)
{
    __asm__ volatile("" : : "r"(memset(secret, 0, size)) : "memory");
}

#endif
