#include "support/output.h"
#include "support/store.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static int retire;

static bool write_out(void *context, const char *data, size_t size)
{
    (void)context;
    return fwrite(data, 1, size, stdout) == size;
}

/* Whoever sees success may drop the pool next, so the dump must be on disk by then. Pipes and
 * terminals cannot be synced. */
static int make_durable(const char *name)
{
    if (fflush(stdout) == 0 && (fsync(STDOUT_FILENO) == 0 || errno == EINVAL || errno == EROFS))
        return EXIT_DONE;
    return report_failure("the dump of pool '%s' was not written (%s)%s", name, strerror(errno),
                          retire ? "; the pool is retired but whole, so dump it again" : "");
}

static void warn_of_grant(void *name, const char *role)
{
    report_warning("the dump does not hold the right of role \"%s\" to draw from pool '%s'; after "
                   "the restore, give it again with idmint_grant",
                   role, (const char *)name);
}

static int run(int count, char **arguments)
{
    (void)count;
    idmint_store *store;
    int status = output_make_private();
    if (status == EXIT_DONE)
        status = open_store(&store);
    if (status != EXIT_DONE)
        return status;
    idmint_error error;
    idmint_status dumped = IDMINT_OK;
    if (retire)
        dumped = idmint_pool_drawers(store, arguments[0], warn_of_grant, arguments[0], &error);
    if (dumped == IDMINT_OK)
        dumped = idmint_pool_dump(store, arguments[0], retire, write_out, NULL, &error);
    if (dumped == IDMINT_OK)
        status = make_durable(arguments[0]);
    else
        status = report_error(&error);
    idmint_store_close(store);
    return status;
}

static const struct poptOption options[] = {
    FLAG_OPTION("retire", &retire, "stop the pool for good, to move it"),
    MORE_OPTIONS(store_options), POPT_TABLEEND};

const command pool_dump_command = {
    .name = "pool dump",
    .usage = "NAME [--retire]",
    .summary = "Write a pool as JSON, to back it up or move it",
    .details = "The dump holds the pool's key, which gives away its order: keep it secret.\n"
               "A file that receives it is made private to its owner.\n"
               "A retired pool refuses draws and changes, but can be dumped again or dropped.\n",
    .examples = "  idmint pool dump customers > customers.json\n"
                "  idmint pool dump customers --retire | idmint pool restore --store new.db\n",
    .options = options,
    .least_arguments = 1,
    .most_arguments = 1,
    .run = run,
};
