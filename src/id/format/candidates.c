/* The IDs that a misheard or misread text could be.
 *
 * Each kind of slip has a cost: roughly, by how many bits it is less likely than getting the
 * character right. The costs are estimates, not measurements. The search lists every way to spend a
 * total of 0, then of 1, and so on, so that the likeliest IDs come first and it can stop early. It
 * does so for one slip and then for several: pairs of cheap slips are so many that they would push
 * single ones off the end of a list. */
#include "base/bytes.h"
#include "base/error.h"
#include "id/format/prefix.h"
#include "id/format/text.h"

enum {
    COST_DOUBLING = 3, /* "double six" written once, or a key hit twice */
    COST_SWAP = 6,
    COST_STRAY = 6,   /* a character too many */
    COST_DROPPED = 9, /* a character too few, which could be any */
    COST_ANY = 11,    /* tried only where a check character can tell which it was */
    COST_FUTURE = 10,
    MOST_COST = 17,
    NEVER = MOST_COST + 1,
    MOST_STEPS = 4000000, /* ends the search where hardly any repair is valid */
};

/* Any character of a set may be taken for any other. */
static const struct {
    uint8_t cost;
    const char *sets;
} confusions[] = {
    /* By eye, in print and handwriting, in either case. */
    {1, "0O 1I"},
    {2, "1IL"},
    {4, "5S 8B 2Z"},
    {5, "6G UV 0OQ 0OD"},
    {7, "17 7T 4A 9GQ 6B 38 068 56 49 27 CG EF PR VY VW IJ IT KX HN"},
    /* By ear, in English: a telephone loses the consonants that tell rhyming names apart. */
    {4, "MN FS"},
    {5, "BD BP BV DT PT CZ 8A 59"},
    {7, "BCDEGPTVZ3 AJK 8AH FSX 6SX IY 5I 5Y QU2 GJ UW"},
};

typedef struct {
    const idmint_layout *layout;
    const idmint_instant *latest;
    char heard[LONGEST_ID], meant[LONGEST_ID];
    size_t heard_length, meant_length;
    uint8_t costs[LONGEST_ID][LARGEST_RADIX]; /* of each digit in place of each heard character */
    idmint_candidate *found;
    size_t count, most, steps;
    int slips, most_slips;
} search;

static int confusion_cost(char heard, char meant)
{
    int least = NEVER;
    for (size_t i = 0; i < sizeof confusions / sizeof confusions[0]; i++) {
        for (const char *set = confusions[i].sets; *set; set += *set == ' ') {
            size_t size = strcspn(set, " ");
            if (memchr(set, heard, size) && memchr(set, meant, size) && confusions[i].cost < least)
                least = confusions[i].cost;
            set += size;
        }
    }
    return least;
}

static void tabulate_costs(search *state)
{
    const idmint_layout *layout = state->layout;
    for (size_t i = layout->time_at; i < state->heard_length; i++) {
        uint8_t as_read = layout->digit_of[(uint8_t)state->heard[i]];
        for (uint32_t digit = 0; digit < layout->radix; digit++) {
            int cost = confusion_cost(state->heard[i], layout->alphabet[digit]);
            if (layout->has_check && cost > COST_ANY)
                cost = COST_ANY;
            state->costs[i][digit] = (uint8_t)(digit == as_read ? 0 : cost);
        }
    }
}

static void consider(search *state, int budget)
{
    size_t length = state->meant_length;
    idmint_fields fields;
    if ((budget != 0 && budget != COST_FUTURE) ||
        idmint_parse(state->layout, state->meant, length, &fields, NULL) != IDMINT_OK)
        return;
    bool is_future = state->latest && nanoseconds_of(fields.time) > nanoseconds_of(*state->latest);
    /* No row has an ID from the future, so those wait for the round of several slips. */
    if (budget != (is_future ? COST_FUTURE : 0) || (is_future && state->most_slips == 1))
        return;
    for (size_t i = 0; i < state->count; i++)
        if (memcmp(state->found[i].id, state->meant, length) == 0)
            return;
    *(char *)put_bytes(state->found[state->count++].id, state->meant, length) = '\0';
}

/* NOLINTBEGIN(misc-no-recursion): each call takes up a character, so the depth is bounded. */

static void explore(search *state, size_t heard_at, size_t meant_at, int budget);

