#include "lists/suspects.h"

/* Among fewer values than this, a short one at the end is no surprise. */
enum { FIRST_YEAR = 1990, LAST_YEAR = 2050, FEWEST_TO_SHOW_A_WIDTH = 4 };

static bool any_within(const int64_t *values, size_t count, int64_t low, int64_t high)
{
    for (size_t i = 0; i < count; i++)
        if (values[i] >= low && values[i] <= high)
            return true;
    return false;
}

/* A column is often named for a year, and pandas calls one that has no name 0. Neither stands out
 * in a list that has its neighbours too. */
bool first_may_be_header(const int64_t *values, size_t count)
{
    if (count < 2)
        return false;
    if (values[0] == 0)
        return !any_within(values + 1, count - 1, -9, 9);
    return any_within(values, 1, FIRST_YEAR, LAST_YEAR) &&
           !any_within(values + 1, count - 1, FIRST_YEAR, LAST_YEAR);
}

void note_late_digits(late_digits *seen, int64_t number)
{
    const int64_t least_long = 1000000000000000;
    for (; !seen->any_other && number / least_long != 0; number /= 10, seen->zeros++)
        seen->any_other = number % 10 != 0;
}

bool look_rounded(late_digits seen)
{
    return !seen.any_other && seen.zeros >= 6; /* once in a million by chance */
}

static bool has_fewer_digits_than_all(int64_t value, const int64_t *others, size_t count)
{
    int64_t widest = 9;
    while (value > widest || value < -widest) {
        if (widest > INT64_MAX / 10)
            return false;
        widest = widest * 10 + 9;
    }
    return !any_within(others, count, -widest, widest);
}

const char *doubt_about_last(const int64_t *values, size_t count, bool lacks_line_end)
{
    if (count < 3)
        return NULL;
    size_t above = count - 1;
    int64_t last = values[above];
    uint64_t sum = 0;
    for (size_t i = 0; i < above; i++)
        sum += (uint64_t)values[i];
    if (sum == (uint64_t)last)
        return "is the sum of the numbers above it, so it could be a total";
    if (!has_fewer_digits_than_all(last, values, above))
        return NULL;
    if ((uint64_t)last == above)
        return "is how many numbers are above it, so it could be a count";
    return lacks_line_end && above >= FEWEST_TO_SHOW_A_WIDTH
               ? "is shorter than all the others and has no line end, so the file could be cut "
                 "short"
               : NULL;
}
