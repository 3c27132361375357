/* All that Windows has of the command. The rest leans on the signals and files of POSIX. */
#include <fcntl.h>
#include <idmint.h>
#include <io.h>
#include <stdio.h>
#include <string.h>

static const unsigned char script[] = {
#include "plain/edition.sql.inc"
};

int main(int argc, char **argv)
{
    bool replaces = argc == 4 && strcmp(argv[3], "--replace-extension") == 0;
    _setmode(_fileno(stdout), _O_BINARY);
    if (argc == 2 && strcmp(argv[1], "--version") == 0) {
        puts("idmint " IDMINT_VERSION);
    } else if (argc == 3 + replaces && !strcmp(argv[1], "sql") && !strcmp(argv[2], "postgres")) {
        fputs(replaces ? "SET idmint_script.replace_extension = on;\n" : "", stdout);
        fwrite(script, 1, sizeof script, stdout);
    } else {
        fputs("idmint: on Windows the command has only 'sql postgres [--replace-extension]' and "
              "'--version'; use the package's functions, or run the command under WSL\n",
              stderr);
        return 2;
    }
    if (fflush(stdout) == 0 && !ferror(stdout))
        return 0;
    perror("idmint: cannot write to standard output");
    return 1;
}
