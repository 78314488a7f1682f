/*
 * Older folders go back first, from the top down, then older files. Then what the run made is
 * removed, from the bottom up, and last the folders get their modes and times.
 */
#include "undo/restore.h"

#include "base/cleanup.h"
#include "base/log.h"
#include "undo/attributes.h"
#include "undo/changes.h"
#include "undo/content.h"
#include "undo/present.h"
#include "undo/restore_steps.h"
#include "undo/survivors.h"

typedef LIST(struct origin *) origins_t;

void restore_report(struct restore *restore, const char *path, int problem)
{
	static const char *const reasons[] = {
		[EDITED] = "it was changed after the run",
		[IN_THE_WAY] = "something made or changed after the run is in its place",
		[NO_COPY] = "there is no copy of it",
	};

	restore->conflicts++;
	restore->conflict(restore, path,
			  problem > 0		  ? reasons[problem]
			  : problem == -EBADMSG	  ? "its copy is damaged"
			  : problem == -ENOTEMPTY ? "it holds files that stay"
						  : strerror(-problem));
}

void restore_step(struct restore *restore)
{
	restore->steps_done++;
	restore->progress(restore);
}

bool origin_is_folder(const struct origin *origin)
{
	return S_ISDIR(origin->file->facts.mode);
}

int restore_note(struct restore *restore, enum note_kind kind, const char *path, const char *other)
{
	struct note note = note_of_paths(kind, path, other);

	return history_note(restore->history, &note);
}

/* In place, so that the file's other names get it too. */
static int restore_content(const struct history *history, const struct older *file,
			   const struct present *present)
{
	cleanup_fd int copy = history_open_copy(history, file);
	if (copy < 0)
		return copy == -ENOENT ? 0 : copy;

	if (~present->facts.mode & (S_IRUSR | S_IWUSR))
		(void)chmod(fd_link(present->fd), present->facts.mode | S_IRUSR | S_IWUSR);
	return content_restore(copy, present->fd);
}

static int restore_file(struct restore *restore, struct origin *origin)
{
	bool moves = !origin_in_place(origin);

	if (origin->file->lost)
		return NO_COPY;

	int problem = restore_name(restore, origin);
	if (problem == EDITED && origin->now && node_seems_unchanged(origin->now))
		return 0;
	if (problem || origin_is_folder(origin)) {
		restore->restored += moves && !problem;
		return problem;
	}

	cleanup_present struct present present = present_of(origin->now);
	bool differs = !present_as_before(restore->history, origin->file, &present);

	if (differs && !origin->claimed)
		problem = restore_note(restore, NOTE_CLAIM, present.path, origin->path);
	if (differs && !problem && S_ISREG(present.facts.mode))
		problem = restore_content(restore->history, origin->file, &present);
	if ((differs || moves) && !problem)
		problem = attributes_restore(present.fd, origin->file);
	restore->restored += (differs || moves) && !problem;
	return problem ?: restore_note(restore, NOTE_DONE, present.path, origin->path);
}

static bool leads_to_selection(const struct restore *restore, const char *folder)
{
	list_for_each(path, restore->paths)
		if (path_within(*path, folder))
			return true;
	return paths_cover(restore->paths, folder);
}

/* The run may have left folders that their owner cannot enter or change. */
static void open_folder(struct restore *restore, const struct node *node,
			const struct present *present)
{
	mode_t mode = present->facts.mode;

	if (S_ISDIR(mode) && ~mode & S_IRWXU && leads_to_selection(restore, present->path) &&
	    (node->made || !restore_note(restore, NOTE_CLAIM, present->path, node->origin->path)))
		(void)chmod(fd_link(present->fd), mode | S_IRWXU);
}

/* Looks at each file before undo's own work, on it or on another name of it, stamps it. */
static void prepare(struct restore *restore)
{
	struct history *history = restore->history;

	for (struct node *node = &history->root; node; node = node_next(node)) {
		if (node->origin ? node->origin->done : !node->made)
			continue;

		cleanup_present struct present present = present_of(node);
		if (!node->left && present.fd >= 0 &&
		    !moment_after(present.changed, history->end)) {
			struct note left = present_note_left(history, node, &present);

			(void)history_note(history, &left);
		}
		if (node->left && restore_covers(restore, node) &&
		    !present_edited(history, node, &present))
			node->left->fingerprint = 0;
		if (!node->left || S_ISDIR(node->left->mode))
			open_folder(restore, node, &present);
	}
}

static int finish_folder(struct restore *restore, const struct origin *origin)
{
	cleanup_present struct present present = present_of(origin->now);
	const struct facts *left = origin->now->left;
	mode_t mode = present.facts.mode, before = origin->file->facts.mode;

	if (!S_ISDIR(mode))
		return 0;
	if (!restore->force && !origin->claimed && left && mode != left->mode && mode != before)
		return left->mode == before ? 0 : EDITED;

	restore->restored += !origin->claimed && mode != before;
	int error = attributes_restore(present.fd, origin->file);
	if (error || restore->paths->count || restore->conflicts)
		return error;
	return restore_note(restore, NOTE_DONE, present.path, origin->path);
}

static bool wanted(const struct restore *restore, const struct origin *origin)
{
	return paths_cover(restore->paths, origin->path) ||
	       (origin->now && restore_covers(restore, origin->now));
}

static int folders_first(const void *one, const void *other)
{
	const struct origin *a = *(struct origin *const *)one, *b = *(struct origin *const *)other;

	return origin_is_folder(b) - origin_is_folder(a) ?: strcmp(a->path, b->path);
}

void undo_restore(struct restore *restore)
{
	struct history *history = restore->history;
	origins_t pending = { 0 }, chosen = { 0 };
	bool searched = false;

	list_for_each(origin, &history->origins)
		if (!(*origin)->done)
			list_add(&pending, *origin);
	if (pending.count)
		qsort(pending.items, pending.count, sizeof(struct origin *), folders_first);
	list_for_each(origin, &pending)
		if (wanted(restore, *origin))
			list_add(&chosen, *origin);

	strings_t made = restore_made_within(restore, &history->root);
	restore->steps = chosen.count + made.count;
	strings_free(&made);

	prepare(restore);
	list_for_each(origin, &chosen) {
		if (!origin_is_folder(*origin) && !take(searched, true))
			survivors_find(history);

		int problem = restore_file(restore, *origin);
		if (problem)
			restore_report(restore, (*origin)->path, problem);
		restore_step(restore);
	}
	restore_remove_made(restore, &history->root, false);

	for (size_t i = pending.count; i--;) {
		const struct origin *origin = pending.items[i];
		bool due = origin_is_folder(origin) && origin->now &&
			   (origin->claimed || wanted(restore, origin));
		int problem = due ? finish_folder(restore, origin) : 0;

		if (problem)
			restore_report(restore, origin->path, problem);
	}
	free(pending.items);
	free(chosen.items);
}
