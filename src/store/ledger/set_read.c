#include "store/ledger/node.h"

#include <stdlib.h>

enum { TALLEST_TREE = 32 };

/* Also turns the distances into runs. */
static bool unpack_leaf(node *leaf, interval share, uint64_t total)
{
    uint64_t end = 0;
    for (size_t i = 0; i < leaf->count; i++) {
        interval *run = &leaf->runs[i];
        if (run->last >= total)
            return false;
        total -= run->last + 1;
        run->first += end;
        run->last += run->first;
        if ((i == 0 ? run->first < share.first : run->first <= end) || run->last < run->first)
            return false;
        end = run->last;
    }
    return total == 0 && end <= share.last;
}

static bool is_sound_branch(const node *branch, interval share, uint64_t total)
{
    for (size_t i = 0; i < branch->count; i++) {
        node_link link = branch->links[i];
        if (link.page == 0 || link.total > total || link.lowest > share.last ||
            (i == 0 ? link.lowest < share.first : link.lowest <= branch->links[i - 1].lowest))
            return false;
        total -= link.total;
    }
    return total == 0;
}

idmint_status node_read(session *current, node_link link, uint64_t height, interval share,
                        node *out)
{
    size_t words;
    idmint_status status = page_read(current, link.page, &out->words, &words);
    if (status != IDMINT_OK)
        return status;
    out->count = words / (height > 0 ? LINK_WORDS : RUN_WORDS);
    bool is_sound = out->count > 0 && height <= TALLEST_TREE &&
                    (height > 0 ? is_sound_branch(out, share, link.total)
                                : unpack_leaf(out, share, link.total));
    return is_sound ? IDMINT_OK : session_damaged(current, "a page");
}

typedef struct {
    session *current;
    interval_reader reader;
    interval_visitor *visit;
    void *context;
    bool stop;
} walk;

static idmint_status walk_run(walk *way, interval run)
{
    idmint_status status = IDMINT_OK;
    bool more = true;
    interval found;
    while (status == IDMINT_OK && !way->stop && reader_take(&way->reader, &run, &more, &found))
        status = way->visit(way->context, found, &way->stop, way->current->error);
    return status;
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the tree, which is a few levels */
static idmint_status walk_node(walk *way, node_link link, uint64_t height, interval share)
{
    interval found;
    if (!reader_find(&way->reader, share, &found))
        return IDMINT_OK;
    node here = {0};
    idmint_status status = node_read(way->current, link, height, share, &here);
    for (size_t i = 0; status == IDMINT_OK && !way->stop && i < here.count; i++)
        status = height == 0
                     ? walk_run(way, here.runs[i])
                     : walk_node(way, here.links[i], height - 1, node_share(&here, i, share));
    free(here.words);
    return status;
}

idmint_status set_visit(session *current, const page_set *set, interval_list within,
                        interval_visitor *visit, void *context)
{
    if (set->total == 0)
        return IDMINT_OK;
    walk way = {.current = current, .reader = {.list = within}, .visit = visit, .context = context};
    return walk_node(&way, root_of(set), set->height, (interval){0, UINT64_MAX});
}

static idmint_status count_members(void *context, interval members, bool *stop, idmint_error *error)
{
    (void)stop, (void)error;
    *(uint64_t *)context += interval_length(members);
    return IDMINT_OK;
}

idmint_status set_count(session *current, const page_set *set, interval_list within,
                        uint64_t *count)
{
    *count = 0;
    return set_visit(current, set, within, count_members, count);
}

typedef struct {
    run_list *out;
    uint64_t wanted;
} gathering;

static idmint_status gather_members(void *context, interval members, bool *stop,
                                    idmint_error *error)
{
    gathering *gathered = context;
    uint64_t count = smaller(interval_length(members), gathered->wanted);
    gathered->wanted -= count;
    *stop = gathered->wanted == 0;
    return runs_append(gathered->out, members.first, count, error);
}

idmint_status set_gather(session *current, const page_set *set, interval_list within, uint64_t most,
                         run_list *out)
{
    return set_visit(current, set, within, gather_members, &(gathering){out, most});
}

/* `passed` is the number of members before the node. This takes its ranks off the front of the
 * list. */
/* NOLINTNEXTLINE(misc-no-recursion): as deep as the tree, which is a few levels */
static idmint_status select_in_node(session *current, node_link link, uint64_t height,
                                    interval share, uint64_t passed, index_list *ranks)
{
    if (ranks->count == 0 || ranks->items[0] - passed >= link.total)
        return IDMINT_OK;
    node here = {0};
    idmint_status status = node_read(current, link, height, share, &here);
    for (size_t i = 0; status == IDMINT_OK && height > 0 && i < here.count; i++) {
        status = select_in_node(current, here.links[i], height - 1, node_share(&here, i, share),
                                passed, ranks);
        passed += here.links[i].total;
    }
    for (size_t i = 0; status == IDMINT_OK && height == 0 && i < here.count; i++) {
        interval run = here.runs[i];
        for (; ranks->count > 0 && ranks->items[0] - passed < interval_length(run); ranks->count--)
            *ranks->items++ += run.first - passed;
        passed += interval_length(run);
    }
    free(here.words);
    return status;
}

idmint_status set_select(session *current, const page_set *set, index_list ranks)
{
    return select_in_node(current, root_of(set), set->height, (interval){0, UINT64_MAX}, 0, &ranks);
}
