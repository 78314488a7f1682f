#include "undo/history.h"

#include <stddef.h>

#include "base/cleanup.h"

#define INODE_KEY_SIZE offsetof(struct facts, size)

static void attach(struct node *node, struct node *parent, char *name)
{
	free(node->name);
	node->name = name;
	node->parent = parent;
	HASH_ADD_KEYPTR(hh, parent->children, name, strlen(name), node);
}

static void detach(struct node *node)
{
	/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a table that holds it exists */
	HASH_DELETE(hh, node->parent->children, node);
}

static struct node *descend(struct history *history, const char *path, bool add)
{
	struct node *node = &history->root;

	while (node && *path && *++path) {
		size_t length = strcspn(path, "/");
		struct node *child;

		HASH_FIND(hh, node->children, path, length, child);
		if (!child && add)
			attach(child = allocate(struct node), node, must(strndup(path, length)));
		node = child;
		path += length;
	}
	return node;
}

struct node *history_node(struct history *history, const char *path)
{
	return descend(history, path, false);
}

static void part_from_origin(struct node *node)
{
	if (node->origin)
		take_pointer(node->origin)->now = NULL;
}

/* Forgets what is at the name, and all below it. The run decides the depth, so no recursion. */
static void empty(struct node *top)
{
	for (struct node *node = top;;) {
		while (node->children)
			node = node->children;
		part_from_origin(node);
		free(take_pointer(node->left));
		if (node == top)
			break;

		struct node *parent = node->parent;
		detach(node);
		free(node->name);
		free(node);
		node = parent;
	}
	top->made = false;
	top->linked = NULL;
}

static void drop(struct node *node)
{
	if (!node || !node->parent)
		return;
	empty(node);
	detach(node);
	free(node->name);
	free(node);
}

struct origin *history_origin(const struct history *history, const char *path)
{
	struct origin *origin;

	HASH_FIND_STR(history->origin_by_path, path, origin);
	return origin;
}

struct older *history_older(const struct history *history, const struct facts *facts)
{
	struct older *file;

	HASH_FIND(hh, history->older_by_inode, facts, INODE_KEY_SIZE, file);
	return file;
}

/* Inode numbers are reused, so a known one is the same file only while it has names to spare. */
static struct older *add_older(struct history *history, const struct note *note)
{
	struct older *file = history_older(history, &note->facts);

	if (file && !S_ISDIR(file->facts.mode) &&
	    !((file->facts.mode ^ note->facts.mode) & S_IFMT) &&
	    file->origins.count < file->facts.links)
		return file;
	if (file)
		HASH_DELETE(hh, history->older_by_inode, file);

	file = allocate(struct older);
	file->facts = note->facts;
	file->extra = must(calloc(1, note->extra_size + 1));
	file->extra_size = note->extra_size;
	if (note->extra_size)
		memcpy(file->extra, note->extra, note->extra_size);
	file->number = history->files.count;
	snprintf(file->copy_name, sizeof(file->copy_name), "%zu", file->number);
	HASH_ADD(hh, history->older_by_inode, facts, INODE_KEY_SIZE, file);
	list_add(&history->files, file);
	return file;
}

static void add_origin(struct history *history, const struct note *note)
{
	struct node *node = descend(history, note->path, true);
	if (node->origin || node->made)
		return;

	struct origin *origin = allocate(struct origin);
	*origin = (struct origin){ node_unmoved_path(node), add_older(history, note), .now = node };
	node->origin = origin;
	list_add(&origin->file->origins, origin);
	list_add(&history->origins, origin);

	/* Someone outside the run has put a file there since, and theirs is the one to restore. */
	struct origin *earlier = history_origin(history, origin->path);
	if (earlier) {
		earlier->done = true;
		HASH_DELETE(hh, history->origin_by_path, earlier);
	}
	HASH_ADD_KEYPTR(hh, history->origin_by_path, origin->path, strlen(origin->path), origin);
}

static void move(struct history *history, const char *from, const char *to, bool swap)
{
	if (path_within(from, to) || path_within(to, from))
		return;

	struct node *source = descend(history, from, true), *target = descend(history, to, true);
	struct node *source_parent = source->parent, *target_parent = target->parent;
	char *source_name = take_pointer(source->name), *target_name = take_pointer(target->name);

	detach(source);
	detach(target);
	attach(source, target_parent, target_name);
	attach(target, source_parent, source_name);
	if (!swap)
		drop(target);
}

static void claim(struct history *history, const struct note *note)
{
	struct origin *origin = history_origin(history, note->extra);
	if (!origin)
		return;

	if (!origin->now) {
		origin->now = descend(history, note->path, true);
		part_from_origin(origin->now);
		origin->now->origin = origin;
		origin->now->made = false;
	}
	origin->claimed = true;
	origin->done = note->kind == NOTE_DONE;
}

