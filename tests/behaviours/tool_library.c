/* usage: behaviours_library STORE
 *
 * Makes one call of the library for each line of input, on a handle of its own. A line is a verb,
 * a pool's name and numbers or codes, with tabs between them. It may end in scope=TEXT,
 * date=YYYY-MM-DD and scoped=1. The answer is a line too: "ok" and the result, or "error", the
 * status and the message.
 */
#include "support/test.h"

#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_NUMBERS = 100000 };

static idmint_store *store;
static idmint_pool *pool;
static const char *name, *scope;
static idmint_date date;
static bool scoped;
static idmint_date periods[MOST_NUMBERS]; /* of the numbers that were codes */
static int64_t numbers[MOST_NUMBERS];
static const char *words[MOST_NUMBERS]; /* the same, as text */
static size_t count;
static uint64_t warnings, left_at_warning;
static FILE *result;

#define SHOW(record, field) fprintf(result, " " #field "=%" PRId64, (int64_t)(record).field)

static void on_low(void *context, const char *pool_name, uint64_t left)
{
    (void)context, (void)pool_name;
    warnings++;
    left_at_warning = left;
}

/* From WARN_BELOW NEVER_LOW GROWS GROW_TO NEVER_GROWS */
static idmint_pool_settings settings_at(const int64_t *given)
{
    idmint_pool_settings settings =
        IDMINT_POOL_SETTINGS(.warn_below = (uint64_t)given[0], .never_low = given[1] != 0,
                             .grows = given[2] != 0, .grow_to = given[3],
                             .never_grows = given[4] != 0);
    return settings;
}

/* MIN MAX FORMAT KEY and the settings. A - stands for what is not given. */
static idmint_status create(void)
{
    uint8_t key[IDMINT_KEY_SIZE];
    idmint_pool_settings settings = settings_at(numbers + 4);
    settings.scoped = scoped;
    if (idmint_key_parse(words[3], strlen(words[3]), key, NULL) == IDMINT_OK)
        settings.key = key;
    if (strcmp(words[2], "-") == 0)
        return idmint_pool_create(store, name, numbers[0], numbers[1], &settings, &test_error);
    idmint_range range = {numbers[0], numbers[1]};
    return idmint_code_pool_create(store, name, words[2], strcmp(words[0], "-") ? &range : NULL,
                                   &settings, &test_error);
}

static char kept_dump[1 << 16];
static size_t kept_size;

static bool keep(void *context, const char *data, size_t size)
{
    (void)context;
    if (size > sizeof kept_dump - kept_size)
        return false;
    memcpy(kept_dump + kept_size, data, size);
    kept_size += size;
    return true;
}

static idmint_status dump(bool retire)
{
    kept_size = 0;
    return idmint_pool_dump(store, name, retire, keep, NULL, &test_error);
}

static size_t read_stream(void *stream, char *out, size_t size)
{
    return fread(out, 1, size, stream);
}

static idmint_status restore(void)
{
    FILE *stream = fmemopen(kept_dump, kept_size, "r");
    if (!stream)
        err(1, "no dump");
    idmint_status status = idmint_pool_restore(store, read_stream, stream, NULL, &test_error);
    fclose(stream);
    return status;
}

static idmint_status setback(void)
{
    return idmint_pool_declare_setback(pool, &test_error);
}

/* COUNT */
static idmint_status draw(void)
{
    count = (size_t)numbers[0];
    idmint_status status = idmint_draw_many(pool, numbers, count, &test_error);
    for (size_t i = 0; i < count; i++)
        fprintf(result, " %" PRId64, numbers[i]);
    return status;
}

/* COUNT */
static idmint_status draw_code(void)
{
    idmint_status status = IDMINT_OK;
    for (int64_t i = 0; status == IDMINT_OK && i < numbers[0]; i++) {
        char code[IDMINT_CODE_SIZE] = "";
        status = idmint_draw_code(pool, code, sizeof code, &test_error);
        fprintf(result, " %s", code);
    }
    return status;
}

/* COUNT, drawn one by one. Gives what was left at each warning. */
static idmint_status watch(void)
{
    idmint_status status = IDMINT_OK;
    for (int64_t i = 0, value; status == IDMINT_OK && i < numbers[0]; i++) {
        warnings = 0;
        status = idmint_draw(pool, &value, &test_error);
        while (warnings-- > 0)
            fprintf(result, " %" PRIu64, left_at_warning);
    }
    return status;
}

