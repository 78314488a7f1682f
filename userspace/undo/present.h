/* Files as they are now, set against the history. No path is followed through a link. */
#pragma once

#include "undo/history.h"

struct present {
	char *path;
	const char *name; /* in `path` */
	int folder;
	int fd; /* O_PATH, or why there is none */
	struct facts facts;
	struct moment changed;
};

#define cleanup_present cleanup(present_close)
void present_close(struct present *present);

/* Takes `path` over. */
struct present present_at(char *path);
struct present present_of(const struct node *node);
/* Looks again, after a change. */
int present_refresh(struct present *present);
/* Whether there is surely nothing at the path. */
bool present_absent(const struct present *present);

/* The note of how the run left the node's file. */
struct note present_note_left(const struct history *history, const struct node *node,
			      const struct present *present);
/* Whether someone has changed or removed it since the run ended. */
bool present_edited(const struct history *history, const struct node *node,
		    const struct present *present);
bool present_same_content(const struct history *history, const struct older *file,
			  const struct present *present);
/* In content and attributes. A folder's times do not count. */
bool present_as_before(const struct history *history, const struct older *file,
		       const struct present *present);

/* Opens the kept content. -ENOENT when there is none, because it never changed or was lost. */
int history_open_copy(const struct history *history, const struct older *file);
