#include "undo/ownership.h"

bool node_is_runs_own(const struct node *node)
{
	return node && node->made && !node->by_undo && !node->outside.changed;
}

bool undo_made_by_run(const struct undo_store *store, const char *path)
{
	return node_is_runs_own(history_node(&store->run, path));
}

bool undo_is_older(const struct undo_store *store, const struct undo_file *file)
{
	struct facts facts = facts_of(file->status);
	bool born_before = !facts.identity.born || facts.identity.born < store->start;

	if (!file->path)
		return born_before;
	if (!undo_made_by_run(store, file->path))
		return true;
	/* The run may have made only the name, as a link. */
	return (facts.links > 1 || (facts.identity.born && born_before)) &&
	       history_version(&store->run, &facts.identity);
}

bool undo_stood_before(const struct undo_store *store, const char *path)
{
	cleanup_free char *above = text_copy(path);

	for (char *slash; (slash = strrchr(above, '/')); *slash = '\0') {
		const struct origin *origin = history_origin(&store->run, above);
		const char *rest = path + strlen(above);

		if (origin && !*rest)
			return true;
		if (!origin || !origin->now || history_is_home(&store->run, origin))
			continue;

		cleanup_free char *top = node_path(origin->now),
				  *now = text_format("%s%s", top, rest);
		return !faccessat(AT_FDCWD, now, F_OK, AT_EACCESS) || errno != ENOENT;
	}
	return false;
}

bool undo_knows(const struct undo_store *store, const char *path)
{
	return node_is_known(history_node(&store->run, path));
}

const struct version *undo_predecessor(const struct undo_store *store, const char *path)
{
	const struct origin *origin = history_origin(&store->run, path);

	return origin && origin->version->copy ? origin->version : NULL;
}