static void set_left(struct node *node, const struct facts *facts)
{
	if (!node)
		return;
	node->left = node->left ?: allocate(struct facts);
	*node->left = *facts;
}

static void set_lost(struct older *file)
{
	if (file)
		file->lost = true;
}

static void set_packed(struct history *history, const struct note *note)
{
	struct packed packed;

	if (note->extra_size != sizeof(packed))
		return;
	memcpy(&packed, note->extra, sizeof(packed));
	if (packed.file >= history->files.count)
		return;

	struct older *file = history->files.items[packed.file];
	file->packed = file->packed ?: allocate(struct packed);
	*file->packed = packed;
}

static void set_made(struct node *node)
{
	empty(node);
	node->made = node->parent;
}

void history_apply(struct history *history, const struct note *note)
{
	switch (note->kind) {
	case NOTE_UNKEPT:
		list_add(&history->unkept, text_copy(note->path));
		break;
	case NOTE_PLACE:
		list_add(&history->places, text_copy(note->path));
		break;
	case NOTE_BEFORE:
		add_origin(history, note);
		break;
	case NOTE_MADE:
		set_made(descend(history, note->path, true));
		break;
	case NOTE_GONE:
		drop(history_node(history, note->path));
		break;
	case NOTE_MOVE:
	case NOTE_SWAP:
		move(history, note->path, note->extra, note->kind == NOTE_SWAP);
		break;
	case NOTE_LOST:
		set_lost(history_older(history, &note->facts));
		break;
	case NOTE_PACKED:
		set_packed(history, note);
		break;
	case NOTE_LEFT:
		set_left(history_node(history, note->path), &note->facts);
		break;
	case NOTE_END:
		history->ended = true;
		history->end = note->facts.modified;
		break;
	default:
		claim(history, note);
	}
}

int history_note(struct history *history, const struct note *note)
{
	int error = journal_append(&history->journal, note);

	if (!error)
		history_apply(history, note);
	return error;
}

int history_settle(struct history *history, const struct note *note, int result)
{
	if (result < 0)
		(void)journal_retract(&history->journal);
	else
		history_apply(history, note);
	return result;
}

struct node *node_next(const struct node *node)
{
	if (node->children)
		return node->children;
	while (node->parent && !node->hh.next)
		node = node->parent;
	return node->hh.next;
}

/* `prefix`, then the names from below `top` down to `node`. */
static char *join_names(const char *prefix, const struct node *top, const struct node *node)
{
	size_t length = prefix[1] ? strlen(prefix) : 0;

	for (const struct node *step = node; step != top; step = step->parent)
		length += 1 + strlen(step->name);

	char *path = must(calloc(1, length + 2));
	stpcpy(path, prefix);
	for (; node != top; node = node->parent) {
		size_t size = strlen(node->name);

		length -= size;
		memcpy(path + length, node->name, size);
		path[--length] = '/';
	}
	return path;
}

char *node_path(const struct node *node)
{
	const struct node *top = node;

	while (top->parent)
		top = top->parent;
	return join_names("/", top, node);
}

char *node_unmoved_path(const struct node *node)
{
	const struct node *top = node->parent;

	while (top && !top->origin)
		top = top->parent;
	return top ? join_names(top->origin->path, top, node) : node_path(node);
}

struct origin *history_displaced(const struct history *history, const struct node *node)
{
	cleanup_free char *path = node_unmoved_path(node);
	struct origin *origin = history_origin(history, path);

	return origin && origin->now != node ? origin : NULL;
}

bool origin_in_place(const struct origin *origin)
{
	cleanup_free char *path = origin->now ? node_unmoved_path(origin->now) : NULL;

	return path && !strcmp(path, origin->path);
}

bool node_seems_unchanged(const struct node *node)
{
	return node->origin && node->left && origin_in_place(node->origin) &&
	       facts_alike(node->left, &node->origin->file->facts);
}

void history_close(struct history *history)
{
	empty(&history->root);
	HASH_CLEAR(hh, history->origin_by_path);
	HASH_CLEAR(hh, history->older_by_inode);
	list_for_each(origin, &history->origins) {
		free((*origin)->path);
		free(*origin);
	}
	list_for_each(file, &history->files) {
		free((*file)->extra);
		free((*file)->packed);
		free((*file)->survivor);
		free((*file)->origins.items);
		free(*file);
	}
	free(history->origins.items);
	free(history->files.items);
	strings_free(&history->places);
	strings_free(&history->unkept);
	free(history->journal.pending);
	close_fd(&history->journal.fd);
	close_fd(&history->pack);
	close_fd(&history->folder);
	*history = HISTORY_EMPTY;
}
