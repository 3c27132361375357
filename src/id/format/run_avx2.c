/* Writing sixteen IDs at a time. A vector holds one digit of each, in 16-bit lanes: the even IDs in
 * its lower half, and the odd ones in its upper.
 *
 * A slot fixes part of the random field's first three digits, its head. The rest of the head, and
 * each later digit, is scaled from 16 random bits. */
#include "id/format/check.h"
#include "id/format/kernels.h"

#include <immintrin.h>

enum { LANES = 16, HEAD_WIDTH = 3, COLUMNS = 8, BUFFERED_VECTORS = 96 };

/* Constant for the usual layouts, which lets the compiler keep their digits in registers. */
typedef struct {
    uint32_t radix, width;
    bool has_check;
    bool two_a_vector; /* the IDs have sixteen characters */
    bool has_tail;     /* of eight characters, and then no check */
} run_shape;

/* What all IDs of a run have in common. */
typedef struct {
    __m256i columns[COLUMNS]; /* the digits of the last eight characters before any tail */
    __m256i starts;           /* the first sixteen characters, twice */
    __m256i low_characters, high_characters;
    size_t length;
    uint32_t head_values; /* in one slot */
    uint32_t fresh_words; /* bit n: digit n cannot use what is left of the word before */
    uint32_t model_check;
} run_plan;

INLINE __m256i each(uint32_t value)
{
    return _mm256_set1_epi16((short)value);
}

INLINE __m256i both_halves(const char *bytes)
{
    return _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)bytes));
}

/* Hides the factor, or the compiler turns one multiplication into four shifts and additions. */
INLINE __m256i times(__m256i values, uint32_t factor)
{
    __m256i factors = each(factor);
    __asm__("" : "+x"(factors));
    return _mm256_mullo_epi16(values, factors);
}

/* Exact below 2^15. */
INLINE __m256i sixths(__m256i values)
{
    return _mm256_mulhi_epu16(values, each(10923));
}

INLINE __m256i modulo_six(__m256i values)
{
    return _mm256_sub_epi16(values, times(sixths(values), 6));
}

/* Returns the last digit of each value, and leaves the digits before it. */
INLINE __m256i take_digit(uint32_t radix, __m256i *values)
{
    __m256i whole = *values;
    if (radix == 32) {
        *values = _mm256_srli_epi16(whole, 5);
        return _mm256_and_si256(whole, each(31));
    }
    /* Exact below the cube of the radix. */
    *values = radix == 36 ? _mm256_srli_epi16(_mm256_mulhi_epu16(whole, each(58255)), 5)
                          : _mm256_srli_epi16(_mm256_mulhi_epu16(whole, each(38837)), 4);
    return _mm256_sub_epi16(whole, times(*values, radix));
}

/* The method of check.h, on the random field alone, added to the model's result. */
INLINE __m256i check_base36(const __m256i *digits, size_t width, uint32_t model)
{
    __m256i ones = _mm256_setzero_si256(), exes = ones;
#pragma GCC unroll 8
    for (size_t i = 0; i < width; i++) {
        __m256i constant = _mm256_add_epi16(ones, digits[i]);
        ones = _mm256_add_epi16(exes, sixths(digits[i]));
        exes = _mm256_add_epi16(ones, constant);
    }
    ones = modulo_six(_mm256_add_epi16(ones, each(model % 6)));
    exes = modulo_six(_mm256_add_epi16(exes, each(model / 6)));
    return _mm256_add_epi16(ones, times(exes, 6));
}

/* The sum is reduced only at the end, so that no digit waits for the one before. */
INLINE __m256i check_base32(const __m256i *digits, size_t width, uint32_t model)
{
    __m256i sum = each(model);
#pragma GCC unroll 8
    for (size_t i = 0; i < width; i++)
        sum ^= _mm256_slli_epi16(digits[i], (int)(width - i));
        /* By x^5 = x^2 + 1, each pass takes three bits off. */
#pragma GCC unroll 3
    for (size_t done = 0; done < width; done += 3) {
        __m256i above = _mm256_srli_epi16(sum, 5);
        sum = (sum & each(31)) ^ above ^ _mm256_slli_epi16(above, 2);
    }
    return sum;
}

