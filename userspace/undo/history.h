/*
 * What the journal's notes add up to: the names that the run touched as they stand now, and for
 * each older file, where it was and what it was like. The gate and `undo` both keep it current.
 */
#pragma once

#include <uthash.h>

#include "base/cleanup.h"
#include "base/text.h"
#include "undo/journal.h"

enum kept {
	KEPT_NOTHING,
	KEPT_LINK, /* the store holds the file itself, which has no other name */
	KEPT_COPY,
};

/* An older file, whatever its names. */
struct older {
	struct facts facts; /* begins with the key: device and inode */
	char *extra;	    /* as in NOTE_BEFORE */
	size_t extra_size;
	size_t number;
	char copy_name[24];
	struct packed *packed; /* in place of a copy of that name */
	bool lost;
	enum kept kept; /* known to the gate only */
	LIST(struct origin *) origins;
	char *survivor; /* known to `undo` only: a name of it that the run did not touch */
	UT_hash_handle hh;
};

/* A name that an older file had before the run. */
struct origin {
	char *path;
	struct older *file;
	struct node *now; /* NULL: removed */
	bool claimed;
	bool done;
	bool listed; /* while changes are being listed */
	UT_hash_handle hh;
};

/* A present name. With no origin and not made, it only leads to others. */
struct node {
	char *name;
	struct node *parent;
	struct node *children;
	struct origin *origin;
	bool made;
	struct older *linked; /* known to the gate only: the run made this name for an older file */
	struct facts *left;   /* as the run left it, if that is known */
	UT_hash_handle hh;
};

struct history {
	int folder; /* holds the journal and the copies */
	int pack;   /* known to the gate only */
	struct journal journal;
	strings_t places;
	strings_t unkept;
	struct node root;
	struct origin *origin_by_path;
	struct older *older_by_inode;
	LIST(struct origin *) origins;
	LIST(struct older *) files;
	bool ended;
	struct moment end;
};

#define HISTORY_EMPTY ((struct history){ .folder = -EBADF, .pack = -EBADF, .journal.fd = -EBADF })
#define cleanup_history cleanup(history_close)
void history_close(struct history *history);

/* Changes the history, not the journal. Notes that make no sense are passed over. */
void history_apply(struct history *history, const struct note *note);
/* Journals the note and, if that worked, applies it. */
int history_note(struct history *history, const struct note *note);
/* For a note journalled ahead of its call: applies or retracts it. Returns the call's `result`. */
int history_settle(struct history *history, const struct note *note, int result);

struct node *history_node(struct history *history, const char *path);
struct origin *history_origin(const struct history *history, const char *path);
struct older *history_older(const struct history *history, const struct facts *facts);

/* Walks the whole tree, each folder before what it holds. */
struct node *node_next(const struct node *node);
char *node_path(const struct node *node);
/* The node's path, had the folders above it not been moved. */
char *node_unmoved_path(const struct node *node);
/* The origin of the older file that had the node's place before the run, if any. */
struct origin *history_displaced(const struct history *history, const struct node *node);
/* Whether the file has the name, in the folder, that it had before the run. */
bool origin_in_place(const struct origin *origin);
/* Whether the run left this older file in its place, with its size, mode and time. */
bool node_seems_unchanged(const struct node *node);
