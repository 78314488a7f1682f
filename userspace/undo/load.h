/* Reads a history back from its journal. */
#pragma once

#include "undo/history.h"

/* Applies the notes in `history->journal.fd`, but for a last one that a kill left unfinished. */
int history_replay(struct history *history);

enum history_use {
	HISTORY_TO_READ, /* the run may still be going */
	HISTORY_TO_UNDO,
};

/* Logs why it cannot. `run` is the run's name, for that. */
int history_open(struct history *history, const char *run_dir, const char *run,
		 enum history_use use);