INLINE __m256i check_base27(const __m256i *digits, size_t width, uint32_t model)
{
    /* A multiple of 27 above all that seven digits take away, and below the cube. */
    __m256i sum = each(model + 27 * 256);
#pragma GCC unroll 8
    for (size_t i = 0; i < width; i++)
        sum = _mm256_sub_epi16(sum, _mm256_slli_epi16(digits[i], (int)(width - i)));
    return take_digit(27, &sum);
}

INLINE void draw_digits(run_plan *plan, run_shape shape, uint64_t slot, const __m256i *words)
{
    uint32_t radix = shape.radix;
    __m256i *digits = plan->columns + COLUMNS - shape.width - shape.has_check;
    __m256i slots =
        _mm256_add_epi16(each((uint32_t)slot),
                         _mm256_setr_epi16(0, 2, 4, 6, 8, 10, 12, 14, 1, 3, 5, 7, 9, 11, 13, 15));
    __m256i word = *words, head_values = each(plan->head_values);
    __m256i head = _mm256_add_epi16(_mm256_mullo_epi16(slots, head_values),
                                    _mm256_mulhi_epu16(word, head_values));
    digits[2] = take_digit(radix, &head);
    digits[1] = take_digit(radix, &head);
    digits[0] = head;

    word = _mm256_mullo_epi16(word, head_values);
#pragma GCC unroll 8
    for (size_t i = HEAD_WIDTH; i < shape.width; i++) {
        if (plan->fresh_words >> i & 1)
            word = *++words;
        digits[i] = _mm256_mulhi_epu16(word, each(radix));
        word = times(word, radix);
    }
    if (shape.has_check)
        digits[shape.width] = radix == 36   ? check_base36(digits, shape.width, plan->model_check)
                              : radix == 32 ? check_base32(digits, shape.width, plan->model_check)
                                            : check_base27(digits, shape.width, plan->model_check);
}

/* Each word gives two digits. */
INLINE void draw_tail(uint32_t radix, const __m256i *words, __m256i digits[COLUMNS])
{
#pragma GCC unroll 4
    for (size_t i = 0; i < COLUMNS; i += 2, words++) {
        digits[i] = _mm256_mulhi_epu16(*words, each(radix));
        digits[i + 1] = _mm256_mulhi_epu16(times(*words, radix), each(radix));
    }
}

/* Two neighbouring columns as characters. */
INLINE __m256i spell_pair(const run_plan *plan, uint32_t radix, const __m256i *columns)
{
    __m256i digits = _mm256_or_si256(columns[0], _mm256_slli_epi16(columns[1], 8));
    if (radix == 36) {
        __m256i letters = _mm256_cmpgt_epi8(digits, _mm256_set1_epi8(9));
        __m256i gap = _mm256_and_si256(letters, _mm256_set1_epi8('A' - '9' - 1));
        return _mm256_add_epi8(_mm256_add_epi8(digits, _mm256_set1_epi8('0')), gap);
    }
    return _mm256_blendv_epi8(_mm256_shuffle_epi8(plan->low_characters, digits),
                              _mm256_shuffle_epi8(plan->high_characters, digits),
                              _mm256_slli_epi16(digits, 3));
}

/* Eight characters of four IDs in a row. `out` is where those of the first go, or with two IDs in a
 * vector, where the first starts. */
