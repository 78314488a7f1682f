/* Takes a list of changes back. It can be interrupted at any point, and repeated. */
#pragma once

#include "undo/undoer.h"

struct restore {
	struct undoer undoer;
	struct changes *changes;
	bool force;

	/* For a change that has failed. `problem` is a negative errno, or an `enum conflict`. */
	void (*fail)(struct restore *restore, const struct change *change, int problem);
	void (*progress)(struct restore *restore);

	size_t planned;
	size_t tried;
	size_t restored;
	size_t removed;
};

/* Leaves those with a conflict alone, and does not report them. */
void undo_restore(struct restore *restore);
