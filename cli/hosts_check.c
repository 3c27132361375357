#include "lists/hosts.h"
#include "support/arguments.h"
#include "support/output.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int as_json;

static int by_line(const void *left, const void *right)
{
    const host *first = left, *second = right;
    return (first->line > second->line) - (first->line < second->line);
}

static int compare_names(const host *first, const host *second)
{
    int order = strcmp(first->code, second->code);
    return order ? order : strcasecmp(first->name, second->name);
}

static int by_name(const void *left, const void *right)
{
    int order = compare_names(left, right);
    return order ? order : by_line(left, right);
}

static int by_code(const void *left, const void *right)
{
    int order = strcmp(((const host *)left)->code, ((const host *)right)->code);
    return order ? order : by_line(left, right);
}

static void drop_repeated_names(fleet *all)
{
    qsort(all->items, all->count, sizeof(host), by_name);
    size_t kept = 1;
    for (host *next = all->items + 1; next < all->items + all->count; next++) {
        const host *last = &all->items[kept - 1];
        if (compare_names(last, next) != 0) {
            all->items[kept++] = *next;
            continue;
        }
        report_warning("%s is on lines %" PRIu64 " and %" PRIu64 ", and counts once; two machines "
                       "with one name would share a code",
                       last->name, last->line, next->line);
        free(next->name);
    }
    all->count = kept;
}

/* Walks up the codes, beside the hosts in order of code. */
typedef struct {
    const char *alphabet;
    char code[CODE_SIZE];
    const host *next, *end;
    bool has_ended;
} code_walk;

static void step(code_walk *walk)
{
    for (size_t i = strlen(walk->code); i-- > 0;) {
        walk->code[i] = strchr(walk->alphabet, walk->code[i])[1];
        if (walk->code[i])
            return;
        walk->code[i] = walk->alphabet[0];
    }
    walk->has_ended = true;
}

static void take_free_code(code_walk *walk, char out[CODE_SIZE])
{
    for (; !walk->has_ended; step(walk)) {
        while (walk->next < walk->end && strcmp(walk->next->code, walk->code) < 0)
            walk->next++;
        if (walk->next == walk->end || strcmp(walk->next->code, walk->code) != 0) {
            memcpy(out, walk->code, CODE_SIZE);
            step(walk);
            return;
        }
    }
}

static void report_clash(const host *later)
{
    if (later->proposal[0])
        report_note("clash: %s and %s share the code %s; on %s use the free code %s (--host %s)",
                    later->holder, later->name, later->code, later->name, later->proposal,
                    later->proposal);
    else
        report_note("clash: %s and %s share the code %s, and no code is free; use a layout with a "
                    "wider host field",
                    later->holder, later->name, later->code);
}

static void find_clashes(fleet *all, const idmint_layout_info *info)
{
    qsort(all->items, all->count, sizeof(host), by_code);
    code_walk walk = {
        .alphabet = info->alphabet, .next = all->items, .end = all->items + all->count};
    memset(walk.code, info->alphabet[0], info->host_width);
    for (host *first = all->items, *next = first + 1; next < walk.end; next++) {
        if (strcmp(first->code, next->code) != 0) {
            first = next;
            continue;
        }
        next->holder = first->name;
        take_free_code(&walk, next->proposal);
    }
    qsort(all->items, all->count, sizeof(host), by_line);
}

static void print_host(const host *listed)
{
    if (as_json)
        output_json(json_pack("{ss ss ss? ss?}", "name", listed->name, "code", listed->code,
                              "clashes_with", listed->holder, "proposed_code",
                              listed->proposal[0] ? listed->proposal : NULL));
    else
        printf("%s\t%s\n", listed->name, listed->code);
}

static int report_clashes(fleet *all, const idmint_layout_info *info)
{
    if (all->count == 0)
        return report_failure("the list holds no host names");
    drop_repeated_names(all);
    find_clashes(all, info);
    for (size_t i = 0; i < all->count; i++)
        print_host(&all->items[i]);
    fflush(stdout);
    size_t clashes = 0;
    for (size_t i = 0; i < all->count; i++) {
        if (all->items[i].holder) {
            report_clash(&all->items[i]);
            clashes++;
        }
    }
    if (clashes)
        return report_failure("%zu of %zu hosts must change code", clashes, all->count);
    if (all->lacks_lines)
        return report_failure("the hosts on the bad lines were not checked");
    report_note("no clash among %zu host%s", all->count, all->count == 1 ? "" : "s");
    return EXIT_DONE;
}

static int audit_list(const idmint_layout *layout, const char *path)
{
    idmint_layout_info info = IDMINT_LAYOUT_INFO;
    idmint_layout_describe(layout, &info);
    if (info.host_width == 0)
        return report_usage("this layout has no host field, so nothing keeps hosts apart");
    fleet all = {0};
    int status = read_fleet(&all, layout, path);
    if (status == EXIT_DONE)
        status = report_clashes(&all, &info);
    free_fleet(&all);
    return status;
}

static int run(int count, char **arguments)
{
    idmint_layout *layout;
    int status = open_layout(&layout);
    if (status != EXIT_DONE)
        return status;
    status = audit_list(layout, count ? arguments[0] : NULL);
    idmint_layout_close(layout);
    return status;
}

static const struct poptOption options[] = {
    FLAG_OPTION("json", &as_json, "print one JSON object a line"), MORE_OPTIONS(layout_options),
    MORE_OPTIONS(list_options), POPT_TABLEEND};

const command hosts_check_command = {
    .name = "hosts check",
    .usage = "[--layout L] [--json] [FILE]",
    .summary = "Give each host's code, and find those that clash",
    .details = "Reads host names, as 'hostname' prints them, from FILE or standard input, and\n"
               "prints each with a tab and its code. Each clash is reported with a free code\n"
               "for the later host, and makes the exit status 1.\n\n"
               "JSON keys: name, code, clashes_with, proposed_code.\n",
    .examples = "  idmint hosts check fleet.txt > catalogue.tsv\n"
                "  idmint hosts check --layout 20 --column hostname inventory.csv\n",
    .options = options,
    .most_arguments = 1,
    .run = run,
};
