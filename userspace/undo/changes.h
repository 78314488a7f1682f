/* What a run changed, and `undo` has not yet taken back. */
#pragma once

#include "undo/history.h"

enum change_kind {
	CHANGE_CREATED,
	CHANGE_DELETED,
	CHANGE_MODIFIED,
	CHANGE_MOVED,	   /* and perhaps modified */
	CHANGE_ATTRIBUTES, /* mode, owner, times or extended attributes, and nothing else */
};

struct change {
	enum change_kind kind;
	char *path;		     /* as it is now; for a deleted file, as it was */
	const struct origin *origin; /* NULL for a created file */
	mode_t mode;		     /* the same goes for this as for `path` */
	bool edited;		     /* since the run, so `undo` leaves it alone */
};

typedef LIST(struct change) changes_t;

/* Sorted by path. With any `paths`, only what lies or lay within them. */
changes_t changes_list(struct history *history, const strings_t *paths);
void changes_free(changes_t *changes);

/* Whether `path` lies within one of `paths`, or there are none. */
bool paths_cover(const strings_t *paths, const char *path);

/* Whether the file at the node has content that was not under that name before the run. */
bool change_of_content(const struct history *history, const struct node *node);
