/* Writes copies into the store. The caller notes each, and until then it counts for nothing. */
#pragma once

#include "undo/copies.h"

struct copy_order {
	int fd; /* open for reading */
	const struct statx *status;
	uint64_t id;
	uint64_t generation;
	const struct copy *earlier; /* the file's last version, or NULL */
	/* Is asked before any bytes are written. Returns 0, or why there is no room for them. */
	int (*make_room)(void *context, uint64_t bytes);
	void *context;
};

struct new_copy {
	struct copy_facts facts; /* those of `earlier`, if nothing has changed */
	uint64_t *blocks;
};

int copier_write(struct copies *copies, const struct copy_order *order, struct new_copy *copy);
/* Keeps the file itself, which has no other name than `name` in `folder`. */
int copier_link(struct copies *copies, const struct copy_order *order, int folder, const char *name,
		struct new_copy *copy);
/* Once the copy is noted: holds on to what a later delta needs, in place of `earlier`'s. */
void copier_remember(struct copies *copies, struct new_copy *copy, struct copy *earlier);

/* Removes the files of the generations that a note has just dropped, from `first` on. */
void copier_remove_dropped(const struct copies *copies, uint64_t first);

/* What this process has written since the last call. */
struct unsynced copier_take_unsynced(struct copies *copies);
/* Brings that to the disk, and frees it. It needs no lock. */
int copier_sync(int folder, struct unsynced *unsynced);
