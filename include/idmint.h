/* idmint: keys for rows. Time-ordered IDs, and pools that issue each integer of a range once.
 *
 * What holds for every call unless it says otherwise:
 * - It returns IDMINT_OK, or a status and a message in `error`, and then has changed nothing.
 *   But a change to a store may have been made in spite of IDMINT_UNAVAILABLE or IDMINT_SYSTEM.
 *   For a draw that means a gap.
 * - `error`, `options` and `settings` may be NULL, and other pointers only where it says so.
 * - An open that fails sets its handle to NULL.
 * - It never prints or exits, and no message holds a key or a password.
 * - A text result ends with a NUL; a buffer that is too small is IDMINT_INVALID.
 * - Closing NULL is harmless. Close a handle only when no other thread is using it.
 *
 * A struct that begins with `size` can gain fields in later releases. Set it up with its macro,
 * or the call is IDMINT_INVALID. In options, zero means the default.
 * Later releases may also add values to an enum.
 *
 * A thread that is cancelled ends only where it holds nothing: in one of your callbacks, or as a
 * draw or a new ID begins.
 *
 * "Fork" means fork(), and a program's own fork handlers may make any call.
 * The child of _Fork() or of a raw clone() must not use its parent's handles.
 */
#ifndef IDMINT_H
#define IDMINT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __GNUC__
#define IDMINT_API __attribute__((visibility("default")))
#else
#define IDMINT_API
#endif

#define IDMINT_VERSION "0.3.0"

/* The release of the library that is running. */
IDMINT_API const char *idmint_version(void);

/* Call this first in a process that has resumed from a snapshot of its memory, of which other
 * copies may be running. Like a forked child, the process then drops its pools' blocks without
 * giving them back, and makes new connections to stores. Default IDs need no such call. */
IDMINT_API void idmint_after_snapshot(void);

/* ---- Errors ---- */

typedef enum idmint_status {
    IDMINT_OK = 0,
    IDMINT_INVALID = 1,      /* a bad argument, layout, name or time */
    IDMINT_BAD_ID = 2,       /* the text is not an ID of this layout */
    IDMINT_OUT_OF_RANGE = 3, /* a time, key or value does not fit, or a stated limit is passed */
    IDMINT_EXHAUSTED = 4,    /* too few values, or no host code, left */
    IDMINT_NOT_FOUND = 5,
    IDMINT_EXISTS = 6,
    IDMINT_REFUSED = 7,      /* doing it could issue something twice */
    IDMINT_DAMAGED = 8,      /* a state file, store or dump is not what idmint wrote */
    IDMINT_TOO_NEW = 9,      /* it was written by a later release */
    IDMINT_UNAVAILABLE = 10, /* the store is busy or out of reach, which may pass */
    IDMINT_SYSTEM = 11,      /* the operating system or the store refused: disk, permissions */
    IDMINT_NO_MEMORY = 12,
    IDMINT_BAD_CODE = 13, /* the text is not a code of this format */
} idmint_status;

typedef struct idmint_error {
    idmint_status status;
    char message[508];
} idmint_error;

/* ---- Times ---- All calls are safe from any thread. */

/* Seconds since 1970-01-01T00:00:00Z without leap seconds, and 0 to 999,999,999 nanoseconds. */
typedef struct idmint_instant {
    int64_t seconds;
    int64_t nanoseconds;
} idmint_instant;

/* A time zone, as its offset from UTC in seconds at a given moment. */
typedef struct idmint_zone {
    int32_t (*offset_at)(void *context, int64_t seconds);
    void *context;
} idmint_zone;

/* Which comes first in a date that ends with its year, such as 03.05.2012 or 5/3/2012. */
typedef enum idmint_date_order {
    IDMINT_DATE_ORDER_UNKNOWN = 0, /* only a date that can be read one way is read */
    IDMINT_DAY_FIRST = 1,
    IDMINT_MONTH_FIRST = 2,
} idmint_date_order;

/* Reads a date or an RFC 3339 time, also as databases write it. A time that names no offset is in
 * `zone`, or in UTC if that is NULL; one that the zone skips or has twice is an error. So is a date
 * that exists only in the other order, and with no order, one such as 01/02/2024. A date alone is
 * the first moment of its day, and "@1706745600" is Unix seconds. Every failure is
 * IDMINT_INVALID. */
IDMINT_API idmint_status idmint_instant_parse(const char *text, size_t length,
                                              const idmint_zone *zone, idmint_date_order order,
                                              idmint_instant *out, idmint_error *error);

#define IDMINT_INSTANT_SIZE 48

/* RFC 3339 in UTC, with six fraction digits, or more where the instant has them. */
IDMINT_API idmint_status idmint_instant_format(idmint_instant instant, char *out, size_t size,
                                               idmint_error *error);

/* ---- Layouts ---- A layout never changes, so threads and forked children may share it. */

typedef struct idmint_layout idmint_layout;

/* Enough for any ID with its prefix, or any field, and a NUL. */
#define IDMINT_ID_SIZE 65
/* Enough for any ID with its delimiters, and a NUL. */
#define IDMINT_GROUPED_SIZE 320
#define IDMINT_LONGEST_DELIMITER 4

/* `text` is a preset, settings or both, such as "16,epoch=2012-01-01". NULL means "24": the short
 * ID, "16", and a random tail. Every call that reads an ID in "24" takes a short ID too. */
IDMINT_API idmint_status idmint_layout_open(idmint_layout **out, const char *text,
                                            idmint_error *error);
IDMINT_API void idmint_layout_close(idmint_layout *layout);

/* The characters in an ID, with its prefix and without delimiters between its groups. */
IDMINT_API size_t idmint_layout_length(const idmint_layout *layout);

typedef struct idmint_layout_info {
    size_t size;
    const char *alphabet; /* strings here last as long as the layout */
    const char *reserved;
    uint32_t radix, time_width, host_width, random_width;
    bool has_era, has_check;
    int64_t tick_nanoseconds;
    idmint_instant epoch;
    uint64_t slots_per_tick;
    const char *prefix; /* what stands before the time field; empty if nothing does */
    uint32_t tail_width;
    uint32_t short_length; /* of the short IDs that the layout reads too, or else of its own */
} idmint_layout_info;
#define IDMINT_LAYOUT_INFO IDMINT_SIZED_(idmint_layout_info, )

IDMINT_API void idmint_layout_describe(const idmint_layout *layout, idmint_layout_info *out);

/* The host field for a host name; NULL means this machine's name. */
IDMINT_API idmint_status idmint_host_code(const idmint_layout *layout, const char *hostname,
                                          char *out, size_t size, idmint_error *error);
/* The time field for an instant. */
IDMINT_API idmint_status idmint_time_field(const idmint_layout *layout, idmint_instant time,
                                           char *out, size_t size, idmint_error *error);

/* ---- Reading and writing IDs ---- */

