/* tool_forks LOCATION COUNT: forks COUNT children while threads reserve from the pool "p". Each
 * child opens the store and draws. Prints how many of them failed or hung. */
#include <idmint.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *location;

static bool draw(long count)
{
    idmint_store *store = NULL;
    idmint_pool *pool = NULL;
    idmint_store_options where = IDMINT_STORE_OPTIONS(.location = location);
    idmint_pool_options options = IDMINT_POOL_OPTIONS(.largest_block = 1);
    bool drawn = idmint_store_open(&store, &where, NULL) == IDMINT_OK &&
                 idmint_pool_open(&pool, store, "p", &options, NULL) == IDMINT_OK;
    for (int64_t value; drawn && count > 0; count--)
        drawn = idmint_draw(pool, &value, NULL) == IDMINT_OK;
    idmint_pool_close(pool, NULL);
    idmint_store_close(store);
    return drawn;
}

static void *keep_drawing(void *unused)
{
    while (draw(3))
        continue;
    abort();
    return unused;
}

int main(int count, char **arguments)
{
    location = arguments[1];
    pthread_t thread;
    if (count != 3 || !draw(1))
        return 2;
    for (int i = 0; i < 3; i++)
        pthread_create(&thread, NULL, keep_drawing, NULL);
    int failures = 0;
    for (long left = strtol(arguments[2], NULL, 10); left > 0; left--) {
        pid_t child = fork();
        if (child == 0) {
            alarm(20);
            _exit(!draw(1));
        }
        int status = 1;
        waitpid(child, &status, 0);
        failures += status != 0;
    }
    printf("%d\n", failures);
    fflush(stdout);
    _exit(0);
}
