/* What others than the run have done in a git folder since a window began. */
#pragma once

#include "undo/window.h"

struct git_use {
	bool files; /* any but an index */
	bool index;
	bool index_first; /* before the run came to it, so even the one that would come back is
			     theirs */
	bool objects;	  /* some may have been removed */
	bool packed_references;
};

struct git_use git_use_find(const struct window *window, const char *folder);
/* Whether they have used a repository further up, whose commits can name those of this one. */
bool git_use_around(const struct window *window, const char *folder);

/* Whether they have written the file that is at the path. */
bool git_is_foreign(const struct window *window, const char *path);
/* Whether they had written it by the time that the run first came to it. */
bool git_was_written_first(const struct window *window, const char *path);
