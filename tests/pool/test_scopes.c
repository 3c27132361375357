/* Scopes and periods, on any store. */
#include "code/date.h"
#include "pool/fixture.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const idmint_pool_settings scoped = IDMINT_POOL_SETTINGS(.scoped = true);

static idmint_pool *scope_of(idmint_pool *pool, const char *text, idmint_date date)
{
    idmint_pool *scope;
    assert_ok(idmint_scope_open(&scope, pool, text, date, &test_error));
    return scope;
}

static void draw_in(idmint_pool *pool, const char *text, int64_t *out, size_t count)
{
    idmint_pool *scope = scope_of(pool, text, 0);
    assert_ok(idmint_draw_many(scope, out, count, &test_error));
    close_pool(scope);
}

static void drain(idmint_pool *pool, const char *text, int64_t *out, size_t count)
{
    idmint_pool *scope = scope_of(pool, text, 0);
    assert_ok(idmint_draw_many(scope, out, count, &test_error));
    assert_fails(idmint_draw(scope, &(int64_t){0}, &test_error), IDMINT_EXHAUSTED, "is exhausted");
    close_pool(scope);
}

typedef struct {
    char text[4096];
    size_t count;
} listing;

static bool note_scope(void *context, const idmint_scope_info *scope)
{
    listing *list = context;
    size_t used = strlen(list->text);
    list->count++;
    snprintf(list->text + used, sizeof list->text - used, "%s/%d/%d%s ", scope->scope,
             (int)scope->period, (int)scope->remaining, scope->low ? "!" : "");
    return true;
}

static listing list_of(idmint_pool *pool, bool low_only)
{
    listing list = {0};
    assert_ok(idmint_scope_list(pool, low_only, note_scope, &list, &test_error));
    return list;
}

static void the_order_is_that_of_the_vectors(void **state)
{
    (void)state;
    FILE *file = fopen("tests/shuffle/scope-permutation.tsv", "r");
    assert_non_null(file);
    char line[512];
    int rows = 0;
    assert_non_null(fgets(line, sizeof line, file));
    while (fgets(line, sizeof line, file)) {
        uint8_t key[IDMINT_KEY_SIZE];
        assert_ok(idmint_key_parse(line, 32, key, &test_error));
        char *text = line + 33, *rest = strchr(text, '\t');
        *rest++ = '\0';
        idmint_date period = (idmint_date)strtol(rest, &rest, 10);
        idmint_range range;
        range.min = strtoll(rest, &rest, 10);
        range.max = strtoll(rest, &rest, 10);
        uint64_t index = strtoull(rest, &rest, 10);
        int64_t value = strtoll(rest, &rest, 10);
        /* No code has a negative number. */
        if (period && range.min < 0)
            continue;
        const char *name = new_name();
        idmint_pool_settings settings = IDMINT_POOL_SETTINGS(.key = key, .scoped = *text);
        assert_ok(period ? idmint_code_pool_create(test_store(), name, "{yyyy}{mm}{dd}############",
                                                   &range, &settings, &test_error)
                         : idmint_pool_create(test_store(), name, range.min, range.max, &settings,
                                              &test_error));
        idmint_pool *pool = open_pool(name, 0),
                    *scope = scope_of(pool, *text ? text : NULL, period);
        assert_int_equal(location_of(scope, value).position, index);
        if (index == 0)
            assert_int_equal(draw_one(scope), value);
        close_pool(scope);
        close_pool(pool);
        rows++;
    }
    fclose(file);
    assert_true(rows > 100);
}

