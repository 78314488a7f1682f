/* Which of a git repository's references its changes have moved. */
#pragma once

#include "undo/repository.h"

/* Each value is an id, "ref: NAME", or NULL where there is no such reference. */
struct moved_reference {
	char *name;
	char *before;
	char *now;
};

typedef LIST(struct moved_reference) moved_references_t;

/* Sorted by name. */
moved_references_t references_moved(const struct undo_store *store,
				    const struct repository *repository);
void references_free(moved_references_t *references);
