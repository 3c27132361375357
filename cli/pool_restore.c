#include "reader/source.h"
#include "support/store.h"

#include <sys/stat.h>

static char *encoding;

static size_t read_in(void *context, char *out, size_t size)
{
    source *from = context;
    size_t count = source_read(from, out, size);
    return from->failed ? SIZE_MAX : count;
}

static int restore(source *from)
{
    struct stat file;
    /* The library would come to the limit only after reading that much. */
    if (!from->encoding && fstat(from->descriptor, &file) == 0 &&
        (uint64_t)file.st_size > IDMINT_LARGEST_DUMP)
        return report_failure("%s is too large: a dump may have at most %d GiB", from->name,
                              (int)(IDMINT_LARGEST_DUMP >> 30));
    idmint_store *store;
    int status = open_store(&store);
    if (status != EXIT_DONE)
        return status;
    idmint_restore_report report = IDMINT_RESTORE_REPORT;
    idmint_error error;
    if (idmint_pool_restore(store, read_in, from, &report, &error) != IDMINT_OK)
        status = from->failed ? EXIT_FAILED : report_error(&error);
    else if (report.original_retired)
        report_note("restored pool '%s'", report.name);
    else
        report_warning("restored pool '%s' from a dump made without --retire, which is a setback: "
                       "it goes on elsewhere in its order. Do not draw from the original any more",
                       report.name);
    idmint_store_close(store);
    return status;
}

static int run(int count, char **arguments)
{
    source from = {0};
    int status = source_open(&from, count ? arguments[0] : NULL, encoding);
    if (status == EXIT_DONE)
        status = restore(&from);
    source_close(&from);
    return status;
}

static const struct poptOption options[] = {ENCODING_OPTION(&encoding), MORE_OPTIONS(store_options),
                                            POPT_TABLEEND};

const command pool_restore_command = {
    .name = "pool restore",
    .usage = "[FILE]",
    .summary = "Create a pool from a dump",
    .details = "Reads FILE or standard input. A name that the store already has is refused.\n"
               "The pool goes on elsewhere in its order, in case the dump is an old one. Use it\n"
               "in one place only: two copies of a pool issue the same values in the end.\n",
    .examples = "  idmint pool restore customers.json\n"
                "  idmint pool dump customers --retire | idmint pool restore --store new.db\n",
    .options = options,
    .most_arguments = 1,
    .run = run,
};