static void each_scope_drains_by_itself(void **state)
{
    (void)state;
    idmint_pool *pool = open_pool(create_pool(1, 100, &scoped), 0);
    int64_t one[100], other[100], value;
    drain(pool, "O'Brien\n& Söhne", one, 100);
    idmint_pool *drained = scope_of(pool, "O'Brien\n& Söhne", 0);
    assert_fails(idmint_draw(drained, &value, &test_error), IDMINT_EXHAUSTED,
                 "scope 'O'Brien?& Söhne' of pool");
    close_pool(drained);
    drain(pool, "o'brien", other, 100);
    assert_memory_not_equal(one, other, sizeof one);
    assert_each_once(one, 100, 1, 100);
    assert_each_once(other, 100, 1, 100);

    assert_fails(idmint_draw(pool, &value, &test_error), IDMINT_INVALID, "no scope was given");
    assert_fails(idmint_pool_exclude(pool, one, 1, NULL, NULL, &test_error), IDMINT_INVALID,
                 "no scope was given");
    char longest[IDMINT_SCOPE_SIZE + 1] = {0};
    memset(longest, 'x', IDMINT_SCOPE_SIZE);
    idmint_pool *none, *plain = open_pool(create_pool(1, 9, NULL), 0);
    assert_fails(idmint_scope_open(&none, pool, longest, 0, &test_error), IDMINT_INVALID, "200");
    assert_fails(idmint_scope_open(&none, pool, "", 0, &test_error), IDMINT_INVALID, "empty");
    const char *const broken[] = {"\xE9", "\x80", "\xC1\xBF", "\xED\xA0\x80", "\xF4\x90\x80\x80"};
    for (size_t i = 0; i < COUNT_OF(broken); i++)
        assert_fails(idmint_scope_open(&none, pool, broken[i], 0, &test_error), IDMINT_INVALID,
                     "UTF-8");
    close_pool(scope_of(pool, "店😀\xF4\x8F\xBF\xBF", 0));
    assert_fails(idmint_scope_open(&none, pool, "a", 20260101, &test_error), IDMINT_INVALID,
                 "no date");
    assert_fails(idmint_scope_open(&none, plain, "a", 0, &test_error), IDMINT_INVALID,
                 "not scoped");
    assert_int_equal(info_of(pool).scopes, 2);
    close_pool(plain);
    close_pool(pool);
}

static void a_later_range_keeps_each_scopes_exclusions(void **state)
{
    (void)state;
    idmint_pool_settings settings =
        IDMINT_POOL_SETTINGS(.scoped = true, .grows = true, .grow_to = 40);
    idmint_pool *pool = open_pool(create_pool(1, 10, &settings), 0),
                *scope = scope_of(pool, "a", 0);
    int64_t values[40] = {3, 15, 33}, others[40];
    idmint_exclude_report report = IDMINT_EXCLUDE_REPORT;
    idmint_exclude_options dry = IDMINT_EXCLUDE_OPTIONS(.dry_run = true);
    assert_ok(idmint_pool_exclude(scope, values, 3, &dry, &report, &test_error));
    assert_int_equal(report.outside, 2);
    assert_int_equal(info_of(pool).scopes, 0);
    assert_ok(idmint_pool_exclude(scope, values, 3, NULL, &report, &test_error));
    assert_int_equal(report.added, 1);
    drain(pool, "b", others, 40);
    assert_each_once(others, 40, 1, 40);

    assert_int_equal(info_of(scope).remaining, 37);
    assert_int_equal(location_of(scope, 15).state, IDMINT_VALUE_EXCLUDED);
    draw_the_rest(scope, values + 3, 37);
    assert_ok(idmint_pool_release(scope, &values[5], 1, &test_error));
    assert_int_equal(draw_one(scope), values[5]);
    assert_each_once(values, 40, 1, 40);
    close_pool(scope);
    close_pool(pool);
}

static void count_warning(void *count, const char *name, const char *scope, idmint_date period,
                          uint64_t left)
{
    (void)name;
    assert_string_equal(scope, "a");
    assert_int_equal(period, 0);
    assert_int_equal(left, 9);
    ++*(int *)count;
}

static void low_scopes_are_named_until_they_are_dropped(void **state)
{
    (void)state;
    int warnings = 0;
    int64_t values[100], again;
    idmint_pool *pool;
    idmint_pool_options options =
        IDMINT_POOL_OPTIONS(.on_low_in = count_warning, .context = &warnings);
    assert_ok(
        idmint_pool_open(&pool, test_store(), create_pool(1, 100, &scoped), &options, &test_error));
    draw_in(pool, "b", values, 90);
    assert_false(info_of(pool).low);
    draw_in(pool, "a", values, 90);
    for (int i = 90; i < 95; i++)
        draw_in(pool, "a", values + i, 1);
    assert_int_equal(warnings, 1);
    assert_true(info_of(pool).low);
    assert_string_equal(list_of(pool, true).text, "a/0/5! ");

    idmint_pool *scope = scope_of(pool, "a", 0);
    assert_ok(idmint_scope_drop(scope, false, &test_error));
    assert_int_equal(idmint_scope_drop(scope, false, &test_error), IDMINT_NOT_FOUND);
    assert_false(info_of(pool).low);
    assert_int_equal(info_of(pool).scopes, 1);
    assert_string_equal(list_of(pool, false).text, "b/0/10 ");
    draw_the_rest(scope, values + 95, 5);
    assert_int_equal(info_of(pool).scopes, 2);
    assert_ok(idmint_scope_drop(scope, true, &test_error));
    again = draw_one(scope);
    assert_int_equal(again, values[0]);
    assert_each_once(values, 100, 1, 100);
    close_pool(scope);
    close_pool(pool);
}

