#include "lists/codes.h"

#include <stdio.h>
#include <string.h>

static int shows_date;

static idmint_status print_code(const void *format, const char *text, size_t length,
                                idmint_error *error)
{
    char code[IDMINT_CODE_SIZE];
    idmint_status status = idmint_code_normalize(format, text, length, code, sizeof code, error);
    int64_t value;
    idmint_date period = 0;
    if (status == IDMINT_OK && shows_date)
        status = idmint_code_read_dated(format, text, length, &value, &period, error);
    if (status == IDMINT_OK && period)
        printf("%s\t%04d-%02d-%02d\n", code, period / 10000, period / 100 % 100, period % 100);
    else if (status == IDMINT_OK)
        puts(code);
    return status;
}

static int run(int count, char **arguments)
{
    idmint_code_format *format = NULL;
    int status = open_code_format(&format);
    if (status == EXIT_DONE && shows_date && !strchr(code_text, '{'))
        status = report_usage("--show-date needs a format with {yyyy}, {yy}, {mm} or {dd}");
    if (status == EXIT_DONE)
        status = for_each_code(format, count, arguments, print_code, format);
    idmint_code_format_close(format);
    return status;
}

static const struct poptOption options[] = {
    MORE_OPTIONS(code_options),
    FLAG_OPTION("show-date", &shows_date, "also print each code's date, after a tab"),
    MORE_OPTIONS(item_list_options), POPT_TABLEEND};

const command code_command = {
    .name = "code",
    .usage = "--code FORMAT [--show-date] [TEXT... | --file FILE]",
    .summary = "Check typed codes, and print each as it should be written",
    .details = "Case and delimiters do not matter. With no TEXT, reads one code a line, or a\n"
               "column of CSV or TSV, from FILE or standard input.\n"
               "\n"
               "A format is a pattern, and then settings after commas. In the pattern, # is a\n"
               "digit, * is a character of the alphabet, ? is a random one, and letters, digits,\n"
               "spaces and - _ . : / stand for themselves. {yyyy}, {yy}, {mm} and {dd} print a\n"
               "date. The settings are:\n"
               "  check              append a character that catches a slip\n"
               "  check=SCHEME       the same with luhn, damm, verhoeff or mod97, for digits\n"
               "  alphabet=NAME      safe (the default, with no vowels), crockford or base36\n"
               "  chars=CHARACTERS   an alphabet of your own\n"
               "  lower              print the alphabet in lower case\n",
    .examples = "  idmint code --code 'ORD-####-###,check=damm' 'ord 6300 2174'\n"
                "  idmint code --code '#######,check=luhn' --column number --file customers.csv\n",
    .options = options,
    .most_arguments = ANY_NUMBER,
    .run = run,
};
