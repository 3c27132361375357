/* What the tail of the default ID is for, and columns that hold IDs with it and without. */
#include "support/ids.h"

#include "base/instant.h"
#include "base/random.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { SHORT = 16, LONG = 24 };

static idmint_instant stopped = {1800000000, 0};

/* Runs in a child, and so tells by its result. */
static bool make_as_a_worker(const char *directory, bool clock_is_stopped, char *ids, size_t count)
{
    idmint_generator *generator;
    idmint_generator_options options =
        IDMINT_GENERATOR_OPTIONS(.hostname = "worker", .state_directory = directory,
                                 .clock = clock_is_stopped ? set_clock : NULL,
                                 .clock_context = &stopped);
    idmint_status status = idmint_generator_open(&generator, &options, NULL);
    size_t singly = count / 2;
    for (size_t i = 0; i < singly && status == IDMINT_OK; i++)
        status = idmint_new(generator, ids + i * LONG, LONG + 1, NULL);
    return status == IDMINT_OK &&
           idmint_new_many(generator, ids + singly * LONG, (count - singly) * LONG, count - singly,
                           NULL) == IDMINT_OK;
}

enum { WORKERS = 4 };

/* Merges the workers' lists. Fails if an ID comes twice, or a list does not ascend, and gives how
 * many would have come twice without their tails. */
static size_t count_short_repeats(const char *ids, size_t each)
{
    size_t taken[WORKERS] = {0}, repeats = 0;
    const char *last = NULL;
    for (size_t done = 0; done < WORKERS * each; done++) {
        const char *least = NULL;
        size_t from = 0;
        for (size_t i = 0; i < WORKERS; i++) {
            const char *id = ids + (i * each + taken[i]) * LONG;
            if (taken[i] < each && (!least || memcmp(id, least, LONG) < 0))
                least = id, from = i;
        }
        if (last && memcmp(last, least, LONG) >= 0)
            fail_msg("%.24s was made twice, or out of order", least);
        repeats += last && memcmp(last, least, SHORT) == 0;
        last = least;
        taken[from]++;
    }
    return repeats;
}

/* With a stopped clock all use the same slots however they are scheduled, which is the worst case.
 * Even so, chance fails this test less than once in ten million runs. */
static void directories_that_share_a_host_name_never_repeat(void **state)
{
    (void)state;
    size_t each = scaled_down(10000000 / WORKERS);
    char *ids = shared_memory(WORKERS * each * LONG);
    for (int is_stopped = 0; is_stopped <= 1; is_stopped++) {
        for (size_t i = 0; i < WORKERS; i++) {
            const char *directory = scratch_directory();
            if (fork() == 0)
                _exit(!make_as_a_worker(directory, is_stopped, ids + i * each * LONG, each));
        }
        await_children();
        size_t short_repeats = count_short_repeats(ids, each);
        assert_true(!is_stopped || short_repeats > each / 20);
    }
}

static void ids_for_one_time_differ(void **state)
{
    (void)state;
    enum { COUNT = 2000 };
    static char ids[COUNT * LONG + 1];
    idmint_generator *generator = generator_in(NULL, NULL, NULL);
    for (size_t i = 0; i < COUNT; i++)
        assert_ok(idmint_new_at(generator, SOME_TIME, ids + i * LONG, LONG + 1, &test_error));
    assert_distinct(ids, COUNT, LONG);
    idmint_generator_close(generator);
}

typedef bool maker(void *subject, char out[IDMINT_CODE_SIZE]);

static bool make_one(void *generator, char out[IDMINT_CODE_SIZE])
{
    return idmint_new(generator, out, IDMINT_CODE_SIZE, NULL) == IDMINT_OK;
}

static bool make_a_batch(void *generator, char out[IDMINT_CODE_SIZE])
{
    return idmint_new_many(generator, out, IDMINT_CODE_SIZE, 1, NULL) == IDMINT_OK;
}

static bool make_at(void *generator, char out[IDMINT_CODE_SIZE])
{
    return idmint_new_at(generator, SOME_TIME, out, IDMINT_CODE_SIZE, NULL) == IDMINT_OK;
}

static bool make_a_code(void *format, char out[IDMINT_CODE_SIZE])
{
    return idmint_code_write(format, 0, out, IDMINT_CODE_SIZE, NULL) == IDMINT_OK;
}

/* No fork handler runs for these children, as none does for the copies of a snapshot. */
static void assert_copies_part(maker *make, void *subject)
{
    enum { COPIES = 3, TAIL = LONG - SHORT };
    char *tails = shared_memory((size_t)COPIES * TAIL), made[IDMINT_CODE_SIZE];
    assert_true(make(subject, made) && make(subject, made));
    for (size_t i = 0; i < COPIES; i++) {
        if (syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0) != 0)
            continue;
        usleep(RANDOM_KEY_LIFE / 1000);
        bool succeeded = make(subject, made);
        memcpy(tails + i * TAIL, made + SHORT, TAIL);
        _exit(!succeeded);
    }
    await_children();
    assert_distinct(tails, COPIES, TAIL);
}

