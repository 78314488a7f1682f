#include "undo/repository.h"

#include <fnmatch.h>
#include <fts.h>
#include <sys/mman.h>

#include "undo/compare.h"
#include "undo/git.h"

#define HELD_CHANGED "git was used in it from outside the run"
#define HELD_PARTLY "a part of its state cannot be undone"
#define HELD_PRUNED "objects of its earlier state have been pruned since"

#define matches(name, ...) matches_any(name, (const char *const[]){ __VA_ARGS__, NULL })

static bool matches_any(const char *name, const char *const patterns[])
{
	while (*patterns && fnmatch(*patterns, name, 0))
		patterns++;
	return *patterns;
}

const char *repository_name_of(const struct change *change)
{
	return path_relative(change->path, change->repository->path);
}

bool repository_name_is_reference(const char *name)
{
	return matches(name, "HEAD", "refs/*", "packed-refs", "worktrees/*/HEAD",
		       "worktrees/*/refs/*") &&
	       !matches(name, "*.lock", "*/logs/*");
}

static bool is_index(const char *name)
{
	return matches(name, "index", "worktrees/*/index");
}

static enum repository_part part_of(const struct repository *repository,
				    const struct change *change)
{
	const char *name = repository_name_of(change);
	bool names_change = change->kind == CHANGE_CREATED || change->kind == CHANGE_DELETED;

	if (S_ISDIR(change->mode) && !names_change)
		return PART_SETTINGS;
	if (matches(name, "objects/*", "lfs/objects/*") &&
	    (S_ISDIR(change->mode) ||
	     !matches(name, "objects/info/*", "objects/pack/multi-pack-index*")))
		return PART_OBJECT;
	if (!repository->is_whole && matches(name, "hooks*", "info*", "config", "description"))
		return PART_SETTINGS;
	return PART_STATE;
}

static bool has_or_had(const struct history *history, const char *folder, const char *name)
{
	cleanup_free char *path = text_format("%s/%s", folder, name);

	return history_origin(history, path) ||
	       !faccessat(AT_FDCWD, path, F_OK, AT_SYMLINK_NOFOLLOW);
}

static struct repository *repository_at(struct changes *changes, const char *folder)
{
	/* Changes come in order, so it is nearly always the last. */
	for (size_t i = changes->repositories.count; i--;)
		if (!strcmp(changes->repositories.items[i]->path, folder))
			return changes->repositories.items[i];

	struct repository *repository = allocate(struct repository);
	repository->path = text_copy(folder);
	list_add(&changes->repositories, repository);
	return repository;
}

/* The nearest git folder at or above that one. */
static struct repository *repository_around(const struct history *history, struct changes *changes,
					    const char *folder)
{
	cleanup_free char *above = text_copy(folder);

	for (char *slash; (slash = strrchr(above, '/')); *slash = '\0')
		if (!strcmp(slash, "/.git") ||
		    (has_or_had(history, above, "HEAD") && has_or_had(history, above, "objects")))
			return repository_at(changes, above);
	return NULL;
}

static void find_repositories(const struct history *history, struct changes *changes)
{
	cleanup_free char *last_folder = NULL;
	struct repository *repository = NULL;

	list_for_each(item, &changes->list) {
		struct change *change = *item;
		cleanup_free char *folder =
			path_join(change->path, S_ISDIR(change->mode) ? "." : "..");

		if (!last_folder || strcmp(folder, last_folder) != 0)
			repository = repository_around(history, changes, folder);
		free(last_folder);
		last_folder = take_pointer(folder);
		if (!repository)
			continue;
		if (!strcmp(change->path, repository->path))
			repository->is_whole |=
				change->kind == CHANGE_CREATED || change->kind == CHANGE_DELETED;
		change->repository = repository;
		change->part = part_of(repository, change);
		list_add(&repository->changes, change);
	}
}

static void note_use(struct repository *repository, const char *path)
{
	const char *name = path_relative(path, repository->path);

	if (is_index(name))
		return;
	repository->used = true;
	repository->objects_touched |= matches(name, "objects/*");
	repository->work_done |=
		!matches(name, "objects/*", "FETCH_HEAD", "*refs/remotes/*", "config");
}

