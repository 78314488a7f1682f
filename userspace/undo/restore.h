/* Takes a run's changes back. Each step is journalled, so that it can be interrupted and repeated.
 */
#pragma once

#include "undo/history.h"

struct restore {
	struct history *history;
	const strings_t *paths; /* none: everything */
	bool force;		/* overwrite edits made since the run */

	void (*conflict)(struct restore *restore, const char *path, const char *reason);
	void (*progress)(struct restore *restore);

	size_t steps;
	size_t steps_done;
	size_t restored;
	size_t removed;
	size_t conflicts;
};

#define CONFLICT_EDITED "it was changed after the run"

void undo_restore(struct restore *restore);
