#include "undo/changes.h"

#include "base/cleanup.h"
#include "undo/present.h"

bool paths_cover(const strings_t *paths, const char *path)
{
	list_for_each(folder, paths)
		if (path_within(path, *folder))
			return true;
	return !paths->count;
}

/* The older file that the node is, or that the run replaced with it. */
static struct origin *predecessor(const struct history *history, const struct node *node,
				  mode_t mode)
{
	struct origin *origin = node->origin ?: history_displaced(history, node);

	if (node->origin || !origin)
		return origin;
	return origin->now || (origin->file->facts.mode ^ mode) & S_IFMT ? NULL : origin;
}

static void add_present(const struct history *history, const struct node *node,
			const strings_t *paths, changes_t *changes)
{
	cleanup_present struct present present = present_of(node);
	if (present.fd < 0)
		return;

	struct origin *origin = predecessor(history, node, present.facts.mode);
	struct change change = { CHANGE_CREATED, NULL, origin, present.facts.mode,
				 present_edited(history, node, &present) };

	if (origin)
		origin->listed = true;
	if (!paths_cover(paths, present.path) && !(origin && paths_cover(paths, origin->path)))
		return;

	if (!origin)
		change.kind = CHANGE_CREATED;
	else if (node->origin && !origin->done && !origin_in_place(origin))
		change.kind = CHANGE_MOVED;
	else if (origin->done || present_as_before(history, origin->file, &present) ||
		 (change.edited && node_seems_unchanged(node)))
		return;
	else if (present_same_content(history, origin->file, &present))
		change.kind = CHANGE_ATTRIBUTES;
	else
		change.kind = CHANGE_MODIFIED;

	change.path = text_copy(present.path);
	list_add(changes, change);
}

static void add_deleted(struct history *history, const struct origin *origin, changes_t *changes)
{
	cleanup_present struct present present =
		origin->now ? present_of(origin->now) : present_at(text_copy(origin->path));
	bool edited = origin->now && present_edited(history, origin->now, &present);
	const struct node *node = history_node(history, present.path);
	bool foreign = present.fd >= 0 && !(node && (node->made || node->origin));

	if ((edited && node_seems_unchanged(origin->now)) ||
	    (foreign && present_as_before(history, origin->file, &present)))
		return;
	list_add(changes, (struct change){ CHANGE_DELETED, text_copy(origin->path), origin,
					   origin->file->facts.mode, edited || foreign });
}

static int by_path(const void *one, const void *other)
{
	const struct change *a = one, *b = other;

	return strcmp(a->path, b->path) ?: (int)b->kind - (int)a->kind;
}

changes_t changes_list(struct history *history, const strings_t *paths)
{
	changes_t changes = { 0 };

	for (const struct node *node = &history->root; (node = node_next(node));)
		if (node->made || node->origin)
			add_present(history, node, paths, &changes);

	list_for_each(item, &history->origins) {
		struct origin *origin = *item;

		if (!take(origin->listed, false) && !origin->done &&
		    paths_cover(paths, origin->path))
			add_deleted(history, origin, &changes);
	}
	if (changes.count)
		qsort(changes.items, changes.count, sizeof(*changes.items), by_path);
	return changes;
}

void changes_free(changes_t *changes)
{
	list_for_each(change, changes)
		free(change->path);
	free(changes->items);
}

bool change_of_content(const struct history *history, const struct node *node)
{
	cleanup_present struct present present = present_of(node);
	const struct origin *origin = predecessor(history, node, present.facts.mode);

	return !origin || (node->origin && !origin_in_place(origin)) ||
	       !present_same_content(history, origin->file, &present);
}