typedef struct idmint_fields {
    idmint_instant time; /* with the eras added back */
    uint64_t host;
    uint64_t random;
    uint64_t era; /* how often the time field has wrapped: 0 for Z */
    uint64_t tail;
    bool is_short; /* the ID ends before the tail, as it may in "24" */
} idmint_fields;

/* Ignores case, white space, delimiters, and braces or quotes around the ID. If the layout has a
 * prefix, the text must have it. */
IDMINT_API idmint_status idmint_parse(const idmint_layout *layout, const char *text, size_t length,
                                      idmint_fields *out, idmint_error *error);
/* The plain ID with these fields. The era follows from the time. */
IDMINT_API idmint_status idmint_compose(const idmint_layout *layout, const idmint_fields *fields,
                                        char *out, size_t size, idmint_error *error);
/* Reads an ID as idmint_parse does and writes it in upper case, with `delimiter` between the
 * layout's groups: any of - _ . : / and space. NULL or "" gives the plain form. A prefix is
 * written as the layout has it. */
IDMINT_API idmint_status idmint_format(const idmint_layout *layout, const char *text, size_t length,
                                       const char *delimiter, char *out, size_t size,
                                       idmint_error *error);

/* ---- Making IDs ---- Threads may share a generator, and it stays safe to use after fork. */

typedef struct idmint_generator idmint_generator;

typedef struct idmint_generator_options {
    size_t size;
    const char *layout;
    /* The host field, as it is or from a name. With neither, it is the code that the state
     * directory has claimed, or else comes from this machine's name. */
    const char *host_code;
    const char *hostname;
    /* By default $IDMINT_STATE, /var/lib/idmint or a directory of the user's own. */
    const char *state_directory;
    /* For tests and benchmarks: a mark in memory that no other generator shares. */
    bool private_mark;
    /* In place of the system's clock. Each thread that makes IDs calls it. */
    idmint_instant (*clock)(void *context);
    void *clock_context;
    /* An ID further ahead of the clock than this is IDMINT_OUT_OF_RANGE. No limit by default. */
    uint64_t largest_lead_milliseconds;
    /* Read the system's faster clock, which lags by a few milliseconds. `clock` overrides this. */
    bool coarse_clock;
} idmint_generator_options;
#define IDMINT_GENERATOR_OPTIONS(...) IDMINT_SIZED_(idmint_generator_options, __VA_ARGS__)

IDMINT_API idmint_status idmint_generator_open(idmint_generator **out,
                                               const idmint_generator_options *options,
                                               idmint_error *error);
IDMINT_API void idmint_generator_close(idmint_generator *generator);
IDMINT_API const idmint_layout *idmint_generator_layout(const idmint_generator *generator);

/* One ID and a NUL. IDs of one host code ascend among all who share the mark. Unless the layout
 * has a tail of 8 or more, as "24" does, a call waits for the disk every few seconds. */
IDMINT_API idmint_status idmint_new(idmint_generator *generator, char *out, size_t size,
                                    idmint_error *error);
/* Makes the ID only if that needs no look at the disk; if not, it gives false, and idmint_new does
 * the work or says what is wrong. For callers that must first let go of a lock or leave an event
 * loop. It gives false about once a second, and for a thread's first ID. */
IDMINT_API bool idmint_try_new(idmint_generator *generator, char *out, size_t size);
/* `count` IDs back to back, with nothing between or after them. */
IDMINT_API idmint_status idmint_new_many(idmint_generator *generator, char *out, size_t size,
                                         size_t count, idmint_error *error);

/* An ID for a given time, and a NUL. It leaves the mark alone, so only its random field and its
 * tail keep it apart from other IDs of that tick. */
IDMINT_API idmint_status idmint_new_at(idmint_generator *generator, idmint_instant time, char *out,
                                       size_t size, idmint_error *error);
/* Out of a series of `total` distinct, ascending IDs for a given time, the `count` from number
 * `first` on, back to back. For a whole series at once, pass count, 0, count. A `total` that the
 * random field and the tail cannot hold is IDMINT_OUT_OF_RANGE. */
IDMINT_API idmint_status idmint_new_many_at(idmint_generator *generator, idmint_instant time,
                                            char *out, size_t size, uint64_t total, uint64_t first,
                                            size_t count, idmint_error *error);

/* ---- The state behind IDs ---- */

/* Who shares a generator's mark. */
typedef enum idmint_scope {
    IDMINT_SCOPE_NAMED = 0,   /* all who name the same directory */
    IDMINT_SCOPE_MACHINE = 1, /* all who may write to /var/lib/idmint */
    IDMINT_SCOPE_USER = 2,    /* this user */
    IDMINT_SCOPE_PROCESS = 3, /* this process and its later children: no default could be used */
    IDMINT_SCOPE_PRIVATE = 4, /* this generator, also in forked children */
    /* This user, who has no home to write to, through a folder that a restart may remove. */
    IDMINT_SCOPE_TEMPORARY = 5,
} idmint_scope;

typedef struct idmint_state_info {
    size_t size;
    idmint_scope scope;
    /* Strings here last as long as the generator, and are empty where they do not apply. */
    const char *directory;
    const char *mark_name;      /* the mark's file in the directory */
    const char *fallback_cause; /* why the scope is IDMINT_SCOPE_TEMPORARY or _PROCESS */
    uint64_t lead_microseconds; /* how far the newest ID is ahead of the clock */
    char host_code[16];
    bool claimed;
    bool claim_ends; /* at claimed_until; otherwise it is for good */
    idmint_instant claimed_until;
    /* The scope is IDMINT_SCOPE_PROCESS, and the layout has no tail that makes up for it. */
    bool at_risk;
} idmint_state_info;
#define IDMINT_STATE_INFO IDMINT_SIZED_(idmint_state_info, )

IDMINT_API idmint_status idmint_generator_state(idmint_generator *generator, idmint_state_info *out,
                                                idmint_error *error);

/* Starts again from the clock each mark that is damaged or over five seconds ahead, and counts them
 * in `reset`, which may be NULL. Running generators follow. When the clock reaches the abandoned
 * ticks, only chance keeps new IDs apart from those made in them before. A mark that has IDs of a
 * claim which the clock has not reached is left as it is, with IDMINT_REFUSED; the others are
 * reset. Of the options, this reads the state directory, the clock, and the layout, where NULL
 * means every layout. */
IDMINT_API idmint_status idmint_state_reset(const idmint_generator_options *options, size_t *reset,
                                            idmint_error *error);

/* ---- Searching and back-filling ---- These never touch the mark, and any thread may call them. */

/* The least ID of the tick that holds `time`. In "24" that is a short ID, so it is a bound for both
 * lengths. A time in a later era that has yet to begin is IDMINT_OUT_OF_RANGE, since its IDs sort
 * among those of today. */
IDMINT_API idmint_status idmint_floor(const idmint_layout *layout, idmint_instant time, char *out,
                                      size_t size, idmint_error *error);

