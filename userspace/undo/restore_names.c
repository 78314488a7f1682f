/* Gives older files their names back, and removes the names that the run made. */
#include "base/log.h"
#include "undo/changes.h"
#include "undo/content.h"
#include "undo/present.h"
#include "undo/restore_steps.h"

/* An interrupted undo may have left a file with another mode, or with part of its content. */
static bool half_restored(const struct restore *restore, const struct origin *origin,
			  const struct present *present)
{
	const struct facts *left = origin->now->left;
	struct facts facts = present->facts;

	if (present->fd < 0 || (left && (facts.mode = left->mode) && facts_alike(left, &facts)))
		return true;
	if (!S_ISREG(present->facts.mode))
		return present_same_content(restore->history, origin->file, present);

	cleanup_fd int copy = history_open_copy(restore->history, origin->file);
	cleanup_fd int fd = file_reopen(present->fd, O_RDONLY);
	return copy < 0 || content_compare(fd, copy) != CONTENT_DIFFERENT;
}

static bool edited(const struct restore *restore, const struct node *node,
		   const struct present *present)
{
	const struct origin *origin = node->origin;

	/* A name that the run gave an older file changes when that file is restored. */
	const struct older *file =
		origin ? origin->file : history_older(restore->history, &present->facts);

	if (restore->force || !present_edited(restore->history, node, present))
		return false;
	if (origin && origin->claimed && !origin->done && half_restored(restore, origin, present))
		return false;
	return !file || !present_as_before(restore->history, file, present);
}

static int remove_present(struct restore *restore, struct present *present)
{
	int flags = S_ISDIR(present->facts.mode) ? AT_REMOVEDIR : 0;

	if (present->fd < 0 && !present_absent(present))
		return present->fd;
	if (present->fd >= 0 && unlinkat(present->folder, present->name, flags))
		return -errno;
	present_refresh(present);
	return restore_note(restore, NOTE_GONE, present->path, "");
}

static int move(struct restore *restore, const struct present *from, struct present *to)
{
	struct note move = note_of_paths(NOTE_MOVE, from->path, to->path);

	move.facts = from->facts;
	int error = to->folder < 0 ? to->folder : journal_append(&restore->history->journal, &move);
	if (error)
		return error;

	/* Not every file system knows the flag. The target was just seen to be free. */
	error = or_errno(
		renameat2(from->folder, from->name, to->folder, to->name, RENAME_NOREPLACE));
	if (error == -EINVAL)
		error = or_errno(renameat(from->folder, from->name, to->folder, to->name));
	return history_settle(restore->history, &move, error) ?: present_refresh(to);
}

bool restore_covers(const struct restore *restore, const struct node *node)
{
	cleanup_free char *path = node_path(node);
	cleanup_free char *unmoved = node_unmoved_path(node);

	return paths_cover(restore->paths, path) || paths_cover(restore->paths, unmoved);
}

strings_t restore_made_within(const struct restore *restore, const struct node *top)
{
	cleanup_free char *folder = node_path(top);
	strings_t paths = { 0 };

	for (const struct node *node = top; node; node = node_next(node)) {
		cleanup_free char *path = node_path(node);

		if (!path_within(path, folder))
			break;
		if (node->made && restore_covers(restore, node))
			list_add(&paths, take_pointer(path));
	}
	return paths;
}

/* Leaves what replaced a file that could not be brought back; that one has been reported. */
static int remove_made(struct restore *restore, const char *path, bool making_way)
{
	const struct node *node = history_node(restore->history, path);
	cleanup_present struct present present = present_at(text_copy(path));

	if (!node || (!making_way && history_displaced(restore->history, node)))
		return 0;
	if (present.fd >= 0 && edited(restore, node, &present))
		return EDITED;

	bool existed = present.fd >= 0;
	int error = remove_present(restore, &present);
	restore->removed += existed && !error;
	return error;
}

void restore_remove_made(struct restore *restore, const struct node *top, bool making_way)
{
	cleanup(strings_free) strings_t paths = restore_made_within(restore, top);

	for (size_t i = paths.count; i--;) {
		int problem = remove_made(restore, paths.items[i], making_way);

		if (problem && !making_way)
			restore_report(restore, paths.items[i], problem);
		restore_step(restore);
	}
}

static bool holds_older(const struct node *top)
{
	for (const struct node *child = top->children; child; child = child->hh.next)
		if (holds_older(child))
			return true;
	return top->origin;
}

/* What has to leave later, or holds something that does, waits under another name. */
static int move_aside(struct restore *restore, struct present *present)
{
	cleanup_present struct present aside = present_at(
		text_format("%.*s.driftgate-undo-%lld", (int)(present->name - present->path),
			    present->path, (long long)restore->history->journal.length));

	int error = move(restore, present, &aside);
	present_refresh(present);
	return error;
}

