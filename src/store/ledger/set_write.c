/* Changing a set copies the leaves that change and the branches above them. */
#include "store/ledger/node.h"

#include "base/array.h"
#include "base/error.h"

#include <stdlib.h>
#include <string.h>

/* Small, because each reservation from returned or released indices rewrites a leaf and its
 * branches. */
enum { RETURNED_PAGE_RUNS = 256, BRANCH_LINKS = 128 };

typedef struct {
    node_link *items;
    size_t count;
} link_list;

typedef struct {
    session *current;
    interval_reader reader;
    bool adding;
    /* The runs that wait to be written: up to two pages, so that no page comes out nearly empty. */
    interval *waiting;
    size_t waiting_count, page_runs;
} edit;

static idmint_status append_link(edit *change, link_list *links, node_link link)
{
    node_link *added = list_append(links);
    if (!added)
        return fail_memory(change->current->error);
    *added = link;
    return IDMINT_OK;
}

/* Writes the first `count` of the waiting runs. */
static idmint_status write_leaf(edit *change, size_t count, link_list *out)
{
    interval *runs = change->waiting;
    node_link link = {.lowest = runs[0].first};
    uint64_t end = 0;
    for (size_t i = 0; i < count; i++) {
        interval run = runs[i];
        link.total += interval_length(run);
        runs[i] = (interval){run.first - end, run.last - run.first};
        end = run.last;
    }
    idmint_status status =
        page_write(change->current, (const uint64_t *)runs, count * RUN_WORDS, &link.page);
    change->waiting_count -= count;
    memmove(runs, runs + count, change->waiting_count * sizeof *runs);
    return status == IDMINT_OK ? append_link(change, out, link) : status;
}

static idmint_status write_waiting(edit *change, link_list *out)
{
    idmint_status status = IDMINT_OK;
    if (change->waiting_count > change->page_runs)
        status = write_leaf(change, change->waiting_count / 2, out);
    if (status == IDMINT_OK && change->waiting_count > 0)
        status = write_leaf(change, change->waiting_count, out);
    return status;
}

static idmint_status keep_run(edit *change, interval run, link_list *out)
{
    if (change->waiting_count > 0) {
        interval *last = &change->waiting[change->waiting_count - 1];
        if (last->last + 1 == run.first) {
            last->last = run.last;
            return IDMINT_OK;
        }
    }
    change->waiting[change->waiting_count++] = run;
    return change->waiting_count == 2 * change->page_runs
               ? write_leaf(change, change->page_runs, out)
               : IDMINT_OK;
}

/* Keeps the parts of the list that lie in a gap between runs. */
static idmint_status fill_gap(edit *change, interval gap, link_list *out, bool *differs)
{
    idmint_status status = IDMINT_OK;
    bool more = true;
    interval found;
    while (status == IDMINT_OK && reader_take(&change->reader, &gap, &more, &found)) {
        *differs = true;
        status = keep_run(change, found, out);
    }
    return status;
}

static idmint_status add_to_leaf(edit *change, const node *leaf, interval share, link_list *out,
                                 bool *differs)
{
    for (size_t i = 0; i < leaf->count; i++) {
        interval run = leaf->runs[i];
        idmint_status status = IDMINT_OK;
        if (run.first > share.first)
            status = fill_gap(change, (interval){share.first, run.first - 1}, out, differs);
        if (status == IDMINT_OK)
            status = keep_run(change, run, out);
        if (status != IDMINT_OK || run.last == share.last)
            return status;
        share.first = run.last + 1;
    }
    return fill_gap(change, share, out, differs);
}

static idmint_status remove_from_run(edit *change, interval run, link_list *out, bool *differs)
{
    idmint_status status = IDMINT_OK;
    bool more = true;
    interval found;
    for (uint64_t first = run.first;
         status == IDMINT_OK && reader_take(&change->reader, &run, &more, &found);
         first = run.first) {
        *differs = true;
        if (found.first > first)
            status = keep_run(change, (interval){first, found.first - 1}, out);
    }
    return status == IDMINT_OK && more ? keep_run(change, run, out) : status;
}

static idmint_status edit_leaf(edit *change, const node *leaf, interval share, link_list *out,
                               bool *differs)
{
    size_t links_before = out->count;
    idmint_status status = IDMINT_OK;
    if (change->adding)
        status = add_to_leaf(change, leaf, share, out, differs);
    for (size_t i = 0; !change->adding && status == IDMINT_OK && i < leaf->count; i++)
        status = remove_from_run(change, leaf->runs[i], out, differs);
    /* A leaf that was written with a larger page size splits even where no number changes. */
    *differs |= out->count > links_before;
    if (status == IDMINT_OK && *differs)
        status = write_waiting(change, out);
    change->waiting_count = 0;
    return status;
}

