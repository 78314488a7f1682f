/*
 * Turns the pattern forest into the kernel's table, by the subset construction.
 *
 * A pattern that ends in "all below" is alive in every state, so it is left out of the sets: a flag
 * says when such patterns can advance.
 */
#include <string.h>
#include <sys/param.h>

/* Keys are a few words long, too short for the default hash to pay off. */
#define HASH_FUNCTION(key, size, hash) ((hash) = hash_words(key, (size) / sizeof(__u32)))
#include <uthash.h>

#include "base/cleanup.h"
#include "policy/pattern.h"

/* Bounds the work that a hostile set of wildcards can cause. */
#define SET_ITEMS_MAX (4 << 20)

struct key {
	__u16 matched;	   /* the best rule that the last byte has matched for good */
	__u16 after_slash; /* or at the start */
	__u32 nodes[];	   /* sorted */
};

struct subset {
	UT_hash_handle hh;
	__u32 index;
	__u32 count;
	struct key key;
};

struct builder {
	const struct pattern_node *nodes;
	struct automaton *automaton;
	LIST(__u32) folders; /* the leaves that mean "all below" */
	struct subset *by_key;
	LIST(struct subset *) subsets;
	size_t items;
	struct key *draft;
	__u32 draft_count;
	/* Chains of the live nodes: one for each byte, and one for the rest. */
	__u32 waiting[TOKEN_ONE + 1];
	__u32 *also;
};

static unsigned int hash_words(const void *key, size_t count)
{
	const struct key *words = key;
	__u64 hash = words->matched << 1 | words->after_slash;

	for (size_t i = 0; i + 1 < count; i++)
		hash = hash * 65599 + words->nodes[i];
	return hash * 0x9e3779b97f4a7c15 >> 32;
}

static bool is_folder(const struct pattern_node *node)
{
	return node->leaf && node->token == TOKEN_BELOW;
}

static void draft_begin(struct builder *builder, bool after_slash)
{
	builder->draft->matched = 0;
	builder->draft->after_slash = after_slash;
	builder->draft_count = 0;
}

static void draft_insert(struct builder *builder, __u32 node)
{
	__u32 *nodes = builder->draft->nodes, at = builder->draft_count;

	while (at && nodes[at - 1] > node)
		at--;
	if (at && nodes[at - 1] == node)
		return;
	if (at < builder->draft_count)
		memmove(nodes + at + 1, nodes + at, (builder->draft_count - at) * sizeof(*nodes));
	builder->draft_count++;
	nodes[at] = node;
}

/* Adds a node, and those behind it that an empty wildcard lets through. */
static void draft_enter(struct builder *builder, __u32 index)
{
	for (;; index = builder->nodes[index].parent) {
		const struct pattern_node *node = &builder->nodes[index];

		if (node->token != TOKEN_ANYWHERE)
			draft_insert(builder, index);
		else if (node->rule > builder->draft->matched)
			builder->draft->matched = node->rule;
		if (node->token != TOKEN_NAME && node->token != TOKEN_BELOW)
			return;
	}
}

/* The index of the drafted state, which is new or known. */
static __u32 draft_finish(struct builder *builder)
{
	struct key *draft = builder->draft;
	struct subset *subset;
	__u32 count = builder->draft_count;
	size_t size = sizeof(*draft) + count * sizeof(draft->nodes[0]);
	HASH_FIND(hh, builder->by_key, draft, size, subset);
	if (subset)
		return subset->index;

	subset = must(malloc(sizeof(*subset) + size));
	subset->index = builder->subsets.count;
	subset->count = count;
	memcpy(&subset->key, draft, size);
	HASH_ADD_KEYPTR(hh, builder->by_key, &subset->key, size, subset);
	list_add(&builder->subsets, subset);
	return subset->index;
}