INLINE void store_four(const run_plan *plan, run_shape shape, __m256i endings, char *out)
{
    if (shape.two_a_vector) {
        _mm256_storeu_si256((__m256i *)out, _mm256_unpacklo_epi64(plan->starts, endings));
        _mm256_storeu_si256((__m256i *)out + 1, _mm256_blend_epi32(plan->starts, endings, 0xCC));
        return;
    }
    size_t length = plan->length;
    __m128i even = _mm256_castsi256_si128(endings), odd = _mm256_extracti128_si256(endings, 1);
    _mm_storeu_si64(out, even);
    _mm_storeu_si64(out + length, odd);
    _mm_storeh_pi((__m64 *)(out + 2 * length), _mm_castsi128_ps(even));
    _mm_storeh_pi((__m64 *)(out + 3 * length), _mm_castsi128_ps(odd));
}

INLINE void store_ids(const run_plan *plan, run_shape shape, const __m256i *columns, char *out)
{
    uint32_t radix = shape.radix;
    __m256i pairs[] = {spell_pair(plan, radix, columns), spell_pair(plan, radix, columns + 2),
                       spell_pair(plan, radix, columns + 4), spell_pair(plan, radix, columns + 6)};
    __m256i fours[] = {
        _mm256_unpacklo_epi16(pairs[0], pairs[1]), _mm256_unpacklo_epi16(pairs[2], pairs[3]),
        _mm256_unpackhi_epi16(pairs[0], pairs[1]), _mm256_unpackhi_epi16(pairs[2], pairs[3])};
    __m256i endings[] = {
        _mm256_unpacklo_epi32(fours[0], fours[1]), _mm256_unpackhi_epi32(fours[0], fours[1]),
        _mm256_unpacklo_epi32(fours[2], fours[3]), _mm256_unpackhi_epi32(fours[2], fours[3])};
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; i++, out += 4 * plan->length) {
        /* Keeps the compiler from working out, and spilling, all the addresses ahead. */
        __asm__("" : "+r"(out));
        store_four(plan, shape, endings[i], out);
    }
}

/* Fills the output with aligned vectors, which is much faster than a store for each ID. The bytes
 * come round again after `length` vectors. */
static void repeat_model(const char *model, size_t length, size_t count, char *out)
{
    enum { VECTOR = sizeof(__m256i) };
    char pattern[2 * LONGEST_ID + VECTOR];
    for (size_t done = 0; done < length + VECTOR; done += length)
        memcpy(pattern + done, model, LONGEST_ID);
    size_t first = -(uintptr_t)out % VECTOR, last = count * length - VECTOR;
    memcpy(out, pattern, VECTOR);
    memcpy(out + last, pattern + last % length, VECTOR);
    size_t phase = first % length, step = VECTOR % length;
    for (size_t row = 0; row < length; row++) {
        __m256i bytes = _mm256_loadu_si256((const __m256i *)(pattern + phase));
        for (size_t at = first + row * VECTOR; at < last; at += length * VECTOR)
            _mm256_store_si256((__m256i *)(out + at), bytes);
        phase += phase + step < length ? step : step - length;
    }
}

static uint32_t heads_of(const idmint_layout *layout)
{
    return layout->radix * layout->radix * layout->radix;
}

INLINE void plan_run(run_plan *plan, const idmint_layout *layout, const char *model)
{
    const char *ending = model + layout->length - layout->tail_width - COLUMNS;
#pragma GCC unroll 8
    for (size_t i = 0; i < COLUMNS; i++)
        plan->columns[i] = each(layout->digit_of[(uint8_t)ending[i]]);
    plan->starts = both_halves(model);
    plan->low_characters = both_halves(layout->alphabet);
    plan->high_characters = both_halves(layout->alphabet + 16);
    plan->length = layout->length;
    plan->head_values = heads_of(layout) / (uint32_t)layout->slots_per_tick;
    plan->model_check = check_reduce(layout, check_sum_of_model(layout, model));

    /* Digits share a word where that leaves them exactly uniform, or so nearly that two hosts pick
     * the same value under 1.0001 times as often. */
    uint32_t most_outcomes = layout->radix == 32 ? 65536 : 1024;
    plan->fresh_words = 0;
    uint32_t outcomes = plan->head_values;
    for (size_t i = HEAD_WIDTH; i < layout->random_width; i++) {
        outcomes *= layout->radix;
        if (outcomes > most_outcomes) {
            plan->fresh_words |= 1U << i;
            outcomes = layout->radix;
        }
    }
}