/* Goes on past a step of this cost, which is a slip unless it is free. */
static void step(search *state, size_t heard_at, size_t meant_at, int budget, int cost)
{
    state->slips += cost > 0;
    if (state->slips <= state->most_slips)
        explore(state, heard_at, meant_at, budget - cost);
    state->slips -= cost > 0;
}

static void try_dropped(search *state, size_t heard_at, size_t meant_at, int budget)
{
    for (const char *digit = state->layout->alphabet; *digit; digit++) {
        bool is_double = meant_at > state->layout->time_at && state->meant[meant_at - 1] == *digit;
        state->meant[meant_at] = *digit;
        step(state, heard_at, meant_at + 1, budget, is_double ? COST_DOUBLING : COST_DROPPED);
    }
}

static void try_swapped(search *state, size_t heard_at, size_t meant_at, int budget)
{
    for (size_t i = 0; i < 2; i++) {
        uint8_t digit = state->layout->digit_of[(uint8_t)state->heard[heard_at + 1 - i]];
        if (digit == NOT_A_DIGIT)
            return;
        state->meant[meant_at + i] = state->layout->alphabet[digit];
    }
    step(state, heard_at + 2, meant_at + 2, budget, COST_SWAP);
}

/* Tries each way to account for the rest of the text that costs exactly `budget`. */
static void explore(search *state, size_t heard_at, size_t meant_at, int budget)
{
    if (budget < 0 || state->count == state->most || ++state->steps > MOST_STEPS)
        return;
    size_t heard_left = state->heard_length - heard_at;
    size_t meant_left = state->meant_length - meant_at;
    if (heard_left == 0 && meant_left == 0)
        consider(state, budget);
    if (heard_left < meant_left)
        try_dropped(state, heard_at, meant_at, budget);
    if (heard_left > meant_left) {
        bool is_double = heard_at > state->layout->time_at &&
                         state->heard[heard_at - 1] == state->heard[heard_at];
        step(state, heard_at + 1, meant_at, budget, is_double ? COST_DOUBLING : COST_STRAY);
    }
    if (heard_left >= 2 && meant_left >= 2)
        try_swapped(state, heard_at, meant_at, budget);
    for (uint32_t digit = 0; heard_left && meant_left && digit < state->layout->radix; digit++) {
        int cost = state->costs[heard_at][digit];
        if (cost > budget)
            continue;
        state->meant[meant_at] = state->layout->alphabet[digit];
        step(state, heard_at + 1, meant_at + 1, budget, cost);
    }
}

/* NOLINTEND(misc-no-recursion) */

static void explore_all(search *state, int most_slips)
{
    state->most_slips = most_slips;
    for (int budget = 0; budget <= MOST_COST; budget++)
        explore(state, state->layout->time_at, state->layout->time_at, budget);
}

idmint_status idmint_candidates(const idmint_layout *layout, const char *text, size_t length,
                                const idmint_instant *latest, idmint_candidate *out, size_t most,
                                size_t *count, idmint_error *error)
{
    if (most < 1 || most > IDMINT_MOST_CANDIDATES)
        return fail(error, IDMINT_INVALID, "ask for 1 to %d candidates, not %zu",
                    IDMINT_MOST_CANDIDATES, most);
    search state = {.layout = layout, .latest = latest, .found = out, .most = most};
    idmint_status status =
        heard_characters(layout, text, length, state.heard, &state.heard_length, error);
    if (status != IDMINT_OK)
        return status;
    state.meant_length =
        state.heard_length <= layout->short_length + 1 ? layout->short_length : layout->length;
    if (state.heard_length + 1 < state.meant_length ||
        state.heard_length > state.meant_length + 1 || state.heard_length > LONGEST_ID)
        return fail(error, IDMINT_BAD_ID,
                    "'%s' has %zu characters%s and the layout has %s, which is too far off to mend",
                    excerpt_of(text, length).text, state.heard_length - layout->time_at,
                    after_prefix(layout), body_lengths(layout).text);
    memcpy(state.meant, layout->prefix, layout->time_at);
    tabulate_costs(&state);
    explore_all(&state, 1);
    explore_all(&state, MOST_COST);
    if (state.count == 0)
        return fail(error, IDMINT_BAD_ID, "no ID of this layout is close to '%s'",
                    excerpt_of(text, length).text);
    *count = state.count;
    return IDMINT_OK;
}
