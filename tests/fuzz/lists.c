/* Options on the first line, as "column,second column,encoding,separator,skip,thousands", and then
 * a file. Saved as Windows would save it, the file must give the same numbers. */
#include "reader/fields.h"
#include "reader/integer.h"
#include "support/fuzz.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    int status;
    uint64_t rows, digest;
} reading;

static char *next_option(char **options)
{
    char *option = strsep(options, ",");
    return option && *option ? option : NULL;
}

static void set_option(const char *name, char *value)
{
    const struct poptOption *option = reader_options;
    while (strcmp(option->longName, name) != 0)
        option++;
    *(char **)option->arg = value;
}

static int64_t checked_number(const reader_field *field, const char *thousands)
{
    int64_t number = 0;
    require(field->text[field->length] == '\0');
    if (read_integer(field, thousands, &number))
        return 0;
    char *digits = calloc(field->length + 1, 1), *next = digits;
    require(digits);
    char room[NARROWED_SIZE];
    for (const char *text = narrowed(field, room).text; *text; text++) {
        bool is_group = thousands && *thousands == '.' && strspn(text + 1, "0123456789") == 3;
        if (*text == '.' && !is_group)
            break;
        if (strchr("-0123456789", *text))
            *next++ = *text;
    }
    errno = 0;
    require(strtoll(digits, NULL, 10) == number && errno == 0);
    free(digits);
    return number;
}

static reading read_list(const reader_request *request, const char *thousands, const void *contents,
                         size_t size)
{
    write_file(request->path, contents, size);
    reader *input;
    reading found = {.status = reader_open(&input, request)};
    if (found.status != EXIT_DONE)
        return found;
    uint64_t line = 0;
    for (const reader_field *row; (row = reader_next(input)); found.rows++) {
        require(reader_line(input) > line);
        line = reader_line(input);
        for (size_t i = 0; i < READER_MOST_COLUMNS && request->columns[i].judge; i++)
            found.digest = found.digest * 31 + (uint64_t)checked_number(&row[i], thousands) + line;
    }
    found.status = reader_close(input);
    return found;
}

static void compare_with_windows(const reader_request *request, const char *thousands,
                                 fuzz_input file, reading plain)
{
    char *saved = malloc(2 * file.size + 3);
    require(saved);
    char *end = mempcpy(saved, "\xEF\xBB\xBF", 3);
    for (size_t i = 0; i < file.size; i++) {
        if (file.data[i] == '\n' && (i == 0 || file.data[i - 1] != '\r'))
            *end++ = '\r';
        *end++ = (char)file.data[i];
    }
    reading windows = read_list(request, thousands, saved, (size_t)(end - saved));
    require(windows.status == plain.status && windows.rows == plain.rows &&
            windows.digest == plain.digest);
    free(saved);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static char *const encodings[] = {"UTF-16", "CP1252", "UTF-8"};
    silence_reports();
    fuzz_input file = {data, size};
    char *line = take_line(&file), *options = line, path[PATH_MAX];
    snprintf(path, sizeof path, "%s/list", empty_scratch());
    reader_request request = {.path = path, .allows_bare_header = true, .is_wary = size % 2};
    request.columns[0] = (reader_column){"--column", next_option(&options), judge_integer};
    const char *second = next_option(&options), *encoding = next_option(&options);
    if (second && request.columns[0].choice)
        request.columns[1] = (reader_column){"--second", second, judge_integer};
    request.keeps_nulls = second;
    set_option("encoding", encoding ? encodings[(uint8_t)*encoding % 3] : NULL);
    set_option("separator", next_option(&options));
    set_option("skip", next_option(&options));
    const char *thousands =
        options && strlen(options) == 1 && strchr(",.' _", *options) ? options : NULL;
    request.commas = commas_of(thousands);

    reading plain = read_list(&request, thousands, file.data, file.size);
    if (!encoding && file.size > 0 && file.data[0] != 0xEF)
        compare_with_windows(&request, thousands, file, plain);
    free(line);
    return 0;
}
