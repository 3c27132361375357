/* What a layout means, worked out once. */
#ifndef IDMINT_ID_FORMAT_LAYOUT_H
#define IDMINT_ID_FORMAT_LAYOUT_H

#include "base/hints.h"
#include "base/instant.h"
#include "text/characters.h"

enum {
    LONGEST_ID = IDMINT_ID_SIZE - 1,
    WIDEST_FIELD = 12, /* 36^12 is below 2^63 */
    LARGEST_RADIX = 36,
};

/* The shape of the presets 16 and 24, for which making one ID has a shorter way. */
enum { SHORT_LENGTH = 16, USUAL_RANDOM_WIDTH = 3, USUAL_SLOT_VALUES = 64, USUAL_TAIL_WIDTH = 8 };

typedef enum { SHAPE_OTHER, SHAPE_SHORT, SHAPE_LONG } id_shape;

typedef enum { HASH_SHA256, HASH_FUNCULAR } host_hash;

struct random_stream;

/* Writes `count` IDs back to back, for the slots from `slot` on within one tick. `model` is an ID
 * of that tick with zeros from the random field on, in a buffer of LONGEST_ID bytes. */
typedef void run_writer(const idmint_layout *layout, struct random_stream *random,
                        const char *model, uint64_t slot, size_t count, char *out);

typedef idmint_status id_parser(const idmint_layout *layout, const char *text, size_t length,
                                idmint_fields *out, idmint_error *error);

/* For the vector parser, which loads an ID's first and last 16 characters side by side. */
typedef struct {
    uint8_t line_up[32];              /* a shuffle that gives each field its place */
    uint8_t expected[32], leeway[32]; /* the reserved text; the most that a digit may differ by */
    uint8_t zeros[32]; /* all '0': one load, where the compiler would take three steps */
    uint8_t check_weights[5][32];
    uint32_t prefix_bytes;    /* a bit for each */
    id_parser *parse_body;    /* for text that has the prefix */
    int64_t seconds_per_tick; /* 1 for units below a second */
    /* The fraction of the epoch's second, split so that nanoseconds never carry. */
    uint64_t epoch_ticks;
    int64_t epoch_nanoseconds;
} vector_plan;

struct idmint_layout {
    /* As the settings say. */
    char alphabet[LARGEST_RADIX + 1]; /* long enough for a vector's load */
    bool has_era, has_check;
    uint32_t radix, time_width, host_width, random_width, tail_width;
    host_hash hash;
    int64_t tick_nanoseconds;
    idmint_instant epoch;
    char reserved[IDMINT_ID_SIZE]; /* empty with an era */
    uint64_t group_starts;         /* bit n is set if a delimiter goes before character n */

    /* The prefix ends where the time field starts, and the check character is the last. */
    uint32_t time_at, host_at, reserved_at, random_at, tail_at, length;
    uint32_t short_length; /* see reads_short_ids; otherwise the same as `length` */
    uint32_t eras;         /* 1 without an era character */
    uint64_t time_values, host_values, random_values; /* radix to the power of the width */
    uint64_t tail_values;
    uint64_t slots_per_tick, slot_values; /* their product is random_values */
    divisor ticks_per_second;             /* 1 for units above a second */
    id_shape shape;

    /* The fastest that this processor has for this layout; see kernels.h. */
    run_writer *write_run;
    id_parser *parse;
    vector_plan plan;

    uint8_t digit_of[256]; /* as parsing reads a byte, or NOT_A_DIGIT */
    char digit_pairs[LARGEST_RADIX * LARGEST_RADIX][2];
    uint64_t check_terms[LONGEST_ID][LARGEST_RADIX]; /* see check.h */

    char prefix[IDMINT_ID_SIZE];         /* as written */
    char prefix_letters[IDMINT_ID_SIZE]; /* its letters and digits, in upper case */
};

/* The body of an ID is all that follows its prefix. */
static inline uint32_t body_length(const idmint_layout *layout)
{
    return layout->length - layout->time_at;
}

/* Whether the layout also reads IDs that end before the tail. It does if it has the fields of the
 * preset 24, since a column that was filled in 16 goes on in 24. */
static inline bool reads_short_ids(const idmint_layout *layout)
{
    return layout->short_length < layout->length;
}

/* Whether chance alone keeps the layout's IDs apart, should the mark be lost or not shared. */
static inline bool has_long_tail(const idmint_layout *layout)
{
    return layout->tail_width >= USUAL_TAIL_WIDTH;
}

/* Fills in the settings and the places of the fields, in a layout that is all zeros. */
idmint_status layout_read_settings(idmint_layout *layout, const char *text, idmint_error *error);

/* The tick that holds `time`, as an era and the value of the time field. */
idmint_status layout_tick(const idmint_layout *layout, idmint_instant time, uint64_t *era,
                          uint64_t *tick, idmint_error *error);
/* When a tick starts. Wide fields of coarse units can pass what an idmint_instant holds. */
idmint_status layout_instant(const idmint_layout *layout, uint64_t era, uint64_t tick,
                             idmint_instant *out, idmint_error *error);

/* How many of a tick's slots its first ID may take. A coarse tick keeps half, so that later IDs
 * still carry the right day or hour. */
static inline uint64_t starting_slots(const idmint_layout *layout)
{
    uint64_t slots = layout->slots_per_tick;
    return layout->tick_nanoseconds > 1000000 ? (slots + 1) / 2 : slots;
}

#endif
