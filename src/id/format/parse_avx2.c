/* Parsing a plain ID in one vector: the first sixteen characters of its body, which hold the time,
 * beside the last sixteen before any tail, which must hold the rest. Whatever is not such an ID
 * goes to the portable parser, which also explains it. */
#include "id/format/check.h"
#include "id/format/kernels.h"

#include <immintrin.h>

/* The fields are lined up to end at these bytes. */
enum { TIME_END = 16, HOST_END = 24, RANDOM_END = 32, NARROW_FIELD = 8, NO_BYTE = 0x80 };

INLINE __m256i load(const uint8_t *bytes)
{
    return _mm256_loadu_si256((const __m256i *)bytes);
}

INLINE __m256i look_up(const uint8_t *table, __m256i indices)
{
    __m128i entries = _mm_loadu_si128((const __m128i *)table);
    return _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(entries), indices);
}

/* A character that is no digit gives NOT_A_DIGIT. */
INLINE __m256i digits_of(const idmint_layout *layout, __m256i text)
{
    /* Moved left by 1 and 3, a byte's bits 6 and 4 steer a blend. */
    __m256i letter =
        _mm256_blendv_epi8(look_up(layout->digit_of + 0x40, text),
                           look_up(layout->digit_of + 0x50, text), _mm256_slli_epi16(text, 3));
    __m256i either = _mm256_blendv_epi8(look_up(layout->digit_of + 0x30, text), letter,
                                        _mm256_slli_epi16(text, 1));
    return either | _mm256_cmpgt_epi8(load(layout->plan.zeros), text);
}

INLINE __m128i fold_halves(__m256i values, bool by_xor)
{
    __m128i low = _mm256_castsi256_si128(values), high = _mm256_extracti128_si256(values, 1);
    return by_xor ? _mm_xor_si128(low, high) : _mm_add_epi32(low, high);
}

INLINE uint32_t check_base32(const vector_plan *plan, __m256i digits)
{
    __m256i sum = _mm256_setzero_si256(), bits = _mm256_slli_epi16(digits, 3);
#pragma GCC unroll 5
    for (int bit = 4; bit >= 0; bit--, bits = _mm256_add_epi8(bits, bits))
        sum = _mm256_xor_si256(
            sum, _mm256_blendv_epi8(_mm256_setzero_si256(), load(plan->check_weights[bit]), bits));
    __m128i half = fold_halves(sum, true);
    uint64_t bytes = (uint64_t)_mm_cvtsi128_si64(_mm_xor_si128(half, _mm_srli_si128(half, 8)));
    bytes ^= bytes >> 32;
    bytes ^= bytes >> 16;
    return (uint8_t)(bytes ^ bytes >> 8);
}

/* One coefficient of the sum, spread over 32-bit lanes. A digit is its own a, modulo 6. */
INLINE __m256i weigh(__m256i digits, __m256i sixths, const uint8_t weights[2][32])
{
    __m256i pairs = _mm256_add_epi16(_mm256_maddubs_epi16(digits, load(weights[0])),
                                     _mm256_maddubs_epi16(sixths, load(weights[1])));
    return _mm256_madd_epi16(pairs, _mm256_set1_epi16(1));
}

INLINE uint32_t check_base36(const vector_plan *plan, __m256i digits)
{
    /* By (digit - 4) / 2, which fits a table of sixteen. */
    static const uint8_t sixth_of[16] = {0, 1, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 4, 5, 5, 5};
    __m256i sixths =
        look_up(sixth_of, _mm256_avg_epu8(_mm256_subs_epu8(digits, _mm256_set1_epi8(5)),
                                          _mm256_setzero_si256()));
    __m256i ones = weigh(digits, sixths, plan->check_weights);
    __m256i exes = weigh(digits, sixths, plan->check_weights + 2);
    __m128i half = fold_halves(_mm256_or_si256(ones, _mm256_slli_epi32(exes, 16)), false);
    uint64_t words = (uint64_t)_mm_cvtsi128_si64(_mm_add_epi32(half, _mm_srli_si128(half, 8)));
    uint32_t sums = (uint32_t)(words + (words >> 32));
    return (sums & 0xFFFF) % 6 + (sums >> 16) % 6 * 6;
}

/* The check character has a weight too, so a valid ID sums to a multiple of 27. */
INLINE bool passes_base27(const vector_plan *plan, __m256i digits)
{
    __m128i half = fold_halves(_mm256_maddubs_epi16(digits, load(plan->check_weights[0])), false);
    uint64_t words = (uint64_t)_mm_cvtsi128_si64(_mm_add_epi32(half, _mm_srli_si128(half, 8)));
    /* The product adds the four words, whose sum is below 2^16. */
    return (uint32_t)(words * 0x1000100010001 >> 48) % 27 == 0;
}

