/*
 * Keeps git repositories sound. Their references, logs and index go back together or not at all,
 * and objects are removed only from a repository that nobody else has used since.
 */
#pragma once

#include "undo/changes.h"

struct repository {
	char *path; /* of the git folder */
	LIST(struct change *) changes;
	bool is_whole;	      /* the folder itself was made or deleted */
	bool objects_touched; /* by others, who may have removed some */
	bool is_shown;
	const char *held; /* why its state stays as it is, or NULL */
};

/* Finds the repositories that the changes lie in, and says which of those changes may be undone. */
void repositories_judge(const struct undo_store *store, const struct window *window,
			struct changes *changes);
void repository_free(struct repository *repository);

/* Since this change cannot be undone, the rest of its repository's state must not be either. */
void repository_hold(const struct change *change);
/* Once deleted objects are back: holds it if the earlier state needs objects that are gone. */
void repository_check_objects(const struct undo_store *store, struct repository *repository);

/* The change's path within its git folder. */
const char *repository_name_of(const struct change *change);
/* Whether the file of that name holds references. */
bool repository_name_is_reference(const char *name);
bool repository_name_is_index(const char *name);
/* Whether it is one of those two, or the log of a reference. */
bool repository_name_has_ids(const char *name);