static void inspect(const struct window *window, struct repository *repository, const char *path,
		    const struct stat *status)
{
	const struct node *node = history_node(&window->history, path);
	int64_t changed = moment_nanoseconds(
		(struct moment){ status->st_ctim.tv_sec, status->st_ctim.tv_nsec });
	int64_t modified = moment_nanoseconds(
		(struct moment){ status->st_mtim.tv_sec, status->st_mtim.tv_nsec });

	if (S_ISDIR(status->st_mode)) {
		bool as_left = node && node->left && node->left->changed == changed;

		repository->objects_touched |=
			changed >= window->start && !as_left &&
			matches(path_relative(path, repository->path), "objects*");
		return;
	}

	bool is_foreign;
	if (node_is_known(node)) {
		cleanup_present struct present present = present_of(node);

		is_foreign = is_edited_outside(&window->history, node, &present);
	} else {
		/* What the undo of a later run has put back has its old time again. */
		is_foreign = (window->is_redo ? changed : modified) >= window->start;
	}
	if (!is_foreign)
		return;
	note_use(repository, path);
	/* An index may name objects that nothing else does. */
	repository->index_written |= is_index(path_relative(path, repository->path));
}

static void find_other_use(const struct window *window, struct repository *repository)
{
	FTS *walk = must(
		fts_open((char *[]){ repository->path, NULL }, FTS_PHYSICAL | FTS_NOCHDIR, NULL));

	for (const FTSENT *entry; (entry = fts_read(walk));) {
		if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR ||
		    entry->fts_info == FTS_NS)
			repository->used |= entry->fts_errno != ENOENT;
		else if (entry->fts_info != FTS_DP)
			inspect(window, repository, entry->fts_path, entry->fts_statp);
	}
	fts_close(walk);

	/* The run may have come to a file only after someone else had changed it. */
	list_for_each(item, &window->history.origins) {
		const struct origin *origin = *item;
		const struct facts *found = &origin->version->facts;

		if (S_ISDIR(found->mode) || window->is_redo ||
		    moment_nanoseconds(found->modified) < window->start ||
		    !path_within(origin->path, repository->path))
			continue;
		note_use(repository, origin->path);
		repository->index_is_later |=
			is_index(path_relative(origin->path, repository->path));
	}
}

static int open_version(const struct undo_store *store, const struct change *change)
{
	const struct copy *copy =
		change->version ? copies_find(&store->copies, change->version->copy) : NULL;

	return copy ? copies_open(&store->copies, copy) : -ENOENT;
}

static bool list_index(const struct change *index, int earlier, strings_t *entries)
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

/* Editors run `git status` all the time, and that writes the index anew. */
static bool was_only_refreshed(const struct undo_store *store, const struct window *window,
			       const struct change *index)
{
	static const char *const arguments[] = { "diff-index", "--cached", "--name-only",
						 "-z",	       "HEAD",	   NULL };
	cleanup(strings_free) strings_t staged = { 0 }, now = { 0 }, before = { 0 };
	cleanup_free char *folder = path_join(index->path, "..");
	cleanup_fd int earlier = open_version(store, index);

	if (index->repository->work_done || !index->seen.mode ||
	    !git_ask(folder, arguments, -EBADF, false, &staged))
		return false;
	if (staged.count && (!list_index(index, -EBADF, &now) ||
			     (earlier >= 0 && !list_index(index, earlier, &before))))
		return false;
	list_for_each(name, &staged)
		if (!goes_back(&window->history, index->repository, *name) &&
		    strcmp(entry_for(&now, *name), entry_for(&before, *name)) != 0)
			return false;
	return true;
}

static void keep_objects(struct repository *repository)
{
	list_for_each(change, &repository->changes)
		if ((*change)->part == PART_OBJECT && (*change)->kind == CHANGE_CREATED)
			(*change)->wanted = false;
}

static void hold(struct repository *repository, const char *why)
{
	repository->held = repository->held ?: why;
	keep_objects(repository);
	list_for_each(item, &repository->changes) {
		struct change *change = *item;

		if (change->part == PART_STATE && !change->done &&
		    change->conflict < CONFLICT_REPOSITORY)
			change->conflict = CONFLICT_REPOSITORY;
	}
}

void repository_hold(const struct change *change)
{
	bool is_needed = change->part == PART_OBJECT && change->kind != CHANGE_CREATED;

	if (change->part == PART_STATE || is_needed)
		hold(change->repository, HELD_PARTLY);
}