static void each_period_has_the_whole_range(void **state)
{
    (void)state;
    const char *name = new_name();
    assert_ok(idmint_code_pool_create(test_store(), name, "ORD-{yyyy}-#", NULL, NULL, &test_error));
    idmint_pool *pool = open_pool(name, 0);
    int64_t values[10] = {4, 5, 4};
    const idmint_date periods[] = {20200101, 99990101, 99990101};
    assert_fails(idmint_draw(pool, values, &test_error), IDMINT_INVALID, "give the date");
    assert_fails(idmint_pool_release(pool, values, 1, &test_error), IDMINT_INVALID,
                 "give the date");
    assert_ok(idmint_pool_exclude_dated(pool, values, periods, 3, NULL, NULL, &test_error));
    char code[IDMINT_CODE_SIZE];
    for (size_t i = 0; i < 2; i++) {
        idmint_pool *period = scope_of(pool, NULL, periods[i] + 1130);
        assert_ok(idmint_draw_code(period, code, sizeof code, &test_error));
        assert_memory_equal(code, i ? "ORD-9999-" : "ORD-2020-", 9);
        draw_the_rest(period, values + 2, 8 - i);
        close_pool(period);
    }
    assert_string_equal(list_of(pool, false).text, "/20200101/0 /99990101/0! ");
    code_set_today(&(idmint_instant){.seconds = 1600000000});
    listing then = list_of(pool, true);
    code_set_today(NULL);
    assert_string_equal(then.text, "/20200101/0! /99990101/0! ");
    assert_fails(idmint_pool_release_dated(pool, values, periods, 2, &test_error), IDMINT_INVALID,
                 "both 2020-01-01 and 9999-01-01");
    assert_ok(idmint_pool_release_dated(pool, values + 2, periods + 1, 2, &test_error));
    assert_string_equal(list_of(pool, true).text, "");
    assert_ok(idmint_draw_code(pool, code, sizeof code, &test_error));
    assert_int_equal(info_of(pool).scopes, 3);
    close_pool(pool);
}

typedef struct {
    char *bytes;
    size_t size, at;
} dump_text;

static bool write_dump(void *context, const char *data, size_t size)
{
    dump_text *dump = context;
    assert_non_null(dump->bytes = realloc(dump->bytes, dump->size + size));
    memcpy(dump->bytes + dump->size, data, size);
    dump->size += size;
    return true;
}

static size_t read_dump(void *context, char *out, size_t size)
{
    dump_text *dump = context;
    size = size < dump->size - dump->at ? size : dump->size - dump->at;
    memcpy(out, dump->bytes + dump->at, size);
    dump->at += size;
    return size;
}

/* Long names with a long common start make a tall tree out of few scopes. */
static const char *name_of(size_t number)
{
    static char text[IDMINT_SCOPE_SIZE];
    snprintf(text, sizeof text, "%*s\",{[\\%zu", (int)(number % 7 ? 180 : 0), "", number);
    return text;
}

