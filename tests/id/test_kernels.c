/* Properties of seeded layouts, with every kernel that this processor supports. */
#include "support/ids.h"

#include "id/format/kernels.h"

#include <stdio.h>
#include <stdlib.h>

enum { LAYOUTS = 2000 };

static uint64_t seed = 2;

static uint64_t below(uint64_t limit)
{
    return seeded_next(&seed) % limit;
}

static idmint_layout *some_layout(void)
{
    static const char *const units[] = {"us", "us",     "us",   "100ns", "ms",
                                        "s",  "minute", "hour", "day"};
    static const char *const middles[] = {"", ",era", ",reserved=Z", ",reserved=B2C4D5F6G"};
    static const char *const alphabets[] = {"base36", "crockford", "safe"};
    static const char *const prefixes[] = {
        "", "", "", "cus_", "7", "Sixteen-letters:", "seventeen/letters"};
    static const char *const epochs[] = {"1970-01-01", "1900-01-01",
                                         "2012-05-21T15:24:08.999999937Z"};
    /* The kernels have ways of their own for sixteen characters, and for three random ones. */
    bool usual = below(4) == 0;
    char text[200];
    if (below(8) == 0) {
        snprintf(text, sizeof text, "24,unit=%s,epoch=%s,prefix=%s", units[below(9)],
                 epochs[below(3)], prefixes[below(7)]);
        return layout_of(text);
    }
    const char *prefix = prefixes[below(7)];
    int tail = below(3) || strlen(prefix) > 4 ? 0 : (int)below(13);
    snprintf(text, sizeof text,
             "time=%d,host=%d,random=%d,unit=%s,epoch=%s%s%s,alphabet=%s,prefix=%s,tail=%d",
             usual ? 10 : (int)below(12) + 1, usual ? 2 : (int)below(13),
             usual ? 3 : (int)below(13), units[below(9)], epochs[below(3)], middles[below(4)],
             below(2) ? ",check" : "", alphabets[below(3)], prefix, tail);
    return layout_of(text);
}

static void use_kernel(idmint_layout *layout, const text_kernel *kernel)
{
    text_kernels[0].adopt(layout);
    if (kernel->supported())
        kernel->adopt(layout);
}

static uint64_t some_value(uint64_t limit)
{
    uint64_t kind = below(8);
    return kind == 0 ? 0 : kind == 1 ? limit - 1 : below(limit);
}

static void assert_same_fields(const idmint_fields *one, const idmint_fields *other)
{
    assert_memory_equal(one, other, offsetof(idmint_fields, is_short));
    assert_int_equal(one->is_short, other->is_short);
}

static void ids_round_trip_and_sort_as_their_fields(void **state)
{
    (void)state;
    for (size_t i = 0; i < scaled_down(LAYOUTS); i++) {
        idmint_layout *layout = some_layout();
        uint64_t era = some_value(layout->eras), before[4] = {0};
        id_text id, previous = {""};
        for (int round = 0; round < 20; round++) {
            uint64_t tick = some_value(layout->time_values);
            idmint_fields parsed, fields = {.host = some_value(layout->host_values),
                                            .random = some_value(layout->random_values),
                                            .era = era,
                                            .tail = some_value(layout->tail_values)};
            if (layout_instant(layout, era, tick, &fields.time, NULL) != IDMINT_OK)
                continue;
            assert_ok(idmint_compose(layout, &fields, id.text, sizeof id.text, &test_error));
            char grouped[IDMINT_GROUPED_SIZE];
            assert_ok(idmint_format(layout, id.text, layout->length, " - ", grouped, sizeof grouped,
                                    &test_error));
            assert_ok(idmint_parse(layout, grouped, strlen(grouped), &parsed, &test_error));
            assert_same_fields(&parsed, &fields);

            uint64_t now[4] = {tick, fields.host, fields.random, fields.tail};
            size_t field = 0;
            while (field < 3 && now[field] == before[field])
                field++;
            if (*previous.text)
                assert_int_equal(strcmp(previous.text, id.text) < 0, before[field] < now[field]);
            previous = id;
            memcpy(before, now, sizeof now);
        }
        idmint_layout_close(layout);
    }
}

static void assert_parsers_agree(const idmint_layout *layout, const char *id)
{
    size_t length = below(2) ? layout->length : layout->short_length;
    idmint_fields expected = {0}, found = {0};
    assert_int_equal(layout->parse(layout, id, length, &found, NULL),
                     parse_portable(layout, id, length, &expected, NULL));
    assert_same_fields(&found, &expected);
}

static void parsers_agree_on_good_and_spoilt_ids(void **state)
{
    (void)state;
    for (size_t i = 0; i < scaled_down(LAYOUTS); i++) {
        idmint_layout *layout = some_layout();
        /* No longer than the ID, so that a sanitizer sees a load past it. */
        char *id = malloc(layout->length);
        assert_non_null(id);
        for (size_t k = 1; k < text_kernel_count; k++) {
            use_kernel(layout, &text_kernels[k]);
            for (int byte = 0; byte < 256 && layout->parse != parse_portable; byte++) {
                id_write(layout, some_value(layout->eras), some_value(layout->time_values),
                         some_value(layout->host_values), some_value(layout->random_values), id);
                id_set_tail(layout, some_value(layout->tail_values), id);
                assert_parsers_agree(layout, id);
                id[below(layout->length)] = (char)byte;
                assert_parsers_agree(layout, id);
            }
        }
        free(id);
        idmint_layout_close(layout);
    }
}

