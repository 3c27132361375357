/* New IDs: slots from the mark, written as text. */
#include "base/minmax.h"
#include "id/format/kernels.h"
#include "id/format/text.h"
#include "id/generator/slots.h"
#include "os/os.h"

/* The tick of this thread's last ID. In a burst most IDs fall in the same one, and then need no
 * more than the next slot and a random field. */
typedef struct {
    uint64_t generator;          /* its serial number */
    int64_t second;              /* all this holds in one second of the clock, */
    uint64_t nanosecond, during; /* from this nanosecond on, for so many */
    mark_file *file;
    uint64_t fence;
    uint64_t first_slot, slots; /* of the tick, as far as they are allowed */
    random_stream *random;
    uint64_t model_sum;
    char model[LONGEST_ID]; /* zeros follow the ID */
} recent_tick;

static _Thread_local recent_tick thread_tick;

/* Passed as the error, its address says "do not wait". A flag would cost every ID a register. */
static idmint_error not_waiting;

/* An ID with zeros from the random field on. `tick` is the mark's. */
INLINE void write_model(const idmint_generator *generator, const id_terms *terms, uint64_t tick,
                        char model[LONGEST_ID])
{
    const idmint_layout *layout = generator->layout;
    memcpy(model, terms->model, LONGEST_ID);
    tick += generator->tick_offset;
    if (UNLIKELY(tick >= layout->time_values)) {
        model[layout->reserved_at] =
            layout->alphabet[layout->radix - 1 - tick / layout->time_values];
        tick %= layout->time_values;
    }
    write_digits(layout, tick, layout->time_width, model + layout->time_at);
}

INLINE void remember_tick(recent_tick *recent, const idmint_generator *generator,
                          const taken_slots *taken, uint64_t key_life)
{
    const mark_scale *scale = &generator->scale;
    uint64_t tick = divide(taken->start, scale->slots_per_tick);
    write_model(generator, taken->terms, tick, recent->model);
    recent->model_sum = check_sum_of_model(generator->layout, recent->model);
    recent->generator = generator->serial;
    recent->second = taken->now.seconds;
    recent->nanosecond = (uint64_t)taken->now.nanoseconds;
    recent->during = smaller(key_life, (tick + 1) * scale->tick_nanoseconds.value -
                                           scaled_clock(scale, taken->now));
    recent->file = taken->terms->mark.file;
    recent->fence = taken->terms->fence;
    recent->first_slot = tick * scale->slots_per_tick.value;
    recent->slots = smaller(scale->slots_per_tick.value, taken->allowed - recent->first_slot);
}

static NOINLINE idmint_status write_any_id(const idmint_layout *layout, const recent_tick *recent,
                                           uint64_t slot, char *restrict out)
{
    copy_id(out, recent->model, layout->length);
    out[layout->length] = '\0';
    write_slot(layout, slot, recent->random, recent->model_sum, out);
    return IDMINT_OK;
}

/* The leading digits of a fraction of 2^64, and a NUL. */
INLINE void write_usual_tail(const idmint_layout *layout, uint64_t fraction, char *restrict out)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < USUAL_TAIL_WIDTH; i += 2, fraction *= (uint64_t)36 * 36)
        memcpy(out + i, layout->digit_pairs[multiply_high(fraction, (uint64_t)36 * 36)], 2);
    out[USUAL_TAIL_WIDTH] = '\0';
}

/* `slot` counts from the start of the tick. The stream must have a word left. */
INLINE idmint_status write_id(const idmint_layout *layout, const recent_tick *recent, uint64_t slot,
                              char *restrict out)
{
    if (UNLIKELY(layout->shape == SHAPE_OTHER))
        return write_any_id(layout, recent, slot, out);
    memcpy(out, recent->model, SHORT_LENGTH + 1);
    uint64_t bits;
    if (layout->shape == SHAPE_LONG) {
        /* The tail takes 42 bits from the top, which leaves the lowest for the random field. */
        bits = random_spare_word(recent->random);
        write_usual_tail(layout, bits, out + SHORT_LENGTH);
    } else {
        bits = random_spare_byte(recent->random);
    }
    uint16_t value = (uint16_t)(slot * USUAL_SLOT_VALUES + bits % USUAL_SLOT_VALUES);
    uint16_t first = value / (36 * 36);
    out += SHORT_LENGTH - USUAL_RANDOM_WIDTH;
    out[0] = layout->digit_pairs[first][1];
    memcpy(out + 1, layout->digit_pairs[value - first * 36U * 36], 2);
    return IDMINT_OK;
}

