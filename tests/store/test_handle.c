/* A store's connection under threads and fork. */
#include "store/fixture.h"
#include "store/handle.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static struct {
    int connects, closes, forked_closes;
    bool unreachable;
} seen;

static void note_close(store_connection *connection, bool forked)
{
    (void)connection;
    ++*(forked ? &seen.forked_closes : &seen.closes);
}

static const store_operations operations = {.close = note_close};
static store_connection connections[2] = {{.operations = &operations}, {.operations = &operations}};

static idmint_status note_connect(store_connection **out, const char *location, uint64_t limit,
                                  idmint_error *error)
{
    (void)location, (void)limit;
    if (seen.unreachable)
        return fail(error, IDMINT_UNAVAILABLE, "out of reach");
    *out = &connections[seen.connects++];
    return IDMINT_OK;
}

static idmint_store *noting_store(void)
{
    idmint_store *store;
    seen.connects = seen.closes = seen.forked_closes = 0;
    assert_ok(store_make(&store, note_connect, "anywhere", 1, &test_error));
    return store;
}

static store_connection *entered(idmint_store *store)
{
    store_connection *connection;
    if (store_enter(store, &connection, NULL) != IDMINT_OK)
        return NULL;
    store_leave(store);
    return connection;
}

static void assert_in_child(bool (*check)(idmint_store *store), idmint_store *store)
{
    pid_t child = fork();
    if (child == 0) {
        alarm(120);
        _exit(!check(store));
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

static bool connects_afresh(idmint_store *store)
{
    seen.unreachable = true;
    bool failed_first = !entered(store);
    seen.unreachable = false;
    bool own = entered(store) == &connections[1];
    idmint_store_close(store);
    return failed_first && own && seen.forked_closes == 1 && seen.closes == 1;
}

static bool closes_as_forked(idmint_store *store)
{
    idmint_store_close(store);
    return seen.forked_closes == 1 && seen.closes == 0;
}

TEST(a_child_neither_uses_nor_closes_its_parents_connection)
{
    idmint_store *store = noting_store();
    assert_in_child(connects_afresh, store);
    assert_in_child(closes_as_forked, store);
    assert_ptr_equal(entered(store), &connections[0]);
    idmint_store_close(store);
    idmint_store_close(NULL);
    assert_int_equal(seen.closes, 1);
}

static pthread_barrier_t inside;

static void *stay_inside(void *store)
{
    store_connection *connection;
    idmint_status status = store_enter(store, &connection, NULL);
    pthread_barrier_wait(&inside);
    pthread_barrier_wait(&inside);
    if (status == IDMINT_OK)
        store_leave(store);
    return NULL;
}

static bool abandons_the_connection(idmint_store *store)
{
    return entered(store) == &connections[1] && seen.forked_closes + seen.closes == 0;
}

TEST(a_child_gets_in_although_a_thread_was_inside)
{
    idmint_store *store = noting_store();
    pthread_t thread;
    pthread_barrier_init(&inside, NULL, 2);
    assert_int_equal(pthread_create(&thread, NULL, stay_inside, store), 0);
    pthread_barrier_wait(&inside);
    assert_in_child(abandons_the_connection, store);
    pthread_barrier_wait(&inside);
    pthread_join(thread, NULL);
    idmint_store_close(store);
}

static bool is_refused(idmint_store *store)
{
    store_connection *connection;
    return store_enter(store, &connection, NULL) == IDMINT_REFUSED;
}

TEST(a_child_cannot_enter_a_wrapped_connection)
{
    idmint_store *store;
    assert_ok(store_wrap(&store, &connections[0], &test_error));
    assert_in_child(is_refused, store);
    assert_ptr_equal(entered(store), &connections[0]);
    idmint_store_close(store);
}

static pool_reference busy_pool;
static atomic_uint reserved;
static atomic_bool enough;

static bool reserves_one(idmint_store *store)
{
    store_connection *connection;
    reservation taken = {0};
    if (store_enter(store, &connection, NULL) != IDMINT_OK)
        return false;
    idmint_status status = CALL_ON(connection, reserve, NULL, &busy_pool, BETWEEN(1, 1), &taken);
    store_leave(store);
    reservation_free(&taken);
    return status == IDMINT_OK;
}

static void *keep_reserving(void *store)
{
    while (!enough)
        reserved += reserves_one(store);
    return NULL;
}

/* A child that inherited SQLite's record of the thread's locks would find the file busy for ever.
 */
TEST(children_draw_while_a_thread_of_the_parent_does)
{
    enum { CHILDREN = 8 };
    char path[128];
    snprintf(path, sizeof path, "%s/pools.db", scratch_directory());
    link_to_store link = connect_to(path);
    tested = link.connection;
    busy_pool = new_pool(1000000);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, keep_reserving, link.store), 0);
    for (int i = 0; i < CHILDREN; i++)
        assert_in_child(reserves_one, link.store);
    enough = true;
    pthread_join(thread, NULL);
    assert_int_equal(cursor_of(&busy_pool), reserved + CHILDREN);
    idmint_store_close(link.store);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_child_neither_uses_nor_closes_its_parents_connection),
        cmocka_unit_test(a_child_gets_in_although_a_thread_was_inside),
        cmocka_unit_test(a_child_cannot_enter_a_wrapped_connection),
        cmocka_unit_test(children_draw_while_a_thread_of_the_parent_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