typedef struct {
    const idmint_layout *layout;
    random_stream *random;
    const char *model;
    uint64_t slot;
    size_t count;
    char *out;
} run_request;

INLINE void write_blocks(const run_request *run, run_shape shape)
{
    run_plan plan;
    plan_run(&plan, run->layout, run->model);
    if (!shape.two_a_vector)
        repeat_model(run->model, plan.length, run->count, run->out);
    __m256i words[BUFFERED_VECTORS];
    size_t for_tail = shape.has_tail ? COLUMNS / 2 : 0;
    size_t for_block = for_tail + 1 + (size_t)__builtin_popcount(plan.fresh_words);
    size_t last_eight = shape.two_a_vector ? 0 : plan.length - COLUMNS;
    for (size_t done = 0; done < run->count;) {
        size_t blocks = (run->count - done + LANES - 1) / LANES;
        if (blocks * for_block > BUFFERED_VECTORS)
            blocks = BUFFERED_VECTORS / for_block;
        random_fill(run->random, (uint64_t *)words,
                    blocks * for_block * sizeof *words / sizeof(uint64_t));
        for (size_t block = 0; block < blocks; block++, done += LANES) {
            /* The last block overlaps the one before, whose slots simply get other values. */
            size_t first = run->count - done < LANES ? run->count - LANES : done;
            char *out = run->out + first * plan.length + last_eight;
            draw_digits(&plan, shape, run->slot + first, words + block * for_block + for_tail);
            store_ids(&plan, shape, plan.columns, shape.has_tail ? out - COLUMNS : out);
            if (shape.has_tail) {
                __m256i tail[COLUMNS];
                draw_tail(shape.radix, words + block * for_block, tail);
                store_ids(&plan, shape, tail, out);
            }
        }
    }
}

INLINE void write_by_width(const run_request *run, uint32_t radix, bool has_check)
{
    uint32_t width = run->layout->random_width;
    if (width == 3 && run->layout->length == 16)
        write_blocks(run, (run_shape){radix, 3, has_check, true, false});
    else if (width == 3)
        write_blocks(run, (run_shape){radix, 3, has_check, false, false});
    else if (width == 4 && radix == 27)
        write_blocks(run, (run_shape){radix, 4, has_check, false, false});
    else if (width == 5)
        write_blocks(run, (run_shape){radix, 5, has_check, false, false});
    else
        write_blocks(run, (run_shape){radix, width, has_check, false, false});
}

static void write_run_avx2(const idmint_layout *layout, random_stream *random, const char *model,
                           uint64_t slot, size_t count, char *out)
{
    run_request run = {layout, random, model, slot, count, out};
    if (count < LANES) {
        write_run_portable(layout, random, model, slot, count, out);
        return;
    }
    if (layout->tail_width)
        write_blocks(&run, (run_shape){36, USUAL_RANDOM_WIDTH, false, false, true});
    else if (layout->radix == 36 && layout->has_check)
        write_by_width(&run, 36, true);
    else if (layout->radix == 36)
        write_by_width(&run, 36, false);
    else if (layout->radix == 27 && layout->has_check)
        write_by_width(&run, 27, true);
    else if (layout->radix == 27)
        write_by_width(&run, 27, false);
    else if (layout->has_check)
        write_by_width(&run, 32, true);
    else
        write_by_width(&run, 32, false);
}

void adopt_run_avx2(idmint_layout *layout)
{
    if (body_length(layout) >= COLUMNS && layout->random_width >= HEAD_WIDTH &&
        layout->random_width + layout->has_check <= COLUMNS &&
        heads_of(layout) % layout->slots_per_tick == 0 &&
        (layout->tail_width == 0 || reads_short_ids(layout)))
        layout->write_run = write_run_avx2;
}
