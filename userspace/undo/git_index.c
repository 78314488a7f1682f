#include "undo/git_index.h"

#include "undo/git.h"
#include "undo/git_use.h"
#include "undo/present.h"

#define HEAD_BYTES_MAX 4096

bool git_index_list(const struct change *index, int earlier, strings_t *entries)
{
	static const char *const arguments[] = { "ls-files", "--stage", "-z", NULL };
	cleanup_free char *folder = path_join(index->path, "..");

	return git_ask(folder, arguments, earlier, earlier >= 0, entries);
}

/* An entry is a mode, an id and a stage, then a tab and the path. They are sorted by path. */
static int by_entry_path(const void *path, const void *entry)
{
	return strcmp(path, strchrnul(*(char *const *)entry, '\t') + 1);
}

static const char *entry_for(const strings_t *entries, const char *path)
{
	char **entry = entries->count ? bsearch(path, entries->items, entries->count,
						sizeof(char *), by_entry_path)
				      : NULL;

	return entry ? *entry : "";
}

static bool goes_back(const struct history *history, const struct repository *repository,
		      const char *name)
{
	cleanup_free char *path =
		text_format("%.*s%s", (int)(basename(repository->path) - repository->path),
			    repository->path, name);
	const struct node *node = history_node(history, path);
	const struct origin *origin = history_origin(history, path);
	const struct change *change = node && node->change ? node->change
				      : origin		   ? origin->change
							   : NULL;

	return change && !change->conflict;
}

bool git_index_was_only_refreshed(const struct undo_store *store, const struct window *window,
				  const struct change *index)
{
	static const char *const arguments[] = { "diff-index", "--cached", "--name-only",
						 "-z",	       "HEAD",	   NULL };
	cleanup(strings_free) strings_t staged = { 0 }, now = { 0 }, before = { 0 };
	cleanup_free char *folder = path_join(index->path, "..");
	cleanup_fd int earlier = change_open_version(store, index);

	if (!index->seen.mode || !git_ask(folder, arguments, -EBADF, false, &staged))
		return false;
	if (staged.count && (!git_index_list(index, -EBADF, &now) ||
			     (earlier >= 0 && !git_index_list(index, earlier, &before))))
		return false;
	list_for_each(name, &staged)
		if (!goes_back(&window->history, index->repository, *name) &&
		    strcmp(entry_for(&now, *name), entry_for(&before, *name)) != 0)
			return false;
	return true;
}

static bool is_taken_back(const struct history *history, const char *path)
{
	const struct node *node = history_node(history, path);

	return node && node->change && node->change->wanted && !node->change->conflict;
}

bool git_head_has_moved(const struct window *window, const struct change *index)
{
	const char *folder = index->repository->path;
	cleanup_present struct present head = present_at(path_join(index->path, "../HEAD"));
	cleanup_free char *text = NULL, *branch = NULL, *packed = path_join(folder, "packed-refs");

	if (file_load(head.fd, HEAD_BYTES_MAX, &text) > 0 && text_starts_with(text, "ref: "))
		branch = path_join(folder, text_trim(text + strlen("ref: ")));
	/* The run came to the index first, and to the branch only after someone else had. */
	if (branch && git_was_written_first(window, branch) &&
	    !git_was_written_first(window, index->path))
		return true;
	if (is_taken_back(&window->history, head.path) ||
	    (branch && is_taken_back(&window->history, branch)))
		return false;
	return git_is_foreign(window, head.path) ||
	       (branch && git_is_foreign(window, access(branch, F_OK) ? packed : branch));
}