/* Kernels spend random bits in their own ways, so each ID is held to the text of its value. */
static void assert_run_is_right(const idmint_layout *layout)
{
    uint64_t tick = some_value(layout->time_values), host = some_value(layout->host_values);
    uint64_t slot = below(2) ? 0 : some_value(layout->slots_per_tick);
    uint64_t room = layout->slots_per_tick - slot, most = below(2) ? 40 : 1100;
    size_t count = 1 + some_value(room < most ? room : most);
    size_t skew = below(32);
    char model[LONGEST_ID] = "", expected[LONGEST_ID],
         *buffer = test_malloc(skew + count * layout->length), *ids = buffer + skew;
    memset(buffer, '!', skew);
    id_write(layout, 0, tick, host, 0, model);
    layout->write_run(layout, &thread_random, model, slot, count, ids);
    for (size_t i = 0; i < count; i++) {
        const char *id = ids + i * layout->length;
        uint64_t value = read_digits(layout, id + layout->random_at, layout->random_width);
        assert_int_equal(value / layout->slot_values, slot + i);
        id_write(layout, 0, tick, host, value, expected);
        id_set_tail(layout, read_digits(layout, id + layout->tail_at, layout->tail_width),
                    expected);
        assert_memory_equal(id, expected, layout->length);
    }
    assert_true(skew == 0 || ids[-1] == '!');
    test_free(buffer);
}

static void runs_hold_one_value_of_each_slot(void **state)
{
    (void)state;
    assert_ok(random_rekey(&thread_random, &test_error));
    for (size_t i = 0; i < scaled_down(LAYOUTS); i++) {
        idmint_layout *layout = some_layout();
        for (size_t k = 0; k < text_kernel_count; k++) {
            use_kernel(layout, &text_kernels[k]);
            assert_run_is_right(layout);
        }
        idmint_layout_close(layout);
    }
}

static void assert_slots_are_filled(const idmint_layout *layout)
{
    enum { RUN = 700 };
    static char ids[RUN * LONGEST_ID];
    char model[LONGEST_ID] = "";
    id_write(layout, 0, 0, 0, 0, model);
    uint8_t *seen = test_calloc(layout->slot_values, 1);
    size_t distinct = 0;
    /* 40 draws a value miss one with a chance below 10^-12. */
    for (size_t drawn = 0; distinct < layout->slot_values; drawn += RUN) {
        assert_true(drawn < 40 * layout->slot_values);
        layout->write_run(layout, &thread_random, model, 0, RUN, ids);
        for (size_t i = 0; i < RUN; i++) {
            const char *field = ids + i * layout->length + layout->random_at;
            uint64_t value = read_digits(layout, field, layout->random_width) % layout->slot_values;
            distinct += !seen[value];
            seen[value] = 1;
        }
    }
    test_free(seen);
}

static void runs_reach_every_value_of_a_slot(void **state)
{
    (void)state;
    static const char *const layouts[] = {"16", "20", "spoken", "public"};
    assert_ok(random_rekey(&thread_random, &test_error));
    for (size_t i = 0; i < (scaled_down(1) ? 4 : 1); i++) {
        idmint_layout *layout = layout_of(layouts[i]);
        for (size_t k = 0; k < text_kernel_count; k++) {
            use_kernel(layout, &text_kernels[k]);
            if (k == 0 || layout->write_run != write_run_portable)
                assert_slots_are_filled(layout);
        }
        idmint_layout_close(layout);
    }
}

/* Any two characters of a tail must take all their pairs of values, or they share random bits. */
static void assert_tails_are_filled(const idmint_layout *layout, const char *ids, size_t count)
{
    for (uint32_t one = layout->tail_at; one < layout->length; one++) {
        for (uint32_t other = layout->tail_at; other < one; other++) {
            bool seen[36][36] = {{false}};
            for (const char *id = ids; id < ids + count * layout->length; id += layout->length)
                seen[layout->digit_of[(uint8_t)id[one]]][layout->digit_of[(uint8_t)id[other]]] =
                    true;
            assert_null(memchr(seen, false, sizeof seen));
        }
    }
}

static void tails_reach_every_pair_of_characters(void **state)
{
    (void)state;
    /* 50 draws a pair miss one with a chance below 10^-16. */
    enum { RUN = 648, COUNT = 50 * 36 * 36 };
    static char ids[COUNT * 24 + 1];
    idmint_generator *generator = generator_in(NULL, NULL, NULL);
    idmint_layout *layout = layout_of("24");
    for (size_t i = 0; i < COUNT; i++)
        assert_ok(idmint_new(generator, ids + i * 24, 25, &test_error));
    assert_tails_are_filled(layout, ids, COUNT);
    char model[LONGEST_ID] = "";
    id_write(layout, 0, 0, 0, 0, model);
    for (size_t k = 0; k < text_kernel_count; k++) {
        use_kernel(layout, &text_kernels[k]);
        for (size_t done = 0; done < COUNT; done += RUN)
            layout->write_run(layout, &thread_random, model, 0, RUN, ids + done * 24);
        assert_tails_are_filled(layout, ids, COUNT);
    }
    idmint_layout_close(layout);
    idmint_generator_close(generator);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ids_round_trip_and_sort_as_their_fields),
        cmocka_unit_test(parsers_agree_on_good_and_spoilt_ids),
        cmocka_unit_test(runs_hold_one_value_of_each_slot),
        cmocka_unit_test(runs_reach_every_value_of_a_slot),
        cmocka_unit_test(tails_reach_every_pair_of_characters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