/* The IDs from `from` until `to`, both rounded down to a tick, are those with low <= id < high.
 * A span that crosses an era is not one range: IDMINT_OUT_OF_RANGE says where to split it. For one
 * that ends with its era, `high` is a character longer than an ID. `size` is that of each buffer,
 * and IDMINT_ID_SIZE + 1 is always enough. Otherwise the bounds are as from idmint_floor. */
IDMINT_API idmint_status idmint_bounds(const idmint_layout *layout, idmint_instant from,
                                       idmint_instant to, char *low, char *high, size_t size,
                                       idmint_error *error);

/* The ID of an old row: its time, and its key in the host and random fields, read as one number.
 * Any tail is all zeros. A key that does not fit is IDMINT_OUT_OF_RANGE. */
IDMINT_API idmint_status idmint_backfill(const idmint_layout *layout, idmint_instant time,
                                         uint64_t key, char *out, size_t size, idmint_error *error);

/* ---- Other forms of an ID ---- Each reads an ID as idmint_parse does. */

#define IDMINT_WORDS_SIZE 768
#define IDMINT_UUID_SIZE 37

/* The NATO alphabet, with " - " between groups: "Delta six five seven - Bravo Hotel ...". */
IDMINT_API idmint_status idmint_to_words(const idmint_layout *layout, const char *text,
                                         size_t length, char *out, size_t size,
                                         idmint_error *error);

/* Whether the layout's IDs fit in a UUID. If not, the next two calls give IDMINT_INVALID. */
IDMINT_API bool idmint_fits_uuid(const idmint_layout *layout);
/* A version 8 UUID, which leaves out a prefix. UUIDs compare, byte by byte, as their IDs do; in
 * "24", those of the two lengths compare by time. */
IDMINT_API idmint_status idmint_to_uuid(const idmint_layout *layout, const char *text,
                                        size_t length, char *out, size_t size, idmint_error *error);
/* The plain ID that such a UUID holds. Case, hyphens and braces do not matter. */
IDMINT_API idmint_status idmint_from_uuid(const idmint_layout *layout, const char *text,
                                          size_t length, char *out, size_t size,
                                          idmint_error *error);

#define IDMINT_MOST_CANDIDATES 1000

typedef struct idmint_candidate {
    char id[IDMINT_ID_SIZE];
} idmint_candidate;

/* Up to `most` valid IDs that a misheard or misread text could be: those one slip away and then
 * the others, each likeliest first. The text may fail its check, or be a character short or long.
 * IDs later than `latest`, unless that is NULL, count as unlikely. Finding none is
 * IDMINT_BAD_ID. */
IDMINT_API idmint_status idmint_candidates(const idmint_layout *layout, const char *text,
                                           size_t length, const idmint_instant *latest,
                                           idmint_candidate *out, size_t most, size_t *count,
                                           idmint_error *error);

/* ---- Odds ---- What a layout can be expected to do for a fleet. */

typedef struct idmint_fleet {
    size_t size;
    uint64_t hosts; /* state directories, strictly */
    double rate;    /* IDs a second on each host, on average */
    double years;   /* of 365.25 days */
    uint64_t burst; /* IDs that every host makes in the same tick; default a second's worth */
    double replay_seconds; /* how far a failed clock goes back; default an hour */
} idmint_fleet;
#define IDMINT_FLEET(...) IDMINT_SIZED_(idmint_fleet, __VA_ARGS__)

typedef struct idmint_risk {
    double repeats;     /* expected in all the years */
    double probability; /* of one or more */
} idmint_risk;

typedef struct idmint_odds {
    size_t size;
    double lifespan_years;         /* from the epoch, through every era */
    double era_years;              /* for which IDs stay in order */
    double ordered_years_left;     /* from now until the era ends or generators stop */
    double capacity;               /* IDs a second on one host before they run ahead of the clock */
    uint64_t host_codes;           /* all of them, whether or not the hash reaches them */
    double host_clash_probability; /* that some two host names have one code */
    double shared_code_rate;       /* repeats a second, in steady traffic, if all had one code */
    idmint_risk hashed_steady, hashed_bursts, assigned_steady, assigned_bursts;
    /* Expected repeats each time that a host loses its state while its clock goes back. */
    double replay_steady, replay_bursts;
    uint64_t burst; /* as given, or the defaults */
    double replay_seconds;
} idmint_odds;
#define IDMINT_ODDS IDMINT_SIZED_(idmint_odds, )

IDMINT_API idmint_status idmint_layout_odds(const idmint_layout *layout, const idmint_fleet *fleet,
                                            idmint_odds *out, idmint_error *error);

/* ---- The permutation ---- It never changes, so threads and forked children may share it. */

#define IDMINT_KEY_SIZE 16

/* A fresh key from the kernel. */
IDMINT_API idmint_status idmint_key_new(uint8_t key[IDMINT_KEY_SIZE], idmint_error *error);
/* Reads 32 hexadecimal digits. */
IDMINT_API idmint_status idmint_key_parse(const char *text, size_t length,
                                          uint8_t key[IDMINT_KEY_SIZE], idmint_error *error);

typedef struct idmint_permutation idmint_permutation;

/* The order of min..max, both included, under a key. Closing wipes the key. */
IDMINT_API idmint_status idmint_permutation_open(idmint_permutation **out,
                                                 const uint8_t key[IDMINT_KEY_SIZE], int64_t min,
                                                 int64_t max, idmint_error *error);
IDMINT_API void idmint_permutation_close(idmint_permutation *permutation);

/* The value at an index, counted from 0, and the index of a value. */
IDMINT_API idmint_status idmint_permutation_value(const idmint_permutation *permutation,
                                                  uint64_t index, int64_t *out,
                                                  idmint_error *error);
IDMINT_API idmint_status idmint_permutation_index(const idmint_permutation *permutation,
                                                  int64_t value, uint64_t *out,
                                                  idmint_error *error);

/* The same for many at once, which is several times as fast. `out` may be the input array. */
IDMINT_API idmint_status idmint_permutation_values(const idmint_permutation *permutation,
                                                   const uint64_t *indices, size_t count,
                                                   int64_t *out, idmint_error *error);
IDMINT_API idmint_status idmint_permutation_indices(const idmint_permutation *permutation,
                                                    const int64_t *values, size_t count,
                                                    uint64_t *out, idmint_error *error);
/* The values at `count` indices in a row, from `first`. */
IDMINT_API idmint_status idmint_permutation_run(const idmint_permutation *permutation,
                                                uint64_t first, size_t count, int64_t *out,
                                                idmint_error *error);

/* ---- Codes ---- A format never changes, so threads and forked children may share it.
 *
 * A code format turns a number into text such as INV-630021. It is a pattern, and then settings
 * after commas: "GIFT-****-????,check". In the pattern, # is a digit, * is a character of the
 * alphabet, and ? is a random one. The # and * places hold the number. {yyyy}, {yy}, {mm} and {dd}
 * print a date, which is no part of the number. */