static void copies_of_a_snapshot_part_with_no_call(void **state)
{
    (void)state;
    idmint_generator *generators[] = {generator_in(NULL, NULL, NULL),
                                      generator_in(NULL, "24,unit=s", NULL),
                                      generator_in(NULL, NULL, &stopped)};
    for (size_t i = 0; i < sizeof generators / sizeof generators[0]; i++) {
        assert_copies_part(make_one, generators[i]);
        assert_copies_part(make_a_batch, generators[i]);
        assert_copies_part(make_at, generators[i]);
        idmint_generator_close(generators[i]);
    }
    idmint_code_format *format;
    assert_ok(idmint_code_format_open(&format, "GIFT-#####-####-????????", &test_error));
    assert_copies_part(make_a_code, format);
    idmint_code_format_close(format);
}

typedef struct {
    char id[IDMINT_ID_SIZE], uuid[IDMINT_UUID_SIZE];
} both_forms;

static void add_uuid(const idmint_layout *layout, both_forms *row)
{
    char back[IDMINT_ID_SIZE];
    assert_ok(
        idmint_to_uuid(layout, row->id, strlen(row->id), row->uuid, sizeof row->uuid, &test_error));
    assert_ok(
        idmint_from_uuid(layout, row->uuid, strlen(row->uuid), back, sizeof back, &test_error));
    assert_string_equal(back, row->id);
}

static uint64_t seed = 24;

/* The ends of a field are where order and bounds would go wrong. */
static uint64_t edge_or_any(uint64_t limit)
{
    uint64_t kind = seeded_next(&seed) % 3;
    return kind == 0 ? 0 : kind == 1 ? limit - 1 : seeded_next(&seed) % limit;
}

static both_forms some_row(const idmint_layout *layout, idmint_instant time, bool is_short)
{
    idmint_fields fields = {.time = time,
                            .host = edge_or_any(1296),
                            .random = edge_or_any(46656),
                            .tail = is_short ? 0 : edge_or_any(2821109907456),
                            .is_short = is_short};
    both_forms row;
    assert_ok(idmint_compose(layout, &fields, row.id, sizeof row.id, &test_error));
    assert_int_equal(strlen(row.id), is_short ? SHORT : LONG);
    add_uuid(layout, &row);
    return row;
}

static void both_lengths_keep_time_order_as_text_and_as_uuids(void **state)
{
    (void)state;
    idmint_layout *layout = layout_of(NULL), *short_layout = layout_of("16");
    for (size_t i = 0; i < scaled_down(20000); i++) {
        int128 tick = edge_or_any(3656158440062974);
        idmint_instant time = instant_of(tick * 1000), next = instant_of((tick + 1) * 1000);
        both_forms low, high, row = some_row(layout, time, i % 2),
                              other = some_row(layout, time, false);
        assert_ok(idmint_bounds(layout, time, next, low.id, high.id, sizeof low.id, &test_error));
        add_uuid(layout, &low);
        add_uuid(layout, &high);
        assert_true(strcmp(low.id, row.id) <= 0 && strcmp(row.id, high.id) < 0);
        assert_true(strcmp(low.uuid, row.uuid) <= 0 && strcmp(row.uuid, high.uuid) < 0);
        if (strlen(row.id) == LONG) {
            assert_int_equal(strcmp(row.id, other.id) < 0, strcmp(row.uuid, other.uuid) < 0);
        } else {
            other = row;
            add_uuid(short_layout, &other);
            assert_string_equal(other.uuid, row.uuid);
        }
    }
    idmint_layout_close(layout);
    idmint_layout_close(short_layout);
}

static void a_bound_in_a_coming_era_is_refused(void **state)
{
    (void)state;
    char low[IDMINT_ID_SIZE], high[IDMINT_ID_SIZE];
    idmint_instant in_2100 = {4102444800, 0}, later = {in_2100.seconds + DAY, 0};
    idmint_layout *layout = layout_of(NULL);
    assert_fails(idmint_floor(layout, in_2100, low, sizeof low, &test_error), IDMINT_OUT_OF_RANGE,
                 "begins at 2085-11-09");
    assert_fails(idmint_bounds(layout, in_2100, later, low, high, sizeof low, &test_error),
                 IDMINT_OUT_OF_RANGE, "begins at 2085-11-09");
    idmint_layout_close(layout);

    layout = layout_of("24,epoch=1900-01-01");
    assert_ok(idmint_floor(layout, SOME_TIME, low, sizeof low, &test_error));
    assert_string_equal(low + 10, "00Y000");
    idmint_layout_close(layout);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(directories_that_share_a_host_name_never_repeat),
        cmocka_unit_test(ids_for_one_time_differ),
        cmocka_unit_test(copies_of_a_snapshot_part_with_no_call),
        cmocka_unit_test(both_lengths_keep_time_order_as_text_and_as_uuids),
        cmocka_unit_test(a_bound_in_a_coming_era_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
