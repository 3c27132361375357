/* A node is its entries in a row: two lengths, the weight, the key and the value. In a branch, the
 * value is a child's page, and the key is one that parts that child from the one before. */
#include "store/ledger/scope_tree.h"

#include "base/array.h"
#include "base/error.h"
#include "base/minmax.h"

#include <string.h>

enum { AT_KEY_COUNT, AT_VALUE_COUNT, AT_WEIGHT, AT_KEY };
enum { NODE_WORDS = 768 };
/* A branch rounds weights up to a step of about this share of the pool, so that it seldom changes.
 */
enum { WEIGHT_STEPS = 64 };

/* Reads the entry at `*at`, and moves past it. */
static tree_entry next_entry(const uint64_t *words, size_t *at)
{
    const uint64_t *start = words + *at;
    word_span key = {start + AT_KEY, (size_t)start[AT_KEY_COUNT]};
    word_span value = {key.words + key.count, (size_t)start[AT_VALUE_COUNT]};
    *at += AT_KEY + key.count + value.count;
    return (tree_entry){key, value, start[AT_WEIGHT]};
}

static size_t common_length(word_span one, word_span other)
{
    size_t length = 0;
    while (length < one.count && length < other.count && one.words[length] == other.words[length])
        length++;
    return length;
}

static bool is_below(word_span key, word_span other)
{
    size_t same = common_length(key, other);
    return same < other.count && (same >= key.count || key.words[same] < other.words[same]);
}

static idmint_status read_node(session *current, uint64_t page, uint64_t level, uint64_t **words,
                               size_t *count)
{
    if (level >= TALLEST_TREE) {
        session_damaged(current, "the head");
        return IDMINT_DAMAGED;
    }
    idmint_status status = page_read(current, page, words, count);
    for (size_t at = 0; status == IDMINT_OK && at < *count; next_entry(*words, &at)) {
        const uint64_t *entry = *words + at;
        size_t left = *count - at;
        if (left < AT_KEY || entry[AT_KEY_COUNT] > smaller(left - AT_KEY, LONGEST_KEY) ||
            entry[AT_VALUE_COUNT] > left - AT_KEY - entry[AT_KEY_COUNT] ||
            (level > 0 && (entry[AT_VALUE_COUNT] != 1 || !entry[AT_KEY + entry[AT_KEY_COUNT]])))
            return session_damaged(current, "a page");
    }
    return status;
}

/* The place of the child that a key belongs under. The first child's own key means nothing. */
static size_t child_for(const uint64_t *words, size_t count, word_span key)
{
    size_t chosen = 0, at = 0;
    next_entry(words, &at);
    for (size_t start = at; at < count && !is_below(key, next_entry(words, &at).key); start = at)
        chosen = start;
    return chosen;
}

idmint_status tree_find(session *current, word_span key, tree_path *out)
{
    *out = (tree_path){0};
    uint64_t page = current->head.scopes.page;
    for (uint64_t level = current->head.scopes.height; page; level--) {
        uint64_t *words = NULL;
        size_t count = 0, start = 0, end = 0;
        idmint_status status = read_node(current, page, level, &words, &count);
        if (status != IDMINT_OK) {
            free(words);
            return status;
        }
        tree_entry entry = {0};
        if (level > 0) {
            start = end = child_for(words, count, key);
            entry = next_entry(words, &end);
        } else {
            while (end < count && is_below((entry = next_entry(words, &end)).key, key))
                start = end;
            if (start == end || is_below(key, entry.key))
                end = start;
            else
                out->found = entry;
        }
        out->levels[level] = (__typeof__(*out->levels)){page, words, count, start, end};
        page = level > 0 ? *entry.value.words : 0;
    }
    return IDMINT_OK;
}

void tree_path_free(tree_path *path)
{
    for (size_t level = 0; level < TALLEST_TREE; level++)
        free(path->levels[level].words);
}

idmint_status words_add(word_buffer *buffer, word_span more, idmint_error *error)
{
    if (more.count == 0)
        return IDMINT_OK;
    if (more.count > buffer->room - buffer->count) {
        size_t room = larger(2 * (buffer->count + more.count), NODE_WORDS);
        uint64_t *words = array_resize(buffer->words, room, sizeof *words);
        if (!words)
            return fail_memory(error);
        *buffer = (word_buffer){words, buffer->count, room};
    }
    memcpy(buffer->words + buffer->count, more.words, more.count * sizeof *more.words);
    buffer->count += more.count;
    return IDMINT_OK;
}

idmint_status entries_add(word_buffer *entries, const tree_entry *entry, idmint_error *error)
{
    const uint64_t start[] = {entry->key.count, entry->value.count, entry->weight};
    idmint_status status = words_add(entries, (word_span){start, AT_KEY}, error);
    if (status == IDMINT_OK)
        status = words_add(entries, entry->key, error);
    return status == IDMINT_OK ? words_add(entries, entry->value, error) : status;
}

static uint64_t bound_of(const session *current, word_span node)
{
    uint64_t heaviest = 0, step = 1;
    for (size_t at = 0; at < node.count;)
        heaviest = larger(heaviest, next_entry(node.words, &at).weight);
    while (step <= current->head.size / WEIGHT_STEPS / 2)
        step *= 2;
    return (heaviest + step - 1) & -step;
}