INLINE bool passes_check(uint32_t radix, const idmint_layout *layout, __m256i digits, char last)
{
    const vector_plan *plan = &layout->plan;
    if (radix == 27)
        return passes_base27(plan, digits);
    return (radix == 36 ? check_base36(plan, digits) : check_base32(plan, digits)) ==
           layout->digit_of[(uint8_t)last];
}

INLINE idmint_instant instant_of_ticks(const idmint_layout *layout, uint64_t ticks)
{
    const vector_plan *plan = &layout->plan;
    ticks += plan->epoch_ticks;
    uint64_t whole = divide(ticks, layout->ticks_per_second);
    int64_t rest = (int64_t)(ticks - whole * layout->ticks_per_second.value);
    return (idmint_instant){layout->epoch.seconds + (int64_t)whole * plan->seconds_per_tick,
                            plan->epoch_nanoseconds + rest * layout->tick_nanoseconds};
}

/* Each eight digits as one number. */
INLINE __m256i numbers_of(uint32_t radix, __m256i digits)
{
    uint32_t square = radix * radix;
    __m256i twos = _mm256_maddubs_epi16(digits, _mm256_set1_epi16((short)(radix | 1U << 8)));
    __m256i fours = _mm256_madd_epi16(twos, _mm256_set1_epi32((int)(square | 1U << 16)));
    return _mm256_add_epi64(_mm256_mul_epu32(fours, _mm256_set1_epi64x((int64_t)square * square)),
                            _mm256_srli_epi64(fours, 32));
}

INLINE idmint_status parse_as(uint32_t radix, bool has_check, bool has_tail,
                              const idmint_layout *layout, const char *text, size_t length,
                              idmint_fields *out, idmint_error *error)
{
    if (UNLIKELY(length != (has_tail ? layout->length : layout->short_length)))
        return parse_portable(layout, text, length, out, error);
    const vector_plan *plan = &layout->plan;
    const char *tail = text + layout->short_length;
    __m256i characters = _mm256_loadu2_m128i((const __m128i *)(tail - 16),
                                             (const __m128i *)(text + layout->time_at));
    __m256i digits = digits_of(layout, characters), tail_digits = _mm256_setzero_si256();
    __m256i wrong = _mm256_subs_epu8(digits ^ load(plan->expected), load(plan->leeway));
    if (has_tail) {
        tail_digits = digits_of(layout, _mm256_broadcastq_epi64(_mm_loadu_si64(tail)));
        wrong |= _mm256_subs_epu8(tail_digits, load(plan->leeway));
    }
    if (UNLIKELY(!_mm256_testz_si256(wrong, wrong)) ||
        (has_check && UNLIKELY(!passes_check(radix, layout, digits, text[length - 1]))))
        return parse_portable(layout, text, length, out, error);

    __m256i eights = numbers_of(radix, _mm256_shuffle_epi8(digits, load(plan->line_up)));
    uint64_t fourth = (uint64_t)radix * radix * radix * radix;
    uint64_t era =
        layout->has_era ? radix - 1 - layout->digit_of[(uint8_t)text[layout->reserved_at]] : 0;
    uint64_t tick = (uint64_t)_mm256_extract_epi64(eights, 0) * fourth * fourth +
                    (uint64_t)_mm256_extract_epi64(eights, 1);
    out->time = instant_of_ticks(layout, era * layout->time_values + tick);
    _mm_storeu_si128((__m128i *)&out->host, _mm256_extracti128_si256(eights, 1)); /* and random */
    out->era = era;
    out->tail = has_tail ? (uint64_t)_mm256_extract_epi64(numbers_of(radix, tail_digits), 0) : 0;
    out->is_short = !has_tail && reads_short_ids(layout);
    return IDMINT_OK;
}

static idmint_status parse_base36(const idmint_layout *layout, const char *text, size_t length,
                                  idmint_fields *out, idmint_error *error)
{
    return parse_as(36, false, false, layout, text, length, out, error);
}

static idmint_status parse_either_length(const idmint_layout *layout, const char *text,
                                         size_t length, idmint_fields *out, idmint_error *error)
{
    return length == layout->length ? parse_as(36, false, true, layout, text, length, out, error)
                                    : parse_base36(layout, text, length, out, error);
}

static idmint_status parse_checked_base36(const idmint_layout *layout, const char *text,
                                          size_t length, idmint_fields *out, idmint_error *error)
{
    return parse_as(36, true, false, layout, text, length, out, error);
}

static idmint_status parse_base32(const idmint_layout *layout, const char *text, size_t length,
                                  idmint_fields *out, idmint_error *error)
{
    return parse_as(32, false, false, layout, text, length, out, error);
}

static idmint_status parse_checked_base32(const idmint_layout *layout, const char *text,
                                          size_t length, idmint_fields *out, idmint_error *error)
{
    return parse_as(32, true, false, layout, text, length, out, error);
}

