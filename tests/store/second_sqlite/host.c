/* host DATABASE SQL STORE COMMAND...: an application that writes rows with SQLite, draws from pool
 * p, and runs a command, in turns. Then it closes its database, and draws in eight threads.
 * host STORE: opens the store's file in the middle of a draw, when its input ends. */
#include <idmint.h>
#include <inttypes.h>
#include <pthread.h>
#include <spawn.h>
#include <sqlite3.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static void *draw(void *location)
{
    idmint_store_options named = IDMINT_STORE_OPTIONS(.location = location);
    idmint_store *store = NULL;
    idmint_pool *pool = NULL;
    idmint_error error;
    int64_t value;
    if (idmint_store_open(&store, &named, &error) ||
        idmint_pool_open(&pool, store, "p", NULL, &error) || idmint_draw(pool, &value, &error))
        printf("status %d: %s\n", error.status, error.message);
    else
        printf("%" PRId64 "\n", value);
    idmint_pool_close(pool, NULL);
    idmint_store_close(store);
    return NULL;
}

static void draw_in_threads(char *location)
{
    pthread_t threads[8];
    for (int i = 0; i < 8; i++)
        pthread_create(&threads[i], NULL, draw, location);
    for (int i = 0; i < 8; i++)
        pthread_join(threads[i], NULL);
}

static void run_command(char **command)
{
    pid_t child;
    fflush(stdout);
    if (posix_spawn(&child, command[0], NULL, NULL, command, NULL) == 0)
        waitpid(child, NULL, 0);
}

static int open_during_draw(char *location)
{
    sqlite3 *database;
    pthread_t thread;
    pthread_create(&thread, NULL, draw, location);
    getchar();
    sqlite3_open(location, &database);
    puts("open");
    fflush(stdout);
    pthread_join(thread, NULL);
    return sqlite3_close(database);
}

int main(int count, char **arguments)
{
    sqlite3 *database;
    if (count == 2)
        return open_during_draw(arguments[1]);
    if (count < 5 || sqlite3_open(arguments[1], &database) != SQLITE_OK)
        return 2;
    int failures = sqlite3_exec(database, arguments[2], NULL, NULL, NULL) != SQLITE_OK;
    for (int round = 0; round < 5; round++) {
        failures +=
            sqlite3_exec(database, "INSERT INTO orders VALUES (1)", NULL, NULL, NULL) != SQLITE_OK;
        draw(arguments[3]);
        run_command(arguments + 4);
    }
    sqlite3_close(database);
    draw_in_threads(arguments[3]);
    return failures;
}
