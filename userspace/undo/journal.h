/*
 * The file that says what a run did to names and files: a header, then notes that are only ever
 * appended. A held call waits for its note, so each is one write(2), in this machine's byte order.
 */
#pragma once

#include <stdint.h>

#include "base/file.h"

#define JOURNAL_NAME "journal"
#define PACK_NAME "pack"
#define PACKED_BYTES_MAX (32 << 10)
#define JOURNAL_VERSION 4

struct moment {
	int64_t seconds;
	int64_t nanoseconds;
};

struct facts {
	uint64_t device;
	uint64_t inode;
	uint64_t size;
	uint64_t fingerprint; /* in NOTE_LEFT, where `undo` would replace the content; else 0 */
	struct moment modified;
	struct moment accessed;
	uint32_t mode; /* 0: there is no such file */
	uint32_t uid;
	uint32_t gid;
	uint32_t links;
};

/* Each path is absolute, and is the file's path at the time of the note. */
enum note_kind {
	NOTE_PLACE,  /* a writable folder */
	NOTE_BEFORE, /* an older file as it was. Extra: a link's target, or extended attributes */
	NOTE_MADE,
	NOTE_GONE,
	NOTE_LOST, /* its content may change with no copy, as in observe mode */
	NOTE_MOVE, /* extra: the new path */
	NOTE_SWAP, /* the same */
	NOTE_LEFT, /* the file as the run left it */
	NOTE_END,  /* `modified` is when the run ended */
	/* From `undo`, which also notes what it moves and removes. Extra: the original path. */
	NOTE_CLAIM, /* the file is being restored */
	NOTE_DONE,
	NOTE_UNKEPT, /* a place of the agent's own: the notes about it are for the gate alone */
	NOTE_PACKED, /* extra: a `struct packed` */
	NOTE_KINDS,
};

/* A small copy, which shares one file with the others: one of its own takes ten times as long. */
struct packed {
	uint64_t file; /* older files count from 0, in the order of their notes */
	uint64_t offset;
	uint32_t size;
	uint32_t checksum;
};

/* It covers the file's number too, so that damage cannot give one file the copy of another. */
uint32_t packed_checksum(const struct packed *packed, const void *content);

struct note {
	enum note_kind kind;
	struct facts facts;
	const char *path;
	const char *extra; /* any bytes, with a NUL after them when read */
	size_t extra_size;
};

struct journal_header {
	char magic[16];
	uint64_t version;
	uint64_t kept_bytes; /* written when the run ends */
};

struct journal {
	int fd;
	off_t length;
	off_t last; /* where the last note begins */
	char *pending;
	size_t pending_size;
};

int journal_create(int folder, struct journal *journal);
/* Fails with -EBADMSG for what is no journal, and -EPROTONOSUPPORT for another version. */
int journal_read_header(int fd, struct journal_header *header);
int journal_set_kept_bytes(const struct journal *journal, uint64_t bytes);

/* Whole or not at all. */
int journal_append(struct journal *journal, const struct note *note);
/* For a note that `undo` can do without. It is written with a later one. */
void journal_append_soon(struct journal *journal, const struct note *note);
/* Takes the last note back. */
int journal_retract(struct journal *journal);

/*
 * Reads the note at the start of `bytes`, into which it then points. Returns its size, 0 when it
 * is cut short, or -EBADMSG.
 */
ssize_t note_parse(const char *bytes, size_t size, struct note *note);
/* A note whose extra is a second path. */
struct note note_of_paths(enum note_kind kind, const char *path, const char *other);

struct facts facts_of(const struct statx *status);
/* Same type, mode and group, and except for a folder, same size and time of change. */
bool facts_alike(const struct facts *one, const struct facts *other);
bool moment_after(struct moment one, struct moment other);
struct moment moment_of(struct statx_timestamp time);
struct moment moment_now(clockid_t clock);
