/* Notes how the run left each file, so that `undo` can tell later edits from the run's own. */
#pragma once

#include "undo/store.h"

/* Once nothing of the run is alive, and with the user's rights. */
int undo_seal(struct undo_store *store);

/*
 * Starts a process that seals the journal if the monitor dies: nobody else could tell when the
 * run ended. `run` is a pidfd of its first process. Returns the witness's pidfd.
 */
int witness_start(const struct undo_store *store, const struct user *user, int run);
void witness_dismiss(int witness, const struct undo_store *store);
