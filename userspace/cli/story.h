/* Tells a run's entries in the terminal, and folds what is routine. */
#pragma once

#include "record/reader.h"

/* Starts as zeros, but for the first two. */
struct story {
	bool all;
	bool with_state;    /* say where the state changes */
	char *state;	    /* as last shown */
	char *stretch_kind; /* of the like entries just passed */
	__u64 stretch;
	__u64 told;
};

void story_begin(const struct run *run);
void story_tell(struct story *story, const struct stored_entry *entry);
/* Frees what the story holds. With `run`, it also prints how that ended. */
void story_end(struct story *story, const struct run *run);