/* The year, month and day as one number, such as 20260307. Years are 1 to 9999. 0 is no date; where
 * a format needs one, it means today in UTC. */
typedef int32_t idmint_date;

/* Takes only the form 2026-03-07. */
IDMINT_API idmint_status idmint_date_parse(const char *text, size_t length, idmint_date *out,
                                           idmint_error *error);

typedef struct idmint_code_format idmint_code_format;

/* Enough for any code, and for the text of any format, each with a NUL. */
#define IDMINT_CODE_SIZE 129
#define IDMINT_CODE_FORMAT_SIZE 256

/* A bad format is IDMINT_INVALID, with the place and the cause. */
IDMINT_API idmint_status idmint_code_format_open(idmint_code_format **out, const char *text,
                                                 idmint_error *error);
IDMINT_API void idmint_code_format_close(idmint_code_format *format);

typedef struct idmint_code_format_info {
    size_t size;
    const char *text;     /* as it was given; strings here last as long as the format */
    const char *alphabet; /* as it is printed */
    size_t length;        /* of each code, with its delimiters and check */
    uint64_t capacity;    /* its codes hold the numbers from 0 to one less than this */
    double variants;      /* of each number's code, through its ? places; 1 with none */
    uint32_t random_places, check_places;
    uint32_t places;      /* all the letters and digits of a code */
    uint32_t date_places; /* the digits that print a date */
} idmint_code_format_info;
#define IDMINT_CODE_FORMAT_INFO IDMINT_SIZED_(idmint_code_format_info, )

IDMINT_API void idmint_code_format_describe(const idmint_code_format *format,
                                            idmint_code_format_info *out);

/* A period is the days that a format prints alike. It is named by a date, which takes what the
 * format does not print from 2000-01-01. A format with no date has the period 0, and giving it a
 * date is IDMINT_INVALID, as is a date that does not exist. */
IDMINT_API idmint_status idmint_code_period(const idmint_code_format *format, idmint_date date,
                                            idmint_date *out, idmint_error *error);

/* A number's code, with new random characters each time. A number that the format cannot hold is
 * IDMINT_OUT_OF_RANGE. A format with a date needs the second call. */
IDMINT_API idmint_status idmint_code_write(const idmint_code_format *format, int64_t value,
                                           char *out, size_t size, idmint_error *error);
IDMINT_API idmint_status idmint_code_write_dated(const idmint_code_format *format, int64_t value,
                                                 idmint_date date, char *out, size_t size,
                                                 idmint_error *error);
/* The number in a code. It ignores what idmint_parse does, but never reads a mangled number, such
 * as 12345.0 or -654321, as another code. That, wrong fixed text, a wrong length or a wrong check
 * is IDMINT_BAD_CODE. If the format has ? places, the message does not quote the text. They are not
 * part of the number: to accept a secret code, compare all of idmint_code_normalize's result with
 * the code that you stored. */
IDMINT_API idmint_status idmint_code_read(const idmint_code_format *format, const char *text,
                                          size_t length, int64_t *out, idmint_error *error);
/* Also gives the code's period. To either call, a date that does not exist is IDMINT_BAD_CODE. */
IDMINT_API idmint_status idmint_code_read_dated(const idmint_code_format *format, const char *text,
                                                size_t length, int64_t *out, idmint_date *period,
                                                idmint_error *error);
/* Reads a code in the same way, and gives it as it was first written. */
IDMINT_API idmint_status idmint_code_normalize(const idmint_code_format *format, const char *text,
                                               size_t length, char *out, size_t size,
                                               idmint_error *error);

typedef enum idmint_recovery {
    IDMINT_RECOVERY_WHOLE = 0,  /* idmint_code_read takes the text */
    IDMINT_RECOVERY_PADDED = 1, /* it is a code that has lost its leading zeros */
    IDMINT_RECOVERY_MISFIT = 2, /* it never was a code of the format, and `out` is left alone */
} idmint_recovery;

/* Reads a code that a spreadsheet or a column of numbers may have changed, for a list of codes to
 * exclude. Text that may have been a code, but no longer says which, is IDMINT_BAD_CODE. */
IDMINT_API idmint_status idmint_code_recover(const idmint_code_format *format, const char *text,
                                             size_t length, int64_t *out, idmint_recovery *found,
                                             idmint_error *error);
IDMINT_API idmint_status idmint_code_recover_dated(const idmint_code_format *format,
                                                   const char *text, size_t length, int64_t *out,
                                                   idmint_date *period, idmint_recovery *found,
                                                   idmint_error *error);

/* ---- Hiding ---- Shows a row's integer key as a code, and back. It needs no store, and is no
 * access check. A hider never changes, so threads and forked children may share it. */

typedef struct idmint_hider idmint_hider;

/* The format must have no ? place and no date. Formats whose fixed letters and digits differ give
 * unrelated codes under one key. Closing wipes the key. */
IDMINT_API idmint_status idmint_hider_open(idmint_hider **out, const char *format,
                                           const uint8_t key[IDMINT_KEY_SIZE], idmint_error *error);
IDMINT_API void idmint_hider_close(idmint_hider *hider);
IDMINT_API const idmint_code_format *idmint_hider_format(const idmint_hider *hider);

/* The one code of a number from 0 to the format's capacity less one. */
IDMINT_API idmint_status idmint_hide(const idmint_hider *hider, int64_t number, char *out,
                                     size_t size, idmint_error *error);
/* Reads a code as idmint_code_read does, and gives the number that it hides. */
IDMINT_API idmint_status idmint_reveal(const idmint_hider *hider, const char *text, size_t length,
                                       int64_t *out, idmint_error *error);

/* ---- Stores ---- Threads may share a store. A forked child makes its own connection. */

typedef struct idmint_store idmint_store;

typedef struct idmint_store_options {
    size_t size;
    /* An SQLite file's path, or what starts with postgresql://, mysql://, mariadb://,
     * sqlserver://, odbc:, etcd:// or etcds://. The default is $IDMINT_STORE, or else a file of the
     * user's own. */
    const char *location;
    uint64_t time_limit_milliseconds; /* for each call, once it has its turn; 30,000 by default */
} idmint_store_options;
#define IDMINT_STORE_OPTIONS(...) IDMINT_SIZED_(idmint_store_options, __VA_ARGS__)

IDMINT_API idmint_status idmint_store_open(idmint_store **out, const idmint_store_options *options,
                                           idmint_error *error);
/* Close the store's pools first. */
IDMINT_API void idmint_store_close(idmint_store *store);

/* What the call found, before it changed anything. */
typedef struct idmint_upgrade_report {
    size_t size;
    bool store_due;   /* the store is from an earlier release */
    bool edition_due; /* so is the database's extension or plain edition, which this call leaves */
} idmint_upgrade_report;
#define IDMINT_UPGRADE_REPORT IDMINT_SIZED_(idmint_upgrade_report, )

