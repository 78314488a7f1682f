#include "undo/load.h"

#include <sys/file.h>

#include "base/log.h"
#include "undo/present.h"
#include "undo/prune.h"
#include "undo/store.h"

/* The witness of a run whose monitor was just killed holds the lock a little longer. */
#define LOCK_TRIES 200
#define LOCK_PAUSE_US 10000
/* With no note of the run's end: how long after its last note the run may still have written. */
#define UNWITNESSED_NS 50000000

/* A move is noted before it is made. */
static bool never_happened(const struct note *note)
{
	if (note->kind != NOTE_MOVE && note->kind != NOTE_SWAP)
		return false;

	cleanup_present struct present source = present_at(text_copy(note->path));
	return source.fd >= 0 && source.facts.inode == note->facts.inode;
}

int history_replay(struct history *history)
{
	struct journal *journal = &history->journal;
	struct journal_header header;
	cleanup_free char *bytes = NULL;
	struct note note;

	int error = journal_read_header(journal->fd, &header);
	if (error)
		return error;
	if (lseek(journal->fd, 0, SEEK_SET))
		return -errno;

	ssize_t size = file_read_all(journal->fd, SIZE_MAX, &bytes);
	if (size < (ssize_t)sizeof(header))
		return size < 0 ? (int)size : -EBADMSG;

	for (journal->length = sizeof(header);;) {
		ssize_t length = note_parse(bytes + journal->length, size - journal->length, &note);

		if (length <= 0 || (journal->length + length == size && never_happened(&note)))
			return length < 0 ? (int)length : 0;
		history_apply(history, &note);
		journal->length += length;
	}
}

static int lock(int fd)
{
	for (int tries = 0; tries < LOCK_TRIES; tries++) {
		if (!flock(fd, LOCK_EX | LOCK_NB))
			return 0;
		usleep(LOCK_PAUSE_US);
	}
	return -EBUSY;
}

static int make_appendable(struct history *history)
{
	struct note end = { NOTE_END, .path = "/" };
	struct statx status;

	int error = file_status(history->journal.fd, "", &status)
			    ?: or_errno(ftruncate(history->journal.fd, history->journal.length));
	if (error || history->ended)
		return error;

	int64_t nanoseconds = status.stx_mtime.tv_nsec + UNWITNESSED_NS;
	end.facts.modified = (struct moment){ status.stx_mtime.tv_sec + nanoseconds / 1000000000,
					      nanoseconds % 1000000000 };
	return history_note(history, &end);
}

static void pass_over_unkept(struct history *history)
{
	if (!history->unkept.count)
		return;
	list_for_each(origin, &history->origins)
		(*origin)->done |= paths_hold(&history->unkept, (*origin)->path);
	for (struct node *node = &history->root; node; node = node_next(node)) {
		cleanup_free char *path = node->made ? node_path(node) : NULL;

		node->made = path && !paths_hold(&history->unkept, path);
	}
}

int history_open(struct history *history, const char *run_dir, const char *run,
		 enum history_use use)
{
	cleanup_free char *path = text_format("%s/" UNDO_FOLDER, run_dir);
	bool undoing = use == HISTORY_TO_UNDO;

	history->folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (history->folder < 0)
		return log_errno(-errno, "cannot open %s", path);

	history->journal.fd = or_errno(
		openat(history->folder, JOURNAL_NAME, (undoing ? O_RDWR : O_RDONLY) | O_CLOEXEC));
	if (history->journal.fd == -ENOENT)
		return log_error(-ENOENT,
				 "the copies of run %s were pruned: they are kept for %d days, "
				 "and up to %llu GiB for all runs",
				 run, PRUNE_DAYS, PRUNE_BYTES >> 30);
	if (undoing && history->journal.fd >= 0 && lock(history->journal.fd))
		return log_error(-EBUSY, "run %s is still going, or another undo is at work on it",
				 run);

	int error = history->journal.fd < 0 ? history->journal.fd : history_replay(history);
	pass_over_unkept(history);
	if (!error && undoing)
		error = make_appendable(history);
	if (error == -EPROTONOSUPPORT)
		return log_error(error, "%s/" JOURNAL_NAME " is from another version of driftgate",
				 path);
	if (error == -EBADMSG)
		return log_error(error, "%s/" JOURNAL_NAME " is damaged at byte %lld", path,
				 (long long)history->journal.length);
	return error ? log_errno(error, "cannot use %s/" JOURNAL_NAME, path) : 0;
}
