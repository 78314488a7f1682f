#include "undo/prune.h"

#include <sys/file.h>

#include "base/cleanup.h"
#include "undo/store.h"

struct kept_run {
	char *folder;
	struct moment touched;
	uint64_t bytes;
};

static int open_journal(int runs, const char *folder)
{
	cleanup_free char *path = text_format("%s/" JOURNAL_NAME, folder);

	return openat(runs, path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
}

static void prune_run(int runs, const char *folder)
{
	cleanup_fd int journal = open_journal(runs, folder);
	if (journal < 0 || flock(journal, LOCK_EX | LOCK_NB))
		return;

	cleanup_dir DIR *copies = fdopendir(openat(runs, folder, O_DIRECTORY | O_CLOEXEC));
	if (!copies)
		return;

	/* First the journal, so that no undo starts with half of its copies. */
	unlinkat(dirfd(copies), JOURNAL_NAME, 0);
	for (const struct dirent *entry; (entry = readdir(copies));)
		unlinkat(dirfd(copies), entry->d_name, 0);
}

static int newest_first(const void *one, const void *other)
{
	const struct kept_run *a = one, *b = other;

	return moment_after(b->touched, a->touched) - moment_after(a->touched, b->touched);
}

void undo_prune(const char *runs_dir, time_t oldest, uint64_t bytes)
{
	cleanup_dir DIR *runs = opendir(runs_dir);
	LIST(struct kept_run) kept = { 0 };
	uint64_t total = 0;

	for (const struct dirent *entry; runs && (entry = readdir(runs));) {
		cleanup_free char *folder = text_format("%s/" UNDO_FOLDER, entry->d_name);
		cleanup_fd int journal = open_journal(dirfd(runs), folder);
		struct journal_header header;
		struct statx status;

		if (journal >= 0 && !journal_read_header(journal, &header) &&
		    !file_status(journal, "", &status))
			list_add(&kept, (struct kept_run){ take_pointer(folder),
							   moment_of(status.stx_mtime),
							   header.kept_bytes + status.stx_size });
	}
	if (kept.count)
		qsort(kept.items, kept.count, sizeof(*kept.items), newest_first);

	list_for_each(run, &kept) {
		if (run != kept.items &&
		    (run->touched.seconds < oldest || total + run->bytes > bytes))
			prune_run(dirfd(runs), run->folder);
		total += run->bytes;
		free(run->folder);
	}
	free(kept.items);
}
