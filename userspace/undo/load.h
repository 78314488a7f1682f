/* Opens the store of a run, for `diff` or `undo`. Failures are logged. */
#pragma once

#include "undo/format4.h"
#include "undo/store.h"

/* Opens its files and reads nothing yet. `name` is the run's, for messages. */
int undo_open(struct undo_store *store, const char *run_dir, const char *name, bool undoing);
/* Fails with -EWOULDBLOCK while the run is live, or another undo is at work. It logs nothing. */
int undo_claim(struct undo_store *store);
/* In its place, for an undo that the live run's monitor has agreed to. */
int undo_claim_paused(struct undo_store *store);
/* Whether `undo_read` will need the heading. */
bool undo_is_of_format4(const struct undo_store *store);
/* `live`: its writer may be alive. `crashed` says whether that died with no note of an end. */
int undo_read(struct undo_store *store, const char *run_dir, const struct run_heading *heading,
	      bool live, bool *crashed);
