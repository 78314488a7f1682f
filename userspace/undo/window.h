/* The part of a run's journal that is to be shown or taken back. */
#pragma once

#include "undo/store.h"

struct window {
	struct history history;
	int64_t start; /* its time */
	bool is_redo;
};

#define cleanup_window cleanup(window_close)
void window_close(struct window *window);

/* From the beginning of the step with that number to the journal's end. */
int window_since(struct window *window, struct undo_store *store, size_t step);
/* What is left of the undo that is that step. */
int window_to_redo(struct window *window, const struct undo_store *store, size_t undo);

/* The paths that the step changed, as far as its notes tell, in order. */
int window_list_step(const struct undo_store *store, size_t step, strings_t *paths);