static int make_way(struct restore *restore, struct present *target)
{
	const struct node *node = history_node(restore->history, target->path);

	if (target->fd < 0)
		return node ? remove_present(restore, target) : 0;
	if (!node || (!node->made && !node->origin))
		return restore->force ? remove_present(restore, target) : IN_THE_WAY;
	if (edited(restore, node, target))
		return node->made && !S_ISDIR(target->facts.mode) ? EDITED : IN_THE_WAY;
	if (holds_older(node))
		return move_aside(restore, target);
	if (!node->children)
		return remove_present(restore, target);

	restore_remove_made(restore, node, true);
	present_refresh(target);
	return target->fd < 0 ? 0 : IN_THE_WAY;
}

/* Another name of the same file, if one is left that nobody has edited. */
static char *other_name(const struct restore *restore, const struct origin *origin)
{
	list_for_each(sibling, &origin->file->origins) {
		if (*sibling == origin || !(*sibling)->now)
			continue;

		cleanup_present struct present present = present_of((*sibling)->now);
		if (present.fd >= 0 && !edited(restore, (*sibling)->now, &present))
			return text_copy(present.path);
	}
	return origin->file->survivor ? text_copy(origin->file->survivor) : NULL;
}

static int create(const struct restore *restore, const struct origin *origin,
		  const struct present *target)
{
	mode_t type = origin->file->facts.mode & S_IFMT;

	if (type == S_IFDIR)
		return or_errno(mkdirat(target->folder, target->name, 0700));

	char *other = other_name(restore, origin);
	if (other) {
		cleanup_present struct present source = present_at(other);

		if (!linkat(source.folder, source.name, target->folder, target->name, 0))
			return 0;
	}
	if (type == S_IFLNK)
		return or_errno(symlinkat(origin->file->extra, target->folder, target->name));
	return or_errno(mknodat(target->folder, target->name, type | 0600, 0));
}

static int recreate(struct restore *restore, struct origin *origin, struct present *target)
{
	const struct node *node = history_node(restore->history, target->path);
	bool older_there = node && node->origin;
	bool serves = origin_is_folder(origin)
			      ? S_ISDIR(target->facts.mode)
			      : !node && target->fd >= 0 &&
					present_as_before(restore->history, origin->file, target);

	if (serves && !older_there)
		return restore_note(restore, NOTE_CLAIM, target->path, origin->path);
	if (S_ISREG(origin->file->facts.mode)) {
		/* Before anything makes way for a file that could not be filled. */
		cleanup_fd int copy = history_open_copy(restore->history, origin->file);
		if (copy < 0)
			return copy == -ENOENT ? NO_COPY : copy;
	}
	if (target->folder < 0)
		return target->folder;

	int problem = make_way(restore, target);
	if (!problem)
		problem = restore_note(restore, NOTE_CLAIM, target->path, origin->path);
	if (!problem)
		problem = create(restore, origin, target);
	return problem ?: present_refresh(target);
}

/* In the folder that held it, wherever that folder is now. */
static char *target_path(struct restore *restore, const struct origin *origin)
{
	const char *slash = strrchr(origin->path, '/');
	cleanup_free char *above = must(strndup(origin->path, slash - origin->path));
	struct origin *parent = history_origin(restore->history, above);

	if (parent && !parent->now && origin_is_folder(parent))
		restore_name(restore, parent);
	if (!parent || !parent->now)
		return text_copy(origin->path);

	cleanup_free char *folder = node_path(parent->now);
	return text_format("%s%s", folder[1] ? folder : "", slash);
}

int restore_name(struct restore *restore, struct origin *origin)
{
	if (origin->now) {
		cleanup_present struct present present = present_of(origin->now);

		if (present.fd < 0 && !present_absent(&present))
			return present.fd;
		if (edited(restore, origin->now, &present))
			return EDITED;
		if (present.fd >= 0 && (present.facts.mode ^ origin->file->facts.mode) & S_IFMT)
			return IN_THE_WAY;

		int error = present.fd < 0 ? remove_present(restore, &present) : 0;
		if (error || origin_in_place(origin))
			return error;
	}

	cleanup_present struct present target = present_at(target_path(restore, origin));
	int problem = origin->now ? make_way(restore, &target) : recreate(restore, origin, &target);
	if (problem || origin_in_place(origin))
		return problem;
	if (!origin->now)
		return -ENOENT;

	/* Looked up again, since it may have been inside what was in its way. */
	cleanup_present struct present source = present_of(origin->now);
	return strcmp(source.path, target.path) ? move(restore, &source, &target) : 0;
}