/* Writes entries as nodes of about equal size, and adds a link to each. The first takes `key`. */
static idmint_status write_nodes(session *current, word_span entries, uint64_t level, word_span key,
                                 word_buffer *links)
{
    size_t wanted = entries.count / ((entries.count - 1) / NODE_WORDS + 1);
    idmint_status status = IDMINT_OK;
    for (size_t start = 0, end = 0; status == IDMINT_OK && start < entries.count; start = end) {
        word_span last;
        do
            last = next_entry(entries.words, &end).key;
        while (end < entries.count && end - start < wanted);
        word_span node = {entries.words + start, end - start};
        uint64_t page = 0;
        status = page_write(current, node.words, node.count, &page);
        if (status == IDMINT_OK)
            status = entries_add(links, &(tree_entry){key, {&page, 1}, bound_of(current, node)},
                                 current->error);
        if (end < entries.count)
            key = next_entry(entries.words, &(size_t){end}).key;
        /* Short keys keep a branch wide, however long the scopes are. */
        if (level == 0)
            key.count = smaller(key.count, common_length(last, key) + 1);
    }
    return status;
}

/* Writes the entries of the top level, and as many levels above them as it takes. */
/* NOLINTNEXTLINE(misc-no-recursion): each level has fewer nodes than the one below. */
static idmint_status write_root(session *current, word_span entries, uint64_t level)
{
    page_set *tree = &current->head.scopes;
    tree->page = tree->height = 0;
    if (entries.count == 0)
        return IDMINT_OK;
    word_buffer links = {0};
    idmint_status status = write_nodes(current, entries, level, (word_span){0}, &links);
    if (status == IDMINT_OK) {
        size_t end = 0;
        tree->page = *next_entry(links.words, &end).value.words;
        tree->height = level;
        if (end < links.count)
            status = write_root(current, (word_span){links.words, links.count}, level + 1);
    }
    free(links.words);
    return status;
}

idmint_status tree_build(session *current, word_span entries)
{
    return write_root(current, entries, 0);
}

/* The path's node of a level, with other entries in place of the path's own. */
static idmint_status splice(session *current, const tree_path *path, uint64_t level,
                            const word_buffer *middle, word_buffer *out)
{
    const __typeof__(*path->levels) *node = &path->levels[level];
    out->count = 0;
    idmint_status status = words_add(out, (word_span){node->words, node->start}, current->error);
    if (status == IDMINT_OK)
        status = words_add(out, (word_span){middle->words, middle->count}, current->error);
    return status == IDMINT_OK && node->end < node->count
               ? words_add(out, (word_span){node->words + node->end, node->count - node->end},
                           current->error)
               : status;
}

static tree_entry link_to(const tree_path *path, uint64_t level)
{
    return next_entry(path->levels[level + 1].words, &(size_t){path->levels[level + 1].start});
}

/* Most draws change nothing but their leaf. Under a lock, that alone need be written. */
static bool fits_in_place(const session *current, const tree_path *path, word_span leaf)
{
    return current->ledger->backend->locks && !current->has_written_page && path->levels[0].page &&
           leaf.count > 0 && leaf.count <= larger(NODE_WORDS, path->levels[0].count) &&
           (current->head.scopes.height == 0 || bound_of(current, leaf) == link_to(path, 0).weight);
}

idmint_status tree_put(session *current, const tree_path *path, const tree_entry *entry)
{
    word_buffer middle = {0}, node = {0};
    idmint_status status = entry ? entries_add(&middle, entry, current->error) : IDMINT_OK;
    for (uint64_t level = 0; status == IDMINT_OK; level++) {
        status = splice(current, path, level, &middle, &node);
        word_span changed = {node.words, node.count};
        if (status == IDMINT_OK && level == 0 && fits_in_place(current, path, changed)) {
            status = page_overwrite(current, node.words, node.count, path->levels[0].page);
            break;
        }
        if (status == IDMINT_OK && path->levels[level].page)
            status = page_discard(current, path->levels[level].page);
        if (status == IDMINT_OK && level == current->head.scopes.height) {
            status = write_root(current, changed, level);
            break;
        }
        middle.count = 0;
        if (status == IDMINT_OK && node.count > 0)
            status = write_nodes(current, changed, level, link_to(path, level).key, &middle);
    }
    free(middle.words);
    free(node.words);
    return status;
}

typedef struct {
    word_span after;
    uint64_t least_weight;
    tree_visitor *visit;
    void *context;
    bool discards, stop;
} tree_walk;

/* NOLINTNEXTLINE(misc-no-recursion): a tree has at most TALLEST_TREE levels. */
static idmint_status walk_node(session *current, tree_walk *walk, uint64_t page, uint64_t level)
{
    uint64_t *words = NULL;
    size_t count = 0;
    idmint_status status = read_node(current, page, level, &words, &count);
    size_t at = status == IDMINT_OK && level > 0 ? child_for(words, count, walk->after) : 0;
    while (status == IDMINT_OK && !walk->stop && at < count) {
        tree_entry entry = next_entry(words, &at);
        if (entry.weight < walk->least_weight)
            continue;
        if (level > 0)
            status = walk_node(current, walk, *entry.value.words, level - 1);
        else if (is_below(walk->after, entry.key))
            status = walk->visit(current, walk->context, &entry, &walk->stop);
    }
    free(words);
    return status == IDMINT_OK && walk->discards ? page_discard(current, page) : status;
}

static idmint_status walk_tree(session *current, tree_walk walk)
{
    const page_set *tree = &current->head.scopes;
    return tree->page ? walk_node(current, &walk, tree->page, tree->height) : IDMINT_OK;
}

idmint_status tree_visit(session *current, word_span after, uint64_t least_weight,
                         tree_visitor *visit, void *context)
{
    return walk_tree(current, (tree_walk){after, least_weight, visit, context, false, false});
}

idmint_status tree_clear(session *current, tree_visitor *visit, void *context)
{
    idmint_status status =
        walk_tree(current, (tree_walk){.visit = visit, .context = context, .discards = true});
    current->head.scopes = (page_set){0};
    return status;
}