/* `byte` 0 stands for any byte that no live node names. */
static __u32 successor(struct builder *builder, __u16 matched, __u8 byte)
{
	bool slash = byte == '/';

	draft_begin(builder, slash);
	builder->draft->matched = matched;
	for (__u32 index = take(builder->waiting[byte], 0); index; index = builder->also[index])
		draft_enter(builder, builder->nodes[index].parent);

	for (__u32 index = builder->waiting[TOKEN_ONE]; index; index = builder->also[index]) {
		const struct pattern_node *node = &builder->nodes[index];

		if (node->token == TOKEN_ONE && !slash)
			draft_enter(builder, node->parent);
		else if (node->token == (slash ? TOKEN_BELOW : TOKEN_NAME))
			draft_enter(builder, index);
		else if (node->token == TOKEN_BELOW)
			draft_insert(builder, index);
	}
	builder->items += builder->draft_count;
	return draft_finish(builder);
}

/* Sorts the drafted nodes by the byte they wait for. Returns the rule that wins if none comes. */
static __u16 await_bytes(struct builder *builder, __u8 bytes[256])
{
	__u16 winner = builder->draft->matched;

	builder->waiting[TOKEN_ONE] = 0;
	for (__u32 i = builder->draft_count; i-- > 0;) {
		__u32 index = builder->draft->nodes[i];
		const struct pattern_node *node = &builder->nodes[index];
		__u16 token = MIN(node->token, TOKEN_ONE);

		if (node->may_begin)
			winner = MAX(winner, node->rule);
		if (token < TOKEN_ONE && token != '/' && !builder->waiting[token])
			*bytes++ = token;
		builder->also[index] = builder->waiting[token];
		builder->waiting[token] = index;
	}
	*bytes = 0;
	return winner;
}

static void fill_row(struct builder *builder, const struct subset *subset)
{
	struct automaton *automaton = builder->automaton;
	__u32 width = automaton->width;
	__u16 *row = &automaton->next[(size_t)subset->index * width];
	__u8 bytes[256];

	draft_begin(builder, false);
	if (subset->key.after_slash)
		list_for_each(folder, &builder->folders)
			draft_enter(builder, builder->nodes[*folder].parent);
	for (__u32 i = 0; i < subset->count; i++)
		draft_insert(builder, subset->key.nodes[i]);
	automaton->rows[subset->index].matched = subset->key.matched;
	automaton->rows[subset->index].winner = await_bytes(builder, bytes);

	__u16 matched = builder->draft->matched, other = successor(builder, matched, 0);
	for (__u32 column = 0; column < width; column++)
		row[column] = other;
	row[automaton->column['/']] = successor(builder, matched, '/');
	for (const __u8 *byte = bytes; *byte; byte++)
		row[automaton->column[*byte]] = successor(builder, matched, *byte);
}

static void assign_columns(const struct patterns *patterns, struct automaton *automaton)
{
	automaton->column['/'] = 1;
	automaton->width = 2;
	list_for_each(node, &patterns->nodes)
		if (node->token < TOKEN_ONE && !automaton->column[node->token])
			automaton->column[node->token] = automaton->width++;
}

static void builder_free(struct builder *builder)
{
	HASH_CLEAR(hh, builder->by_key);
	list_for_each(subset, &builder->subsets)
		free(*subset);
	free(builder->subsets.items);
	free(builder->folders.items);
	free(builder->draft);
	free(builder->also);
}

int patterns_compile(const struct patterns *patterns, struct automaton *automaton)
{
	size_t room = patterns->nodes.count * sizeof(__u32);
	cleanup(builder_free) struct builder builder = {
		.nodes = patterns->nodes.items,
		.automaton = automaton,
		.also = must(malloc(room)),
		.draft = must(malloc(sizeof(struct key) + room)),
	};

	assign_columns(patterns, automaton);
	draft_begin(&builder, true);
	for (__u32 i = 0; i < patterns->nodes.count; i++)
		if (is_folder(&builder.nodes[i]))
			list_add(&builder.folders, i);
		else if (builder.nodes[i].leaf)
			draft_enter(&builder, i);
	automaton->start = automaton_state(draft_finish(&builder), builder.draft->matched);

	for (size_t i = 0; i < builder.subsets.count; i++) {
		size_t states = builder.subsets.count;

		if (states > AUTOMATON_STATES || states * automaton->width > AUTOMATON_CELLS ||
		    builder.items > SET_ITEMS_MAX)
			return -E2BIG;
		fill_row(&builder, builder.subsets.items[i]);
	}
	automaton->states = builder.subsets.count;
	return 0;
}
