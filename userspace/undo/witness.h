/* A process that ends the journal if the monitor dies: nobody else could tell when the run did. */
#pragma once

#include "undo/store.h"

/* `run` is a pidfd of the run's first process. Returns the witness's pidfd. */
int witness_start(const struct undo_store *store, const struct user *user, int run);
/* Closes the store first, so that the slow end of its watch falls to the witness. */
void witness_dismiss(int witness, struct undo_store *store);