static idmint_status parse_base27(const idmint_layout *layout, const char *text, size_t length,
                                  idmint_fields *out, idmint_error *error)
{
    return parse_as(27, false, false, layout, text, length, out, error);
}

static idmint_status parse_checked_base27(const idmint_layout *layout, const char *text,
                                          size_t length, idmint_fields *out, idmint_error *error)
{
    return parse_as(27, true, false, layout, text, length, out, error);
}

static idmint_status parse_prefixed(const idmint_layout *layout, const char *text, size_t length,
                                    idmint_fields *out, idmint_error *error)
{
    if (UNLIKELY(length < layout->short_length))
        return parse_portable(layout, text, length, out, error);
    __m128i same = _mm_cmpeq_epi8(_mm_loadu_si128((const __m128i *)text),
                                  _mm_loadu_si128((const __m128i *)layout->prefix));
    if (UNLIKELY(layout->plan.prefix_bytes & ~(uint32_t)_mm_movemask_epi8(same)))
        return parse_portable(layout, text, length, out, error);
    return layout->plan.parse_body(layout, text, length, out, error);
}

/* Where in the vector a character of the ID is. */
static uint32_t byte_of(const idmint_layout *layout, uint32_t place)
{
    return place < layout->time_at + 16 ? place - layout->time_at
                                        : place + 32 - layout->short_length;
}

/* `place` counts within the half of the vector that the field stays in. */
static void plan_field(vector_plan *plan, uint32_t place, uint32_t width, uint32_t end)
{
    for (uint32_t to = end - width; to < end; to++, place++)
        plan->line_up[to] = (uint8_t)place;
}

/* In base 27, a digit's weight. In base 32, the term of each bit. In base 36, what a and b add to
 * each coefficient. */
static void plan_check(idmint_layout *layout, uint32_t place)
{
    const uint64_t *terms = layout->check_terms[place];
    if (layout->radix == 27) {
        bool is_check = place == layout->length - 1;
        layout->plan.check_weights[0][byte_of(layout, place)] = is_check ? 26 : (uint8_t)terms[1];
        return;
    }
    for (uint32_t row = 0; row < (layout->radix == 32 ? 5 : 4); row++) {
        uint32_t term = check_reduce(layout, terms[layout->radix == 32 ? 1 << row
                                                   : row % 2           ? 6
                                                                       : 1]);
        if (layout->radix == 36)
            term = row < 2 ? term % 6 : term / 6;
        layout->plan.check_weights[row][byte_of(layout, place)] = (uint8_t)term;
    }
}

void adopt_parse_avx2(idmint_layout *layout)
{
    vector_plan *plan = &layout->plan;
    plan->seconds_per_tick = (layout->tick_nanoseconds - 1) / NANOSECONDS_PER_SECOND + 1;
    int128 most_seconds = (int128)layout->time_values * layout->eras * plan->seconds_per_tick;
    if (body_length(layout) < 16 || layout->time_at > 16 ||
        layout->short_length - layout->host_at > 16 ||
        (layout->tail_width && !reads_short_ids(layout)) || layout->host_width > NARROW_FIELD ||
        layout->random_width > NARROW_FIELD || most_seconds > INT64_MAX / 4 * 3)
        return;

    plan->epoch_ticks = (uint64_t)(layout->epoch.nanoseconds / layout->tick_nanoseconds);
    plan->epoch_nanoseconds = layout->epoch.nanoseconds % layout->tick_nanoseconds;
    memset(plan->line_up, NO_BYTE, sizeof plan->line_up);
    plan_field(plan, 0, layout->time_width, TIME_END);
    plan_field(plan, layout->host_at + 16 - layout->short_length, layout->host_width, HOST_END);
    plan_field(plan, layout->random_at + 16 - layout->short_length, layout->random_width,
               RANDOM_END);

    memset(plan->zeros, '0', sizeof plan->zeros);
    memset(plan->leeway, (int)layout->radix - 1, sizeof plan->leeway);
    for (uint32_t i = 0; layout->reserved[i]; i++) {
        uint32_t byte = byte_of(layout, layout->reserved_at + i);
        plan->expected[byte] = layout->digit_of[(uint8_t)layout->reserved[i]];
        plan->leeway[byte] = 0;
    }
    for (uint32_t place = layout->time_at; layout->has_check && place < layout->length; place++)
        plan_check(layout, place);
    if (reads_short_ids(layout))
        plan->parse_body = parse_either_length;
    else if (layout->radix == 36)
        plan->parse_body = layout->has_check ? parse_checked_base36 : parse_base36;
    else if (layout->radix == 32)
        plan->parse_body = layout->has_check ? parse_checked_base32 : parse_base32;
    else
        plan->parse_body = layout->has_check ? parse_checked_base27 : parse_base27;
    plan->prefix_bytes = (1U << layout->time_at) - 1;
    layout->parse = layout->time_at ? parse_prefixed : plan->parse_body;
}