static NOINLINE idmint_status new_in_another_tick(idmint_generator *generator, recent_tick *recent,
                                                  int64_t seconds, int64_t nanoseconds, char *out,
                                                  idmint_error *error)
{
    if (UNLIKELY(!recent->random))
        recent->random = &thread_random;
    taken_slots taken;
    idmint_instant now = {seconds, nanoseconds};
    idmint_instant system_time = generator_system_time(generator, now);
    idmint_status status =
        random_prepare(recent->random, system_time, error == &not_waiting ? NULL : error);
    if (UNLIKELY(status != IDMINT_OK))
        return status;
    if (UNLIKELY(!take_slots_without_upkeep(generator, recent->random, now, 1, &taken))) {
        if (error == &not_waiting)
            return IDMINT_UNAVAILABLE;
        status = take_slots_with_upkeep(generator, recent->random, now, 1, &taken, error);
        if (status != IDMINT_OK)
            return status;
    }
    remember_tick(recent, generator, &taken,
                  RANDOM_KEY_LIFE - random_age(recent->random, system_time));
    random_top_up(recent->random, sizeof(uint64_t));
    return write_id(generator->layout, recent, taken.start - recent->first_slot, out);
}

INLINE idmint_status new_at_clock(idmint_generator *generator, int64_t seconds, int64_t nanoseconds,
                                  char *out, idmint_error *error)
{
    /* Hides the origin of the address, or the compiler asks the loader for it at every use. */
    recent_tick *recent = &thread_tick;
    __asm__("" : "+r"(recent));
    if (UNLIKELY(recent->generator != generator->serial) || UNLIKELY(recent->second != seconds) ||
        UNLIKELY((uint64_t)nanoseconds - recent->nanosecond >= recent->during) ||
        UNLIKELY(recent->random->bytes_left < sizeof(uint64_t)) ||
        UNLIKELY(!os_surely_in_generation(recent->random->generation)))
        return new_in_another_tick(generator, recent, seconds, nanoseconds, out, error);
    mark_file *file = recent->file;
    uint64_t next = file->next, slot;
    do {
        /* A mark below the tick, which must be damaged, makes this huge. */
        slot = next - recent->first_slot;
        if (UNLIKELY(slot >= recent->slots))
            return new_in_another_tick(generator, recent, seconds, nanoseconds, out, error);
    } while (UNLIKELY(!atomic_compare_exchange_weak(&file->next, &next, next + 1)));
    if (UNLIKELY(file->fence != recent->fence))
        return new_in_another_tick(generator, recent, seconds, nanoseconds, out, error);
    return write_id(generator->layout, recent, slot, out);
}

static NOINLINE idmint_status new_by_own_clock(idmint_generator *generator, char *out,
                                               idmint_error *error)
{
    generator = generator_in_use(generator);
    idmint_instant now = generator_now(generator);
    if (!generator->clock_is_coarse &&
        random_age(&thread_random, read_clock(NULL, NULL)) >= RANDOM_KEY_LIFE)
        thread_tick.during = 0;
    return new_at_clock(generator, now.seconds, now.nanoseconds, out, error);
}

/* Its frame holds no buffer, only the clock's reading. */
__attribute__((no_stack_protector)) idmint_status idmint_new(idmint_generator *generator, char *out,
                                                             size_t size, idmint_error *error)
{
    if (UNLIKELY(size <= generator->layout->length))
        return require_room(size, generator->layout->length, error);
    if (UNLIKELY(generator->clock) || UNLIKELY(generator->stand_in))
        return new_by_own_clock(generator, out, error);
    idmint_instant now;
    os_read_clock(&now);
    return new_at_clock(generator, now.seconds, now.nanoseconds, out, error);
}

bool idmint_try_new(idmint_generator *generator, char *out, size_t size)
{
    return size > generator->layout->length &&
           idmint_new(generator, out, size, &not_waiting) == IDMINT_OK;
}

idmint_status idmint_new_many(idmint_generator *generator, char *out, size_t size, size_t count,
                              idmint_error *error)
{
    generator = generator_in_use(generator);
    const idmint_layout *layout = generator->layout;
    idmint_status status = require_room_for_ids(layout, size, count, error);
    if (status != IDMINT_OK || count == 0)
        return status;
    random_stream *random = &thread_random;
    taken_slots taken;
    idmint_instant now = generator_now(generator);
    status = random_prepare(random, generator_system_time(generator, now), error);
    if (status == IDMINT_OK)
        status = take_slots(generator, random, now, count, &taken, error);
    if (status != IDMINT_OK)
        return status;

    uint64_t tick = divide(taken.start, generator->scale.slots_per_tick);
    uint64_t slot = taken.start - tick * layout->slots_per_tick;
    for (; count; tick++, slot = 0) {
        char model[LONGEST_ID];
        write_model(generator, taken.terms, tick, model);
        size_t run = smaller(layout->slots_per_tick - slot, count);
        layout->write_run(layout, random, model, slot, run, out);
        out += run * layout->length;
        count -= run;
    }
    return IDMINT_OK;
}