static void many_scopes_survive_changes_and_an_older_dump(void **state)
{
    (void)state;
    enum { SCOPES = 60, SIZE = 200 };
    static int64_t values[SCOPES][SIZE];
    size_t counts[SCOPES] = {0}, live = 0;
    const char *name = create_pool(1, SIZE, &scoped);
    idmint_pool *pool = open_pool(name, 0);
    dump_text dump = {0};
    uint64_t seed = 27;
    for (int step = 0; step < 240; step++) {
        size_t which = seeded_next(&seed) % SCOPES, count = 1 + seeded_next(&seed) % 8;
        idmint_pool *scope = scope_of(pool, name_of(which), 0);
        if (step < 160 && counts[which] && count < 4) {
            assert_ok(idmint_scope_drop(scope, true, &test_error));
            counts[which] = 0;
        } else if (counts[which] == 0 && count > 6) {
            values[which][counts[which]++] = step % SIZE + 1;
            assert_ok(idmint_pool_exclude(scope, values[which], 1, NULL, NULL, &test_error));
        } else {
            assert_ok(idmint_draw_many(scope, values[which] + counts[which], count, &test_error));
            counts[which] += count;
        }
        close_pool(scope);
        if (step == 160)
            assert_ok(idmint_pool_dump(test_store(), name, false, write_dump, &dump, &test_error));
    }
    close_pool(pool);
    assert_ok(idmint_pool_drop(test_store(), name, &test_error));
    assert_ok(idmint_pool_restore(test_store(), read_dump, &dump, NULL, &test_error));
    free(dump.bytes);
    pool = open_pool(name, 0);
    for (size_t i = 0; i < SCOPES; i++)
        live += counts[i] > 0;
    assert_int_equal(info_of(pool).scopes, live);
    assert_int_equal(list_of(pool, false).count, live);
    for (size_t i = 0; i < SCOPES; i++) {
        drain(pool, name_of(i), values[i] + counts[i], SIZE - counts[i]);
        assert_each_once(values[i], SIZE, 1, SIZE);
        if (i == 9)
            assert_int_equal(list_of(pool, true).count, 10);
    }
    close_pool(pool);
}

static void an_older_dump_brings_back_nothing_that_is_gone(void **state)
{
    (void)state;
    const char *name = create_pool(1, 5, &scoped);
    idmint_pool *pool = open_pool(name, 0), *busy = scope_of(pool, "busy", 0),
                *gone = scope_of(pool, "gone", 0);
    int64_t values[5];
    dump_text dump = {0};
    assert_ok(idmint_pool_declare_setback(pool, &test_error));
    draw_the_rest(gone, values, 5);
    assert_ok(idmint_scope_drop(gone, false, &test_error));
    draw_the_rest(busy, values, 5);
    assert_ok(idmint_pool_release(busy, values, 2, &test_error));
    assert_ok(idmint_pool_dump(test_store(), name, false, write_dump, &dump, &test_error));
    int64_t still_free = values[0] + values[1] - draw_one(busy);
    close_pool(gone);
    close_pool(busy);
    close_pool(pool);
    assert_ok(idmint_pool_drop(test_store(), name, &test_error));
    assert_ok(idmint_pool_restore(test_store(), read_dump, &dump, NULL, &test_error));
    free(dump.bytes);
    pool = open_pool(name, 0);
    assert_string_equal(list_of(pool, false).text, "busy/0/1! ");
    drain(pool, "busy", values, 1);
    assert_int_equal(values[0], still_free);
    close_pool(pool);
}

static void false_alarms_lose_no_value(void **state)
{
    (void)state;
    idmint_pool *pool = open_pool(create_pool(1, 300, &scoped), 0);
    int64_t busy[400], idle[400], late[400];
    draw_in(pool, "idle", idle, 10);
    for (size_t i = 0; i < 70; i++) {
        draw_in(pool, "busy", busy + 2 * i, 2);
        assert_ok(idmint_pool_declare_setback(pool, &test_error));
        if (i == 30)
            assert_ok(idmint_pool_extend_to(pool, 400, &test_error));
    }
    drain(pool, "busy", busy + 140, 260);
    drain(pool, "idle", idle + 10, 390);
    drain(pool, "late", late, 400);
    assert_each_once(busy, 400, 1, 400);
    assert_each_once(idle, 400, 1, 400);
    assert_each_once(late, 400, 1, 400);
    close_pool(pool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_order_is_that_of_the_vectors),
        cmocka_unit_test(each_scope_drains_by_itself),
        cmocka_unit_test(a_later_range_keeps_each_scopes_exclusions),
        cmocka_unit_test(low_scopes_are_named_until_they_are_dropped),
        cmocka_unit_test(each_period_has_the_whole_range),
        cmocka_unit_test(many_scopes_survive_changes_and_an_older_dump),
        cmocka_unit_test(an_older_dump_brings_back_nothing_that_is_gone),
        cmocka_unit_test(false_alarms_lose_no_value),
    };
    return cmocka_run_group_tests(tests, NULL, close_test_store);
}
