/*
 * The file that says what a run did to names and files, and what `undo` did after it: a header,
 * then notes that are only ever appended. Numbers of a fixed size are in this machine's byte order.
 */
#pragma once

#include "undo/note.h"

#define JOURNAL_NAME "journal"
#define JOURNAL_VERSION 5
/* With no note of the end: how long after its last note a process may still have written. */
#define UNWITNESSED_NS 50000000

struct journal_header {
	char magic[16];
	uint32_t version;
	uint32_t kept_mebibytes;
	/* So much has reached the disk. Before it a bad note is damage, and after it a crash. */
	uint64_t synced;
};

#define JOURNAL_START ((off_t)sizeof(struct journal_header))

struct journal {
	int fd;
	off_t length;	/* without what is pending */
	off_t reserved; /* the file has blocks up to here */
	struct note_coder coder;
	char *pending;
	size_t pending_size;
};

/* Writes the header into an empty file, and owns that. */
int journal_begin(struct journal *journal, int fd);
void journal_close(struct journal *journal);

/* Fails with -EBADMSG for what is no journal. */
int journal_read_header(int fd, struct journal_header *header);
/* Follows a sync. */
int journal_write_header(int fd, off_t synced, uint64_t kept_bytes);

/* Sets the note's offset. It is pending until the next flush. */
void journal_add(struct journal *journal, struct note *note);
/* Writes all that is pending, or nothing. */
int journal_flush(struct journal *journal);
/* Wipes what follows the last note, such as a part of one. */
int journal_clear_rest(const struct journal *journal);
/* Takes back the notes from that offset on. */
int journal_cut(struct journal *journal, off_t offset);
/* As far as the disk allows, the next `bytes` can be written even once it is full. */
void journal_reserve(struct journal *journal, off_t bytes);

/* `last`: it is a move, and no note follows. Returns false to end the reading before this note. */
typedef bool note_visitor(void *context, const struct note *note, bool last);

/*
 * Visits the notes from `from`, which is the start or a step's, up to `to`, or else the first bad
 * note. Those that are pending count too. Returns the offset at which it stopped.
 */
off_t journal_read(const struct journal *journal, off_t from, off_t to, note_visitor *visit,
		   void *context);