/* Brings a PostgreSQL store's schema up to this release, as its owner; no other call does that.
 * Others may go on drawing, and wait while it runs. Other stores need no upgrade. With `dry_run`
 * it only fills in the report, which may be NULL. */
IDMINT_API idmint_status idmint_store_upgrade(idmint_store *store, bool dry_run,
                                              idmint_upgrade_report *report, idmint_error *error);

/* ---- Pools ---- */

/* A name is 1 to 63 ASCII letters, digits, '_', '-' or '.', and starts with neither '-' nor '.'. */
#define IDMINT_NAME_SIZE 64
#define IDMINT_SCOPE_SIZE 201 /* a scope is 1 to 200 bytes of UTF-8 */
#define IDMINT_MOST_RANGES 256
#define IDMINT_MOST_LISTED 100000000 /* values in one call to exclude or release */

typedef struct idmint_range {
    int64_t min, max; /* both included */
} idmint_range;

typedef struct idmint_pool_settings {
    size_t size;
    const uint8_t *key; /* IDMINT_KEY_SIZE bytes; a fresh key by default */
    /* The pool is low when its remaining values and its room to grow come to fewer than this.
     * For a new pool the default is a tenth of them, rounded up, and at least 2. */
    uint64_t warn_below;
    /* A draw that cannot be met first adds a range above the others, up to grow_to at most. */
    bool grows;
    int64_t grow_to;
    /* Creating succeeds, and changes nothing, if the pool exists with the same first range, the
     * same format and, where one is given, the same key. */
    bool if_not_exists;
    bool never_low;   /* in place of warn_below */
    bool never_grows; /* in place of `grows`, to stop a pool's growth */
    bool scoped;      /* the pool has its whole range once for each scope; only when creating */
} idmint_pool_settings;
#define IDMINT_POOL_SETTINGS(...) IDMINT_SIZED_(idmint_pool_settings, __VA_ARGS__)

/* A pool holds at most 2^63 - 1 values. A name that is taken is IDMINT_EXISTS. A pool that was
 * dropped goes on where it was, with these settings; another range, format or key than it had is
 * IDMINT_REFUSED. */
IDMINT_API idmint_status idmint_pool_create(idmint_store *store, const char *name, int64_t min,
                                            int64_t max, const idmint_pool_settings *settings,
                                            idmint_error *error);
/* A pool of codes. Its format never changes. It holds the numbers of its codes, so every call
 * below works on it, with idmint_code_write and idmint_code_read to convert. `range` is NULL for
 * all that the format holds. */
IDMINT_API idmint_status idmint_code_pool_create(idmint_store *store, const char *name,
                                                 const char *format, const idmint_range *range,
                                                 const idmint_pool_settings *settings,
                                                 idmint_error *error);
/* Removes the pool from use. The store keeps its key and position, in case it is created again.
 * Its open handles use up their blocks, and then get IDMINT_NOT_FOUND. */
IDMINT_API idmint_status idmint_pool_drop(idmint_store *store, const char *name,
                                          idmint_error *error);
/* Deletes all of a pool, dropped or not. A new pool of its name may issue the same values. */
IDMINT_API idmint_status idmint_pool_forget(idmint_store *store, const char *name,
                                            idmint_error *error);
/* Calls `visit`, which may use the store, with each name in byte order. */
IDMINT_API idmint_status idmint_pool_list(idmint_store *store,
                                          void (*visit)(void *context, const char *name),
                                          void *context, idmint_error *error);
/* Calls `visit` with each role that PostgreSQL's idmint_grant has let draw from the pool; a dump
 * does not hold those. Other stores have none. */
IDMINT_API idmint_status idmint_pool_drawers(idmint_store *store, const char *name,
                                             void (*visit)(void *context, const char *role),
                                             void *context, idmint_error *error);

/* ---- Drawing ---- Threads may share a handle. A forked child drops its parent's block. */

typedef struct idmint_pool idmint_pool;

typedef struct idmint_pool_options {
    size_t size;
    /* A busy handle reserves a block of values ahead, and a crash loses the rest of it. This is the
     * limit; 4,194,304 by default. With 1, the handle holds nothing between calls. */
    uint64_t largest_block;
    /* Called by the first draw that finds the pool low, and not again until one has found it no
     * longer low. `left` includes the room to grow. It may use the handle. */
    void (*on_low)(void *context, const char *name, uint64_t left);
    void *context;
    /* Called once for each setback, by the handle that notices it, with a line for a log. The pool
     * has dealt with it already. It may use the handle. */
    void (*on_setback)(void *context, const char *name, const char *message);
    /* In place of on_low: it also gets the scope and the period, as in idmint_scope_info. */
    void (*on_low_in)(void *context, const char *name, const char *scope, idmint_date period,
                      uint64_t left);
} idmint_pool_options;
#define IDMINT_POOL_OPTIONS(...) IDMINT_SIZED_(idmint_pool_options, __VA_ARGS__)

IDMINT_API idmint_status idmint_pool_open(idmint_pool **out, idmint_store *store, const char *name,
                                          const idmint_pool_options *options, idmint_error *error);
/* Gives back the values that the handle holds, and leaves it open: for a process that may end or be
 * frozen without closing it. Threads may call this while others draw. */
IDMINT_API idmint_status idmint_pool_give_back(idmint_pool *pool, idmint_error *error);
/* Gives them back too. The handle is freed even if that fails. */
IDMINT_API idmint_status idmint_pool_close(idmint_pool *pool, idmint_error *error);

IDMINT_API idmint_status idmint_draw(idmint_pool *pool, int64_t *out, idmint_error *error);
/* All `count` values, or none. */
IDMINT_API idmint_status idmint_draw_many(idmint_pool *pool, int64_t *out, size_t count,
                                          idmint_error *error);
/* Draws only if that needs no wait, for the store or for another thread; if not, it gives false and
 * changes nothing. An event loop calls this first, and leaves idmint_draw to a thread. Even with a
 * block in hand, about one call in 1,000 gives false, and the first in each second. */
IDMINT_API bool idmint_try_draw(idmint_pool *pool, int64_t *out);

/* The format of a pool of codes, which lasts as long as the handle; NULL for a pool of numbers. */
IDMINT_API const idmint_code_format *idmint_pool_format(const idmint_pool *pool);
/* Draws from a pool of codes. For a pool of numbers it is IDMINT_INVALID. */
IDMINT_API idmint_status idmint_draw_code(idmint_pool *pool, char *out, size_t size,
                                          idmint_error *error);
/* Names a value in a message: as a number, or as a code with ? where the value does not decide the
 * character. Gives `out`. */
IDMINT_API const char *idmint_pool_name_value(const idmint_pool *pool, int64_t value,
                                              char out[IDMINT_CODE_SIZE]);

/* A draw of any size, for one thread of the process that opened it. Its memory grows only with the
 * excluded and returned values that it passes. */
typedef struct idmint_batch idmint_batch;

