#include "undo/store.h"

#include <sys/file.h>
#include <time.h>

#include "base/log.h"
#include "undo/attributes.h"
#include "undo/content.h"

/* Copying this much takes about as long as trying the call again would. */
#define LARGE_FILE_BYTES (256 << 10)

int undo_store_create(struct undo_store *store, const char *run_dir, const struct user *user,
		      const strings_t *places, uint64_t quota)
{
	cleanup_free char *path = text_format("%s/" UNDO_FOLDER, run_dir);
	struct history *history = &store->history;

	*store = (struct undo_store){
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.history = HISTORY_EMPTY,
		.start = moment_now(CLOCK_REALTIME_COARSE),
		.quota = quota,
	};
	if (mkdir(path, 0700) || chmod(path, 0700) ||
	    (history->folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) < 0)
		return log_errno(-errno, "cannot make %s", path);

	/* The folder becomes the user's last, so that root never works in a folder of theirs. */
	int error = journal_create(history->folder, &history->journal);
	if (!error && (flock(history->journal.fd, LOCK_EX) || fchmod(history->journal.fd, 0600) ||
		       fchown(history->journal.fd, user->uid, user->gid) ||
		       fchown(history->folder, user->uid, user->gid)))
		error = -errno;
	list_for_each(place, places)
		error = error
				?: history_note(history,
						&(struct note){ NOTE_PLACE, .path = *place });
	return error ? log_errno(error, "cannot start the journal in %s", path) : 0;
}

int undo_exempt(struct undo_store *store, const char *place)
{
	return history_note(&store->history, &(struct note){ NOTE_UNKEPT, .path = place });
}

bool undo_is_exempt(const struct undo_store *store, const char *path)
{
	return path && paths_hold(&store->history.unkept, path);
}

bool undo_made_by_run(struct undo_store *store, const char *path)
{
	const struct node *node = history_node(&store->history, path);

	return node && node->made;
}

bool undo_stood_before(struct undo_store *store, const char *path)
{
	cleanup_free char *above = text_copy(path);

	for (char *slash; (slash = strrchr(above, '/')); *slash = '\0') {
		const struct origin *origin = history_origin(&store->history, above);
		const char *rest = path + strlen(above);

		if (origin && !*rest)
			return true;
		if (!origin || !origin->now || origin_in_place(origin))
			continue;

		cleanup_free char *top = node_path(origin->now),
				  *now = text_format("%s%s", top, rest);
		return !faccessat(AT_FDCWD, now, F_OK, AT_EACCESS) || errno != ENOENT;
	}
	return false;
}

bool undo_knows(struct undo_store *store, const char *path)
{
	const struct node *node = history_node(&store->history, path);

	return node && (node->made || node->origin);
}

/* Goes by the name where there is one, since an overlay can give a changed file another inode. */
static struct older *find_older(struct undo_store *store, const struct undo_file *file)
{
	if (!file->path) {
		struct facts facts = facts_of(file->status);

		return history_older(&store->history, &facts);
	}

	const struct node *node = history_node(&store->history, file->path);
	return !node ? NULL : node->origin ? node->origin->file : node->linked;
}

bool undo_is_older(struct undo_store *store, const struct undo_file *file)
{
	const struct statx *status = file->status;

	if (file->path)
		return find_older(store, file) || !undo_made_by_run(store, file->path);
	return !(status->stx_mask & STATX_BTIME) ||
	       moment_after(store->start, moment_of(status->stx_btime));
}

int undo_keep_attributes(struct undo_store *store, const struct undo_file *file)
{
	if (!file->path)
		return find_older(store, file) || !undo_is_older(store, file) ? 0 : -ESTALE;
	if (undo_knows(store, file->path))
		return 0;

	cleanup_free char *extra = NULL;
	struct note note = { NOTE_BEFORE, facts_of(file->status), .path = file->path };

	int error = attributes_read(file->fd, note.facts.mode, &extra, &note.extra_size);
	note.extra = extra;
	return error ?: history_note(&store->history, &note);
}

