/* Reading a request. A member's name has the same type in every operation. */
#ifndef IDMINT_OPS_REQUEST_H
#define IDMINT_OPS_REQUEST_H

#include <idmint.h>

/* A NAME is text that reaches C as a string, and so must hold no NUL. Other TEXT is counted. */
// clang-format off
#define REQUEST_MEMBERS(X)                                                                         \
    X(FLAG, coarse_clock) X(FLAG, codes) X(FLAG, dry_run) X(FLAG, forget)                          \
    X(FLAG, if_not_exists) X(FLAG, lazy) X(FLAG, never_grows)                                      \
    X(FLAG, retire) X(FLAG, skip_misfits) X(FLAG, take_over) X(FLAG, top_up)                       \
    X(FLAG, low_only) X(FLAG, scoped) X(NAME, scope) X(DATE, date)                                 \
    X(INTEGER, grow_to) X(INTEGER, max) X(INTEGER, min) X(INTEGER, value)                          \
    X(COUNT, burst) X(COUNT, count) X(COUNT, duration_ms) X(COUNT, first_row) X(COUNT, host)       \
    X(COUNT, hosts) X(COUNT, largest_block) X(COUNT, largest_lead_ms) X(COUNT, most)               \
    X(COUNT, random) X(COUNT, row_key) X(COUNT, tail) X(COUNT, time_limit_ms)                      \
    X(COUNT, warn_below)                                                                           \
    X(REAL, rate) X(REAL, replay_seconds) X(REAL, risk) X(REAL, years)                             \
    X(NAME, default_for) X(NAME, delimiter) X(NAME, format) X(NAME, host_code) X(NAME, hostname)   \
    X(NAME, layout) X(NAME, location) X(NAME, name) X(NAME, state_directory) X(NAME, table)        \
    X(TEXT, code) X(TEXT, id) X(TEXT, uuid)                                                        \
    X(TIME, from) X(TIME, latest) X(TIME, time) X(TIME, to)                                        \
    X(KEY, key) X(FLAG, in_memory) X(FLAG, packed) X(FLAG, own_counts)
// clang-format on

/* One that is absent or null is all zeros. */
typedef struct {
    union {
        uint8_t key[IDMINT_KEY_SIZE];
        bool flag;
        int64_t integer;
        uint64_t count;
        double real;
        idmint_instant time;
        idmint_date date;
        struct {
            const char *text;
            size_t length;
        };
    };
    bool given;
} request_member;

typedef struct {
#define DECLARE(type, name) request_member name;
    REQUEST_MEMBERS(DECLARE)
#undef DECLARE
} request_members;

/* These two decode strings in place, so `json` must outlast their results. It ends with a NUL. */

/* `allowed` has names between spaces, with ! after each that is required. `out` starts as zeros. */
idmint_status request_read(char *json, const char *allowed, request_members *out,
                           idmint_error *error);
/* Calls `visit` with each string of an array, until it fails. */
idmint_status request_read_strings(char *json, size_t size,
                                   idmint_status (*visit)(void *context, const char *text,
                                                          size_t length, idmint_error *error),
                                   void *context, idmint_error *error);

#endif