/* Reserves all `count` values, or none. Close the batch before its pool. */
IDMINT_API idmint_status idmint_batch_open(idmint_batch **out, idmint_pool *pool, uint64_t count,
                                           idmint_error *error);
/* The next `count` values. Asking for more than are left is IDMINT_INVALID. */
IDMINT_API idmint_status idmint_batch_read(idmint_batch *batch, int64_t *out, size_t count,
                                           idmint_error *error);
/* The first `used` values stay drawn. The others go back to the pool, even those that were read, so
 * count every value that anyone may have seen. The batch is freed even if this fails. */
IDMINT_API idmint_status idmint_batch_close(idmint_batch *batch, uint64_t used,
                                            idmint_error *error);

/* ---- Scopes ----
 *
 * A scoped pool has its whole range once for each scope, such as a tenant, in an order of its own.
 * So has a pool whose format prints a date, for each period. A scope comes into being at its first
 * use. Each draw goes to the store, and nothing is held in between. */

/* A handle on one scope, for all the calls that take a pool. Opening is cheap, and does not visit
 * the store. Close it before `pool`, which may be such a handle too. A NULL `scope` or a `date` of
 * 0 stays as `pool` has it. With no date, idmint_draw_code and the status take today's in UTC, and
 * calls that give or take numbers are IDMINT_INVALID. Extending, configuring and declaring a
 * setback concern the whole pool. */
IDMINT_API idmint_status idmint_scope_open(idmint_pool **out, idmint_pool *pool, const char *scope,
                                           idmint_date date, idmint_error *error);
/* Leaves the handle's scope out of lists and alarms, in all its periods unless it has a date. Its
 * position is kept, and its next use goes on from there. With `forget` that is deleted too, and the
 * scope would issue the same values again. */
IDMINT_API idmint_status idmint_scope_drop(idmint_pool *scope, bool forget, idmint_error *error);

typedef struct idmint_scope_info {
    size_t size;
    const char *scope; /* empty if the pool is not scoped */
    idmint_date period;
    uint64_t remaining;
    bool low; /* never in a period that is over */
} idmint_scope_info;
#define IDMINT_SCOPE_INFO IDMINT_SIZED_(idmint_scope_info, )

/* Calls `visit`, which may use the pool, with its scopes in byte order, until that gives false.
 * With `low_only` the others are not even read. */
IDMINT_API idmint_status idmint_scope_list(idmint_pool *pool, bool low_only,
                                           bool (*visit)(void *context,
                                                         const idmint_scope_info *scope),
                                           void *context, idmint_error *error);

/* ---- Looking after a pool ---- Threads may call these while others draw. */

/* A pool is set back when its store is older than what it has issued. It then goes on elsewhere in
 * its order, and leaves what may have been issued for last. */
typedef enum idmint_setback_cause {
    IDMINT_SETBACK_NONE = 0,
    IDMINT_SETBACK_MOVED = 1,     /* the store is in another file, or on another server */
    IDMINT_SETBACK_WITNESSED = 2, /* it lacks draws that a client has seen */
    IDMINT_SETBACK_RESTORED = 3,  /* the pool was restored from a dump */
    IDMINT_SETBACK_DECLARED = 4,
} idmint_setback_cause;

/* values = used + excluded + remaining */
typedef struct idmint_pool_info {
    size_t size;
    char name[IDMINT_NAME_SIZE];
    uint64_t values;    /* in all ranges */
    uint64_t used;      /* drawn, lost in a crash or a rollback, or held by other handles */
    uint64_t excluded;  /* within the ranges */
    uint64_t remaining; /* can be drawn without growing */
    uint64_t returned;  /* those of the remaining that came back, by a handle or a release */
    uint64_t released;  /* those of the returned that were released */
    uint64_t outside;   /* excluded values that no range covers yet */
    uint64_t room;      /* the values that growth can still add */
    uint64_t warn_below;
    int64_t grow_to;
    bool grows;
    bool low;
    bool retired; /* it was dumped to move elsewhere, and refuses every draw and change */
    size_t range_count;
    idmint_range ranges[IDMINT_MOST_RANGES]; /* in the order of use */
    char format[IDMINT_CODE_FORMAT_SIZE];    /* empty for a pool of numbers */
    /* For codes: the chance that a well-formed code, guessed blindly within the pool's ranges, is
     * one that is used or excluded. */
    double guess_chance;
    /* How often the pool was set back, when the latest time was noticed, and by what. That includes
     * a setback that the next draw is going to deal with. */
    uint64_t setbacks;
    idmint_instant setback_time;
    idmint_setback_cause setback_cause;
    /* Unless a scope or a period is named below, the counts of a pool that has scopes are those of
     * a new one. Unless the handle names one, the pool is low if any scope is. */
    bool scoped, has_scopes; /* the second also through a date */
    uint64_t scopes;         /* each period counts as one */
    char scope[IDMINT_SCOPE_SIZE];
    idmint_date period;
} idmint_pool_info;
#define IDMINT_POOL_INFO IDMINT_SIZED_(idmint_pool_info, )

IDMINT_API idmint_status idmint_pool_status(idmint_pool *pool, idmint_pool_info *out,
                                            idmint_error *error);

/* For a setback that nothing shows, as when a whole machine went back to a snapshot. It loses no
 * value, so it is harmless in doubt. */
IDMINT_API idmint_status idmint_pool_declare_setback(idmint_pool *pool, idmint_error *error);

/* Changes the settings that are not zero, in one step, and keeps the others. The key cannot change:
 * leave it NULL. */
IDMINT_API idmint_status idmint_pool_configure(idmint_pool *pool,
                                               const idmint_pool_settings *settings,
                                               idmint_error *error);

/* Appends a range, which open handles see. One that overlaps another is IDMINT_REFUSED. */
IDMINT_API idmint_status idmint_pool_extend(idmint_pool *pool, int64_t min, int64_t max,
                                            idmint_error *error);
/* The same, from just above the pool's highest value. */
IDMINT_API idmint_status idmint_pool_extend_to(idmint_pool *pool, int64_t max, idmint_error *error);

typedef struct idmint_exclude_options {
    size_t size;
    /* Called now and then, until done is total; the store's write comes after that. */
    void (*on_progress)(void *context, uint64_t done, uint64_t total);
    void *context;
    bool dry_run; /* only fill in the report */
} idmint_exclude_options;
#define IDMINT_EXCLUDE_OPTIONS(...) IDMINT_SIZED_(idmint_exclude_options, __VA_ARGS__)

/* These add up to the number of values given. */
typedef struct idmint_exclude_report {
    size_t size;
    uint64_t added;    /* could have been drawn, and now cannot */
    uint64_t known;    /* were excluded before */
    uint64_t outside;  /* are in no range, and are kept for a later one */
    uint64_t issued;   /* were drawn before, or are in a block that another handle holds */
    uint64_t repeated; /* came earlier in the list too */
} idmint_exclude_report;
#define IDMINT_EXCLUDE_REPORT IDMINT_SIZED_(idmint_exclude_report, )

