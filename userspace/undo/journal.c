#include "undo/journal.h"

#include <stddef.h>
#include <string.h>
#include <sys/sysmacros.h>
#include <zlib.h>

#include "base/cleanup.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/timestamp.h"

#define MAGIC "driftgate undo\n"
#define PENDING_BYTES 4096

/* The path and the extra follow, each with a NUL. */
struct stored_note {
	uint32_t kind;
	uint32_t path_size;
	uint64_t extra_size;
	struct facts facts;
};

_Static_assert(sizeof(struct stored_note) == 96, "a change here needs a new JOURNAL_VERSION");

int journal_create(int folder, struct journal *journal)
{
	struct journal_header header = { .magic = MAGIC, .version = JOURNAL_VERSION };
	cleanup_fd int fd =
		or_errno(openat(folder, JOURNAL_NAME, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600));

	int error = fd < 0 ? fd : file_write_all(fd, &header, sizeof(header));
	if (!error)
		*journal = (struct journal){ .fd = take_fd(fd), .length = sizeof(header) };
	return error;
}

int journal_read_header(int fd, struct journal_header *header)
{
	if (pread(fd, header, sizeof(*header), 0) != sizeof(*header) ||
	    memcmp(header->magic, MAGIC, sizeof(header->magic)) != 0)
		return -EBADMSG;
	return header->version == JOURNAL_VERSION ? 0 : -EPROTONOSUPPORT;
}

int journal_set_kept_bytes(const struct journal *journal, uint64_t bytes)
{
	off_t offset = offsetof(struct journal_header, kept_bytes);

	return pwrite(journal->fd, &bytes, sizeof(bytes), offset) < 0 ? -errno : 0;
}

/* Returns its size. */
static size_t pend(struct journal *journal, const struct note *note)
{
	struct stored_note stored = { note->kind, strlen(note->path), note->extra_size,
				      note->facts };
	size_t size = sizeof(stored) + stored.path_size + stored.extra_size + 2;

	journal->pending = must(realloc(journal->pending, journal->pending_size + size));

	char *end = mempcpy(journal->pending + journal->pending_size, &stored, sizeof(stored));
	end = stpcpy(end, note->path) + 1;
	if (stored.extra_size)
		end = mempcpy(end, note->extra, stored.extra_size);
	*end = '\0';
	journal->pending_size += size;
	return size;
}

int journal_append(struct journal *journal, const struct note *note)
{
	size_t own = pend(journal, note);
	ssize_t size = (ssize_t)journal->pending_size;
	ssize_t written = or_errno(pwrite(journal->fd, journal->pending, size, journal->length));

	if (written != size) {
		journal->pending_size -= own;
		journal->last = journal->length;
		return journal_retract(journal) ?: written < 0 ? (int)written : -ENOSPC;
	}
	journal->pending_size = 0;
	journal->length += size;
	journal->last = journal->length - (off_t)own;
	return 0;
}

void journal_append_soon(struct journal *journal, const struct note *note)
{
	if (journal->pending_size < PENDING_BYTES)
		pend(journal, note);
	else
		(void)journal_append(journal, note);
}

int journal_retract(struct journal *journal)
{
	journal->length = journal->last;
	return or_errno(ftruncate(journal->fd, journal->length));
}

/* Absolute, with no empty name, "." or "..", and with no NUL inside. */
static bool is_plain_path(const char *path, size_t size)
{
	if (*path != '/' || strlen(path) != size)
		return false;
	for (const char *name = path; size > 1 && *name++;) {
		size_t length = strcspn(name, "/");

		if (length <= 2 && strspn(name, ".") == length)
			return false;
		name += length;
	}
	return true;
}

ssize_t note_parse(const char *bytes, size_t size, struct note *note)
{
	struct stored_note stored;

	if (size < sizeof(stored))
		return 0;
	memcpy(&stored, bytes, sizeof(stored));
	if (stored.kind >= NOTE_KINDS || stored.extra_size > INT32_MAX)
		return -EBADMSG;

	size_t whole = sizeof(stored) + stored.path_size + stored.extra_size + 2;
	if (whole > size)
		return 0;

	const char *path = bytes + sizeof(stored), *extra = path + stored.path_size + 1;
	bool two_paths = stored.kind == NOTE_MOVE || stored.kind == NOTE_SWAP ||
			 stored.kind == NOTE_CLAIM || stored.kind == NOTE_DONE;
	if (path[stored.path_size] || extra[stored.extra_size] ||
	    !is_plain_path(path, stored.path_size) ||
	    (two_paths && !is_plain_path(extra, stored.extra_size)) ||
	    (stored.kind == NOTE_PACKED && stored.extra_size != sizeof(struct packed)))
		return -EBADMSG;

	*note = (struct note){ stored.kind, stored.facts, path, extra, stored.extra_size };
	return (ssize_t)whole;
}

struct note note_of_paths(enum note_kind kind, const char *path, const char *other)
{
	return (struct note){ kind, .path = path, .extra = other, .extra_size = strlen(other) };
}

uint32_t packed_checksum(const struct packed *packed, const void *content)
{
	return crc32(packed->file, content, packed->size);
}

struct facts facts_of(const struct statx *status)
{
	return (struct facts){
		.device = makedev(status->stx_dev_major, status->stx_dev_minor),
		.inode = status->stx_ino,
		.size = status->stx_size,
		.modified = moment_of(status->stx_mtime),
		.accessed = moment_of(status->stx_atime),
		.mode = status->stx_mode,
		.uid = status->stx_uid,
		.gid = status->stx_gid,
		.links = status->stx_nlink,
	};
}

bool facts_alike(const struct facts *one, const struct facts *other)
{
	return one->mode == other->mode && one->gid == other->gid &&
	       (S_ISDIR(one->mode) ||
		(one->size == other->size && one->modified.seconds == other->modified.seconds &&
		 one->modified.nanoseconds == other->modified.nanoseconds));
}

bool moment_after(struct moment one, struct moment other)
{
	return one.seconds == other.seconds ? one.nanoseconds > other.nanoseconds
					    : one.seconds > other.seconds;
}

struct moment moment_of(struct statx_timestamp time)
{
	return (struct moment){ time.tv_sec, time.tv_nsec };
}

struct moment moment_now(clockid_t clock)
{
	__u64 now = clock_now(clock);

	return (struct moment){ (int64_t)(now / NANOSECONDS), (int64_t)(now % NANOSECONDS) };
}