static void select_together(struct repository *repository)
{
	bool wanted = false;

	list_for_each(change, &repository->changes)
		wanted |= (*change)->wanted && !(*change)->hidden && (*change)->part >= PART_STATE;
	list_for_each(change, &repository->changes) {
		if (wanted && (*change)->part >= PART_STATE) {
			(*change)->wanted = true;
			(*change)->hidden = false;
		}
	}
}

static void judge(const struct undo_store *store, const struct window *window,
		  struct repository *repository)
{
	bool is_blocked = false, index_goes_back = false;

	select_together(repository);
	find_other_use(window, repository);
	list_for_each(item, &repository->changes) {
		struct change *change = *item;
		bool is_edited = change->conflict && change->conflict < CONFLICT_REPOSITORY;

		if (is_index(repository_name_of(change))) {
			if (is_edited && was_only_refreshed(store, window, change))
				change->conflict = CONFLICT_NONE;
			index_goes_back |=
				!change->conflict && !strcmp(repository_name_of(change), "index");
		}
		/* An object is named for its content, so whichever is there will do. */
		if (change->part == PART_OBJECT && is_edited)
			change->wanted = false;
		else if (change->wanted && change->conflict && change->part >= PART_STATE)
			is_blocked = true;
	}

	if ((repository->index_written && !index_goes_back) || repository->index_is_later)
		repository->used = true;
	if (is_blocked || (repository->is_whole && repository->used))
		hold(repository, HELD_CHANGED);
	else if (repository->used)
		keep_objects(repository);
}

void repositories_judge(const struct undo_store *store, const struct window *window,
			struct changes *changes)
{
	find_repositories(&window->history, changes);
	list_for_each(repository, &changes->repositories)
		judge(store, window, *repository);
}

void repository_free(struct repository *repository)
{
	free(repository->path);
	free(repository->changes.items);
	free(repository);
}

/* Writes the ids with which the line begins, or which follow the mode of an index entry. */
static void write_ids(FILE *ids, const char *line)
{
	line += *line == '^';
	for (int word = 0; word < 2; word++) {
		size_t length = strspn(line, "0123456789abcdef");

		if ((length == 40 || length == 64) && strspn(line, "0") < length)
			fprintf(ids, "%.*s\n", (int)length, line);
		if (line[length] != ' ')
			return;
		line += length + 1;
	}
}

static void write_needed_ids(const struct undo_store *store, const struct change *change, FILE *ids)
{
	const char *name = repository_name_of(change);
	cleanup(strings_free) strings_t entries = { 0 };
	cleanup_fd int fd = open_version(store, change);
	cleanup_free char *text = NULL;

	if (fd >= 0 && is_index(name))
		list_index(change, fd, &entries);
	/* A submodule's commit lies in its own repository. */
	list_for_each(entry, &entries)
		if (!text_starts_with(*entry, "160000"))
			write_ids(ids, *entry);

	if (fd < 0 || !(repository_name_is_reference(name) || matches(name, "*logs/*")) ||
	    file_read_all(fd, SIZE_MAX, &text) < 0)
		return;
	for (char *rest = text, *line; (line = strsep(&rest, "\n"));)
		write_ids(ids, line);
}

static bool has_objects(const struct repository *repository, int ids, bool beyond_references)
{
	const char *const arguments[] = {
		"rev-list", "--objects",
		"--quiet",  "--missing=allow-promisor",
		"--stdin",  beyond_references ? "--not" : NULL,
		"--all",    NULL,
	};

	return !lseek(ids, 0, SEEK_SET) && git_ask(repository->path, arguments, ids, false, NULL);
}

void repository_check_objects(const struct undo_store *store, struct repository *repository)
{
	static const char *const is_repository[] = { "rev-parse", NULL };

	if (repository->held || !repository->objects_touched ||
	    !git_ask(repository->path, is_repository, -EBADF, false, NULL))
		return;

	cleanup_file FILE *ids = must(fdopen(memfd_create("ids", MFD_CLOEXEC), "w"));
	list_for_each(change, &repository->changes)
		if ((*change)->wanted && (*change)->part == PART_STATE && (*change)->needs_copy)
			write_needed_ids(store, *change, ids);
	if (fflush(ids) || !ftell(ids))
		return;
	/* The first way is quick, and fails as well if the run has broken a reference. */
	if (!has_objects(repository, fileno(ids), true) &&
	    !has_objects(repository, fileno(ids), false))
		hold(repository, HELD_PRUNED);
}