/* Keeps values that are in use, given in any order, from being drawn: all of them or none. Doing it
 * again is harmless. Other handles follow when their blocks expire, within four seconds unless the
 * store is slow. `report` may be NULL. */
IDMINT_API idmint_status idmint_pool_exclude(idmint_pool *pool, const int64_t *values, size_t count,
                                             const idmint_exclude_options *options,
                                             idmint_exclude_report *report, idmint_error *error);

/* The same with the period of each value, as idmint_code_read_dated gives it; or with NULL. Each
 * period is excluded by itself, so after a failure, call it again. */
IDMINT_API idmint_status idmint_pool_exclude_dated(idmint_pool *pool, const int64_t *values,
                                                   const idmint_date *periods, size_t count,
                                                   const idmint_exclude_options *options,
                                                   idmint_exclude_report *report,
                                                   idmint_error *error);

/* Gives your word that these values are free, to be drawn again when no fresh one is left: all of
 * them or none. One that the pool has not reached, or has got back already, is IDMINT_REFUSED.
 * A release whose outcome cannot be learnt from the store fails with a message that says so. */
IDMINT_API idmint_status idmint_pool_release(idmint_pool *pool, const int64_t *values, size_t count,
                                             idmint_error *error);

/* The same with periods, which must all be the same; or with NULL. */
IDMINT_API idmint_status idmint_pool_release_dated(idmint_pool *pool, const int64_t *values,
                                                   const idmint_date *periods, size_t count,
                                                   idmint_error *error);

typedef enum idmint_value_state {
    IDMINT_VALUE_OUTSIDE = 0,  /* in no range, and not excluded */
    IDMINT_VALUE_FRESH = 1,    /* not reached yet */
    IDMINT_VALUE_USED = 2,     /* as in idmint_pool_info */
    IDMINT_VALUE_EXCLUDED = 3, /* within a range or not */
    IDMINT_VALUE_RETURNED = 4, /* reserved but never handed out; it can be drawn again */
    IDMINT_VALUE_RELEASED = 5,
} idmint_value_state;

typedef struct idmint_location {
    size_t size;
    idmint_value_state state;
    bool belongs;       /* a range covers it; if not, the fields below are zero */
    bool reached;       /* the pool has come to it in its order */
    uint64_t position;  /* in the pool's order, from 0 */
    idmint_range range; /* the one that covers it */
} idmint_location;
#define IDMINT_LOCATION IDMINT_SIZED_(idmint_location, )

IDMINT_API idmint_status idmint_pool_locate(idmint_pool *pool, int64_t value, idmint_location *out,
                                            idmint_error *error);

/* ---- Exporting ---- For databases that cannot run idmint: a table of values, already shuffled. */

/* Takes all `size` bytes, or gives false, which ends the call with IDMINT_SYSTEM. */
typedef bool idmint_write_function(void *context, const char *data, size_t size);
/* Gives the number of bytes read, at most `size`: 0 at the end, and SIZE_MAX for a failure. */
typedef size_t idmint_read_function(void *context, char *out, size_t size);

typedef enum idmint_export_format {
    IDMINT_EXPORT_CSV = 0,
    IDMINT_EXPORT_POSTGRES = 1,
    IDMINT_EXPORT_SQLITE = 2,
    IDMINT_EXPORT_MYSQL = 3,       /* and MariaDB */
    IDMINT_EXPORT_SQLSERVER = 4,   /* has not been run on a server */
    IDMINT_EXPORT_SPREADSHEET = 5, /* CSV with each value as ="007", which stays text there */
} idmint_export_format;

typedef struct idmint_export_options {
    size_t size;
    idmint_export_format format;
    const char *table;  /* named as a pool is; the pool's name and "_pool" by default */
    uint64_t first_row; /* the first RowID, unless the table has got further; 1 by default */
    /* Called now and then, with the context of `write`. */
    void (*on_progress)(void *context, uint64_t done, uint64_t total);
    const char *default_for; /* "TABLE.COLUMN": the script makes inserts fill that column */
    bool top_up; /* the script only adds rows, so it holds up no session that is taking */
    /* Adds to a table that another pool filled, such as the one that this was restored from. Only
     * you can know that the two have no value in common. */
    bool take_over;
} idmint_export_options;
#define IDMINT_EXPORT_OPTIONS(...) IDMINT_SIZED_(idmint_export_options, __VA_ARGS__)

/* Draws `count` values or codes and writes them as rows of (RowID, Value), through a batch. A
 * script creates the table or adds to it, and makes routines that take from it. If the pool has too
 * few, nothing is written. If `write` fails, the values that it was given stay drawn and the others
 * go back. A pool with scopes is IDMINT_INVALID. */
IDMINT_API idmint_status idmint_pool_export(idmint_pool *pool, uint64_t count,
                                            const idmint_export_options *options,
                                            idmint_write_function *write, void *context,
                                            idmint_error *error);

/* ---- Dumping and restoring ---- */

/* Dumping past any of these, or restoring past the last, is IDMINT_OUT_OF_RANGE. */
#define IDMINT_MOST_DUMPED 200000000 /* excluded values, within the ranges or not */
#define IDMINT_MOST_DUMPED_SCOPES 5000000
#define IDMINT_LARGEST_DUMP (UINT64_C(4) << 30) /* bytes */

/* Writes all of a pool as JSON, with its secret key. With `retire`, the pool first stops serving
 * draws for good, so that the dump is its last state. It stays retired if writing then fails, and
 * can be dumped again. */
IDMINT_API idmint_status idmint_pool_dump(idmint_store *store, const char *name, bool retire,
                                          idmint_write_function *write, void *context,
                                          idmint_error *error);

typedef struct idmint_restore_report {
    size_t size;
    char name[IDMINT_NAME_SIZE];
    /* If not, the original can go on, and the two would issue the same values in the end. */
    bool original_retired;
} idmint_restore_report;
#define IDMINT_RESTORE_REPORT IDMINT_SIZED_(idmint_restore_report, )

/* Creates the pool of a dump, which counts as a setback, or gives IDMINT_EXISTS, IDMINT_DAMAGED or
 * IDMINT_TOO_NEW. `report` may be NULL. */
IDMINT_API idmint_status idmint_pool_restore(idmint_store *store, idmint_read_function *read,
                                             void *context, idmint_restore_report *report,
                                             idmint_error *error);

/* ---- Host claims ----
 *
 * A store gives a host code to one state directory, whose generators then use it without the store.
 * One claim serves all layouts with the same alphabet and host width. Any thread may make these
 * calls. If claiming or releasing fails, it may be half done, but safely so: call it again. */

typedef struct idmint_claim_options {
    size_t size;
    const char *layout;
    const char *state_directory;    /* with the same default as a generator's */
    uint64_t duration_milliseconds; /* at most 100 years; by default the claim is for good */
    idmint_instant (*clock)(void *context);
    void *clock_context;
} idmint_claim_options;
#define IDMINT_CLAIM_OPTIONS(...) IDMINT_SIZED_(idmint_claim_options, __VA_ARGS__)

