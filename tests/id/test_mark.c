/* The mark's file: power cuts, new boots, damage, deletion and resets. */
#include "support/ids.h"

#include "id/state/mark.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

/* A model of the disk, which holds only what was synced. */
static struct {
    uint64_t wanted;
    size_t syncs;
    bool fails;
    void (*meanwhile)(void); /* runs once, during the next sync */
} disk;

static const char *directory;
static char path[PATH_MAX];
static idmint_instant now;
static idmint_generator *generator;

/* Takes the place of the C library's. */
int msync(void *address, size_t length, int flags) /* NOLINT: glibc names these otherwise */
{
    (void)length, (void)flags;
    uint64_t wanted = ((mark_file *)address)->wanted;
    void (*meanwhile)(void) = disk.meanwhile;
    disk.meanwhile = NULL;
    if (meanwhile)
        meanwhile();
    if (disk.fails) {
        errno = EIO;
        return -1;
    }
    disk.wanted = wanted > disk.wanted ? wanted : disk.wanted;
    disk.syncs++;
    return 0;
}

static void open_layout(const char *layout)
{
    generator = generator_in(directory, layout, &now);
    snprintf(path, sizeof path, "%s/%s", directory, state_of(generator).mark_name);
}

static int set_up(void **state)
{
    (void)state;
    memset(&disk, 0, sizeof disk);
    now = SOME_TIME;
    directory = scratch_directory();
    open_layout("16");
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    idmint_generator_close(generator);
    return 0;
}

#define overwrite(member, value) write_word(offsetof(mark_file, member), value)

static void write_word(size_t offset, uint64_t value)
{
    int file = open(path, O_WRONLY);
    assert_int_equal(pwrite(file, &value, sizeof value, (off_t)offset), sizeof value);
    close(file);
}

static void reopen_after_boot(const char *layout)
{
    idmint_generator_close(generator);
    overwrite(boot, 1);
    open_layout(layout);
}

static void cut_power(const char *layout)
{
    overwrite(next, 0);
    overwrite(synced, 0);
    overwrite(boot_slot, 0);
    overwrite(wanted, disk.wanted);
    reopen_after_boot(layout);
}

static idmint_status try_open(void)
{
    idmint_generator *other;
    idmint_generator_options options = IDMINT_GENERATOR_OPTIONS(.state_directory = directory);
    idmint_status status = idmint_generator_open(&other, &options, &test_error);
    idmint_generator_close(other);
    return status;
}

static size_t reset(const char *layout)
{
    size_t count;
    idmint_generator_options options =
        IDMINT_GENERATOR_OPTIONS(.state_directory = directory, .layout = layout, .clock = set_clock,
                                 .clock_context = &now);
    assert_ok(idmint_state_reset(&options, &count, &test_error));
    return count;
}

static int64_t seconds_ahead(idmint_generator *of)
{
    return fields_of(of, next_id(of).text).time.seconds - now.seconds;
}

static void nothing_repeats_after_a_power_cut(void **state)
{
    (void)state;
    static const char *const layouts[] = {"16", "time=10", "time=4,unit=day,random=3"};
    uint64_t seed = 5;
    for (size_t i = 0; i < sizeof layouts / sizeof layouts[0]; i++) {
        idmint_generator_close(generator);
        disk.wanted = 0;
        open_layout(layouts[i]);
        id_text last = next_id(generator);
        for (int step = 0; step < 300; step++) {
            now.seconds += (int64_t)(seeded_next(&seed) % 12) - 5;
            if (seeded_next(&seed) % 8 == 0)
                cut_power(layouts[i]);
            for (uint64_t count = seeded_next(&seed) % 100; count > 0; count--) {
                id_text id = next_id(generator);
                assert_before(last, id);
                last = id;
            }
        }
    }
}

static id_text made_meanwhile;

static void make_one_and_note_the_disk(void)
{
    size_t syncs = disk.syncs;
    made_meanwhile = next_id(generator);
    assert_int_equal(disk.syncs, syncs + 1);
    disk.fails = true;
}

static void nobody_relies_on_an_unfinished_sync(void **state)
{
    (void)state;
    disk.meanwhile = make_one_and_note_the_disk;
    assert_fails(try_new(generator), IDMINT_SYSTEM, "cannot sync");
    now.seconds += 10;
    assert_fails(try_new(generator), IDMINT_SYSTEM, strerror(EIO));
    assert_fails(try_new(generator), IDMINT_SYSTEM, "cannot sync");
    disk.fails = false;
    now.seconds -= HOUR;
    cut_power("16");
    assert_before(made_meanwhile, next_id(generator));
}

