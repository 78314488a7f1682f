#include "undo/present.h"

#include <sys/mman.h>

#include "base/cleanup.h"
#include "base/log.h"
#include "undo/attributes.h"
#include "undo/content.h"

/* Reading more than this of each file would hold up the end of a run. */
#define CHECKSUM_SIZE_MAX (64 << 20)

static int find_folder(const char *path, size_t length)
{
	cleanup_fd int root = open("/", O_PATH | O_CLOEXEC);
	cleanup_free char *folder = must(strndup(path, length));

	return file_find_plain(root, folder);
}

struct present present_at(char *path)
{
	const char *slash = strrchr(path, '/');
	struct present present = {
		.path = path,
		.name = slash[1] ? slash + 1 : ".",
		.folder = find_folder(path, slash - path),
		.fd = -EBADF,
	};

	present_refresh(&present);
	return present;
}

struct present present_of(const struct node *node)
{
	return present_at(node_path(node));
}

int present_refresh(struct present *present)
{
	struct statx status = { 0 };

	close_fd(&present->fd);
	present->fd = present->folder < 0
			      ? present->folder
			      : file_find(present->folder, present->name, O_NOFOLLOW, 0);

	int error = present->fd < 0 ? present->fd : file_status(present->fd, "", &status);
	present->facts = facts_of(&status);
	present->changed = moment_of(status.stx_ctime);
	return error;
}

void present_close(struct present *present)
{
	free(present->path);
	close_fd(&present->folder);
	close_fd(&present->fd);
}

bool present_absent(const struct present *present)
{
	return present->fd == -ENOENT || present->fd == -ENOTDIR;
}

/*
 * Tells an edit that keeps size and time. The time of the last change would do for every file, but
 * undoing a later run moves that too.
 */
static uint64_t fingerprint(const struct present *present)
{
	uint64_t sum = present->facts.size <= CHECKSUM_SIZE_MAX ? content_checksum(present->fd) : 0;

	return sum ?: (uint64_t)present->changed.seconds << 32 | present->changed.nanoseconds;
}

static bool has_copy(const struct history *history, const struct older *file)
{
	return file->packed || !faccessat(history->folder, file->copy_name, F_OK, AT_EACCESS);
}

struct note present_note_left(const struct history *history, const struct node *node,
			      const struct present *present)
{
	struct note left = { NOTE_LEFT, present->facts, .path = present->path };

	if (S_ISREG(left.facts.mode) && (node->made || has_copy(history, node->origin->file)))
		left.facts.fingerprint = fingerprint(present);
	return left;
}

bool present_edited(const struct history *history, const struct node *node,
		    const struct present *present)
{
	mode_t mode = present->facts.mode;

	if (!history->ended)
		return false;
	if (!node->left)
		return !S_ISDIR(mode) && moment_after(present->changed, history->end);
	if (S_ISDIR(mode))
		return !S_ISDIR(node->left->mode);
	return !facts_alike(node->left, &present->facts) ||
	       (node->left->fingerprint && node->left->fingerprint != fingerprint(present));
}

static int open_kept(const struct history *history, const char *name)
{
	cleanup_fd int kept = file_find(history->folder, name, O_NOFOLLOW, 0);
	if (kept < 0)
		return kept;

	/* A link has the file's own mode still, and the rest were made under the run's umask. */
	int fd = file_reopen(kept, O_RDONLY);
	return fd == -EACCES && !chmod(fd_link(kept), 0600) ? file_reopen(kept, O_RDONLY) : fd;
}

/* Never fails with -ENOENT, which would say that the file needed no copy. */
static int unpack(const struct history *history, const struct packed *packed)
{
	cleanup_fd int pack = open_kept(history, PACK_NAME);
	char content[PACKED_BYTES_MAX];

	if (pack < 0 && pack != -ENOENT)
		return pack;
	if (packed->size > sizeof(content) ||
	    pread(pack, content, packed->size, (off_t)packed->offset) != packed->size ||
	    packed_checksum(packed, content) != packed->checksum)
		return -EBADMSG;

	cleanup_fd int copy = or_errno(memfd_create("copy", MFD_CLOEXEC));
	if (copy < 0)
		return copy;

	int error =
		file_write_all(copy, content, packed->size) ?: or_errno(lseek(copy, 0, SEEK_SET));
	return error ?: take_fd(copy);
}

int history_open_copy(const struct history *history, const struct older *file)
{
	return file->packed ? unpack(history, file->packed) : open_kept(history, file->copy_name);
}

bool present_same_content(const struct history *history, const struct older *file,
			  const struct present *present)
{
	mode_t mode = present->facts.mode;

	if ((mode ^ file->facts.mode) & S_IFMT)
		return false;
	if (S_ISLNK(mode))
		return attributes_extra_same(present->fd, file);
	if (!S_ISREG(mode) || file->lost)
		return !file->lost;

	cleanup_fd int copy = history_open_copy(history, file);
	if (copy < 0)
		return copy == -ENOENT && present->facts.inode == file->facts.inode &&
		       present->facts.size == file->facts.size;

	cleanup_fd int fd = file_reopen(present->fd, O_RDONLY);
	return content_compare(fd, copy) == CONTENT_SAME;
}

bool present_as_before(const struct history *history, const struct older *file,
		       const struct present *present)
{
	return facts_alike(&file->facts, &present->facts) &&
	       attributes_extra_same(present->fd, file) &&
	       present_same_content(history, file, present);
}
