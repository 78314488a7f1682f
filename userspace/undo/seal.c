#include "undo/seal.h"

#include <signal.h>
#include <sys/file.h>
#include <sys/pidfd.h>
#include <time.h>

#include "base/process.h"
#include "undo/load.h"
#include "undo/present.h"

#define TICK_WAIT_US 500

/* Files are stamped from a coarse clock. After this, a new edit has a later stamp than any so far.
 */
static void outwait(struct moment moment)
{
	for (int tries = 0; tries < 40; tries++) {
		if (moment_after(moment_now(CLOCK_REALTIME_COARSE), moment))
			return;
		usleep(TICK_WAIT_US);
	}
}

static int seal(struct history *history, uint64_t kept_bytes)
{
	struct note end = { NOTE_END, .facts.modified = moment_now(CLOCK_REALTIME), .path = "/" };
	struct moment newest = { 0 };
	int error = 0;

	for (const struct node *node = &history->root; node && !error; node = node_next(node)) {
		if (!node->made && !node->origin)
			continue;

		cleanup_present struct present present = present_of(node);
		struct note left = present_note_left(history, node, &present);

		if (present.fd >= 0 || present_absent(&present))
			error = history_note(history, &left);
		if (moment_after(present.changed, newest))
			newest = present.changed;
	}
	outwait(newest);
	error = journal_set_kept_bytes(&history->journal, kept_bytes) ?: error;
	return error ?: history_note(history, &end);
}

int undo_seal(struct undo_store *store)
{
	return seal(&store->history, store->copied_bytes + store->linked_bytes);
}

static int bear_witness(const struct undo_store *store, const struct user *user, int monitor,
			int run)
{
	int fds[] = { monitor, run, store->history.folder, store->history.journal.fd };
	struct history history = HISTORY_EMPTY;
	uint64_t kept_bytes = 0;
	struct statx status;

	process_detach(WITNESS_NAME, fds, ARRAY_SIZE(fds));
	if (chdir("/") || user_become(user))
		return -EPERM;
	process_await(fds[0]);
	process_await(fds[1]);

	history.folder = fds[2];
	history.journal.fd = fds[3];
	int error = history_replay(&history)
			    ?: or_errno(ftruncate(history.journal.fd, history.journal.length));
	list_for_each(file, &history.files)
		if ((*file)->packed)
			kept_bytes += (*file)->packed->size;
		else if (!file_status(history.folder, (*file)->copy_name, &status))
			kept_bytes += status.stx_blocks * 512;
	return error || history.ended ? error : seal(&history, kept_bytes);
}

int witness_start(const struct undo_store *store, const struct user *user, int run)
{
	cleanup_fd int monitor = pidfd_open(getpid(), 0);
	pid_t pid = monitor < 0 ? -1 : fork();

	if (!pid)
		_exit(bear_witness(store, user, monitor, run) != 0);

	int witness = pid < 0 ? -errno : or_errno(pidfd_open(pid, 0));
	return witness < 0 ? log_errno(witness, "cannot start the journal's witness") : witness;
}

void witness_dismiss(int witness, const struct undo_store *store)
{
	if (witness < 0)
		return;
	pidfd_send_signal(witness, SIGKILL, NULL, 0);
	/* It shares the lock, and would keep that until it is gone. */
	flock(store->history.journal.fd, LOCK_UN);
	close(witness);
}