static void syncs_are_rare(void **state)
{
    (void)state;
    for (int i = 0; i < 3000; i++, now = instant_of(nanoseconds_of(now) + 10000000))
        next_id(generator);
    assert_int_equal(disk.syncs, 10);
    now.seconds -= HOUR;
    for (int i = 0; i < 100000; i++)
        next_id(generator);
    assert_in_range(disk.syncs, 10, 11);
}

static void default_ids_never_sync(void **state)
{
    (void)state;
    idmint_generator *long_ids = generator_in(directory, NULL, &now);
    id_text last = {""};
    disk.fails = true;
    for (int i = 0; i < 1000; i++, now.seconds += i % 7) {
        id_text id = next_id(long_ids);
        assert_before(last, id);
        last = id;
    }
    idmint_generator_close(long_ids);
}

/* The others raise the ceiling in memory alone, which must not pass for a sync. */
static void short_ids_survive_a_power_cut_beside_default_ones(void **state)
{
    (void)state;
    uint64_t seed = 7;
    id_text last = next_id(generator);
    for (int step = 0; step < 300; step++) {
        now.seconds += (int64_t)(seeded_next(&seed) % 12) - 5;
        idmint_generator *long_ids = generator_in(directory, NULL, &now);
        id_text between = next_id(long_ids), id = next_id(generator);
        idmint_generator_close(long_ids);
        assert_before(last, between);
        assert_before(between, id);
        last = id;
        if (seeded_next(&seed) % 4 == 0)
            cut_power("16");
    }
}

static void default_ids_notice_a_mark_that_is_emptied_or_deleted(void **state)
{
    (void)state;
    idmint_generator_close(generator);
    open_layout(NULL);
    next_id(generator);
    assert_int_equal(truncate(path, 0), 0);
    now.seconds++;
    assert_fails(try_new(generator), IDMINT_DAMAGED, "state reset");
    assert_int_equal(reset(NULL), 1);
    id_text last = next_id(generator);
    assert_int_equal(unlink(path), 0);
    now.seconds--;
    assert_before(last, next_id(generator));
    assert_int_equal(access(path, F_OK), 0);
}

static void trying_never_syncs_and_mostly_succeeds(void **state)
{
    (void)state;
    id_text last = {""}, id;
    size_t declined = 0;
    for (int i = 0; i < 3000; i++, now = instant_of(nanoseconds_of(now) + 10000000)) {
        size_t syncs = disk.syncs;
        bool made = idmint_try_new(generator, id.text, sizeof id.text);
        assert_int_equal(disk.syncs, syncs);
        if (!made) {
            declined++;
            id = next_id(generator);
        }
        assert_before(last, id);
        last = id;
    }
    assert_in_range(declined, 10, 45);
    assert_false(idmint_try_new(generator, id.text, 16));
}

static void alternating_boots_do_not_push_the_mark_ahead(void **state)
{
    (void)state;
    for (int i = 0; i < 200; i++) {
        next_id(generator);
        reopen_after_boot("16");
    }
    assert_in_range(state_of(generator).lead_microseconds, 2999999, 3000002);

    const char *daily = "time=4,unit=day,random=3";
    for (int i = 0; i < 200; i++) {
        reopen_after_boot(daily);
        assert_true(seconds_ahead(generator) <= 0);
    }
}

static void a_deleted_mark_is_joined_again(void **state)
{
    (void)state;
    idmint_generator *idle = generator_in(directory, "16", &now);
    next_id(idle);
    id_text last = next_id(generator);
    assert_int_equal(unlink(path), 0);
    assert_int_equal(rmdir(directory), 0);
    now.seconds -= HOUR;
    idmint_generator *all[] = {generator, idle, NULL};
    for (size_t i = 0; i < 30; i++) {
        if (i == 2)
            all[2] = generator_in(directory, "16", &now);
        id_text id = next_id(all[i % 3]);
        assert_before(last, id);
        last = id;
    }
    idmint_generator_close(idle);
    idmint_generator_close(all[2]);
}

static void assert_damaged_until_reset(void)
{
    now.seconds++;
    assert_fails(try_open(), IDMINT_DAMAGED, "idmint state reset");
    assert_fails(try_new(generator), IDMINT_DAMAGED, "is damaged");
    assert_fails(try_new(generator), IDMINT_DAMAGED, "is damaged");
    assert_int_equal(reset(NULL), 1);
    assert_int_equal(seconds_ahead(generator), 0);
}

static void damage_is_refused_until_a_reset(void **state)
{
    (void)state;
    next_id(generator);
    static const off_t sizes[] = {0, 8, sizeof(mark_file) - 1, sizeof(mark_file) + 1};
    for (size_t i = 0; i < sizeof sizes / sizeof sizes[0]; i++) {
        assert_int_equal(truncate(path, sizes[i]), 0);
        assert_damaged_until_reset();
    }
    assert_true(truncate(path, 0) == 0 && truncate(path, sizeof(mark_file)) == 0);
    assert_damaged_until_reset();
    overwrite(header, 42);
    assert_damaged_until_reset();
    overwrite(next, UINT64_MAX);
    assert_damaged_until_reset();
    overwrite(wanted, 0);
    assert_damaged_until_reset();
}

