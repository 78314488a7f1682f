/* What restore.c and restore_names.c share. */
#pragma once

#include "undo/restore.h"

/* The problems of a step, besides negative errnos. */
enum {
	EDITED = 1,
	IN_THE_WAY,
	NO_COPY,
};

void restore_report(struct restore *restore, const char *path, int problem);
void restore_step(struct restore *restore);
int restore_note(struct restore *restore, enum note_kind kind, const char *path, const char *other);
bool origin_is_folder(const struct origin *origin);

/* Whether the user's paths take in the node, as it is named now or was before. */
bool restore_covers(const struct restore *restore, const struct node *node);

/* Moves the file back, or creates it empty. */
int restore_name(struct restore *restore, struct origin *origin);

/* The paths of what the run made at or below `top`, each folder before what it holds. */
strings_t restore_made_within(const struct restore *restore, const struct node *top);
/* With `making_way`, what cannot be removed is not reported. */
void restore_remove_made(struct restore *restore, const struct node *top, bool making_way);
