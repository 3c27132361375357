/* Seeded histories of a store whose file is put back, against a model of the values in use. */
#include "base/minmax.h"
#include "os/os.h"
#include "pool/fixture.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_SIZE = 300, MOST = 2400, HANDLES = 3, STEPS = 60, HISTORIES = 8, SCOPE_SIZE = 100000 };

typedef struct {
    char path[256];
    idmint_store *store;
    idmint_pool *pools[HANDLES];
    bool in_use[MOST + 1];
    char *backup;
    size_t backup_size;
    uint64_t seed, announced;
} world;

static uint64_t below(world *self, uint64_t bound)
{
    return seeded_next(&self->seed) % bound;
}

static void count_setback(void *context, const char *name, const char *message)
{
    assert_non_null(strstr(message, name));
    ((world *)context)->announced++;
}

static void open_handle(world *self, size_t place)
{
    idmint_pool_options options = IDMINT_POOL_OPTIONS(.largest_block = place ? 20 : 1,
                                                      .context = self, .on_setback = count_setback);
    assert_ok(idmint_pool_open(&self->pools[place], self->store, "p", &options, &test_error));
}

static void back_up(world *self)
{
    FILE *file = fopen(self->path, "rb");
    assert_non_null(file);
    self->backup_size = fread(self->backup, 1, 1 << 20, file);
    fclose(file);
}

static void put_back(const world *self)
{
    FILE *file = fopen(self->path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(self->backup, 1, self->backup_size, file), self->backup_size);
    assert_int_equal(fclose(file), 0);
}

static world *start(uint64_t seed)
{
    world *self = calloc(1, sizeof *self);
    assert_non_null(self);
    self->backup = malloc(1 << 20);
    self->seed = seed;
    snprintf(self->path, sizeof self->path, "%s/pools.db", scratch_directory());
    set_variable("IDMINT_STATE", scratch_directory());
    idmint_store_options options = IDMINT_STORE_OPTIONS(.location = self->path);
    idmint_pool_settings settings = IDMINT_POOL_SETTINGS(.grows = true, .grow_to = MOST);
    assert_ok(idmint_store_open(&self->store, &options, &test_error));
    assert_ok(idmint_pool_create(self->store, "p", 1, FIRST_SIZE, &settings, &test_error));
    for (size_t place = 0; place < HANDLES; place++)
        open_handle(self, place);
    back_up(self);
    return self;
}

static void finish(world *self)
{
    for (size_t place = 0; place < HANDLES; place++)
        close_pool(self->pools[place]);
    idmint_store_close(self->store);
    free(self->backup);
    free(self);
}

/* False if the pool has too few. */
static bool draw(world *self, idmint_pool *pool, size_t count)
{
    int64_t values[MOST];
    idmint_status status = idmint_draw_many(pool, values, count, &test_error);
    if (status == IDMINT_EXHAUSTED)
        return false;
    assert_ok(status);
    for (size_t i = 0; i < count; i++) {
        assert_in_range(values[i], 1, MOST);
        if (self->in_use[values[i]])
            fail_msg("%" PRId64 " was issued twice", values[i]);
        self->in_use[values[i]] = true;
    }
    return true;
}

static void release_some(world *self, idmint_pool *pool)
{
    int64_t values[5];
    size_t count = 0;
    for (int64_t value = 1 + (int64_t)below(self, FIRST_SIZE); value <= MOST && count < 5; value++)
        if (self->in_use[value])
            values[count++] = value;
    assert_ok(idmint_pool_release(pool, values, count, &test_error));
    for (size_t i = 0; i < count; i++)
        self->in_use[values[i]] = false;
}

static void take_a_step(world *self)
{
    size_t place = below(self, HANDLES);
    switch (below(self, 6)) {
    case 0:
        close_pool(self->pools[place]);
        open_handle(self, place);
        break;
    case 1:
        release_some(self, self->pools[place]);
        break;
    case 2:
        draw(self, self->pools[place], 1 + below(self, FIRST_SIZE / 2));
        break;
    default:
        for (uint64_t count = below(self, 8); count > 0; count--)
            draw(self, self->pools[place], 1);
    }
}

static void drain(world *self)
{
    for (size_t place = 0; place < HANDLES; place++)
        assert_ok(idmint_pool_give_back(self->pools[place], &test_error));
    for (size_t count = 1024; count > 0; count /= 2)
        while (draw(self, self->pools[0], count))
            continue;
}

static void nothing_repeats_where_a_witness_survives(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= HISTORIES; seed++) {
        world *self = start(seed);
        for (int step = 0; step < STEPS; step++) {
            take_a_step(self);
            if (below(self, 8) == 0)
                back_up(self);
            if (below(self, 8) == 0)
                put_back(self);
        }
        drain(self);
        assert_int_not_equal(self->announced, 0);
        assert_in_range(info_of(self->pools[0]).setbacks, self->announced, STEPS);
        finish(self);
    }
}