static void a_newer_file_is_left_alone(void **state)
{
    (void)state;
    write_word(8, UINT64_C(2) << 32 | ('a' | 'r' << 8 | 'k' << 16));
    assert_int_equal(truncate(path, 4096), 0);
    idmint_generator_options options = IDMINT_GENERATOR_OPTIONS(.state_directory = directory);
    assert_fails(idmint_state_reset(&options, NULL, &test_error), IDMINT_TOO_NEW, "format 2");
    assert_fails(try_open(), IDMINT_TOO_NEW, "upgrade");
}

static void a_file_that_cannot_be_written_leaves_nothing(void **state)
{
    (void)state;
    directory = scratch_directory();
    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){10, before.rlim_max});
    idmint_status status = try_open();
    setrlimit(RLIMIT_FSIZE, &before);
    assert_fails(status, IDMINT_SYSTEM, "cannot write the state file");
    assert_int_equal(rmdir(directory), 0);
}

static void a_reset_brings_running_generators_back(void **state)
{
    (void)state;
    idmint_generator *other = generator_in(directory, "spoken", &now);
    id_text before = next_id(generator);
    assert_int_equal(reset(NULL), 0);
    now.seconds += 50 * DAY;
    next_id(generator);
    next_id(other);
    now = SOME_TIME;
    assert_int_equal(seconds_ahead(generator), 50 * DAY);
    assert_int_equal(state_of(generator).lead_microseconds / 1000000, 50 * DAY);

    assert_int_equal(reset("16"), 1);
    assert_before(before, next_id(generator));
    assert_int_equal(seconds_ahead(generator), 0);
    assert_int_equal(seconds_ahead(other), 50 * DAY);
    assert_int_equal(reset(NULL), 1);
    assert_int_equal(seconds_ahead(other), 0);
    idmint_generator_close(other);
    reopen_after_boot("16");
    assert_in_range(seconds_ahead(generator), 0, 3);
}

static void set_clock_right_and_reset(void)
{
    now = SOME_TIME;
    assert_int_equal(reset(NULL), 1);
}

static void a_reset_during_a_sync_leaves_no_stale_ceiling(void **state)
{
    (void)state;
    now.seconds += 50 * DAY;
    next_id(generator);
    now.seconds += 10;
    disk.meanwhile = set_clock_right_and_reset;
    assert_int_equal(seconds_ahead(generator), 0);
    reopen_after_boot("16");
    assert_in_range(seconds_ahead(generator), 0, 3);
}

static void a_group_shares_the_file_whatever_the_umask(void **state)
{
    (void)state;
    assert_true(unlink(path) == 0 && chmod(directory, 0770) == 0);
    mode_t mask = umask(077);
    assert_ok(try_open());
    umask(mask);
    struct stat found;
    assert_int_equal(stat(path, &found), 0);
    assert_int_equal(found.st_mode & 0777, 0660);
}

/* The next process would make the mark, and know nothing of this one's IDs. */
static void a_passing_failure_is_no_reason_to_leave_the_default(void **state)
{
    (void)state;
    unsetenv("IDMINT_STATE");
    setenv("XDG_STATE_HOME", scratch_directory(), 1);
    directory = "";
    struct rlimit before;
    getrlimit(RLIMIT_NOFILE, &before);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, before.rlim_max});
    idmint_status status = try_open();
    setrlimit(RLIMIT_NOFILE, &before);
    assert_fails(status, IDMINT_SYSTEM, strerror(EMFILE));
    assert_ok(try_open());
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(nothing_repeats_after_a_power_cut),
        TEST(nobody_relies_on_an_unfinished_sync),
        TEST(syncs_are_rare),
        TEST(default_ids_never_sync),
        TEST(short_ids_survive_a_power_cut_beside_default_ones),
        TEST(default_ids_notice_a_mark_that_is_emptied_or_deleted),
        TEST(trying_never_syncs_and_mostly_succeeds),
        TEST(alternating_boots_do_not_push_the_mark_ahead),
        TEST(a_deleted_mark_is_joined_again),
        TEST(damage_is_refused_until_a_reset),
        TEST(a_newer_file_is_left_alone),
        TEST(a_file_that_cannot_be_written_leaves_nothing),
        TEST(a_reset_brings_running_generators_back),
        TEST(a_reset_during_a_sync_leaves_no_stale_ceiling),
        TEST(a_group_shares_the_file_whatever_the_umask),
        unless(access("/var/lib/idmint", W_OK) == 0,
               TEST(a_passing_failure_is_no_reason_to_leave_the_default)),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
