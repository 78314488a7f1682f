/* The run may have left folders that their owner cannot enter or change. */
#pragma once

#include "undo/present.h"

/* Is called before a folder's mode changes. Returns 0, or why it must not. */
typedef int folder_keeper(void *context, const struct present *folder);

/* Gives the owner all rights to each folder of the history that lacks one of `rights`. */
void folders_open(struct history *history, mode_t rights, folder_keeper *keep, void *context);
/* Visits each name of the history, those in a folder before the folder, and shuts it again. */
void folders_close(struct history *history, void (*visit)(void *context, struct node *node),
		   void *context);