static int copy_to(int folder, const char *name, int file)
{
	cleanup_fd int source = file_reopen(file, O_RDONLY);
	if (source < 0)
		return source;

	cleanup_fd int target =
		openat(folder, name, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
	return target < 0 ? -errno : content_copy(source, target);
}

static uint64_t bytes_on_disk(const struct statx *status)
{
	uint64_t allocated = status->stx_blocks * 512;

	return allocated < status->stx_size ? allocated : status->stx_size;
}

/* Fails with -EFBIG if the file has grown. */
static int pack(struct undo_store *store, struct older *older, const struct undo_file *file)
{
	struct history *history = &store->history;
	cleanup_fd int source = file_reopen(file->fd, O_RDONLY);
	cleanup_free char *content = NULL;

	ssize_t size = source < 0 ? source : file_read_all(source, PACKED_BYTES_MAX, &content);
	if (size < 0)
		return (int)size;
	if (history->pack < 0)
		history->pack = openat(history->folder, PACK_NAME,
				       O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (history->pack < 0)
		return -errno;

	struct packed packed = { older->number, store->packed_bytes, size, 0 };
	packed.checksum = packed_checksum(&packed, content);

	ssize_t written = or_errno(pwrite(history->pack, content, size, (off_t)packed.offset));
	int error = written < 0 ? (int)written
		    : written < size
			    ? -ENOSPC
			    : history_note(history, &(struct note){ NOTE_PACKED, .path = "/",
								    .extra = (char *)&packed,
								    .extra_size = sizeof(packed) });
	if (error)
		return error;
	store->packed_bytes += size;
	store->copied_bytes += size;
	older->kept = KEPT_COPY;
	return 0;
}

static int copy(struct undo_store *store, struct older *older, const struct undo_file *file)
{
	cleanup_free char *draft = text_format("draft-%d", gettid());
	uint64_t bytes = bytes_on_disk(file->status);
	bool large = bytes > LARGE_FILE_BYTES;
	int folder = store->history.folder;

	if (store->copied_bytes + bytes > store->quota)
		return -EDQUOT;

	int error = !older->kept && file->status->stx_size <= PACKED_BYTES_MAX
			    ? pack(store, older, file)
			    : -EFBIG;
	if (error != -EFBIG)
		return error;
	store->copied_bytes += bytes;

	if (large)
		pthread_mutex_unlock(&store->lock);
	error = copy_to(folder, draft, file->fd);
	if (large)
		pthread_mutex_lock(&store->lock);

	/* If another call got there first, the file may have changed under this copy. */
	bool overtaken = older->kept == KEPT_COPY;
	if (!error && !overtaken)
		error = or_errno(renameat(folder, draft, folder, older->copy_name));
	if (error || overtaken) {
		unlinkat(folder, draft, 0);
		store->copied_bytes -= bytes;
	} else {
		older->kept = KEPT_COPY;
	}
	return older->kept != KEPT_COPY ? error : large ? -ERESTART : 0;
}

/*
 * The file itself is as good as a copy when this is its last name. Nothing in the run has it open
 * for writing, or there would be a copy; opening it anew turns the link into a copy first.
 */
static bool keep_by_link(struct undo_store *store, struct older *older,
			 const struct undo_file *file)
{
	int folder = store->history.folder;
	struct statx linked;

	if (!file->path || file->status->stx_nlink != 1 ||
	    linkat(AT_FDCWD, file->path, folder, older->copy_name, 0))
		return false;
	if (file_status(folder, older->copy_name, &linked) || !file_same(&linked, file->status)) {
		unlinkat(folder, older->copy_name, 0);
		return false;
	}
	older->kept = KEPT_LINK;
	store->linked_bytes += bytes_on_disk(file->status);
	return true;
}

static int keep(struct undo_store *store, const struct undo_file *file, bool removed)
{
	int error = undo_keep_attributes(store, file);
	if (error || !S_ISREG(file->status->stx_mode))
		return error;
	if (undo_is_exempt(store, file->path) && file->status->stx_nlink == 1)
		return 0;

	struct older *older = find_older(store, file);
	if (!older || !S_ISREG(older->facts.mode) || older->kept == KEPT_COPY)
		return 0;
	return removed && keep_by_link(store, older, file) ? 0 : copy(store, older, file);
}

int undo_keep_content(struct undo_store *store, const struct undo_file *file)
{
	return keep(store, file, false);
}

int undo_keep_removed(struct undo_store *store, const struct undo_file *file)
{
	return keep(store, file, true);
}

void undo_lose(struct undo_store *store, const struct undo_file *file)
{
	struct older *older = find_older(store, file);

	if (older && !older->lost && !older->kept && S_ISREG(older->facts.mode))
		(void)history_note(&store->history,
				   &(struct note){ NOTE_LOST, older->facts, .path = "/" });
}

void undo_not_removed(struct undo_store *store, const struct undo_file *file)
{
	struct older *older = find_older(store, file);

	if (older && older->kept == KEPT_LINK &&
	    !unlinkat(store->history.folder, older->copy_name, 0)) {
		older->kept = KEPT_NOTHING;
		store->linked_bytes -= bytes_on_disk(file->status);
	}
}

void undo_linked(struct undo_store *store, const struct undo_file *file, const char *path)
{
	struct node *node = history_node(&store->history, path);

	if (node && undo_is_older(store, file))
		node->linked = find_older(store, file);
}