static void false_alarms_lose_no_value(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= HISTORIES / 2; seed++) {
        world *self = start(seed);
        for (int step = 0; step < STEPS; step++) {
            take_a_step(self);
            if (below(self, 4) == 0)
                assert_ok(idmint_pool_declare_setback(self->pools[1], &test_error));
        }
        drain(self);
        assert_null(memchr(self->in_use + 1, false, MOST));
        assert_int_equal(self->announced, 0);
        finish(self);
    }
}

static void an_open_handle_is_a_witness_by_itself(void **state)
{
    (void)state;
    world *self = start(1);
    char beside[sizeof self->path + 16];
    snprintf(beside, sizeof beside, "%s-idmint-p", self->path);
    assert_int_equal(os_make_directory(beside), OS_OK);
    set_variable("IDMINT_STATE", self->path);
    draw(self, self->pools[0], 100);
    put_back(self);
    drain(self);
    assert_null(memchr(self->in_use + 1, false, MOST));
    assert_int_equal(self->announced, 1);
    finish(self);
}

/* Draws for one of several tenants, whose values each have a row of `in_use`. */
static void draw_for_tenant(world *self, bool (*in_use)[SCOPE_SIZE], size_t tenant)
{
    idmint_pool *scope;
    int64_t values[3];
    assert_ok(idmint_scope_open(&scope, self->pools[0], (char[]){(char)('a' + tenant), 0}, 0,
                                &test_error));
    assert_ok(idmint_draw_many(scope, values, COUNT_OF(values), &test_error));
    close_pool(scope);
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        assert_false(in_use[tenant][values[i]]);
        in_use[tenant][values[i]] = true;
    }
}

/* Tenants sign up after a backup, lie idle through setbacks, and lose their rows. One backup is put
 * back at most twice, which leaves a margin whatever the chance. */
static void scopes_go_on_elsewhere(void **state)
{
    (void)state;
    enum { TENANTS = 12, RESTORES = 6 };
    for (uint64_t seed = 1; seed <= HISTORIES / 2; seed++) {
        world *self = start(seed);
        bool(*in_use)[SCOPE_SIZE] = calloc(TENANTS, sizeof *in_use);
        idmint_pool_settings settings = IDMINT_POOL_SETTINGS(.scoped = true);
        assert_ok(idmint_pool_forget(self->store, "p", &test_error));
        assert_ok(idmint_pool_create(self->store, "p", 0, SCOPE_SIZE - 1, &settings, &test_error));
        close_pool(self->pools[0]);
        open_handle(self, 0);
        for (size_t round = 0; round <= RESTORES; round++) {
            if (round % 3 != 1)
                back_up(self);
            for (int i = 0; i < 20; i++)
                draw_for_tenant(self, in_use, below(self, smaller(2 * round + 3, TENANTS)));
            if (round < RESTORES)
                put_back(self);
            if (round % 3 != 0)
                draw_for_tenant(self, in_use, 0);
        }
        assert_int_equal(self->announced, RESTORES);
        free(in_use);
        finish(self);
    }
}

static bool count_size(void *size, const char *data, size_t more)
{
    (void)data;
    *(size_t *)size += more;
    return true;
}

/* Each alarm finds values that were given back, and defers them. */
static void many_false_alarms_leave_a_small_state(void **state)
{
    (void)state;
    const char *name = create_pool(1, 20000, NULL);
    idmint_pool *pool = open_pool(name, 1);
    int64_t *values = new_values(20000);
    size_t size = 0;
    for (int i = 0; i < 400; i++) {
        idmint_batch *batch;
        assert_ok(idmint_batch_open(&batch, pool, 6, &test_error));
        assert_ok(idmint_batch_read(batch, &values[i], 1, &test_error));
        assert_ok(idmint_batch_close(batch, 1, &test_error));
        assert_ok(idmint_pool_declare_setback(pool, &test_error));
    }
    assert_ok(idmint_pool_dump(test_store(), name, false, count_size, &size, &test_error));
    assert_in_range(size, 1, 4000);
    draw_the_rest(pool, values + 400, 19600);
    assert_each_once(values, 20000, 1, 20000);
    free(values);
    close_pool(pool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(many_false_alarms_leave_a_small_state),
        cmocka_unit_test(nothing_repeats_where_a_witness_survives),
        cmocka_unit_test(false_alarms_lose_no_value),
        cmocka_unit_test(scopes_go_on_elsewhere),
        cmocka_unit_test(an_open_handle_is_a_witness_by_itself),
    };
    return cmocka_run_group_tests(tests, NULL, close_test_store);
}