typedef struct idmint_claim_info {
    size_t size;
    char host_code[16];
    char hostname[256]; /* of the holder, when it last claimed */
    /* The code is the holder's for IDs whose time is in [from, until). */
    idmint_instant from, until;
    bool ends;    /* if not, the claim is for good and `until` means nothing */
    bool expired; /* by the caller's clock */
    bool own;     /* the caller's state directory holds it */
} idmint_claim_info;
#define IDMINT_CLAIM_INFO IDMINT_SIZED_(idmint_claim_info, )

/* Claims a code, or renews the claim, which never shortens it. A claim that had expired may come
 * back with another code. Running generators follow at once. `out` may be NULL. */
IDMINT_API idmint_status idmint_host_claim(idmint_store *store, const idmint_claim_options *options,
                                           idmint_claim_info *out, idmint_error *error);

/* Stops the generators that use the claim, and frees its code for the time after their last ID. */
IDMINT_API idmint_status idmint_host_release(idmint_store *store,
                                             const idmint_claim_options *options,
                                             idmint_error *error);

/* Ends the claim of a host that is gone, a day from now unless it ends sooner. The holder is not
 * told: it is the caller's word that it makes no more IDs. `out` may be NULL. */
IDMINT_API idmint_status idmint_host_revoke(idmint_store *store,
                                            const idmint_claim_options *options,
                                            const char *host_code, idmint_claim_info *out,
                                            idmint_error *error);

/* Calls `visit` for each code that was ever claimed, in order, with its latest claim. */
IDMINT_API idmint_status idmint_host_list(idmint_store *store, const idmint_claim_options *options,
                                          void (*visit)(void *context,
                                                        const idmint_claim_info *claim),
                                          void *context, idmint_error *error);

/* ---- For language packages ----
 *
 * Counted handles, and one call that reaches all but the hot paths by name. The tables in
 * src/ops list the operations. Threads may share a handle, even to close it, and a
 * forked child may go on using it. A thread must not be cancelled inside these calls. */

typedef struct idmint_handle idmint_handle;

typedef enum idmint_kind {
    IDMINT_KIND_NONE = 0, /* not opened; such a handle can still be the parent of others */
    IDMINT_KIND_LAYOUT = 1,
    IDMINT_KIND_GENERATOR = 2,
    IDMINT_KIND_PERMUTATION = 3,
    IDMINT_KIND_CODE_FORMAT = 4,
    IDMINT_KIND_HIDER = 5,
    IDMINT_KIND_STORE = 6,
    IDMINT_KIND_POOL = 7,
} idmint_kind;

/* A handle with one reference, for an operation such as "pool.open" to open; NULL if memory is
 * short. It holds a reference to `parent`, which is a pool's store and otherwise may be NULL. */
IDMINT_API idmint_handle *idmint_handle_new(idmint_handle *parent);
/* Hold a reference throughout each call. Releasing the last one frees the handle, and for a pool
 * that is still open, first waits to give back its block. Releasing NULL is harmless. */
IDMINT_API void idmint_handle_retain(idmint_handle *handle);
IDMINT_API void idmint_handle_release(idmint_handle *handle);

/* The idmint_layout, idmint_generator and so on, for typed calls; NULL for a store, and unless the
 * handle is open as that kind. It lasts until the last release, even if the handle is closed. Use a
 * pool's only for its format and for idmint_try_draw, which gives false once closing is over. */
IDMINT_API void *idmint_handle_object(const idmint_handle *handle, idmint_kind kind);

/* For a call that has to wait in a queue of yours: take a ticket when it joins the queue. If its
 * store is found unavailable from then on, the call fails at once with that error. */
IDMINT_API uint64_t idmint_ticket(void);

/* What goes in and comes out beside a request. Callbacks run on the calling thread. */
typedef struct idmint_exchange {
    size_t size;
    const void *input; /* a list or a dump, unless `read` gives it */
    size_t input_size;
    idmint_read_function *read;
    idmint_write_function *write; /* takes an export or a dump; without it, see `output` */
    /* Asked once a draw has its values; after false they go back, and the caller must not use them.
     * It must not call the library then. Also asked while "close" waits; false ends the wait. */
    bool (*keep)(void *context);
    void *context;
    uint64_t ticket; /* by default one is taken as the call begins */

    /* Each call sets the rest. */
    char *reply; /* a JSON object and a NUL; NULL after a failure, as is `output` */
    size_t reply_size;
    char *output;
    size_t output_size;
    uint64_t left; /* the values that the pool has left, if `low` */
    bool low;      /* this call was the first to find the pool low */
    /* Empty, or a line for a log if this call noticed a setback, even if it then failed. */
    char setback[256];
} idmint_exchange;
#define IDMINT_EXCHANGE(...) IDMINT_SIZED_(idmint_exchange, __VA_ARGS__)

/* Runs an operation, such as "pool.extend" with {"max": "999"}. The request is a JSON object, or
 * NULL for an empty one. An unknown member or a wrong type is refused by name, before anything is
 * done. The library wipes its copies of the request; yours may hold a key or a password too.
 * `handle` is NULL for an operation that needs none, and `exchange` may be NULL. */
IDMINT_API idmint_status idmint_call(idmint_handle *handle, const char *operation,
                                     const char *request, idmint_exchange *exchange,
                                     idmint_error *error);
/* Wipes and frees the reply and the output. */
IDMINT_API void idmint_exchange_clear(idmint_exchange *exchange);

/* As idmint_draw_many, for when idmint_try_draw gives false. It leaves nothing to clear. */
IDMINT_API idmint_status idmint_handle_draw(idmint_handle *pool, int64_t *out, size_t count,
                                            idmint_exchange *exchange, idmint_error *error);

#ifdef __cplusplus
}
#endif

/* ---- Not for direct use ---- */

/* The fields that a struct's macro leaves out are meant to be zero, yet in C++ -Wextra warns of
 * each. GCC allows no pragma inside a declaration, but keeps quiet about a system header's macros;
 * that pragma holds to the end of the file, so this comes last. */
// clang-format off
#if defined(__cplusplus) && defined(__clang__)
#define IDMINT_SIZED_(type, ...)                                                                   \
    _Pragma("clang diagnostic push")                                                               \
    _Pragma("clang diagnostic ignored \"-Wmissing-field-initializers\"")                           \
    {.size = sizeof(type), __VA_ARGS__}                                                            \
    _Pragma("clang diagnostic pop")
#else
#if defined(__cplusplus) && defined(__GNUC__) && __INCLUDE_LEVEL__ > 0
#pragma GCC system_header
#endif
#define IDMINT_SIZED_(type, ...) {.size = sizeof(type), __VA_ARGS__}
#endif
// clang-format on

#endif