/* Shares the children out evenly among as few branches as can hold them. */
static idmint_status write_branches(edit *change, const link_list *children, link_list *out)
{
    idmint_status status = IDMINT_OK;
    size_t branches = (children->count + BRANCH_LINKS - 1) / BRANCH_LINKS;
    for (size_t done = 0; status == IDMINT_OK && branches > 0; branches--) {
        const node_link *first = children->items + done;
        size_t count = (children->count - done) / branches;
        node_link link = {.lowest = first->lowest};
        for (size_t i = 0; i < count; i++)
            link.total += first[i].total;
        status =
            page_write(change->current, (const uint64_t *)first, count * LINK_WORDS, &link.page);
        if (status == IDMINT_OK)
            status = append_link(change, out, link);
        done += count;
    }
    return status;
}

/* If the node changes, this discards its page, sets `differs`, and gives in `parts` the leaves that
 * replace a leaf, or the new children of a branch. Page 0 is the empty leaf. */
/* NOLINTNEXTLINE(misc-no-recursion): as deep as the tree, which is a few levels */
static idmint_status edit_node(edit *change, node_link link, uint64_t height, interval share,
                               link_list *parts, bool *differs)
{
    interval found;
    if (!reader_find(&change->reader, share, &found))
        return IDMINT_OK;
    node here = {0};
    idmint_status status =
        link.page ? node_read(change->current, link, height, share, &here) : IDMINT_OK;
    if (status == IDMINT_OK && height == 0)
        status = edit_leaf(change, &here, share, parts, differs);
    for (size_t i = 0; status == IDMINT_OK && height > 0 && i < here.count; i++) {
        link_list grandchildren = {0};
        bool child_differs = false;
        status = edit_node(change, here.links[i], height - 1, node_share(&here, i, share),
                           height == 1 ? parts : &grandchildren, &child_differs);
        if (status == IDMINT_OK)
            status = child_differs ? write_branches(change, &grandchildren, parts)
                                   : append_link(change, parts, here.links[i]);
        free(grandchildren.items);
        *differs |= child_differs;
    }
    free(here.words);
    return status == IDMINT_OK && *differs && link.page ? page_discard(change->current, link.page)
                                                        : status;
}

/* Builds branches over nodes of the given height until one is left. */
static idmint_status build_root(edit *change, link_list *nodes, uint64_t height, page_set *set)
{
    for (; nodes->count > 1; height++) {
        link_list branches = {0};
        idmint_status status = write_branches(change, nodes, &branches);
        free(nodes->items);
        *nodes = branches;
        if (status != IDMINT_OK)
            return status;
    }
    *set = nodes->count ? (page_set){nodes->items[0].page, height, nodes->items[0].total}
                        : (page_set){0};
    return IDMINT_OK;
}

static idmint_status edit_set(session *current, page_set *set, interval_list numbers, bool adding)
{
    if (numbers.count == 0 || (!adding && set->total == 0))
        return IDMINT_OK;
    bool bulk = set == &current->head.excluded || set == &current->head.outside;
    edit change = {.current = current,
                   .reader = {.list = numbers},
                   .adding = adding,
                   .page_runs =
                       bulk ? current->ledger->backend->bulk_page_runs : RETURNED_PAGE_RUNS};
    change.waiting = array_resize(NULL, 2 * change.page_runs, sizeof(interval));
    if (!change.waiting)
        return fail_memory(current->error);
    link_list parts = {0};
    bool differs = false;
    idmint_status status =
        edit_node(&change, root_of(set), set->height, (interval){0, UINT64_MAX}, &parts, &differs);
    if (status == IDMINT_OK && differs)
        status = build_root(&change, &parts, set->height ? set->height - 1 : 0, set);
    free(parts.items);
    free(change.waiting);
    return status;
}

idmint_status set_add(session *current, page_set *set, interval_list numbers)
{
    return edit_set(current, set, numbers, true);
}

idmint_status set_remove(session *current, page_set *set, interval_list numbers)
{
    return edit_set(current, set, numbers, false);
}

idmint_status set_move(session *current, page_set *from, interval_list within, page_set *to)
{
    run_list members = {0};
    idmint_status status = set_gather(current, from, within, UINT64_MAX, &members);
    if (status == IDMINT_OK)
        status = set_remove(current, from, intervals_of_runs(&members));
    if (status == IDMINT_OK)
        status = set_add(current, to, intervals_of_runs(&members));
    runs_free(&members);
    return status;
}
