/* The steps of a run, as its notes describe them. Each undo and redo is a step too. */
#pragma once

#include "undo/note.h"

enum step_kind {
	STEP_OF_RUN,
	STEP_OF_UNDO,
	STEP_OF_REDO,
};

struct step {
	enum step_kind kind;
	int64_t time;
	char *command;
	size_t lead; /* how much of that the shells' commands take */
	off_t start;
	off_t end;	     /* of an undo that has finished; else 0 */
	uint64_t generation; /* the oldest of its versions between steps, or 0 */
	bool lost;	     /* it changed such a version, for which there was no room */
	bool redone;	     /* it is an undo of which nothing is left to take back */
	size_t takes_back;   /* of a redo */
};

/* The step with the number 1 comes first. */
typedef LIST(struct step) steps_t;

void steps_apply(steps_t *steps, const struct note *note);
void steps_free(steps_t *steps);

/* The number of the last undo that has not been taken back, or 0. */
size_t steps_last_undo(const steps_t *steps);
/* Whether the last step is an undo or redo, of that kind, that was cut short. */
bool steps_interrupted(const steps_t *steps, enum step_kind kind);