/* COUNT USED */
static idmint_status reserve(void)
{
    idmint_batch *batch;
    uint64_t used = (uint64_t)numbers[1];
    idmint_status status = idmint_batch_open(&batch, pool, (uint64_t)numbers[0], &test_error);
    return status == IDMINT_OK ? idmint_batch_close(batch, used, &test_error) : status;
}

static idmint_status show_status(void)
{
    idmint_pool_info info = IDMINT_POOL_INFO;
    idmint_status status = idmint_pool_status(pool, &info, &test_error);
    fprintf(result, " size=%" PRIu64, info.values);
    SHOW(info, used), SHOW(info, excluded), SHOW(info, returned), SHOW(info, remaining);
    SHOW(info, released), SHOW(info, outside), SHOW(info, room);
    SHOW(info, warn_below), SHOW(info, low), SHOW(info, retired);
    SHOW(info, setbacks), SHOW(info, setback_cause), SHOW(info, scoped), SHOW(info, scopes);
    if (info.grows)
        SHOW(info, grow_to);
    else
        fputs(" grow_to=off", result);
    for (size_t i = 0; i < info.range_count; i++)
        fprintf(result, "%s%" PRId64 "..%" PRId64, i ? "," : " ranges=", info.ranges[i].min,
                info.ranges[i].max);
    return status;
}

/* The settings */
static idmint_status configure(void)
{
    idmint_pool_settings settings = settings_at(numbers);
    return idmint_pool_configure(pool, &settings, &test_error);
}

/* [MIN] MAX */
static idmint_status extend(void)
{
    return count == 1 ? idmint_pool_extend_to(pool, numbers[0], &test_error)
                      : idmint_pool_extend(pool, numbers[0], numbers[1], &test_error);
}

/* DRY_RUN VALUE... */
static idmint_status exclude(void)
{
    idmint_exclude_options options = IDMINT_EXCLUDE_OPTIONS(.dry_run = numbers[0] != 0);
    idmint_exclude_report report = IDMINT_EXCLUDE_REPORT;
    idmint_status status = idmint_pool_exclude_dated(pool, numbers + 1, periods + 1, count - 1,
                                                     &options, &report, &test_error);
    SHOW(report, added), SHOW(report, known), SHOW(report, outside), SHOW(report, issued);
    SHOW(report, repeated);
    return status;
}

/* VALUE... */
static idmint_status release(void)
{
    return idmint_pool_release_dated(pool, numbers, periods, count, &test_error);
}

/* VALUE */
static idmint_status locate(void)
{
    static const char *const states[] = {"outside",  "fresh",    "used",
                                         "excluded", "returned", "released"};
    idmint_location location = IDMINT_LOCATION;
    idmint_pool *dated = NULL;
    idmint_status status =
        periods[0] ? idmint_scope_open(&dated, pool, NULL, periods[0], &test_error) : IDMINT_OK;
    if (status == IDMINT_OK)
        status = idmint_pool_locate(dated ? dated : pool, numbers[0], &location, &test_error);
    idmint_pool_close(dated, NULL);
    fprintf(result, " %s", states[location.state]);
    if (location.belongs)
        SHOW(location, position), SHOW(location, reached);
    return status;
}

static idmint_status read_code(size_t at, int64_t *out)
{
    return idmint_code_read_dated(idmint_pool_format(pool), words[at], strlen(words[at]), out,
                                  periods, &test_error);
}

/* SKIP_MISFITS CODE..., so that the values lie where `exclude` takes them */
static idmint_status exclude_codes(void)
{
    bool skips = numbers[0] != 0;
    size_t given = count;
    numbers[0] = 0;
    count = 1;
    for (size_t i = count; i < given; i++) {
        idmint_recovery found;
        idmint_status status =
            idmint_code_recover_dated(idmint_pool_format(pool), words[i], strlen(words[i]),
                                      &numbers[count], &periods[count], &found, &test_error);
        if (status == IDMINT_OK && !skips)
            status = read_code(i, &numbers[count]);
        if (status != IDMINT_OK)
            return status;
        count += found != IDMINT_RECOVERY_MISFIT;
    }
    idmint_status status = exclude();
    fprintf(result, " misfits=%zu", given - count);
    return status;
}

