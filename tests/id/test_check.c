/* The check character. */
#include "support/ids.h"

#include "id/format/kernels.h"

static bool is_valid(const idmint_layout *layout, const char *id)
{
    idmint_fields fields;
    idmint_status status = idmint_parse(layout, id, layout->length, &fields, NULL);
    assert_true(status == IDMINT_OK || status == IDMINT_BAD_ID);
    return status == IDMINT_OK;
}

/* Worked out from the manual's description, by a separate program. These may never change. */
static void the_scheme_is_frozen(void **state)
{
    (void)state;
    static const char *const vectors[][2] = {
        {"16,check", "D657BHF6ZI6EZ3A2E"},  {"16,check", "00000000000000016"},
        {"16,check", "ZZZZZZZZZZZZZZZZ3"},  {"16,check", "0123456789ABCDEFB"},
        {"spoken", "1K3EKSVZ840M6804QH5V"}, {"spoken", "00000000000000000012"},
        {"spoken", "ZZZZZZZZZZZZZZZZZZZT"}, {"spoken", "0123456789ABCDEFGHJT"}};
    for (size_t i = 0; i < sizeof vectors / sizeof vectors[0]; i++) {
        idmint_layout *layout = layout_of(vectors[i][0]);
        assert_true(is_valid(layout, vectors[i][1]));
        idmint_layout_close(layout);
    }
}

/* Changes a character other than the two at `place` until the ID is valid. */
static void make_valid(const idmint_layout *layout, char *id, size_t place)
{
    size_t last = layout->length - 1, free_place = place + 1 < last ? last : layout->time_at;
    for (const char *digit = layout->alphabet; *digit; digit++) {
        id[free_place] = *digit;
        if (id[last] == check_character(layout, id))
            break;
    }
    assert_true(is_valid(layout, id));
}

static void try_pair(const idmint_layout *layout, char *id, size_t place, char left, char right)
{
    id[place] = left;
    id[place + 1] = right;
    make_valid(layout, id, place);
    id[place] = right;
    assert_false(is_valid(layout, id));
    id[place + 1] = left;
    assert_false(is_valid(layout, id));
    id[place] = left;
    assert_false(is_valid(layout, id));
}

/* Each pair of characters at each place: one for the other on either side, and swapped. The sum is
 * linear, so the rest of the ID makes no difference. */
static void every_wrong_character_and_swap_is_caught(void **state)
{
    (void)state;
    static const char *const layouts[] = {"spoken",
                                          "16,check",
                                          "public",
                                          "public,prefix=cus_",
                                          "time=12,host=12,era,random=12,check",
                                          "time=12,host=12,era,random=12,check,alphabet=crockford",
                                          "time=12,host=12,era,random=12,check,alphabet=safe"};
    uint64_t seed = 4;
    /* Under a sanitizer, only the short ones. */
    for (size_t i = 0; i < (scaled_down(1) ? 7 : 3); i++) {
        idmint_layout *layout = layout_of(layouts[i]);
        char id[LONGEST_ID] = "";
        memcpy(id, layout->prefix, layout->time_at);
        for (size_t place = layout->time_at; place < layout->length; place++)
            id[place] = layout->alphabet[seeded_next(&seed) % layout->radix];
        for (size_t place = layout->time_at; place + 1 < layout->length; place++)
            for (const char *left = layout->alphabet; *left; left++)
                for (const char *right = layout->alphabet; *right; right++)
                    if (left != right)
                        try_pair(layout, id, place, *left, *right);
        idmint_layout_close(layout);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_scheme_is_frozen),
        cmocka_unit_test(every_wrong_character_and_swap_is_caught),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
