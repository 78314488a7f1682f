/* One entry of the journal, and its bytes. */
#pragma once

#include "undo/facts.h"

/* The values are stored. A path is absolute, and is the file's path at the time of the note. */
enum note_kind {
	/* These begin a journal. */
	NOTE_RUN,	  /* the path is the workspace, and the extra the run's name */
	NOTE_PLACE,	  /* a writable folder */
	NOTE_AGENT_PLACE, /* one of the agent's own */

	/* For these `facts.changed` is the time, and the extra a command. */
	NOTE_STEP,    /* `facts.size` is the step that a redo takes back */
	NOTE_COMMAND, /* a further one of that step */
	NOTE_END,     /* of the run, or of an undo */

	NOTE_BEFORE, /* a file as the step found it. Extra: a link's target, or extended attributes
		      */
	NOTE_AGAIN,  /* the step goes back to a file after its NOTE_LEFT */
	NOTE_MADE,
	NOTE_GONE,
	NOTE_MOVE,    /* extra: the new path */
	NOTE_SWAP,    /* the same */
	NOTE_LEFT,    /* a file as the run left it */
	NOTE_OUTSIDE, /* something outside the run has changed the file */

	/* In these a file that has lost its name has no path. */
	NOTE_COPY,
	NOTE_LOST,	/* its content may change with no copy */
	NOTE_DISCARDED, /* the copy was a link, and the file has kept its name after all */
	NOTE_RETURNED,	/* the copy has left the store, to be the file at the path */
	NOTE_DROPPED,	/* all copies up to that generation */
	NOTE_KINDS,
};

enum note_flag {
	STEP_UNDOES = 1 << 0,
	STEP_REDOES = 1 << 1,
	COMMAND_REPLACES = 1 << 2,   /* the step's earlier ones */
	COMMAND_LEADS = 1 << 3,	     /* it is a shell's, and so the model's choice */
	END_COMPLETE = 1 << 4,	     /* the undo left nothing out */
	END_IDLE = 1 << 5,	     /* it changed nothing after all */
	END_LIVE = 1 << 6,	     /* the run goes on after this undo */
	END_ABRUPT = 1 << 7,	     /* it was noted later, for a process that had died */
	BEFORE_IGNORED = 1 << 8,     /* the run made it, and git ignores it */
	BEFORE_LAST = 1 << 9,	     /* as it was when it was deleted from an agent's place */
	BEFORE_BY_COMMAND = 1 << 10, /* and not by the agent itself */
	COPY_BY_UNDO = 1 << 11,
	MADE_BY_UNDO = 1 << 12,
	LEFT_OPEN = 1 << 13,	/* the run can still write to it */
	LOST_BETWEEN = 1 << 14, /* only a version between steps */
	LOST_NO_ROOM = 1 << 15, /* and one that was wanted */
};

enum copy_form {
	COPY_FILE,
	COPY_LINK,   /* the file itself, which has no other name */
	COPY_PACKED, /* shares a file with others: one of its own takes ten times as long */
	COPY_DELTA,  /* packed too, and holds only what differs from its base */
};

struct copy_facts {
	uint64_t id; /* from 1, in the order of their first notes */
	uint64_t form;
	uint64_t generation; /* 0 unless it is a version between steps, which can be dropped */
	uint64_t base;
	uint64_t offset; /* in its pack; else the number that is its file's name */
	uint64_t bytes;	 /* that it takes */
	uint64_t size;
	uint64_t checksum;	/* 0 if it was not read */
	struct moment modified; /* tells a change of its file where there is no checksum */
};

struct note {
	enum note_kind kind;
	unsigned int flags;
	struct facts facts;
	struct copy_facts copy;
	const char *path;
	const char *extra; /* any bytes, with a NUL after them when read */
	size_t extra_size;
	off_t offset; /* in the journal */
};

#define NOTE_WORDS ((sizeof(struct facts) + sizeof(struct copy_facts)) / sizeof(uint64_t))

/* A note is stored as its difference from those before it. All zeros starts afresh. */
struct note_coder {
	uint64_t words[NOTE_WORDS];
	char *path;
	char *extra;
	bool started;
};

void note_coder_reset(struct note_coder *coder);

/* No note takes more bytes than this. */
size_t note_size_bound(const struct note *note);
/* Returns how many bytes it wrote. */
size_t note_encode(struct note_coder *coder, const struct note *note, char *bytes);
/* Whether a note with a good checksum begins there. */
bool note_is_whole(const char *bytes, size_t size, off_t offset);
/*
 * Reads the note that lies at `note->offset`, which then points into the coder. Returns its size,
 * or -EBADMSG.
 */
ssize_t note_decode(struct note_coder *coder, const char *bytes, size_t size, struct note *note);

/* A note whose extra is a second path, or other text. */
struct note note_with_text(enum note_kind kind, const char *path, const char *text);
/* Absolute, with no empty name, "." or "..", and with no NUL inside. */
bool path_is_plain(const char *path, size_t size);
