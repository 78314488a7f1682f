/*
 * What a stretch of the journal adds up to: the names that were touched, as they stand at its end,
 * and for each file that was there at its beginning, where it was and what it was like.
 */
#pragma once

#include <uthash.h>

#include "base/cleanup.h"
#include "undo/note.h"

enum lost {
	LOST_NOT,
	LOST_FOR_GOOD,
	LOST_BETWEEN_STEPS,
};

/* A file as it was, whatever its names. */
struct version {
	struct facts facts;
	char *extra; /* as in NOTE_BEFORE */
	size_t extra_size;
	uint64_t copy; /* 0 while its content has not changed */
	enum lost lost;
	bool ignored;
	struct moment left; /* its time of modification when it last lost a name */
	char *survivor;	    /* known to `undo` only: a name of it that the run did not touch */
	LIST(struct origin *) origins;
	UT_hash_handle hh;
};

/* A name that a file had at the beginning. */
struct origin {
	char *path;
	struct version *version;
	struct version *last; /* as it was deleted from an agent's place, or NULL */
	struct node *now;     /* NULL: removed */
	bool made;	      /* it had none then, and is listed only for `last` */
	bool withdrawn;	      /* it has changed only from outside, so it is none of the run's */
	unsigned int outside; /* as in a node, once it has none */

	/* These are known to `undo` only. */
	struct change *change;
	bool is_edited; /* from outside */
	UT_hash_handle hh;
};

/* A present name. With no origin and not made, it only leads to others. */
struct node {
	char *name;
	struct node *parent;
	struct node *children;
	struct origin *origin;
	struct version *last;
	bool made;
	bool by_undo;	      /* and not by the run */
	bool altered;	      /* it was moved, or was once left unlike its origin */
	unsigned int outside; /* the last step in which it changed from outside, plus 1; else 0 */

	/* A file is unsettled from its first note until it is noted as left. */
	struct facts *left;
	struct node *prev, *next; /* among the unsettled */
	bool open;		  /* it stays unsettled, as the run can still write to it */
	int64_t deadline;	  /* it was never settled, and was the run's until then */

	uint64_t copy; /* the latest of its content */
	bool precious; /* its content is not the run's own work, and has no copy yet */

	/* These are known only to the process that changes the file. */
	struct identity expected; /* all zeros if it is not known */
	mode_t expected_mode;
	bool written;

	/* These are known to `undo` only. */
	struct change *change;
	mode_t shut_mode; /* of a folder that it has had to open */
	bool keeps_time;  /* of a folder in which it works */

	UT_hash_handle hh;
};

struct history {
	struct node root;
	struct node *unsettled;
	struct origin *origin_by_path;
	struct version *version_by_identity;
	struct outside_edit *outside_edits;
	LIST(struct origin *) origins;
	LIST(struct version *) versions;
	unsigned int step; /* the number of the current one */
};

#define cleanup_history cleanup(history_close)
/* It leaves an empty history, at the same step. */
void history_close(struct history *history);

/* Notes that make no sense are passed over. */
void history_apply(struct history *history, const struct note *note);
/* Says that the file at `path` now stands for the origin, which has no other. */
void history_adopt(struct history *history, const char *path, struct origin *origin);
void history_unsettle(struct history *history, struct node *node);

struct node *history_node(const struct history *history, const char *path);
struct origin *history_origin(const struct history *history, const char *path);
struct version *history_version(const struct history *history, const struct identity *file);
/* The origin of the file that had this place at the beginning, unless it is there still. */
struct origin *history_displaced(const struct history *history, const char *path);
/* A node's `outside`, also if that was so of a file that it has replaced. */
unsigned int history_outside(const struct history *history, const struct node *node);

/* Where the origin belongs, in the folders as they lie now. NULL while its folder is gone. */
char *history_home(const struct history *history, const struct origin *origin);
bool history_is_home(const struct history *history, const struct origin *origin);
/* The path, had the folders above it not been moved. */
char *history_unmoved_path(const struct history *history, const char *path);

/* Walks the whole tree, each folder before what it holds. */
struct node *node_next(const struct node *node);
char *node_path(const struct node *node);
/* Whether it is more than a way to others. It may be NULL. */
bool node_is_known(const struct node *node);
/* Whether the run only opened the file, or gave it the attributes that it had. */
bool node_is_untouched(const struct node *node);