/* CODE */
static idmint_status release_code(void)
{
    idmint_status status = read_code(0, numbers);
    return status == IDMINT_OK ? release() : status;
}

/* CODE */
static idmint_status locate_code(void)
{
    idmint_status status = read_code(0, numbers);
    return status == IDMINT_OK ? locate() : status;
}

static bool show_scope(void *context, const idmint_scope_info *each)
{
    (void)context;
    fprintf(result, each->period ? " %s/%04d-%02d-%02d" : " %s/", each->scope, each->period / 10000,
            each->period / 100 % 100, each->period % 100);
    fprintf(result, "/%" PRIu64 "/%d", each->remaining, each->low);
    return true;
}

/* LOW_ONLY */
static idmint_status scopes(void)
{
    return idmint_scope_list(pool, numbers[0], show_scope, NULL, &test_error);
}

/* FORGET */
static idmint_status drop_scope(void)
{
    return idmint_scope_drop(pool, numbers[0], &test_error);
}

static idmint_status obey(const char *verb)
{
    static const struct {
        const char *verb;
        idmint_status (*run)(void);
    } calls[] = {
        {"draw", draw},
        {"watch", watch},
        {"reserve", reserve},
        {"status", show_status},
        {"configure", configure},
        {"extend", extend},
        {"exclude", exclude},
        {"release", release},
        {"locate", locate},
        {"setback", setback},
        {"draw_code", draw_code},
        {"exclude_codes", exclude_codes},
        {"release_code", release_code},
        {"locate_code", locate_code},
        {"scopes", scopes},
        {"drop_scope", drop_scope},
    };
    if (strcmp(verb, "create") == 0)
        return create();
    if (strcmp(verb, "drop") == 0)
        return idmint_pool_drop(store, name, &test_error);
    if (strcmp(verb, "forget") == 0)
        return idmint_pool_forget(store, name, &test_error);
    if (strcmp(verb, "backup") == 0 || strcmp(verb, "retire") == 0)
        return dump(strcmp(verb, "retire") == 0);
    if (strcmp(verb, "restore") == 0)
        return restore();
    idmint_pool_options options = IDMINT_POOL_OPTIONS(.largest_block = 1, .on_low = on_low);
    for (size_t i = 0; i < sizeof calls / sizeof calls[0]; i++) {
        if (strcmp(verb, calls[i].verb) != 0)
            continue;
        idmint_pool *whole = NULL, *part = NULL;
        idmint_status status = idmint_pool_open(&whole, store, name, &options, &test_error);
        if (status == IDMINT_OK && (scope || date))
            status = idmint_scope_open(&part, whole, scope, date, &test_error);
        pool = part ? part : whole;
        if (status == IDMINT_OK)
            status = calls[i].run();
        idmint_pool_close(part, NULL);
        idmint_pool_close(whole, NULL);
        return status;
    }
    errx(2, "no verb '%s'", verb);
}

static void answer(char *line)
{
    const char *verb = strsep(&line, "\t");
    name = strsep(&line, "\t\n");
    scope = NULL, date = 0, scoped = false;
    for (count = 0; line && *line && count < MOST_NUMBERS;) {
        const char *word = words[count] = strsep(&line, "\t\n");
        periods[count] = 0;
        if (strncmp(word, "scope=", 6) == 0)
            scope = word + 6;
        else if (strncmp(word, "date=", 5) == 0)
            idmint_date_parse(word + 5, strlen(word + 5), &date, NULL);
        else if (strcmp(word, "scoped=1") == 0)
            scoped = true;
        else
            numbers[count++] = strtoll(word, NULL, 10);
    }
    char *text;
    size_t size;
    if (!(result = open_memstream(&text, &size)))
        err(1, "no memory");
    idmint_status status = obey(verb);
    fclose(result);
    if (status == IDMINT_OK)
        printf("ok %s\n", text);
    else
        printf("error %d %s\n", status, test_error.message);
    fflush(stdout);
    free(text);
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    idmint_store_options options =
        IDMINT_STORE_OPTIONS(.location = argv[1], .time_limit_milliseconds = 120000);
    if (idmint_store_open(&store, &options, &test_error) != IDMINT_OK)
        errx(1, "%s", test_error.message);
    char *line = NULL;
    for (size_t size = 0; getline(&line, &size, stdin) > 0;)
        answer(line);
    free(line);
    idmint_store_close(store);
    return 0;
}
