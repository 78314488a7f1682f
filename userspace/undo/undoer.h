/*
 * The changes that `undo` makes. Each is kept and noted as one of the run's would be, so that it
 * can be taken back in turn, and each is whole or not at all.
 */
#pragma once

#include "undo/changes.h"
#include "undo/present.h"

struct undoer {
	struct undo_store *store;
	struct history *history; /* the window's, which follows the names as they change */
	struct note step;	 /* is noted before the first change, if it is a NOTE_STEP */
	bool has_begun;
	bool thrifty; /* copies are moved out of the store, which takes no room */
	char *folder; /* the last one that was kept */
};

/* Notes the step, the first time. Each change does so by itself. */
struct undo_store *undoer_begin(struct undoer *undoer);
int undoer_keep_attributes(struct undoer *undoer, const struct present *file);
int undoer_keep_content(struct undoer *undoer, const struct present *file);

/* These refresh the `struct present` that they change. */
int undoer_remove(struct undoer *undoer, struct present *file);
int undoer_move(struct undoer *undoer, const struct present *from, struct present *to);
/* To a name of its own beside it, for what has to leave later or holds something that does. */
int undoer_move_aside(struct undoer *undoer, struct present *file);
int undoer_make_folder(struct undoer *undoer, struct present *target);
/* Puts the version in the place of whatever file is there. With `twin`, as a link to that. */
int undoer_put(struct undoer *undoer, const struct version *version, const struct present *twin,
	       struct present *target);
/* The same in place, so that other names and open descriptors get it too. */
int undoer_overwrite(struct undoer *undoer, const struct version *version, struct present *file);
int undoer_set_attributes(struct undoer *undoer, const struct version *version,
			  const struct present *file);
